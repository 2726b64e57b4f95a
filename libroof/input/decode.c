#include "input/decode.h"

#include "base/utf8.h"

enum { ESCAPE = 0x1B, BELL = 0x07, DOS_END_OF_FILE = 0x1A, SAMPLE = 512 };

/* Windows-1252 differs from Latin-1 only from 0x80 to 0x9F. */
static const uint16_t WINDOWS_1252[32] = {
    0x20AC, 0xFFFD, 0x201A, 0x0192, 0x201E, 0x2026, 0x2020, 0x2021, 0x02C6, 0x2030, 0x0160,
    0x2039, 0x0152, 0xFFFD, 0x017D, 0xFFFD, 0xFFFD, 0x2018, 0x2019, 0x201C, 0x201D, 0x2022,
    0x2013, 0x2014, 0x02DC, 0x2122, 0x0161, 0x203A, 0x0153, 0xFFFD, 0x017E, 0x0178,
};

static void put_code(rf_buffer *out, uint32_t code) {
    char bytes[RF_UTF8_MAX];
    rf_buffer_add(out, (rf_str){bytes, rf_utf8_put(code, bytes)});
}

/* Which byte of a UTF-16 unit is the high one, or -1 for other encodings. Without a byte order
 * mark, the zero high bytes of ASCII give it away. */
static int utf16_high_byte(rf_str bytes) {
    if (rf_str_starts(bytes, "\xFF\xFE") || rf_str_starts(bytes, "\xFE\xFF"))
        return bytes.data[0] == '\xFF';
    rf_str sample = rf_str_head(bytes, SAMPLE);
    size_t zeros[2] = {0, 0};
    for (size_t i = 0; i < sample.length; i++)
        zeros[i % 2] += sample.data[i] == '\0';
    int high = zeros[1] > zeros[0];
    return 3 * zeros[high] > sample.length && zeros[!high] == 0 ? high : -1;
}

static void from_utf16(rf_str bytes, int high_byte, rf_buffer *out) {
    const unsigned char *data = (const unsigned char *)bytes.data;
    uint32_t lead = 0;
    for (size_t i = 0; i + 1 < bytes.length; i += 2) {
        uint32_t unit = (uint32_t)(data[i + (size_t)high_byte] << 8 | data[i + !high_byte]);
        bool leads = (unit & 0xFC00) == 0xD800, trails = (unit & 0xFC00) == 0xDC00;
        if (lead && trails)
            put_code(out, 0x10000 + ((lead & 0x3FF) << 10) + (unit & 0x3FF));
        else if (!leads)
            put_code(out, trails ? RF_REPLACEMENT : unit);
        lead = leads ? unit : 0;
    }
}

/* The bytes at the start that need no work, eight at a time where they can be. */
static size_t plain_run(rf_str text) {
    const uint64_t ones = 0x0101010101010101U;
    size_t at = 0;
    while (at < text.length) {
        uint64_t word = 0;
        if (at + 8 <= text.length)
            memcpy(&word, text.data + at, 8);
        unsigned char c = (unsigned char)text.data[at];
        if (((word | (word - 0x20 * ones)) & 0x80 * ones) == 0)
            at += 8;
        else if ((c >= ' ' && c < 0x80) || c == '\n' || c == '\t')
            at++;
        else
            break;
    }
    return at;
}

/* What follows an escape character (ECMA-48): a control sequence, a title or link, or a short
 * code such as the "(B" of tput. */
static rf_str skip_escape(rf_str text) {
    size_t at = 0;
    if (rf_str_take(&text, "]")) {
        while (at < text.length && !strchr("\a\033\n", text.data[at]))
            at++;
        return rf_str_skip(text, at + (at < text.length && text.data[at] == BELL));
    }
    char last_parameter = rf_str_take(&text, "[") ? '?' : '/';
    while (at < text.length && text.data[at] >= ' ' && text.data[at] <= last_parameter)
        at++;
    return rf_str_skip(text, at + (at < text.length && text.data[at] > last_parameter));
}

/* Takes the next character that needs work and gives what stands for it, or 0 for nothing. */
static uint32_t take_special(rf_str *text) {
    uint32_t byte = (unsigned char)text->data[0], code = rf_utf8_take(text);
    if (code == RF_UTF8_INVALID)
        code = byte < 0xA0 ? WINDOWS_1252[byte - 0x80] : byte;
    switch (code) {
    case ESCAPE:
        *text = skip_escape(*text);
        return 0;
    case '\r':
        while (rf_str_take(text, "\r"))
            continue;
        return rf_str_starts(*text, "\n") ? 0 : '\n';
    case 0xA0:   /* no-break space */
    case 0x2009: /* thin space */
    case 0x202F: /* narrow no-break space */
        return ' ';
    case 0x200B: /* zero-width space */
    case 0xFEFF: /* byte order mark, which joined files have in the middle too */
    case DOS_END_OF_FILE:
        return 0;
    default: /* East Asian keyboards type digits and their point at full width */
        return code >= 0xFF0E && code <= 0xFF19 ? code - 0xFF0E + '.' : code;
    }
}

static void clean(rf_str text, rf_buffer *out) {
    while (text.length) {
        size_t run = plain_run(text);
        rf_buffer_add(out, rf_str_head(text, run));
        text = rf_str_skip(text, run);
        uint32_t code = text.length ? take_special(&text) : 0;
        if (code)
            put_code(out, code);
    }
}

static void replace(rf_buffer *buffer, rf_buffer with) {
    rf_buffer_free(buffer);
    *buffer = with;
}

roof_status rf_decode(rf_buffer *bytes, const char *name, roof_error *error) {
    int high_byte = utf16_high_byte(rf_buffer_str(bytes));
    if (high_byte >= 0) {
        rf_buffer utf8 = {0};
        from_utf16(rf_buffer_str(bytes), high_byte, &utf8);
        replace(bytes, utf8);
    }
    /* A stray NUL later on, as logs can have, is dropped with the other noise. */
    rf_str sample = rf_str_head(rf_buffer_str(bytes), SAMPLE);
    while (sample.length > 1 && sample.data[sample.length - 1] == '\0')
        sample.length--;
    if (memchr(sample.data, '\0', sample.length))
        return rf_fail_at(error, name, 0, "this is binary data, not text in UTF-8 or UTF-16");
    if (!bytes->failed && plain_run(rf_buffer_str(bytes)) < bytes->length) {
        rf_buffer cleaned = {0};
        clean(rf_buffer_str(bytes), &cleaned);
        replace(bytes, cleaned);
    }
    return bytes->failed ? rf_fail_memory(error) : ROOF_OK;
}

#include "base/utf8.h"

#include "base/error.h"

typedef struct code_range {
    uint32_t first, last;
} code_range;

static const code_range UNPRINTABLE[] = {
    {0x00, 0x1F},     {0x7F, 0x9F},     {0x2028, 0x202E},
    {0x2066, 0x2069}, {0xFFFE, 0xFFFF}, {RF_UTF8_INVALID, UINT32_MAX},
};
static const code_range ZERO_WIDTH[] = {{0x300, 0x36F}, {0x200B, 0x200F}, {0xFE00, 0xFE0F}};
/* The main East Asian Wide blocks of Unicode's UAX #11, and emoji. */
static const code_range DOUBLE_WIDTH[] = {
    {0x1100, 0x115F}, {0x2E80, 0xA4CF},   {0xAC00, 0xD7A3},   {0xF900, 0xFAFF},
    {0xFF00, 0xFF60}, {0x1F300, 0x1FAFF}, {0x20000, 0x3FFFD},
};

static bool within(uint32_t code, const code_range *ranges, size_t count) {
    for (size_t i = 0; i < count && code >= ranges[i].first; i++)
        if (code <= ranges[i].last)
            return true;
    return false;
}

static uint32_t decode(const unsigned char *bytes, size_t size) {
    static const uint32_t smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    uint32_t code = bytes[0] & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return RF_UTF8_INVALID;
        code = code << 6 | (bytes[i] & 0x3FU);
    }
    bool surrogate = code >= 0xD800 && code <= 0xDFFF;
    return code < smallest[size] || code >= RF_UTF8_INVALID || surrogate ? RF_UTF8_INVALID : code;
}

uint32_t rf_utf8_take(rf_str *text) {
    const unsigned char *bytes = (const unsigned char *)text->data;
    uint32_t code = bytes[0];
    size_t size = 1;
    if (code >= 0x80) {
        size = code >= 0xF0 ? 4 : code >= 0xE0 ? 3 : 2;
        bool whole = code >= 0xC0 && code < 0xF8 && size <= text->length;
        code = whole ? decode(bytes, size) : RF_UTF8_INVALID;
    }
    *text = rf_str_skip(*text, code == RF_UTF8_INVALID ? 1 : size);
    return code;
}

size_t rf_utf8_put(uint32_t code, char *out) {
    static const uint32_t lead[] = {[1] = 0x00, [2] = 0xC0, [3] = 0xE0, [4] = 0xF0};
    size_t size = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, code >>= 6)
        out[i] = (char)(0x80 | (code & 0x3F));
    out[0] = (char)(lead[size] | code);
    return size;
}

bool rf_is_printable(uint32_t code) {
    return !within(code, UNPRINTABLE, RF_COUNT(UNPRINTABLE));
}

void rf_copy_printable(char *to, size_t size, const char *text) {
    size_t length = 0;
    for (rf_str rest = rf_str_of(text); rest.length;) {
        const char *start = rest.data;
        uint32_t code = rf_utf8_take(&rest);
        bool safe = code == '\n' || rf_is_printable(code);
        size_t bytes = safe ? (size_t)(rest.data - start) : 1;
        if (length + bytes >= size)
            break;
        memcpy(to + length, safe ? start : "?", bytes);
        length += bytes;
    }
    to[length] = '\0';
}

size_t rf_code_width(uint32_t code) {
    if (within(code, ZERO_WIDTH, RF_COUNT(ZERO_WIDTH)))
        return 0;
    return within(code, DOUBLE_WIDTH, RF_COUNT(DOUBLE_WIDTH)) ? 2 : 1;
}

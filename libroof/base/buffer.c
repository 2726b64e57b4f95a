#include "base/buffer.h"

#include "base/memory.h"
#include "base/number.h"

static bool reserve(rf_buffer *buffer, size_t more) {
    if (!buffer->failed && !rf_grow(&buffer->data, &buffer->capacity, buffer->length + more + 1, 1))
        buffer->failed = true;
    return !buffer->failed;
}

void rf_buffer_add(rf_buffer *buffer, rf_str text) {
    if (!text.length || !reserve(buffer, text.length))
        return;
    memcpy(buffer->data + buffer->length, text.data, text.length);
    buffer->length += text.length;
    buffer->data[buffer->length] = '\0';
}

void rf_buffer_puts(rf_buffer *buffer, const char *text) {
    rf_buffer_add(buffer, rf_str_of(text));
}

void rf_buffer_putc(rf_buffer *buffer, char c) {
    rf_buffer_add(buffer, (rf_str){&c, 1});
}

void rf_buffer_repeat(rf_buffer *buffer, const char *text, size_t times) {
    static const rf_str SPACES = {"                                ", 32};
    for (; times && text[0] == ' ' && !text[1]; times -= rf_str_head(SPACES, times).length)
        rf_buffer_add(buffer, rf_str_head(SPACES, times));
    for (size_t i = 0; i < times && !buffer->failed; i++)
        rf_buffer_puts(buffer, text);
}

void rf_buffer_vprintf(rf_buffer *buffer, const char *format, va_list arguments) {
    char start[512];
    va_list again;
    va_copy(again, arguments);
    size_t length = rf_vformat(start, sizeof start, format, arguments);
    if (length < sizeof start)
        rf_buffer_add(buffer, (rf_str){start, length});
    else if (reserve(buffer, length))
        buffer->length += rf_vformat(buffer->data + buffer->length, length + 1, format, again);
    va_end(again);
}

void rf_buffer_printf(rf_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    rf_buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
}

void rf_buffer_shell_word(rf_buffer *buffer, const char *word) {
    bool plain = *word != '\0';
    for (const char *c = word; *c; c++)
        plain = plain && (rf_is_letter(*c) || rf_is_digit(*c) || strchr("_-+=.,:/%@", *c));
    if (plain) {
        rf_buffer_puts(buffer, word);
        return;
    }
    rf_buffer_putc(buffer, '\'');
    for (const char *c = word; *c; c++)
        rf_buffer_add(buffer, *c == '\'' ? rf_str_of("'\\''") : (rf_str){c, 1});
    rf_buffer_putc(buffer, '\'');
}

const char *rf_buffer_text(const rf_buffer *buffer) {
    return buffer->length ? buffer->data : "";
}

void rf_buffer_truncate(rf_buffer *buffer, size_t length) {
    if (length < buffer->length) {
        buffer->length = length;
        buffer->data[length] = '\0';
    }
}

roof_status rf_buffer_finish(rf_buffer *buffer, char **text, roof_error *error) {
    *text = NULL;
    if (!reserve(buffer, 0)) {
        rf_buffer_free(buffer);
        return rf_fail_memory(error);
    }
    buffer->data[buffer->length] = '\0';
    *text = buffer->data;
    *buffer = (rf_buffer){0};
    return ROOF_OK;
}

void rf_buffer_free(rf_buffer *buffer) {
    free(buffer->data);
    *buffer = (rf_buffer){0};
}

/* Text that grows. */
#ifndef RF_BASE_BUFFER_H
#define RF_BASE_BUFFER_H

#include "base/error.h"
#include "base/str.h"

#include <stdarg.h>

/* Starts as {0}. After a failure, `failed` stays set and writes do nothing. */
typedef struct rf_buffer {
    char *data;
    size_t length, capacity;
    bool failed;
} rf_buffer;

void rf_buffer_add(rf_buffer *buffer, rf_str text);
void rf_buffer_puts(rf_buffer *buffer, const char *text);
void rf_buffer_putc(rf_buffer *buffer, char c);
void rf_buffer_repeat(rf_buffer *buffer, const char *text, size_t times);
void rf_buffer_printf(rf_buffer *buffer, const char *format, ...) RF_PRINTF(2, 3);
void rf_buffer_vprintf(rf_buffer *buffer, const char *format, va_list arguments) RF_PRINTF(2, 0);

/* Adds `word` as one argument of a POSIX shell command, quoted if it needs to be. */
void rf_buffer_shell_word(rf_buffer *buffer, const char *word);

/* What has been written, never NULL, valid until the next write. */
const char *rf_buffer_text(const rf_buffer *buffer);

static inline rf_str rf_buffer_str(const rf_buffer *buffer) {
    return (rf_str){buffer->length ? buffer->data : "", buffer->length};
}

/* Shortens the text to `length` bytes. */
void rf_buffer_truncate(rf_buffer *buffer, size_t length);

/* Hands the text to the caller, or frees it and fails if any write did. */
roof_status rf_buffer_finish(rf_buffer *buffer, char **text, roof_error *error);

void rf_buffer_free(rf_buffer *buffer);

#endif

/* Code points. */
#ifndef RF_BASE_UTF8_H
#define RF_BASE_UTF8_H

#include "base/str.h"

#include <stdint.h>

enum { RF_UTF8_MAX = 4, RF_UTF8_INVALID = 0x110000, RF_REPLACEMENT = 0xFFFD };

/* Takes one code point off `*text`, which is not empty; or one byte, as RF_UTF8_INVALID. */
uint32_t rf_utf8_take(rf_str *text);

/* Writes up to RF_UTF8_MAX bytes and returns their number. */
size_t rf_utf8_put(uint32_t code, char *out);

/* False for what could steer a terminal, reorder the text around it, or break XML. */
bool rf_is_printable(uint32_t code);

/* Copies as much of `text` as fits in `size` bytes with its NUL. Line ends stay, and whatever else
 * is not printable becomes '?'. */
void rf_copy_printable(char *to, size_t size, const char *text);

/* Terminal columns: 0, 1 or 2. */
size_t rf_code_width(uint32_t code);

#endif

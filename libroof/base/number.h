/* All conversion between numbers and text. A host program may set any locale, so nothing else
 * calls strtod or the printf family. */
#ifndef RF_BASE_NUMBER_H
#define RF_BASE_NUMBER_H

#include "base/error.h"
#include "base/str.h"

#include <stdarg.h>

/* snprintf in the C locale. Returns the length that the whole text needs. */
size_t rf_format(char *text, size_t capacity, const char *format, ...) RF_PRINTF(3, 4);
size_t rf_vformat(char *text, size_t capacity, const char *format, va_list arguments)
    RF_PRINTF(3, 0);

/* A short text returned by value, to be used within one expression. */
typedef struct rf_short_text {
    char text[48];
} rf_short_text;

/* The fewest digits that read back as exactly `value`, which is finite. */
rf_short_text rf_number_exact(double value);

/* `value` times a power of ten, as if its digits had been typed that way: 134.2 and 6 give exactly
 * 134200000, which their product misses. */
double rf_number_shift(double value, int exponent);

/* `value` to that many significant digits, from 1 to 17, exactly as it would be printed. */
double rf_number_round(double value, int digits);

/* Takes a plain number ([sign] digits [. digits] [exponent]) off the front of `*text`. False, with
 * `*text` unchanged, if there is none or it is out of range. */
bool rf_number_take(rf_str *text, double *value);

/* The same for a number printed in some locale. `decimal_mark` is '.' or ','; the other, a space
 * or an apostrophe may group digits. */
bool rf_number_take_grouped(rf_str *text, char decimal_mark, double *value);

/* Reads all of `text`, but for surrounding space, as such a number. */
bool rf_number_read(rf_str text, char decimal_mark, double *value);

/* What a printed number says about its file's decimal mark: '.', ',' or, where it could be either
 * (1,234) or is no number, 0. */
char rf_number_decimal_mark(rf_str text);

#endif

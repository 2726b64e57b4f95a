/* Integer literals of up to 64 bits, as C and PTX write them. */
#ifndef RF_BASE_INTEGER_H
#define RF_BASE_INTEGER_H

#include "base/str.h"

#include <stdint.h>

/* Takes digits in `radix`, which is at most 16, off the front of `*text`. An apostrophe may stand
 * between two, as in C++. False, with `*text` unchanged, if there are none or too many. */
bool rf_digits_take(rf_str *text, unsigned radix, uint64_t *value);

/* The same for a literal without its sign or suffix: 0x1F, 0b101, 017 (octal) or 15. Returns its
 * radix, or 0 if there is none. */
unsigned rf_integer_take(rf_str *text, uint64_t *value);

#endif

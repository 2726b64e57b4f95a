#include "base/integer.h"

enum { NO_DIGIT = 16 };

static unsigned digit_at(rf_str text, size_t at) {
    if (at >= text.length)
        return NO_DIGIT;
    char c = rf_lower(text.data[at]);
    if (rf_is_digit(c))
        return (unsigned)(c - '0');
    return c >= 'a' && c <= 'f' ? (unsigned)(c - 'a' + 10) : NO_DIGIT;
}

bool rf_digits_take(rf_str *text, unsigned radix, uint64_t *value) {
    uint64_t number = 0;
    size_t at = 0;
    for (unsigned digit; (digit = digit_at(*text, at)) < radix; at++) {
        if (__builtin_mul_overflow(number, radix, &number) ||
            __builtin_add_overflow(number, digit, &number))
            return false;
        if (digit_at(*text, at + 2) < radix && text->data[at + 1] == '\'')
            at++;
    }
    if (!at)
        return false;
    *value = number;
    *text = rf_str_skip(*text, at);
    return true;
}

unsigned rf_integer_take(rf_str *text, uint64_t *value) {
    unsigned radix = rf_str_starts_nocase(*text, "0x")   ? 16
                     : rf_str_starts_nocase(*text, "0b") ? 2
                     : rf_str_starts(*text, "0")         ? 8
                                                         : 10;
    rf_str digits = rf_str_skip(*text, radix == 16 || radix == 2 ? 2 : 0);
    if (!rf_digits_take(&digits, radix, value))
        return 0;
    *text = digits;
    return radix;
}

#include "base/number.h"

#include <errno.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_NUMBER = 400, GROUP_DIGITS = 3 };

/* uselocale changes only the calling thread, and the C locale takes no allocation. */
static locale_t enter_c_locale(void) {
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static void leave_c_locale(locale_t previous) {
    locale_t ours = uselocale(previous);
    if (ours != previous)
        freelocale(ours);
}

size_t rf_vformat(char *text, size_t capacity, const char *format, va_list arguments) {
    locale_t previous = enter_c_locale();
    int length = vsnprintf(text, capacity, format, arguments);
    leave_c_locale(previous);
    if (length < 0 && capacity)
        text[0] = '\0';
    return length < 0 ? 0 : (size_t)length;
}

size_t rf_format(char *text, size_t capacity, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t length = rf_vformat(text, capacity, format, arguments);
    va_end(arguments);
    return length;
}

/* NaN for a number too small to tell from 0. */
static double to_double(const char *text) {
    locale_t previous = enter_c_locale();
    errno = 0;
    double value = strtod(text, NULL);
    if (value == 0 && errno == ERANGE)
        value = NAN;
    leave_c_locale(previous);
    return value;
}

rf_short_text rf_number_exact(double value) {
    rf_short_text out;
    if (value == floor(value) && fabs(value) <= 0x1p53) {
        rf_format(out.text, sizeof out.text, "%lld", (long long)value);
        return out;
    }
    for (int digits = 15; digits <= 17; digits++) {
        rf_format(out.text, sizeof out.text, "%.*g", digits, value);
        if (to_double(out.text) == value)
            break;
    }
    return out;
}

double rf_number_round(double value, int digits) {
    char text[32];
    rf_format(text, sizeof text, "%.*e", digits - 1, value);
    rf_number_read(rf_str_of(text), '.', &value);
    return value;
}

double rf_number_shift(double value, int exponent) {
    if (!isfinite(value) || !exponent)
        return value;
    /* A whole number and a power of ten up to 22 are exact, so one operation rounds correctly. */
    if (value == floor(value) && fabs(value) <= 0x1p53 && abs(exponent) <= 22)
        return exponent > 0 ? value * pow(10, exponent) : value / pow(10, -exponent);
    rf_short_text digits = rf_number_exact(value), shifted;
    size_t length = strcspn(digits.text, "e");
    long own = digits.text[length] ? strtol(digits.text + length + 1, NULL, 10) : 0;
    rf_format(shifted.text, sizeof shifted.text, "%.*se%ld", (int)length, digits.text,
              own + exponent);
    return to_double(shifted.text);
}

static size_t digits_at(rf_str text, size_t at) {
    return rf_str_digits(rf_str_skip(text, at));
}

static bool char_at_is(rf_str text, size_t at, char one, char other) {
    return at < text.length && (text.data[at] == one || text.data[at] == other);
}

/* Up to 15 digits and a power of ten are both exact, so their quotient is rounded correctly. */
static double short_decimal(rf_str number) {
    double digits = 0, scale = 1;
    bool in_fraction = false;
    for (size_t i = 0; i < number.length; i++) {
        if (rf_is_digit(number.data[i])) {
            digits = 10 * digits + (number.data[i] - '0');
            scale *= in_fraction ? 10 : 1;
        }
        in_fraction = in_fraction || number.data[i] == '.';
    }
    return (number.data[0] == '-' ? -digits : digits) / scale;
}

bool rf_number_take(rf_str *text, double *value) {
    size_t end = char_at_is(*text, 0, '+', '-');
    size_t digits = digits_at(*text, end);
    end += digits;
    if (char_at_is(*text, end, '.', '.') && !char_at_is(*text, end + 1, '.', '.')) {
        size_t fraction = digits_at(*text, end + 1);
        digits += fraction;
        end += 1 + fraction;
    }
    size_t exponent = end + 1 + char_at_is(*text, end + 1, '+', '-');
    bool has_exponent = char_at_is(*text, end, 'e', 'E') && digits_at(*text, exponent);
    if (has_exponent)
        end = exponent + digits_at(*text, exponent);
    if (!digits || end >= LONGEST_NUMBER)
        return false;
    double number = 0;
    if (digits <= 15 && !has_exponent) {
        number = short_decimal(rf_str_head(*text, end));
    } else {
        char copy[LONGEST_NUMBER];
        memcpy(copy, text->data, end);
        copy[end] = '\0';
        number = to_double(copy);
    }
    if (!isfinite(number))
        return false;
    *value = number;
    *text = rf_str_skip(*text, end);
    return true;
}

/* Its length in bytes, or 0. The Swiss locales of glibc and Windows print a curly apostrophe. */
static size_t group_mark_at(rf_str text, size_t at, char decimal_mark) {
    char c = text.data[at];
    if (c == ',' || c == '.' || c == ' ' || c == '\'' || c == '_')
        return c != decimal_mark;
    rf_str rest = rf_str_skip(text, at);
    if ((unsigned char)c < 0x80 || !(rf_str_take(&rest, "’") || rf_str_take(&rest, "ʼ")))
        return 0;
    return text.length - at - rest.length;
}

/* Groups have three digits, but for Indian numbering, where all before the last have two. */
static bool starts_group(rf_str text, size_t at) {
    size_t digits = digits_at(text, at + 1);
    return digits == GROUP_DIGITS ||
           (digits == 2 && text.data[at] == ',' && char_at_is(text, at + 3, ',', ','));
}

bool rf_number_take_grouped(rf_str *text, char decimal_mark, double *value) {
    char plain[LONGEST_NUMBER];
    size_t at = char_at_is(*text, 0, '+', '-'), first = digits_at(*text, at);
    bool may_group = first >= 1 && first <= GROUP_DIGITS && text->data[at] != '0';
    size_t length = 0, dropped = 0;
    for (at = 0; at < text->length && length < sizeof plain; at++) {
        char c = text->data[at];
        size_t mark = may_group ? group_mark_at(*text, at, decimal_mark) : 0;
        if (mark && starts_group(*text, at + mark - 1)) {
            dropped += mark;
            at += mark - 1;
            continue;
        }
        if (c == '.' && decimal_mark != '.')
            break;
        may_group = may_group && (rf_is_digit(c) || at == 0);
        plain[length++] = (char)(c == decimal_mark ? '.' : c);
    }
    rf_str rest = {plain, length};
    if (!rf_number_take(&rest, value))
        return false;
    *text = rf_str_skip(*text, length - rest.length + dropped);
    return true;
}

bool rf_number_read(rf_str text, char decimal_mark, double *value) {
    double number = 0;
    text = rf_str_trim(text);
    if (!rf_number_take_grouped(&text, decimal_mark, &number) || text.length)
        return false;
    *value = number;
    return true;
}

char rf_number_decimal_mark(rf_str text) {
    double value = 0;
    bool with_point = rf_number_read(text, '.', &value);
    bool with_comma = rf_number_read(text, ',', &value);
    if (with_point == with_comma)
        return 0;
    return with_point ? '.' : ',';
}

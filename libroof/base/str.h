/* Slices of text, and ASCII rules that no locale changes (<ctype.h> and strcasecmp follow it). */
#ifndef RF_BASE_STR_H
#define RF_BASE_STR_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* Not NUL-terminated. Print with printf("%.*s", RF_STR_ARGS(text)). */
typedef struct rf_str {
    const char *data;
    size_t length;
} rf_str;

#define RF_STR_ARGS(text) (int)(text).length, (text).data
#define RF_NOT_FOUND ((size_t)-1)

static inline rf_str rf_str_of(const char *text) {
    return (rf_str){text, strlen(text)};
}

static inline bool rf_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool rf_is_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static inline bool rf_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline char rf_lower(char c) {
    return (char)(c >= 'A' && c <= 'Z' ? c + ('a' - 'A') : c);
}

/* The first `length` bytes, and what follows them; both stop at the end. */
static inline rf_str rf_str_head(rf_str text, size_t length) {
    return (rf_str){text.data, length < text.length ? length : text.length};
}

static inline rf_str rf_str_skip(rf_str text, size_t length) {
    if (length > text.length)
        length = text.length;
    return length ? (rf_str){text.data + length, text.length - length} : text;
}

static inline bool rf_str_same(rf_str a, rf_str b) {
    return a.length == b.length && (!a.length || memcmp(a.data, b.data, a.length) == 0);
}

/* What follows the last slash. */
static inline const char *rf_name_in_folder(const char *path) {
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

/* How many decimal digits `text` starts with. */
static inline size_t rf_str_digits(rf_str text) {
    size_t count = 0;
    while (count < text.length && rf_is_digit(text.data[count]))
        count++;
    return count;
}

/* The ending of a regular noun after a count of any arithmetic type. */
#define rf_plural(count) ((count) == 1 ? "" : "s")

rf_str rf_str_trim(rf_str text);

bool rf_str_equals(rf_str text, const char *word);
bool rf_str_is_one_of(rf_str text, const char *words); /* which are written "a|b|c" */
bool rf_str_starts(rf_str text, const char *prefix);
bool rf_str_ends(rf_str text, const char *suffix);
size_t rf_str_find(rf_str text, const char *word); /* an offset, or RF_NOT_FOUND */
size_t rf_str_find_last(rf_str text, char c);      /* likewise */
bool rf_str_contains(rf_str text, const char *word);

/* The same in any letter case. */
bool rf_str_equals_nocase(rf_str text, const char *word);
bool rf_str_starts_nocase(rf_str text, const char *prefix);
size_t rf_str_find_nocase(rf_str text, const char *word);
bool rf_str_contains_nocase(rf_str text, const char *word);

/* Removes `prefix` if `*text` starts with it. */
bool rf_str_take(rf_str *text, const char *prefix);

/* Moves what comes before the next `separator` from `*rest` to `*part`. False when nothing is
 * left. With '\n' it walks lines. */
bool rf_str_split(rf_str *rest, char separator, rf_str *part);

/* The same for the next run of characters that are not white space. */
bool rf_str_word(rf_str *rest, rf_str *word);

/* Terminal columns that UTF-8 text takes, and the longest start of it that fits in `columns`. */
size_t rf_str_width(rf_str text);
rf_str rf_str_fit(rf_str text, size_t columns);

#endif

#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl*): for memmem */
#include "base/str.h"

#include "base/utf8.h"

rf_str rf_str_trim(rf_str text) {
    while (text.length && rf_is_space(text.data[text.length - 1]))
        text.length--;
    size_t start = 0;
    while (start < text.length && rf_is_space(text.data[start]))
        start++;
    return rf_str_skip(text, start);
}

bool rf_str_equals(rf_str text, const char *word) {
    size_t i = 0;
    while (i < text.length && word[i] && word[i] == text.data[i])
        i++;
    return i == text.length && !word[i];
}

bool rf_str_is_one_of(rf_str text, const char *words) {
    for (rf_str rest = rf_str_of(words), word; rf_str_split(&rest, '|', &word);)
        if (rf_str_same(text, word))
            return true;
    return false;
}

bool rf_str_starts(rf_str text, const char *prefix) {
    for (size_t i = 0; prefix[i]; i++)
        if (i == text.length || text.data[i] != prefix[i])
            return false;
    return true;
}

bool rf_str_ends(rf_str text, const char *suffix) {
    size_t length = strlen(suffix);
    return length <= text.length && rf_str_starts(rf_str_skip(text, text.length - length), suffix);
}

size_t rf_str_find(rf_str text, const char *word) {
    const char *found = text.length ? memmem(text.data, text.length, word, strlen(word)) : NULL;
    return found ? (size_t)(found - text.data) : RF_NOT_FOUND;
}

size_t rf_str_find_last(rf_str text, char c) {
    size_t end = text.length;
    while (end > 0 && text.data[end - 1] != c)
        end--;
    return end ? end - 1 : RF_NOT_FOUND;
}

bool rf_str_contains(rf_str text, const char *word) {
    return rf_str_find(text, word) != RF_NOT_FOUND;
}

bool rf_str_equals_nocase(rf_str text, const char *word) {
    return rf_str_starts_nocase(text, word) && strlen(word) == text.length;
}

bool rf_str_starts_nocase(rf_str text, const char *prefix) {
    for (size_t i = 0; prefix[i]; i++)
        if (i == text.length || rf_lower(text.data[i]) != rf_lower(prefix[i]))
            return false;
    return true;
}

size_t rf_str_find_nocase(rf_str text, const char *word) {
    char first = rf_lower(word[0]);
    for (size_t i = 0; i < text.length; i++)
        if (rf_lower(text.data[i]) == first && rf_str_starts_nocase(rf_str_skip(text, i), word))
            return i;
    return RF_NOT_FOUND;
}

bool rf_str_contains_nocase(rf_str text, const char *word) {
    return rf_str_find_nocase(text, word) != RF_NOT_FOUND;
}

bool rf_str_take(rf_str *text, const char *prefix) {
    if (!rf_str_starts(*text, prefix))
        return false;
    *text = rf_str_skip(*text, strlen(prefix));
    return true;
}

bool rf_str_split(rf_str *rest, char separator, rf_str *part) {
    if (!rest->length)
        return false;
    const char *found = memchr(rest->data, separator, rest->length);
    size_t length = found ? (size_t)(found - rest->data) : rest->length;
    rf_str head = {rest->data, length};
    *rest = rf_str_skip(*rest, length + 1);
    *part = head;
    return true;
}

bool rf_str_word(rf_str *rest, rf_str *word) {
    size_t start = 0;
    while (start < rest->length && rf_is_space(rest->data[start]))
        start++;
    size_t end = start;
    while (end < rest->length && !rf_is_space(rest->data[end]))
        end++;
    rf_str found = rf_str_skip(rf_str_head(*rest, end), start);
    *rest = rf_str_skip(*rest, end);
    *word = found;
    return end > start;
}

/* The length of the printable ASCII that `text` starts with, which takes a column a byte. */
static size_t plain_length(rf_str text) {
    size_t length = 0;
    while (length < text.length && text.data[length] >= ' ' && text.data[length] <= '~')
        length++;
    return length;
}

size_t rf_str_width(rf_str text) {
    size_t width = plain_length(text);
    text = rf_str_skip(text, width);
    while (text.length)
        width += rf_code_width(rf_utf8_take(&text));
    return width;
}

rf_str rf_str_fit(rf_str text, size_t columns) {
    size_t width = plain_length(rf_str_head(text, columns));
    for (rf_str rest = rf_str_skip(text, width); rest.length;) {
        size_t length = text.length - rest.length;
        width += rf_code_width(rf_utf8_take(&rest));
        if (width > columns)
            return rf_str_head(text, length);
    }
    return text;
}

#include "base/error.h"

#include "base/names.h"
#include "base/number.h"
#include "base/utf8.h"

enum { MESSAGE_SIZE = sizeof((roof_error *)0)->message, WORD_COLUMNS = 60 };

/* Messages quote users' text and end up on terminals, so controls and broken UTF-8 become '?'. */
static void store(roof_error *error, const char *text) {
    rf_copy_printable(error->message, MESSAGE_SIZE, text);
}

void rf_error_set(roof_error *error, roof_status status, const char *name, size_t line,
                  const char *format, ...) {
    if (!error)
        return;
    char text[MESSAGE_SIZE + RF_UTF8_MAX];
    va_list arguments;
    va_start(arguments, format);
    rf_vformat(text, sizeof text, format, arguments);
    va_end(arguments);
    *error = (roof_error){.status = status};
    store(error, text);
    if (name)
        rf_error_locate(error, name, line);
}

void rf_error_prefix(roof_error *error, const char *format, ...) {
    if (!error || error->status == ROOF_ERROR_MEMORY)
        return;
    char context[MESSAGE_SIZE / 2], text[2 * MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    rf_vformat(context, sizeof context, format, arguments);
    va_end(arguments);
    rf_format(text, sizeof text, "%s: %s", context, error->message);
    store(error, text);
}

void rf_error_locate(roof_error *error, const char *name, size_t line) {
    if (!error)
        return;
    if (line)
        rf_error_prefix(error, "%s:%zu", name, line);
    else
        rf_error_prefix(error, "%s", name);
    error->line = line <= INT32_MAX ? (int32_t)line : 0;
}

roof_status rf_fail_unknown(roof_error *error, const char *what, const char *word,
                            const char *const *names) {
    rf_nearest nearest = {.typed = rf_str_of(word)};
    rf_str shown = rf_str_fit(nearest.typed, WORD_COLUMNS);
    char list[MESSAGE_SIZE] = "";
    size_t length = 0;
    for (size_t i = 0; names[i]; i++) {
        rf_nearest_offer(&nearest, names[i]);
        if (length < sizeof list)
            length += rf_format(list + length, sizeof list - length, i ? ", %s" : "%s", names[i]);
    }
    if (nearest.best)
        return rf_fail(error, "unknown %s '%.*s'; did you mean '%s'?", what, RF_STR_ARGS(shown),
                       nearest.best);
    return rf_fail(error, "unknown %s '%.*s'; choose from %s", what, RF_STR_ARGS(shown), list);
}

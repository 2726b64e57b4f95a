/* Tells the line that starts a CSV page from the text and logs around it. */
#include "profile/ncu/reader.h"

static bool has_cell(rf_str line, const char *name, char *delimiter) {
    size_t at = rf_str_find_nocase(line, name);
    if (at == RF_NOT_FOUND)
        return false;
    size_t end = at + strlen(name);
    while (end < line.length && strchr("\" ", line.data[end]))
        end++;
    rf_str before = rf_str_head(line, at), rest = rf_str_skip(line, end);

    while (before.length && strchr("\" ", before.data[before.length - 1]))
        before.length--;

    const char *next = rest.length     ? rest.data
                       : before.length ? before.data + before.length - 1
                                       : " ";
    *delimiter = *next;
    return strchr(",;\t", *next) && (!before.length || before.data[before.length - 1] == *next);
}

/* A log may have millions of lines, so this rules most out in one quick pass. The second letter
 * of each sign's second word is an a or an x. */
static bool may_start_csv(rf_str line) {
    for (size_t i = 0; i + 4 < line.length; i++)
        if (line.data[i] == ' ' &&
            (rf_lower(line.data[i + 2]) == 'a' || rf_lower(line.data[i + 2]) == 'x'))
            return true;
    return false;
}

/* With no kernel column, a table of tabs is as well read as text, and one of several launches
 * better. */
static bool is_details_header(rf_str line, char delimiter) {
    size_t value = rf_str_find_nocase(line, "Metric Value");
    if (value == RF_NOT_FOUND)
        return delimiter != '\t' && rf_str_contains_nocase(line, "Average");
    return delimiter != '\t' &&
           !rf_str_contains_nocase(rf_str_skip(line, value + 1), "Metric Value");
}

char rf_ncu_csv_start(rf_str line) {
    static const char *const signs[] = {"Kernel Name", "Function Name", "File Path", "File Name",
                                        "Instructions Executed"};
    char delimiter = 0;
    if (!may_start_csv(line))
        return 0;
    for (size_t i = 0; i < RF_COUNT(signs); i++)
        if (has_cell(line, signs[i], &delimiter))
            return delimiter;
    if (has_cell(line, "Metric Name", &delimiter) && is_details_header(line, delimiter))
        return delimiter;
    return 0;
}

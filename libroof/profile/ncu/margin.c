/* What a job log, a quotation or a comment puts before every line of a profile. */
#include "profile/ncu/reader.h"

enum { WIDEST_MARGIN = 100 };

rf_str rf_ncu_without_margin(rf_str line, rf_str margin) {
    rf_str rest = line;
    while (margin.length) {
        bool number = rf_is_digit(margin.data[0]);
        if (!rest.length || (number ? !rf_is_digit(rest.data[0]) : rest.data[0] != margin.data[0]))
            return line;
        rest = rf_str_skip(rest, number ? rf_str_digits(rest) : 1);
        margin = rf_str_skip(margin, number ? rf_str_digits(margin) : 1);
    }
    return rest;
}

rf_str rf_ncu_margin(rf_str text) {
    size_t title = rf_str_find(text, "Section: "), start = title;
    if (title == RF_NOT_FOUND)
        return rf_str_of("");
    while (start > 0 && text.data[start - 1] != '\n')
        start--;
    rf_str margin = rf_str_trim((rf_str){text.data + start, title - start});
    rf_str rest = rf_str_skip(text, title);
    rf_str next = rf_str_trim(rf_str_skip(rest, rf_str_find(rest, "\n")));
    bool repeats = rf_ncu_without_margin(next, margin).length < next.length;
    return rf_str_head(margin, repeats && margin.length <= WIDEST_MARGIN ? margin.length : 0);
}

#include "predict/tuning.h"

#include "report/tree.h"

static roof_value *copy_list(roof_value *parent, const char *key, const roof_value *list) {
    const rf_details *details = rf_details_of(list);
    /* A list of findings brings its own `unchecked_findings`. */
    roof_value *copy = list->flags & RF_FINDINGS ? rf_findings(parent, details->vocabulary)
                                                 : rf_list(parent, key, NULL);
    for (size_t i = 0; i < roof_value_count(details->unchecked); i++)
        rf_finding_unchecked(copy, roof_value_text(roof_value_at(details->unchecked, i)));
    return copy;
}

void rf_copy_predicted(roof_value *parent, const char *key, const roof_value *value) {
    roof_type type = roof_value_type(value);
    key = key ? rf_phrase(parent, "%s", key) : NULL;
    roof_value *copy =
        type == ROOF_TYPE_LIST     ? copy_list(parent, key, value)
        : type == ROOF_TYPE_RECORD ? rf_record(parent, key, NULL)
        : type == ROOF_TYPE_TEXT   ? rf_text(parent, key, NULL, roof_value_text(value))
        : type == ROOF_TYPE_BOOLEAN
            ? rf_boolean(parent, key, NULL, roof_value_number(value) != 0)
            : rf_number(parent, key, NULL, roof_value_unit(value), roof_value_number(value));
    for (size_t i = 0; i < roof_value_count(value); i++)
        rf_copy_predicted(copy, roof_value_key(roof_value_at(value, i)), roof_value_at(value, i));
    if (value && rf_details_of(value)->vocabulary)
        rf_vocabulary(copy, rf_details_of(value)->vocabulary);
    if (value && rf_details_of(value)->assumed)
        rf_assumed(copy, rf_phrase(parent, "%s", rf_details_of(value)->assumed));
}

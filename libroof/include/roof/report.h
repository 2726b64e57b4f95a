/* The answer to any question: a tree of values that can be walked, tested and rendered. */
#ifndef ROOF_REPORT_H
#define ROOF_REPORT_H

#include <roof/core.h>
#include <roof/quantity.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Made by each topic's `_report` function. Its keys are those of roofcalc's JSON. */
typedef struct roof_report roof_report;

/* A node of a report. It, and any text read from it, lives as long as the report. Every function
 * that takes one accepts NULL and treats it as unknown, so lookups can be chained. */
typedef struct roof_value roof_value;

typedef enum roof_type {
    ROOF_TYPE_UNKNOWN = 0,
    ROOF_TYPE_BOOLEAN = 1,
    ROOF_TYPE_NUMBER = 2,
    ROOF_TYPE_TEXT = 3,
    ROOF_TYPE_LIST = 4,
    ROOF_TYPE_RECORD = 5,
} roof_type;

ROOF_API void roof_report_free(roof_report *report);

/* A list with a record for each result, in the order of the input. */
ROOF_API const roof_value *roof_report_results(const roof_report *report);

/* A record of what concerns all results together, such as totals. It may be empty. */
ROOF_API const roof_value *roof_report_summary(const roof_report *report);

/* A list of texts. */
ROOF_API const roof_value *roof_report_warnings(const roof_report *report);

/* Follows keys and indices, as in "0.findings.0.id". NULL if there is no such value. */
ROOF_API const roof_value *roof_value_find(const roof_value *value, const char *path);

/* The number of items in a list or fields in a record; 0 for anything else. */
ROOF_API size_t roof_value_count(const roof_value *value);

/* An item or field by position. NULL past the end. */
ROOF_API const roof_value *roof_value_at(const roof_value *value, size_t index);

/* The key of a record's field; NULL for anything else. */
ROOF_API const char *roof_value_key(const roof_value *value);

ROOF_API roof_type roof_value_type(const roof_value *value);

/* A number in base units, 0 or 1 for a boolean, and ROOF_UNKNOWN for anything else. */
ROOF_API double roof_value_number(const roof_value *value);

ROOF_API roof_unit roof_value_unit(const roof_value *value);

/* NULL for anything but a text. */
ROOF_API const char *roof_value_text(const roof_value *value);

enum roof_render_flag {
    ROOF_RENDER_EXPLAIN = 1, /* add the worked steps */
    ROOF_RENDER_COLOR = 2,   /* use terminal colours in "text" */
    ROOF_RENDER_BRIEF = 4,   /* only the headline and the first finding; 12 lines of "text" */
};

/* Renders as "text", "json", "csv", "markdown", "html" or "svg" (the figures alone); a worksheet
 * also as "gift". `flags` is any of roof_render_flag. Free `*text` with roof_text_free(). */
ROOF_API roof_status roof_report_render(const roof_report *report, const char *format,
                                        uint32_t flags, char **text, roof_error *error);

enum roof_require_flag {
    ROOF_REQUIRE_ACCEPT_ASSUMPTIONS = 1, /* let a value pass that rests on an assumption */
};

/* Tests every result against a requirement such as "occupancy>=50%", "bound=memory" or
 * "findings!~bank-conflicts". The operators are < <= > >= = != and, for "holds", ~ and !~.
 * Returns ROOF_UNMET, with the first failure in `error`, unless all results pass. What is unknown
 * never passes, and nothing does if the input was cut short or partly unreadable. A key or word
 * that no result could have is ROOF_ERROR_INPUT. */
ROOF_API roof_status roof_report_require(const roof_report *report, const char *requirement,
                                         uint32_t flags, roof_error *error);

#ifdef __cplusplus
}
#endif
#endif

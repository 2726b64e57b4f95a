/* Which of a reader's columns a heading names, as people spell them. */
#ifndef RF_INPUT_HEADING_H
#define RF_INPUT_HEADING_H

#include "base/quantity.h"

/* Lists of words are separated by spaces, and lists of names by bars. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): in the order that rows give them */
typedef struct rf_column {
    const char *names; /* the name, then any others that it goes by: "time|seconds|duration" */
    bool required;
    const char *qualifiers; /* words that may stand around a name: "per block" */
    /* While the column is missing, a heading that has one of these words, or a unit of time if this
     * column has, is refused: to ignore it would give a wrong answer. */
    const char *signs;
    roof_unit unit; /* a heading may be no more than such a unit: "ms", "Avg (ns)", "MB moved" */
} rf_column;

/* Where several headings match, the closest wins. */
typedef enum rf_match {
    RF_MATCH_NONE,
    RF_MATCH_TOTAL,     /* qualified, with "total" among the words */
    RF_MATCH_STATISTIC, /* qualified by "min", "best" or "median", so a mean comes first */
    RF_MATCH_QUALIFIED,
    RF_MATCH_EXACT,
} rf_match;

/* A cell, taken apart once for all the columns. */
typedef struct rf_heading {
    rf_str whole;      /* empty if it cannot be a heading */
    rf_str name, tail; /* "Time" and "ms" of "Time (ms)" */
    bool tail_is_unit;
} rf_heading;

rf_heading rf_heading_of(rf_str cell);

/* Matches "time", "Time (ms)", "time_ms" or "Mean kernel time in ms", and gives the unit. */
rf_match rf_heading_match(const rf_column *column, const rf_heading *heading, rf_str *unit);

/* Whether it shows one of the column's signs. */
bool rf_heading_suggests(const rf_column *column, rf_str heading);

/* Whether it is the column's name with a letter or two mistyped. */
bool rf_heading_misspells(const rf_column *column, rf_str heading);

/* Whether it is only a unit, as in a row under the header. If so, takes off any brackets. */
bool rf_heading_is_unit(rf_str *heading);

/* Whether it heads what no reader needs, such as comments or row numbers. */
bool rf_heading_is_remark(rf_str heading);

/* Without Markdown's marks for bold or code around it. */
rf_str rf_unmarked(rf_str cell);

static inline rf_str rf_column_name(const rf_column *column) {
    return (rf_str){column->names, strcspn(column->names, "|")};
}

/* Columns that several kinds of table have. */

#define RF_TIME_COLUMN(is_required) \
    { \
        "time|seconds|duration|runtime|latency|elapsed|timing|t|dur|gpu__time_duration.sum|" \
        "zeit|laufzeit|temps|tiempo|tempo|时间|耗时", \
            is_required, \
            "total elapsed execution exec run self cuda device wall clock taken spent best min " \
            "per call launch iteration iter", \
            "time duration runtime latency elapsed", ROOF_UNIT_SECONDS \
    }

#define RF_FLOPS_COLUMN(is_required) \
    { \
        "flops|flop|work|operations|ops", is_required, \
            "total count num number floating point fp per call launch", "flop flops", \
            ROOF_UNIT_FLOPS \
    }

#define RF_BYTES_NAMES "bytes|dram_bytes|traffic|data_moved|memory_traffic"
#define RF_BYTES_QUALIFIERS \
    "total count num number dram hbm global memory mem moved transferred accessed per call launch"

#endif

/* Nsight Compute's own files, .ncu-rep and .ncu-repz. The .proto files in its extras/FileFormat
 * name the fields. Their metrics go the same way as those of the pages that `ncu` prints.
 *
 * A file can hold the profiled program's environment and command line. Neither is ever read. */
#ifndef RF_PROFILE_REPORT_REPORT_H
#define RF_PROFILE_REPORT_REPORT_H

#include "binary/lines.h"
#include "profile/ncu/reader.h"
#include "profile/report/wire.h"

/* An entry of the file's table of metric names. */
typedef struct rf_metric_name {
    const char *text;        /* NULL if the metric is of no use */
    const rf_metric *metric; /* may be NULL */
    rf_counter counter;      /* if its instances are by instruction; else RF_COUNTER_COUNT */
    bool is_entry_point;     /* its instance is the address of the kernel's first instruction */
} rf_metric_name;

/* A cubin that kernels were launched from. */
typedef struct rf_ncu_module {
    rf_line_table table;
    rf_map paths;                  /* of the source files that were imported */
    RF_VECTOR(rf_str) texts;       /* by path */
    rf_map symbols;                /* of functions */
    RF_VECTOR(uint64_t) loaded_at; /* by symbol */
} rf_ncu_module;

/* A metric of the open launch. */
typedef struct rf_reading {
    const rf_metric_name *name;
    rf_str message;
} rf_reading;

typedef struct rf_ncu_report {
    rf_ncu *ncu;
    bool damaged;
    uint64_t process; /* of the current block */
    rf_arena arena;
    RF_VECTOR(rf_metric_name) names;
    /* Names may come after their first use. These are the lowest index of such and one past the
     * highest; the second is 0 if there is none. */
    uint64_t first_unnamed, unnamed_end;
    RF_VECTOR(rf_reading) readings;
    rf_map references;                  /* a process and its handle of a module */
    RF_VECTOR(rf_ncu_module) modules;   /* by reference */
    rf_map devices;                     /* their indices, as bytes */
    RF_VECTOR(rf_profile) device_facts; /* by device */
    RF_VECTOR(double) launch_devices;   /* the index of each launch's; NaN if not stated */
} rf_ncu_report;

/* metric.c */

void rf_ncu_report_add_name(rf_ncu_report *report, rf_str text);

/* Of a ProfileMetricValue; NaN if it is a text or empty. */
double rf_ncu_report_number(rf_ncu_report *report, rf_str value);
uint64_t rf_ncu_report_address(rf_ncu_report *report, rf_str value);

/* A copy, in the profiles' arena, that is valid UTF-8 and holds nothing unprintable. */
const char *rf_ncu_report_text(rf_ncu_report *report, rf_str text);

/* Stores the metrics in a result's field `number` in the open launch, and lists them in
 * `readings`. */
void rf_ncu_report_metrics(rf_ncu_report *report, rf_str result, uint64_t number);

/* Keeps a DeviceAttributes message, and at the end gives its facts to launches that lack them. */
void rf_ncu_report_device(rf_ncu_report *report, rf_str message);
void rf_ncu_report_apply_devices(rf_ncu_report *report);

/* module.c */

void rf_ncu_report_module(rf_ncu_report *report, rf_str message);
const rf_ncu_module *rf_ncu_report_find_module(const rf_ncu_report *report, uint64_t reference);
/* Of an imported source file; empty if there is none. */
rf_str rf_ncu_module_text(const rf_ncu_module *module, const char *path);
void rf_ncu_module_free(rf_ncu_module *module);

/* instructions.c: adds the open launch's source lines, from `readings`. `module` may be NULL. */
void rf_ncu_report_lines(rf_ncu_report *report, const rf_ncu_module *module, rf_str symbol);

#endif

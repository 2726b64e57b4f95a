/* A place on the roofline, written into a section of a report. */
#ifndef RF_ROOFLINE_SECTION_H
#define RF_ROOFLINE_SECTION_H

#include "report/report.h"
#include "roofline/place.h"

enum {
    RF_ROOFLINE_ROWS = 12,       /* the usual height of the chart in a terminal */
    RF_MAX_PLACES = 20000,       /* results in one report */
    RF_MAX_ROOFLINE_DEVICES = 64 /* side by side */
};

/* For a report on something else. Adds and returns a `roofline` record, with the keys of `roofcalc
 * roofline`, one line for people, the worked steps and the chart. Where the kernel has no place (no
 * device, or unknown FLOPs, bytes or peak), `roofline` is unknown and the result is NULL. A cache
 * whose bandwidth is not known is left out. `rows` is as for rf_chart_add(). */
roof_value *rf_roofline_add(roof_value *section, const roof_device *device,
                            const roof_kernel *kernel, size_t rows);

/* How people will see the fields. */
typedef enum rf_view {
    RF_VIEW_ALONE,
    RF_VIEW_COLUMN, /* side by side */
    RF_VIEW_ROW,    /* in a table of results */
    RF_VIEW_HIDDEN,
} rf_view;

extern const char *const rf_bound_names[];          /* by roof_bound; ends in NULL */
extern const char *const rf_cores_names[];          /* "cuda", "tensor", NULL */
const char *rf_bound_phrase(const rf_place *place); /* "memory-bound", "L2-bound" */

/* Every key of a result of `roofcalc roofline`. */
void rf_roofline_fields(roof_value *record, const rf_place *place, rf_view view);

/* The formulas from intensity to the least time, and to the share of the roof. */
void rf_roofline_steps(roof_value *section, const rf_place *place);
void rf_likely_steps(roof_value *section, const rf_place *place);

/* One chart with each distinct roof and a point for each place and level: at the measured rate, or
 * else on the roof. A kernel with no FLOPs has no point on logarithmic axes. */
void rf_roofline_chart(roof_value *section, const rf_place *places, size_t count, size_t rows);

/* The same for a sweep: on each device in turn, a path through every `device_count`-th place. */
void rf_sweep_chart(roof_value *section, const char *title, const rf_place *places, size_t count,
                    size_t device_count);

/* A field that follows from a measured time. An impossible one meets no requirement, or a timer
 * that did not wait for the GPU would pass every test of speed. */
roof_value *rf_timed(roof_value *record, const char *key, const char *label, roof_unit unit,
                     double value, bool impossible);

#endif

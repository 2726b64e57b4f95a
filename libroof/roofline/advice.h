/* A place on the roofline in words: the answer, what would help, and what to doubt. */
#ifndef RF_ROOFLINE_ADVICE_H
#define RF_ROOFLINE_ADVICE_H

#include "roofline/section.h"

/* The headline, the notes and the chart of a result that people see alone. `fewer_bytes` is how to
 * move fewer bytes, or NULL for general advice. */
void rf_roofline_answer(roof_value *result, const rf_place *place, const char *fewer_bytes);

/* The same, in the summary, for one kernel on several devices. */
void rf_roofline_compare(roof_report *report, const rf_place *places, size_t count,
                         const char *fewer_bytes);

/* Notes on the peaks taken and the ceilings assumed, for results that people see as rows. */
void rf_roofline_caveats(roof_value *summary, const rf_place *places, size_t count);

/* Warns of a peak so low that it must lack its prefix. */
void rf_warn_of_tiny_peaks(roof_report *report, const rf_place *place);

/* The same, and of a measured time under the floor, with the likely reasons. */
void rf_roofline_warnings(roof_report *report, const rf_place *place);

/* Fails unless there are from 1 to RF_MAX_ROOFLINE_DEVICES, none of them NULL. */
roof_status rf_check_devices(const roof_device *const *devices, size_t count, roof_error *error);

/* What to do about one kernel. `lead` starts the advice, and `fewer_bytes` may be NULL. */
void rf_roofline_advise(roof_value *section, const rf_place *place, const char *lead,
                        const char *fewer_bytes);

#endif

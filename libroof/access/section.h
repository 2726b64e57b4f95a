/* What the reports on sectors and on banks share. */
#ifndef RF_ACCESS_SECTION_H
#define RF_ACCESS_SECTION_H

#include "access/pattern.h"
#include "device/device.h"
#include "report/report.h"

typedef struct rf_access_call {
    rf_pattern pattern;
    const roof_device *const *devices;
    size_t device_count;
    roof_report *report;
    roof_error *error;
} rf_access_call;

/* The whole of a `_report` function, around `fill`. */
roof_status rf_access_report(rf_access_call *call, const roof_access_query *query, bool shared,
                             roof_status (*fill)(rf_access_call *call), roof_report **report);

/* A result with its title and the keys that say what was asked. `device` may be NULL. */
roof_value *rf_access_result(rf_access_call *call, const rf_access *access,
                             const roof_device *device);

/* The fields that follow the counts, and warnings of likely slips. */
void rf_access_describe(rf_access_call *call, roof_value *result, const rf_sweep *sweep);

/* "warp 3 of block (1, 0, 0) at k=2", or "the warp" if there is only one request. */
const char *rf_request_name(roof_value *section, const rf_sweep *sweep,
                            const rf_warp_request *request);

/* "<what> of a[i] in warp 3" */
const char *rf_picture_title(roof_value *section, const char *what, const rf_sweep *sweep,
                             const rf_warp_request *request);

/* "4", "4.88" */
#define RF_MEAN(value) RF_SHOW(value, NUMBER)

#endif

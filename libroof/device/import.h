/* Devices from what a tool says about a machine's GPUs. */
#ifndef RF_DEVICE_IMPORT_H
#define RF_DEVICE_IMPORT_H

#include "device/device.h"
#include "input/ledger.h"

/* The GPUs of deviceQuery's output. Their names point into `input`. `ledger` may be NULL. */
roof_status rf_device_query_gpus(const roof_input *input, rf_device_facts *gpus, size_t capacity,
                                 size_t *count, rf_ledger *ledger, roof_error *error);

/* A device on the heap, whose source is `tool`. */
roof_status rf_device_imported(const rf_device_facts *gpu, const char *tool, roof_device **device,
                               roof_error *error);

/* roof_device_report(), with the warnings of an import. `ledger` may be NULL. */
roof_status rf_device_report(const roof_device *const *devices, size_t device_count,
                             const rf_ledger *ledger, roof_report **report, roof_error *error);

#endif

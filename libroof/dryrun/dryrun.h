/* A program's run on one device, simulated from the CUDA calls that the stand-in runtime reports.
 */
#ifndef RF_DRYRUN_DRYRUN_H
#define RF_DRYRUN_DRYRUN_H

#include <roof/device.h>
#include <roof/input.h>
#include <roof/predict.h>
#include <roof/report.h>

#include <stdbool.h>

struct rf_kernel_origin;

/* All of it must outlive the simulation. Each function gets `context` first. */
typedef struct rf_dry_run_setup {
    const roof_device *device;
    /* The program as the user typed it, and its arguments. */
    const char *const *program;
    size_t program_count;
    /* What it was built from; none if it came built. */
    const roof_input *const *sources;
    size_t source_count;
    const char *const *nvcc_flags;
    size_t nvcc_flag_count;
    size_t top;       /* rows of each table that people see */
    bool is_compared; /* with runs on other devices, by rf_dry_run_compare() */

    void *context;
    /* The executable or shared library at a path; NULL if it cannot be read. */
    const roof_input *(*open)(void *context, const char *path);
    /* Copies from the program's memory; false if it has ended. */
    bool (*read)(void *context, uint64_t address, void *to, size_t size);
    /* "app.cu:12" for an offset in such a file, or NULL. */
    const char *(*locate)(void *context, const char *path, uint64_t offset);
    /* Sets a query's logs and cubins from ptxas, if it can; may be NULL. */
    void (*assemble)(void *context, const struct rf_kernel_origin *origin,
                     roof_predict_query *query);
} rf_dry_run_setup;

typedef struct rf_simulation rf_simulation;

/* Both fail unless enough is known of the device. */
roof_status rf_simulation_check(const roof_device *device, roof_error *error);
roof_status rf_simulation_new(const rf_dry_run_setup *setup, rf_simulation **simulation,
                              roof_error *error);
void rf_simulation_free(rf_simulation *simulation);

/* Takes a message of dryrun/protocol.h. The reply lasts until the next one. */
roof_status rf_simulation_answer(rf_simulation *simulation, const void *message, size_t size,
                                 const void **reply, size_t *reply_size, roof_error *error);

/* Adds the run's result. `exit_status` is as roof_host's run_program gives it. */
roof_status rf_simulation_report(rf_simulation *simulation, int32_t exit_status,
                                 roof_report *report, roof_error *error);

/* For a report that has a result for each of several devices. */
void rf_dry_run_compare(roof_report *report);

#endif

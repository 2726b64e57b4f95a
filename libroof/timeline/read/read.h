/* From a profiler's files to a run. Warnings go to `report`. */
#ifndef RF_TIMELINE_READ_READ_H
#define RF_TIMELINE_READ_READ_H

#include <roof/profile.h>

#include "base/progress.h"
#include "input/input.h"
#include "report/report.h"
#include "timeline/run.h"

/* Reads the output of Nsight Systems. Free the run even if this fails. It points to the inputs'
 * names. */
roof_status rf_run_read(rf_run *run, const roof_input *const *inputs, size_t count,
                        roof_report *report, roof_error *error);

/* Each of these fills an empty run. */
roof_status rf_read_export(rf_run *run, const roof_input *input, roof_error *error);
roof_status rf_read_torch(rf_run *run, const roof_input *input, rf_progress progress,
                          roof_report *report, roof_error *error);
roof_status rf_read_launches(rf_run *run, const roof_profiles *profiles, roof_error *error);

/* What a SQLite export says of its GPUs, whether or not they did any work. At most `capacity` are
 * stored, and their names go into `arena`. */
roof_status rf_export_gpus(const roof_input *input, rf_device_facts *facts, size_t capacity,
                           size_t *count, rf_arena *arena, roof_error *error);

/* Merges each table of the text into the run. */
roof_status rf_read_stats(rf_run *run, const roof_input *input, roof_report *report,
                          roof_error *error);

/* Moves into `run` the parts that it lacks. Those that it has must agree. Free `piece` after. */
roof_status rf_run_merge(rf_run *run, rf_run *piece, roof_report *report, roof_error *error);

#endif

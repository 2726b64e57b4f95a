/* In place of the files that use SQLite, for `make SQLITE=0`. */
#include "timeline/read/read.h"

static roof_status refuse(const roof_input *input, roof_error *error) {
    return rf_fail_at(error, input->name, 0,
                      "reading a database needs SQLite, and this build was made with SQLITE=0; "
                      "give the CSV files of `nsys stats` instead");
}

roof_status rf_read_export(rf_run *run, const roof_input *input, roof_error *error) {
    (void)run;
    return refuse(input, error);
}

roof_status rf_export_gpus(const roof_input *input, rf_device_facts *facts, size_t capacity,
                           size_t *count, rf_arena *arena, roof_error *error) {
    (void)facts, (void)capacity, (void)arena;
    *count = 0;
    return refuse(input, error);
}

#include "roofline/kernels.h"

#include "base/names.h"
#include "input/table.h"
#include "roofline/section.h"

enum {
    NAME,
    FLOPS,
    BYTES,
    TIME,
    PRECISION,
    CORES,
    ACCUMULATE,
    L2_BYTES,
    L1_BYTES,
    CALLS,
    OWN_MARK
};

static const rf_column COLUMNS[] = {
    [NAME] = {"name|kernel|kernel_name|label|layer|operator"},
    [FLOPS] = RF_FLOPS_COLUMN(true),
    [BYTES] = {RF_BYTES_NAMES, true, RF_BYTES_QUALIFIERS, .unit = ROOF_UNIT_BYTES},
    [TIME] = RF_TIME_COLUMN(false),
    [PRECISION] = {"precision|dtype|data_type", .qualifiers = "compute math input",
                   .signs = "precision dtype"},
    [CORES] = {"cores"},
    [ACCUMULATE] = {"accumulate|accumulator", .qualifiers = "precision dtype type"},
    [L2_BYTES] = {"l2_bytes|l2_traffic|l2_cache_bytes", .qualifiers = "total"},
    [L1_BYTES] = {"l1_bytes|l1_traffic|l1_cache_bytes", .qualifiers = "total"},
    [CALLS] = {"calls|launches|instances|invocations", .qualifiers = "total num number count"},
    [OWN_MARK] = {"attainable_flops"}, /* marks our own CSV, whose times are in seconds */
};

typedef struct reading {
    const roof_device *const *devices;
    size_t device_count;
    const roof_kernel *common;
    roof_report *report;
    rf_arena *arena;
    rf_kernel_table *kernels;
} reading;

static const char *text_or(const rf_table *table, size_t column, const reading *in,
                           const char *fallback) {
    rf_str text = rf_table_text(table, column);
    return rf_is_blank_cell(text) ? fallback : rf_arena_copy(in->arena, text);
}

/* A result is one call, so a column of totals is shared out over the calls. */
static roof_status read_amounts(const rf_table *table, roof_kernel *kernel, double *calls,
                                roof_error *error) {
    const struct {
        size_t column;
        roof_unit unit;
        double *value;
    } amounts[] = {
        {FLOPS, ROOF_UNIT_FLOPS, &kernel->flops},
        {BYTES, ROOF_UNIT_BYTES, &kernel->bytes},
        {TIME, ROOF_UNIT_SECONDS, &kernel->time},
        {L2_BYTES, ROOF_UNIT_BYTES, &kernel->l2_bytes},
        {L1_BYTES, ROOF_UNIT_BYTES, &kernel->l1_bytes},
    };
    rf_table view = *table;
    if (rf_table_has(table, OWN_MARK) && !view.header_unit[TIME][0])
        memcpy(view.header_unit[TIME], "s", 2);
    RF_TRY(rf_table_quantity(table, CALLS, ROOF_UNIT_COUNT, calls, error));
    for (size_t i = 0; i < RF_COUNT(amounts); i++) {
        size_t column = amounts[i].column;
        RF_TRY(rf_table_quantity(&view, column, amounts[i].unit, amounts[i].value, error));
        if (table->match[column] == RF_MATCH_TOTAL && *calls > 1) {
            *amounts[i].value /= *calls;
            rf_ledger_skip(table->ledger, table->input, table->header_line,
                           rf_csv_cell(&table->header, table->position[column]),
                           "totals are taken to be over all calls, and divided by their number");
        }
    }
    return ROOF_OK;
}

static roof_status read_cores(const char *text, roof_cores *cores, roof_error *error) {
    if (!text)
        return ROOF_OK;
    size_t index = rf_name_index(rf_str_of(text), rf_cores_names);
    if (index == RF_NOT_FOUND)
        return rf_fail_unknown(error, "cores", text, rf_cores_names);
    *cores = index ? ROOF_CORES_TENSOR : ROOF_CORES_CUDA;
    return ROOF_OK;
}

static roof_status place_row(const rf_table *table, const reading *in, roof_kernel *kernel,
                             double calls, roof_error *error) {
    kernel->precision = text_or(table, PRECISION, in, in->common->precision);
    kernel->accumulate = text_or(table, ACCUMULATE, in, in->common->accumulate);
    kernel->cores = in->common->cores;
    const char *cores = text_or(table, CORES, in, NULL);
    double *slot = rf_push(&in->kernels->calls);
    if (!slot || in->arena->failed)
        return rf_fail_memory(error);
    *slot = calls;
    RF_TRY(rf_check_amount("calls", calls, error));
    RF_TRY(read_cores(cores, &kernel->cores, error));
    if (in->kernels->places.count + in->device_count > RF_MAX_PLACES)
        return rf_fail_limit(error, NULL, 0, "a report has at most %d results (kernels x devices)",
                             RF_MAX_PLACES);
    for (size_t i = 0; i < in->device_count; i++) {
        rf_place *place = rf_push(&in->kernels->places);
        if (!place)
            return rf_fail_memory(error);
        RF_TRY(rf_place_compute(in->devices[i], kernel, place, error));
    }
    return ROOF_OK;
}

static roof_status read_row(const rf_table *table, void *context, roof_error *error) {
    const reading *in = context;
    roof_kernel kernel = roof_kernel_init();
    kernel.name = text_or(table, NAME, in, NULL);
    if (!kernel.name)
        kernel.name = rf_arena_printf(in->arena, "kernel %zu", in->kernels->calls.count + 1);
    if (in->kernels->calls.count && rf_table_skips_total(table, rf_str_of(kernel.name)))
        return ROOF_OK;
    double calls = 1;
    in->kernels->has_calls |= rf_table_has(table, CALLS);
    RF_TRY(read_amounts(table, &kernel, &calls, error));
    roof_status status = place_row(table, in, &kernel, calls, error);
    if (status != ROOF_OK && status != ROOF_ERROR_MEMORY)
        rf_error_locate(error, table->input->name, table->csv.line);
    return status;
}

roof_status rf_kernel_table_read(const roof_device *const *devices, size_t device_count,
                                 const roof_input *input, const roof_kernel *common,
                                 roof_report *report, rf_kernel_table *kernels, roof_error *error) {
    reading in = {devices, device_count, common, report, rf_value_arena(rf_summary(report)),
                  kernels};
    if (!in.arena)
        return rf_fail_memory(error);
    for (size_t i = 0; i < device_count; i++)
        RF_TRY(rf_device_need_bandwidth(devices[i], error));
    rf_table table;
    roof_status status =
        rf_table_open(&table, input, COLUMNS, RF_COUNT(COLUMNS), "roofline", error);
    if (status == ROOF_OK) {
        table.ledger = rf_report_ledger(report);
        table.knows_others = rf_table_has(&table, OWN_MARK);
        status = rf_table_each(&table, read_row, &in, error);
    }
    rf_table_close(&table);
    return status;
}

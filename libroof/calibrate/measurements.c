#include "calibrate/measurements.h"

#include "base/names.h"
#include "device/file.h"
#include "input/heading.h"
#include "input/table.h"

enum { PROBE_FORMAT = 1 };

/* Wide of any real measurement, and narrow enough that no square in the fit overflows. */
static const double LEAST_VALUE = 1e-15, MOST_VALUE = 1e24;

typedef struct reading {
    rf_measurements *into;
    rf_precision precision;
    rf_device_facts gpu;
} reading;

static roof_status located(const rf_table *table, roof_status status, roof_error *error) {
    if (status != ROOF_OK)
        rf_error_locate(error, table->input->name, table->csv.line);
    return status;
}

static roof_status add(const rf_table *table, rf_measurements *into, rf_timings *list,
                       rf_timing timing, roof_error *error) {
    const char *name = table->input->name;
    if (!(timing.time >= LEAST_VALUE))
        return rf_fail_at(error, name, table->csv.line, "a measurement must be above 0");
    if (fmax(timing.time, fmax(timing.amount[0], timing.amount[1])) > MOST_VALUE)
        return rf_fail_at(error, name, table->csv.line, "a value may be at most %g", MOST_VALUE);
    if (++into->count > RF_MAX_MEASUREMENTS)
        return rf_fail_limit(error, name, table->csv.line, "there may be at most %d measurements",
                             RF_MAX_MEASUREMENTS);
    for (size_t side = 0; side < 2; side++)
        timing.amount[side] = timing.amount[side] >= 1 ? timing.amount[side] : 0;
    rf_timing *added = rf_push(list);
    if (!added)
        return rf_fail_memory(error);
    *added = timing;
    return ROOF_OK;
}

/* The probe's output. */

enum { QUANTITY, VALUE, SECONDS };
static const rf_column PROBE_COLUMNS[] = {{"quantity", true}, {"value", true}, {"seconds", false}};

static roof_status read_fact(const rf_table *table, reading *r, roof_error *error) {
    rf_device_facts *gpu = &r->gpu;
    double format = PROBE_FORMAT, version = gpu->compute_capability / 10.0;
    double integrated = gpu->integrated;
    const struct {
        const char *key;
        double *value;
    } facts[] = {
        {"roofprobe", &format},
        {"compute_capability", &version},
        {"integrated", &integrated},
        {"sms", &gpu->sms},
        {"clock", &gpu->clock},
        {"memory_clock", &gpu->memory_clock},
        {"memory_bus_bits", &gpu->memory_bus_bits},
        {"memory_size", &gpu->memory_size},
        {"l2_size", &gpu->l2_size},
    };
    rf_str key = rf_table_text(table, QUANTITY);
    size_t i = 0;
    while (i < RF_COUNT(facts) && !rf_name_matches(key, rf_str_of(facts[i].key)))
        i++;
    if (i < RF_COUNT(facts))
        RF_TRY(rf_table_quantity(table, VALUE, ROOF_UNIT_NUMBER, facts[i].value, error));
    else
        rf_ledger_skip(table->ledger, table->input, table->csv.line, key,
                       "some quantities are unknown to this release, and are skipped");
    if (format != PROBE_FORMAT)
        return rf_fail_at(error, table->input->name, table->csv.line,
                          "this release reads the probe's format %d, not %g", PROBE_FORMAT, format);
    gpu->compute_capability = version >= 1 && version <= 99 ? (int32_t)lround(version * 10) : -1;
    gpu->integrated = integrated != 0;
    return ROOF_OK;
}

static roof_status read_name(const rf_table *table, reading *r, roof_error *error) {
    rf_str name = rf_str_fit(rf_table_text(table, VALUE), RF_NAME_SIZE);
    if (r->gpu.name.length && !rf_name_matches(name, r->gpu.name))
        return rf_fail_at(error, table->input->name, table->csv.line,
                          "this is from %.*s, and earlier output from %s; calibrate one at a time",
                          RF_STR_ARGS(name), r->gpu.name.data);
    if (!r->gpu.name.length)
        r->gpu.name = rf_str_of(rf_arena_copy(&r->into->arena, name));
    r->into->probe = table->input;
    return ROOF_OK;
}

static roof_status read_probe_row(const rf_table *table, void *context, roof_error *error) {
    reading *r = context;
    rf_str key = rf_table_text(table, QUANTITY);
    if (rf_str_equals_nocase(key, "name"))
        return read_name(table, r, error);
    const rf_spec *spec = rf_spec_find(key);
    if (!spec || spec->kind != RF_SPEC_CEILING)
        return read_fact(table, r, error);
    rf_ceiling_id id = rf_spec_ceiling(spec);
    double value = 0, seconds = NAN;
    RF_TRY(rf_table_quantity(table, VALUE, ROOF_UNIT_NUMBER, &value, error));
    RF_TRY(rf_table_quantity(table, SECONDS, ROOF_UNIT_SECONDS, &seconds, error));
    if (isnan(seconds))
        return add(table, r->into, &r->into->readings[id], (rf_timing){value, {1}, {id}}, error);
    if (spec->unit != ROOF_UNIT_BYTES_PER_SECOND && spec->unit != ROOF_UNIT_FLOPS_PER_SECOND)
        return rf_fail_at(error, table->input->name, table->csv.line,
                          "%s is not a rate, so its seconds must be empty", spec->key);
    return add(table, r->into, &r->into->sweeps[id], (rf_timing){seconds, {value}, {id}}, error);
}

/* Users' tables of kernels and copies. */

enum { TIME, BYTES, FLOPS, PRECISION, CORES, LEVEL, DIRECTION, HOST_MEMORY };
static const rf_column TIMING_COLUMNS[] = {
    RF_TIME_COLUMN(true),
    {RF_BYTES_NAMES "|size", false, RF_BYTES_QUALIFIERS, "bytes", ROOF_UNIT_BYTES},
    RF_FLOPS_COLUMN(false),
    {"precision|dtype", false},
    {"cores", false},
    {"level", false},
    {"direction", false},
    {"host_memory", false},
};

/* An empty cell leaves `*choice` alone. */
static roof_status read_choice(const rf_table *table, size_t column, const char *const *names,
                               size_t *choice, roof_error *error) {
    rf_str cell = rf_table_text(table, column);
    if (!cell.length)
        return ROOF_OK;
    *choice = rf_name_index(cell, names);
    if (*choice != RF_NOT_FOUND)
        return ROOF_OK;
    char word[48];
    rf_format(word, sizeof word, "%.*s", RF_STR_ARGS(rf_str_fit(cell, 32)));
    *choice = 0;
    return located(table, rf_fail_unknown(error, TIMING_COLUMNS[column].names, word, names), error);
}

static roof_status read_copy(const rf_table *table, reading *r, rf_timing timing,
                             roof_error *error) {
    static const char *const DIRECTIONS[] = {"h2d", "d2h", "HtoD", "DtoH", NULL};
    static const char *const MEMORIES[] = {"pinned", "pageable", NULL};
    static const rf_ceiling_id LINKS[2][2] = {{RF_H2D_BANDWIDTH, RF_H2D_PAGEABLE_BANDWIDTH},
                                              {RF_D2H_BANDWIDTH, RF_D2H_PAGEABLE_BANDWIDTH}};
    size_t direction = 0, memory = 0;
    RF_TRY(read_choice(table, DIRECTION, DIRECTIONS, &direction, error));
    RF_TRY(read_choice(table, HOST_MEMORY, MEMORIES, &memory, error));
    timing.rate[0] = LINKS[direction % 2][memory];
    timing.amount[1] = 0;
    return add(table, r->into, &r->into->sweeps[timing.rate[0]], timing, error);
}

static roof_status read_kernel(const rf_table *table, reading *r, rf_timing timing,
                               roof_error *error) {
    static const char *const LEVEL_NAMES[] = {"dram", "l2", "l1", "shared", NULL};
    static const rf_ceiling_id LEVELS[] = {RF_DRAM_BANDWIDTH, RF_L2_BANDWIDTH, RF_L1_BANDWIDTH,
                                           RF_SHARED_BANDWIDTH};
    static const char *const CORE_NAMES[] = {"cuda", "tensor", NULL};
    rf_precision precision = r->precision;
    char name[48];
    rf_format(name, sizeof name, "%.*s",
              RF_STR_ARGS(rf_str_fit(rf_table_text(table, PRECISION), 32)));
    if (name[0])
        RF_TRY(located(table, rf_precision_parse(name, &precision, error), error));
    size_t level = 0, tensor = precision != RF_FP32 && precision != RF_FP64;
    RF_TRY(read_choice(table, LEVEL, LEVEL_NAMES, &level, error));
    RF_TRY(read_choice(table, CORES, CORE_NAMES, &tensor, error));
    timing.rate[0] = LEVELS[level];
    timing.rate[1] = rf_flops_ceiling(precision, tensor);
    return add(table, r->into, &r->into->kernels, timing, error);
}

static roof_status read_timing_row(const rf_table *table, void *context, roof_error *error) {
    if (!rf_table_has(table, BYTES) && !rf_table_has(table, FLOPS))
        return rf_fail_at(error, table->input->name, table->header_line,
                          "the table needs a column 'bytes' or 'flops', or both");
    if (rf_table_skips_total(table, rf_csv_cell(&table->csv, 0)))
        return ROOF_OK;
    rf_timing timing = {.amount = {NAN, NAN}};
    RF_TRY(rf_table_quantity(table, TIME, ROOF_UNIT_SECONDS, &timing.time, error));
    RF_TRY(rf_table_quantity(table, BYTES, ROOF_UNIT_BYTES, &timing.amount[0], error));
    RF_TRY(rf_table_quantity(table, FLOPS, ROOF_UNIT_FLOPS, &timing.amount[1], error));
    if (isnan(timing.amount[0]) && isnan(timing.amount[1]))
        return rf_fail_at(error, table->input->name, table->csv.line,
                          "the row has neither bytes nor flops; write 0 for an empty kernel");
    return rf_table_text(table, DIRECTION).length ? read_copy(table, context, timing, error)
                                                  : read_kernel(table, context, timing, error);
}

roof_status rf_measurements_read(rf_measurements *measurements, const roof_input *input,
                                 rf_precision precision, rf_ledger *ledger, roof_error *error) {
    reading r = {measurements, precision,
                 measurements->probe ? measurements->gpu : rf_device_facts_init()};
    bool probe = rf_str_contains_nocase(input->text, "roofprobe") &&
                 rf_str_contains_nocase(input->text, "quantity");
    rf_table table;
    roof_status status = rf_table_open(&table, input, probe ? PROBE_COLUMNS : TIMING_COLUMNS,
                                       probe ? RF_COUNT(PROBE_COLUMNS) : RF_COUNT(TIMING_COLUMNS),
                                       "calibrate", error);
    table.ledger = ledger;
    table.knows_others = probe;
    if (status == ROOF_OK)
        status = rf_table_each(&table, probe ? read_probe_row : read_timing_row, &r, error);
    rf_table_close(&table);
    measurements->gpu = r.gpu;
    return status == ROOF_OK && measurements->arena.failed ? rf_fail_memory(error) : status;
}

void rf_measurements_free(rf_measurements *measurements) {
    for (size_t i = 0; i < RF_CEILING_COUNT; i++) {
        free(measurements->readings[i].items);
        free(measurements->sweeps[i].items);
    }
    free(measurements->kernels.items);
    rf_arena_free(&measurements->arena);
}

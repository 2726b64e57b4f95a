/* A table with a launch in each row. */
#include "base/demangle.h"
#include "base/names.h"
#include "input/table.h"
#include "occupancy/entries.h"
#include "occupancy/launch.h"

enum {
    KERNEL = RF_FIELD_COUNT,
    NAME,
    DEVICE,
    NUM_WARPS,
    WARPS,
    BLOCK_X,
    BLOCK_Y,
    BLOCK_Z,
    OWN_RESULT,
    COLUMN_COUNT
};

static const rf_column COLUMNS[COLUMN_COUNT] = {
    [RF_FIELD_THREADS] =
        {"threads|block|block_size|threads_per_block|threads_per_cta|block_dim|tpb|"
         "cta_size|workgroup_size",
         .qualifiers = "block cta num number count", .signs = "threads"},
    [RF_FIELD_REGISTERS] = {"registers|regs|reg|nregs|reg/trd|registers_per_thread|regs_per_thread",
                            .qualifiers = "per thread num number count",
                            .signs = "registers register regs"},
    [RF_FIELD_STATIC_SHARED] =
        {"static_shared|shared|smem|shmem|shared_memory|shared_mem|stcsmem|lds|shm",
         .qualifiers = "static per block cta size bytes memory mem",
         .signs = "shared smem shmem shm lds"},
    [RF_FIELD_DYNAMIC_SHARED] = {"dynamic_shared|dynamic_smem|dynamic_shmem|dyn_shared|dyn_smem|"
                                 "dymsmem|shared_dynamic|smem_dynamic",
                                 .qualifiers = "per block cta size bytes memory mem",
                                 .signs = "dynamic dyn"},
    [RF_FIELD_BARRIERS] = {"barriers"},
    [RF_FIELD_CARVEOUT] = {"carveout"},
    [RF_FIELD_OPT_IN] = {"opt_in"},
    [RF_FIELD_RULES] = {"rules"},
    [RF_FIELD_GRID] = {"grid|grid_size|grid_dim"},
    [KERNEL] = {"kernel|kernel_name"},
    [NAME] = {"name|function"}, /* where there is no kernel */
    [DEVICE] = {"device|gpu"},
    /* Triton and Nsight Systems give the block in these ways. */
    [NUM_WARPS] = {"num_warps|warps_per_block"},
    [WARPS] = {"warps"}, /* beside the threads, it may count those of an SM */
    [BLOCK_X] = {"blkx|block_x|blockdim.x"},
    [BLOCK_Y] = {"blky|block_y|blockdim.y"},
    [BLOCK_Z] = {"blkz|block_z|blockdim.z"},
    [OWN_RESULT] = {"allocated_shared"}, /* marks a CSV of results, read back as launches */
};

static roof_status locate(const rf_table *table, size_t column, roof_status status,
                          roof_error *error) {
    const char *names = COLUMNS[column].names;
    if (status != ROOF_OK) {
        rf_error_prefix(error, "%.*s", (int)strcspn(names, "|"), names);
        rf_error_locate(error, table->input->name, table->csv.line);
    }
    return status;
}

/* "(32, 8, 1)" and "[32, 8, 1]", as profilers print a shape, become "32x8x1". */
static bool spell_tuple(rf_str cell, char *text, size_t size) {
    if (!(rf_str_starts(cell, "(") && rf_str_ends(cell, ")")) &&
        !(rf_str_starts(cell, "[") && rf_str_ends(cell, "]")))
        return false;
    rf_str rest = rf_str_skip(rf_str_head(cell, cell.length - 1), 1), extent;
    text[0] = '\0';
    for (size_t length = 0; length < size && rf_str_split(&rest, ',', &extent);)
        length += rf_format(text + length, size - length, "%s%.*s", length ? "x" : "",
                            RF_STR_ARGS(rf_str_trim(extent)));
    return true;
}

/* A count, or a shape such as 32x8. */
static roof_status read_extent(const rf_table *table, size_t column, double *value,
                               roof_error *error) {
    rf_str cell = rf_table_text(table, column);
    char text[128];
    rf_format(text, sizeof text, "%.*s", RF_STR_ARGS(cell));
    if (!spell_tuple(cell, text, sizeof text) && !rf_str_contains_nocase(cell, "x") &&
        !rf_str_contains(cell, "×"))
        return rf_table_quantity(table, column, ROOF_UNIT_COUNT, value, error);
    roof_shape shape;
    RF_TRY(locate(table, column, roof_shape_parse(text, &shape, error), error));
    const roof_shape one = {1, 1, 1};
    bool is_block = column == RF_FIELD_THREADS;
    roof_status status =
        roof_launch_check_shapes(is_block ? one : shape, is_block ? shape : one, error);
    RF_TRY(locate(table, column, status, error));
    *value = rf_shape_volume(shape);
    return ROOF_OK;
}

static roof_status read_carveout(const rf_table *table, double *value, roof_error *error) {
    double number;
    if (rf_number_read(rf_table_text(table, RF_FIELD_CARVEOUT), '.', &number) && number == -1) {
        *value = -1;
        return ROOF_OK;
    }
    RF_TRY(rf_table_quantity(table, RF_FIELD_CARVEOUT, ROOF_UNIT_PERCENT, value, error));
    *value *= 100;
    if (fabs(*value - round(*value)) > 1e-9)
        return rf_fail_at(error, table->input->name, table->csv.line,
                          "carveout must be a whole percentage, such as 50");
    *value = round(*value);
    return ROOF_OK;
}

/* Words that alternate between 0 and 1, or those numbers. */
static roof_status read_choice(const rf_table *table, size_t column, const char *const *words,
                               double *value, roof_error *error) {
    rf_str cell = rf_table_text(table, column);
    size_t index = rf_name_index(cell, words);
    if (index != RF_NOT_FOUND)
        *value = (double)(index % 2);
    else if (rf_table_quantity(table, column, ROOF_UNIT_COUNT, value, NULL) != ROOF_OK)
        return locate(
            table, column,
            rf_fail(error, "expected %s or %s, not '%.*s'", words[0], words[1], RF_STR_ARGS(cell)),
            error);
    return ROOF_OK;
}

/* Leaves `*value` unknown if the cell is empty. */
static roof_status read_field(const rf_table *table, rf_launch_field field, double *value,
                              roof_error *error) {
    static const char *const truths[] = {"0", "1", "false", "true", "no", "yes", "off", "on", NULL};
    switch (field) {
    case RF_FIELD_THREADS:
    case RF_FIELD_GRID:
        return read_extent(table, field, value, error);
    case RF_FIELD_STATIC_SHARED:
    case RF_FIELD_DYNAMIC_SHARED:
        return rf_table_quantity(table, field, ROOF_UNIT_BINARY_BYTES, value, error);
    case RF_FIELD_CARVEOUT:
        return read_carveout(table, value, error);
    case RF_FIELD_OPT_IN:
        return read_choice(table, field, truths, value, error);
    case RF_FIELD_RULES:
        return read_choice(table, field, rf_rules_names, value, error);
    default:
        return rf_table_quantity(table, field, ROOF_UNIT_COUNT, value, error);
    }
}

static roof_status store_field(rf_entry *entry, rf_launch_field field, double value,
                               roof_error *error) {
    if (field == RF_FIELD_GRID) {
        entry->grid = value;
        entry->from_file |= 1U << field;
        return value < 1 ? rf_fail(error, "must be 1 or more") : ROOF_OK;
    }
    if (value > INT32_MAX)
        return rf_fail(error, "%s is too large", RF_SHOW(value, COUNT));
    rf_entry_set(entry, field, (int32_t)value);
    return ROOF_OK;
}

/* Leaves `*threads` unknown unless the row gives the block's warps or its extents. */
static roof_status read_other_block(const rf_table *table, double *threads, roof_error *error) {
    double of[COLUMN_COUNT] = {[WARPS] = NAN, [BLOCK_X] = NAN, [BLOCK_Y] = 1, [BLOCK_Z] = 1};
    for (size_t column = WARPS; column <= BLOCK_Z; column++)
        RF_TRY(rf_table_quantity(table, column, ROOF_UNIT_COUNT, &of[column], error));
    *threads =
        isnan(of[WARPS]) ? of[BLOCK_X] * of[BLOCK_Y] * of[BLOCK_Z] : of[WARPS] * RF_WARP_SIZE;
    return ROOF_OK;
}

/* Triton's BLOCK_SIZE counts elements, and only its num_warps gives the threads. */
static roof_status prefer_warps(const rf_table *table, double *threads, roof_error *error) {
    double warps = NAN;
    RF_TRY(rf_table_quantity(table, NUM_WARPS, ROOF_UNIT_COUNT, &warps, error));
    if (isnan(warps) || ceil(*threads / RF_WARP_SIZE) == warps)
        return ROOF_OK;
    if (!isnan(*threads))
        rf_ledger_skip(table->ledger, table->input, table->csv.line, RF_NO_ITEM,
                       "the block's size is not 32 times its warps, so it is taken to count "
                       "elements, as in Triton, and the warps give the threads");
    *threads = warps * RF_WARP_SIZE;
    return ROOF_OK;
}

/* The heading "block_x" also reads as "block" with a unit. */
static bool threads_are_one_extent(const rf_table *table) {
    for (size_t column = BLOCK_X; column <= BLOCK_Z; column++)
        if (table->position[column] == table->position[RF_FIELD_THREADS])
            return true;
    return false;
}

static roof_status read_row(const rf_table *table, void *context, roof_error *error) {
    rf_entries *entries = context;
    if (rf_table_skips_total(table, rf_csv_cell(&table->csv, 0)))
        return ROOF_OK;
    RF_TRY(rf_entries_add(entries, table->input, table->csv.line, error));
    rf_entry *entry = &entries->list.items[entries->list.count - 1];
    for (rf_launch_field field = 0; field < RF_FIELD_COUNT; field++) {
        double value = ROOF_UNKNOWN;
        if (field != RF_FIELD_THREADS || !threads_are_one_extent(table))
            RF_TRY(read_field(table, field, &value, error));
        if (field == RF_FIELD_THREADS)
            RF_TRY(prefer_warps(table, &value, error));
        if (field == RF_FIELD_THREADS && isnan(value))
            RF_TRY(read_other_block(table, &value, error));
        if (!isnan(value))
            RF_TRY(locate(table, field, store_field(entry, field, value, error), error));
    }
    rf_str kernel = rf_table_text(table, rf_table_has(table, KERNEL) ? KERNEL : NAME);
    rf_str device = rf_table_text(table, DEVICE);
    entry->kernel = kernel.length ? rf_demangle(entries->arena, kernel) : NULL;
    entry->target = device.length ? rf_arena_copy(entries->arena, device) : NULL;

    if (!entry->from_file)
        return rf_fail_at(error, table->input->name, table->csv.line,
                          "the row gives no threads, registers or shared memory");
    roof_status status = rf_launch_check(&entry->launch, error);
    if (status != ROOF_OK)
        rf_error_locate(error, table->input->name, table->csv.line);
    return status;
}

roof_status rf_read_launch_table(rf_entries *entries, const roof_input *input, roof_error *error) {
    rf_table table;
    roof_status status = rf_table_open(&table, input, COLUMNS, COLUMN_COUNT, "occupancy", error);
    bool launches = status == ROOF_OK &&
                    (rf_table_has(&table, RF_FIELD_THREADS) || rf_table_has(&table, WARPS) ||
                     rf_table_has(&table, NUM_WARPS) || rf_table_has(&table, BLOCK_X) ||
                     rf_table_has(&table, RF_FIELD_REGISTERS));
    if (launches) {
        table.ledger = rf_report_ledger(entries->report);
        table.knows_others = rf_table_has(&table, OWN_RESULT);
        size_t before = entries->list.count;
        status = rf_table_each(&table, read_row, entries, error);
        if (status == ROOF_OK && entries->list.count == before)
            status = rf_fail_at(error, input->name, 0, "the table has only a row of totals");
    } else if (status == ROOF_OK || (status == ROOF_ERROR_INPUT && !table.header_line)) {
        /* A log in another letter case is not known by its phrases. That reader also says why a
         * file is neither. */
        status = rf_read_compiler_log(entries, input, error);
    }
    rf_table_close(&table);
    return status;
}

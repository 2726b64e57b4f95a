#include "command/sweep.h"

#include "command/call.h"
#include "input/table.h"
#include "predict/tuning.h"

enum { MOST_ROWS = 10000 };

enum {
    LABEL,
    PTX,
    KERNEL,
    GRID,
    BLOCK,
    ARGS,
    DYNAMIC_SHARED,
    REGISTERS,
    SPILL_STORES,
    SPILL_LOADS,
    COLUMN_COUNT
};

static const rf_column columns[COLUMN_COUNT] = {
    [LABEL] = {"case|name|label"},
    [PTX] = {"ptx|file"},
    [KERNEL] = {"kernel"},
    [GRID] = {"grid"},
    [BLOCK] = {"block"},
    [ARGS] = {"args|arguments"},
    [DYNAMIC_SHARED] = {"dynamic_shared"},
    [REGISTERS] = {"registers"},
    [SPILL_STORES] = {"spill_stores"},
    [SPILL_LOADS] = {"spill_loads"},
};

typedef struct launch {
    const char *path;
    rf_cmd_words flags;
    roof_predict_query query;
    roof_error *failure; /* on the heap */
} launch;

typedef struct sweep {
    rf_cmd_call *call;
    rf_cmd_device_list devices;
    launch common;
    RF_VECTOR(launch) launches;
    RF_VECTOR(rf_sweep_row) rows;
} sweep;

static const char *text_or(rf_cmd_call *call, rf_str cell, const char *fallback) {
    return cell.length > 0 ? rf_cmd_printf(call, "%.*s", RF_STR_ARGS(cell)) : fallback;
}

static roof_status read_integer(const rf_table *table, size_t column, roof_unit unit,
                                int32_t *integer, roof_error *error) {
    double value = *integer;
    RF_TRY(rf_table_quantity(table, column, unit, &value, error));
    if (!(fabs(value) <= INT32_MAX) || value != floor(value))
        return rf_fail_at(error, table->input->name, table->csv.line, "%s must be a whole number",
                          columns[column].names);
    *integer = (int32_t)value;
    return ROOF_OK;
}

static roof_status read_shape(const rf_table *table, size_t column, roof_shape *shape,
                              roof_error *error) {
    rf_str cell = rf_table_text(table, column);
    roof_status status = rf_is_blank_cell(cell) ? ROOF_OK : rf_shape_parse(cell, shape, error);
    if (status != ROOF_OK)
        rf_error_locate(error, table->input->name, table->csv.line);
    return status;
}

/* A path in the table is relative to the table. */
static const char *path_in(rf_cmd_call *call, const rf_table *table, const char *fallback) {
    rf_str cell = rf_table_text(table, PTX);
    const char *own = table->input->name, *slash = strrchr(own, '/');
    int folder = slash && !rf_str_starts(cell, "/") ? (int)(slash - own + 1) : 0;
    return cell.length > 0 ? rf_cmd_printf(call, "%.*s%.*s", folder, own, RF_STR_ARGS(cell))
                           : fallback;
}

static size_t column_at(const rf_table *table, size_t position) {
    size_t column = 0;
    while (column < COLUMN_COUNT &&
           !(rf_table_has(table, column) && table->position[column] == position))
        column++;
    return column;
}

/* Adds the -DNAME cells to the flags. Returns them and the launch's other cells as a label. */
static const char *read_definitions(rf_cmd_call *call, const rf_table *table, launch *l) {
    const char *defined = "", *others = "";
    for (size_t i = 0; i < table->header.cells.count; i++) {
        rf_str heading = rf_csv_cell(&table->header, i), cell = rf_csv_cell(&table->csv, i);
        size_t column = column_at(table, i);
        if (cell.length == 0)
            continue;
        if (rf_str_take(&heading, "-D")) {
            const char *flag = rf_cmd_printf(call, "-D%.*s=%.*s", RF_STR_ARGS(rf_str_trim(heading)),
                                             RF_STR_ARGS(cell));
            l->flags = rf_cmd_joined(call, l->flags, RF_CMD_WORDS(flag));
            defined = rf_cmd_printf(call, "%s %s", defined, flag[0] ? flag + 2 : "");
        } else if (column == COLUMN_COUNT) {
            rf_ledger_skip(table->ledger, table->input, table->header_line, heading,
                           "these columns are not flags of predict, and are not read");
        } else if (column == PTX || column == KERNEL) {
            others = rf_cmd_printf(call, "%s %.*s", others, RF_STR_ARGS(cell));
        } else if (column != LABEL && column != GRID) {
            others = rf_cmd_printf(call, "%s %.*s=%.*s", others, RF_STR_ARGS(heading),
                                   RF_STR_ARGS(cell));
        }
    }
    const char *label = defined[0] ? rf_cmd_printf(call, "%s%s", defined, others) : others;
    return label[0] ? label + 1 : rf_cmd_printf(call, "grid=%s", rf_shape_show(l->query.grid).text);
}

static roof_status read_row(const rf_table *table, void *context, roof_error *error) {
    sweep *s = context;
    launch l = s->common;
    roof_predict_query *query = &l.query;
    if (rf_is_total(rf_csv_cell(&table->csv, 0)) && rf_is_blank_cell(rf_table_text(table, GRID))) {
        rf_ledger_skip(table->ledger, table->input, table->csv.line, RF_NO_ITEM,
                       "a row of totals is no launch");
        return ROOF_OK;
    }
    if (s->rows.count == MOST_ROWS)
        return rf_fail_limit(error, table->input->name, 0, "a sweep has at most %d rows",
                             MOST_ROWS);
    l.path = path_in(s->call, table, l.path);
    query->kernel = text_or(s->call, rf_table_text(table, KERNEL), query->kernel);
    query->args = text_or(s->call, rf_table_text(table, ARGS), query->args);
    RF_TRY(read_shape(table, GRID, &query->grid, error));
    RF_TRY(read_shape(table, BLOCK, &query->block, error));
    RF_TRY(
        read_integer(table, DYNAMIC_SHARED, ROOF_UNIT_BINARY_BYTES, &query->dynamic_shared, error));
    RF_TRY(read_integer(table, REGISTERS, ROOF_UNIT_COUNT, &query->registers, error));
    RF_TRY(read_integer(table, SPILL_STORES, ROOF_UNIT_BYTES, &query->spill_stores, error));
    RF_TRY(read_integer(table, SPILL_LOADS, ROOF_UNIT_BYTES, &query->spill_loads, error));
    if (!l.path || query->grid.x == 0)
        return rf_fail_at(error, table->input->name, table->csv.line,
                          "this launch has no %s; give it in a column or on the command line",
                          l.path ? "grid" : "file (ptx)");
    const char *label =
        text_or(s->call, rf_table_text(table, LABEL), read_definitions(s->call, table, &l));
    if (!rf_push(&s->launches) || !rf_push(&s->rows))
        return rf_fail_memory(error);
    s->launches.items[s->rows.count - 1] = l;
    s->rows.items[s->rows.count - 1] = (rf_sweep_row){label, table->csv.line};
    return ROOF_OK;
}

/* A configuration that does not build or fit is an outcome of the sweep, and no failure of it. */
static void predict_row(rf_cmd_call *call, void *state, size_t index) {
    sweep *s = state;
    launch *l = &s->launches.items[index];
    roof_predict_query query = l->query;
    const char *tag = rf_cmd_printf(call, "-%zu", index);
    rf_predict_load(call, l->path, l->flags, s->devices, tag, &query);
    rf_predict_look_into(call, l->path, s->devices, tag, &query);
    if (rf_cmd_status(call) == ROOF_OK)
        roof_predict_report(s->devices.items, s->devices.count, &query,
                            &s->rows.items[index].report, rf_cmd_error(call));
    roof_status status = rf_cmd_status(call);
    if ((status == ROOF_ERROR_INPUT || status == ROOF_ERROR_LIMIT) &&
        (l->failure = malloc(sizeof *l->failure))) {
        *l->failure = call->error;
        s->rows.items[index].failure = l->failure->message;
        call->error = (roof_error){0};
    }
}

static roof_status read_table(sweep *s, const roof_input *input, roof_report *report,
                              roof_error *error) {
    /* The first -DNAME is a column too, so that a header with no other is found. */
    rf_column known[COLUMN_COUNT + 1] = {0};
    rf_str first = rf_str_skip(input->text, rf_str_find(input->text, "-D"));
    memcpy(known, columns, sizeof columns);
    known[COLUMN_COUNT].names =
        rf_cmd_printf(s->call, "%.*s", (int)strcspn(first.data, ",;|\t\n\" "), first.data);
    rf_table table;
    roof_status status =
        rf_table_open(&table, input, known, COLUMN_COUNT + (first.length > 0), "predict", error);
    table.ledger = rf_report_ledger(report);
    table.knows_others = true;
    if (status == ROOF_OK)
        status = rf_table_each(&table, read_row, s, error);
    rf_table_close(&table);
    return status;
}

static roof_status run(sweep *s, const roof_input *input, roof_report *report) {
    rf_cmd_call *call = s->call;
    RF_TRY(read_table(s, input, report, rf_cmd_error(call)));
    RF_TRY(rf_cmd_run_jobs(call, "Predicting", predict_row, s, s->rows.count));
    size_t failed = 0;
    while (failed < s->rows.count && s->rows.items[failed].failure)
        failed++;
    if (failed == s->rows.count)
        return rf_fail_at(rf_cmd_error(call), input->name, s->rows.items[0].line, "%s",
                          s->rows.items[0].failure);
    return rf_sweep_report(s->rows.items, s->rows.count, input, s->devices.items, s->devices.count,
                           report, rf_cmd_error(call));
}

roof_status rf_cmd_sweep(rf_cmd_call *call, const char *path, rf_cmd_device_list devices,
                         const roof_predict_query *common, roof_report **report) {
    const roof_input *input = rf_cmd_input(call, rf_cmd_text(call, "sweep", NULL));
    if (path && strcmp(path, "-") == 0)
        rf_cmd_fail(call,
                    "a sweep reads its code more than once, so give a file and not standard input");
    RF_TRY(rf_cmd_status(call));
    sweep s = {call, devices, {path, rf_predict_flags(call), *common}};
    roof_report *made = rf_report_new("predict");
    roof_status status = run(&s, input, made);
    for (size_t i = 0; i < s.rows.count; i++) {
        roof_report_free(s.rows.items[i].report);
        free(s.launches.items[i].failure);
    }
    free(s.rows.items);
    free(s.launches.items);
    return rf_report_finish(made, status, report, rf_cmd_error(call));
}

#include "command/access.h"

/* By roof_access_kind. Each is a choice of --access and an option of its own. */
static const char *const kinds[] = {"load", "store", "ldmatrix"};
enum { KIND_COUNT = RF_COUNT(kinds) };

static uint32_t kind_named(const char *name) {
    uint32_t kind = 0;
    while (kind < KIND_COUNT && strcmp(kinds[kind], name) != 0)
        kind++;
    return kind;
}

/* Operands take the kind of --access. All keep the order in which they were typed. */
static void read_expressions(rf_cmd_call *call, roof_access_query *query) {
    size_t count;
    const rf_cmd_argument *arguments = rf_cmd_arguments(call, &count);
    const char **expressions = rf_cmd_alloc(call, count + 1, sizeof *expressions);
    uint32_t *accesses = rf_cmd_alloc(call, count + 1, sizeof *accesses);
    for (size_t i = 0; expressions && accesses && i < count; i++) {
        uint32_t kind = arguments[i].name ? kind_named(arguments[i].name) : query->access;
        if (kind == KIND_COUNT)
            continue;
        expressions[query->expression_count] = arguments[i].value;
        accesses[query->expression_count++] = kind;
    }
    query->expressions = expressions;
    query->accesses = accesses;
}

static void check_form(rf_cmd_call *call, size_t expression_count) {
    static const char *const other_forms[] = {"stride", "offset", "addresses"};
    static const char *const not_for_addresses[] = {"stride", "offset", "block", "grid"};
    bool has_form = expression_count > 0;
    for (size_t i = 0; i < RF_COUNT(other_forms); i++) {
        if (expression_count && rf_cmd_has(call, other_forms[i]))
            rf_cmd_fail(call, "give an expression or --%s, not both", other_forms[i]);
        has_form |= rf_cmd_has(call, other_forms[i]);
    }
    for (size_t i = 0; i < RF_COUNT(not_for_addresses); i++)
        rf_cmd_excludes(call, "addresses", not_for_addresses[i]);
    if (!has_form && !rf_cmd_has(call, "type") && !rf_cmd_has(call, "width"))
        rf_cmd_fail(call,
                    "give an access such as 'a[2 * threadIdx.x]', or --stride 2, or --addresses");
    if (expression_count && !rf_cmd_operands(call).count && rf_cmd_has(call, "access"))
        rf_cmd_fail(call, "--access has no bearing here, since each access names its own kind");
    if (rf_cmd_has(call, "peak-flops"))
        rf_cmd_fail(call, "--peak-flops has no bearing on a memory access");
}

roof_access_query rf_cmd_access_query(rf_cmd_call *call) {
    roof_access_query query = roof_access_query_init();
    query.access = kind_named(rf_cmd_text(call, "access", "load"));
    read_expressions(call, &query);
    check_form(call, query.expression_count);

    rf_cmd_words arrays = rf_cmd_texts(call, "array"), defines = rf_cmd_texts(call, "define");
    rf_cmd_words loops = rf_cmd_texts(call, "for"), conditions = rf_cmd_texts(call, "if");
    query.arrays = arrays.items;
    query.array_count = arrays.count;
    query.defines = defines.items;
    query.define_count = defines.count;
    query.loops = loops.items;
    query.loop_count = loops.count;
    query.conditions = conditions.items;
    query.condition_count = conditions.count;

    query.addresses = rf_cmd_text(call, "addresses", NULL);
    query.stride = rf_cmd_integer(call, "stride", ROOF_UNIT_NUMBER, 1);
    query.offset = rf_cmd_integer(call, "offset", ROOF_UNIT_NUMBER, 0);
    query.type = rf_cmd_text(call, "type", NULL);
    query.width = (uint32_t)rf_cmd_integer(call, "width", ROOF_UNIT_BYTES, 0);
    if (rf_cmd_has(call, "width") && !query.width)
        rf_cmd_fail(call, "--width is 1, 2, 4, 8 or 16 bytes, not 0");
    query.block = rf_cmd_shape(call, "block", query.block);
    query.grid = rf_cmd_shape(call, "grid", query.grid);
    return query;
}

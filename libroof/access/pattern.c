/* From a query to its accesses. */
#include "access/pattern.h"

#include "base/quantity.h"
#include "base/sized.h"

#include <inttypes.h>

#define MAX_STRIDE (INT64_C(1) << 36)

typedef void statement_reader(rf_c_scope *scope, const char *text);

static roof_status check_texts(const char *const *texts, size_t count, size_t limit,
                               const char *what, roof_error *error) {
    if (count > limit)
        return rf_fail_limit(error, NULL, 0, "there are more than %zu %s", limit, what);
    for (size_t i = 0; i < count; i++)
        if (!texts || !texts[i])
            return rf_fail_as(error, ROOF_ERROR_ARGUMENT, "one of the %s is NULL", what);
    return ROOF_OK;
}

static roof_status check_launch(roof_shape block, roof_shape grid, roof_error *error) {
    if (rf_shape_volume(block) == 0 || rf_shape_volume(grid) == 0)
        return rf_fail(error, "a block or a grid cannot be empty");
    if (rf_shape_volume(block) > RF_MAX_BLOCK_THREADS)
        return rf_fail(error, "a block of %s has more than the 1,024 threads that CUDA allows",
                       rf_shape_show(block).text);
    if (grid.x > INT32_MAX || grid.y > INT32_MAX || grid.z > INT32_MAX)
        return rf_fail(error, "a grid has at most 2,147,483,647 blocks each way");
    return ROOF_OK;
}

static roof_status check_query(const roof_access_query *query, rf_form form, roof_error *error) {
    RF_TRY(check_texts(query->expressions, query->expression_count, RF_MAX_ACCESSES, "accesses",
                       error));
    RF_TRY(check_texts(query->arrays, query->array_count, RF_C_MAX_NAMES, "arrays", error));
    RF_TRY(check_texts(query->defines, query->define_count, RF_C_MAX_NAMES, "definitions", error));
    RF_TRY(check_texts(query->loops, query->loop_count, RF_C_MAX_LOOPS, "loops", error));
    RF_TRY(check_texts(query->conditions, query->condition_count, RF_MAX_CONDITIONS, "conditions",
                       error));
    if (form != RF_FORM_EXPRESSION && query->array_count)
        return rf_fail(error, "--array needs an access to that array, such as 't[tx][ty]'");
    if (form == RF_FORM_ADDRESSES &&
        (query->define_count || query->loop_count || query->condition_count || query->fix))
        return rf_fail(error, "a list of addresses takes no -D, --for, --if or --fix; give the "
                              "index expression instead");
    if (form == RF_FORM_STRIDE && (query->stride < -MAX_STRIDE || query->stride > MAX_STRIDE ||
                                   query->offset < -MAX_STRIDE || query->offset > MAX_STRIDE))
        return rf_fail_limit(error, NULL, 0, "a stride or an offset is at most 2^36 elements");
    return check_launch(query->block, query->grid, error);
}

static void read_all(rf_c_scope *scope, const char *const *texts, size_t count,
                     statement_reader *read) {
    for (size_t i = 0; i < count; i++)
        read(scope, texts[i]);
}

static roof_status read_types(rf_pattern *pattern, roof_error *error) {
    const roof_access_query *query = &pattern->query;
    rf_c_scope *scope = &pattern->scope;
    if (query->width)
        RF_TRY(rf_check_width(query->width, error));
    if (query->type || query->width)
        pattern->given_type = query->type ? rf_c_read_type(scope, query->type)
                                          : rf_c_type_of_width(scope, query->width);
    RF_TRY(scope->status);
    if (query->type && query->width && pattern->given_type->size != query->width)
        return rf_fail(error,
                       "a %s has %" PRId64 " bytes, not %" PRIu32 "; give the type or the width",
                       pattern->given_type->name, pattern->given_type->size, query->width);
    scope->default_type = pattern->given_type;
    if (!scope->default_type)
        scope->default_type = query->access == ROOF_ACCESS_LDMATRIX
                                  ? rf_c_type_of_width(scope, RF_MATRIX_ROW_BYTES)
                                  : rf_c_read_type(scope, "float");
    return scope->status;
}

static roof_status read_scope(rf_pattern *pattern, roof_error *error) {
    const roof_access_query *query = &pattern->query;
    rf_c_scope *scope = &pattern->scope;
    const int64_t extents[] = {query->block.x, query->block.y, query->block.z,
                               query->grid.x,  query->grid.y,  query->grid.z};
    memcpy(&scope->launch.value[RF_C_BLOCK_DIM_X], extents, sizeof extents);
    read_all(scope, query->defines, query->define_count, rf_c_add_defines);
    read_all(scope, query->loops, query->loop_count, rf_c_add_loop);
    read_all(scope, query->arrays, query->array_count, rf_c_add_arrays);
    RF_TRY(scope->status);
    RF_TRY(read_types(pattern, error));
    for (size_t i = 0; i < query->condition_count; i++)
        pattern->conditions[i] = rf_c_read_condition(scope, query->conditions[i]);
    return scope->status;
}

static roof_status set_type(rf_access *access, const rf_c_type *type, roof_error *error) {
    access->type = type;
    access->width = type->alignment < RF_MAX_WIDTH ? (uint32_t)type->alignment : RF_MAX_WIDTH;
    if (type->size / access->width > RF_MAX_PIECES)
        return rf_fail_limit(error, NULL, 0,
                             "a %s takes more than %d instructions to move; name one field",
                             type->name, RF_MAX_PIECES);
    access->pieces = (uint32_t)(type->size / access->width);
    return ROOF_OK;
}

roof_status rf_pattern_access(rf_pattern *pattern, const char *text, roof_access_kind kind,
                              rf_access *access) {
    rf_c_scope *scope = &pattern->scope;
    *access = (rf_access){.kind = kind};
    rf_str trimmed = rf_str_trim(rf_str_of(text));
    trimmed.length -= rf_str_ends(trimmed, ";");
    access->text = rf_arena_copy(&scope->arena, trimmed);
    access->place = rf_c_read_access(scope, text, &access->expanded);
    RF_TRY(scope->status);

    const rf_c_type *type = access->place.type, *given = pattern->given_type;
    if (kind == ROOF_ACCESS_LDMATRIX) {
        if (pattern->form == RF_FORM_EXPRESSION && !given && !access->place.array->declared)
            return rf_fail(scope->error,
                           "%.200s: ldmatrix needs the type of the elements; pass --type half, or "
                           "declare the array with --array",
                           access->text);
        type = rf_c_type_of_width(scope, RF_MATRIX_ROW_BYTES);
    } else if (given && access->place.array->declared && !access->place.is_cast) {
        if (given->size % type->size)
            return rf_fail(
                scope->error,
                "%.200s is a %s, which a %s does not cover; leave out --type and --width",
                access->text, type->name, given->name);
        type = given;
    }
    RF_TRY(scope->status);
    return set_type(access, type, scope->error);
}

static roof_status read_listed(rf_pattern *pattern, rf_access *access, roof_error *error) {
    access->kind = (roof_access_kind)pattern->query.access;
    RF_TRY(set_type(access, pattern->scope.default_type, error));
    pattern->listed = roof_warp_access_init();
    pattern->listed.width = access->width;
    pattern->listed.access = access->kind;
    RF_TRY(rf_read_addresses(pattern->query.addresses, &pattern->listed, error));
    return rf_check_warp(&pattern->listed, pattern->shared, error);
}

static const char *stride_text(rf_pattern *pattern) {
    int64_t stride = pattern->query.stride, offset = pattern->query.offset;
    rf_arena *arena = &pattern->scope.arena;
    bool wide = imaxabs(stride) * RF_MAX_BLOCK_THREADS + imaxabs(offset) > INT32_MAX;
    return rf_arena_printf(
        arena, "a[%stx%s%s]", wide ? "(long)" : "",
        stride == 1 ? "" : rf_arena_printf(arena, " * %" PRId64, stride),
        offset ? rf_arena_printf(arena, " %c %jd", offset < 0 ? '-' : '+', imaxabs(offset)) : "");
}

/* An undeclared array beside a declared one that nothing uses is a slip of the finger. */
static roof_status check_arrays(const rf_c_scope *scope, roof_error *error) {
    const rf_c_array *unused = NULL, *undeclared = NULL;
    for (size_t i = scope->array_count; i-- > 0;) {
        const rf_c_array *array = scope->arrays[i];
        unused = array->used ? unused : array;
        undeclared = array->declared ? undeclared : array;
    }
    if (unused && undeclared)
        return rf_fail(error, "%.60s is not declared, and the declared %.60s is not used",
                       undeclared->name, unused->name);
    return ROOF_OK;
}

static void add_access(rf_pattern *pattern, const char *text, roof_access_kind kind) {
    rf_c_scope *scope = &pattern->scope;
    if (scope->status == ROOF_OK && pattern->access_count == RF_MAX_ACCESSES)
        scope->status = rf_fail_limit(scope->error, NULL, 0, "there are more than %d accesses",
                                      RF_MAX_ACCESSES);
    if (scope->status == ROOF_OK)
        scope->status =
            rf_pattern_access(pattern, text, kind, &pattern->accesses[pattern->access_count++]);
}

/* __shared__ settles where an array is. Without it, banks takes the arrays declared with a size,
 * or all if none is declared. */
static bool is_in_this_memory(const rf_pattern *pattern, const rf_c_array *array) {
    bool declared = array && array->declared;
    if (declared && rf_str_contains(array->specifiers, "__shared__"))
        return pattern->shared;
    return !pattern->shared || !pattern->query.array_count || (declared && array->extents[0]);
}

static void add_mention(const rf_c_mention *access, void *context) {
    rf_pattern *pattern = context;
    if (!is_in_this_memory(pattern, access->array)) {
        const char *others = pattern->left_out;
        pattern->left_out = rf_arena_printf(&pattern->scope.arena, "%.300s%s%s",
                                            others ? others : "", others ? ", " : "", access->text);
        if (access->array)
            access->array->used = true;
        return;
    }
    if (access->loads)
        add_access(pattern, access->text, ROOF_ACCESS_LOAD);
    if (access->stores)
        add_access(pattern, access->text, ROOF_ACCESS_STORE);
}

static roof_status read_text(rf_pattern *pattern, const char *text, uint32_t kind,
                             roof_error *error) {
    RF_TRY(rf_check_kind(kind, pattern->shared, error));
    size_t before = pattern->access_count;
    bool is_statement = rf_c_split_statement(&pattern->scope, text, add_mention, pattern);
    if (!is_statement)
        add_access(pattern, text, (roof_access_kind)kind);
    RF_TRY(pattern->scope.status);
    if (is_statement && kind != ROOF_ACCESS_LOAD)
        return rf_fail(error,
                       "%.200s: a statement says itself what it loads and stores; give it "
                       "without --%s or --access",
                       text, rf_access_names[kind]);
    if (pattern->access_count == before)
        return rf_fail(error, "%.200s has no access to %s memory; give a definition with -D", text,
                       pattern->shared ? "shared" : "global");
    return ROOF_OK;
}

static roof_status read_accesses(rf_pattern *pattern, roof_error *error) {
    const roof_access_query *query = &pattern->query;
    pattern->accesses = rf_arena_new(&pattern->scope.arena, rf_access, RF_MAX_ACCESSES);
    if (!pattern->accesses)
        return rf_fail_memory(error);
    if (pattern->form == RF_FORM_ADDRESSES)
        return read_listed(pattern, &pattern->accesses[pattern->access_count++], error);
    if (pattern->form == RF_FORM_STRIDE)
        return read_text(pattern, stride_text(pattern), query->access, error);
    for (size_t i = 0; i < query->expression_count; i++)
        RF_TRY(read_text(pattern, query->expressions[i],
                         query->accesses ? query->accesses[i] : query->access, error));
    return check_arrays(&pattern->scope, error);
}

roof_status rf_pattern_read(rf_pattern *pattern, const roof_access_query *query, bool shared,
                            roof_error *error) {
    *pattern =
        (rf_pattern){.query = roof_access_query_init(), .shared = shared, .scope.error = error};
    RF_TRY(rf_sized_read(&pattern->query, query, error));
    query = &pattern->query;
    pattern->form = query->expression_count ? RF_FORM_EXPRESSION
                    : query->addresses      ? RF_FORM_ADDRESSES
                                            : RF_FORM_STRIDE;
    RF_TRY(rf_check_kind(query->access, shared, error));
    RF_TRY(check_query(query, pattern->form, error));
    RF_TRY(read_scope(pattern, error));
    return read_accesses(pattern, error);
}

void rf_pattern_free(rf_pattern *pattern) {
    rf_arena_free(&pattern->scope.arena);
}

uint32_t rf_access_uses(const rf_pattern *pattern, const rf_access *access) {
    uint32_t uses = access->text ? access->place.offset->uses : 0;
    uses |= access->place.guard ? access->place.guard->uses : 0;
    for (size_t i = 0; i < pattern->query.condition_count; i++)
        uses |= pattern->conditions[i]->uses;
    return uses;
}

int64_t rf_variable_extent(const rf_pattern *pattern, rf_c_variable variable) {
    const int64_t *launch = pattern->scope.launch.value;
    if (variable <= RF_C_THREAD_Z)
        return launch[RF_C_BLOCK_DIM_X + variable - RF_C_THREAD_X];
    if (variable == RF_C_LANE)
        return RF_WARP_SIZE;
    if (variable == RF_C_WARP)
        return ((int64_t)rf_shape_volume(pattern->query.block) + RF_WARP_SIZE - 1) / RF_WARP_SIZE;
    if (variable <= RF_C_BLOCK_Z)
        return launch[RF_C_GRID_DIM_X + variable - RF_C_BLOCK_X];
    return pattern->scope.loops[variable - RF_C_FIRST_LOOP].count;
}

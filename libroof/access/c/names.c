/* What a name stands for. The user's own names hide the short built-in ones. */
#include "access/c/parser.h"

#include "base/names.h"

typedef struct builtin {
    const char *name;
    rf_c_op op;
    int32_t value;
    bool has_axes;
} builtin;

static const builtin builtins[] = {
    {"threadIdx", RF_C_VARIABLE, RF_C_THREAD_X, true},
    {"blockIdx", RF_C_VARIABLE, RF_C_BLOCK_X, true},
    {"blockDim", RF_C_VARIABLE, RF_C_BLOCK_DIM_X, true},
    {"gridDim", RF_C_VARIABLE, RF_C_GRID_DIM_X, true},
    {"tx", RF_C_VARIABLE, RF_C_THREAD_X},
    {"ty", RF_C_VARIABLE, RF_C_THREAD_Y},
    {"tz", RF_C_VARIABLE, RF_C_THREAD_Z},
    {"bx", RF_C_VARIABLE, RF_C_BLOCK_X},
    {"by", RF_C_VARIABLE, RF_C_BLOCK_Y},
    {"bz", RF_C_VARIABLE, RF_C_BLOCK_Z},
    {"lane", RF_C_VARIABLE, RF_C_LANE},
    {"warp", RF_C_VARIABLE, RF_C_WARP},
    {"warpSize", RF_C_CONSTANT, RF_WARP_SIZE},
    {"true", RF_C_CONSTANT, 1},
    {"false", RF_C_CONSTANT, 0},
};

rf_c_define *rf_c_find_define(const rf_c_scope *scope, rf_str name) {
    for (size_t i = 0; i < scope->define_count; i++)
        if (rf_str_equals(name, scope->defines[i]->name))
            return scope->defines[i];
    return NULL;
}

rf_c_array *rf_c_find_array(const rf_c_scope *scope, rf_str name) {
    for (size_t i = 0; i < scope->array_count; i++)
        if (rf_str_equals(name, scope->arrays[i]->name))
            return scope->arrays[i];
    return NULL;
}

static size_t find_loop(const rf_c_scope *scope, rf_str name) {
    for (size_t i = 0; i < scope->loop_count; i++)
        if (rf_str_equals(name, scope->loops[i].name))
            return i;
    return RF_NOT_FOUND;
}

static const builtin *find_builtin(rf_str name) {
    for (size_t i = 0; i < RF_COUNT(builtins); i++)
        if (rf_str_equals(name, builtins[i].name))
            return &builtins[i];
    return NULL;
}

static bool is_taken(const rf_c_scope *scope, rf_str name) {
    return rf_c_find_define(scope, name) || rf_c_find_array(scope, name) ||
           find_loop(scope, name) != RF_NOT_FOUND;
}

void rf_c_claim_name(rf_c_parser *parser, const char *at, const char *name) {
    rf_str text = rf_str_of(name);
    const builtin *found = find_builtin((rf_str){name, strcspn(name, ".")});
    if (found && found->has_axes)
        rf_c_fail(parser, at, "%s cannot be defined; it follows from --block and --grid", name);
    if (is_taken(parser->scope, text))
        rf_c_fail(parser, at, "%.60s is defined twice", name);
}

static const rf_c_node *variable(rf_c_parser *parser, int64_t number, rf_c_integer type) {
    return rf_c_node_new(
        parser,
        (rf_c_node){.op = RF_C_VARIABLE, .type = type, .value = number, .uses = RF_C_BIT(number)});
}

/* CUDA's own are unsigned. The short names are int, as in `int tx = threadIdx.x`. */
static const rf_c_node *builtin_value(rf_c_parser *parser, const builtin *found) {
    if (found->op == RF_C_CONSTANT)
        return rf_c_constant(parser, found->value, RF_C_INT);
    if (!found->has_axes)
        return variable(parser, found->value, RF_C_INT);
    rf_c_expect(parser, ".");
    int32_t axis = rf_c_take(parser, "z") ? 2 : rf_c_take(parser, "y");
    if (!axis && !rf_c_take(parser, "x"))
        rf_c_fail_expected(parser, "x, y or z");
    return variable(parser, found->value + axis, RF_C_BUILTIN_UINT);
}

void rf_c_assign(rf_c_parser *parser, rf_c_operand *operand, const rf_c_type *type) {
    if (type)
        rf_c_convert(parser, operand, type, 0);
    else if (operand->value && operand->value->type == RF_C_BUILTIN_UINT)
        operand->value = rf_c_cast(parser, operand->value, -32);
}

/* It depends on all that its end does, so that the sweep visits those blocks and iterations. */
static const rf_c_node *loop_value(rf_c_parser *parser, size_t index) {
    const rf_c_loop *loop = &parser->scope->loops[index];
    const rf_c_node *moved = variable(parser, RF_C_FIRST_LOOP + (int64_t)index, RF_C_INT);
    if (!loop->start)
        return moved;
    return rf_c_node_new(parser, (rf_c_node){.op = RF_C_ADD,
                                             .type = loop->start->type,
                                             .left = loop->start,
                                             .right = moved,
                                             .uses = loop->span->uses});
}

static rf_c_operand parse_define(rf_c_scope *scope, const rf_c_define *define, bool wants_pointer) {
    const char *expanded = rf_c_expand(scope, define->body);
    rf_c_parser parser = rf_str_equals(define->body, expanded)
                             ? rf_c_parser_of(scope, define->source, define->body)
                             : rf_c_parser_of(scope, expanded, rf_str_of(expanded));
    bool is_pointer = define->type && define->type->element;
    parser.wants_pointer = wants_pointer || is_pointer;
    rf_c_operand operand = rf_c_expression(&parser);
    rf_c_expect_end(&parser);
    if (is_pointer)
        rf_c_convert(&parser, &operand, define->type->element, '*');
    else
        rf_c_assign(&parser, &operand, define->type);
    return operand;
}

static rf_c_operand defined_value(rf_c_parser *parser, rf_c_define *define, const char *at,
                                  bool wants_pointer) {
    if (define->parsing)
        rf_c_fail(parser, at, "%.60s is defined in terms of itself", define->name);
    else if (define->parameters.data)
        rf_c_fail(parser, at, "%.60s is a macro, and needs its arguments", define->name);
    else if (!define->parsed) {
        rf_c_operand *parsed = rf_arena_new(&parser->scope->arena, rf_c_operand, 1);
        define->parsing = define->used = true;
        if (rf_c_allocated(parser->scope, parsed))
            *parsed = parse_define(parser->scope, define, wants_pointer);
        define->parsing = false;
        define->parsed = parsed;
    }
    if (!define->parsed || parser->scope->status != ROOF_OK)
        return (rf_c_operand){.value = rf_c_constant(parser, 0, RF_C_INT)};
    return *define->parsed;
}

static void fail_undefined(rf_c_parser *parser, rf_str name) {
    rf_c_scope *scope = parser->scope;
    rf_nearest nearest = {.typed = name};
    for (size_t i = 0; i < scope->define_count; i++)
        if (name.length > 2 || rf_str_equals_nocase(name, scope->defines[i]->name))
            rf_nearest_offer(&nearest, scope->defines[i]->name);
    for (size_t i = 0; i < RF_COUNT(builtins); i++)
        if (builtins[i].has_axes)
            rf_nearest_offer(&nearest, builtins[i].name);
    const char *hint =
        nearest.best ? rf_arena_printf(&scope->arena, " (did you mean %.60s?)", nearest.best) : "";
    name = rf_str_fit(name, 60);
    rf_c_fail(parser, name.data,
              "%.*s is not defined%s; pass -D %.*s=VALUE, -D %.*s=threadIdx.x if it numbers the "
              "threads, or --for %.*s=0..31 for a loop",
              RF_STR_ARGS(name), hint, RF_STR_ARGS(name), RF_STR_ARGS(name), RF_STR_ARGS(name));
}

rf_c_operand rf_c_name(rf_c_parser *parser) {
    rf_c_scope *scope = parser->scope;
    rf_str name = parser->token;
    rf_c_next(parser);
    if (!is_taken(scope, name) && !find_builtin(name))
        name = rf_c_take_members(parser, name);
    bool wants_pointer = parser->wants_pointer || rf_c_at(parser, "[");
    parser->wants_pointer = false;

    rf_c_array *array = rf_c_find_array(scope, name);
    rf_c_define *define = rf_c_find_define(scope, name);
    /* A macro may have its array's name, as in `#define A(i, j) A[(i) + (j) * lda]`. */
    if (define && !(define->parameters.data && (array || wants_pointer)))
        return defined_value(parser, define, name.data, wants_pointer);
    size_t loop = find_loop(scope, name);
    if (loop != RF_NOT_FOUND)
        return (rf_c_operand){.value = loop_value(parser, loop)};
    const builtin *found = find_builtin(name);
    if (!array && found)
        return (rf_c_operand){.value = builtin_value(parser, found)};
    if (!array && wants_pointer && scope->default_type)
        array = rf_c_assume_array(parser, name);
    if (array)
        return rf_c_whole_array(parser, array);
    fail_undefined(parser, name);
    return (rf_c_operand){.value = rf_c_constant(parser, 0, RF_C_INT)};
}

/* Declarations of arrays, structs and typedefs. */
#include "access/c/parser.h"

#include <inttypes.h>

static int64_t align_up(int64_t offset, int64_t alignment) {
    return (offset + alignment - 1) / alignment * alignment;
}

void rf_c_shape_array(rf_c_scope *scope, rf_c_array *array) {
    array->type = array->element;
    const char *shape = "";
    for (size_t i = array->dimensions; i-- > 0;) {
        rf_c_type *type = rf_arena_new(&scope->arena, rf_c_type, 1);
        if (!rf_c_allocated(scope, type))
            return;
        *type = (rf_c_type){.name = "array",
                            .size = array->extents[i] * array->type->size,
                            .alignment = array->type->alignment,
                            .element = array->type};
        array->type = type;
        shape = array->extents[i]
                    ? rf_arena_printf(&scope->arena, "[%" PRId64 "]%s", array->extents[i], shape)
                    : rf_arena_printf(&scope->arena, "[]%s", shape);
    }
    array->label = rf_arena_printf(&scope->arena, "%s%s", array->name, shape);
}

static rf_c_array *add_array(rf_c_parser *parser, const rf_c_array *array) {
    rf_c_scope *scope = parser->scope;
    if (scope->array_count == RF_C_MAX_NAMES)
        rf_c_fail_limit(parser, RF_C_MAX_NAMES, "arrays");
    rf_c_array *stored = rf_arena_new(&scope->arena, rf_c_array, 1);
    if (!rf_c_allocated(scope, stored))
        return NULL;
    *stored = *array;
    return scope->arrays[scope->array_count++] = stored;
}

rf_c_array *rf_c_assume_array(rf_c_parser *parser, rf_str name) {
    rf_c_array array = {.name = rf_arena_copy(&parser->scope->arena, name),
                        .element = parser->scope->default_type,
                        .dimensions = 1};
    rf_c_shape_array(parser->scope, &array);
    return add_array(parser, &array);
}

static void read_extents(rf_c_parser *parser, rf_c_array *array) {
    int64_t bytes = array->element->size;
    while (rf_c_take(parser, "[")) {
        const char *start = parser->token.data;
        bool open = array->dimensions == 0 && rf_c_at(parser, "]");
        int64_t extent = open ? 1 : rf_c_constant_expression(parser, "an array's extent");
        if (extent < 1)
            rf_c_fail(parser, start, "an array's extent is at least 1, not %" PRId64, extent);
        else if (extent > RF_C_MAX_BYTES / bytes)
            rf_c_fail_limit(parser, RF_C_MAX_BYTES, "bytes in an array");
        else if (array->dimensions == RF_C_MAX_DIMENSIONS)
            rf_c_fail_limit(parser, RF_C_MAX_DIMENSIONS, "dimensions");
        if (parser->scope->status != ROOF_OK)
            return;
        array->extents[array->dimensions++] = open ? 0 : extent;
        bytes *= extent;
        rf_c_expect(parser, "]");
    }
}

/* `t[32][33]`, `*p`, `(*p)[33]` or `x`. A pointer is an array of unknown length. */
static rf_c_array declarator(rf_c_parser *parser, const rf_c_type *element) {
    rf_c_array array = {.element = element, .declared = true};
    bool grouped = rf_c_take(parser, "(");
    array.dimensions = rf_c_take(parser, "*");
    rf_c_skip_qualifiers(parser);
    array.name = rf_c_expect_name(parser, "a name");
    if (grouped)
        rf_c_expect(parser, ")");
    else if (array.dimensions && rf_c_at(parser, "["))
        rf_c_fail(parser, parser->token.data, "where an array of pointers points is not known");
    read_extents(parser, &array);
    rf_c_skip_qualifiers(parser);
    rf_c_shape_array(parser->scope, &array);
    return array;
}

const rf_c_type *rf_c_find_type_name(const rf_c_scope *scope, rf_str name) {
    for (size_t i = scope->type_name_count; i-- > 0;)
        if (rf_str_equals(name, scope->type_names[i].name))
            return scope->type_names[i].type;
    return NULL;
}

static void name_type(rf_c_parser *parser, const char *name, const rf_c_type *type) {
    rf_c_scope *scope = parser->scope;
    if (scope->type_name_count == RF_C_MAX_NAMES)
        rf_c_fail_limit(parser, RF_C_MAX_NAMES, "named types");
    else
        scope->type_names[scope->type_name_count++] = (rf_c_type_name){name, type};
}

/* Lays out the next member of `owner`, or gives NULL. */
static rf_c_field *add_field(rf_c_parser *parser, rf_c_type *owner, const rf_c_type *base,
                             int64_t alignment) {
    bool is_pointer = rf_c_at(parser, "*");
    rf_c_array member = declarator(parser, base);
    const rf_c_type *type = is_pointer ? rf_c_type_of_width(parser->scope, 8) : member.type;
    if (!type->size)
        rf_c_fail(parser, parser->taken, "a field needs its length");
    if (owner->size + type->size > RF_C_MAX_BYTES)
        rf_c_fail_limit(parser, RF_C_MAX_BYTES, "bytes in a struct");
    rf_c_field *field = rf_arena_new(&parser->scope->arena, rf_c_field, 1);
    if (!rf_c_allocated(parser->scope, field))
        return NULL;
    alignment = type->alignment > alignment ? type->alignment : alignment;
    *field = (rf_c_field){member.name, type, align_up(owner->size, alignment)};
    owner->size = field->offset + type->size;
    owner->alignment = alignment > owner->alignment ? alignment : owner->alignment;
    return field;
}

static void read_fields(rf_c_parser *parser, rf_c_type *owner) {
    rf_c_field *last = NULL;
    do {
        int64_t alignment = rf_c_skip_qualifiers(parser);
        const rf_c_type *base = rf_c_expect_type(parser);
        do {
            rf_c_field *field = add_field(parser, owner, base, alignment);
            if (last)
                last->next = field;
            else
                owner->fields = field;
            last = field;
        } while (rf_c_take(parser, ","));
        if (!rf_c_at(parser, "}"))
            rf_c_expect(parser, ";");
    } while (!rf_c_at_end(parser) && !rf_c_at(parser, "}"));
    rf_c_expect(parser, "}");
    owner->size = align_up(owner->size, owner->alignment);
}

const rf_c_type *rf_c_struct(rf_c_parser *parser) {
    rf_c_scope *scope = parser->scope;
    rf_c_type layout = {.name = "struct", .alignment = rf_c_skip_qualifiers(parser)};
    bool named = parser->kind == RF_C_NAME;
    if (named)
        layout.name = rf_c_expect_name(parser, "a name");
    const rf_c_type *known = rf_c_find_type_name(scope, rf_str_of(layout.name));
    if (known && !rf_c_at(parser, "{"))
        return known;
    rf_c_expect(parser, "{");
    if (rf_c_descend(parser)) {
        read_fields(parser, &layout);
        scope->nesting--;
    }
    rf_c_type *type = rf_arena_new(&scope->arena, rf_c_type, 1);
    if (!rf_c_allocated(scope, type))
        return NULL;
    *type = layout;
    if (named)
        name_type(parser, type->name, type);
    return type;
}

static void read_typedef(rf_c_parser *parser) {
    const rf_c_type *base = rf_c_expect_type(parser);
    rf_c_type *type = rf_arena_new(&parser->scope->arena, rf_c_type, 1);
    if (!rf_c_allocated(parser->scope, type))
        return;
    *type = *base;
    type->name = rf_c_expect_name(parser, "the type's name");
    name_type(parser, type->name, type);
}

static void read_declaration(rf_c_parser *parser) {
    const char *first = parser->token.data;
    const rf_c_type *element = rf_c_expect_type(parser);
    rf_str specifiers = rf_c_since(parser, first);
    if (element->fields && (rf_c_at(parser, ";") || rf_c_at_end(parser)))
        return;
    do {
        const char *start = parser->token.data;
        rf_c_array array = declarator(parser, element);
        if (!array.dimensions)
            rf_c_fail_expected(parser, "the array's extents, such as [32][32] or []");
        array.specifiers = specifiers;
        const rf_c_define *macro = rf_c_find_define(parser->scope, rf_str_of(array.name));
        if (!macro || !macro->parameters.data ||
            rf_c_find_array(parser->scope, rf_str_of(array.name)))
            rf_c_claim_name(parser, start, array.name);
        add_array(parser, &array);
    } while (rf_c_take(parser, ","));
}

void rf_c_add_arrays(rf_c_scope *scope, const char *text) {
    rf_c_parser parser = rf_c_open(scope, text, true);
    do {
        if (rf_c_take(&parser, "typedef"))
            read_typedef(&parser);
        else
            read_declaration(&parser);
        if (!rf_c_at_end(&parser))
            rf_c_expect(&parser, ";");
    } while (!rf_c_at_end(&parser));
}

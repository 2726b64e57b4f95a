/* The types of C and CUDA, with the sizes and alignments of a 64-bit Linux build. */
#include "access/c/parser.h"

#include "base/names.h"

enum { MAX_VECTOR_ALIGNMENT = 16, MAX_ALIGNMENT = 4096 };

typedef struct scalar {
    const char *name;
    int32_t size;
    int32_t bits;   /* as in rf_c_type */
    int32_t vector; /* the most components of NAME2, NAME3 and so on */
} scalar;

static const scalar scalars[] = {
    {"float", 4, 0, 4},
    {"double", 8, 0, 4},
    {"half", 2, 0, 2},
    {"__half", 2, 0, 2},
    {"nv_bfloat16", 2, 0, 2},
    {"__nv_bfloat16", 2, 0, 2},
    {"bfloat16", 2, 0, 2},
    {"__nv_fp8_e4m3", 1},
    {"__nv_fp8_e5m2", 1},
    {"__nv_fp8x2_e4m3", 2},
    {"__nv_fp8x2_e5m2", 2},
    {"__nv_fp8x4_e4m3", 4},
    {"__nv_fp8x4_e5m2", 4},
    {"char", 1, -8, 4},
    {"uchar", 1, 8, 4},
    {"short", 2, -16, 4},
    {"ushort", 2, 16, 4},
    {"int", 4, -32, 4},
    {"uint", 4, 32, 4},
    {"long", 8, -64, 4},
    {"ulong", 8, 64, 4},
    {"longlong", 8, -64, 4},
    {"ulonglong", 8, 64, 4},
    {"bool", 1, 1},
    {"int8_t", 1, -8},
    {"uint8_t", 1, 8},
    {"int16_t", 2, -16},
    {"uint16_t", 2, 16},
    {"int32_t", 4, -32},
    {"uint32_t", 4, 32},
    {"int64_t", 8, -64},
    {"uint64_t", 8, 64},
    {"size_t", 8, 64},
    {"ptrdiff_t", 8, -64},
    {"intptr_t", 8, -64},
    {"uintptr_t", 8, 64},
    /* The names of --precision. */
    {"fp64", 8},
    {"fp32", 4},
    {"tf32", 4},
    {"fp16", 2},
    {"bf16", 2},
    {"fp8", 1},
    {"int8", 1, -8},
};

/* What a failed parse goes on with. */
static const rf_c_type placeholder = {.name = "int", .size = 4, .alignment = 4, .bits = -32};

static const rf_c_type *store(rf_c_scope *scope, rf_c_type type) {
    rf_c_type *stored = rf_arena_new(&scope->arena, rf_c_type, 1);
    if (!rf_c_allocated(scope, stored))
        return &placeholder;
    *stored = type;
    return stored;
}

static const rf_c_type *scalar_type(rf_c_scope *scope, const char *name, int64_t size,
                                    int32_t bits) {
    return store(scope, (rf_c_type){.name = name, .size = size, .alignment = size, .bits = bits});
}

const rf_c_type *rf_c_type_of_width(rf_c_scope *scope, uint32_t width) {
    return scalar_type(scope, rf_arena_printf(&scope->arena, "%u-byte value", width), width, 0);
}

/* Three components are aligned as one is, and so are moved one at a time. */
static const rf_c_type *vector_type(rf_c_scope *scope, rf_str name, const scalar *base,
                                    int32_t count) {
    static const char *const axes[] = {"x", "y", "z", "w"};
    const rf_c_type *component = scalar_type(scope, base->name, base->size, base->bits);
    rf_c_field *fields = rf_arena_new(&scope->arena, rf_c_field, (size_t)count);
    for (int32_t i = 0; fields && i < count; i++)
        fields[i] =
            (rf_c_field){axes[i], component, i * base->size, i + 1 < count ? &fields[i + 1] : NULL};
    int32_t size = count * base->size, alignment = count == 3 ? base->size : size;
    return store(scope,
                 (rf_c_type){.name = rf_arena_copy(&scope->arena, name),
                             .size = size,
                             .alignment = alignment < MAX_VECTOR_ALIGNMENT ? alignment
                                                                           : MAX_VECTOR_ALIGNMENT,
                             .fields = fields});
}

static const rf_c_type *named_type(rf_c_scope *scope, rf_str name) {
    const rf_c_type *own = rf_c_find_type_name(scope, name);
    if (own || rf_c_find_define(scope, name) || rf_c_find_array(scope, name))
        return own;
    for (const scalar *base = scalars; base < scalars + RF_COUNT(scalars); base++) {
        rf_str rest = name;
        if (!rf_str_take(&rest, base->name))
            continue;
        if (!rest.length)
            return scalar_type(scope, base->name, base->size, base->bits);
        int32_t count = rest.data[0] - '0';
        if (rest.length == 1 && count >= 1 && count <= base->vector)
            return vector_type(scope, name, base, count);
    }
    return NULL;
}

/* "unsigned long long int" and its kin, or NULL. */
static const rf_c_type *keyword_type(rf_c_parser *parser) {
    const char *start = parser->token.data;
    int32_t size = 4, sign = -1;
    for (;;) {
        if (rf_c_take(parser, "unsigned"))
            sign = 1;
        else if (rf_c_take(parser, "char"))
            size = 1;
        else if (rf_c_take(parser, "short"))
            size = 2;
        else if (rf_c_take(parser, "long"))
            size = 8;
        else if (!rf_c_take(parser, "int") && !rf_c_take(parser, "signed"))
            break;
    }
    rf_str name = rf_c_since(parser, start);
    if (!name.length)
        return NULL;
    return scalar_type(parser->scope, rf_arena_copy(&parser->scope->arena, name), size,
                       sign * size * 8);
}

int64_t rf_c_skip_qualifiers(rf_c_parser *parser) {
    static const char *const qualifiers[] = {
        "const",      "constexpr",   "volatile",     "static",     "extern",   "__shared__",
        "__device__", "__managed__", "__restrict__", "__restrict", "restrict", NULL};
    static const char *const aligners[] = {"__align__", "alignas", "_Alignas", NULL};
    int64_t alignment = 1;
    for (;;) {
        const char *start = parser->token.data;
        if (rf_c_take_any(parser, qualifiers))
            continue;
        if (!rf_c_take_any(parser, aligners))
            return alignment;
        rf_c_expect(parser, "(");
        alignment = rf_c_constant_expression(parser, "an alignment");
        rf_c_expect(parser, ")");
        if (alignment < 1 || alignment > MAX_ALIGNMENT || (alignment & (alignment - 1))) {
            rf_c_fail(parser, start, "an alignment is a power of two, up to %d", MAX_ALIGNMENT);
            return 1;
        }
    }
}

static const rf_c_type *unqualified_type(rf_c_parser *parser) {
    if (rf_c_take(parser, "struct"))
        return rf_c_struct(parser);
    const rf_c_type *type = keyword_type(parser);
    if (type)
        return type;
    if (rf_c_take(parser, "std"))
        rf_c_expect(parser, "::");
    type = parser->kind == RF_C_NAME ? named_type(parser->scope, parser->token) : NULL;
    if (type)
        rf_c_next(parser);
    return type;
}

const rf_c_type *rf_c_take_type(rf_c_parser *parser) {
    rf_c_parser before = *parser;
    rf_c_skip_qualifiers(parser);
    const rf_c_type *type = unqualified_type(parser);
    if (type)
        rf_c_skip_qualifiers(parser);
    else
        *parser = before;
    return type;
}

const rf_c_type *rf_c_expect_type(rf_c_parser *parser) {
    const rf_c_type *type = rf_c_take_type(parser);
    if (type)
        return type;
    rf_c_skip_qualifiers(parser);
    if (parser->kind != RF_C_NAME)
        rf_c_fail_expected(parser, "a type");
    rf_nearest nearest = {.typed = parser->token};
    for (size_t i = 0; i < RF_COUNT(scalars); i++)
        rf_nearest_offer(&nearest, scalars[i].name);
    rf_c_fail(parser, parser->token.data,
              nearest.best ? "unknown type %.*s; did you mean %s?"
                           : "unknown type %.*s; use one such as %s",
              RF_STR_ARGS(rf_str_fit(parser->token, 60)),
              nearest.best ? nearest.best
                           : "half or float4, or define it with --array 'typedef half T'");
    return &placeholder;
}

const rf_c_type *rf_c_read_type(rf_c_scope *scope, const char *text) {
    rf_c_parser parser = rf_c_open(scope, text, true);
    const rf_c_type *type = rf_c_expect_type(&parser);
    if (!rf_c_at_end(&parser))
        rf_c_fail_expected(&parser, "the end of the type");
    return type;
}

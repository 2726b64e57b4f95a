#include "predict/run/literals.h"

#include "base/demangle.h"

enum { MOST_CONSTANT_BYTES = 1 << 20 };

/* Removes the "n=" of "n=4096", and gives the name; an empty one if there is none. */
static rf_str take_name(rf_str *item) {
    size_t length = 0;
    while (length < item->length &&
           (rf_is_letter(item->data[length]) || item->data[length] == '_' ||
            (length > 0 && rf_is_digit(item->data[length]))))
        length++;
    rf_str name = rf_str_head(*item, length), rest = rf_str_trim(rf_str_skip(*item, length));
    if (length == 0 || !rf_str_take(&rest, "="))
        return rf_str_head(name, 0);
    *item = rf_str_trim(rest);
    return name;
}

static bool same(rf_str a, rf_str b) {
    return a.length == b.length && a.length > 0 && memcmp(a.data, b.data, a.length) == 0;
}

static roof_status find_named(const rf_argument_reader *r, const rf_str *names, rf_str name,
                              size_t *index) {
    const rf_program *program = r->program;
    bool any = false;
    for (*index = 0; *index < program->kernel->parameters; ++*index) {
        if (same(name, names[*index]) ||
            same(name, rf_parameter(program->module, program->kernel, *index)->name))
            return ROOF_OK;
        any |= names[*index].length > 0;
    }
    if (any)
        return rf_fail(r->error, "no parameter is called '%.*s'", RF_STR_ARGS(name));
    return rf_fail(r->error,
                   "the names of the parameters are not known, so '%.*s' cannot be placed; give "
                   "the source with --source, or the arguments in order",
                   RF_STR_ARGS(name));
}

/* Gives each parameter its text. As in Python, those with names follow those without. */
static roof_status assign(const rf_argument_reader *r, rf_str rest, const rf_str *names,
                          rf_str *texts) {
    bool named = false;
    for (size_t next = 0; rest.length > 0; next++) {
        rf_str all = rest, item = rf_take_item(&rest), name = take_name(&item);
        size_t index = next;
        if (name.length > 0)
            RF_TRY(find_named(r, names, name, &index));
        else if (named)
            return rf_fail(r->error, "'%.*s' follows a named argument, so it needs a name too",
                           RF_STR_ARGS(item));
        else if (index == r->program->kernel->parameters)
            return rf_fail(r->error, "too many arguments, from '%.*s' on", RF_STR_ARGS(all));
        if (texts[index].data)
            return rf_fail(r->error, "'%.*s' is given twice", RF_STR_ARGS(name));
        texts[index] = item;
        named |= name.length > 0;
    }
    return ROOF_OK;
}

static roof_status read_list(rf_argument_reader *r, rf_str list, const rf_parameter_use *uses,
                             const rf_str *names, rf_str *texts) {
    RF_TRY(assign(r, list, names, texts));
    for (size_t i = 0; i < r->program->kernel->parameters; i++) {
        bool implied = !texts[i].data && uses[i] != RF_PARAMETER_NUMBER;
        r->position = i + 1;
        roof_status status = rf_read_argument(r, implied ? rf_str_of("_") : texts[i], uses[i]);
        if (status != ROOF_OK) {
            rf_error_prefix(r->error, "argument %zu", r->position);
            return status;
        }
    }
    return ROOF_OK;
}

/* False if there is none, or it holds an address. */
static bool read_initialiser(const rf_declaration *declaration, uint8_t *to) {
    uint32_t width = rf_type_bytes(declaration->type);
    rf_lexer lexer = rf_lexer_of("", declaration->initialiser, NULL);
    for (uint64_t at = 0; lexer.kind != RF_TOKEN_END && at + width <= declaration->bytes;) {
        rf_literal literal;
        if (rf_lex_take(&lexer, "{") || rf_lex_take(&lexer, "}") || rf_lex_take(&lexer, ","))
            continue;
        if (rf_lex_literal(&lexer, &literal) != ROOF_OK)
            return false;
        bool convert = literal.is_real && rf_is_real(declaration->type);
        rf_put_bits(to + at, convert ? rf_real_bits(literal.real, declaration->type) : literal.bits,
                    width);
        at += width;
    }
    return declaration->initialiser.length > 0;
}

static void read_constant(const rf_placed *variable, rf_arguments *arguments) {
    uint64_t bytes = variable->declaration->bytes;
    if (variable->address + bytes <= arguments->constant_bytes &&
        read_initialiser(variable->declaration, arguments->constants + variable->address))
        memset(arguments->constants_known + variable->address, 1, bytes);
}

const uint8_t *rf_first_value(const rf_declaration *variable, rf_arena *arena) {
    bool readable = variable->initialiser.length > 0 && variable->bytes <= MOST_CONSTANT_BYTES;
    uint8_t *table = readable ? rf_arena_new(arena, uint8_t, variable->bytes + 1) : NULL;
    return table && read_initialiser(variable, table) ? table : NULL;
}

static roof_status add_variables(const rf_program *program, const rf_effects *effects,
                                 rf_arguments *arguments, roof_error *error) {
    uint64_t bytes = program->constant_bytes;
    arguments->constant_bytes = bytes < MOST_CONSTANT_BYTES ? bytes : MOST_CONSTANT_BYTES;
    arguments->constants = rf_arena_new(&arguments->arena, uint8_t, arguments->constant_bytes + 1);
    arguments->constants_known =
        rf_arena_new(&arguments->arena, uint8_t, arguments->constant_bytes + 1);
    arguments->parameter_bytes = program->parameter_bytes;
    arguments->parameters = rf_arena_new(&arguments->arena, uint8_t, program->parameter_bytes + 8);
    if (arguments->arena.failed)
        return rf_fail_memory(error);
    for (size_t i = 0; i < program->constants.count; i++)
        read_constant(&program->constants.items[i], arguments);
    for (size_t i = 0; i < program->globals.count; i++) {
        const rf_declaration *variable = program->globals.items[i].declaration;
        rf_device_buffer *buffer = rf_push(&arguments->buffers);
        if (!buffer)
            return rf_fail_memory(error);
        buffer->name = rf_demangle(&arguments->arena, variable->name);
        buffer->bytes = variable->bytes;
        buffer->stored = effects->stored_variables[i];
        buffer->table = buffer->stored ? NULL : rf_first_value(variable, &arguments->arena);
    }
    return ROOF_OK;
}

static roof_status read_typed(const rf_flow *flow, const roof_predict_query *query,
                              rf_arguments *arguments, roof_error *error) {
    rf_arena *arena = &arguments->arena;
    const rf_parameter_use *uses = rf_parameter_uses(flow, arena);
    const rf_str *names = rf_parameter_names(flow->program, query->source, arena);
    rf_str *texts = rf_arena_new(arena, rf_str, flow->program->kernel->parameters + 1);
    if (!uses || !names || !texts)
        return rf_fail_memory(error);
    roof_error cause;
    rf_argument_reader r = {flow->program, arguments, 0, &cause};
    rf_str list = rf_str_trim(rf_str_of(query->args ? query->args : ""));
    roof_status status = read_list(&r, list, uses, names, texts);
    if (status == ROOF_OK && !arena->failed)
        return ROOF_OK;
    rf_buffer signature = {0};
    rf_signature(flow->program, uses, names, false, &signature);
    if (status != ROOF_ERROR_INPUT || signature.failed)
        status = rf_fail_memory(error);
    else
        status =
            rf_fail(error, "%s; the kernel takes (%s)", cause.message, rf_buffer_text(&signature));
    rf_buffer_free(&signature);
    return status;
}

roof_status rf_arguments_of(const rf_flow *flow, const roof_predict_query *query,
                            const rf_recording *recording, rf_arguments *arguments,
                            roof_error *error) {
    *arguments = (rf_arguments){0};
    rf_effects effects;
    if (!rf_effects_of(flow, &arguments->arena, &effects))
        return rf_fail_memory(error);
    RF_TRY(add_variables(flow->program, &effects, arguments, error));
    if (!recording)
        return read_typed(flow, query, arguments, error);
    return rf_arguments_record(flow->program, &effects, query ? query->source : NULL, recording,
                               arguments)
               ? ROOF_OK
               : rf_fail_memory(error);
}

void rf_arguments_free(rf_arguments *arguments) {
    free(arguments->buffers.items);
    rf_arena_free(&arguments->arena);
}

static bool map_in_buffer(const rf_arguments *arguments, uint64_t address, rf_tensor_map *map) {
    size_t which = rf_buffer_at(address);
    if (which >= arguments->buffers.count)
        return false;
    const rf_device_buffer *buffer = &arguments->buffers.items[which];
    if (buffer->map) {
        *map = *buffer->map;
        return true;
    }
    uint64_t words[sizeof *map / 8];
    for (size_t i = 0; i < RF_COUNT(words); i++)
        if (!rf_known_bits(arguments, buffer, address - rf_buffer_base(which) + 8 * i, 8,
                           &words[i]))
            return false;
    memcpy(map, words, sizeof *map);
    return true;
}

bool rf_tensor_map_at(const rf_arguments *arguments, rf_space space, uint64_t address,
                      rf_tensor_map *map) {
    uint64_t size = space == RF_PARAMETER  ? arguments->parameter_bytes
                    : space == RF_CONSTANT ? arguments->constant_bytes
                                           : 0;
    if (address < size && size - address >= sizeof *map)
        memcpy(map,
               (space == RF_PARAMETER ? arguments->parameters : arguments->constants) + address,
               sizeof *map);
    else if (space != RF_GLOBAL || !map_in_buffer(arguments, address, map))
        return false;
    return map->mark == RF_TENSOR_MAP_MARK && map->rank >= 1 && map->rank <= RF_TENSOR_MAP_RANK;
}

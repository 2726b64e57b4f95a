#include "predict/ptx/decoder.h"

#include "base/warp.h"

roof_status rf_decoder_room(const rf_decoder *decoder, size_t count, size_t most,
                            const char *what) {
    if (count < most)
        return ROOF_OK;
    return rf_fail_limit(decoder->error, decoder->lexer.name, decoder->lexer.line,
                         "the kernel, with its calls inlined, has more than %zu %s", most, what);
}

roof_status rf_scope_open(rf_decoder *decoder, uint32_t parent) {
    RF_TRY(rf_decoder_room(decoder, decoder->parents.count, RF_PTX_MAX_TOKENS, "scopes"));
    uint32_t *stored = rf_push(&decoder->parents);
    if (!stored)
        return rf_fail_memory(decoder->error);
    *stored = parent;
    decoder->scope = (uint32_t)decoder->parents.count - 1;
    return ROOF_OK;
}

static roof_status define_in(rf_decoder *decoder, uint32_t scope, rf_str name,
                             rf_ptx_symbol symbol) {
    RF_TRY(rf_decoder_room(decoder, decoder->symbols.count, RF_PTX_MAX_TOKENS, "names"));
    rf_scoped_name key;
    size_t index = rf_map_add(&decoder->names, rf_scoped(&key, scope, name));
    if (index == RF_NOT_FOUND || (index == decoder->symbols.count && !rf_push(&decoder->symbols)))
        return rf_fail_memory(decoder->error);
    decoder->symbols.items[index] = symbol;
    return ROOF_OK;
}

roof_status rf_symbol_define(rf_decoder *decoder, rf_str name, rf_ptx_symbol symbol) {
    return define_in(decoder, decoder->scope, name, symbol);
}

static const rf_ptx_symbol *find_in(const rf_decoder *decoder, uint32_t scope, rf_str name) {
    rf_scoped_name key;
    size_t index = rf_map_find(&decoder->names, rf_scoped(&key, scope, name));
    return index == RF_NOT_FOUND ? NULL : &decoder->symbols.items[index];
}

const rf_ptx_symbol *rf_symbol_find(const rf_decoder *decoder, uint32_t scope, rf_str name) {
    const rf_ptx_symbol *symbol = NULL;
    for (; !symbol && scope != RF_NONE; scope = decoder->parents.items[scope])
        symbol = find_in(decoder, scope, name);
    return symbol;
}

roof_status rf_value_add(rf_decoder *decoder, rf_operand operand, uint32_t *value) {
    rf_program *program = decoder->program;
    *value = (uint32_t)program->values.count;
    RF_TRY(rf_decoder_room(decoder, *value, RF_PTX_MAX_TOKENS, "values"));
    rf_operand *stored = rf_push(&program->values);
    if (!stored)
        return rf_fail_memory(decoder->error);
    *stored = operand;
    return ROOF_OK;
}

roof_status rf_value_literal(rf_decoder *decoder, uint64_t bits, uint32_t *value) {
    size_t index = rf_map_add(&decoder->literals, (rf_str){(const char *)&bits, sizeof bits});
    if (index == decoder->literal_values.count) {
        uint32_t *stored = rf_push(&decoder->literal_values);
        if (stored)
            RF_TRY(rf_value_add(decoder, (rf_operand){bits, RF_LITERAL, 0, 64}, stored));
    }
    if (index >= decoder->literal_values.count)
        return rf_fail_memory(decoder->error);
    *value = decoder->literal_values.items[index];
    return ROOF_OK;
}

static rf_ptx_symbol plain_symbol(void) {
    return (rf_ptx_symbol){.kind = RF_SYMBOL_VALUE, .frame = RF_NONE};
}

static roof_status add_register(rf_decoder *decoder, uint8_t width, uint32_t *value) {
    return rf_value_add(decoder, (rf_operand){0, RF_REGISTER, 0, width > 64 ? 64 : width}, value);
}

static roof_status add_registers(rf_decoder *decoder, rf_ptx_symbol *symbol) {
    RF_TRY(add_register(decoder, symbol->width, &symbol->index));
    for (uint32_t part = 1, value; part < symbol->parts; part++)
        RF_TRY(add_register(decoder, symbol->width, &value));
    return ROOF_OK;
}

static uint64_t allot(uint64_t *top, const rf_declaration *declaration) {
    uint64_t unit = declaration->alignment;
    uint64_t address = (*top + unit - 1) / unit * unit;
    *top = address + declaration->bytes;
    return address;
}

static roof_status place_device_variable(rf_decoder *decoder, const rf_declaration *declaration,
                                         uint64_t *address) {
    rf_program *program = decoder->program;
    bool global = declaration->space == RF_GLOBAL;
    RF_TRY(rf_decoder_room(decoder, program->globals.count, RF_PTX_MAX_BUFFERS / 2, "variables"));
    *address = global ? rf_buffer_base(program->globals.count)
                      : allot(&program->constant_bytes, declaration);
    rf_declaration *copy = rf_arena_new(&program->arena, rf_declaration, 1);
    rf_placed *placed = global ? rf_push(&program->globals) : rf_push(&program->constants);
    if (!copy || !placed)
        return rf_fail_memory(decoder->error);
    *copy = *declaration;
    *placed = (rf_placed){copy, *address};
    return ROOF_OK;
}

static roof_status place(rf_decoder *decoder, const rf_declaration *declaration,
                         rf_ptx_symbol *symbol) {
    rf_program *program = decoder->program;
    uint64_t address;
    symbol->space = declaration->space;
    if (declaration->space == RF_SHARED && declaration->bytes == 0) {
        symbol->index = decoder->dynamic_shared;
        return ROOF_OK;
    }
    if (declaration->space == RF_SHARED) {
        address = allot(&program->shared_bytes, declaration);
    } else if (declaration->space == RF_LOCAL || declaration->space == RF_PARAMETER) {
        address = allot(&decoder->frame_top, declaration);
        if (decoder->frame_top - RF_LOCAL_START > program->local_bytes)
            program->local_bytes = decoder->frame_top - RF_LOCAL_START;
    } else {
        RF_TRY(place_device_variable(decoder, declaration, &address));
    }
    if (declaration->space == RF_PARAMETER) {
        symbol->space = RF_FRAME;
        RF_TRY(add_register(decoder, 64, &symbol->frame));
    }
    return rf_value_literal(decoder, address, &symbol->index);
}

static roof_status declare_in(rf_decoder *decoder, uint32_t scope,
                              const rf_declaration *declaration, rf_ptx_symbol *symbol) {
    *symbol = plain_symbol();
    symbol->width = declaration->type.bits;
    if (declaration->space == RF_GENERIC && declaration->bytes > rf_type_bytes(declaration->type))
        symbol->parts =
            (uint8_t)fmin((double)declaration->bytes / rf_type_bytes(declaration->type), 8);
    if (declaration->space != RF_GENERIC) {
        RF_TRY(place(decoder, declaration, symbol));
    } else if (declaration->registers > 0) {
        symbol->kind = RF_SYMBOL_REGISTERS;
        symbol->index = declaration->registers;
    } else {
        RF_TRY(add_registers(decoder, symbol));
    }
    return define_in(decoder, scope, declaration->name, *symbol);
}

roof_status rf_declare(rf_decoder *decoder, const rf_declaration *declaration) {
    rf_ptx_symbol symbol;
    return declare_in(decoder, decoder->scope, declaration, &symbol);
}

roof_status rf_declare_parameters(rf_decoder *decoder) {
    rf_program *program = decoder->program;
    size_t count = program->kernel->parameters;
    program->parameter_offsets = rf_arena_new(&program->arena, uint64_t, count + 1);
    if (!program->parameter_offsets)
        return rf_fail_memory(decoder->error);
    for (size_t i = 0; i < count; i++) {
        const rf_declaration *parameter = rf_parameter(program->module, program->kernel, i);
        rf_ptx_symbol symbol = plain_symbol();
        symbol.space = RF_PARAMETER;
        program->parameter_offsets[i] = allot(&program->parameter_bytes, parameter);
        RF_TRY(rf_value_literal(decoder, program->parameter_offsets[i], &symbol.index));
        RF_TRY(rf_symbol_define(decoder, parameter->name, symbol));
    }
    return rf_decoder_room(decoder, program->parameter_bytes, RF_LOCAL_START, "parameter bytes");
}

#define OUTCOME(id) RF_SUFFIX(id)
static const struct {
    const char *name;
    rf_special special;
    uint64_t bits;
} specials[] = {
    {"%tid", RF_TID},
    {"%ntid", RF_NTID},
    {"%ctaid", RF_CTAID},
    {"%nctaid", RF_NCTAID},
    {"%laneid", RF_LANEID},
    {"%warpid", RF_WARPID},
    {"%lanemask_eq", RF_LANEMASK, OUTCOME(EQUAL)},
    {"%lanemask_lt", RF_LANEMASK, OUTCOME(LESS)},
    {"%lanemask_le", RF_LANEMASK, OUTCOME(LESS) | OUTCOME(EQUAL)},
    {"%lanemask_gt", RF_LANEMASK, OUTCOME(GREATER)},
    {"%lanemask_ge", RF_LANEMASK, OUTCOME(GREATER) | OUTCOME(EQUAL)},
    {"%dynamic_smem_size", RF_DYNAMIC_SHARED_SIZE},
    {"%clusterid", RF_CLUSTERID},
    {"%nclusterid", RF_NCLUSTERID},
    {"%cluster_ctaid", RF_CLUSTER_CTAID},
    {"%cluster_nctaid", RF_CLUSTER_NCTAID},
    {"%cluster_ctarank", RF_CLUSTER_CTARANK},
    {"%cluster_nctarank", RF_CLUSTER_NCTARANK},
};

static bool special_named(rf_str name, rf_operand *operand) {
    static const char *const unmodelled[] = {
        "%smid",  "%nsmid", "%nwarpid", "%gridid",  "%envreg",   "%pm",
        "%total", "%aggr",  "%is_",     "%current", "%reserved",
    };
    rf_str stem = rf_str_head(name, rf_str_find(name, "."));
    uint64_t axis = rf_str_ends(name, ".y") ? 1 : rf_str_ends(name, ".z") ? 2 : 0;
    *operand = (rf_operand){0, RF_SPECIAL, RF_UNMODELLED_SPECIAL, 64};
    for (size_t i = 0; i < RF_COUNT(specials); i++) {
        if (rf_str_equals(stem, specials[i].name)) {
            *operand = (rf_operand){specials[i].bits + axis, RF_SPECIAL, specials[i].special, 32};
            return true;
        }
    }
    if (rf_str_starts(name, "%clock") || rf_str_starts(name, "%globaltimer")) {
        operand->special = RF_CLOCK;
        return true;
    }
    for (size_t i = 0; i < RF_COUNT(unmodelled); i++)
        if (rf_str_starts(name, unmodelled[i]))
            return true;
    return false;
}

/* %envreg1 and %envreg2 are the halves of the address that the driver gives a cooperative launch.
 */
static roof_status resolve_grid_barrier(rf_decoder *decoder, bool high, rf_ptx_symbol *symbol) {
    rf_declaration variable = {rf_str_of("the grid's barrier"), RF_GLOBAL, .bytes = 8};
    uint64_t *address = &decoder->program->grid_barrier;
    if (*address == 0)
        RF_TRY(place_device_variable(decoder, &variable, address));
    return rf_value_literal(decoder, high ? *address >> 32 : *address & UINT32_MAX, &symbol->index);
}

static roof_status resolve_outside(rf_decoder *decoder, rf_str name, rf_ptx_symbol *symbol) {
    const rf_module *module = decoder->program->module;
    uint32_t unit =
        (decoder->calls > 0 ? decoder->callers[decoder->calls - 1] : decoder->program->kernel)
            ->unit;
    const rf_declaration *variable = rf_module_variable(module, unit, name);
    if (variable)
        return declare_in(decoder, 0, variable, symbol);
    rf_operand operand;
    if (rf_str_equals(name, "WARP_SZ"))
        return rf_value_literal(decoder, RF_WARP_SIZE, &symbol->index);
    if (rf_str_equals(name, "%envreg1") || rf_str_equals(name, "%envreg2"))
        return resolve_grid_barrier(decoder, rf_str_ends(name, "1"), symbol);
    /* The address of a function is not modelled either. */
    if (!special_named(name, &operand) && !rf_module_function(module, unit, name)) {
        name = rf_str_fit(name, 100);
        return rf_fail_at(decoder->error, decoder->lexer.name, decoder->lexer.line,
                          "'%.*s' is not declared", RF_STR_ARGS(name));
    }
    RF_TRY(rf_value_add(decoder, operand, &symbol->index));
    return define_in(decoder, 0, name, *symbol);
}

/* The run of registers in `scope` that holds %r5, or NULL. */
static const rf_ptx_symbol *run_holding(const rf_decoder *decoder, uint32_t scope, rf_str name) {
    uint64_t number = 0;
    uint64_t scale = 1;
    for (; name.length > 1 && rf_is_digit(name.data[name.length - 1]) && scale < INT32_MAX;
         scale *= 10) {
        number += scale * (uint64_t)(name.data[--name.length] - '0');
        if (rf_is_digit(name.data[name.length - 1]))
            continue;
        const rf_ptx_symbol *run = find_in(decoder, scope, name);
        return run && run->kind == RF_SYMBOL_REGISTERS && number < run->index ? run : NULL;
    }
    return NULL;
}

static roof_status resolve(rf_decoder *decoder, rf_str name, rf_ptx_symbol *symbol) {
    *symbol = plain_symbol();
    if (rf_str_equals(name, "_")) {
        symbol->index = RF_SINK;
        return ROOF_OK;
    }
    for (uint32_t scope = decoder->scope; scope != RF_NONE; scope = decoder->parents.items[scope]) {
        const rf_ptx_symbol *found = find_in(decoder, scope, name);
        if (found && found->kind == RF_SYMBOL_VALUE) {
            *symbol = *found;
            return ROOF_OK;
        }
        found = run_holding(decoder, scope, name);
        if (found) {
            symbol->width = found->width;
            symbol->parts = found->parts;
            RF_TRY(add_registers(decoder, symbol));
            return define_in(decoder, scope, name, *symbol);
        }
    }
    return resolve_outside(decoder, name, symbol);
}

/* After a register's name may come a part of a vector, or the bytes that a video instruction
 * selects. */
roof_status rf_symbol_resolve(rf_decoder *decoder, rf_str name, rf_ptx_symbol *symbol) {
    size_t dot = rf_str_find(name, ".");
    rf_operand special;
    if (dot == RF_NOT_FOUND || special_named(name, &special))
        return resolve(decoder, name, symbol);
    RF_TRY(resolve(decoder, rf_str_head(name, dot), symbol));
    static const char letters[] = "xyzwrgba";
    const char *letter = dot + 2 == name.length ? strchr(letters, name.data[dot + 1]) : NULL;
    if (letter && (letter - letters) % 4 < symbol->parts)
        symbol->index += (uint32_t)(letter - letters) % 4;
    symbol->parts = 0;
    return ROOF_OK;
}

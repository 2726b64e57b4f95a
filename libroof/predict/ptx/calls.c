/* A call is decoded as the body of its function, whose parameters become other names for the
 * caller's. */
#include "predict/ptx/decoder.h"

enum { MOST_ARGUMENTS = 256, MOST_RECURSION = 2, MOST_TEXT = 64 << 20 };

typedef struct call {
    rf_str name;
    rf_ptx_symbol *symbols; /* the results, then the arguments */
    size_t results, count;
} call;

static roof_status read_list(rf_decoder *decoder, call *site) {
    rf_lexer *lexer = &decoder->lexer;
    if (rf_lex_take(lexer, ")"))
        return ROOF_OK;
    do {
        RF_TRY(rf_decoder_room(decoder, site->count, MOST_ARGUMENTS, "arguments in a call"));
        RF_TRY(rf_read_value(decoder, (rf_type){RF_BITS, 64, 1}, &site->symbols[site->count++]));
    } while (rf_lex_take(lexer, ","));
    return rf_lex_expect(lexer, ")");
}

static roof_status read_site(rf_decoder *decoder, call *site) {
    rf_lexer *lexer = &decoder->lexer;
    if (rf_lex_take(lexer, "(")) {
        RF_TRY(read_list(decoder, site));
        RF_TRY(rf_lex_expect(lexer, ","));
    }
    site->results = site->count;
    RF_TRY(rf_lex_word(lexer, &site->name));
    while (rf_lex_take(lexer, ",")) {
        rf_str prototype;
        RF_TRY(rf_lex_take(lexer, "(") ? read_list(decoder, site) : rf_lex_word(lexer, &prototype));
    }
    return rf_lex_expect(lexer, ";");
}

/* An external, indirect or deeply recursive call. Of these only printf is modelled. */
static roof_status emit_opaque(rf_decoder *decoder, const call *site, uint32_t line) {
    rf_str name = rf_str_starts(site->name, "%") ? rf_str_of("through a pointer")
                                                 : rf_str_fit(site->name, 100);
    const char *text = rf_arena_printf(&decoder->program->arena, "call.%.*s", RF_STR_ARGS(name));
    rf_instruction stand_in = rf_instruction_begin(decoder, rf_str_of("?"), line);
    uint32_t result;
    stand_in.name = rf_str_of(text);
    stand_in.opcode = rf_str_equals(name, "vprintf") ? RF_OP_PRINTF : RF_OP_UNMODELLED;
    RF_TRY(rf_value_add(decoder, (rf_operand){0, RF_REGISTER, 0, 64}, &result));
    RF_TRY(rf_instruction_use(decoder, &stand_in, result, true));
    RF_TRY(rf_instruction_emit(decoder, &stand_in));
    if (site->results == 0)
        return ROOF_OK;
    const rf_ptx_symbol *to = &site->symbols[0];
    bool in_register = to->space == RF_GENERIC;
    const char *move = in_register ? "mov.b64" : to->width > 32 ? "st.b64" : "st.b32";
    rf_instruction store = rf_instruction_begin(decoder, rf_str_of(move), line);
    store.space = to->space;
    store.frame = to->frame;
    RF_TRY(rf_instruction_use(decoder, &store, to->index, in_register));
    RF_TRY(rf_instruction_use(decoder, &store, result, false));
    return rf_instruction_emit(decoder, &store);
}

static roof_status emit_inlined(rf_decoder *decoder, const call *site, const rf_function *callee,
                                uint32_t line) {
    if (site->results != callee->results || site->count != callee->results + callee->parameters)
        return rf_fail_at(decoder->error, decoder->lexer.name, line,
                          "this call does not match the function's parameters");
    uint32_t scope = decoder->scope;
    uint32_t source[] = {decoder->file, decoder->line};
    RF_TRY(rf_scope_open(decoder, 0));
    const rf_declaration *declarations = decoder->program->module->declarations.items;
    for (size_t i = 0; i < site->count; i++)
        RF_TRY(rf_symbol_define(decoder, declarations[callee->first + i].name, site->symbols[i]));
    rf_lexer after = decoder->lexer;
    decoder->lexer = callee->body;
    decoder->lexer.error = decoder->error;
    decoder->callers[decoder->calls++] = callee;
    RF_TRY(rf_read_block(decoder));
    decoder->calls--;
    decoder->text_read += callee->body.rest.length - decoder->lexer.rest.length;
    RF_TRY(rf_decoder_room(decoder, decoder->text_read, MOST_TEXT, "bytes"));
    rf_ptx_symbol end = {.kind = RF_SYMBOL_LABEL, .index = (uint32_t)decoder->program->code.count};
    RF_TRY(rf_symbol_define(decoder, rf_str_of(RF_RETURN_LABEL), end));
    decoder->lexer = after;
    decoder->scope = scope;
    decoder->file = source[0];
    decoder->line = source[1];
    return ROOF_OK;
}

static roof_status emit_call(rf_decoder *decoder, call *site, rf_instruction *instruction) {
    rf_program *program = decoder->program;
    RF_TRY(read_site(decoder, site));
    size_t bypass = program->code.count;
    if (instruction->guard != RF_NONE) {
        instruction->opcode = RF_OP_BRA;
        instruction->guard_negated = !instruction->guard_negated;
        RF_TRY(rf_instruction_emit(decoder, instruction));
    }
    const rf_function *callee =
        rf_module_function(program->module, program->kernel->unit, site->name);
    for (uint32_t unit = 0; !callee && unit < program->module->units.count;
         unit++) /* linked with -rdc */
        if (program->module->units.items[unit].capability ==
            program->module->units.items[program->kernel->unit].capability)
            callee = rf_module_function(program->module, unit, site->name);
    size_t depth = 0;
    for (size_t i = 0; i < decoder->calls; i++)
        depth += decoder->callers[i] == callee;
    rf_instruction trap = rf_instruction_begin(decoder, rf_str_of("trap"), instruction->ptx_line);
    if (rf_str_equals(site->name, "__assertfail"))
        RF_TRY(rf_instruction_emit(decoder, &trap));
    else if (callee && depth < MOST_RECURSION)
        RF_TRY(emit_inlined(decoder, site, callee, instruction->ptx_line));
    else
        RF_TRY(emit_opaque(decoder, site, instruction->ptx_line));
    if (instruction->guard != RF_NONE)
        program->code.items[bypass].target = (uint32_t)program->code.count;
    return ROOF_OK;
}

roof_status rf_read_call(rf_decoder *decoder, rf_instruction *instruction) {
    call site = {.symbols = malloc(MOST_ARGUMENTS * sizeof(rf_ptx_symbol))};
    if (!site.symbols)
        return rf_fail_memory(decoder->error);
    roof_status status = emit_call(decoder, &site, instruction);
    free(site.symbols);
    return status;
}

/* The statements of a function's body. */
#include "predict/ptx/decoder.h"

enum { DYNAMIC_SHARED_ALIGNMENT = 16 };

static roof_status emit_jump(rf_decoder *decoder, rf_instruction *branch, rf_str label) {
    rf_jump *jump = rf_push(&decoder->jumps);
    if (!jump)
        return rf_fail_memory(decoder->error);
    *jump = (rf_jump){(uint32_t)decoder->program->code.count, decoder->scope, label};
    branch->opcode = RF_OP_BRA;
    return rf_instruction_emit(decoder, branch);
}

static roof_status emit_case(rf_decoder *decoder, uint32_t line, uint32_t index, uint32_t number,
                             rf_str label) {
    rf_instruction test = rf_instruction_begin(decoder, rf_str_of("setp.eq.u32"), line);
    uint32_t taken;
    uint32_t literal;
    RF_TRY(rf_value_add(decoder, (rf_operand){0, RF_REGISTER, 0, 1}, &taken));
    RF_TRY(rf_value_literal(decoder, number, &literal));
    RF_TRY(rf_instruction_use(decoder, &test, taken, true));
    RF_TRY(rf_instruction_use(decoder, &test, index, false));
    RF_TRY(rf_instruction_use(decoder, &test, literal, false));
    test.suffixes |= RF_SUFFIX(MADE_UP);
    RF_TRY(rf_instruction_emit(decoder, &test));
    rf_instruction branch = rf_instruction_begin(decoder, rf_str_of("bra"), line);
    branch.guard = taken;
    branch.suffixes |= number > 0 ? RF_SUFFIX(MADE_UP) : 0;
    return emit_jump(decoder, &branch, label);
}

/* brx.idx becomes a test and a branch for each target. */
static roof_status read_table_branch(rf_decoder *decoder, rf_instruction *bypass) {
    rf_lexer *lexer = &decoder->lexer;
    rf_program *program = decoder->program;
    rf_ptx_symbol index;
    RF_TRY(rf_read_value(decoder, (rf_type){RF_BITS, 32, 1}, &index));
    RF_TRY(rf_lex_expect(lexer, ","));
    const rf_ptx_symbol *table = rf_symbol_find(decoder, decoder->scope, lexer->text);
    if (!table || table->targets.length == 0)
        return rf_lex_unexpected(lexer, "the label of a .branchtargets list");
    rf_lexer list = rf_lexer_of(lexer->name, table->targets, lexer->error);
    size_t start = program->code.count;
    bypass->opcode = RF_OP_BRA;
    bypass->guard_negated = !bypass->guard_negated;
    if (bypass->guard != RF_NONE)
        RF_TRY(rf_instruction_emit(decoder, bypass));
    for (uint32_t number = 0; list.kind == RF_TOKEN_WORD; number++) {
        RF_TRY(emit_case(decoder, bypass->ptx_line, index.index, number, list.text));
        rf_lex(&list);
        rf_lex_take(&list, ",");
    }
    if (bypass->guard != RF_NONE)
        program->code.items[start].target = (uint32_t)program->code.count;
    rf_lex(lexer);
    return rf_lex_expect(lexer, ";");
}

static roof_status read_instruction(rf_decoder *decoder, rf_instruction *instruction) {
    rf_str label = rf_str_of(RF_RETURN_LABEL);
    switch (instruction->opcode) {
    case RF_OP_CALL:
        return rf_read_call(decoder, instruction);
    case RF_OP_BRX:
        return read_table_branch(decoder, instruction);
    case RF_OP_BRA:
        RF_TRY(rf_lex_word(&decoder->lexer, &label));
        RF_TRY(rf_lex_expect(&decoder->lexer, ";"));
        return emit_jump(decoder, instruction, label);
    case RF_OP_RET:
        instruction->opcode = RF_OP_EXIT;
        RF_TRY(rf_lex_expect(&decoder->lexer, ";"));
        return decoder->calls > 0 ? emit_jump(decoder, instruction, label)
                                  : rf_instruction_emit(decoder, instruction);
    case RF_OP_MOV: /* mapa: a block's neighbours in a cluster are taken to be like itself */
        if (rf_str_starts(instruction->name, "mapa")) {
            RF_TRY(rf_read_operands(decoder, instruction));
            instruction->inputs = 1;
            return rf_instruction_emit(decoder, instruction);
        }
        break;
    case RF_OP_LDU:
        instruction->opcode = RF_OP_LD;
        break;
    default:
        break;
    }
    RF_TRY(rf_read_operands(decoder, instruction));
    return rf_instruction_emit(decoder, instruction);
}

static roof_status read_label(rf_decoder *decoder, rf_str name) {
    rf_lexer *lexer = &decoder->lexer;
    rf_ptx_symbol label = {.kind = RF_SYMBOL_LABEL,
                           .index = (uint32_t)decoder->program->code.count};
    if (rf_lex_is(lexer, ".branchtargets")) {
        label.targets = lexer->rest;
        RF_TRY(rf_lex_skip_statement(lexer));
    } else if (rf_lex_is(lexer, ".callprototype") || rf_lex_is(lexer, ".calltargets")) {
        RF_TRY(rf_lex_skip_statement(lexer));
    }
    return rf_symbol_define(decoder, name, label);
}

static roof_status read_guarded(rf_decoder *decoder) {
    rf_lexer *lexer = &decoder->lexer;
    rf_ptx_symbol guard = {.index = RF_NONE};
    bool negated = false;
    if (rf_lex_take(lexer, "@")) {
        negated = rf_lex_take(lexer, "!");
        RF_TRY(rf_read_value(decoder, (rf_type){RF_PREDICATE, 1, 1}, &guard));
    }
    if (lexer->kind != RF_TOKEN_WORD)
        return rf_lex_unexpected(lexer, "an instruction");
    rf_lexer name = *lexer;
    rf_lex(lexer);
    if (rf_lex_take(lexer, ":"))
        return read_label(decoder, name.text);
    if (!rf_is_letter(name.text.data[0]))
        return rf_lex_unexpected(&name, "an instruction");
    rf_instruction instruction = rf_instruction_begin(decoder, name.text, name.line);
    instruction.guard = guard.index;
    instruction.guard_negated = negated;
    return read_instruction(decoder, &instruction);
}

static roof_status read_place(rf_lexer *lexer, uint32_t place[3]) {
    for (size_t i = 0; i < 3; i++)
        RF_TRY(rf_lex_count(lexer, &place[i]));
    return ROOF_OK;
}

/* Code from a header is laid to the line of the kernel's own file that led to it. */
static roof_status read_location(rf_decoder *decoder) {
    rf_lexer *lexer = &decoder->lexer;
    uint32_t place[3];
    RF_TRY(read_place(lexer, place));
    if (decoder->home_file == 0)
        decoder->home_file = place[0];
    if (place[1] > 0) {
        decoder->inner_file = place[0];
        decoder->inner_line = place[1];
    }
    bool inlined = decoder->calls > 0;
    while (rf_lex_take(lexer, ",")) {
        uint32_t caller[3];
        if (rf_lex_take(lexer, "inlined_at")) {
            RF_TRY(read_place(lexer, caller));
            inlined = true;
            if (place[0] != decoder->home_file)
                memcpy(place, caller, sizeof caller);
            continue;
        }
        RF_TRY(rf_lex_expect(lexer, "function_name"));
        do {
            rf_lex(lexer);
        } while (rf_lex_take(lexer, "+"));
    }
    if (place[1] > 0 && (place[0] == decoder->home_file || !inlined)) {
        decoder->file = place[0];
        decoder->line = place[1];
    }
    return ROOF_OK;
}

static roof_status read_declarations(rf_decoder *decoder) {
    rf_lexer *lexer = &decoder->lexer;
    rf_declaration kind;
    RF_TRY(rf_declaration_kind(lexer, &kind));
    do {
        rf_declaration declaration = kind;
        RF_TRY(rf_declaration_name(lexer, &declaration));
        RF_TRY(rf_declare(decoder, &declaration));
    } while (rf_lex_take(lexer, ","));
    return rf_lex_expect(lexer, ";");
}

static roof_status read_statement(rf_decoder *decoder) {
    rf_lexer *lexer = &decoder->lexer;
    if (rf_lex_take(lexer, ";"))
        return ROOF_OK;
    if (rf_lex_is(lexer, "{"))
        return rf_read_block(decoder);
    if (rf_lex_take(lexer, ".loc"))
        return read_location(decoder);
    if (rf_lex_take(lexer, ".pragma")) {
        decoder->no_unroll |= rf_str_equals(lexer->text, "nounroll");
        return rf_lex_skip_statement(lexer);
    }
    return lexer->kind == RF_TOKEN_DIRECTIVE ? read_declarations(decoder) : read_guarded(decoder);
}

roof_status rf_read_block(rf_decoder *decoder) {
    uint32_t scope = decoder->scope;
    uint64_t frame_top = decoder->frame_top;
    RF_TRY(rf_decoder_room(decoder, ++decoder->nesting, RF_PTX_MAX_NESTING, "levels of nesting"));
    RF_TRY(rf_lex_expect(&decoder->lexer, "{"));
    RF_TRY(rf_scope_open(decoder, scope));
    while (!rf_lex_take(&decoder->lexer, "}"))
        RF_TRY(read_statement(decoder));
    decoder->nesting--;
    decoder->scope = scope;
    decoder->frame_top = frame_top;
    return ROOF_OK;
}

static roof_status link_jumps(rf_decoder *decoder) {
    for (size_t i = 0; i < decoder->jumps.count; i++) {
        rf_jump jump = decoder->jumps.items[i];
        rf_instruction *branch = &decoder->program->code.items[jump.instruction];
        const rf_ptx_symbol *label = rf_symbol_find(decoder, jump.scope, jump.label);
        if (!label || label->kind != RF_SYMBOL_LABEL)
            return rf_fail_at(decoder->error, decoder->lexer.name, branch->ptx_line,
                              "there is no label '%.*s'", RF_STR_ARGS(jump.label));
        branch->target = label->index;
    }
    return ROOF_OK;
}

static roof_status decode(rf_decoder *decoder) {
    rf_program *program = decoder->program;
    uint32_t value;
    RF_TRY(rf_value_literal(decoder, 0, &value));
    while (program->values.count < RF_FIXED_VALUES)
        RF_TRY(rf_value_add(decoder, (rf_operand){0, RF_REGISTER, 0, 64}, &value));
    RF_TRY(rf_value_add(decoder, (rf_operand){0, RF_LITERAL, 0, 64}, &decoder->dynamic_shared));
    RF_TRY(rf_scope_open(decoder, RF_NONE));
    RF_TRY(rf_scope_open(decoder, 0));
    RF_TRY(rf_declare_parameters(decoder));
    RF_TRY(rf_read_block(decoder));
    /* Every path ends in an exit, and every label is on an instruction. */
    rf_instruction end = rf_instruction_begin(decoder, rf_str_of("exit"), decoder->lexer.line);
    end.suffixes |= RF_SUFFIX(MADE_UP);
    RF_TRY(rf_instruction_emit(decoder, &end));
    uint64_t unit = DYNAMIC_SHARED_ALIGNMENT;
    program->dynamic_start = (program->shared_bytes + unit - 1) / unit * unit;
    program->values.items[decoder->dynamic_shared].bits = program->dynamic_start;
    if (program->arena.failed)
        return rf_fail_memory(decoder->error);
    return link_jumps(decoder);
}

roof_status rf_program_decode(const rf_module *module, const rf_function *kernel,
                              rf_program *program, roof_error *error) {
    *program = (rf_program){.module = module, .kernel = kernel};
    rf_decoder decoder = {
        .program = program, .lexer = kernel->body, .error = error, .frame_top = RF_LOCAL_START};
    decoder.lexer.error = error;
    roof_status status = decode(&decoder);
    rf_map_free(&decoder.names);
    rf_map_free(&decoder.literals);
    free(decoder.symbols.items);
    free(decoder.parents.items);
    free(decoder.literal_values.items);
    free(decoder.jumps.items);
    return status;
}

void rf_program_free(rf_program *program) {
    free(program->code.items);
    free(program->uses.items);
    free(program->values.items);
    free(program->globals.items);
    free(program->constants.items);
    rf_arena_free(&program->arena);
}

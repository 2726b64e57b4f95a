#include "predict/ptx/decoder.h"

rf_instruction rf_instruction_begin(const rf_decoder *decoder, rf_str name, uint32_t ptx_line) {
    rf_instruction instruction = {.first = (uint32_t)decoder->program->uses.count,
                                  .guard = RF_NONE,
                                  .frame = RF_NONE,
                                  .ptx_line = ptx_line,
                                  .file = decoder->file,
                                  .line = decoder->line,
                                  .inner_file = decoder->inner_file,
                                  .inner_line = decoder->inner_line};
    rf_decode_name(name, &instruction);
    return instruction;
}

roof_status rf_instruction_use(rf_decoder *decoder, rf_instruction *instruction, uint32_t value,
                               bool output) {
    rf_program *program = decoder->program;
    RF_TRY(rf_decoder_room(decoder, program->uses.count, 2 * RF_PTX_MAX_TOKENS, "operands"));
    RF_TRY(rf_decoder_room(decoder, (size_t)instruction->inputs + instruction->outputs,
                           RF_PTX_MAX_OPERANDS, "operands in one instruction"));
    if (output && program->values.items[value].role != RF_REGISTER)
        return rf_fail_at(decoder->error, decoder->lexer.name, instruction->ptx_line,
                          "the result of %.*s must be a register", RF_STR_ARGS(instruction->name));
    if (!rf_push(&program->uses))
        return rf_fail_memory(decoder->error);
    uint32_t *uses = &program->uses.items[instruction->first];
    if (output) {
        uses += instruction->outputs++;
        memmove(uses + 1, uses, instruction->inputs * sizeof *uses);
        *uses = value;
    } else {
        uses[instruction->outputs + instruction->inputs++] = value;
    }
    return ROOF_OK;
}

roof_status rf_instruction_emit(rf_decoder *decoder, const rf_instruction *instruction) {
    rf_program *program = decoder->program;
    RF_TRY(rf_decoder_room(decoder, program->code.count, RF_PTX_MAX_INSTRUCTIONS, "instructions"));
    rf_instruction *stored = rf_push(&program->code);
    if (!stored)
        return rf_fail_memory(decoder->error);
    *stored = *instruction;
    stored->suffixes |= decoder->no_unroll ? RF_SUFFIX(NO_UNROLL) : 0;
    decoder->no_unroll = false;
    return ROOF_OK;
}

static uint64_t literal_bits(rf_literal literal, rf_type type) {
    if (type.kind == RF_PREDICATE)
        return literal.bits != 0;
    if (!rf_is_real(type) || type.bits < 32 || type.parts > 1)
        return literal.bits;
    return rf_real_bits(literal.is_real ? literal.real : (double)(int64_t)literal.bits, type);
}

/* "+ 8", "+-8", "- 8" or "+ 4 * 2". */
static roof_status read_offset(rf_lexer *lexer, uint64_t *offset) {
    rf_literal literal = {0};
    if (rf_lex_is(lexer, "+") || rf_lex_is(lexer, "-"))
        RF_TRY(rf_lex_expression(lexer, &literal));
    *offset += literal.bits;
    return ROOF_OK;
}

/* The 8 bytes of "table[2]". */
static roof_status read_subscript(rf_lexer *lexer, rf_ptx_symbol array, uint64_t *offset) {
    rf_literal index;
    RF_TRY(rf_lex_expression(lexer, &index));
    *offset += index.bits * array.width / 8;
    return rf_lex_expect(lexer, "]");
}

roof_status rf_read_value(rf_decoder *decoder, rf_type type, rf_ptx_symbol *symbol) {
    rf_lexer *lexer = &decoder->lexer;
    *symbol = (rf_ptx_symbol){.frame = RF_NONE};
    if (lexer->kind == RF_TOKEN_WORD) {
        RF_TRY(rf_symbol_resolve(decoder, lexer->text, symbol));
        rf_lex(lexer);
        return ROOF_OK;
    }
    if (lexer->kind != RF_TOKEN_NUMBER &&
        (lexer->kind != RF_TOKEN_MARK || !strchr("(+-~", lexer->text.data[0])))
        return rf_lex_unexpected(lexer, "an operand");
    rf_literal literal;
    RF_TRY(rf_lex_expression(lexer, &literal));
    return rf_value_literal(decoder, literal_bits(literal, type), &symbol->index);
}

/* The type that a literal has as the next input. */
static rf_type input_type(const rf_instruction *instruction) {
    rf_opcode opcode = instruction->opcode;
    if (opcode == RF_OP_CVT || opcode == RF_OP_SET || RF_HAS(instruction, TEXTURE) ||
        (opcode == RF_OP_SLCT && instruction->inputs == 2))
        return instruction->source_type;
    bool condition = (opcode == RF_OP_SELP || opcode == RF_OP_SETP) && instruction->inputs == 2;
    if (condition || (opcode == RF_OP_VOTE && instruction->inputs == 0))
        return (rf_type){RF_PREDICATE, 1, 1};
    /* The lanes that vote, or a matrix's stride. */
    bool count = opcode == RF_OP_VOTE || opcode == RF_OP_REDUX || opcode == RF_OP_WMMA_LOAD ||
                 opcode == RF_OP_WMMA_STORE;
    return count ? (rf_type){RF_UNSIGNED, 32, 1} : instruction->type;
}

static roof_status read_scalar(rf_decoder *decoder, rf_instruction *instruction, bool output) {
    if (rf_lex_take(&decoder->lexer, "!") && instruction->inputs < 32)
        instruction->negated |= 1U << instruction->inputs;
    if (rf_str_starts(instruction->name, "vmad"))
        rf_lex_take(&decoder->lexer, "-");
    rf_ptx_symbol symbol;
    RF_TRY(rf_read_value(decoder, input_type(instruction), &symbol));
    if (symbol.space != RF_GENERIC) { /* mov.u64 %rd1, table+8 */
        uint64_t offset = 0;
        bool element = rf_lex_take(&decoder->lexer, "[");
        RF_TRY(element ? read_subscript(&decoder->lexer, symbol, &offset)
                       : read_offset(&decoder->lexer, &offset));
        if (instruction->inputs == 0)
            instruction->offsets[0] = (int64_t)offset;
        if (instruction->opcode == RF_OP_MOV || (element && instruction->inputs == 0))
            instruction->space = symbol.space;
    }
    /* Through a pointer, a call's parameter is read as any local memory is. */
    if (symbol.frame != RF_NONE)
        instruction->frame = symbol.frame;
    for (uint32_t part = 0; part == 0 || part < symbol.parts; part++)
        RF_TRY(rf_instruction_use(decoder, instruction, symbol.index + part, output));
    return ROOF_OK;
}

static roof_status read_vector(rf_decoder *decoder, rf_instruction *instruction, bool output) {
    rf_lexer *lexer = &decoder->lexer;
    bool braces = rf_lex_take(lexer, "{");
    do {
        RF_TRY(read_scalar(decoder, instruction, output));
    } while (braces && rf_lex_take(lexer, ","));
    if (braces)
        RF_TRY(rf_lex_expect(lexer, "}"));
    return rf_lex_take(lexer, "|") ? read_scalar(decoder, instruction, output) : ROOF_OK;
}

static roof_status read_address(rf_decoder *decoder, rf_instruction *instruction) {
    rf_lexer *lexer = &decoder->lexer;
    rf_ptx_symbol base;
    uint64_t offset = 0;
    RF_TRY(rf_read_value(decoder, (rf_type){RF_BITS, 64, 1}, &base));
    RF_TRY(read_offset(lexer, &offset));
    instruction->offsets[instruction->inputs < 2 ? instruction->inputs : 2] = (int64_t)offset;
    if (instruction->inputs == 0 && base.space != RF_GENERIC &&
        instruction->opcode != RF_OP_TENSOR_COPY) {
        instruction->space = base.space;
        instruction->frame = base.frame;
    }
    RF_TRY(rf_instruction_use(decoder, instruction, base.index, false));
    while (rf_lex_take(lexer, ",")) /* the coordinates in a texture or a tensor */
        RF_TRY(read_vector(decoder, instruction, false));
    return rf_lex_expect(lexer, "]");
}

/* Whether the first operand, which is no address, is written. */
static bool starts_with_result(const rf_decoder *decoder, const rf_instruction *instruction) {
    if (instruction->opcode == RF_OP_BAR)
        return RF_HAS(instruction, RED);
    if (instruction->opcode != RF_OP_UNMODELLED)
        return rf_opcodes[instruction->opcode].has_result;
    rf_lexer ahead = decoder->lexer;
    rf_lex(&ahead);
    return decoder->lexer.kind != RF_TOKEN_NUMBER && !rf_lex_is(&ahead, ";");
}

/* Forms whose result the interpreter does not work out, though it knows the plain one's. */
static bool is_odd_form(const rf_instruction *instruction) {
    rf_opcode opcode = instruction->opcode;
    return (RF_HAS(instruction, SAT) && opcode != RF_OP_CVT && !rf_is_real(instruction->type)) ||
           (opcode == RF_OP_LOP3 && instruction->outputs > 1) ||
           ((opcode == RF_OP_SET || opcode == RF_OP_SETP) && instruction->source_type.parts > 1) ||
           ((opcode == RF_OP_MIN || opcode == RF_OP_MAX) && instruction->inputs > 2) ||
           (instruction->type.kind == RF_PREDICATE && instruction->negated);
}

static roof_status finish_operands(rf_decoder *decoder, rf_instruction *instruction) {
    const rf_opcode_info *info = &rf_opcodes[instruction->opcode];
    bool lacks_result = info->has_result && info->inputs > 0 && instruction->outputs == 0;
    if (instruction->inputs < info->inputs || lacks_result)
        return rf_fail_at(decoder->error, decoder->lexer.name, instruction->ptx_line,
                          "%.*s takes at least %d operands", RF_STR_ARGS(instruction->name),
                          info->inputs + info->has_result);
    if (is_odd_form(instruction))
        instruction->suffixes |= RF_SUFFIX(ODD_FORM);
    rf_opcode opcode = instruction->opcode;
    if (opcode == RF_OP_ADDC || opcode == RF_OP_SUBC || opcode == RF_OP_MADC)
        RF_TRY(rf_instruction_use(decoder, instruction, RF_CARRY, false));
    if (RF_HAS(instruction, CC))
        RF_TRY(rf_instruction_use(decoder, instruction, RF_CARRY, true));
    return ROOF_OK;
}

roof_status rf_read_operands(rf_decoder *decoder, rf_instruction *instruction) {
    rf_lexer *lexer = &decoder->lexer;
    bool first = true;
    for (bool more = !rf_lex_is(lexer, ";"); more; more = rf_lex_take(lexer, ",")) {
        if (rf_lex_take(lexer, "["))
            RF_TRY(read_address(decoder, instruction));
        else
            RF_TRY(read_vector(decoder, instruction,
                               first && starts_with_result(decoder, instruction)));
        first = false;
    }
    if (!rf_lex_take(lexer, ";")) {
        rf_lexer at = *lexer;
        at.line = instruction->ptx_line;
        return rf_lex_unexpected(&at, "',' or ';'");
    }
    return finish_operands(decoder, instruction);
}

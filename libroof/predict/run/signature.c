#include "predict/run/arguments.h"

/* The inputs, as bits, through which a pointer passes to the result. */
static uint32_t pointer_inputs(const rf_instruction *instruction) {
    switch (instruction->opcode) {
    case RF_OP_MOV:
    case RF_OP_CVTA:
    case RF_OP_SUB:
        return 1;
    case RF_OP_ADD:
    case RF_OP_SELP:
        return 3;
    case RF_OP_MAD:
        return 4;
    case RF_OP_ST: /* to a parameter of a call */
        return 2;
    default:
        return 0;
    }
}

typedef struct tracer {
    const rf_flow *flow;
    bool *is_pointer; /* by value */
    uint32_t *stack;
    size_t depth;
} tracer;

static void mark(tracer *t, uint32_t value) {
    if (value != RF_NONE && !t->is_pointer[value]) {
        t->is_pointer[value] = true;
        t->stack[t->depth++] = value;
    }
}

static void trace_writer(tracer *t, const rf_instruction *writer) {
    const rf_program *program = t->flow->program;
    uint32_t inputs = pointer_inputs(writer);
    /* What is added to a converted pointer is an offset. */
    for (uint32_t i = 0; writer->opcode == RF_OP_ADD && i < 2; i++) {
        const rf_instruction *source = rf_only_writer(t->flow, rf_input(program, writer, i));
        if (source && source->opcode == RF_OP_CVTA)
            inputs = 1U << i;
    }
    for (uint32_t i = 0; i < 3; i++)
        if (inputs >> i & 1)
            mark(t, rf_input(program, writer, i));
    if (writer->opcode == RF_OP_LD)
        mark(t, writer->frame);
}

static void trace_pointers(tracer *t) {
    const rf_program *program = t->flow->program;
    for (size_t i = 0; i < program->code.count; i++) {
        const rf_instruction *instruction = &program->code.items[i];
        bool memory = rf_family_of(instruction) == RF_MEMORY;
        if (memory || instruction->opcode == RF_OP_CVTA)
            mark(t, rf_input(program, instruction, 0));
        if (instruction->opcode == RF_OP_COPY || instruction->opcode == RF_OP_BULK_COPY)
            mark(t, rf_input(program, instruction, 1));
    }
    while (t->depth > 0) {
        rf_span writers = t->flow->values[t->stack[--t->depth]].writers;
        for (uint32_t i = writers.first; i < writers.end; i++)
            trace_writer(t, &program->code.items[t->flow->writers[i]]);
    }
}

static size_t parameter_at(const rf_program *program, uint64_t offset) {
    size_t low = 0;
    for (size_t high = program->kernel->parameters; low + 1 < high;) {
        size_t middle = (low + high) / 2;
        *(program->parameter_offsets[middle] <= offset ? &low : &high) = middle;
    }
    return low;
}

const rf_parameter_use *rf_parameter_uses(const rf_flow *flow, rf_arena *arena) {
    const rf_program *program = flow->program;
    size_t count = program->kernel->parameters;
    tracer t = {flow, rf_arena_new(arena, bool, program->values.count),
                rf_arena_new(arena, uint32_t, program->values.count), 0};
    rf_parameter_use *uses = rf_arena_new(arena, rf_parameter_use, count + 1);
    if (!t.is_pointer || !t.stack || !uses)
        return NULL;
    trace_pointers(&t);
    for (size_t i = 0; i < program->code.count; i++) {
        const rf_instruction *load = &program->code.items[i];
        /* A load by name, or a move that takes the parameter's address. */
        if (load->space != RF_PARAMETER || !rf_is_literal(program, rf_input(program, load, 0)))
            continue;
        if (load->outputs == 1 && flow->values[rf_output(program, load, 0)].readers == 0)
            continue;
        uint64_t offset = program->values.items[rf_input(program, load, 0)].bits;
        rf_parameter_use *use = &uses[parameter_at(program, offset)];
        bool pointer = load->opcode == RF_OP_LD && load->type.bits == 64 &&
                       t.is_pointer[rf_output(program, load, 0)];
        *use = pointer || *use == RF_PARAMETER_POINTER ? RF_PARAMETER_POINTER : RF_PARAMETER_NUMBER;
    }
    for (size_t i = 0; i < count; i++)
        if (rf_parameter(program->module, program->kernel, i)->is_pointer)
            uses[i] = RF_PARAMETER_POINTER;
    return uses;
}

/* Follows every 64-bit value behind the address of a store. That errs towards more being stored. */
static void trace_stores(tracer *t) {
    const rf_program *program = t->flow->program;
    for (size_t i = 0; i < program->code.count; i++) {
        const rf_instruction *instruction = &program->code.items[i];
        bool global = instruction->space == RF_GLOBAL || instruction->space == RF_GENERIC;
        if (global && rf_family_of(instruction) == RF_MEMORY && rf_stores(instruction))
            mark(t, rf_input(program, instruction, 0));
    }
    while (t->depth > 0) {
        rf_span writers = t->flow->values[t->stack[--t->depth]].writers;
        for (uint32_t i = writers.first; i < writers.end; i++) {
            const rf_instruction *writer = &program->code.items[t->flow->writers[i]];
            if (writer->opcode == RF_OP_LD)
                mark(t, writer->frame);
            for (uint32_t k = 0; writer->opcode != RF_OP_LD && k < writer->inputs; k++) {
                uint32_t input = rf_input(program, writer, k);
                if (rf_is_literal(program, input) || program->values.items[input].width == 64)
                    mark(t, input);
            }
        }
    }
}

static bool writes_marked(const tracer *t, const rf_instruction *instruction) {
    bool marked = false;
    for (uint32_t i = 0; i < instruction->outputs; i++)
        marked |= t->is_pointer[rf_output(t->flow->program, instruction, i)];
    return marked;
}

static void note_parameter(const tracer *stores, size_t index, rf_effects *effects) {
    const rf_program *program = stores->flow->program;
    const rf_instruction *load = &program->code.items[index];
    uint64_t offset = program->values.items[rf_input(program, load, 0)].bits;
    uint64_t bytes = (uint64_t)rf_type_bytes(load->type) * load->outputs;
    unsigned use = RF_BYTE_READ | (stores->flow->needs[index] ? RF_BYTE_NEEDED : 0) |
                   (writes_marked(stores, load) ? RF_BYTE_STORED : 0);
    if (load->opcode == RF_OP_LD) {
        offset += (uint64_t)load->offsets[0];
    } else { /* Its address is taken, so anything may become of it. */
        size_t which = parameter_at(program, offset);
        offset = program->parameter_offsets[which];
        bytes = rf_parameter(program->module, program->kernel, which)->bytes;
        use = RF_BYTE_READ | RF_BYTE_NEEDED | RF_BYTE_STORED;
    }
    for (uint64_t i = 0; i < bytes && offset + i < program->parameter_bytes; i++)
        effects->parameters[offset + i] |= (uint8_t)use;
}

bool rf_effects_of(const rf_flow *flow, rf_arena *arena, rf_effects *effects) {
    const rf_program *program = flow->program;
    size_t values = program->values.count;
    tracer all = {flow, rf_arena_new(arena, bool, values), rf_arena_new(arena, uint32_t, values)};
    tracer stores = {flow, rf_arena_new(arena, bool, values), all.stack};
    *effects = (rf_effects){rf_arena_new(arena, uint8_t, program->parameter_bytes + 8),
                            rf_arena_new(arena, bool, program->globals.count + 1)};
    if (arena->failed)
        return false;
    trace_pointers(&all);
    trace_stores(&stores);
    for (size_t i = 0; i < program->code.count; i++) {
        const rf_instruction *load = &program->code.items[i];
        if (load->space == RF_PARAMETER && program->kernel->parameters > 0 &&
            rf_is_literal(program, rf_input(program, load, 0)))
            note_parameter(&stores, i, effects);
        if (load->opcode != RF_OP_LD || load->space == RF_PARAMETER || load->space == RF_FRAME ||
            load->type.bits != 64 || !writes_marked(&all, load))
            continue;
        effects->follows_pointers = true;
        bool own = load->space == RF_LOCAL || load->space == RF_SHARED ||
                   (load->space == RF_GENERIC && program->local_bytes > 0);
        effects->stores_indirectly |= writes_marked(&stores, load);
        effects->stores_anywhere |= own && writes_marked(&stores, load);
    }
    for (size_t i = 0; i < values; i++) {
        size_t buffer = rf_buffer_at(program->values.items[i].bits);
        if (stores.is_pointer[i] && buffer < program->globals.count)
            effects->stored_variables[buffer] = true;
    }
    return true;
}

static void write_parameter(const rf_declaration *parameter, rf_parameter_use use, bool template,
                            rf_buffer *out) {
    unsigned long long bytes = parameter->bytes;
    bool real = rf_is_real(parameter->type);
    if (bytes == 8 && !real && use != RF_PARAMETER_NUMBER)
        rf_buffer_puts(out, template ? "_" : "pointer");
    else if (bytes == RF_TENSOR_MAP_BYTES && parameter->alignment >= RF_TENSOR_MAP_ALIGNMENT)
        rf_buffer_puts(out,
                       template ? "tensormap(TYPE[ROWSxCOLUMNS],box=ROWSxCOLUMNS)" : "tensor map");
    else if (parameter->is_array && template)
        rf_buffer_puts(out, use == RF_PARAMETER_UNUSED ? "{}" : "{MEMBERS}");
    else if (parameter->is_array)
        rf_buffer_printf(out, "struct of %llu byte%s", bytes, bytes == 1 ? "" : "s");
    else
        rf_buffer_printf(out, "%c%u", (template ? "IF" : "if")[real], parameter->type.bits);
}

void rf_signature(const rf_program *program, const rf_parameter_use *uses, const rf_str *names,
                  bool template, rf_buffer *out) {
    bool by_name = template && names;
    for (size_t i = 0; by_name && i < program->kernel->parameters; i++)
        by_name = names[i].length > 0;
    for (size_t i = 0; i < program->kernel->parameters; i++) {
        rf_buffer_puts(out, i == 0 ? "" : template ? "," : ", ");
        if (by_name)
            rf_buffer_printf(out, "%.*s=", RF_STR_ARGS(names[i]));
        write_parameter(rf_parameter(program->module, program->kernel, i), uses[i], template, out);
        if (names && names[i].length > 0 && !template)
            rf_buffer_printf(out, " %.*s", RF_STR_ARGS(names[i]));
    }
}

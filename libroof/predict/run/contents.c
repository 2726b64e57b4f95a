/* What loads return. Parameters, initialised constants, and shared and local memory are followed
 * byte by byte, and a running program's buffers hold what it copied in. Anything else is a
 * stand-in. */
#include "base/quantity.h"
#include "predict/run/machine.h"

typedef enum byte_state { UNWRITTEN, KNOWN, LOADED, UNMODELLED } byte_state;

typedef struct cell {
    uint64_t bits;
    byte_state state;
} cell;

typedef struct storage {
    uint8_t *bytes, *states; /* NULL where nothing is followed */
} storage;

static storage storage_at(const rf_execution *e, rf_space space, uint32_t lane, uint64_t address,
                          uint32_t width) {
    const rf_machine *machine = e->machine;
    const rf_arguments *arguments = machine->launch.arguments;
    uint64_t size = space == RF_SHARED     ? machine->shared_bytes
                    : space == RF_CONSTANT ? arguments->constant_bytes
                                           : machine->local_bytes;
    address -= space == RF_SHARED || space == RF_CONSTANT ? 0 : RF_LOCAL_START;
    if (space == RF_GLOBAL || address >= size || size - address < width)
        return (storage){NULL, NULL};
    if (space == RF_SHARED)
        return (storage){machine->shared + address, machine->shared + size + address};
    if (space == RF_CONSTANT)
        return (storage){arguments->constants + address, arguments->constants_known + address};
    uint8_t *own = e->warp->local + lane * size + address;
    return (storage){own, own + RF_WARP_SIZE * size};
}

static uint64_t gather(const uint8_t *bytes, uint32_t width) {
    uint64_t bits = 0;
    for (uint32_t i = width; i-- > 0;)
        bits = bits << 8 | bytes[i];
    return bits;
}

static uint64_t index_range(const rf_machine *machine) {
    double threads = rf_shape_volume(machine->launch.grid) * rf_shape_volume(machine->launch.block);
    uint64_t elements = machine->launch.arguments->most_elements;
    return (uint64_t)fmin(elements > 0 ? (double)elements : threads, INT32_MAX);
}

static uint64_t stand_in(const rf_machine *machine, rf_type type, uint64_t index, uint64_t salt) {
    if (machine->launch.fill == RF_FILL_ZERO)
        return 0;
    uint64_t range = index_range(machine);
    bool scattered = machine->launch.fill == RF_FILL_SCATTERED;
    uint64_t drawn = scattered ? rf_scramble(index ^ rf_scramble(salt + 1)) : index;
    if (!rf_is_real(type) || type.bits < 16)
        return type.bits < 32 ? drawn : drawn % range;
    double share = scattered ? ldexp((double)(drawn >> 40) + 0.5, -24)
                             : ((double)(index % range) + 0.5) / (double)range;
    return rf_real_bits(share, type);
}

static cell load_global(const rf_execution *e, uint64_t address, uint32_t width) {
    const rf_arguments *arguments = e->machine->launch.arguments;
    static const rf_device_buffer nowhere = {0};
    size_t which = rf_buffer_at(address);
    const rf_device_buffer *buffer =
        which < arguments->buffers.count ? &arguments->buffers.items[which] : &nowhere;
    rf_type type = buffer->element.kind != RF_NO_TYPE ? buffer->element : e->instruction->type;
    uint32_t size = rf_type_bytes(type) > 8 ? 8 : rf_type_bytes(type);
    uint64_t offset = address - rf_buffer_base(which);
    uint64_t bits = 0;
    if (rf_known_bits(arguments, buffer, offset, width, &bits))
        return (cell){bits, buffer->stored ? LOADED : KNOWN};
    for (uint32_t at = 0; at < width; at += size) {
        uint64_t index = (offset + at) / size;
        double stated = buffer->start + (double)index * buffer->step;
        uint64_t element = !buffer->filled ? stand_in(e->machine, type, index, which)
                           : rf_is_real(type)
                               ? rf_real_bits(stated, type)
                               : (uint64_t)(int64_t)fmin(fmax(stated, -0x1p62), 0x1p62);
        bits |= (element & rf_low_bits(8 * size)) << 8 * at;
    }
    return (cell){width < size ? bits >> 8 * (offset % size) : bits,
                  buffer->filled ? KNOWN : LOADED};
}

static cell load(const rf_execution *e, rf_space space, uint32_t lane, uint64_t address,
                 uint32_t width) {
    const rf_machine *machine = e->machine;
    if (space == RF_GLOBAL)
        return load_global(e, address, width);
    if (space == RF_PARAMETER && address < machine->program->parameter_bytes)
        return (cell){gather(machine->launch.arguments->parameters + address, width), KNOWN};
    storage at = storage_at(e, space, lane, address, width);
    byte_state worst = UNWRITTEN;
    for (uint32_t i = 0; at.bytes && i < width; i++)
        worst = at.states[i] > worst ? at.states[i] : worst;
    if (worst != UNWRITTEN)
        return (cell){gather(at.bytes, width), worst};
    uint64_t block =
        space == RF_CONSTANT ? 0 : (uint64_t)machine->position.y << 32 | machine->position.x;
    return (cell){stand_in(machine, e->instruction->type, address / (width ? width : 1), block),
                  LOADED};
}

/* An atomic hands out consecutive tickets, and a compare-and-swap succeeds. */
static cell atomic_result(const rf_execution *e, rf_space space, uint32_t lane) {
    const rf_machine *machine = e->machine;
    if (RF_HAS(e->instruction, CAS))
        return (cell){rf_source(e, 1)->of[lane], LOADED};
    uint64_t ticket = space == RF_GLOBAL ? machine->position.x : 0;
    if (e->mask != 1 || e->warp->index > 0)
        ticket = (ticket * machine->warp_count + e->warp->index) * RF_WARP_SIZE + lane;
    return (cell){ticket, LOADED};
}

static void load_element(const rf_execution *e, rf_space space, const rf_lanes *addresses,
                         uint32_t element) {
    const rf_instruction *instruction = e->instruction;
    uint32_t width = rf_type_bytes(instruction->type) > 8 ? 8 : rf_type_bytes(instruction->type);
    rf_lanes result = {.taint = addresses->taint};
    uint32_t last = RF_NONE;
    cell got = {0};
    bool private = space == RF_LOCAL || space == RF_FRAME;
    RF_EACH_LANE(lane, e->mask) {
        if (instruction->opcode == RF_OP_ATOM) {
            got = atomic_result(e, space, lane);
        } else if (last == RF_NONE || private || addresses->of[lane] != addresses->of[last]) {
            got = load(e, space, lane, addresses->of[lane] + (uint64_t)element * width, width);
            if (instruction->type.kind == RF_SIGNED)
                got.bits = (uint64_t)rf_sign_extend(got.bits, 8 * width);
            else
                got.bits &= rf_low_bits(8 * width);
            e->machine->work += 0.5;
        }
        last = lane;
        result.of[lane] = got.bits;
        result.taint |= (uint64_t)(got.state == LOADED) << lane;
        result.taint |= (uint64_t)(got.state == UNMODELLED) << 32 << lane;
    }
    /* Another warp may have written it since, and the warps here take turns. */
    if (RF_HAS(instruction, POLLS) || instruction->opcode != RF_OP_LD)
        result.taint |= RF_TAINT_LOADED;
    rf_write(e, element, &result);
}

bool rf_load_parameter(const rf_execution *e) {
    const rf_program *program = e->machine->program;
    const rf_instruction *instruction = e->instruction;
    const rf_operand *base = &program->values.items[rf_input(program, instruction, 0)];
    uint64_t address = base->bits + (uint64_t)instruction->offsets[0];
    uint32_t width = rf_type_bytes(instruction->type);
    if (base->role != RF_LITERAL || instruction->opcode != RF_OP_LD || instruction->outputs != 1 ||
        width > 8 || address >= program->parameter_bytes)
        return false;
    uint64_t bits = gather(e->machine->launch.arguments->parameters + address, width);
    bits = instruction->type.kind == RF_SIGNED ? (uint64_t)rf_sign_extend(bits, 8 * width) : bits;
    rf_lanes result;
    result.taint = 0;
    for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++)
        result.of[lane] = bits;
    rf_write(e, 0, &result);
    return true;
}

static void store_element(const rf_execution *e, rf_space space, const rf_lanes *addresses,
                          uint32_t element) {
    uint32_t width = rf_type_bytes(e->instruction->type);
    bool plain = e->instruction->opcode == RF_OP_ST && width <= 8;
    if (e->instruction->opcode == RF_OP_COPY)
        width = (uint32_t)(rf_source(e, 2)->of[0] & 31);
    const rf_lanes *values = rf_source(e, 1 + element);
    uint64_t taint = values->taint | addresses->taint;
    RF_EACH_LANE(lane, e->mask) {
        storage at =
            storage_at(e, space, lane, addresses->of[lane] + (uint64_t)element * width, width);
        byte_state state = !plain                    ? UNWRITTEN
                           : taint >> 32 >> lane & 1 ? UNMODELLED
                           : taint >> lane & 1       ? LOADED
                                                     : KNOWN;
        for (uint32_t i = 0; at.bytes && i < width; i++) {
            at.bytes[i] = (uint8_t)(values->of[lane] >> 8 * (i % 8));
            at.states[i] = (uint8_t)state;
        }
    }
    e->machine->work += 8;
}

/* grid.sync() adds to a counter, and reads it until its top bit has flipped. */
static void pass_grid_barrier(const rf_execution *e) {
    rf_lanes counter = {0};
    for (uint32_t lane = 0; e->instruction->opcode == RF_OP_LD && lane < RF_WARP_SIZE; lane++)
        counter.of[lane] = UINT64_C(1) << 31;
    e->machine->doubts[e->index] |= RF_GRID_BARRIER;
    rf_write(e, 0, &counter);
}

void rf_move_values(const rf_execution *e, rf_space space, const rf_lanes *addresses) {
    const rf_instruction *instruction = e->instruction;
    const rf_program *program = e->machine->program;
    if (program->grid_barrier &&
        addresses->of[__builtin_ctz(e->mask)] - program->grid_barrier < sizeof(uint64_t)) {
        pass_grid_barrier(e);
        return;
    }
    for (uint32_t i = 0; i < instruction->outputs; i++)
        if (e->machine->slots[rf_output(program, instruction, i)])
            load_element(e, space, addresses, i);
    if (!rf_stores(instruction) || space == RF_GLOBAL || space == RF_CONSTANT)
        return;
    uint32_t count = instruction->opcode == RF_OP_ST ? instruction->inputs - 1U : 1;
    for (uint32_t i = 0; i < count; i++)
        store_element(e, space, addresses, i);
}

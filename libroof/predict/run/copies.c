/* Bulk copies, tensor maps and mbarriers. Nothing waits here: a trace notes each of them, and the
 * timing model does the waiting. */
#include "predict/run/machine.h"

enum { MOST_BULK_BYTES = 256 << 10, MOST_BOX = 256, BARRIER_ADDRESS_BITS = 24 };

static uint64_t operand(const rf_execution *e, uint32_t input, uint32_t lane) {
    return rf_source(e, input)->of[lane];
}

/* Any address after the first two keeps its offset in the last place. */
static uint64_t address_of(const rf_execution *e, uint32_t input, uint32_t lane) {
    return operand(e, input, lane) + (uint64_t)e->instruction->offsets[input < 2 ? input : 2];
}

/* The blocks of a cluster run the same code, so what this one does to another's barrier, another
 * does to this one's. The high bits say whose it is. */
static uint32_t barrier_of(const rf_execution *e, uint32_t input, uint32_t lane) {
    return (uint32_t)(address_of(e, input, lane) & rf_low_bits(BARRIER_ADDRESS_BITS));
}

static rf_built_map *built_map(rf_machine *machine, uint64_t address, bool adds) {
    for (uint32_t i = 0; i < machine->map_count; i++)
        if (machine->maps[i].address == address)
            return &machine->maps[i];
    if (!adds || machine->map_count == RF_MAX_BUILT_MAPS)
        return NULL;
    machine->maps[machine->map_count] = (rf_built_map){address};
    return &machine->maps[machine->map_count++];
}

static bool find_map(rf_machine *machine, uint64_t address, rf_tensor_map *map) {
    const rf_built_map *built = built_map(machine, address, false);
    rf_space space = rf_space_at(address);
    if (built)
        *map = built->map;
    else if (!rf_tensor_map_at(machine->launch.arguments, space, address - rf_window(space), map))
        return false;
    bool whole = map->rank >= 1 && map->rank <= RF_TENSOR_MAP_RANK && map->strides[0] > 0;
    double bytes = (double)map->strides[0];
    for (uint32_t i = 0; whole && i < map->rank; i++) {
        whole = map->box[i] >= 1 && map->box[i] <= MOST_BOX;
        bytes *= map->box[i];
    }
    return whole && bytes <= MOST_BULK_BYTES;
}

/* tensormap.replace. Its element types are numbered u8, u16, u32, s32, u64, s64, f16, f32, f32.ftz,
 * f64, bf16, tf32 and tf32.ftz, and then come those of less than a byte. */
static void replace_field(const rf_execution *e, uint32_t lane) {
    static const uint8_t element_bytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 4, 8, 2, 4, 4, 1, 1, 1};
    const rf_instruction *instruction = e->instruction;
    uint64_t address = address_of(e, 0, lane);
    address += instruction->space == RF_GENERIC ? 0 : rf_window(instruction->space);
    rf_built_map *built = built_map(e->machine, address, true);
    if (!built)
        return;
    rf_tensor_map *map = &built->map;
    uint64_t value = operand(e, instruction->inputs - 1U, lane);
    uint64_t axis = operand(e, 1, lane) % RF_TENSOR_MAP_RANK;
    if (rf_str_contains(instruction->name, ".global_address"))
        map->address = value;
    else if (rf_str_contains(instruction->name, ".rank"))
        map->rank = (uint32_t)value + 1;
    else if (rf_str_contains(instruction->name, ".box_dim"))
        map->box[axis] = (uint32_t)value;
    else if (rf_str_contains(instruction->name, ".global_dim"))
        map->sizes[axis] = (uint32_t)value;
    else if (rf_str_contains(instruction->name, ".global_stride") && axis + 1 < RF_TENSOR_MAP_RANK)
        map->strides[axis + 1] = value;
    else if (rf_str_contains(instruction->name, ".elemtype"))
        map->strides[0] = element_bytes[value % RF_COUNT(element_bytes)];
}

static void publish_map(const rf_execution *e, uint32_t lane) {
    const rf_built_map *from =
        built_map(e->machine, address_of(e, 1, lane) + rf_window(RF_SHARED), false);
    rf_built_map *to = from ? built_map(e->machine, address_of(e, 0, lane), true) : NULL;
    if (to)
        to->map = from->map;
    rf_note_execution(e);
}

/* Opens the note of a copy into shared memory, whose barrier is input `barrier`, or out of it. Each
 * block of a multicast sends its part to all, so this one receives as many parts. */
static void note_copy(const rf_execution *e, uint32_t lane, uint32_t barrier, uint64_t bytes,
                      uint64_t rows) {
    bool loads = e->instruction->space != RF_GLOBAL;
    if (RF_HAS(e->instruction, MULTICAST))
        bytes *= (uint64_t)__builtin_popcountll(operand(e, barrier + 1, lane) & UINT16_MAX);
    double weight;
    rf_counts *counts = rf_counts_of(e, &weight);
    if (counts) {
        counts->shared_wavefronts += weight * (double)bytes / RF_LINE_BYTES;
        counts->shared_ideal_wavefronts += weight * (double)bytes / RF_LINE_BYTES;
    }
    rf_trace_note *note = rf_note_execution(e);
    if (note) {
        note->barrier = loads ? barrier_of(e, barrier, lane) : RF_NONE;
        note->value = (uint32_t)bytes;
        note->rows = (uint32_t)rows;
    }
}

/* What lies outside the tensor is filled in, or dropped, without any traffic. */
static void request_box(const rf_execution *e, const rf_tensor_map *map, const int64_t *corner,
                        uint64_t rows) {
    int64_t first = corner[0] > 0 ? corner[0] : 0;
    int64_t end = corner[0] + map->box[0] < map->sizes[0] ? corner[0] + map->box[0] : map->sizes[0];
    for (uint64_t row = 0; row < rows && first < end; row++) {
        uint64_t address = map->address + (uint64_t)first * map->strides[0], rest = row;
        bool inside = true;
        for (uint32_t axis = 1; axis < map->rank; rest /= map->box[axis++]) {
            int64_t at = corner[axis] + (int64_t)(rest % map->box[axis]);
            inside &= at >= 0 && at < map->sizes[axis];
            address += (uint64_t)at * map->strides[axis];
        }
        if (inside)
            rf_request_run(e, address, (uint32_t)((uint64_t)(end - first) * map->strides[0]));
    }
}

static void copy_tensor(const rf_execution *e, uint32_t lane) {
    uint32_t input = e->instruction->space == RF_GLOBAL ? 0 : 1;
    rf_tensor_map map;
    if (!find_map(e->machine, address_of(e, input, lane), &map)) {
        e->machine->doubts[e->index] |= RF_UNKNOWN_MAP;
        return;
    }
    int64_t corner[RF_TENSOR_MAP_RANK] = {0};
    uint64_t rows = 1;
    for (uint32_t axis = 0; axis < map.rank; axis++) {
        rf_note_taint(e, rf_source(e, input + 1 + axis)->taint, true);
        corner[axis] = rf_sign_extend(operand(e, input + 1 + axis, lane), 32);
        if (rf_tainted_lanes(rf_source(e, input + 1 + axis)->taint) && map.sizes[axis] > 0)
            corner[axis] = (int64_t)((uint64_t)corner[axis] % map.sizes[axis]);
        rows *= axis > 0 ? map.box[axis] : 1;
    }
    note_copy(e, lane, 2 + map.rank, rows * map.box[0] * map.strides[0], rows);
    request_box(e, &map, corner, rows);
}

static void copy_bulk(const rf_execution *e, uint32_t lane) {
    uint32_t input = e->instruction->space == RF_GLOBAL ? 0 : 1;
    uint64_t bytes = operand(e, 2, lane), address = address_of(e, input, lane);
    bytes = bytes < MOST_BULK_BYTES ? bytes : MOST_BULK_BYTES;
    rf_note_taint(e, rf_source(e, 2)->taint, true);
    note_copy(e, lane, 3, bytes, 1);
    if (bytes == 0 || rf_buffer_at(address) >= RF_PTX_MAX_BUFFERS) /* from shared memory */
        return;
    address = rf_confine_run(e, address, rf_source(e, input)->taint, (uint32_t)bytes);
    rf_request_run(e, address, (uint32_t)bytes);
}

void rf_copy_in_bulk(const rf_execution *e) {
    RF_EACH_LANE(lane, e->mask) {
        rf_execution one = *e;
        one.mask = 1U << lane;
        (e->instruction->opcode == RF_OP_TENSOR_COPY ? copy_tensor : copy_bulk)(&one, lane);
    }
}

/* tcgen05.mma takes its shape from a descriptor, and its depth from its kind. */
static void multiply_in_tensor_memory(const rf_execution *e, uint32_t lane) {
    const rf_instruction *instruction = e->instruction;
    uint32_t input = RF_HAS(instruction, SPARSE) ? 4 : 3;
    uint64_t descriptor = operand(e, input, lane);
    uint32_t flops =
        (uint32_t)(2 * (descriptor >> 24 & 31) * 16 * (descriptor >> 17 & 63) * 8 * instruction->k);
    rf_note_taint(e, rf_source(e, input)->taint, false);
    double weight;
    rf_counts *counts = rf_counts_of(e, &weight);
    if (counts)
        counts->tensor_flops += weight * flops;
    rf_trace_note *note = rf_note_execution(e);
    if (note)
        note->value = flops;
}

/* The count of arrivals or bytes, or the parity, that one lane gives. */
static uint32_t amount_of(const rf_execution *e, uint32_t lane) {
    const rf_instruction *instruction = e->instruction;
    if (instruction->opcode == RF_OP_ASYNC_STORE)
        return rf_type_bytes(instruction->type) * instruction->vector;
    if (instruction->opcode == RF_OP_MBARRIER_WAIT)
        return RF_HAS(instruction, PARITY) ? operand(e, 1, lane) & 1 : RF_NONE;
    if (RF_HAS(instruction, MULTICAST))
        return (uint32_t)__builtin_popcountll(operand(e, 1, lane) & UINT16_MAX);
    return instruction->inputs > 1 ? (uint32_t)operand(e, 1, lane) : 1;
}

/* Lanes that signal one barrier make one note, with their amounts added up. */
static void note_barriers(const rf_execution *e) {
    rf_opcode opcode = e->instruction->opcode;
    uint32_t input = opcode == RF_OP_ASYNC_STORE ? e->instruction->inputs - 1U : 0;
    bool adds = opcode != RF_OP_MBARRIER_INIT && opcode != RF_OP_MBARRIER_WAIT;
    rf_trace_note *note = NULL;
    RF_EACH_LANE(lane, e->mask) {
        uint32_t barrier = barrier_of(e, input, lane);
        if (!note || note->barrier != barrier)
            note = rf_note_execution(e);
        if (!note)
            return;
        note->barrier = barrier;
        note->value = (adds ? note->value : 0) + amount_of(e, lane);
        note->rows++;
    }
}

void rf_signal(const rf_execution *e) {
    uint32_t lane = (uint32_t)__builtin_ctz(e->mask);
    rf_opcode opcode = e->instruction->opcode;
    if (opcode == RF_OP_MAP_REPLACE)
        replace_field(e, lane);
    else if (opcode == RF_OP_MAP_COPY)
        publish_map(e, lane);
    else if (opcode == RF_OP_TCGEN05_MMA)
        multiply_in_tensor_memory(e, lane);
    else if (e->machine->purpose == RF_TO_TRACE)
        note_barriers(e);
    if (opcode == RF_OP_MBARRIER_INIT)
        e->machine->mbarriers += (uint32_t)__builtin_popcount(e->mask);
    if (e->instruction->outputs == 0)
        return;
    rf_lanes success = {0};
    for (uint32_t i = 0; i < RF_WARP_SIZE; i++)
        success.of[i] = 1;
    rf_write(e, 0, &success);
}

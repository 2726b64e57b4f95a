/* From a memory instruction to the addresses of its requests. */
#include "predict/run/machine.h"

enum {
    PIECE_ROWS = 8, /* a matrix is moved in pieces of 8 rows, with 4 lanes to a row */
};

static void read_addresses(const rf_execution *e, uint32_t input, rf_lanes *restrict addresses) {
    const rf_program *program = e->machine->program;
    const rf_lanes *restrict base = rf_source(e, input);
    uint64_t offset = (uint64_t)e->instruction->offsets[input];
    uint64_t width =
        rf_low_bits(program->values.items[rf_input(program, e->instruction, input)].width);
    RF_UNROLLED
    for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++)
        addresses->of[lane] = (base->of[lane] + offset) & width;
    addresses->taint = base->taint & rf_both_taints(e->mask);
}

/* The bytes that an address must lie in; `size` is 0 where they are not known. */
typedef struct extent {
    uint64_t base, size;
    const rf_device_buffer *buffer;
    bool exists;
} extent;

static extent extent_of(const rf_machine *machine, rf_space space, uint64_t address) {
    const rf_program *program = machine->program;
    const rf_arguments *arguments = machine->launch.arguments;
    uint64_t size = program->local_bytes;
    if (space == RF_SHARED || space == RF_CONSTANT) {
        size = space == RF_SHARED ? program->dynamic_start + machine->launch.dynamic_shared
                                  : program->constant_bytes;
        return (extent){0, size, NULL, size > 0};
    }
    if (space != RF_GLOBAL)
        return (extent){RF_LOCAL_START, size, NULL, size > 0};
    size_t which = rf_buffer_at(address);
    if (which >= arguments->buffers.count)
        return (extent){0};
    return (extent){rf_buffer_base(which), arguments->buffers.items[which].bytes,
                    &arguments->buffers.items[which], true};
}

/* The usual case, in which no lane needs a closer look. */
static bool all_within(extent in, const uint64_t *addresses, uint32_t width) {
    uint64_t last = (in.size > 0 ? in.size : UINT64_C(1) << (RF_REGION_SHIFT - 1)) - width;
    uint64_t signs = 0;
    RF_UNROLLED
    for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++)
        signs |= (addresses[lane] - in.base) | (last - (addresses[lane] - in.base));
    return in.exists && signs >> 63 == 0;
}

/* Folds the addresses that rest on stand-ins into their buffer, and checks the others. */
static void confine(const rf_execution *e, rf_space space, rf_lanes *addresses, uint32_t width) {
    rf_machine *machine = e->machine;
    uint32_t tainted = rf_tainted_lanes(addresses->taint) & e->mask;
    bool checks = machine->purpose == RF_TO_COUNT && !e->warp->astray &&
                  !(machine->doubts[e->index] & RF_OUT_OF_BOUNDS);
    if (!checks && !tainted)
        return;
    uint64_t first = addresses->of[__builtin_ctz(e->mask)];
    extent in = extent_of(machine, space, first);
    rf_note_taint(e, addresses->taint, true);
    checks = checks && !all_within(in, addresses->of, width);
    machine->work += checks || tainted ? 4 : 0;
    RF_EACH_LANE(lane, checks ? e->mask : tainted) {
        uint64_t address = addresses->of[lane];
        if ((address ^ first) >> RF_REGION_SHIFT)
            in = extent_of(machine, space, first = address);
        uint64_t offset = address - in.base;
        if (rf_lane_active(tainted, lane)) {
            offset = in.size >= width ? offset % (in.size / width * width) : offset;
            addresses->of[lane] = in.base + offset / width * width;
        } else if (!in.exists || offset > INT64_MAX || (in.size > 0 && offset + width > in.size)) {
            machine->doubts[e->index] |= RF_OUT_OF_BOUNDS;
            machine->strays[e->index] = (rf_stray){space, in.buffer, (int64_t)offset};
        }
    }
}

static void request(const rf_execution *e, rf_space space, rf_lanes *addresses, uint32_t width) {
    if (space == RF_PARAMETER || space == RF_FRAME || width == 0 || e->mask == 0)
        return;
    confine(e, space, addresses, width);
    if (space == RF_GLOBAL)
        rf_request_global(e, addresses->of, width);
    else if (space == RF_SHARED)
        rf_request_shared(e, addresses->of, width);
    else if (space == RF_LOCAL)
        rf_request_local(e, addresses->of, width);
    else
        rf_request_constant(e, addresses->of);
}

/* wmma.load and wmma.store. */
static void request_matrix(const rf_execution *e, rf_space space, const rf_lanes *corner) {
    const rf_instruction *instruction = e->instruction;
    bool operand = RF_HAS(instruction, A) || RF_HAS(instruction, B);
    uint32_t height = RF_HAS(instruction, B) ? instruction->k : instruction->m;
    uint32_t length = RF_HAS(instruction, A) ? instruction->k : instruction->n;
    uint32_t rows = RF_HAS(instruction, COL) ? length : height;
    uint32_t bits = instruction->type.bits;
    uint64_t row_bytes = (uint64_t)(RF_HAS(instruction, COL) ? height : length) * bits / 8;
    uint32_t width = bits > 32 || (!operand && bits == 32) ? 8 : 4;
    uint32_t lane = (uint32_t)__builtin_ctz(e->mask);
    uint32_t last = instruction->inputs - 1U;
    bool strided = instruction->opcode == RF_OP_WMMA_LOAD ? last > 0 : last % 2 == 1;
    uint64_t stride = strided ? rf_source(e, last)->of[lane] * bits / 8 : row_bytes;
    rf_lanes piece = {.taint = corner->taint | (strided ? rf_source(e, last)->taint : 0)};
    uint32_t lanes = RF_WARP_SIZE / (rows > 0 && rows < PIECE_ROWS ? rows : PIECE_ROWS);
    for (uint32_t row = 0; row < rows && row < RF_WARP_SIZE; row += PIECE_ROWS) {
        for (uint64_t at = 0; at < row_bytes && at < RF_LINE_BYTES; at += lanes * width) {
            for (uint32_t i = 0; i < RF_WARP_SIZE; i++)
                piece.of[i] =
                    corner->of[lane] + (row + i / lanes) * stride + at + i % lanes * width;
            request(e, space, &piece, width);
        }
    }
}

static void access_space(rf_execution *e, rf_space space, rf_lanes *addresses) {
    const rf_instruction *instruction = e->instruction;
    const rf_lowered *lowered = &e->machine->flow->lowered[e->index];
    if (instruction->opcode == RF_OP_WMMA_LOAD || instruction->opcode == RF_OP_WMMA_STORE) {
        request_matrix(e, space, addresses);
    } else if (instruction->opcode == RF_OP_LDMATRIX || instruction->opcode == RF_OP_STMATRIX) {
        rf_execution rows = *e;
        rows.mask &= (uint32_t)rf_low_bits(PIECE_ROWS * instruction->vector);
        request(&rows, space, addresses, RF_MATRIX_ROW_BYTES);
    } else if (lowered->shift != 0) {
        rf_lanes merged = *addresses;
        for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++)
            merged.of[lane] += (uint64_t)(int64_t)lowered->shift;
        request(e, space, &merged, lowered->width);
    } else {
        request(e, space, addresses, lowered->width);
    }
    if (e->machine->flow->needs[e->index] >> rf_level_of(e->machine) & 1)
        rf_move_values(e, space, addresses);
}

/* cp.async. A lane that is told to read no bytes only writes zeros. */
static void copy(const rf_execution *e) {
    const rf_program *program = e->machine->program;
    uint64_t size = rf_source(e, 2)->of[0];
    uint32_t width = size == 4 || size == 8 ? (uint32_t)size : 16;
    double weight;
    rf_counts *counts = rf_counts_of(e, &weight);
    double before = counts ? counts->shared_wavefronts : 0;
    rf_lanes addresses;
    read_addresses(e, 0, &addresses);
    request(e, RF_SHARED, &addresses, width);
    if (e->machine->flow->needs[e->index])
        rf_move_values(e, RF_SHARED, &addresses);
    rf_execution reading = *e;
    uint8_t bits = program->values.items[rf_input(program, e->instruction, 3)].width;
    bool is_size = bits == 32 || rf_is_literal(program, rf_input(program, e->instruction, 3));
    if (e->instruction->inputs > 3 && (is_size || bits == 1)) {
        const rf_lanes *condition = rf_source(e, 3);
        rf_note_taint(e, condition->taint, false);
        for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++)
            reading.mask &= ~((uint32_t)((condition->of[lane] == 0) == is_size) << lane);
    }
    read_addresses(&reading, 1, &addresses);
    request(&reading, RF_GLOBAL, &addresses, width);
    /* Each line arrives on its own, and takes a wavefront. */
    if (counts)
        counts->shared_wavefronts =
            fmax(counts->shared_wavefronts,
                 before + weight * rf_count_sectors(addresses.of, reading.mask, width).lines);
}

uint64_t rf_confine_run(const rf_execution *e, uint64_t address, uint64_t taint, uint32_t bytes) {
    rf_lanes lanes = {.taint = taint & rf_both_taints(e->mask)};
    for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++)
        lanes.of[lane] = address;
    confine(e, RF_GLOBAL, &lanes, bytes);
    return lanes.of[__builtin_ctz(e->mask)];
}

void rf_access_memory(const rf_execution *e) {
    const rf_instruction *instruction = e->instruction;
    if (rf_is_copy(instruction)) {
        (instruction->opcode == RF_OP_COPY ? copy : rf_copy_in_bulk)(e);
        return;
    }
    if (RF_HAS(instruction, TEXTURE)) {
        rf_access_texture(e);
        return;
    }
    if (instruction->space == RF_PARAMETER && rf_load_parameter(e))
        return;
    if (e->machine->flow->lowered[e->index].width == 0 && !e->machine->flow->needs[e->index])
        return;
    rf_lanes addresses;
    rf_execution part = *e;
    read_addresses(e, 0, &addresses);
    if (instruction->space != RF_GENERIC) {
        access_space(&part, instruction->space, &addresses);
        return;
    }
    /* The lanes of a generic access may point into different spaces. */
    for (uint32_t left = e->mask; left; left &= ~part.mask) {
        rf_space space = rf_space_at(addresses.of[__builtin_ctz(left)]);
        part.mask = 0;
        RF_EACH_LANE(lane, left) {
            if (rf_space_at(addresses.of[lane]) == space) {
                part.mask |= 1U << lane;
                addresses.of[lane] -= rf_window(space);
            }
        }
        access_space(&part, space, &addresses);
    }
}

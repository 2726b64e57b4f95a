/* What one request costs, and the records that the cache model reads. */
#include "predict/run/machine.h"

enum {
    LINES_PER_WAVEFRONT = 4, /* that L1 looks up in a cycle */
    WIDEST_BANKED = 16,
    MOST_CONFLICTS = 1024,
};

/* The most lanes with one address, and how many addresses there are. */
static uint32_t most_alike(const uint64_t *addresses, uint32_t mask, uint32_t *distinct) {
    uint32_t most = 0;
    for (*distinct = 0; mask; ++*distinct) {
        uint64_t address = addresses[__builtin_ctz(mask)];
        uint32_t alike = 0;
        RF_EACH_LANE(lane, mask) {
            alike |= (uint32_t)(addresses[lane] == address) << lane;
        }
        mask &= ~alike;
        most =
            (uint32_t)__builtin_popcount(alike) > most ? (uint32_t)__builtin_popcount(alike) : most;
    }
    return most;
}

/* Lanes that update one address take turns, unless ptxas has combined their integers first. */
static uint32_t atomic_turns(const rf_execution *e, const uint64_t *addresses) {
    uint32_t distinct;
    uint32_t most = most_alike(addresses, e->mask, &distinct);
    e->machine->work += distinct / 2.0;
    bool counts = RF_HAS(e->instruction, ADD) && !rf_is_real(e->instruction->type);
    const rf_program *program = e->machine->program;
    bool by_one = program->values.items[rf_input(program, e->instruction, 1)].bits == 1;
    uint64_t reduced =
        RF_SUFFIX(MIN) | RF_SUFFIX(MAX) | RF_SUFFIX(AND) | RF_SUFFIX(OR) | RF_SUFFIX(XOR);
    bool combines =
        counts || (e->instruction->suffixes & reduced && e->instruction->type.bits == 32);
    bool increments = counts && by_one && e->instruction->space == RF_SHARED;
    return (combines && distinct == 1) || increments ? 1 : most;
}

static void add_touch(rf_machine *machine, size_t first, uint64_t address, uint32_t width) {
    uint64_t sector = address / RF_SECTOR_BYTES * RF_SECTOR_BYTES;
    uint32_t bytes = (uint32_t)(rf_low_bits(width) << address % RF_SECTOR_BYTES);
    for (size_t i = machine->touches.count; i-- > first;) {
        if (machine->touches.items[i].address == sector) {
            machine->touches.items[i].bytes |= bytes;
            return;
        }
    }
    machine->touches.items[machine->touches.count++] =
        (rf_touch){sector, (uint32_t)machine->requests.count - 1, bytes};
}

/* The warp's clock moves on only at the end of each basic block. */
static double clock_at(const rf_execution *e) {
    uint32_t block = e->machine->flow->block_of[e->index];
    rf_span code = e->machine->flow->blocks[block].code;
    return e->warp->clock + (double)e->machine->block_issue[block] * (e->index - code.first) /
                                (code.end - code.first);
}

/* Starts a request, with room for so many touches. False if it is not to be recorded. */
static bool begin_request(const rf_execution *e, size_t touches) {
    rf_machine *machine = e->machine;
    if (machine->touches.count >= RF_MACHINE_MAX_TOUCHES)
        return false;
    bool room = rf_grow(&machine->touches.items, &machine->touches.capacity,
                        machine->touches.count + touches, sizeof(rf_touch));
    rf_request *request = room ? rf_push(&machine->requests) : NULL;
    if (request)
        *request = (rf_request){e->index, e->warp->index, clock_at(e), (float)e->warp->weight};
    machine->out_of_memory |= !request;
    return request != NULL;
}

static void record(const rf_execution *e, const uint64_t *addresses, uint32_t width) {
    rf_machine *machine = e->machine;
    size_t first = machine->touches.count;
    if (!begin_request(e, RF_WARP_SIZE))
        return;
    RF_EACH_LANE(lane, e->mask) {
        add_touch(machine, first, addresses[lane] & ~(uint64_t)(width - 1), width);
    }
    machine->work += 4 + (double)(machine->touches.count - first);
}

/* Adds a sector to the last note, looking for its line among those from `first` on. */
static void trace_sector(rf_machine *machine, size_t first, uint64_t address) {
    uint64_t number = address / RF_LINE_BYTES;
    size_t at = machine->lines.count;
    while (at > first && machine->lines.items[at - 1].number != number)
        at--;
    if (at == first) {
        if (!rf_push(&machine->lines)) {
            machine->out_of_memory = true;
            return;
        }
        at = machine->lines.count;
        machine->lines.items[at - 1].number = number;
        machine->notes.items[machine->notes.count - 1].lines.end = (uint32_t)at;
        machine->work++;
    }
    machine->lines.items[at - 1].sectors |= 1U << address % RF_LINE_BYTES / RF_SECTOR_BYTES;
}

static void trace(const rf_execution *e, const uint64_t *addresses) {
    size_t first = e->machine->lines.count;
    uint64_t last = UINT64_MAX;
    if (!rf_note_execution(e))
        return;
    RF_EACH_LANE(lane, e->mask) {
        if (addresses[lane] / RF_SECTOR_BYTES != last)
            trace_sector(e->machine, first, addresses[lane]);
        last = addresses[lane] / RF_SECTOR_BYTES;
    }
    e->machine->work += 3;
}

static void locate(const rf_execution *e, const uint64_t *addresses) {
    rf_anchor_point *anchor = &e->machine->anchors[e->index];
    if (anchor->reached || e->warp->index != e->machine->anchor_warp)
        return;
    if (anchor->lane ==
        RF_NONE) { /* the middle one, which the grid's edges are least likely to idle */
        uint32_t lanes = e->mask;
        for (int before = __builtin_popcount(lanes) / 2; before > 0; before--)
            lanes &= lanes - 1;
        anchor->lane = (uint32_t)__builtin_ctz(lanes);
    }
    anchor->reached = true;
    anchor->address = rf_lane_active(e->mask, anchor->lane) ? addresses[anchor->lane] : 0;
    e->machine->anchors_left--;
}

static void request_l1(const rf_execution *e, const uint64_t *addresses, uint32_t width,
                       bool local) {
    double weight;
    rf_counts *counts = rf_counts_of(e, &weight);
    if (e->machine->purpose == RF_TO_TOUCH)
        record(e, addresses, width);
    if (e->machine->purpose == RF_TO_TRACE)
        trace(e, addresses);
    if (!counts)
        return;
    rf_sector_count sectors = rf_count_sectors(addresses, e->mask, width);
    /* L1 keeps its data in the banks of shared memory, and conflicts in the same way. */
    uint32_t banked = width < WIDEST_BANKED ? width : WIDEST_BANKED;
    uint32_t wavefronts = rf_count_banks(addresses, e->mask, banked, ROOF_ACCESS_LOAD).wavefronts;
    uint32_t lookups = (sectors.lines + LINES_PER_WAVEFRONT - 1) / LINES_PER_WAVEFRONT;
    *(local ? &counts->local_requests : &counts->requests) += weight;
    *(local ? &counts->local_sectors : &counts->sectors) += weight * sectors.sectors;
    /* As in Nsight Compute, lanes that share an address each count their bytes towards the ideal.
     */
    double asked = width * (double)__builtin_popcount(e->mask);
    double ideal = RF_HAS(e->instruction, TEXTURE) ? INFINITY : ceil(asked / RF_SECTOR_BYTES);
    counts->ideal_sectors += local ? 0 : weight * fmin(ideal, sectors.sectors);
    counts->bytes += weight * asked;
    counts->l1_wavefronts += weight * (wavefronts > lookups ? wavefronts : lookups);
    if (rf_is_atomic(e->instruction))
        counts->replays += weight * (atomic_turns(e, addresses) - 1);
    e->machine->effort += e->warp->weight * sectors.sectors;
    e->machine->work += 6;
}

void rf_request_global(const rf_execution *e, const uint64_t *addresses, uint32_t width) {
    if (e->machine->purpose == RF_TO_LOCATE)
        locate(e, addresses);
    else
        request_l1(e, addresses, width, false);
}

static void record_run(const rf_execution *e, uint64_t address, uint64_t end) {
    rf_machine *machine = e->machine;
    if (!begin_request(e, (size_t)(end - address) / RF_SECTOR_BYTES + 2))
        return;
    for (uint64_t next; address < end; address = next) {
        next = (address | (RF_SECTOR_BYTES - 1)) + 1;
        add_touch(machine, machine->touches.count, address,
                  (uint32_t)((next < end ? next : end) - address));
        machine->work++;
    }
}

/* It counts as the requests of 16 bytes a lane that would move the same bytes. */
void rf_request_run(const rf_execution *e, uint64_t address, uint32_t bytes) {
    rf_machine *machine = e->machine;
    address &= rf_low_bits(63);
    uint64_t first = address / RF_SECTOR_BYTES, last = (address + bytes - 1) / RF_SECTOR_BYTES;
    rf_anchor_point *anchor = &machine->anchors[e->index];
    machine->work += 0.25;
    if (machine->purpose == RF_TO_LOCATE && !anchor->reached &&
        e->warp->index == machine->anchor_warp) {
        *anchor = (rf_anchor_point){address, 0, true};
        machine->anchors_left--;
    }
    if (machine->purpose == RF_TO_TOUCH)
        record_run(e, address, address + bytes);
    for (uint64_t s = first;
         machine->purpose == RF_TO_TRACE && !machine->out_of_memory && s <= last; s++)
        trace_sector(machine, machine->lines.count - (s > first), s * RF_SECTOR_BYTES);
    double weight;
    rf_counts *counts = rf_counts_of(e, &weight);
    if (!counts)
        return;
    counts->requests += weight * bytes / (RF_WARP_SIZE * WIDEST_BANKED);
    counts->sectors += weight * (double)(last - first + 1);
    counts->ideal_sectors += weight * (double)(last - first + 1);
    counts->bytes += weight * bytes;
    machine->effort += e->warp->weight * (double)(last - first + 1);
}

/* The lanes' local memories are interleaved, so the same offset in each is one coalesced access.
 * Together they are a buffer after the last. */
void rf_request_local(const rf_execution *e, const uint64_t *addresses, uint32_t width) {
    const rf_machine *machine = e->machine;
    uint64_t unit = width < RF_BANK_BYTES ? RF_BANK_BYTES : width;
    uint64_t frame = (machine->program->local_bytes / WIDEST_BANKED + 1) * WIDEST_BANKED;
    uint64_t base = rf_buffer_base(machine->launch.arguments->buffers.count) +
                    e->warp->index * frame * RF_WARP_SIZE;
    uint64_t interleaved[RF_WARP_SIZE];
    for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++)
        interleaved[lane] =
            base + ((addresses[lane] - RF_LOCAL_START) / unit * RF_WARP_SIZE + lane) * unit;
    request_l1(e, interleaved, width, true);
}

void rf_request_shared(const rf_execution *e, const uint64_t *addresses, uint32_t width) {
    double weight;
    rf_counts *counts = rf_counts_of(e, &weight);
    if (!counts)
        return;
    rf_opcode opcode = e->instruction->opcode;
    roof_access_kind kind = opcode == RF_OP_LD         ? ROOF_ACCESS_LOAD
                            : opcode == RF_OP_LDMATRIX ? ROOF_ACCESS_LDMATRIX
                                                       : ROOF_ACCESS_STORE;
    rf_bank_count banks =
        rf_count_banks(addresses, e->mask, width < WIDEST_BANKED ? width : WIDEST_BANKED, kind);
    if (banks.wavefronts > banks.ideal_wavefronts &&
        counts->shared_wavefronts == counts->shared_ideal_wavefronts &&
        e->machine->conflicts.count < MOST_CONFLICTS) {
        rf_conflict *conflict = rf_push(&e->machine->conflicts);
        e->machine->out_of_memory |= !conflict;
        if (conflict) {
            *conflict = (rf_conflict){e->index, e->mask,
                                      width < WIDEST_BANKED ? width : WIDEST_BANKED, kind};
            memcpy(conflict->addresses, addresses, sizeof conflict->addresses);
        }
    }
    counts->shared_requests += weight;
    counts->shared_wavefronts += weight * banks.wavefronts;
    counts->shared_ideal_wavefronts += weight * banks.ideal_wavefronts;
    if (rf_is_atomic(e->instruction))
        counts->replays += weight * (atomic_turns(e, addresses) - 1);
    e->machine->work += 3;
}

void rf_request_constant(const rf_execution *e, const uint64_t *addresses) {
    double weight;
    rf_counts *counts = rf_counts_of(e, &weight);
    uint32_t distinct = 1;
    if (counts) {
        most_alike(addresses, e->mask, &distinct);
        counts->replays += weight * (distinct - 1);
    }
    e->machine->work += distinct;
}

/* Groups the global accesses into streams, and finds how far each stream moves in the blocks around
 * the typical one. One lane of one warp is enough to tell, whatever the map from blocks to data. */
#include "predict/run/sample.h"

enum {
    LOCATING = 400000, /* steps */
    MOST_LOCATING = 2000000,
    CHECKS = 24,          /* blocks in which shifts must be as the slopes say */
    WANTED_WINDOW = 1024, /* blocks */
    MOST_WINDOW = 20000,
    PROBES = 6,
};

typedef struct locator {
    rf_sample *sample;
    rf_machine *machine;
    uint64_t *origins;    /* by instruction: its anchor in the typical block, or 0 */
    uint64_t *signatures; /* by instruction: a hash of how it moves */
    uint32_t *watched, watched_count;
    roof_error *error;
    uint64_t slopes[RF_MAX_STREAMS][3]; /* bytes for each block along each axis */
} locator;

static roof_status locate(locator *l, uint64_t block) {
    rf_machine *machine = l->machine;
    for (uint32_t i = 0; i < l->watched_count; i++) {
        machine->anchors[l->watched[i]].reached = false;
        machine->anchors[l->watched[i]].address = 0;
    }
    machine->anchors_left = l->watched_count;
    machine->work += 4 + l->watched_count / 4.0;
    return rf_machine_run(machine, rf_block_at(machine->launch.grid, block), l->error);
}

/* Lists the instructions that the typical block's busiest warp sends to L1. */
static void choose_warp(locator *l) {
    rf_machine *machine = l->machine;
    uint32_t counts[RF_WARP_SIZE] = {0};
    for (size_t i = 0; i < machine->requests.count; i++) {
        rf_request request = machine->requests.items[i];
        uint64_t *seen = &l->signatures[request.instruction];
        counts[request.warp] += !(*seen >> request.warp & 1);
        *seen |= UINT64_C(1) << request.warp;
    }
    machine->anchor_warp = 0;
    for (uint32_t warp = 1; warp < machine->warp_count; warp++)
        if (counts[warp] > counts[machine->anchor_warp])
            machine->anchor_warp = warp;
    for (uint32_t i = 0; i < machine->program->code.count; i++) {
        machine->anchors[i] = (rf_anchor_point){.lane = RF_NONE, .reached = true};
        if (l->signatures[i] >> machine->anchor_warp & 1 && machine->tally.counts[i].requests > 0)
            l->watched[l->watched_count++] = i;
        l->signatures[i] = 0;
    }
}

static roof_status probe(locator *l, uint64_t typical) {
    roof_shape grid = l->machine->launch.grid;
    uint64_t blocks = (uint64_t)grid.x * grid.y * grid.z;
    const uint64_t steps[PROBES] = {0,          1,         grid.x, (uint64_t)grid.x * grid.y,
                                    blocks / 7, blocks / 3};
    double start = l->machine->work;
    for (size_t p = 0;
         p < PROBES && l->machine->work - start < rf_allowed(l->machine, MOST_LOCATING); p++) {
        RF_TRY(locate(l, (typical + steps[p]) % blocks));
        for (uint32_t i = 0; i < l->watched_count; i++) {
            uint32_t at = l->watched[i];
            uint64_t address = l->machine->anchors[at].address;
            l->origins[at] = p == 0 ? address : l->origins[at];
            l->signatures[at] =
                rf_scramble(l->signatures[at] + (address ? address - l->origins[at] : 1));
        }
    }
    return ROOF_OK;
}

static uint8_t stream_for(rf_sample *sample, rf_access_stream wanted, bool any_movement) {
    for (uint32_t s = 1; s < sample->stream_count; s++) {
        const rf_access_stream *stream = &sample->streams[s];
        bool fits = stream->kind == wanted.kind && stream->signature == wanted.signature;
        if (stream->buffer == wanted.buffer &&
            (fits || (any_movement && stream->kind == RF_SHIFTED)))
            return (uint8_t)s;
    }
    if (sample->stream_count == RF_MAX_STREAMS)
        return 0;
    sample->streams[sample->stream_count] = wanted;
    return (uint8_t)sample->stream_count++;
}

static bool is_scattered(const rf_machine *machine, uint32_t instruction) {
    return machine->launch.fill == RF_FILL_SCATTERED &&
           machine->doubts[instruction] & RF_LOADED_ADDRESS;
}

/* An instruction with no anchor moves with another that uses the same buffer. */
static void group(locator *l) {
    rf_sample *sample = l->sample;
    const rf_machine *machine = l->machine;
    for (uint32_t i = 0; i < l->watched_count; i++) {
        uint32_t at = l->watched[i];
        rf_access_stream stream = {RF_SHIFTED, rf_buffer_at(l->origins[at]), l->signatures[at], at};
        if (l->origins[at] && !is_scattered(machine, at))
            sample->stream_of[at] = stream_for(sample, stream, false);
    }
    for (size_t i = 0; i < machine->touches.count; i++) {
        rf_touch touch = machine->touches.items[i];
        uint32_t at = machine->requests.items[touch.request].instruction;
        bool scattered = is_scattered(machine, at) && machine->tally.counts[at].requests > 0;
        rf_access_stream stream = {scattered ? RF_SCATTERED : RF_PRIVATE,
                                   rf_buffer_at(touch.address)};
        if (sample->stream_of[at] == 0)
            sample->stream_of[at] = stream_for(sample, stream, !scattered);
    }
}

static int compare_shifts(const void *left, const void *right) {
    const rf_shift *a = left;
    const rf_shift *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (int32_t)a->block < (int32_t)b->block ? -1 : a->block != b->block;
}

static roof_status add_block(locator *l, uint64_t block, uint64_t typical) {
    RF_TRY(locate(l, block));
    for (uint32_t s = 0; s < l->sample->stream_count; s++) {
        rf_access_stream *stream = &l->sample->streams[s];
        uint64_t address = stream->shifts ? l->machine->anchors[stream->leader].address : 0;
        if (address && rf_buffer_at(address) == stream->buffer)
            stream->shifts[stream->shift_count++] = (rf_shift){
                (int64_t)(address - l->origins[stream->leader]), (uint32_t)(block - typical)};
    }
    return ROOF_OK;
}

/* Grows the window both ways until its allowance is spent. */
static roof_status grow_window(locator *l, uint64_t typical, uint64_t most, uint64_t window[2]) {
    roof_shape grid = l->machine->launch.grid;
    uint64_t blocks = (uint64_t)grid.x * grid.y * grid.z;
    uint64_t first = typical;
    uint64_t end = typical;
    double start = l->machine->work;
    do {
        bool back = first > 0 && (end == blocks || end - typical > typical - first);
        RF_TRY(add_block(l, back ? --first : end++, typical));
    } while (end - first < most &&
             l->machine->work - start < (end - first < WANTED_WINDOW
                                             ? rf_allowed(l->machine, MOST_LOCATING)
                                             : rf_allowed(l->machine, LOCATING)));
    window[0] = first;
    window[1] = end;
    return ROOF_OK;
}

static uint64_t sloped_shift(const locator *l, uint32_t stream, roof_shape at) {
    roof_shape from = l->sample->typical;
    const uint64_t *slopes = l->slopes[stream];
    return slopes[0] * ((uint64_t)at.x - from.x) + slopes[1] * ((uint64_t)at.y - from.y) +
           slopes[2] * ((uint64_t)at.z - from.z);
}

static roof_status measure_slopes(locator *l, uint64_t typical) {
    roof_shape grid = l->machine->launch.grid;
    roof_shape at = l->sample->typical;
    const uint64_t strides[] = {1, grid.x, (uint64_t)grid.x * grid.y};
    const uint32_t places[] = {at.x, at.y, at.z};
    const uint32_t extents[] = {grid.x, grid.y, grid.z};
    for (size_t axis = 0; axis < 3; axis++) {
        uint64_t way =
            places[axis] > extents[axis] / 2 || places[axis] + 1 == extents[axis] ? UINT64_MAX : 1;
        if (extents[axis] > 1)
            RF_TRY(locate(l, typical + way * strides[axis]));
        for (uint32_t s = 0; extents[axis] > 1 && s < l->sample->stream_count; s++) {
            uint32_t leader = l->sample->streams[s].leader;
            l->slopes[s][axis] = way * (l->machine->anchors[leader].address - l->origins[leader]);
        }
    }
    return ROOF_OK;
}

/* Most kernels move each stream by a fixed amount along each axis of the grid. If blocks all over
 * the window bear that out, it is filled without running the others. */
static roof_status extend_slopes(locator *l, uint64_t typical, const uint64_t window[2],
                                 bool *holds) {
    rf_sample *sample = l->sample;
    roof_shape grid = l->machine->launch.grid;
    double start = l->machine->work;
    RF_TRY(measure_slopes(l, typical));
    uint32_t idle = 0;
    *holds = true;
    for (uint32_t i = 0;
         i < CHECKS && *holds && l->machine->work - start < rf_allowed(l->machine, MOST_LOCATING);
         i++) {
        uint64_t block = window[0] + rf_scramble(i + 1) % (window[1] - window[0]);
        RF_TRY(locate(l, block));
        for (uint32_t s = 0; s < sample->stream_count; s++) {
            uint32_t leader = sample->streams[s].leader;
            uint64_t address = l->machine->anchors[leader].address;
            if (sample->streams[s].shifts && address)
                *holds &=
                    address - l->origins[leader] == sloped_shift(l, s, rf_block_at(grid, block));
            idle += sample->streams[s].shifts && !address;
        }
    }
    *holds &= 4 * idle <= CHECKS * l->watched_count;
    for (uint64_t block = window[0]; *holds && block < window[1]; block++) {
        roof_shape at = rf_block_at(grid, block);
        for (uint32_t s = 0; s < sample->stream_count; s++)
            if (sample->streams[s].shifts)
                sample->streams[s].shifts[sample->streams[s].shift_count++] =
                    (rf_shift){(int64_t)sloped_shift(l, s, at), (uint32_t)(block - typical)};
    }
    return ROOF_OK;
}

static roof_status fill_window(locator *l, uint64_t typical, uint64_t most) {
    rf_sample *sample = l->sample;
    roof_shape grid = l->machine->launch.grid;
    uint64_t latest = (uint64_t)grid.x * grid.y * grid.z - most;
    uint64_t centred = typical > most / 2 ? typical - most / 2 : 0;
    uint64_t window[2] = {centred < latest ? centred : latest};
    window[1] = window[0] + most;
    bool sloped = false;
    if (most > CHECKS)
        RF_TRY(extend_slopes(l, typical, window, &sloped));
    if (!sloped)
        RF_TRY(grow_window(l, typical, most, window));
    uint64_t first = window[0];
    uint64_t end = window[1];
    sample->sloped = sloped;
    sample->window_first = first;
    sample->window_count = (uint32_t)(end - first);
    sample->typical_index = (uint32_t)(typical - first);
    for (rf_access_stream *stream = sample->streams;
         stream < sample->streams + sample->stream_count; stream++) {
        if (!rf_sort(stream->shifts, stream->shift_count, sizeof(rf_shift), compare_shifts))
            return rf_fail_memory(l->error);
        for (uint32_t i = 0; i < stream->shift_count; i++)
            stream->shifts[i].block += sample->typical_index;
    }
    return ROOF_OK;
}

roof_status rf_sample_shifts(rf_sample *sample, roof_error *error) {
    rf_machine *machine = &sample->machine;
    size_t count = machine->program->code.count;
    locator l = {sample,
                 machine,
                 rf_arena_new(&machine->arena, uint64_t, count),
                 rf_arena_new(&machine->arena, uint64_t, count),
                 rf_arena_new(&machine->arena, uint32_t, count),
                 0,
                 error};
    sample->stream_of = rf_arena_new(&machine->arena, uint8_t, count);
    if (machine->arena.failed)
        return rf_fail_memory(error);
    machine->purpose = RF_TO_LOCATE;
    machine->keep = RF_FEWEST_KEPT;
    machine->hurry_at = 0;
    sample->stream_count = 1;
    uint64_t typical = rf_block_index(machine->launch.grid, sample->typical);
    choose_warp(&l);
    RF_TRY(probe(&l, typical));
    group(&l);
    for (uint32_t i = 0; i < l.watched_count; i++)
        machine->anchors[l.watched[i]].reached = true;
    l.watched_count = 0;
    uint64_t most = (uint64_t)fmin(sample->blocks, MOST_WINDOW);
    for (rf_access_stream *stream = sample->streams;
         stream < sample->streams + sample->stream_count; stream++) {
        if (stream->kind != RF_SHIFTED)
            continue;
        l.watched[l.watched_count++] = stream->leader;
        stream->shifts = rf_arena_new(&machine->arena, rf_shift, most);
    }
    if (machine->arena.failed)
        return rf_fail_memory(error);
    return fill_window(&l, typical, most);
}

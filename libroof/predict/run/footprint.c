/* The sectors that the typical block touches, put in order for the cache model. */
#include "predict/run/sample.h"

enum {
    TOUCHING = 500000, /* steps */

    DIGIT_BITS = 11,
};

typedef struct keyed {
    uint64_t key;
    rf_touch touch;
} keyed;

/* A stable radix sort, which passes over the digits that all keys share. Returns the array that
 * holds the result. */
static keyed *sort_by_key(keyed *items, keyed *spare, size_t count) {
    uint64_t varying = 0;
    for (size_t i = 0; i < count; i++)
        varying |= items[i].key ^ items[0].key;
    while (varying) {
        int shift = __builtin_ctzll(varying);
        uint64_t digit = rf_low_bits(DIGIT_BITS);
        uint32_t starts[(1 << DIGIT_BITS) + 1] = {0};
        for (size_t i = 0; i < count; i++)
            starts[(items[i].key >> shift & digit) + 1]++;
        for (size_t i = 1; i < RF_COUNT(starts); i++)
            starts[i] += starts[i - 1];
        for (size_t i = 0; i < count; i++)
            spare[starts[items[i].key >> shift & digit]++] = items[i];
        keyed *sorted = spare;
        spare = items;
        items = sorted;
        varying &= ~(digit << shift);
    }
    return items;
}

static uint8_t stream_of(const rf_sample *sample, rf_touch touch) {
    return sample->stream_of[sample->machine.requests.items[touch.request].instruction];
}

static bool sort_touches(rf_sample *sample) {
    rf_machine *machine = &sample->machine;
    size_t count = machine->touches.count;
    keyed *space = malloc((2 * count + 1) * sizeof *space);
    if (!space)
        return false;
    for (size_t i = 0; i < count; i++) {
        rf_touch touch = machine->touches.items[i];
        double time = machine->requests.items[touch.request].time;
        space[i] = (keyed){(uint64_t)ldexp(time, 2 * DIGIT_BITS - 1), touch};
    }
    keyed *items = sort_by_key(space, space + count, count);
    for (size_t i = 0; i < count; i++)
        items[i].key = (uint64_t)stream_of(sample, items[i].touch) << 57 |
                       items[i].touch.address / RF_LINE_BYTES;
    items = sort_by_key(items, items == space ? space + count : space, count);
    for (size_t i = 0; i < count; i++)
        machine->touches.items[i] = items[i].touch;
    free(space);
    return true;
}

static void add_to_site(const rf_machine *machine, rf_touch touch, rf_site *site) {
    const rf_request *request = &machine->requests.items[touch.request];
    const rf_instruction *instruction = &machine->program->code.items[request->instruction];
    if (site->bytes == 0)
        *site = (rf_site){.address = touch.address,
                          .first = (float)request->time,
                          .weight = request->weight,
                          .fetched = rf_loads(instruction) || rf_is_atomic(instruction)};
    site->bytes |= touch.bytes;
    site->written |= rf_loads(instruction) ? 0 : touch.bytes;
    site->last = (float)request->time;
    if (rf_is_atomic(instruction)) {
        const rf_counts *counts = &machine->tally.counts[request->instruction];
        site->atomics += request->weight * (float)(1 + counts->replays / fmax(counts->requests, 1));
    }
}

static void find_sites(rf_sample *sample) {
    const rf_touch *touches = sample->machine.touches.items;
    uint32_t count = (uint32_t)sample->machine.touches.count;
    uint32_t sites = 0;
    for (uint32_t at = 0; at < count;) {
        uint8_t index = stream_of(sample, touches[at]);
        rf_access_stream *stream = &sample->streams[index];
        if (stream->touches.end == 0) {
            stream->touches.first = at;
            stream->sites.first = sites;
        }
        rf_site line[RF_LINE_BYTES / RF_SECTOR_BYTES] = {0};
        for (uint64_t number = touches[at].address / RF_LINE_BYTES;
             at < count && touches[at].address / RF_LINE_BYTES == number &&
             stream_of(sample, touches[at]) == index;
             at++)
            add_to_site(&sample->machine, touches[at],
                        &line[touches[at].address % RF_LINE_BYTES / RF_SECTOR_BYTES]);
        for (size_t i = 0; i < RF_COUNT(line); i++)
            if (line[i].bytes)
                sample->sites[sites++] = line[i];
        stream->touches.end = at;
        stream->sites.end = sites;
    }
}

roof_status rf_sample_footprint(rf_sample *sample, roof_error *error) {
    rf_machine *machine = &sample->machine;
    rf_sample_allow(sample, RF_TO_TOUCH, sample->blocks, rf_allowed(machine, TOUCHING),
                    RF_FEWEST_KEPT);
    RF_TRY(rf_machine_run(machine, sample->typical, error));
    double longest = 1;
    for (uint32_t i = 0; i < machine->warp_count; i++)
        longest = fmax(longest, machine->warps[i].clock);
    for (size_t i = 0; i < machine->requests.count; i++)
        machine->requests.items[i].time = fmin(machine->requests.items[i].time / longest, 1);
    sample->simultaneous = (float)(RF_SIMULTANEOUS / longest);
    RF_TRY(rf_sample_shifts(sample, error));
    sample->sites = rf_arena_new(&machine->arena, rf_site, machine->touches.count + 1);
    if (!sample->sites || !sort_touches(sample))
        return rf_fail_memory(error);
    find_sites(sample);
    return ROOF_OK;
}

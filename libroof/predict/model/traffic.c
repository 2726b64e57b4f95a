/* The bytes at L1, L2 and DRAM. Reuse within the typical block is known for every touch, and reuse
 * between blocks from a sample of its sectors. */
#include "predict/model/reuse.h"

enum { SECTORS_PER_LINE = RF_LINE_BYTES / RF_SECTOR_BYTES };

/* The times since a touch's line and sector were last used, and since the sector was first. */
typedef struct history {
    float line, sector, filled;
    bool merged; /* a store that L1 sends on together with the one before */
} history;

typedef struct stream_model {
    rf_sharing sharing;
    rf_gaps rereads; /* within the block */

    rf_gaps reuses; /* likewise, of any kind */
    double touches, launch_touches;
    double cold;          /* the chance that a block's first use of a sector misses L1 */
    double far;           /* and that it then waits for DRAM */
    double read, written; /* DRAM bytes for each touch */
} stream_model;

typedef struct request_model {
    float past_l1, past_l2;
    uint32_t burst; /* the same for a run of one warp's stores; 0 for other requests */
    uint64_t line;  /* the last that it sent to L2 */
} request_model;

typedef struct sums {
    double touches, requests, l2_sectors, l2_requests, past_l1, past_l2;
} sums;

typedef struct cache_model {
    const rf_placement *placement;
    const rf_sample *sample;
    const rf_machine *machine;
    history *histories; /* by touch */
    stream_model *streams;
    request_model *requests;
    sums *sums; /* by instruction */
    rf_gaps lines;
    double l1_lifetime, l2_lifetime;
} cache_model;

static const rf_instruction *instruction_of(const cache_model *c, rf_touch touch) {
    return &c->machine->program->code.items[c->machine->requests.items[touch.request].instruction];
}

static bool skips_l1(const rf_instruction *instruction) {
    return RF_HAS(instruction, SKIPS_L1) || rf_is_atomic(instruction) ||
           instruction->opcode == RF_OP_BULK_COPY;
}

static void find_histories(cache_model *c, const rf_stream *stream, stream_model *model) {
    double last_line = 0;
    double last[SECTORS_PER_LINE] = {0};
    double filled[SECTORS_PER_LINE] = {0};
    uint32_t bursts[SECTORS_PER_LINE] = {0};

    const rf_touch *touches = c->machine->touches.items;
    for (uint32_t i = stream->touches.first; i < stream->touches.end; i++) {
        const rf_request *request = &c->machine->requests.items[touches[i].request];
        size_t sector = touches[i].address % RF_LINE_BYTES / RF_SECTOR_BYTES;
        if (i == stream->touches.first ||
            (touches[i].address ^ touches[i - 1].address) >= RF_LINE_BYTES)
            last_line = last[0] = last[1] = last[2] = last[3] = -INFINITY;
        if (isinf(last[sector]))
            filled[sector] = request->time;
        history h = {(float)fabs(request->time - last_line),
                     (float)fabs(request->time - last[sector]),
                     (float)(request->time - filled[sector])};
        uint32_t burst = c->requests[touches[i].request].burst;
        h.merged = burst > 0 && burst == bursts[sector] && h.sector < c->sample->moment;
        bursts[sector] = burst;
        c->histories[i] = h;

        last_line = last[sector] = request->time;
        model->touches += request->weight;
        const rf_instruction *instruction = instruction_of(c, touches[i]);
        if (h.line > 0 && !skips_l1(instruction))
            rf_gaps_add(&c->lines, h.line, request->weight * RF_LINE_BYTES);
        if (h.sector > 0 && !isinf(h.sector))
            rf_gaps_add(rf_loads(instruction) ? &model->rereads : &model->reuses, h.sector,
                        request->weight * RF_SECTOR_BYTES);
    }
}

static void find_bursts(cache_model *c) {
    const rf_request *requests = c->machine->requests.items;
    for (uint32_t i = 0; i < c->machine->requests.count; i++) {
        if (c->machine->program->code.items[requests[i].instruction].opcode != RF_OP_ST)
            continue;
        bool continues =
            i > 0 && c->requests[i - 1].burst > 0 && requests[i - 1].warp == requests[i].warp;
        c->requests[i].burst = continues ? c->requests[i - 1].burst : i + 1;
    }
}

/* How many of `uses` random uses of `items` miss a cache that holds `room` of them. */
static double random_misses(double uses, double items, double room) {
    return fmax(-items * expm1(-uses / items), uses * (1 - room / items));
}

static double range_of(const cache_model *c, const rf_stream *stream) {
    const rf_site *sites = c->sample->sites;
    double count = stream->sites.end - stream->sites.first;
    double span =
        (double)(sites[stream->sites.end - 1].address - sites[stream->sites.first].address);
    const rf_arguments *arguments = c->machine->launch.arguments;
    double size = stream->buffer < arguments->buffers.count
                      ? (double)arguments->buffers.items[stream->buffer].bytes
                      : 0;
    /* Fewer samples than sectors tell little of the range, unless they lie side by side. */
    bool fills = span < 2 * count * RF_SECTOR_BYTES &&
                 c->streams[stream - c->sample->streams].touches > 2 * count;
    return size > 0 && !fills ? size : span + RF_SECTOR_BYTES;
}

static void model_scattered(const cache_model *c, const rf_stream *stream, stream_model *model) {
    const rf_placement *placement = c->placement;
    double range = range_of(c, stream);
    double room = rf_ceiling_of(placement, RF_L2_USABLE_SIZE);
    double read = rf_gaps_missed(&model->sharing.reads, INFINITY) * c->sample->blocks;
    double written = rf_gaps_missed(&model->sharing.writes, INFINITY) * c->sample->blocks;
    double sectors = 0;
    double atomics = 0;
    for (uint32_t i = stream->sites.first; i < stream->sites.end; i++) {
        sectors += c->sample->sites[i].weight * RF_SECTOR_BYTES;
        atomics += c->sample->sites[i].atomics;
    }
    double on_sm = sectors * fmax(c->sample->blocks / placement->device->sms, 1);
    model->cold = on_sm > sectors ? random_misses(on_sm, range, placement->l1_size) / on_sm : 1;
    model->far = read > 0 ? random_misses(read, range, room) / read : 0;
    model->read = model->far * read / c->sample->blocks;
    model->written = random_misses(written, range, room) / c->sample->blocks;
    model->sharing.own = fmin(1, range / (sectors * placement->concurrent));
    model->sharing.hottest = atomics * c->sample->blocks * fmin(RF_LINE_BYTES / range, 1);
}

static void model_stream(const cache_model *c, const rf_stream *stream, stream_model *model) {
    const rf_placement *placement = c->placement;
    const rf_sharing *sharing = &model->sharing;
    if (stream->kind == RF_SCATTERED) {
        model_scattered(c, stream, model);
    } else {
        double waves = c->sample->blocks / placement->concurrent;
        double neighbours = placement->resident * fmin(fmax(c->l1_lifetime, 1), waves) - 1;
        model->cold = 1 / (1 + sharing->crowd * sharing->crowd * neighbours);
        model->read = rf_gaps_missed(&sharing->reads, c->l2_lifetime);
        model->written = rf_gaps_missed(&sharing->writes, c->l2_lifetime);
        model->far = sharing->arrivals > 0 ? fmin(model->read / sharing->arrivals, 1) : 0;
    }
    /* A sector that is evicted half written is completed from DRAM, and written again later. */
    double rewritten = sharing->own * rf_gaps_missed(&model->reuses, c->l2_lifetime);
    model->read += rewritten + sharing->own * rf_gaps_missed(&model->rereads, c->l2_lifetime);
    model->written += rewritten;
    model->read /= model->touches;
    model->written /= model->touches;
}

static void add_touch(cache_model *c, const stream_model *model, uint32_t index) {
    rf_touch touch = c->machine->touches.items[index];
    const rf_request *request = &c->machine->requests.items[touch.request];
    const rf_instruction *instruction = instruction_of(c, touch);
    history h = c->histories[index];
    bool first = isinf(h.sector);
    double miss = !rf_loads(instruction) || skips_l1(instruction) ? !h.merged
                  : first                                         ? model->cold
                          : rf_miss_chance(h.sector, c->l1_lifetime) * model->cold;
    double far = first ? model->far : rf_miss_chance(h.sector, c->l2_lifetime);
    request_model *sent = &c->requests[touch.request];
    sums *sum = &c->sums[request->instruction];
    sum->touches += request->weight;
    sum->l2_sectors += request->weight * miss;
    if (miss > 1e-3 && sent->line != touch.address / RF_LINE_BYTES) {
        sent->line = touch.address / RF_LINE_BYTES;
        sum->l2_requests += request->weight * miss;
    }
    /* A hit on a sector that is still on its way waits as long as the miss. */
    if (h.filled < fmin(c->sample->moment, 0.5)) {
        miss = fmax(miss, model->cold);
        far = model->far;
    }
    /* Among scattered sectors it takes just one to hold the request up. */
    bool independent = c->sample->streams[model - c->streams].kind == RF_SCATTERED;
    float chances[] = {(float)miss, (float)(miss * far)};
    float *past[] = {&sent->past_l1, &sent->past_l2};
    for (size_t i = 0; i < 2; i++)
        *past[i] =
            independent ? 1 - (1 - *past[i]) * (1 - chances[i]) : fmaxf(*past[i], chances[i]);
}

static bool model_caches(cache_model *c) {
    const rf_sample *sample = c->sample;
    rf_gaps held = {0};
    find_bursts(c);
    for (uint32_t s = 0; s < sample->stream_count; s++) {
        stream_model *model = &c->streams[s];
        find_histories(c, &sample->streams[s], model);
        if (!rf_find_sharing(c->placement, &sample->streams[s], &model->sharing))
            return false;
        double scale = 1;
        if (sample->streams[s].kind == RF_SCATTERED && model->touches > 0) {
            model_scattered(c, &sample->streams[s], model);
            scale = model->far;
        }
        rf_gaps_merge(&held, &model->sharing.held, scale);
        rf_gaps_merge(&held, &model->rereads, model->sharing.own);
        rf_gaps_merge(&held, &model->reuses, model->sharing.own);
    }
    c->l1_lifetime = rf_gaps_lifetime(&c->lines, c->placement->l1_size / c->placement->resident);
    c->l2_lifetime = rf_gaps_lifetime(&held, rf_ceiling_of(c->placement, RF_L2_USABLE_SIZE) /
                                                 c->placement->concurrent);
    for (uint32_t s = 0; s < sample->stream_count; s++) {
        const rf_stream *stream = &sample->streams[s];
        if (c->streams[s].touches > 0)
            model_stream(c, stream, &c->streams[s]);
        for (uint32_t i = stream->touches.first; i < stream->touches.end; i++)
            add_touch(c, &c->streams[s], i);
    }
    for (size_t i = 0; i < c->machine->requests.count; i++) {
        const rf_request *request = &c->machine->requests.items[i];
        sums *sum = &c->sums[request->instruction];
        sum->requests += request->weight;
        sum->past_l1 += request->weight * c->requests[i].past_l1;
        sum->past_l2 += request->weight * c->requests[i].past_l2;
    }
    return true;
}

/* Barriers keep blocks in step, and reads of one line by several SMs at once are merged on the way
 * to L2. */
static double merged_share(const cache_model *c, const stream_model *model) {
    double gain = rf_ceiling_of(c->placement, RF_L2_BROADCAST_BANDWIDTH) /
                  rf_ceiling_of(c->placement, RF_L2_BANDWIDTH);
    return gain > 1 && c->machine->state_count > 1 ? pow(1 - model->sharing.own, 2) * (1 - 1 / gain)
                                                   : 0;
}

/* Scales what the typical block showed to the instruction's sectors in the whole launch. One that
 * this block did not run is taken to stream from DRAM. */
static void add_instruction(const cache_model *c, size_t index, rf_traffic *traffic) {
    const rf_counts *counts = &c->machine->tally.counts[index];
    const rf_instruction *instruction = &c->machine->program->code.items[index];
    const stream_model *model = &c->streams[c->sample->stream_of[index]];
    const sums *sum = &c->sums[index];
    double sectors = counts->sectors + counts->local_sectors;
    bool seen = sum->touches > 0;
    bool loads = rf_loads(instruction);
    rf_misses misses = {1, 1.F / SECTORS_PER_LINE, 1, 1};
    if (seen)
        misses = (rf_misses){
            (float)(sum->l2_sectors / sum->touches), (float)(sum->l2_requests / sum->touches),
            (float)(sum->past_l1 / sum->requests), (float)(sum->past_l2 / sum->requests)};
    traffic->misses[index] = misses;
    traffic->l1_bytes += counts->bytes;
    *(loads ? &traffic->l2_read_sectors : &traffic->l2_write_sectors) +=
        sectors * misses.l2_sectors;
    *(loads || rf_is_atomic(instruction) ? &traffic->l2_read_requests
                                         : &traffic->l2_write_requests) +=
        sectors * misses.l2_requests;
    if (loads && seen)
        traffic->l2_read_sectors -= sectors * misses.l2_sectors * merged_share(c, model);
    if (rf_is_atomic(instruction))
        traffic->atomic_sectors += sectors + counts->replays * (counts->requests > 0);
    double read = sectors * (seen ? model->read : loads * RF_SECTOR_BYTES);
    double written = sectors * (seen ? model->written : !loads * RF_SECTOR_BYTES);
    traffic->dram_read += read;
    traffic->dram_written += written;
    if (c->sample->streams[c->sample->stream_of[index]].kind == RF_SCATTERED) {
        /* A request for whole lines is served as a stream is, wherever they lie. */
        double lone = fmax(2 * misses.l2_requests / fmax(misses.l2_sectors, 1e-9) - 1, 0);
        double unit = loads ? c->placement->device->l2_fetch_size : RF_SECTOR_BYTES;
        traffic->scattered_read += lone * read;
        traffic->scattered_written += lone * written;
        traffic->scattered_accesses += lone * (read + written) / fmax(unit, RF_SECTOR_BYTES);
    }
    traffic->hottest = fmax(traffic->hottest, sectors > 0 ? model->sharing.hottest : 0);
}

void rf_model_traffic(const rf_placement *placement, rf_traffic *traffic, rf_arena *arena) {
    const rf_sample *sample = placement->sample;
    const rf_machine *machine = &sample->machine;
    size_t count = machine->program->code.count;
    rf_arena scratch = {0};
    cache_model c = {placement,
                     sample,
                     machine,
                     rf_arena_new(&scratch, history, machine->touches.count + 1),
                     rf_arena_new(&scratch, stream_model, sample->stream_count),
                     rf_arena_new(&scratch, request_model, machine->requests.count + 1),
                     rf_arena_new(&scratch, sums, count)};
    *traffic = (rf_traffic){.misses = rf_arena_new(arena, rf_misses, count)};
    arena->failed |= scratch.failed || !model_caches(&c);
    for (size_t i = 0; i < count && !arena->failed; i++)
        add_instruction(&c, i, traffic);
    rf_arena_free(&scratch);
    /* What is still in L2 at the end has not been written to DRAM. */
    double moved = traffic->dram_read + traffic->dram_written;
    double kept =
        moved > 0 ? fmin(RF_DIRTY_SHARE * rf_ceiling_of(placement, RF_L2_USABLE_SIZE) / moved, 1)
                  : 0;
    traffic->dram_written *= 1 - kept;
    traffic->scattered_written *= 1 - kept;
}

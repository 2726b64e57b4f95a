/* What L2 keeps, and the bytes at DRAM. All SMs share L2, so it is not simulated with one of them.
 * Reuse within the typical block is known for every touch, and reuse between blocks from a sample
 * of its sectors. */
#include "predict/model/reuse.h"
#include "roofline/dram.h"

enum { SECTORS_PER_LINE = RF_LINE_BYTES / RF_SECTOR_BYTES };

typedef struct stream_model {
    rf_sharing sharing;
    rf_gaps rereads;  /* within the block */
    rf_gaps rewrites; /* likewise, by the longest gap since the store before */
    rf_gaps lines;    /* L2 makes room for a whole line, however little of it is used */
    double touches;
    double final_uses, evicted_first; /* of lines by the block, and those that say so */
    double from_dram;     /* the chance that a block's first use of a sector waits for DRAM */
    double read, written; /* DRAM bytes for each touch */
    double ideal;         /* and if L2 kept everything */
} stream_model;

/* Weighted sums over one instruction's touches. */
typedef struct touch_sums {
    double touches, lines;
    double reuses, reuses_missed;
    double repeated; /* stores to what the same warp stored before */
} touch_sums;

typedef struct l2_model {
    const rf_placed_launch *placement;
    const rf_sample *sample;
    const rf_machine *machine;
    float *gaps; /* by touch: the time since its sector's last use */
    stream_model *streams;
    touch_sums *sums; /* by instruction */
    double lifetime;
} l2_model;

/* What the block has done with one sector so far. */
typedef struct sector_history {
    const rf_touch *last, *stored;
    double longest; /* gap since that store */
    uint32_t warps; /* that have stored to the same bytes in this pass */
} sector_history;

/* Stores that are closer than this share of a block's life are not separate passes over the data.
 */
static const double ONE_PASS = 0.25;

static void add_store(const l2_model *c, const rf_touch *touch, double gap, sector_history *history,
                      stream_model *model) {
    const rf_request *requests = c->machine->requests.items, *request = &requests[touch->request];
    const rf_touch *before = history->stored;
    if (before && history->longest > 0) {
        rf_gaps_add(&model->rewrites, history->longest, request->weight * RF_SECTOR_BYTES);
        if (touch->bytes != UINT32_MAX && gap > 0) /* the rest of it is read back */
            rf_gaps_add(&model->rereads, gap, request->weight * RF_SECTOR_BYTES);
    }
    bool plain = c->machine->program->code.items[request->instruction].opcode == RF_OP_ST;
    bool again = before && before->bytes & touch->bytes &&
                 request->time - requests[before->request].time < ONE_PASS;
    uint32_t warps = again ? history->warps : 0;
    if (plain && warps >> request->warp & 1)
        c->sums[request->instruction].repeated += request->weight;
    *history = (sector_history){touch, touch, 0, warps | 1U << request->warp};
}

/* The touches of one line, which are in order of time. */
static void find_line_gaps(l2_model *c, rf_span line, stream_model *model) {
    const rf_touch *touches = c->machine->touches.items;
    const rf_request *requests = c->machine->requests.items;
    sector_history histories[SECTORS_PER_LINE] = {0};
    for (uint32_t i = line.first; i < line.end; i++) {
        const rf_request *request = &requests[touches[i].request];
        const rf_request *before = i > line.first ? &requests[touches[i - 1].request] : NULL;
        sector_history *history = &histories[touches[i].address % RF_LINE_BYTES / RF_SECTOR_BYTES];
        double gap =
            history->last ? fabs(request->time - requests[history->last->request].time) : INFINITY;
        c->gaps[i] = (float)gap;
        history->longest = history->last ? fmax(history->longest, gap) : 0;
        history->last = &touches[i];
        model->touches += request->weight;
        c->sums[request->instruction].touches += request->weight;
        c->sums[request->instruction].lines += before != request ? request->weight : 0;
        if (before && request->time > before->time)
            rf_gaps_add(&model->lines, request->time - before->time,
                        request->weight * RF_LINE_BYTES);
        if (!rf_loads(&c->machine->program->code.items[request->instruction]))
            add_store(c, &touches[i], gap, history, model);
        else if (gap > 0 && !isinf(gap))
            rf_gaps_add(&model->rereads, gap, request->weight * RF_SECTOR_BYTES);
    }
}

static void find_gaps(l2_model *c, const rf_access_stream *stream, stream_model *model) {
    const rf_touch *touches = c->machine->touches.items;
    for (rf_span line = {stream->touches.first, stream->touches.first};
         line.end < stream->touches.end; line.first = line.end) {
        while (line.end < stream->touches.end &&
               (touches[line.end].address ^ touches[line.first].address) < RF_LINE_BYTES)
            line.end++;
        find_line_gaps(c, line, model);
        const rf_request *last = &c->machine->requests.items[touches[line.end - 1].request];
        model->final_uses += last->weight;
        if (RF_HAS(&c->machine->program->code.items[last->instruction], EVICT_FIRST))
            model->evicted_first += last->weight;
    }
}

/* How many of `uses` random uses of `items` miss a cache that holds `room` of them. */
static double random_misses(double uses, double items, double room) {
    return fmax(items * (uses < items / 1e6 ? uses / items : 1 - exp(-uses / items)),
                uses * (1 - room / items));
}

static double range_of(const l2_model *c, const rf_access_stream *stream) {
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

static void model_scattered(const l2_model *c, const rf_access_stream *stream,
                            stream_model *model) {
    const rf_placed_launch *placement = c->placement;
    double range = range_of(c, stream), blocks = c->sample->blocks;
    double room = rf_ceiling_of(placement, RF_L2_USABLE_SIZE);
    double read = rf_gaps_missed(&model->sharing.reads, INFINITY) * blocks;
    double written = rf_gaps_missed(&model->sharing.writes, INFINITY) * blocks;
    double bytes = 0, atomics = 0;
    for (uint32_t i = stream->sites.first; i < stream->sites.end; i++) {
        bytes += c->sample->sites[i].weight * RF_SECTOR_BYTES;
        atomics += c->sample->sites[i].atomics * blocks;
    }
    model->from_dram = read > 0 ? random_misses(read, range, room) / read : 0;
    model->read = model->from_dram * read / blocks;
    model->written = random_misses(written, range, room) / blocks;
    model->ideal = model->read + model->written; /* no order of a gather would do better */
    model->sharing.own = fmin(1, range / (bytes * placement->concurrent));
    model->sharing.neighbours = 0;
    model->sharing.line_turns = atomics * fmin(RF_LINE_BYTES / range, 1);
    model->sharing.page_turns =
        atomics *
        fmin(RF_ATOMIC_PAGE_BYTES / range, sqrt(RF_ATOMIC_PAGE_BYTES / fmax(range, RF_LINE_BYTES)));
}

static void model_stream(const l2_model *c, const rf_access_stream *stream, stream_model *model) {
    const rf_sharing *sharing = &model->sharing;
    if (stream->kind == RF_SCATTERED) {
        model_scattered(c, stream, model);
    } else {
        model->read = rf_gaps_missed(&sharing->reads, c->lifetime);
        model->written = rf_gaps_missed(&sharing->writes, c->lifetime);
        model->ideal =
            rf_gaps_missed(&sharing->reads, INFINITY) + rf_gaps_missed(&sharing->writes, INFINITY);
        model->from_dram = sharing->arrivals > 0 ? fmin(model->read / sharing->arrivals, 1) : 0;
    }
    model->written += sharing->own * rf_gaps_missed(&model->rewrites, c->lifetime);
    model->read += sharing->own * rf_gaps_missed(&model->rereads, c->lifetime);

    model->read /= model->touches;
    model->written /= model->touches;
    model->ideal /= model->touches;
    for (uint32_t i = stream->touches.first; i < stream->touches.end; i++) {
        const rf_request *request =
            &c->machine->requests.items[c->machine->touches.items[i].request];
        if (isinf(c->gaps[i]))
            continue;
        c->sums[request->instruction].reuses += request->weight;
        c->sums[request->instruction].reuses_missed +=
            request->weight * rf_miss_chance(c->gaps[i], c->lifetime);
    }
}

/* The bytes that a block would bring in or write if it shared them only with blocks whose addresses
 * are the same as its own. */
static double unshared_bytes(const l2_model *c, const rf_access_stream *stream, bool written) {
    double bytes = 0, offsets = 0;
    for (const rf_site *site = c->sample->sites + stream->sites.first;
         site < c->sample->sites + stream->sites.end; site++)
        bytes += (double)site->weight * __builtin_popcount(written         ? site->written
                                                           : site->fetched ? site->bytes
                                                                           : 0);
    for (uint32_t i = 0; i < stream->shift_count; i++)
        offsets += i == 0 || stream->shifts[i].offset != stream->shifts[i - 1].offset;
    return stream->shift_count > 0 ? bytes * offsets / stream->shift_count : 0;
}

/* Two streams do not see that they use the same sectors, and lanes that move unevenly from block to
 * block seem to overlap where they do not. The buffer's size, where it is stated, bounds both
 * errors. */
static void fit_to_buffer(l2_model *c, size_t buffer, bool written) {
    const rf_sample *sample = c->sample;
    double size =
        (double)c->machine->launch.arguments->buffers.items[buffer].bytes / sample->blocks;
    double found = 0, wanted = 0;
    for (int pass = 0; pass < 2 && size > 0; pass++) {
        for (uint32_t s = 1; s < sample->stream_count; s++) {
            const rf_access_stream *stream = &sample->streams[s];
            rf_sharing *sharing = &c->streams[s].sharing;
            double *first = &(written ? &sharing->writes : &sharing->reads)->bytes[RF_GAP_BINS - 1];
            if (stream->buffer != buffer || stream->kind == RF_SCATTERED)
                continue;
            if (pass == 0) {
                found += *first;
                wanted +=
                    sample->sloped ? *first : fmax(*first, unshared_bytes(c, stream, written));
            } else if (found > 0) {
                *first *= fmin(wanted, size) / found;
            }
        }
    }
}

static bool model_l2(l2_model *c) {
    const rf_sample *sample = c->sample;
    rf_gaps held = {0};
    for (uint32_t s = 0; s < sample->stream_count; s++) {
        stream_model *model = &c->streams[s];
        find_gaps(c, &sample->streams[s], model);
        if (!rf_find_sharing(c->placement, &sample->streams[s], &model->sharing))
            return false;
        double scale = 1;
        if (sample->streams[s].kind == RF_SCATTERED && model->touches > 0) {
            model_scattered(c, &sample->streams[s], model);
            scale = model->from_dram;
        }
        if (model->final_uses > 0) /* what is marked evict_first takes no room after its last use */
            model->sharing.held.bytes[RF_GAP_BINS - 1] *=
                1 - model->evicted_first / model->final_uses;
        rf_gaps_merge(&held, &model->sharing.held, scale);
        rf_gaps_merge(&held, &model->lines, model->sharing.own);
    }
    for (size_t i = 0; i < 2 * c->machine->launch.arguments->buffers.count; i++)
        fit_to_buffer(c, i / 2, i % 2);
    double room = rf_ceiling_of(c->placement, RF_L2_USABLE_SIZE) / c->placement->concurrent;
    c->lifetime = rf_gaps_lifetime(&held, room);
    for (uint32_t s = 0; s < sample->stream_count; s++)
        if (c->streams[s].touches > 0)
            model_stream(c, &sample->streams[s], &c->streams[s]);
    return true;
}

/* Reads of one line by several SMs at once are merged on the way to L2. Barriers keep the blocks of
 * a single wave in step; with more waves, recorded matrix products show a third of that gain. */
static double merged_share(const l2_model *c, const stream_model *model) {
    double gain = rf_ceiling_of(c->placement, RF_L2_BROADCAST_BANDWIDTH) /
                  rf_ceiling_of(c->placement, RF_L2_BANDWIDTH);
    double in_step = c->sample->blocks > c->placement->concurrent ? 1.0 / 3 : 1;
    return gain > 1 && c->machine->state_count > 1
               ? in_step * (1 - model->sharing.own) * (1 - 1 / gain)
               : 0;
}

static void add_atomics(const l2_model *c, size_t index, const stream_model *model,
                        rf_traffic *traffic) {
    const rf_counts *counts = &c->machine->tally.counts[index];
    bool real = rf_is_real(c->machine->program->code.items[index].type);
    double turn = rf_ceiling_of(c->placement, real || counts->replays < counts->sectors
                                                  ? RF_ATOMIC_INTERVAL
                                                  : RF_INTEGER_ATOMIC_INTERVAL);
    double page = rf_ceiling_of(c->placement, RF_ATOMIC_PAGE_INTERVAL) / SECTORS_PER_LINE;
    /* ptxas adds a lone BF16 by compare-and-swap, so a word takes one update in each round trip. */
    rf_type type = c->machine->program->code.items[index].type;
    if (type.kind == RF_BRAIN_FLOAT && type.bits == 16 &&
        c->machine->program->code.items[index].vector == 1)
        turn = 2 * rf_ceiling_of(c->placement, RF_L2_LATENCY) * RF_BANK_BYTES / RF_LINE_BYTES;
    traffic->atomic_sectors += counts->sectors + counts->replays;
    traffic->atomic_cycles = fmax(traffic->atomic_cycles, fmax(model->sharing.line_turns * turn,
                                                               model->sharing.page_turns * page));
}

/* Scales what the typical block showed to the instruction's sectors in the whole launch. One that
 * this block did not run is taken to stream from DRAM. */
static void add_instruction(const l2_model *c, size_t index, rf_traffic *traffic) {
    const rf_counts *counts = &c->machine->tally.counts[index];
    const rf_instruction *instruction = &c->machine->program->code.items[index];
    const touch_sums *sums = &c->sums[index];
    bool loads = rf_loads(instruction), cold = !c->placement->warm;
    const stream_model *model = &c->streams[c->sample->stream_of[index]];
    double sectors = counts->sectors + counts->local_sectors;
    bool seen = sums->touches > 0;
    double read = cold * (seen ? model->read : loads * RF_SECTOR_BYTES);
    double written = cold * (seen ? model->written : !loads * RF_SECTOR_BYTES);
    bool scattered = seen && c->sample->streams[c->sample->stream_of[index]].kind == RF_SCATTERED;
    /* A request for whole lines is served as a stream is, wherever they lie. */
    double lone = scattered ? fmax(2 * sums->lines / sums->touches - 1, 0) : 0;
    /* Half a line costs DRAM as much as a random access does. */
    if (seen && !scattered && loads && model->sharing.fetched > 0)
        lone = model->sharing.alone / model->sharing.fetched;
    traffic->beyond[index] =
        (rf_beyond_l1){(float)(cold * (seen ? model->from_dram : 1)),
                       (float)(sums->reuses > 0 ? cold * sums->reuses_missed / sums->reuses : 0),
                       (float)(read + written),
                       (float)(loads && seen ? merged_share(c, model) : 0),
                       scattered,
                       scattered || lone > 0.5,
                       seen ? counts->requests * sums->repeated / sums->touches : 0};
    traffic->l1_bytes += counts->bytes;
    traffic->repeated_stores += traffic->beyond[index].repeated_stores;
    traffic->dram_read += sectors * read;
    traffic->dram_written += sectors * written;
    traffic->ideal_bytes += counts->sectors * (seen ? model->ideal : RF_SECTOR_BYTES);
    double unit = loads ? c->placement->device->l2_fetch_size : RF_SECTOR_BYTES;
    traffic->scattered_read += lone * sectors * read;
    traffic->scattered_written += lone * sectors * written;
    traffic->scattered_accesses += lone * sectors * (read + written) / fmax(unit, RF_SECTOR_BYTES);
    if (rf_is_atomic(instruction) && counts->requests > 0)
        add_atomics(c, index, model, traffic);
}

void rf_model_traffic(const rf_placed_launch *placement, rf_traffic *traffic, rf_arena *arena) {
    const rf_sample *sample = placement->sample;
    const rf_machine *machine = &sample->machine;
    size_t count = machine->program->code.count;
    rf_arena scratch = {0};
    l2_model c = {placement,
                  sample,
                  machine,
                  rf_arena_new(&scratch, float, machine->touches.count + 1),
                  rf_arena_new(&scratch, stream_model, sample->stream_count),
                  rf_arena_new(&scratch, touch_sums, count)};
    *traffic = (rf_traffic){.beyond = rf_arena_new(arena, rf_beyond_l1, count)};
    arena->failed |= scratch.failed || !model_l2(&c);
    for (size_t i = 0; i < count && !arena->failed; i++)
        add_instruction(&c, i, traffic);
    rf_arena_free(&scratch);
    double lingering =
        rf_dram_lingering(placement->device, traffic->dram_read, traffic->dram_written);
    double drained = lingering > 0 ? 1 - lingering / traffic->dram_written : 1;
    traffic->dram_written *= drained;
    traffic->scattered_written *= drained;
}

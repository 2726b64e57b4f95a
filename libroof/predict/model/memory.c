/* The path of a request: a sectored L1 that the resident warps share, the SM's port to L2, and the
 * wait for L2 or DRAM. */
#include "predict/model/simulator.h"

/* Lines this close lie in one row of DRAM, and wait alike. */
enum { LINES_PER_BURST = 4 };
/* Counters on an H100 show stores combined where a request has at most this many lines. */
enum { COMBINED_LINES = 4 };
enum { NEAR_REGIONS = 4 };

typedef struct cached_line {
    uint32_t newer, older;        /* in the order of use */
    uint32_t block;               /* the last to use it, plus 1 */
    uint32_t burst;               /* of the last store */
    uint32_t region, instruction; /* of that use */
    double used_at;
    double filled;
    double stamp;                /* `brought_in` at that use */
    uint8_t valid, used, stored; /* sectors: in L1, used by `block`, and sent on by `burst` */
    bool present;
} cached_line;

struct rf_memory_path {
    const rf_workload *workload;
    rf_memory_load load;
    rf_sm_outcome *outcome;
    cached_line *lines; /* and after them the head of their ring */
    uint32_t head;
    double capacity, room; /* in lines */
    double brought_in;     /* lines so far, with those of skipped trips */
    double read_port, write_port, l2, dram;
    double read_cycles, write_cycles; /* of a port, for each sector */
    double l1_latency, l2_latency, dram_latency, spread;
};

static double port_cycles(const rf_placed_launch *placement, rf_ceiling_id id) {
    const roof_device *device = placement->device;
    return RF_SECTOR_BYTES * device->sms * device->clock / rf_ceiling_of(placement, id);
}

rf_memory_path *rf_memory_path_make(const rf_workload *workload, rf_memory_load load,
                                    rf_sm_outcome *outcome, rf_arena *arena) {
    const rf_placed_launch *placement = workload->placement;
    uint32_t count = (uint32_t)workload->lines.count;
    rf_memory_path *path = rf_arena_new(arena, rf_memory_path, 1);
    cached_line *lines = rf_arena_new(arena, cached_line, count + 1);
    if (!path || !lines)
        return NULL;
    double capacity = fmax(placement->l1_size / RF_LINE_BYTES, 2 * RF_WARP_SIZE);
    lines[count].newer = lines[count].older = count;
    *path = (rf_memory_path){workload,
                             load,
                             outcome,
                             lines,
                             count,
                             capacity,
                             capacity,
                             .read_cycles = port_cycles(placement, RF_SM_READ_BANDWIDTH),
                             .write_cycles = port_cycles(placement, RF_SM_WRITE_BANDWIDTH),
                             .l1_latency = rf_ceiling_of(placement, RF_L1_LATENCY),
                             .l2_latency = rf_ceiling_of(placement, RF_L2_LATENCY),
                             .dram_latency = rf_ceiling_of(placement, RF_DRAM_LATENCY),
                             .spread = rf_ceiling_of(placement, RF_DRAM_LATENCY_SPREAD)};
    return path;
}

static void unlink_line(cached_line *lines, const cached_line *line) {
    lines[line->newer].older = line->older;
    lines[line->older].newer = line->newer;
}

/* Makes a line the newest. Returns when it has a place: a line that is still on its way in cannot
 * be evicted. */
static double promote(rf_memory_path *path, uint32_t index, double now) {
    cached_line *lines = path->lines, *line = &lines[index], *head = &lines[path->head];
    if (line->present) {
        unlink_line(lines, line);
    } else if (path->room >= 1) {
        path->room--;
    } else {
        cached_line *oldest = &lines[head->newer];
        unlink_line(lines, oldest);
        oldest->present = false;
        oldest->valid = 0;
        now = rf_later(now, oldest->filled);
    }
    line->present = true;
    line->newer = path->head;
    line->older = head->older;
    lines[head->older].newer = index;
    head->older = index;
    return now;
}

/* The trips that were skipped would have brought lines in too. They come between two uses of a line
 * by blocks of different waves, or by two passes of one block. */
static void age(rf_memory_path *path, cached_line *line, const rf_warp_op *operation,
                uint32_t block, double now) {
    uint32_t resident = (uint32_t)path->workload->placement->resident;
    bool another_pass = line->block == block + 1 && line->instruction != operation->instruction &&
                        operation->region > line->region + NEAR_REGIONS &&
                        now > line->used_at + NEAR_REGIONS * path->dram_latency;
    bool recent = (line->block - 1) / resident == block / resident && !another_pass;
    if (!recent && path->brought_in - line->stamp > path->capacity)
        line->valid = 0;
    path->brought_in += line->valid ? 0 : operation->weight;
    line->stamp = path->brought_in;
    line->region = operation->region;
    line->instruction = operation->instruction;
    line->used_at = now;
}

static uint32_t count_sectors(uint32_t sectors) {
    return (uint32_t)(0x4332322132212110U >> 4 * sectors & 7);
}

/* The same key always gives the same number from 0 to 1. */
static double draw(uint64_t key) {
    return ((double)(rf_scramble(key) >> 40) + 0.5) / (1 << 24);
}

/* A read waits longer if it meets a burst of writes, and distant channels answer later. */
static double dram_wait(const rf_memory_path *path, uint32_t line, bool scattered) {
    uint64_t key =
        rf_scramble(path->workload->lines.items[line] / (scattered ? 1 : LINES_PER_BURST));
    double chance = ((double)(key >> 40) + 0.5) / (1 << 24);
    double exponential = -log(chance);
    double spread = path->spread * (scattered ? exponential - 1 : key & 1 ? 1 : -1);
    return path->dram_latency + spread + path->load.dram_delay +
           path->load.turnaround_delay * exponential;
}

/* When the sectors of a line that missed L1 are there. The lines of a tile that a block asks for
 * together are all in L2, or none is. */
static double fetch(rf_memory_path *path, const rf_warp_op *operation, uint32_t block,
                    rf_line_use missed, double now) {
    const rf_beyond_l1 *beyond = &path->workload->beyond[operation->instruction];
    const cached_line *line = &path->lines[missed.line];
    bool first = line->block != block + 1 || (missed.sectors & ~line->used);
    double chance = first ? beyond->first_from_dram : beyond->again_from_dram;
    uint64_t number = path->workload->lines.items[missed.line];
    uint64_t key = beyond->scattered ? number + ((uint64_t)operation->region << 44)
                                     : (uint64_t)block << 32 | operation->region;
    bool far = chance >= 1 || (chance > 0 && draw(key) < chance);
    double cycles = rf_later(count_sectors(missed.sectors) * path->read_cycles, 1);
    double latency = far ? dram_wait(path, missed.line, beyond->apart) : path->l2_latency;
    path->outcome->l2_waits += operation->weight;
    path->outcome->dram_waits += far ? operation->weight : 0;
    double share =
        count_sectors(missed.sectors) * path->load.l2_cycles_per_sector * (1 - beyond->merged);
    double sent = rf_later(rf_serve(&path->read_port, now, cycles),
                           rf_serve(&path->l2, now - path->l2_latency, share));
    double arrives = rf_later(now + latency + path->load.l2_delay,
                              sent + (far ? path->dram_latency - path->spread : path->l2_latency));
    return far ? rf_later(arrives, path->dram) : arrives;
}

/* Stores go through to L2, but those of one burst to the same sector go together. Returns the
 * sectors that are sent on. */
static uint32_t store(cached_line *line, uint32_t sectors, uint32_t burst) {
    uint32_t sent = line->burst == burst ? sectors & ~line->stored : sectors;
    line->stored = (uint8_t)(sectors | (line->burst == burst ? line->stored : 0));
    line->burst = burst;
    return sent;
}

/* Returns the sectors of a use that go on to L2. */
static uint32_t look_up(rf_memory_path *path, const rf_warp_op *operation, uint32_t block,
                        rf_line_use use, double *now) {
    cached_line *line = &path->lines[use.line];
    bool skips_l1 = path->workload->costs[operation->instruction].skips_l1;
    if (!skips_l1) {
        age(path, line, operation, block, *now);
        *now = promote(path, use.line, *now);
    }
    uint32_t sent = operation->action == RF_ACT_STORE &&
                            operation->lines.end - operation->lines.first <= COMBINED_LINES
                        ? store(line, use.sectors, operation->value)
                    : skips_l1 || operation->action == RF_ACT_STORE
                        ? use.sectors
                        : use.sectors & ~(uint32_t)line->valid;
    line->valid |= skips_l1 ? 0 : (uint8_t)use.sectors;
    return sent;
}

rf_memory_reply rf_memory_request(rf_memory_path *path, const rf_warp_op *operation, uint32_t block,
                                  double now) {
    const rf_workload *workload = path->workload;
    const rf_cost *cost = &workload->costs[operation->instruction];
    bool loads =
        rf_loads(&workload->placement->sample->machine.program->code.items[operation->instruction]);
    bool answered = loads || cost->queue == RF_QUEUE_GLOBAL;
    double dram_cycles =
        workload->beyond[operation->instruction].dram_bytes * path->load.dram_cycles_per_byte;
    rf_l1_counts *counts = &path->outcome->l1[operation->instruction];
    double weight = operation->weight;
    rf_memory_reply reply = {now + path->l1_latency};
    for (uint32_t i = operation->lines.first; i < operation->lines.end; i++) {
        rf_line_use use = workload->uses.items[i];
        rf_line_use sent = {use.line, look_up(path, operation, block, use, &now)};
        cached_line *line = &path->lines[use.line];
        counts->sectors += weight * count_sectors(use.sectors);
        counts->l2_sectors += weight * count_sectors(sent.sectors);
        counts->l2_requests += sent.sectors ? weight : 0;
        reply.fills += sent.sectors && loads && !cost->skips_l1;
        /* The SMs are out of step by about a latency, so a shorter burst finds the others idle. */
        rf_serve(&path->dram, now - path->dram_latency, count_sectors(use.sectors) * dram_cycles);
        if (sent.sectors && !loads)
            reply.done =
                rf_serve(&path->write_port, now, count_sectors(sent.sectors) * path->write_cycles);
        if (sent.sectors && answered)
            line->filled = rf_later(line->filled, fetch(path, operation, block, sent, now));
        reply.done = answered ? rf_later(reply.done, line->filled) : reply.done;
        line->used = (uint8_t)(use.sectors | (line->block == block + 1 ? line->used : 0));
        line->block = block + 1;
    }
    double drained = rf_later(path->write_port, path->dram - path->dram_latency) - path->l2_latency;
    reply.accepted = loads ? now : rf_later(now, drained);
    return reply;
}

/* Which other blocks use the typical block's sectors, and when. Blocks are taken to start in order,
 * a wave at a time, and those of a wave to keep in step. */
#include "predict/model/reuse.h"

enum { SAMPLES = 384, FEWEST_SAMPLES = 24, MOST_WORK = 400000 };

/* Blocks of one wave that use one site. */
typedef struct use {
    double first, last, wave;
    double sites; /* of all those blocks, and counting only the part that overlaps */
    double written_bytes, atomics;
} use;

typedef struct finder {
    const rf_placed_launch *placement;
    const rf_access_stream *stream;
    const rf_site *sites;
    uint32_t site_count;
    RF_VECTOR(use) uses;
    double work;
    bool failed;
} finder;

static double wave_of(const finder *f, uint32_t block) {
    return floor(((double)f->placement->sample->window_first + block) / f->placement->concurrent);
}

/* The first shift that is not before (offset, block). */
static uint32_t find_shift(const rf_access_stream *stream, int64_t offset, double block) {
    uint32_t low = 0;
    for (uint32_t high = stream->shift_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        rf_shift shift = stream->shifts[middle];
        if (shift.offset < offset || (shift.offset == offset && shift.block < block))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The first site that ends after `address`. */
static uint32_t find_site(const finder *f, uint64_t address) {
    uint32_t low = 0;
    for (uint32_t high = f->site_count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (f->sites[middle].address + RF_SECTOR_BYTES <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Adds the sites that lie in [start, start + size) of the typical block's addresses. */
static void add_uses(finder *f, uint64_t start, uint64_t size, double wave, double blocks) {
    for (uint32_t i = find_site(f, start); i < f->site_count && f->sites[i].address < start + size;
         i++) {
        const rf_site *site = &f->sites[i];
        uint64_t before = start > site->address ? start - site->address : 0;
        uint64_t until = start + size - site->address;
        uint32_t inside = (uint32_t)(rf_low_bits(until < 64 ? (uint32_t)until : 64) &
                                     ~rf_low_bits((uint32_t)before));
        if (!(site->bytes & inside))
            continue;
        use *added = rf_push(&f->uses);
        f->failed |= !added;
        double part =
            (double)__builtin_popcount(site->bytes & inside) / __builtin_popcount(site->bytes);
        if (added)
            *added = (use){wave + site->first,
                           wave + site->last,
                           wave,
                           blocks * part,
                           blocks * __builtin_popcount(site->written & inside),
                           blocks * site->atomics};
    }
}

static int compare_uses(const void *left, const void *right) {
    double a = ((const use *)left)->first;
    double b = ((const use *)right)->first;
    return (a > b) - (a < b);
}

/* Lists, in order of time, the uses of the aligned `size` bytes around a site. */
static void find_uses(finder *f, const rf_site *site, uint64_t size) {
    const rf_access_stream *stream = f->stream;
    const rf_sample *sample = f->placement->sample;
    uint64_t start = site->address / size * size;
    f->uses.count = 0;
    int64_t least = (int64_t)(start - f->sites[f->site_count - 1].address - RF_SECTOR_BYTES + 1);
    int64_t most = (int64_t)(start + size - 1 - f->sites[0].address);
    for (uint32_t i = find_shift(stream, least, 0);
         i < stream->shift_count && stream->shifts[i].offset <= most;) {
        rf_shift shift = stream->shifts[i];
        double wave = wave_of(f, shift.block);
        bool more = i + 1 < stream->shift_count && stream->shifts[i + 1].offset == shift.offset;
        double next_wave = (wave + 1) * f->placement->concurrent - (double)sample->window_first;
        uint32_t end =
            more ? find_shift(stream, shift.offset, fmax(next_wave, shift.block + 1.0)) : i + 1;
        add_uses(f, start - (uint64_t)shift.offset, size, wave, end - i);
        i = end;
        f->work++;
    }
    if (f->uses.count == 0)
        add_uses(f, start, size, wave_of(f, sample->typical_index), 1);
    f->failed |= !rf_sort(f->uses.items, f->uses.count, sizeof(use), compare_uses);
    f->work += 4 * (double)f->uses.count;
}

static use sum_uses(const finder *f) {
    use sum = {0};
    for (size_t i = 0; i < f->uses.count; i++) {
        sum.sites += f->uses.items[i].sites;
        sum.written_bytes += f->uses.items[i].written_bytes;
    }
    return sum;
}

/* Adds `bytes` for each use, by the gap before it. Returns the number of distinct occasions. */
static double add_gaps(const finder *f, double bytes, rf_gaps *gaps) {
    double last = -INFINITY;
    double arrival = -INFINITY;
    double occasions = 0;
    for (size_t i = 0; i < f->uses.count; i++) {
        const use *u = &f->uses.items[i];
        if (u->first > last)
            rf_gaps_add(gaps, u->first - last, bytes);
        if (u->first - arrival > fmin(f->placement->sample->simultaneous, 0.5)) {
            occasions++;
            arrival = u->first;
        }
        last = fmax(last, u->last);
    }
    return occasions;
}

static void add_company(const finder *f, double weight, rf_sharing *sharing) {
    const rf_sample *sample = f->placement->sample;
    double wave = wave_of(f, sample->typical_index);
    double sites = 0;
    for (size_t i = 0; i < f->uses.count; i++)
        sites += f->uses.items[i].wave == wave ? f->uses.items[i].sites : 0;
    double others = fmin(f->placement->concurrent, sample->window_count) - 1;
    sharing->own += weight / fmax(sites, 1);
    sharing->neighbours += others > 0 ? weight * fmin(fmax(sites - 1, 0) / others, 1) : 0;
}

/* Whether the first read of the aligned `size` bytes around a site goes to DRAM with neither the
 * rest of its line nor the line beside it. */
static bool is_alone(finder *f, const rf_site *site, uint64_t size, double first) {
    double together = fmin(f->placement->sample->simultaneous, 0.5);
    for (uint64_t apart = size; apart <= RF_LINE_BYTES; apart *= 2) {
        rf_site beside = *site;
        beside.address ^= apart;
        find_uses(f, &beside, size);
        if (f->uses.count > 0 && fabs(f->uses.items[0].first - first) <= together)
            return false;
    }
    return size < RF_LINE_BYTES;
}

static void add_site(finder *f, const rf_site *site, double weight, rf_sharing *sharing) {
    const rf_sample *sample = f->placement->sample;
    double fetch = f->placement->device->l2_fetch_size;
    uint64_t size = fetch > RF_SECTOR_BYTES && fetch <= 1024 ? (uint64_t)fetch : RF_SECTOR_BYTES;
    find_uses(f, site, RF_SECTOR_BYTES);
    use all = sum_uses(f);
    double bytes = weight * RF_SECTOR_BYTES / fmax(all.sites, 1);
    add_company(f, weight, sharing);

    if (site->written)
        add_gaps(f, bytes, &sharing->writes);
    if (!site->fetched) {
        add_gaps(f, bytes, &sharing->held);
        /* A sector that nobody fills is completed from DRAM. */
        if (all.written_bytes < RF_SECTOR_BYTES && sample->blocks > 1)
            add_gaps(f, bytes, &sharing->reads);
        return;
    }
    find_uses(f, site, size);
    bytes = weight * (double)size / fmax(sum_uses(f).sites, 1);
    add_gaps(f, bytes, &sharing->held);
    sharing->arrivals += bytes * add_gaps(f, bytes, &sharing->reads);
    sharing->fetched += weight;
    if (f->uses.count > 0 && is_alone(f, site, size, f->uses.items[0].first))
        sharing->alone += weight;
}

/* The atomics on the aligned `size` bytes around a site, if each wave is like the typical block's.
 */
static double atomic_turns(finder *f, const rf_site *site, uint64_t size) {
    const rf_sample *sample = f->placement->sample;
    double wave = wave_of(f, sample->typical_index);
    double turns = 0;
    find_uses(f, site, size);
    for (size_t i = 0; i < f->uses.count; i++)
        turns += f->uses.items[i].wave == wave ? f->uses.items[i].atomics : 0;
    double first = fmax(wave * f->placement->concurrent, (double)sample->window_first);
    double end = fmin((wave + 1) * f->placement->concurrent,
                      (double)sample->window_first + sample->window_count);
    return turns * sample->blocks / fmax(end - first, 1);
}

bool rf_find_sharing(const rf_placed_launch *placement, const rf_access_stream *stream,
                     rf_sharing *sharing) {
    finder f = {placement, stream, placement->sample->sites + stream->sites.first,
                stream->sites.end - stream->sites.first};
    double total = 0;
    for (uint32_t i = 0; i < f.site_count; i++)
        total += f.sites[i].weight;
    double sampled = 0;
    rf_sharing found = {0};
    /* Steps of the golden ratio cover the sites evenly, wherever the sampling stops. */
    uint32_t count = f.site_count < SAMPLES ? f.site_count : SAMPLES;
    for (uint32_t i = 0; i < count && (i < FEWEST_SAMPLES || f.work < MOST_WORK); i++) {
        uint32_t at = count == f.site_count
                          ? (uint32_t)((i * UINT64_C(1000003)) % count)
                          : (uint32_t)(fmod(i * 0.6180339887498949, 1) * f.site_count);
        sampled += f.sites[at].weight;
        if (f.sites[at].atomics > 0) { /* a request that fills a line is one turn there */
            uint64_t size = f.sites[at].bytes == UINT32_MAX ? RF_SECTOR_BYTES : RF_LINE_BYTES;
            found.line_turns = fmax(found.line_turns, atomic_turns(&f, &f.sites[at], size));
            /* A part of a page is spread over fewer slices of L2, as the root of its size. */
            for (size = RF_ATOMIC_PAGE_BYTES; i < FEWEST_SAMPLES && size > 2 * RF_LINE_BYTES;
                 size /= 4)
                found.page_turns =
                    fmax(found.page_turns, atomic_turns(&f, &f.sites[at], size) *
                                               sqrt(RF_ATOMIC_PAGE_BYTES / (double)size));
        }
        if (f.sites[at].weight > 0)
            add_site(&f, &f.sites[at], f.sites[at].weight, &found);
    }
    free(f.uses.items);
    double scale = sampled > 0 ? total / sampled : 0;
    rf_gaps_merge(&sharing->reads, &found.reads, scale);
    rf_gaps_merge(&sharing->writes, &found.writes, scale);
    rf_gaps_merge(&sharing->held, &found.held, scale);
    sharing->fetched = found.fetched;
    sharing->alone = found.alone;
    sharing->arrivals = found.arrivals * scale;
    sharing->own = sampled > 0 ? found.own / sampled : 1;
    sharing->neighbours = sampled > 0 ? found.neighbours / sampled : 0;
    sharing->line_turns = found.line_turns;
    sharing->page_turns = found.page_turns;
    return !f.failed;
}

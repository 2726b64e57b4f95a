#include "access/layout.h"

#include <inttypes.h>

/* A search takes this many distinct requests, shared evenly by the accesses. What it finds is
 * recounted on all. */
enum { MAX_SAMPLES = 8192, MAX_PERIOD_BYTES = 4096 };
#define MAX_OFFSET (INT64_C(1) << 30)

typedef struct rf_layout_sample {
    uint32_t row[RF_WARP_SIZE];       /* counted through all outer dimensions */
    uint32_t subscript[RF_WARP_SIZE]; /* the one before the last */
    uint32_t column[RF_WARP_SIZE];
    uint32_t within[RF_WARP_SIZE]; /* bytes into the element */
    uint32_t active, width;
    roof_access_kind access;
    double share; /* of its access's requests */
} rf_layout_sample;

/* `row` is the subscript before the last. */
static int64_t column_in(const rf_layout *layout, int64_t row, int64_t column) {
    int64_t moved = column;
    for (size_t i = 0; i < layout->swizzle_count; i++) {
        const rf_swizzle *swizzle = &layout->swizzles[i];
        int64_t source = swizzle->by_row ? row : column;
        moved ^= (source >> swizzle->shift & ((1 << swizzle->bits) - 1)) << swizzle->base;
    }
    return layout->period ? moved + column / layout->period * layout->padding : moved;
}

/* The declared length of a row; for a flat array of unknown length, the part that is used. */
static int64_t row_length(const rf_layout_search *search) {
    int64_t declared = search->array->extents[search->array->dimensions - 1];
    return declared ? declared : search->columns;
}

static void locate(rf_layout_search *search, rf_layout_sample *sample, uint32_t lane,
                   int64_t offset) {
    const rf_c_array *array = search->array;
    int64_t column = offset / array->element->size, row = 0, subscript = 0;
    if (array->dimensions > 1) {
        int64_t rows = array->extents[array->dimensions - 2];
        row = column / row_length(search);
        column %= row_length(search);
        subscript = rows ? row % rows : row;
    }
    sample->row[lane] = (uint32_t)row;
    sample->subscript[lane] = (uint32_t)subscript;
    sample->column[lane] = (uint32_t)column;
    sample->within[lane] = (uint32_t)(offset % array->element->size);
    if (subscript >= search->rows)
        search->rows = subscript + 1;
    if (offset / array->type->element->size >= search->outermost)
        search->outermost = offset / array->type->element->size + 1;
    if (column >= search->columns)
        search->columns = column + 1;
}

static void note_step(rf_layout_search *search, int64_t step) {
    for (size_t i = 0; i < search->step_count; i++)
        if (search->steps[i] == step)
            return;
    if (step > 1 && search->step_count < RF_MAX_STEPS)
        search->steps[search->step_count++] = step;
}

typedef struct gathering {
    rf_layout_search *search;
    size_t first, most; /* of this access's samples */
    double weight;
} gathering;

static void gather(const rf_warp_request *request, void *context) {
    gathering *g = context;
    rf_layout_search *search = g->search;
    uint32_t key[RF_WARP_SIZE + 1] = {(uint32_t)g->first};
    RF_EACH_LANE(lane, request->warp.active) {
        if (request->warp.addresses[lane] >= MAX_OFFSET)
            search->obstacle = "an index is negative, or far beyond any shared memory";
        key[lane + 1] = (uint32_t)request->warp.addresses[lane] + 1;
    }
    if (search->obstacle || search->failed)
        return;
    rf_str bytes = {(const char *)key, sizeof key};
    size_t index = rf_map_find(&search->seen, bytes);
    if (index == RF_NOT_FOUND && search->samples.count - g->first < g->most) {
        index = rf_map_add(&search->seen, bytes);
        rf_layout_sample *sample = index == RF_NOT_FOUND ? NULL : rf_push(&search->samples);
        if (!sample) {
            search->failed = true;
            return;
        }
        *sample = (rf_layout_sample){.active = request->warp.active,
                                     .width = request->warp.width,
                                     .access = (roof_access_kind)request->warp.access};
        RF_EACH_LANE(lane, sample->active) {
            locate(search, sample, lane, (int64_t)request->warp.addresses[lane]);
        }
        if (index == g->first)
            note_step(search, imaxabs(rf_lane_step(&request->warp)) / search->array->element->size);
    }
    if (index != RF_NOT_FOUND) {
        search->samples.items[index].share += request->weight;
        g->weight += request->weight;
    }
}

static const char *obstacle_of(const rf_layout_search *search, const rf_access *access) {
    const rf_c_array *array = search->array;
    int64_t element = array->element->size, moved = access->type->size;
    if (access->place.irregular || (access->place.in_member && access->place.added))
        return "a pointer moves by part of an element; write the access with subscripts";
    if (moved > element && (access->pieces > 1 || moved % element))
        return "an access spans several elements without being one aligned vector";
    if (array->dimensions > 1 && row_length(search) % search->granule)
        return "a row is no whole number of vectors";
    if (array->type->size > MAX_OFFSET || array->type->element->size > MAX_OFFSET)
        return "the array is far beyond any shared memory";
    return search->obstacle;
}

static int64_t align_to_line(int64_t elements, int64_t size) {
    int64_t line = RF_LINE_BYTES % size ? 1 : RF_LINE_BYTES / size;
    return (elements + line - 1) / line * line;
}

roof_status rf_search_add(rf_layout_search *search, const rf_pattern *pattern,
                          const rf_access *access, roof_error *error) {
    int64_t vector = (access->width - 1) / search->array->element->size + 1;
    search->granule = vector > search->granule ? vector : search->granule;
    search->obstacle = obstacle_of(search, access);
    gathering g = {search, search->samples.count, MAX_SAMPLES / pattern->access_count};
    rf_sweep sweep = rf_sweep_of(pattern, access, gather, &g);
    RF_TRY(rf_sweep_run(&sweep, error));
    for (size_t i = g.first; i < search->samples.count; i++)
        search->samples.items[i].share /= g.weight;
    if (search->array->dimensions == 1) /* what is used ends with a whole line of the banks */
        search->columns = align_to_line(search->columns, search->array->element->size);
    return search->failed ? rf_fail_memory(error) : ROOF_OK;
}

void rf_search_free(rf_layout_search *search) {
    free(search->samples.items);
    rf_map_free(&search->seen);
}

/* The wavefronts beyond the ideal, a mean for each access, summed until they pass `enough`. The
 * samples are taken in long strides, so that a bad layout shows early whichever access it hurts. */
static double excess_of(const rf_layout_search *search, const rf_layout *layout, double enough) {
    const size_t stride = 1000003; /* a prime above any count of samples */
    size_t count = search->samples.count;
    int64_t element = search->array->element->size;
    double excess = 0;
    for (size_t i = 0, at = 0; i < count && excess <= enough; i++, at = (at + stride) % count) {
        const rf_layout_sample *sample = &search->samples.items[at];
        uint64_t addresses[RF_WARP_SIZE];
        for (size_t lane = 0; lane < RF_WARP_SIZE; lane++) {
            int64_t column = column_in(layout, sample->subscript[lane], sample->column[lane]);
            addresses[lane] = (uint64_t)((sample->row[lane] * layout->columns + column) * element +
                                         sample->within[lane]);
        }
        rf_bank_count cost =
            rf_count_banks(addresses, sample->active, sample->width, sample->access);
        excess += sample->share * (cost.wavefronts - cost.ideal_wavefronts);
    }
    return excess;
}

typedef struct best_so_far {
    const rf_layout_search *search;
    rf_layout best;
    double excess;
    bool improved;
} best_so_far;

static best_so_far present_layout(const rf_layout_search *search) {
    best_so_far c = {search, {.columns = row_length(search)}};
    c.excess = excess_of(search, &c.best, INFINITY);
    return c;
}

static void try_layout(best_so_far *c, rf_layout layout) {
    const double rounding = 1e-9;
    bool smaller = layout.columns < c->best.columns;
    double needed = smaller ? c->excess + rounding : c->excess - rounding;
    double excess = needed < 0 ? INFINITY : excess_of(c->search, &layout, needed);
    if (excess <= needed)
        *c = (best_so_far){c->search, layout, excess, true};
}

/* Paddings repeat once they have gone round the banks. */
static void try_paddings(best_so_far *c, int64_t period) {
    const rf_layout_search *search = c->search;
    int64_t length = row_length(search), most = RF_LINE_BYTES / search->array->element->size;
    if (period % search->granule)
        return;
    for (int64_t padding = search->granule; padding == search->granule || padding < most;
         padding += search->granule) {
        int64_t gaps = period ? (length - 1) / period : 1;
        try_layout(c, (rf_layout){length + gaps * padding, period, padding});
    }
}

bool rf_search_padding(const rf_layout_search *search, rf_layout *layout) {
    best_so_far c = present_layout(search);
    int64_t element = search->array->element->size;
    if (search->array->dimensions > 1) {
        try_paddings(&c, 0);
    } else {
        for (size_t i = 0; i < search->step_count; i++)
            try_paddings(&c, search->steps[i]);
        for (int64_t bytes = RF_LINE_BYTES; bytes <= MAX_PERIOD_BYTES; bytes *= 2)
            if (bytes >= element)
                try_paddings(&c, bytes / element);
    }
    *layout = c.best;
    return c.improved;
}

static uint32_t log2_of(int64_t power_of_two) {
    return (uint32_t)__builtin_ctzll((unsigned long long)power_of_two);
}

/* Tries each run of the column's bits that choose a bank and do not split a word or a vector. The
 * row is lengthened if the XOR would leave it. */
static void try_targets(best_so_far *c, rf_layout layout, rf_swizzle swizzle) {
    int64_t element = c->search->array->element->size, length = layout.columns;
    int64_t word = (RF_BANK_BYTES - 1) / element + 1;
    uint32_t lowest = log2_of(word > c->search->granule ? word : c->search->granule);
    uint32_t end = log2_of(RF_LINE_BYTES / element);
    layout.swizzle_count++;
    for (swizzle.base = lowest; swizzle.base < end; swizzle.base++)
        for (swizzle.bits = 1; swizzle.base + swizzle.bits <= end; swizzle.bits++) {
            layout.columns =
                ((length - 1) | ((INT64_C(1) << (swizzle.base + swizzle.bits)) - 1)) + 1;
            layout.swizzles[layout.swizzle_count - 1] = swizzle;
            try_layout(c, layout);
        }
}

/* A second swizzle is added to the best first one, if that leaves a conflict. */
bool rf_search_swizzle(const rf_layout_search *search, rf_layout *layout) {
    int64_t element = search->array->element->size;
    if (element >= RF_LINE_BYTES || (element & (element - 1)))
        return false;
    best_so_far c = present_layout(search);
    for (size_t round = 0; round < RF_MAX_SWIZZLES && c.best.swizzle_count == round && c.excess > 0;
         round++) {
        rf_layout start = c.best;
        for (uint32_t shift = 0; (search->rows - 1) >> shift; shift++)
            try_targets(&c, start, (rf_swizzle){true, shift});
        for (uint32_t shift = log2_of(RF_LINE_BYTES / element); (search->columns - 1) >> shift;
             shift++)
            try_targets(&c, start, (rf_swizzle){false, shift});
    }
    *layout = c.best;
    return c.improved;
}

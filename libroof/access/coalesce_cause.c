/* The cause is read off the worst request. Each fix that it suggests is then tried on the whole
 * launch, and kept only if it helps. */
#include "access/coalesce.h"

#include "base/quantity.h"

#include <inttypes.h>

const char *const rf_sector_causes[] = {"none",       "stride",           "misaligned",
                                        "column",     "array-of-structs", "row-pitch",
                                        "short-rows", "scattered",        NULL};

const char *const rf_sector_fix_ids[] = {"struct-of-arrays", "align-struct", "exchange-x-y",
                                         "transpose",        "unit-stride",  "wider-block",
                                         "pad-rows",         "align",        NULL};

#define BYTES(count) RF_SHOW(count, COUNT)

/* The search for the cause of one access's wasted sectors. */
typedef struct inquiry {
    const rf_sweep *sweep;
    const rf_sector_tally *tally;
    rf_arena *arena;
    rf_sector_verdict verdict;
    int64_t width, step;
    /* The worst request as runs of adjoining bytes: the first run, and the distance to the next. */
    int64_t start, run, next_run;
} inquiry;

static int64_t modulo(int64_t value, int64_t period) {
    return (value % period + period) % period;
}

/* `anchor` is the address that decides the row. */
static uint64_t relocate(const rf_relayout *layout, int64_t offset, int64_t anchor, int64_t width) {
    if (!layout->pitch)
        return (uint64_t)offset - (uint64_t)layout->shift;
    anchor = layout->transposed ? offset : (int64_t)((uint64_t)anchor + (uint64_t)layout->halo);
    uint64_t row = (uint64_t)(anchor / layout->pitch - (anchor % layout->pitch < 0));
    if (layout->transposed) /* the new rows are aligned, and longer than any array */
        return (uint64_t)(modulo(offset, layout->pitch) / width) *
                   (uint64_t)(RF_C_MAX_BYTES + RF_LINE_BYTES) +
               row * (uint64_t)width;
    return (uint64_t)offset + row * (uint64_t)layout->padding - (uint64_t)layout->shift;
}

/* Such a lane stays in its neighbour's row, even if the last block runs past the row's end. */
static bool continues_row(const rf_warp_request *request, size_t lane) {
    const roof_warp_access *warp = &request->warp;
    return lane > 0 && (warp->active >> (lane - 1) & 1) &&
           request->variables.thread[RF_C_THREAD_X][lane] > 0 &&
           warp->addresses[lane] == warp->addresses[lane - 1] + warp->width;
}

void rf_tally_sectors(const rf_warp_request *request, void *context) {
    rf_sector_tally *tally = context;
    const roof_warp_access *warp = &request->warp;
    uint64_t moved[RF_WARP_SIZE], halved[RF_WARP_SIZE];
    int64_t anchor = 0;
    for (size_t lane = 0; lane < RF_WARP_SIZE; lane++) {
        int64_t offset = (int64_t)warp->addresses[lane];
        anchor = continues_row(request, lane) ? anchor : offset;
        moved[lane] = relocate(&tally->layout, offset, anchor, warp->width);
        halved[lane] = moved[lane] / 2;
    }
    rf_sector_count count = rf_count_sectors(moved, warp->active, warp->width);
    rf_sector_count worst = tally->worst_count;
    if (tally->weight == 0 ||
        count.sectors - count.ideal_sectors > worst.sectors - worst.ideal_sectors) {
        tally->worst = *request;
        tally->worst_count = count;
    }
    if (count.sectors > tally->most_sectors)
        tally->most_sectors = count.sectors;
    tally->weight += request->weight;
    tally->sectors += request->weight * count.sectors;
    tally->ideal_sectors += request->weight * count.ideal_sectors;
    tally->lines += request->weight * count.lines;
    tally->bytes += request->weight * count.bytes;
    tally->half_lines += request->weight * rf_count_sectors(halved, warp->active, 1).sectors;
}

static rf_sweep same_sweep(const inquiry *q) {
    return rf_sweep_of(q->sweep->pattern, q->sweep->access, rf_tally_sectors, NULL);
}

static bool offer(inquiry *q, const char *id, rf_sweep sweep, rf_relayout layout,
                  const char *advice) {
    rf_sector_tally after = {.layout = layout};
    sweep.context = &after;
    if (rf_sweep_run(&sweep, NULL) != ROOF_OK ||
        rf_tally_efficiency(&after) <= rf_tally_efficiency(q->tally) * 1.001)
        return false;
    q->verdict.fixes[q->verdict.fix_count++] =
        (rf_sector_fix){id,
                        advice,
                        after.sectors / after.weight,
                        rf_tally_efficiency(&after),
                        sweep.block,
                        sweep.exchanged,
                        !layout.pitch && !layout.shift && sweep.access == q->sweep->access};
    return true;
}

/* How far the worst request moves, in bytes, as one variable takes a step; 0 if it cannot. */
static int64_t probe(const inquiry *q, rf_c_variable variable) {
    const rf_pattern *pattern = q->sweep->pattern;
    const rf_c_node *offset = q->sweep->access->place.offset;
    if (!offset || !(offset->uses & RF_C_BIT(variable)) ||
        rf_variable_extent(pattern, variable) < 2)
        return 0;
    int64_t unit =
        variable < RF_C_FIRST_LOOP ? 1 : pattern->scope.loops[variable - RF_C_FIRST_LOOP].step;
    int lane = __builtin_ctz(q->tally->worst.warp.active);
    int64_t at[3][RF_WARP_SIZE];
    bool valid[3];
    for (int side = 0; side < 3; side++) {
        rf_c_warp moved = q->tally->worst.variables;
        rf_c_outcome outcome = {0};
        if (variable < RF_C_WARP)
            moved.thread[variable][lane] += side - 1;
        else
            moved.value[variable] += (side - 1) * unit;
        valid[side] = rf_c_evaluate(offset, &moved, 1U << lane, at[side], &outcome) &&
                      at[side][lane] >= -RF_C_MAX_BYTES && at[side][lane] <= RF_C_MAX_BYTES;
    }
    size_t other = valid[2] ? 2 : 0;
    return valid[1] && valid[other] ? imaxabs(at[other][lane] - at[1][lane]) : 0;
}

static bool can_move_rows(rf_c_variable variable) {
    return variable != RF_C_THREAD_X && variable != RF_C_LANE;
}

/* The bytes of a declared row, or 0. */
static int64_t declared_pitch(const inquiry *q) {
    const rf_c_array *array = q->sweep->access->place.array;
    if (!array || array->dimensions < 2)
        return 0;
    return array->extents[array->dimensions - 1] * array->element->size;
}

static void find_runs(inquiry *q) {
    int64_t starts[RF_WARP_SIZE];
    size_t count = rf_touched_blocks(&q->tally->worst.warp, (uint32_t)q->width, starts), i = 1;
    while (i < count && starts[i] - q->width == starts[i - 1])
        i++;
    q->start = starts[0];
    q->run = (int64_t)i * q->width;
    uint64_t distance = i < count ? (uint64_t)starts[i] - (uint64_t)starts[0] : 0;
    q->next_run = distance > RF_C_MAX_BYTES ? RF_C_MAX_BYTES : (int64_t)distance;
}

static bool blame_structs(inquiry *q) {
    const rf_access *access = q->sweep->access;
    const rf_c_place *place = &access->place;
    const rf_c_type *whole = place->in_member ? place->array->element : access->type;
    if (whole->size <= q->width || !q->step || q->step % whole->size)
        return false;
    q->verdict.cause = RF_STRUCTS;
    q->verdict.reason = rf_arena_printf(
        q->arena, "This is an array of structs: a request takes %s of the %s bytes of each %s.",
        BYTES(q->width), BYTES(whole->size), whole->name);
    offer(q, "struct-of-arrays", same_sweep(q), (rf_relayout){whole->size, .transposed = true},
          "Keep each field in an array of its own.");

    rf_access aligned = *access;
    rf_sweep sweep = same_sweep(q);
    sweep.access = &aligned;
    aligned.width = (uint32_t)access->type->size;
    aligned.pieces = 1;
    if (access->text && access->pieces > 1 && rf_check_width(aligned.width, NULL) == ROOF_OK)
        offer(q, "align-struct", sweep, (rf_relayout){0},
              rf_arena_printf(
                  q->arena, "Declare the struct __align__(%s), so that one request moves it whole.",
                  BYTES(aligned.width)));
    return true;
}

/* Lanes run down a column if a row is declared that way, or something else runs along the row. */
static bool blame_column(inquiry *q) {
    rf_c_variable along = RF_C_VARIABLE_COUNT;
    for (rf_c_variable v = 0; v < RF_C_BLOCK_DIM_X && along == RF_C_VARIABLE_COUNT; v++)
        if (can_move_rows(v) && probe(q, v) == q->width)
            along = v;
    int64_t pitch = declared_pitch(q);
    if (!pitch || q->step % pitch)
        pitch = along != RF_C_VARIABLE_COUNT && q->step >= RF_SECTOR_BYTES ? q->step : 0;
    if (!pitch)
        return false;
    q->verdict.cause = RF_COLUMN;
    q->verdict.reason = rf_arena_printf(
        q->arena, "The lanes run down a column: neighbours are %s bytes apart.", BYTES(q->step));

    rf_sweep exchanged = same_sweep(q);
    exchanged.exchanged = true;
    roof_shape block = {exchanged.block.y, exchanged.block.x, exchanged.block.z};
    if (along == RF_C_THREAD_Y)
        offer(q, "exchange-x-y", exchanged, (rf_relayout){0},
              rf_arena_printf(
                  q->arena,
                  "Exchange .x and .y in threadIdx and blockDim, and launch blocks of %s.",
                  rf_shape_show(block).text));
    offer(q, "transpose", same_sweep(q), (rf_relayout){pitch, .transposed = true},
          "Store the array transposed.");
    if (along >= RF_C_FIRST_LOOP && along != RF_C_VARIABLE_COUNT)
        q->verdict.remark = rf_arena_printf(
            q->arena, "To keep the layout, give each row to a warp and spread %s over its lanes.",
            q->sweep->pattern->scope.loops[along - RF_C_FIRST_LOOP].name);
    else
        q->verdict.remark = "If another access needs the present order, as in a transpose, pass "
                            "the data through a tile in shared memory.";
    return true;
}

static void blame_stride(inquiry *q) {
    q->verdict.cause = RF_STRIDE;
    q->verdict.reason = rf_arena_printf(
        q->arena,
        "The cause is the stride: neighbouring lanes are %s%s bytes apart, and each uses %s.",
        rf_lanes_are_even(&q->tally->worst.warp) ? "" : "mostly ", BYTES(q->step), BYTES(q->width));
    offer(q, "unit-stride", same_sweep(q), (rf_relayout){q->step, .transposed = true},
          "Lay the data out so that neighbouring lanes take neighbouring elements.");
    int64_t widest = q->step <= RF_MAX_WIDTH && !(q->step & (q->step - 1)) ? q->step : 0;
    if (widest)
        q->verdict.remark = rf_arena_printf(
            q->arena,
            "If each thread also needs the bytes in between, move all %s in one vector access.",
            BYTES(widest));
}

static bool blame_short_rows(inquiry *q) {
    if (!q->next_run || q->run >= RF_SECTOR_BYTES)
        return false;
    q->verdict.cause = RF_SHORT_ROWS;
    q->verdict.reason = rf_arena_printf(
        q->arena,
        "The warp is spread over short rows: it takes %s byte%s from each, less than a sector.",
        BYTES(q->run), rf_plural(q->run));
    rf_sweep wider = same_sweep(q);
    uint32_t plane = wider.block.x * wider.block.y;
    wider.block = (roof_shape){RF_WARP_SIZE, plane / RF_WARP_SIZE, wider.block.z};
    if (!q->sweep->access->text || plane % RF_WARP_SIZE ||
        !offer(q, "wider-block", wider, (rf_relayout){0},
               rf_arena_printf(q->arena,
                               "Launch blocks of %s, with the grid and any tile sizes to match.",
                               rf_shape_show(wider.block).text)))
        q->verdict.remark = "Let neighbouring lanes cover at least 32 bytes of a row.";
    return true;
}

/* As for A[row * K + k] in a product: it is the block's rows that lie apart, not its lanes. */
static bool rows_share_an_address(const inquiry *q) {
    const rf_c_node *offset = q->sweep->access->place.offset;
    return offset && q->sweep->block.x > 1 &&
           !(offset->uses & (RF_C_BIT(RF_C_THREAD_X) | RF_C_BIT(RF_C_LANE)));
}

/* The least distance between rows that is no multiple of a sector, or 0. */
static int64_t odd_pitch(const inquiry *q) {
    int64_t pitch = declared_pitch(q);
    if (pitch)
        return pitch % RF_SECTOR_BYTES ? pitch : 0;
    for (rf_c_variable v = 0; v < RF_C_BLOCK_DIM_X; v++) {
        int64_t distance = can_move_rows(v) ? probe(q, v) : 0;
        if (distance % RF_SECTOR_BYTES && distance >= q->run && (!pitch || distance < pitch))
            pitch = distance;
    }
    return pitch || q->next_run % RF_SECTOR_BYTES == 0 ? pitch : q->next_run;
}

static bool blame_pitch(inquiry *q) {
    int64_t pitch = odd_pitch(q);
    if (!pitch)
        return false;
    rf_relayout layout = {.pitch = pitch, .padding = modulo(-pitch, RF_SECTOR_BYTES)};
    int64_t before_row = modulo(-q->start, pitch);
    layout.halo = 2 * before_row < q->run ? before_row : 0;
    layout.shift = modulo(layout.halo ? -layout.halo : modulo(q->start, pitch), RF_SECTOR_BYTES);
    q->verdict.cause = RF_PITCH;
    q->verdict.reason = rf_arena_printf(
        q->arena, "The row pitch, %s bytes, is no multiple of 32, so rows start inside a sector.",
        BYTES(pitch));
    const rf_c_array *array = q->sweep->access->place.array;
    int64_t element = array ? array->element->size : q->width, padded = pitch + layout.padding;
    const char *shifted = rf_arena_printf(q->arena, ", and move the data by %s bytes",
                                          BYTES(RF_SECTOR_BYTES - layout.shift));
    const char *elements =
        rf_arena_printf(q->arena, " (%s elements)", BYTES((double)padded / (double)element));
    offer(q, "pad-rows", same_sweep(q), layout,
          rf_arena_printf(q->arena, "Pad each row to %s bytes%s or use cudaMallocPitch%s.",
                          BYTES(padded), padded % element ? "" : elements,
                          layout.shift ? shifted : ""));
    return true;
}

static void blame_misalignment(inquiry *q) {
    int64_t shift = modulo(q->start, RF_SECTOR_BYTES);
    q->verdict.cause = RF_MISALIGNED;
    q->verdict.reason = rf_arena_printf(
        q->arena, "The lanes are adjacent but misaligned: they start %s bytes into a sector.",
        BYTES(shift));
    offer(q, "align", same_sweep(q), (rf_relayout){.shift = shift},
          rf_arena_printf(q->arena,
                          "Start at a multiple of 32 bytes: put %s bytes of padding before "
                          "the data, or handle the first elements apart.",
                          BYTES(RF_SECTOR_BYTES - shift)));
    q->verdict.remark = "The next warp often uses the rest of the extra sector from cache, so DRAM "
                        "loses less than this count suggests.";
}

static void blame_scatter(inquiry *q) {
    q->verdict.cause = RF_SCATTERED;
    q->verdict.reason = "The addresses are scattered, with no common stride.";
    q->verdict.remark = "Sort or group the work so that a warp's lanes take nearby elements.";
}

rf_sector_verdict rf_judge_sectors(const rf_sweep *sweep, const rf_sector_tally *tally,
                                   rf_arena *arena) {
    inquiry q = {.sweep = sweep, .tally = tally, .arena = arena, .width = sweep->access->width};
    if (tally->worst_count.sectors == tally->worst_count.ideal_sectors)
        return q.verdict;
    q.step = imaxabs(rf_lane_step(&tally->worst.warp));
    q.step = q.step > RF_C_MAX_BYTES ? 0 : q.step;
    find_runs(&q);
    if (!q.next_run || q.step == q.width) {
        if (blame_short_rows(&q) || blame_pitch(&q))
            return q.verdict;
        (q.start % RF_SECTOR_BYTES ? blame_misalignment : blame_scatter)(&q);
    } else if (!q.step) {
        blame_scatter(&q);
    } else if (!(rows_share_an_address(&q) && blame_short_rows(&q)) && !blame_structs(&q) &&
               !blame_column(&q)) {
        blame_stride(&q);
    }
    return q.verdict;
}

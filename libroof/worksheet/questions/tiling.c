#include "worksheet/calculate.h"
#include "worksheet/topics.h"

#define ONE_MATRIX "You counted the tiles of one matrix: both A and B are loaded."

enum { NEEDS = RF_GIVEN_COUNTING | RF_GIVEN_SIZES };

typedef struct tiled {
    const rf_element *type;
    int n, tile;
    rf_place place;
} tiled;

static bool ask_tiled(rf_question *q, const rf_element *type, tiled *t) {
    t->type = type;
    t->tile = RF_PICK(q, 8, 12, 16, 20, 24, 32, 40, 48, 64);
    t->n = rf_between(q, 1920, 9600, 960);
    int n = t->n;
    if (!rf_use_operator(q, "gemm", rf_words(q, "m=%d n=%d k=%d tile=%d", n, n, n, t->tile),
                         type->precision, &t->place))
        return false;
    rf_ask(q,
           "C = A B for %d × %d matrices of %s. Each block computes one %d × %d tile of C. It "
           "loads the tiles of A and B that it needs from DRAM, with no help from caches, and "
           "writes its own tile once.",
           n, n, type->plural, t->tile, t->tile);
    rf_work(q, "Each element of A and of B is loaded by %d / %d = %d blocks.", n, t->tile,
            n / t->tile);
    rf_work(q, "bytes = (2 × %d + 1) × %d^2 × %d = %s", n / t->tile, n, type->size,
            RF_SHOW(t->place.kernel.bytes, BYTES));
    return true;
}

static bool tile_traffic(rf_question *q) {
    tiled t;
    if (!ask_tiled(q, rf_any_element(q, RF_HALF, RF_DOUBLE), &t))
        return false;
    double bytes = t.place.kernel.bytes, matrix = (double)t.n * t.n * t.type->size;
    rf_ask(q, "How many GB move to and from DRAM?");
    rf_expect(q, bytes);
    rf_expect_slip(q, (bytes + matrix) / 2, ONE_MATRIX);
    rf_expect_slip(q, bytes * 1e9 / 0x1p30, "You gave GiB for GB: a GB is 1000^3 bytes.");
    rf_expect_slip(q, 3 * matrix,
                   "You counted each matrix once, but many blocks load each element.");
    rf_expect_slip(q, 2 * matrix * t.n, "That is the traffic with no tiling at all.");
    return true;
}

static bool tile_intensity(rf_question *q) {
    tiled t;
    if (!ask_tiled(q, rf_any_element(q, RF_HALF, RF_DOUBLE), &t))
        return false;
    double intensity = t.place.roofline.intensity;
    rf_ask(q, "What is the arithmetic intensity, in FLOPs per byte?");
    rf_work(q, "FLOPs = 2 × %d^3 = %s", t.n, RF_SHOW(t.place.kernel.flops, FLOPS));
    rf_work(q, "intensity = FLOPs / bytes = %s, close to tile / size = %d / %d",
            RF_SHOW(intensity, FLOPS_PER_BYTE), t.tile, t.type->size);
    rf_expect(q, intensity);
    rf_expect_slip(q, 2 * intensity, ONE_MATRIX);
    rf_expect_slip(q, intensity / 2, RF_FMA_AS_ONE);
    rf_expect_slip(q, 1.0 / t.type->size, "That is the intensity with no tiling at all.");
    return true;
}

static bool tile_time(rf_question *q) {
    tiled t;
    if (!ask_tiled(q, &rf_elements[RF_FLOAT], &t))
        return false;
    const roof_roofline_result *r = &t.place.roofline;
    rf_ask(q, "What is the least time that it can take, in ms?");
    rf_work(q, "FLOPs = 2 × %d^3 = %s", t.n, RF_SHOW(t.place.kernel.flops, FLOPS));
    rf_work_least_time(q, &t.place);
    rf_expect(q, r->min_time);
    rf_expect_slip(q, r->compute_time,
                   "You took the compute time, but with these tiles DRAM takes longer.");
    rf_expect_slip(q, r->min_time / 2, ONE_MATRIX);
    rf_expect_slip(q, r->compute_time + r->memory_time, "You added the two times, which overlap.");
    return r->bound == ROOF_BOUND_MEMORY && rf_is_clear_of_ridge(&t.place);
}

static bool tile_cost(rf_question *q) {
    int rows = RF_PICK(q, 32, 64, 96, 128);
    int columns = RF_PICK(q, 32, 64, 128);
    int depth = RF_PICK(q, 8, 16, 32);
    int stages = rf_between(q, 2, 3, 1);
    int shared = 4 * stages * depth * (rows + columns);
    roof_launch launch = rf_course_launch(q, RF_PICK(q, 64, 128), -1, shared);
    roof_occupancy_result result;
    if (shared > q->device->limits.shared_per_block || !rf_use_occupancy(q, &launch, 0, &result))
        return false;
    rf_ask(q, "A matrix product keeps several tiles of each input in shared memory:");
    rf_ask(q, "    __shared__ float a[%d][%d][%d];\n    __shared__ float b[%d][%d][%d];", stages,
           rows, depth, stages, depth, columns);
    rf_ask(q, "A block has %d threads, and registers are no limit. How many blocks fit on one SM?",
           launch.threads);
    rf_work(q, "shared memory = %d × (%d × %d + %d × %d) × 4 = %d bytes", stages, rows, depth,
            depth, columns, shared);
    rf_work_limits(q, &launch, &result);
    rf_expect(q, result.blocks_per_sm);
    int unreserved = q->device->limits.shared_per_sm / shared;
    rf_expect_slip(q, unreserved,
                   "You forgot the shared memory that the driver reserves per block.");
    rf_expect_slip(q, result.warps_limit,
                   "You counted only warp slots, but shared memory runs out first.");
    return result.limiters == ROOF_LIMITER_SHARED;
}

const rf_topic rf_tiling_topic = {
    "tiling",
    "Tiling",
    {
        {"tile-traffic", tile_traffic, RF_GIVEN_SIZES, "bytes", "B", "GB"},
        {"tile-intensity", tile_intensity, NEEDS, "intensity", "FLOP/B"},
        {"tile-time", tile_time, NEEDS | RF_GIVEN_ROOFS, "min_time", "s", "ms"},
        {"tile-cost", tile_cost, RF_GIVEN_LIMITS | RF_GIVEN_SIZES, "blocks_per_sm", "blocks",
         .exact = true},
    },
};

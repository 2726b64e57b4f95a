#include "worksheet/calculate.h"
#include "worksheet/topics.h"

enum { SECTOR = 32, NEEDS = RF_GIVEN_SECTORS | RF_GIVEN_SIZES };

static void expect_sectors(rf_question *q, const roof_coalesce_result *result, int aligned) {
    rf_expect(q, result->sectors);
    rf_expect_slip(q, aligned,
                   "You ignored alignment: bytes that start inside a sector take all of it.");
    rf_expect_slip(q, result->ideal_sectors,
                   "You counted only the bytes used, but a sector is fetched whole.");
    rf_expect_slip(q, result->cache_lines,
                   "You counted 128-byte cache lines, not 32-byte sectors.");
    rf_expect_slip(q, RF_WARP_SIZE, "You gave each thread a sector, but neighbours share them.");
}

/* Strides short enough to leave no sector out between the first and the last. */
static bool strided(rf_question *q) {
    const rf_element *type = rf_any_element(q, RF_HALF, RF_DOUBLE);
    int stride = rf_between(q, 2, SECTOR / type->size - 1, 1);
    int offset = rf_between(q, 1, 15, 1);
    roof_coalesce_result result;
    if (stride > 7 ||
        !rf_use_coalesce(
            q, (rf_lane_pattern){type->size, RF_WARP_SIZE, stride, 0, offset},
            rf_words(q, "--stride %d --offset %d --type %s", stride, offset, type->name), &result))
        return false;
    int first = offset * type->size, last = (offset + 31 * stride + 1) * type->size - 1;
    rf_ask(q,
           "Threads 0 to 31 of a block load from an array of %s in global memory:", type->plural);
    rf_ask(q, "    x = a[%d * threadIdx.x + %d];", stride, offset);
    rf_ask(q, "How many sectors does the warp fetch?");
    rf_work(q, "Thread 0 starts at byte %d × %d = %d, in sector %d.", offset, type->size, first,
            first / SECTOR);
    rf_work(q, "Thread 31 ends at byte (%d × 31 + %d + 1) × %d - 1 = %d, in sector %d.", stride,
            offset, type->size, last, last / SECTOR);
    rf_work(q, "Threads are %d bytes apart, so no sector is skipped: %d - %d + 1 = %d",
            stride * type->size, last / SECTOR, first / SECTOR, result.sectors);
    expect_sectors(q, &result, stride * type->size);
    return true;
}

static bool structure(rf_question *q) {
    const rf_element *type = rf_any_element(q, RF_HALF, RF_DOUBLE);
    int fields = rf_between(q, 2, 12, 1), bytes = fields * type->size;
    roof_coalesce_result result;
    if (!rf_use_coalesce(q, (rf_lane_pattern){type->size, RF_WARP_SIZE, fields},
                         rf_words(q, "--stride %d --type %s", fields, type->name), &result))
        return false;
    rf_ask(q, "Threads 0 to 31 each load one value from an array of structures in global memory:");
    rf_ask(q, "    struct item { %s v[%d]; } *p;\n    x = p[threadIdx.x].v[0];", type->name,
           fields);
    rf_ask(q, "What percentage of the bytes that the warp fetches does it use?");
    rf_work(q, "Threads are %d × %d = %d bytes apart, so %s: %d sectors.", fields, type->size,
            bytes,
            bytes < SECTOR ? rf_words(q, "all of 32 × %d bytes is fetched", bytes)
                           : "each has a sector to itself",
            result.sectors);
    rf_work(q, "used / fetched = (32 × %d) / (%d × 32) = %s", type->size, result.sectors,
            RF_SHOW(result.efficiency, SHARE));
    rf_work(q, "A structure of arrays would use 100%%.");
    rf_expect(q, result.efficiency);
    rf_expect_slip(
        q, 1.0 / fields,
        "You counted whole structures, but sectors that no thread touches are not fetched.");
    rf_expect_slip(q, (double)type->size / SECTOR,
                   "You gave each thread a sector, but neighbours share them.");
    rf_expect_slip(q, 1 - result.efficiency, "That is the share that is wasted.");
    return true;
}

static bool pitched(rf_question *q) {
    const rf_element *type = rf_any_element(q, RF_FLOAT, RF_DOUBLE);
    int width = 8, rows = RF_WARP_SIZE / width;
    int pitch = rf_between(q, 101, 999, 1);
    int offset = rf_between(q, 1, 7, 1);
    roof_coalesce_result result;
    if (pitch * type->size % SECTOR == 0 ||
        !rf_use_coalesce(q, (rf_lane_pattern){type->size, width, 1, pitch, offset},
                         rf_words(q, "'a[ty*%d+tx+%d]' --block %dx%d --type %s", pitch, offset,
                                  width, rows, type->name),
                         &result))
        return false;
    rf_ask(q,
           "A block of %d × %d threads (x by y) loads from a matrix of %s in global memory:", width,
           width, type->plural);
    rf_ask(q, "    int row = threadIdx.y * %d;\n    x = a[row + threadIdx.x + %d];", pitch, offset);
    rf_ask(q, "How many sectors does its first warp fetch?");
    rf_work(q, "threadIdx.x runs fastest, so the warp is %d rows of %d threads.", rows, width);
    for (int row = 0; row < rows; row++) {
        int first = (row * pitch + offset) * type->size, last = first + width * type->size - 1;
        int sectors = last / SECTOR - first / SECTOR + 1;
        rf_work(q, "Row %d takes bytes %d to %d, which lie in %d sector%s.", row, first, last,
                sectors, rf_plural(sectors));
    }
    rf_work(q, "Together: %d sectors, where aligned rows would take %d.", result.sectors,
            result.ideal_sectors);
    expect_sectors(q, &result, result.ideal_sectors);
    return true;
}

const rf_topic rf_sectors_topic = {
    "sectors",
    "Sectors and coalescing",
    {
        {"strided", strided, NEEDS, "sectors", "sectors", .exact = true},
        {"structure", structure, NEEDS, "efficiency", "share", "%"},
        {"pitched", pitched, NEEDS, "sectors", "sectors", .exact = true},
    },
};

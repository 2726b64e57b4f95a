/* The way out of a bank conflict, from the addresses of one request that has it. */
#include "predict/predict.h"

enum { LANE_BITS = 5, MOST_PADDING = 64 };

static bool ends_conflict(const rf_conflict *conflict, uint64_t first, uint64_t row,
                          uint64_t padding) {
    uint64_t padded[RF_WARP_SIZE] = {0};
    RF_EACH_LANE(lane, conflict->mask) {
        padded[lane] =
            conflict->addresses[lane] + (conflict->addresses[lane] - first) / row * padding;
    }
    rf_bank_count banks = rf_count_banks(padded, conflict->mask, conflict->width, conflict->kind);
    return banks.wavefronts == banks.ideal_wavefronts;
}

/* The distances between neighbouring lanes are the candidates for the length of a row. */
static const char *find_padding(rf_arena *arena, const rf_conflict *conflict, uint64_t first) {
    uint64_t unit = conflict->width > RF_BANK_BYTES ? conflict->width : RF_BANK_BYTES;
    for (uint64_t padding = unit; padding <= MOST_PADDING; padding += unit) {
        for (uint32_t lane = 1; lane < RF_WARP_SIZE; lane *= 2) {
            uint64_t row = conflict->addresses[lane] - conflict->addresses[0];
            if (conflict->mask & conflict->mask >> lane & 1 && row >= RF_SECTOR_BYTES &&
                row <= INT32_MAX && ends_conflict(conflict, first, row, padding))
                return rf_arena_printf(
                    arena,
                    "On the worst line the lanes read or write rows of %llu bytes, and %llu more "
                    "bytes in each row would end that conflict.",
                    (unsigned long long)row, (unsigned long long)padding);
        }
    }
    return NULL;
}

/* Where each bit of the lane moves the address by a fixed amount, that is an index expression. */
static const char *write_command(rf_arena *arena, const rf_conflict *conflict, uint64_t first) {
    static const char *const accesses[] = {
        [ROOF_ACCESS_LOAD] = "load", [ROOF_ACCESS_STORE] = "store"};
    const uint64_t *at = conflict->addresses;
    if (conflict->mask != UINT32_MAX || conflict->kind == ROOF_ACCESS_LDMATRIX)
        return NULL;
    for (uint32_t lane = 1; lane < RF_WARP_SIZE; lane++)
        if (at[lane] - at[lane & (lane - 1)] != at[lane & -lane] - at[0])
            return NULL;
    const char *index =
        rf_arena_printf(arena, "%llu", (unsigned long long)((at[0] - first) / conflict->width));
    for (uint32_t bit = 0; bit < LANE_BITS; bit++)
        if (at[1U << bit] != at[0])
            index = rf_arena_printf(arena, "%s%+lld*(lane/%u%%2)", index,
                                    (long long)(at[1U << bit] - at[0]) / (long long)conflict->width,
                                    1U << bit);
    return rf_arena_printf(arena, "\n  roofcalc banks --%s 's[%s]' --width %u --fix",
                           accesses[conflict->kind], index, conflict->width);
}

const char *rf_bank_fix(rf_arena *arena, const rf_conflict *conflict) {
    uint64_t first = UINT64_MAX;
    RF_EACH_LANE(lane, conflict->mask) {
        first = conflict->addresses[lane] < first ? conflict->addresses[lane] : first;
    }
    const char *padding = find_padding(arena, conflict, first);
    return padding ? padding : write_command(arena, conflict, first);
}

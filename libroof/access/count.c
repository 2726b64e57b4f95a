/* The hardware's rules, in portable code. */
#include "access/count.h"

/* Insertion sort, which is one pass over the usual, ascending lanes. Returns the count. */
static size_t sort_active(const uint64_t *addresses, uint32_t active, uint64_t *sorted) {
    size_t count = 0;
    for (; active; active &= active - 1) {
        uint64_t address = addresses[__builtin_ctz(active)];
        size_t at = count++;
        for (; at > 0 && sorted[at - 1] > address; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = address;
    }
    return count;
}

/* Two addresses share an aligned block of 2^k bytes exactly when their XOR is below 2^k. */
rf_sector_count rf_count_sectors_portable(const uint64_t *addresses, uint32_t active,
                                          uint32_t width) {
    uint64_t sorted[RF_WARP_SIZE];
    size_t lanes = sort_active(addresses, active, sorted);
    rf_sector_count count = {0};
    for (size_t i = 0; i < lanes; i++) {
        uint64_t apart = i ? sorted[i] ^ sorted[i - 1] : UINT64_MAX;
        count.bytes += apart >= width ? width : 0;
        count.sectors += apart >= RF_SECTOR_BYTES;
        count.lines += apart >= RF_LINE_BYTES;
    }
    count.ideal_sectors = rf_ideal_sectors(count.bytes);
    return count;
}

/* Whether each active lane has the address of lane `i ^ partner`, or that lane is idle. */
static bool paired(const uint64_t *addresses, uint32_t active, uint32_t partner) {
    for (uint32_t lane = 0; lane < RF_WARP_SIZE; lane++)
        if (rf_lane_active(active, lane) && rf_lane_active(active, lane ^ partner) &&
            addresses[lane] != addresses[lane ^ partner])
            return false;
    return true;
}

/* A phase is as many lanes as fill the 128 bytes of the banks. A wide load whose lanes read in
 * pairs has phases twice as long, as measured on an H100. */
uint32_t rf_phase_lanes(const uint64_t *addresses, uint32_t active, uint32_t width,
                        roof_access_kind access) {
    if (width <= RF_BANK_BYTES)
        return RF_WARP_SIZE;
    uint32_t lanes = RF_BANKS * RF_BANK_BYTES / width;
    bool doubled = access == ROOF_ACCESS_LOAD &&
                   (paired(addresses, active, 1) || paired(addresses, active, 2));
    return doubled ? 2 * lanes : lanes;
}

/* The most distinct words in one bank. An aligned access covers whole neighbouring banks, all with
 * the same queue, so only the first of them is counted. */
static uint32_t longest_queue(const uint64_t *addresses, uint32_t phase, uint32_t width) {
    uint64_t words[RF_BANKS][RF_WARP_SIZE];
    uint8_t length[RF_BANKS] = {0}, longest = 0;
    for (; phase; phase &= phase - 1) {
        uint64_t word = (addresses[__builtin_ctz(phase)] & ~(uint64_t)(width - 1)) / RF_BANK_BYTES;
        size_t bank = word % RF_BANKS, at = 0;
        words[bank][length[bank]] = word;
        while (words[bank][at] != word)
            at++;
        if (at == length[bank] && ++length[bank] > longest)
            longest = length[bank];
    }
    return longest;
}

rf_bank_count rf_count_banks_portable(const uint64_t *addresses, uint32_t active, uint32_t width,
                                      roof_access_kind access) {
    uint32_t lanes = rf_phase_lanes(addresses, active, width, access);
    rf_bank_count count = {0};
    for (uint32_t first = 0; first < RF_WARP_SIZE; first += lanes) {
        uint32_t phase = active & UINT32_MAX >> (RF_WARP_SIZE - lanes) << first;
        count.wavefronts += longest_queue(addresses, phase, width);
        count.ideal_wavefronts += phase != 0;
    }
    return count;
}

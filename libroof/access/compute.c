/* The public calculators: checks around the counters. */
#include "access/warp.h"

#include "base/sized.h"

#include <inttypes.h>

const char *const rf_access_names[4] = {"load", "store", "ldmatrix", NULL};

roof_status rf_check_width(uint32_t width, roof_error *error) {
    if (!width || width > RF_MAX_WIDTH || (width & (width - 1)))
        return rf_fail(error, "a lane moves 1, 2, 4, 8 or 16 bytes at once, not %" PRIu32, width);
    return ROOF_OK;
}

roof_status rf_check_kind(uint32_t access, bool shared, roof_error *error) {
    if (access > ROOF_ACCESS_LDMATRIX)
        return rf_fail(error, "%" PRIu32 " is not a roof_access_kind", access);
    if (access == ROOF_ACCESS_LDMATRIX && !shared)
        return rf_fail(error, "ldmatrix reads shared memory, which has banks and no sectors");
    return ROOF_OK;
}

bool rf_gives_matrix_rows(uint32_t active) {
    return active == UINT8_MAX || active == UINT16_MAX || active == UINT32_MAX;
}

roof_status rf_check_warp(const roof_warp_access *warp, bool shared, roof_error *error) {
    RF_TRY(rf_check_kind(warp->access, shared, error));
    RF_TRY(rf_check_width(warp->width, error));
    if (!warp->active)
        return rf_fail(error, "no lane is active");
    if (warp->access == ROOF_ACCESS_LDMATRIX && warp->width != RF_MATRIX_ROW_BYTES)
        return rf_fail(error, "ldmatrix reads rows of 16 bytes, not %" PRIu32, warp->width);
    if (warp->access == ROOF_ACCESS_LDMATRIX && !rf_gives_matrix_rows(warp->active))
        return rf_fail(error, "ldmatrix takes its rows from lanes 0-7, 0-15 or 0-31");

    uint64_t any = 0;
    for (size_t lane = 0; lane < RF_WARP_SIZE; lane++)
        any |= warp->addresses[lane];
    for (uint32_t lane = 0; (any & (warp->width - 1)) && lane < RF_WARP_SIZE; lane++)
        if (rf_lane_active(warp->active, lane) && warp->addresses[lane] % warp->width)
            return rf_fail(error,
                           "address %" PRIu64 " of lane %" PRIu32
                           " is misaligned: an access of %" PRIu32
                           " bytes must start at a multiple of that",
                           warp->addresses[lane], lane, warp->width);
    return ROOF_OK;
}

roof_status roof_coalesce_compute(const roof_warp_access *warp, roof_coalesce_result *result,
                                  roof_error *error) {
    roof_warp_access in = roof_warp_access_init();
    RF_TRY(rf_sized_read(&in, warp, error));
    RF_TRY(rf_check_warp(&in, false, error));
    rf_sector_count count = rf_count_sectors(in.addresses, in.active, in.width);
    roof_coalesce_result out = {.size = sizeof out,
                                .sectors = (int32_t)count.sectors,
                                .ideal_sectors = (int32_t)count.ideal_sectors,
                                .cache_lines = (int32_t)count.lines,
                                .bytes = (int32_t)count.bytes,
                                .efficiency = (double)count.ideal_sectors / count.sectors};
    return rf_sized_write(result, &out, error);
}

roof_status roof_banks_compute(const roof_warp_access *warp, roof_banks_result *result,
                               roof_error *error) {
    roof_warp_access in = roof_warp_access_init();
    RF_TRY(rf_sized_read(&in, warp, error));
    RF_TRY(rf_check_warp(&in, true, error));
    rf_bank_count count =
        rf_count_banks(in.addresses, in.active, in.width, (roof_access_kind)in.access);
    roof_banks_result out = {.size = sizeof out,
                             .wavefronts = (int32_t)count.wavefronts,
                             .ideal_wavefronts = (int32_t)count.ideal_wavefronts,
                             .ways = (double)count.wavefronts / count.ideal_wavefronts};
    return rf_sized_write(result, &out, error);
}

/* In place of the files that use GSL, for `make GSL=0`. */
#include "calibrate/fit.h"
#include "worksheet/dice.h"

static roof_status refuse(const char *work, roof_error *error) {
    return rf_fail(error, "%s needs the GNU Scientific Library, and this build was made with GSL=0",
                   work);
}

roof_status rf_fit_timings(const rf_timing *timings, size_t count, bool has_fixed_cost, rf_fit *fit,
                           roof_error *error) {
    (void)timings, (void)count, (void)has_fixed_cost, (void)fit;
    return refuse("calibration", error);
}

roof_status rf_dice_check(roof_error *error) {
    return refuse("drawing a worksheet", error);
}

/* What follows is linked, but never reached past those refusals. */

double rf_fit_time(const rf_fit *fit, const rf_timing *timing, int *side) {
    (void)fit, (void)timing;
    *side = -1;
    return ROOF_UNKNOWN;
}

rf_dice *rf_dice_new(rf_arena *arena, uint64_t seed) {
    (void)arena, (void)seed;
    return NULL;
}

uint64_t rf_seed_branch(uint64_t seed, uint64_t branch) {
    return seed + branch;
}

size_t rf_roll(rf_dice *dice, size_t count) {
    (void)dice, (void)count;
    return 0;
}

void rf_shuffle(rf_dice *dice, size_t *order, size_t count) {
    (void)dice;
    memset(order, 0, count * sizeof *order);
}

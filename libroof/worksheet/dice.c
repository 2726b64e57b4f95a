/* GSL's error handler aborts, so nothing here can reach it: the generator's state comes from an
 * arena and not from gsl_rng_alloc(), and every range is checked first. */
#include "worksheet/dice.h"

#include <gsl/gsl_rng.h>

struct rf_dice {
    gsl_rng generator;
};

/* taus2 is as cheap to seed as to draw from, and each question seeds its own. It is defined on 32
 * bits whatever the size of a long. */
roof_status rf_dice_check(roof_error *error) {
    (void)error;
    return ROOF_OK;
}

rf_dice *rf_dice_new(rf_arena *arena, uint64_t seed) {
    rf_dice *dice = rf_arena_new(arena, rf_dice, 1);
    void *state = rf_arena_alloc(arena, 1, gsl_rng_taus2->size);
    if (!dice || !state)
        return NULL;
    dice->generator = (gsl_rng){gsl_rng_taus2, state};
    gsl_rng_set(&dice->generator, (unsigned long)(seed >> 32));
    return dice;
}

/* The output function of SplitMix64. */
static uint64_t mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

uint64_t rf_seed_branch(uint64_t seed, uint64_t branch) {
    return mix(mix(seed) + (branch + 1) * 0x9E3779B97F4A7C15U);
}

size_t rf_roll(rf_dice *dice, size_t count) {
    return count == 0 || count > INT32_MAX ? 0 : gsl_rng_uniform_int(&dice->generator, count);
}

void rf_shuffle(rf_dice *dice, size_t *order, size_t count) {
    for (size_t i = 0; i < count; i++) {
        size_t other = rf_roll(dice, i + 1);
        order[i] = other < i ? order[other] : i;
        order[other] = i;
    }
}

/* Random draws that are the same on every machine.
 *
 * C leaves the order of arguments and initialisers open, so make each draw a statement of its own.
 */
#ifndef RF_WORKSHEET_DICE_H
#define RF_WORKSHEET_DICE_H

#include "base/memory.h"

#include <stdint.h>

typedef struct rf_dice rf_dice;

/* Fails in a build without GSL, which has no generator. */
roof_status rf_dice_check(roof_error *error);

/* NULL if memory ran out. */
rf_dice *rf_dice_new(rf_arena *arena, uint64_t seed);

/* A seed for the `branch`-th use of `seed`, unrelated to the others. */
uint64_t rf_seed_branch(uint64_t seed, uint64_t branch);

/* From 0 to `count` - 1; 0 if `count` is. */
size_t rf_roll(rf_dice *dice, size_t count);

/* Fills `order` with 0 to `count` - 1, shuffled. */
void rf_shuffle(rf_dice *dice, size_t *order, size_t count);

#endif

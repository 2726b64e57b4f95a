/* Least squares needs a start that already tells good timings from wild ones, and which roof each
 * is on. So each parameter in turn tries values that put some timing exactly on the fit, and keeps
 * the one with the least loss, where no timing can add more than 1. */
#include "calibrate/fit.h"

#include <gsl/gsl_sort_double.h>

enum { PASSES = 5, CANDIDATES = 48, FIXED_COST = RF_CEILING_COUNT };

/* A timing this far from the fit, relatively, counts half as much as a wild one. */
static const double HALF_LOSS = 0.15;

double rf_fit_time(const rf_fit *fit, const rf_timing *timing, int *side) {
    double longest = 0;
    *side = -1;
    for (int i = 0; i < 2; i++) {
        double time = timing->amount[i] * fit->slopes[timing->rate[i]].value;
        if (time > longest) {
            longest = time;
            *side = i;
        }
    }
    return fit->fixed_cost.value + longest;
}

static double amount_of(const rf_timing *timing, size_t parameter) {
    if (parameter == FIXED_COST)
        return 1;
    for (size_t side = 0; side < 2; side++)
        if (timing->rate[side] == parameter && timing->amount[side] > 0)
            return timing->amount[side];
    return 0;
}

static double loss(const rf_timing *timings, size_t count, const rf_fit *fit, size_t parameter) {
    double sum = 0;
    for (const rf_timing *timing = timings; timing < timings + count; timing++) {
        if (amount_of(timing, parameter) == 0)
            continue;
        int side;
        double fitted = rf_fit_time(fit, timing, &side);
        double miss = 2 * (timing->time - fitted) / (timing->time + fitted);
        sum += miss * miss / (miss * miss + HALF_LOSS * HALF_LOSS);
    }
    return sum;
}

static void improve(const rf_timing *timings, size_t count, size_t parameter, double *scratch,
                    rf_fit *fit) {
    double *value =
        parameter == FIXED_COST ? &fit->fixed_cost.value : &fit->slopes[parameter].value;
    size_t found = 0;
    for (const rf_timing *timing = timings; timing < timings + count; timing++) {
        int side;
        double rest = parameter == FIXED_COST ? rf_fit_time(fit, timing, &side) - *value
                                              : fit->fixed_cost.value;
        if (amount_of(timing, parameter) > 0 && timing->time > rest)
            scratch[found++] = (timing->time - rest) / amount_of(timing, parameter);
    }
    if (!found)
        return;
    gsl_sort(scratch, 1, found);
    double best = *value, least = loss(timings, count, fit, parameter);
    size_t tries = found < CANDIDATES ? found : CANDIDATES;
    for (size_t i = 0; i < tries; i++) {
        *value = scratch[i * found / tries];
        double tried = loss(timings, count, fit, parameter);
        if (tried < least) {
            least = tried;
            best = *value;
        }
    }
    *value = best;
}

void rf_fit_start(const rf_timing *timings, size_t count, bool has_fixed_cost, double *scratch,
                  rf_fit *fit) {
    *fit = (rf_fit){.fixed_cost.outcome = has_fixed_cost ? RF_FIT_OK : RF_FIT_ABSENT};
    /* No kernel is above a roof, so each starts at the best rate seen. */
    for (const rf_timing *timing = timings; timing < timings + count; timing++) {
        for (size_t i = 0; i < 2; i++) {
            rf_estimate *slope = &fit->slopes[timing->rate[i]];
            if (timing->amount[i] > 0 && (slope->outcome == RF_FIT_ABSENT ||
                                          timing->time / timing->amount[i] < slope->value))
                *slope = (rf_estimate){RF_FIT_OK, timing->time / timing->amount[i]};
        }
    }
    for (size_t pass = 0; pass < PASSES; pass++) {
        if (has_fixed_cost)
            improve(timings, count, FIXED_COST, scratch, fit);
        for (size_t rate = 0; rate < RF_CEILING_COUNT; rate++)
            if (fit->slopes[rate].outcome == RF_FIT_OK)
                improve(timings, count, rate, scratch, fit);
    }
}

/* Arithmetic on amounts that may be unknown, which is NaN. */
#ifndef RF_BASE_KNOWN_H
#define RF_BASE_KNOWN_H

#include "base/str.h"

#include <math.h>

static inline double rf_known_or(double amount, double fallback) {
    return isnan(amount) ? fallback : amount;
}

/* A total stays unknown until a known amount is added to it, and never falls below 0. */
static inline void rf_add_known(double *total, double amount) {
    if (!isnan(amount))
        *total = fmax(rf_known_or(*total, 0) + amount, 0);
}

/* The index of the first of the largest amounts, or RF_NOT_FOUND unless it is above `least`. */
static inline size_t rf_largest_above(const double *amounts, size_t count, double least) {
    size_t largest = RF_NOT_FOUND;
    for (size_t i = 0; i < count; i++)
        if (amounts[i] > least) {
            least = amounts[i];
            largest = i;
        }
    return largest;
}

/* For sorting: the larger amount comes first, and an unknown one last. */
static inline int rf_larger_first(double a, double b) {
    a = rf_known_or(a, -INFINITY);
    b = rf_known_or(b, -INFINITY);
    return (a < b) - (a > b);
}

#endif

/* From a robust start, outliers are set aside and the rest fitted by least squares of their
 * relative errors, again and again. GSL's default error handler aborts and is global, so only
 * functions that cannot call it are used, and their inputs are checked first. */
#include "calibrate/fit.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_fit.h>
#include <gsl/gsl_sort_double.h>
#include <stdlib.h>

enum { ROUNDS = 8, NO_RATE = RF_CEILING_COUNT };

static const double OUTLIER_DEVIATIONS = 3.5;
static const double LEAST_OUTLIER = 0.05;   /* a nearer timing is always kept */
static const double LEAST_CLEARANCE = 0.15; /* of one roof over the other */
static const double MAD_TO_DEVIATION = 1.4826;

typedef struct point {
    size_t rate; /* that binds it */
    double amount;
    double weight; /* 0 for an outlier */
} point;

typedef struct work {
    const rf_timing *timings;
    size_t count;
    point *points;
    double *x, *y, *w; /* scratch */
    rf_fit *fit;
} work;

static size_t parameter_count(const rf_fit *fit) {
    size_t count = fit->fixed_cost.outcome == RF_FIT_OK;
    for (size_t rate = 0; rate < RF_CEILING_COUNT; rate++)
        count += fit->slopes[rate].outcome == RF_FIT_OK;
    return count;
}

/* Puts each timing on its roof, and weighs it. */
static void classify(work *k) {
    for (size_t i = 0; i < k->count; i++) {
        const rf_timing *timing = &k->timings[i];
        int side;
        double fitted = rf_fit_time(k->fit, timing, &side);
        k->points[i] = (point){side < 0 ? NO_RATE : timing->rate[side],
                               side < 0 ? 0 : timing->amount[side], 1 / (fitted * fitted)};
        k->x[i] = k->y[i] = fitted > 0 ? fabs(log(timing->time / fitted)) : INFINITY;
    }
    gsl_sort(k->y, 1, k->count);
    /* A median of few residuals runs low; the factor is Rousseeuw and Leroy's. */
    double spare = fmax((double)k->count - (double)parameter_count(k->fit), 1);
    double deviation = MAD_TO_DEVIATION * (1 + 5 / spare) * k->y[k->count / 2];
    double limit = fmax(OUTLIER_DEVIATIONS * deviation, LEAST_OUTLIER);
    for (size_t i = 0; i < k->count; i++)
        if (k->x[i] > limit || isinf(k->x[i]))
            k->points[i].weight = 0;
}

/* A line through the origin for the kept timings of one rate, against their times and against 1. */
typedef struct projection {
    double time_slope, unit_slope, variance;
    size_t points;
} projection;

static projection project(work *k, size_t rate) {
    projection p = {0};
    for (size_t i = 0; i < k->count; i++) {
        if (k->points[i].rate == rate && k->points[i].weight > 0) {
            k->x[p.points] = k->points[i].amount;
            k->y[p.points] = k->timings[i].time;
            k->w[p.points++] = k->points[i].weight;
        }
    }
    if (!p.points)
        return p;
    double squares;
    gsl_fit_wmul(k->x, 1, k->w, 1, k->y, 1, p.points, &p.time_slope, &p.variance, &squares);
    for (size_t i = 0; i < p.points; i++)
        k->y[i] = 1;
    gsl_fit_wmul(k->x, 1, k->w, 1, k->y, 1, p.points, &p.unit_slope, &p.variance, &squares);
    return p;
}

/* The rates share one intercept. It is the slope of what their lines leave of the times against
 * what they leave of a constant (Frisch and Waugh). Gives its variance per unit of scatter. */
static double solve_fixed_cost(work *k, const projection *lines) {
    rf_estimate *fixed = &k->fit->fixed_cost;
    double left = 0, whole = 0, variance = 0, squares;
    size_t kept = 0;
    for (size_t i = 0; i < k->count && fixed->outcome == RF_FIT_OK; i++) {
        const point *p = &k->points[i];
        if (p->weight == 0)
            continue;
        k->x[kept] = 1 - p->amount * lines[p->rate].unit_slope;
        k->y[kept] = k->timings[i].time - p->amount * lines[p->rate].time_slope;
        left += p->weight * k->x[kept] * k->x[kept];
        whole += k->w[kept++] = p->weight;
    }
    fixed->value = 0;
    if (left > 1e-9 * whole)
        gsl_fit_wmul(k->x, 1, k->w, 1, k->y, 1, kept, &fixed->value, &variance, &squares);
    else if (fixed->outcome == RF_FIT_OK)
        fixed->outcome = RF_FIT_UNRESOLVED; /* each rate has timings of one size */
    return variance;
}

/* Sets an estimate's scatter, and gives the multiple of a unit deviation that holds 95%. */
static double confidence_factor(rf_estimate *estimate, double squares, double freedom) {
    estimate->scatter = freedom >= 1 ? sqrt(squares / freedom) : INFINITY;
    return freedom >= 1 ? gsl_cdf_tdist_Pinv(0.975, freedom) * estimate->scatter : INFINITY;
}

/* Each rate has its own scatter, since copies repeat far better than matrix products do. */
static void add_intervals(const work *k, const projection *lines, double fixed_variance) {
    rf_fit *fit = k->fit;
    rf_estimate *fixed = &fit->fixed_cost;
    double squares[RF_CEILING_COUNT + 1] = {0}, all_squares = 0;
    fixed->points = 0;
    for (size_t i = 0; i < k->count; i++) {
        const point *p = &k->points[i];
        double slope = p->rate == NO_RATE ? 0 : fit->slopes[p->rate].value;
        double miss = k->timings[i].time - fixed->value - p->amount * slope;
        squares[p->rate] += p->weight * miss * miss;
        all_squares += p->weight * miss * miss;
        fixed->points += p->weight > 0;
        if (p->weight == 0 && p->rate != NO_RATE)
            fit->slopes[p->rate].outliers++;
    }
    fixed->outliers = k->count - fixed->points;
    double kept = (double)fixed->points;
    double pooled = confidence_factor(fixed, all_squares, kept - (double)parameter_count(fit));
    fixed->margin = fixed_variance > 0 ? pooled * sqrt(fixed_variance) : 0;
    for (size_t rate = 0; rate < RF_CEILING_COUNT; rate++) {
        rf_estimate *slope = &fit->slopes[rate];
        if (!slope->points)
            continue;
        double points = (double)slope->points;
        double freedom = points - 1 - (fixed->outcome == RF_FIT_OK ? points / kept : 0);
        slope->margin =
            hypot(confidence_factor(slope, squares[rate], freedom) * sqrt(lines[rate].variance),
                  fixed->margin * lines[rate].unit_slope);
    }
}

static void solve(work *k) {
    rf_fit *fit = k->fit;
    projection lines[RF_CEILING_COUNT + 1] = {{0}};
    for (size_t rate = 0; rate < RF_CEILING_COUNT; rate++)
        if (fit->slopes[rate].outcome == RF_FIT_OK)
            lines[rate] = project(k, rate);
    double fixed_variance = solve_fixed_cost(k, lines);
    for (size_t rate = 0; rate < RF_CEILING_COUNT; rate++) {
        rf_estimate *slope = &fit->slopes[rate];
        if (lines[rate].points)
            slope->value = lines[rate].time_slope - fit->fixed_cost.value * lines[rate].unit_slope;
        slope->points = lines[rate].points;
        slope->outliers = 0;
    }
    add_intervals(k, lines, fixed_variance);
}

/* Counts, for each rate, the kept timings that their other amount cannot explain: it would have to
 * go slower than it is seen to go elsewhere. Kernels of one intensity fit either roof alike. */
static void count_clear(const work *k, size_t *clear) {
    double fastest[RF_CEILING_COUNT];
    for (size_t rate = 0; rate < RF_CEILING_COUNT; rate++)
        fastest[rate] = INFINITY;
    for (size_t i = 0; i < k->count; i++) {
        const rf_timing *timing = &k->timings[i];
        for (size_t side = 0; side < 2 && k->points[i].weight > 0; side++)
            if (timing->amount[side] > 0)
                fastest[timing->rate[side]] =
                    fmin(fastest[timing->rate[side]], timing->time / timing->amount[side]);
    }
    double clearance = 1 + fmin(fmax(LEAST_CLEARANCE, 4 * k->fit->fixed_cost.scatter), 1);
    for (size_t i = 0; i < k->count; i++) {
        const rf_timing *timing = &k->timings[i];
        const point *p = &k->points[i];
        if (p->rate == NO_RATE || p->weight == 0)
            continue;
        size_t other = timing->rate[0] == p->rate && timing->amount[0] > 0;
        double rival =
            timing->amount[other] > 0 ? timing->amount[other] * fastest[timing->rate[other]] : 0;
        clear[p->rate] += p->amount * k->fit->slopes[p->rate].value > rival * clearance;
    }
}

/* Drops what the timings do not determine, the likeliest cause first. False if there is nothing. */
static bool simplify(const work *k) {
    rf_fit *fit = k->fit;
    size_t clear[RF_CEILING_COUNT] = {0};
    count_clear(k, clear);
    bool dropped = false;
    for (size_t rate = 0; rate < RF_CEILING_COUNT; rate++) {
        rf_estimate *slope = &fit->slopes[rate];
        if (slope->outcome == RF_FIT_OK && slope->value > 0 && clear[rate] < RF_FIT_LEAST_POINTS) {
            *slope = (rf_estimate){RF_FIT_TOO_FEW};
            dropped = true;
        }
    }
    rf_estimate *fixed = &fit->fixed_cost;
    if (!dropped && fixed->outcome == RF_FIT_OK && !(fabs(fixed->value) > fixed->margin)) {
        *fixed = (rf_estimate){RF_FIT_UNRESOLVED};
        dropped = true;
    }
    for (size_t rate = 0; rate < RF_CEILING_COUNT && !dropped; rate++) {
        rf_estimate *slope = &fit->slopes[rate];
        if (slope->outcome == RF_FIT_OK && !(slope->value > slope->margin)) {
            *slope = (rf_estimate){RF_FIT_UNRESOLVED};
            dropped = true;
        }
    }
    return dropped;
}

roof_status rf_fit_timings(const rf_timing *timings, size_t count, bool has_fixed_cost, rf_fit *fit,
                           roof_error *error) {
    *fit = (rf_fit){0};
    if (!count)
        return ROOF_OK;
    double *scratch = calloc(3 * count, sizeof *scratch);
    point *points = calloc(count, sizeof *points);
    bool allocated = scratch && points;
    if (allocated) {
        work k = {timings, count, points, scratch, scratch + count, scratch + 2 * count, fit};
        rf_fit_start(timings, count, has_fixed_cost, scratch, fit);
        do {
            for (size_t round = 0; round < ROUNDS; round++) {
                classify(&k);
                solve(&k);
            }
        } while (simplify(&k));
    }
    free(scratch);
    free(points);
    return allocated ? ROOF_OK : rf_fail_memory(error);
}

#include "calibrate/calibrate.h"

#include "device/spec.h"
#include "report/bars.h"

/* Past these, a fit deserves a warning. */
static const double MOST_SCATTER = 0.3, MOST_OVER_PEAK = 1.02, LEAST_OF_PEAK = 0.05,
                    MOST_SPREAD = 2;

/* NaN unless the base has a peak that the ceiling is a share of. */
static double share_of_peak(const rf_calibration *c, size_t id) {
    rf_basis basis = rf_ceilings[id].basis;
    if (!c->has_base || basis == RF_BASIS_SM_BYTES)
        return NAN;
    return c->fitted[id].value / rf_device_basis(&c->base, basis);
}

static void explain(roof_value *section, size_t id, const rf_fitted *fitted) {
    static const char *const METHODS[] = {
        [RF_BY_READINGS] = "the mean of",
        [RF_BY_SLOPE] = "1 / the slope of time against work, over",
        [RF_BY_INTERCEPT] = "the time at no work of the line through",
    };
    roof_unit unit = rf_ceilings[id].unit;
    rf_step(section, "%s = %s %zu points (scatter %s) = %s", rf_ceilings[id].key,
            METHODS[fitted->method], fitted->points, RF_SHOW(fitted->scatter, SHARE),
            rf_quantity_show(fitted->value, unit).text);
}

static void add_result(roof_report *report, const rf_calibration *c, size_t id) {
    const rf_ceiling_info *info = &rf_ceilings[id];
    const rf_fitted *fitted = &c->fitted[id];
    roof_value *result = rf_result(report);
    rf_title(result, "%s", info->meaning);
    rf_text(result, "name", "Ceiling", info->key);
    rf_number(result, "value", "Value", info->unit, fitted->value);
    rf_number(result, "low", "95% low", info->unit, fitted->low);
    rf_number(result, "high", "95% high", info->unit, fitted->high);
    rf_optional(rf_number(result, "peak_share", "Of peak", ROOF_UNIT_SHARE, share_of_peak(c, id)));
    rf_number(result, "points", "Points", ROOF_UNIT_COUNT, (double)fitted->points);
    rf_number(result, "outliers", "Outliers", ROOF_UNIT_COUNT, (double)fitted->outliers);
    rf_number(result, "scatter", NULL, ROOF_UNIT_SHARE, fitted->scatter);
    rf_text(result, "meaning", NULL, info->meaning);
    rf_text(result, "device", NULL, c->device.name);
}

static void add_warnings(roof_report *report, const rf_calibration *c, size_t id) {
    const rf_fitted *fitted = &c->fitted[id];
    const char *key = rf_ceilings[id].key;
    if (fitted->outcome != RF_FIT_OK) {
        rf_warn(report, "%s is not fitted: %s", key, rf_why_not_fitted(fitted));
        return;
    }
    if (fitted->replaces)
        rf_warn(report, "%s was measured in two ways; the table's timings were used", key);
    if (share_of_peak(c, id) > MOST_OVER_PEAK && rf_ceilings[id].basis != RF_BASIS_L2_SIZE)
        rf_warn(report,
                "%s is %s of the peak of %s; check the units, the precision, the clock, and "
                "whether a cache served the data",
                key, RF_SHOW(share_of_peak(c, id), SHARE), c->base.name);
    if (share_of_peak(c, id) < LEAST_OF_PEAK)
        rf_warn(report,
                "%s is only %s of the peak of %s; check the units and the precision, and time "
                "larger sizes",
                key, RF_SHOW(share_of_peak(c, id), SHARE), c->base.name);
    if (fitted->high > MOST_SPREAD * fitted->low)
        rf_warn(report, "%s is known only roughly; %s", key,
                fitted->method == RF_BY_INTERCEPT ? "add some very small sizes"
                                                  : "add more measurements");
    if (fitted->scatter > MOST_SCATTER && fitted->method != RF_BY_INTERCEPT)
        rf_warn(report, "the timings behind %s scatter by %s, so they do not lie on one roof", key,
                RF_SHOW(fitted->scatter, SHARE));
}

static void add_shares(roof_value *summary, const rf_calibration *c) {
    rf_bars *bars = NULL;
    for (size_t id = 0; id < RF_CEILING_COUNT; id++) {
        if (c->fitted[id].outcome != RF_FIT_OK || isnan(share_of_peak(c, id)))
            continue;
        if (!bars)
            bars = rf_bars_add(summary, "Achieved, as a share of the peak", ROOF_UNIT_SHARE, 1);
        rf_bar(bars, rf_ceilings[id].meaning, share_of_peak(c, id), RF_BLUE,
               rf_quantity_show(c->fitted[id].value, rf_ceilings[id].unit).text);
    }
    if (bars)
        ((rf_figure *)bars)->svg_only = true; /* the table has the same shares */
}

static void fill(roof_report *report, const rf_calibration *c) {
    roof_value *summary = rf_summary(report);
    rf_step(summary, "time = fixed cost + max(bytes / bandwidth, FLOPs / rate), by least squares "
                     "of the relative errors, outliers set aside");
    size_t count = 0;
    for (size_t id = 0; id < RF_CEILING_COUNT; id++) {
        if (c->fitted[id].outcome != RF_FIT_ABSENT)
            add_warnings(report, c, id);
        if (c->fitted[id].outcome != RF_FIT_OK)
            continue;
        count++;
        add_result(report, c, id);
        explain(summary, id, &c->fitted[id]);
    }
    if (c->cached)
        rf_note(summary,
                "Left out: %zu kernel%s of about the size of L2, which hides part of the traffic.",
                c->cached, rf_plural(c->cached));
    rf_headline(summary, "%zu ceiling%s%s%s %s fitted to %zu measurements.", count,
                rf_plural(count), c->has_base ? " of " : "", c->has_base ? c->base.name : "",
                count == 1 ? "was" : "were", c->measurements);
    add_shares(summary, c);
    rf_layout_rows(report, c->has_base ? "name value low high peak_share points outliers"
                                       : "name value low high points outliers");
}

roof_status roof_calibrate_report(const roof_device *base, const roof_calibrate_query *query,
                                  roof_report **report, roof_error *error) {
    if (!report)
        return rf_fail_null(error);
    *report = NULL;
    rf_calibration calibration;
    roof_report *made = rf_report_new("calibrate");
    roof_status status = rf_calibrate(base, query, rf_report_ledger(made), &calibration, error);
    if (status == ROOF_OK)
        fill(made, &calibration);
    return rf_report_finish(made, status, report, error);
}

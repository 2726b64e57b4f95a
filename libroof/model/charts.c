#include "model/answer.h"
#include "report/chart.h"

/* Smaller operators would only crowd the roofline. */
static const double LEAST_SHARE = 0.02;

enum { MOST_DOUBLINGS = 13 };

static void widen(rf_axis *axis, double value) {
    axis->low = fmin(axis->low, value / 1.5);
    axis->high = fmax(axis->high, value * 1.5);
}

static bool is_drawn(const rf_pass *pass, const rf_pass_operator *op) {
    return op->flops > 0 && op->time >= LEAST_SHARE * pass->time;
}

static rf_point point_of(const rf_pass_operator *op) {
    return (rf_point){op->flops / op->bytes, op->flops / op->time};
}

static void add_roof(rf_chart *chart, rf_axis x, double bandwidth, double peak, const char *label) {
    rf_point points[] = {{x.low, x.low * bandwidth}, {peak / bandwidth, peak}, {x.high, peak}};
    rf_chart_line(chart, (rf_line){label, .color = RF_MUTED}, points + 1, 2);
    rf_chart_line(chart, (rf_line){.color = RF_MUTED}, points, 2);
}

void rf_operators_chart(roof_value *section, const rf_serving *serving, size_t rows) {
    const rf_pass *passes[] = {&serving->prefill, &serving->decode};
    const roof_device *device = serving->deployment.device;
    double peak = serving->prefill.peak_flops, bandwidth = device->peak_bandwidth;
    if (isnan(serving->decode.time))
        return;
    rf_axis x = {"Arithmetic intensity", ROOF_UNIT_FLOPS_PER_BYTE, peak / bandwidth / 4,
                 4 * peak / bandwidth, true};
    rf_axis y = {"Likely rate", ROOF_UNIT_FLOPS_PER_SECOND, peak / 4, 2 * peak, true};
    for (size_t phase = 0; phase < 2; phase++) {
        for (size_t i = 0; i < passes[phase]->count; i++) {
            const rf_pass_operator *op = &passes[phase]->operators[i];
            if (is_drawn(passes[phase], op)) {
                widen(&x, point_of(op).x);
                widen(&y, point_of(op).y);
            }
        }
    }
    rf_chart *chart = rf_chart_add(
        section, rf_phrase(section, "Operators on the roofline of %s", device->name), x, y, rows);
    add_roof(chart, x, bandwidth, peak, RF_SHOW(peak, FLOPS_PER_SECOND));
    for (size_t phase = 0; phase < 2; phase++) {
        for (size_t i = 0; i < passes[phase]->count; i++) {
            const rf_pass_operator *op = &passes[phase]->operators[i];
            if (is_drawn(passes[phase], op))
                rf_chart_bubble(chart, point_of(op), rf_series_color(phase),
                                rf_phrase(section, "%s %s",
                                          phase == RF_DECODE ? "decode" : "prefill", op->name),
                                op->time / passes[phase]->time, "share of its phase's time");
        }
    }
}

typedef struct batch_path {
    rf_point points[RF_MAX_MODEL_BATCHES];
    double batches[RF_MAX_MODEL_BATCHES];
    size_t count;
} batch_path;

static void extend(batch_path *path, double batch, double time) {
    if (isnan(time))
        return;
    path->batches[path->count] = batch;
    path->points[path->count++] = (rf_point){time, batch / time};
}

static void trace(const rf_model_job *job, const rf_serving *servings, batch_path *path) {
    for (size_t i = 0; job->query->batch_count > 1 && i < job->query->batch_count; i++)
        if (!(servings[i].deployment.batch > servings[i].max_batch))
            extend(path, servings[i].deployment.batch, servings[i].decode.time);
    rf_deployment deployment = servings->deployment;
    for (int i = 0; job->query->batch_count == 1 && i < MOST_DOUBLINGS; i++) {
        deployment.batch = 1 << i;
        if (!(deployment.batch > servings->max_batch))
            extend(path, deployment.batch, rf_pass_of(&deployment, RF_DECODE).time);
    }
}

static void draw_paths(roof_value *section, const rf_model_job *job, const batch_path *paths,
                       size_t rows) {
    rf_axis x = {"Time per token", ROOF_UNIT_SECONDS, 0, 0};
    rf_axis y = {"Tokens a second", ROOF_UNIT_COUNT, 0, 0};
    size_t points = 0;
    for (const batch_path *path = paths; path < paths + job->device_count; path++) {
        for (size_t i = 0; i < path->count; i++, points++) {
            x.high = fmax(x.high, 1.1 * path->points[i].x);
            y.high = fmax(y.high, 1.1 * path->points[i].y);
        }
    }
    if (points < 2)
        return;
    rf_chart *chart =
        rf_chart_add(section, "Throughput against latency, over the batches that fit", x, y, rows);
    for (size_t device = 0; device < job->device_count; device++) {
        const batch_path *path = &paths[device];
        rf_color color = rf_series_color(device);
        if (path->count > 1)
            rf_chart_line(chart, (rf_line){NULL, job->devices[device]->name, color}, path->points,
                          path->count);
        for (size_t i = 0; i < path->count; i++)
            rf_chart_waypoint(chart, path->points[i], color,
                              rf_phrase(section, "%s%.0f", i ? "" : "batch ", path->batches[i]));
    }
}

void rf_batches_chart(roof_value *section, const rf_model_job *job, const rf_serving *servings,
                      size_t rows) {
    batch_path *paths = calloc(job->device_count, sizeof *paths);
    if (!paths) {
        rf_report_out_of_memory(job->report);
        return;
    }
    for (size_t i = 0; i < job->device_count; i++)
        trace(job, &servings[i * job->query->batch_count], &paths[i]);
    draw_paths(section, job, paths, rows);
    free(paths);
}

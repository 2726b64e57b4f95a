/* The parts of a result that only a PyTorch trace has: steps, operators and their roofline. */
#include "base/known.h"
#include "roofline/section.h"
#include "timeline/sections.h"

enum { LONGEST_NAME = 22, LONGEST_SHAPE = 28, CHART_POINTS = 200, CHART_NAMES = 6 };

static const char *const reason_keys[RF_PLACED + 1] = {
    [RF_UNPLACED_NO_SHAPES] = "no_shapes",
    [RF_UNPLACED_GRAPH] = "graphs",
    [RF_UNPLACED_NO_OPERATOR] = "no_operator",
    [RF_UNPLACED_NO_FORMULA] = "no_formula",
    [RF_UNPLACED_SHAPES_FALL_SHORT] = "shapes_insufficient",
    [RF_UNPLACED_NO_ROOF] = "no_roof",
};

static const struct {
    const char *words, *remedy;
} reasons[RF_PLACED] = {
    [RF_UNPLACED_NO_SHAPES] = {"has no recorded shapes",
                               "Pass record_shapes=True to torch.profiler.profile."},
    [RF_UNPLACED_GRAPH] = {"runs in CUDA graphs, which hide their operators",
                           "Record a few steps with graphs switched off (in vLLM, enforce_eager)."},
    [RF_UNPLACED_NO_OPERATOR] =
        {"was launched by no recorded operator",
         "Such kernels are your own, or were launched before the trace began. Register your own "
         "with torch.library.custom_op to give them names."},
    [RF_UNPLACED_NO_FORMULA] = {"is in operators that have no formula here"},
    [RF_UNPLACED_SHAPES_FALL_SHORT] = {"has shapes that do not tell its work"},
    [RF_UNPLACED_NO_ROOF] = {"needs peaks that are not known for this GPU", "Give --device."},
};

void rf_page_steps(const rf_page *page) {
    const rf_steps *steps = &page->usage->steps;
    size_t timed = steps->working - steps->warm_up;
    roof_value *typical = rf_optional(
        rf_number(page->section, "step_time", "Step", ROOF_UNIT_SECONDS, steps->typical));
    if (steps->warm_up > 0)
        rf_remark(typical, "the median of %zu, after %zu of warm-up", timed, steps->warm_up);
    else if (timed > 1)
        rf_remark(typical, "the median of %zu", timed);
    rf_number(page->section, "step_count", NULL, ROOF_UNIT_COUNT, (double)steps->working);
    roof_value *list = rf_list(page->section, "steps", NULL);
    for (size_t i = 0; i < steps->count; i++) {
        const rf_step_usage *step = &steps->items[i];
        roof_value *row = rf_record(list, NULL, NULL);
        rf_text(row, "name", NULL, step->name);
        rf_number(row, "start", NULL, ROOF_UNIT_SECONDS, rf_seconds(step->host.start));
        rf_number(row, "time", NULL, ROOF_UNIT_SECONDS, step->time);
        rf_number(row, "host_time", NULL, ROOF_UNIT_SECONDS, rf_duration(step->host));
        rf_number(row, "busy", NULL, ROOF_UNIT_SECONDS, rf_seconds(step->work.length));
        rf_boolean(row, "warm_up", NULL, i < steps->warm_up);
    }
    if (steps->warm_up > 0)
        rf_note(page->section,
                "The first %s far longer than the rest, and the time of a step leaves %s out. To "
                "leave %s out of everything, add --from %.6fs.",
                steps->warm_up > 1 ? "steps take" : "step takes",
                steps->warm_up > 1 ? "them" : "it", steps->warm_up > 1 ? "them" : "it",
                floor(rf_seconds(steps->items[steps->warm_up].host.start) * 1e6) / 1e6);
}

static const char *plain_name(const roof_value *section, const char *name) {
    rf_str text = rf_str_of(name);
    rf_str_take(&text, "aten::");
    if (!rf_str_take(&text, "native_"))
        rf_str_take(&text, "cudnn_");
    if (rf_str_take(&text, "_scaled_dot_product_"))
        text = rf_str_of(rf_phrase(section, "sdpa_%s", text.data));
    return text.data;
}

const char *rf_page_operator_name(const roof_value *section, const char *name) {
    return rf_shortened(section, rf_str_of(plain_name(section, name)), LONGEST_NAME);
}

static const char *bound_of(const rf_op_usage *op) {
    return op->status == RF_PLACED ? rf_bound_names[op->cost.bound] : NULL;
}

static double floor_of(const rf_op_usage *op) {
    return op->status == RF_PLACED ? op->tally.calls * op->cost.min_time : NAN;
}

static void add_row(roof_value *row, const rf_op_usage *op) {
    double calls = op->tally.calls;
    bool counted = op->status == RF_PLACED || op->status == RF_UNPLACED_NO_ROOF;
    rf_text(row, "name", NULL, op->tally.name);
    rf_text(row, "shape", NULL, op->shape);
    rf_vocabulary(
        rf_text(row, "type", NULL, op->work.precision == RF_TF32 ? "tf32" : op->work.type),
        rf_element_labels);
    rf_number(row, "calls", NULL, ROOF_UNIT_COUNT, calls);
    rf_number(row, "total", NULL, ROOF_UNIT_SECONDS, op->tally.total);
    rf_number(row, "flops", NULL, ROOF_UNIT_FLOPS, counted ? calls * op->cost.flops : NAN);
    rf_number(row, "bytes", NULL, ROOF_UNIT_BYTES, counted ? calls * op->cost.bytes : NAN);
    rf_vocabulary(rf_text(row, "bound", NULL, bound_of(op)), rf_bound_names);
    rf_number(row, "roof_share", NULL, ROOF_UNIT_SHARE, floor_of(op) / op->tally.total);
    rf_number(row, "min_time", NULL, ROOF_UNIT_SECONDS, floor_of(op));
    rf_number(row, "likely_time", NULL, ROOF_UNIT_SECONDS, calls * op->likely_time);
    rf_number(row, "lost_time", NULL, ROOF_UNIT_SECONDS, rf_op_lost_time(op));
    rf_boolean(row, "assumed", NULL, op->has_work && op->work.assumed);
    rf_vocabulary(rf_text(row, "unplaced", NULL, reason_keys[op->status]), reason_keys);
}

static void show_row(const rf_page *page, roof_value *row, const rf_op_usage *op) {
    /* Without a place it has fewer columns, and custom operators have long names. */
    size_t width = op->status == RF_PLACED ? LONGEST_NAME : 2 * LONGEST_NAME;
    rf_text(row, NULL, "Operator",
            rf_shortened(row, rf_str_of(plain_name(row, op->tally.name)), width));
    rf_optional(rf_text(row, NULL, "Shape",
                        op->shape ? rf_shortened(row, rf_str_of(op->shape), LONGEST_SHAPE) : NULL));
    rf_number(row, NULL, "Calls", ROOF_UNIT_COUNT, op->tally.calls);
    rf_number(row, NULL, "Total", ROOF_UNIT_SECONDS, op->tally.total);
    if (op->status != RF_PLACED)
        return;
    rf_number(row, NULL, "Lost", ROOF_UNIT_SECONDS, rf_op_lost_time(op));
    rf_number(row, NULL, "Of roof", ROOF_UNIT_SHARE, floor_of(op) / op->tally.total);
    rf_text(row, NULL, "Bound", bound_of(op));
    rf_step(
        page->section,
        "%s of %s: a call has %s and %s, so its floor is %s and its likely time %s; lost = %s - "
        "%s x %s = %s",
        op->tally.name, op->shape ? op->shape : "one element", RF_SHOW(op->cost.flops, FLOPS),
        RF_SHOW(op->cost.bytes, BYTES), RF_SHOW(op->cost.min_time, SECONDS),
        RF_SHOW(op->likely_time, SECONDS), RF_SHOW(op->tally.total, SECONDS),
        RF_SHOW(op->tally.calls, COUNT), RF_SHOW(op->likely_time, SECONDS),
        RF_SHOW(rf_op_lost_time(op), SECONDS));
}

typedef struct ranked {
    double amount;
    const rf_op_usage *op;
} ranked;

static int largest_first(const void *left, const void *right) {
    return rf_larger_first(((const ranked *)left)->amount, ((const ranked *)right)->amount);
}

/* Placed operators by the time that they lose, or the others by their time. */
static void show_table(const rf_page *page, const ranked *by_time, ranked *spare, bool placed) {
    const rf_op_table *table = page->operators;
    size_t count = 0;
    for (size_t i = 0; i < table->ops.count; i++) {
        const rf_op_usage *op = by_time[i].op;
        if ((op->status == RF_PLACED) == placed && (placed || op->tally.total >= table->total / 50))
            spare[count++] = (ranked){placed ? rf_op_lost_time(op) : op->tally.total, op};
    }
    if (!rf_sort(spare, count, sizeof *spare, largest_first))
        rf_report_out_of_memory(page->report);
    roof_value *list =
        rf_optional(rf_list(page->section, NULL,
                            placed ? "Operators, by time lost against a well-tuned one"
                                   : "Operators that have no place on the roofline"));
    rf_at_most(list, page->query->top);
    for (size_t i = 0; i < count; i++) {
        roof_value *row = rf_record(list, NULL, NULL);
        if (i < page->query->top)
            show_row(page, row, spare[i].op);
    }
}

typedef struct chart_names {
    const char *operators[CHART_NAMES];
    size_t count;
} chart_names;

/* Each operator's largest dot is named. So are the first few products, which their shapes tell
 * apart. NULL for any other dot. */
static const char *chart_label(const roof_value *section, const rf_op_usage *op,
                               chart_names *named) {
    bool product = op->family == RF_FAMILY_PRODUCT && op->shape, repeats = false;
    for (size_t i = 0; i < named->count; i++)
        repeats |= strcmp(named->operators[i], op->tally.name) == 0;
    if (named->count == CHART_NAMES || (repeats && !(product && named->count < CHART_NAMES / 2)))
        return NULL;
    named->operators[named->count++] = op->tally.name;
    const char *name = rf_page_operator_name(section, op->tally.name);
    return product ? rf_phrase(section, "%s %s", name,
                               rf_shortened(section, rf_str_of(op->shape), LONGEST_SHAPE))
                   : name;
}

static void add_chart(const rf_page *page, const ranked *by_time) {
    const rf_op_table *table = page->operators;
    rf_place *places = calloc(CHART_POINTS, sizeof *places);
    size_t count = 0;
    bool above_roof = false;
    chart_names named = {0};
    if (!places)
        rf_report_out_of_memory(page->report);
    for (size_t i = 0; places && i < table->ops.count && count < CHART_POINTS; i++) {
        const rf_op_usage *op = by_time[i].op;
        if (op->status != RF_PLACED || op->cost.flops == 0 || op->tally.total < table->total / 1000)
            continue;
        bool matrix = rf_family_is_matrix(op->family) && !op->work.depthwise;
        roof_kernel kernel = roof_kernel_init();
        kernel.name = chart_label(page->section, op, &named);
        kernel.precision =
            rf_precision_names[matrix || op->work.precision == RF_FP64 ? op->work.precision
                                                                       : RF_FP32];
        bool tensor = matrix && op->work.precision != RF_FP32 &&
                      rf_device_has_tensor(table->device, op->work.precision);
        kernel.cores = tensor ? ROOF_CORES_TENSOR : ROOF_CORES_CUDA;
        kernel.flops = op->tally.calls * op->cost.flops;
        kernel.bytes = op->tally.calls * op->cost.bytes;
        kernel.time = op->tally.total;
        above_roof |= floor_of(op) > 1.05 * op->tally.total;
        count += rf_place_compute(table->device, &kernel, &places[count], NULL) == ROOF_OK;
    }
    rf_roofline_chart(page->section, places, count, RF_ROOFLINE_ROWS);
    if (above_roof)
        rf_note(page->section,
                "Some operators lie above their roof. Small tensors come from the L2 "
                "cache, and Winograd's convolutions need fewer FLOPs than are counted.");
    free(places);
}

static const char *remedy_of(const rf_page *page, rf_unplaced reason) {
    if (reason == RF_UNPLACED_NO_OPERATOR && page->usage->host->run->torch.operators.count == 0)
        return "Record ProfilerActivity.CPU too, with record_shapes=True.";
    return reasons[reason].remedy;
}

/* People get the reasons that matter, the largest first. */
static void add_unplaced(const rf_page *page) {
    const rf_op_table *table = page->operators;
    roof_value *record = rf_record(page->section, "unplaced", NULL);
    double shares[RF_PLACED];
    for (size_t i = 0; i < RF_PLACED; i++) {
        rf_number(record, reason_keys[i], NULL, ROOF_UNIT_SECONDS, table->times[i]);
        shares[i] = table->times[i] / table->total;
    }
    const char *text = "";
    for (size_t largest; (largest = rf_largest_above(shares, RF_PLACED, 0.02)) != RF_NOT_FOUND;) {
        const char *remedy = remedy_of(page, (rf_unplaced)largest);
        text = rf_phrase(page->section, "%s %s of the %s %s.%s%s", text,
                         RF_SHOW(shares[largest], SHARE), text[0] ? "time" : "GPU's time",
                         reasons[largest].words, remedy ? " " : "", remedy ? remedy : "");
        shares[largest] = 0;
    }
    if (text[0] && table->times[RF_PLACED] < table->total / 2)
        rf_advice(page->section, "Most of the work is missing from the roofline.%s", text);
    else if (text[0])
        rf_note(page->section, "Some of the work is missing from the roofline.%s", text);
}

/* Products may hide wherever the operator or its shapes are not known. */
static void add_totals(const rf_page *page) {
    const rf_op_table *table = page->operators;
    double flops = 0, lost = 0, uncounted = 0;
    bool any = false, from_floors = false;
    for (size_t i = 0; i < table->ops.count; i++) {
        const rf_op_usage *op = &table->ops.items[i];
        any |= op->has_work;
        from_floors |= op->status == RF_PLACED && isnan(op->cost.likely_time);
        flops += op->tally.calls * op->matrix_flops;
        lost += fmax(0, rf_op_lost_time(op));
        uncounted += rf_family_is_matrix(op->family) && !op->has_work ? op->tally.total : 0;
    }
    uncounted += table->times[RF_UNPLACED_GRAPH] + table->times[RF_UNPLACED_NO_OPERATOR];
    bool known = any && uncounted <= table->total / 50, placed = table->times[RF_PLACED] > 0;
    roof_value *field = rf_optional(rf_number(page->section, "matrix_flops", "Matrix work",
                                              ROOF_UNIT_FLOPS, known ? flops : NAN));
    rf_remark(field, "%s over the span", RF_SHOW(flops / page->usage->span, FLOPS_PER_SECOND));
    rf_remark(
        rf_optional(rf_number(page->section, "placed_share", placed ? "On the roofline" : NULL,
                              ROOF_UNIT_SHARE, table->times[RF_PLACED] / table->total)),
        "of the time in kernels and in copies on the GPU");
    rf_remark(rf_optional(rf_number(page->section, "lost_time", "Lost", ROOF_UNIT_SECONDS,
                                    placed ? lost : NAN)),
              "by those operators, against %s", from_floors ? "their floors" : "well-tuned ones");
    if (from_floors)
        rf_note(
            page->section,
            "What well-tuned code achieves on this GPU is not known, so the floors stand in for "
            "the likely times, and the lost times are too high. 'roofcalc calibrate' measures it.");
}

void rf_page_operators(const rf_page *page) {
    const rf_op_table *table = page->operators;
    size_t count = table->ops.count;
    ranked *by_time = calloc(2 * count + 1, sizeof *by_time);
    for (size_t i = 0; by_time && i < count; i++)
        by_time[i] = (ranked){table->ops.items[i].tally.total, &table->ops.items[i]};
    if (by_time && rf_sort(by_time, count, sizeof *by_time, largest_first)) {
        add_totals(page);
        roof_value *list = rf_list(page->section, "operators", NULL);
        for (size_t i = 0; i < count; i++)
            add_row(rf_record(list, NULL, NULL), by_time[i].op);
        show_table(page, by_time, by_time + count, true);
        show_table(page, by_time, by_time + count, false);
        add_unplaced(page);
        add_chart(page, by_time);
    } else {
        rf_report_out_of_memory(page->report);
    }
    free(by_time);
}

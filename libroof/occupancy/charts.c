/* Occupancy as one resource varies and the others stay. */
#include "occupancy/answer.h"
#include "report/chart.h"

enum { TERMINAL_ROWS = 5, MOST_POINTS = RF_SM_MAX_WARPS + 3 };

typedef struct sweep {
    roof_limiter resource;
    const char *title, *axis, *noun;
    roof_unit unit;
} sweep;

static const sweep SWEEPS[] = {
    {ROOF_LIMITER_WARPS, "Occupancy by block size", "threads per block", "threads",
     ROOF_UNIT_COUNT},
    {ROOF_LIMITER_REGISTERS, "Occupancy by registers", "registers per thread", "registers",
     ROOF_UNIT_COUNT},
    {ROOF_LIMITER_SHARED, "Occupancy by shared memory", "shared memory per block", "shared",
     ROOF_UNIT_BINARY_BYTES},
};

static int32_t most_of(const rf_answer *answer, roof_limiter resource) {
    const rf_sm_limits *sm = &answer->device->limits;
    if (resource == ROOF_LIMITER_WARPS)
        return sm->threads_per_block;
    if (resource == ROOF_LIMITER_REGISTERS)
        return sm->registers_per_thread;
    return rf_most_shared(answer->device, answer->launch.opt_in);
}

/* The last amount at which the occupancy is what it is at `from`. */
static int32_t end_of_step(const rf_answer *answer, roof_limiter resource, int32_t from) {
    if (resource == ROOF_LIMITER_WARPS)
        return rf_block_warps(from) * RF_WARP_SIZE;
    roof_launch launch = rf_launch_with(answer->launch, resource, from);
    int32_t loss = rf_cliffs_of(answer->device, &launch, resource).loss.at;
    return loss > from ? loss - 1 : most_of(answer, resource);
}

static size_t trace(const rf_answer *answer, roof_limiter resource, rf_point *points) {
    size_t count = 1;
    for (int32_t at = 0; at < most_of(answer, resource) && count < MOST_POINTS; count++) {
        at = end_of_step(answer, resource, at + 1);
        roof_launch launch = rf_launch_with(answer->launch, resource, at);
        points[count] = (rf_point){at, rf_occupancy_of(answer->device, &launch).occupancy};
    }
    points[0] = (rf_point){0, count > 1 ? points[1].y : 0};
    return count;
}

static void draw(rf_chart *chart, const sweep *varied, const rf_answer *answers, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const rf_answer *answer = &answers[i];
        rf_point points[MOST_POINTS];
        rf_line line = {NULL, count > 1 ? answer->device->name : NULL, rf_series_color(i),
                        RF_STEPS};
        rf_chart_line(chart, line, points, trace(answer, varied->resource, points));

        int32_t amount = rf_launch_amount(&answer->launch, varied->resource);
        char label[128];
        rf_format(label, sizeof label, "%s: %s", rf_quantity_show(amount, varied->unit).text,
                  RF_SHOW(answer->result.occupancy, SHARE));
        if (amount >= 0)
            rf_chart_marker(chart, (rf_point){amount, answer->result.occupancy},
                            count > 1 ? rf_series_color(i) : RF_ORANGE, label);
    }
}

/* A saved chart stands alone, so its title says what was held still. */
static const char *title_of(const roof_value *section, const sweep *varied,
                            const rf_answer *answers, size_t count) {
    const char *title = varied->title, *joint = " at ";
    if (count == 1)
        title = rf_phrase(section, "%s on %s", title, answers->device->name);
    for (const sweep *held = SWEEPS; held < SWEEPS + RF_COUNT(SWEEPS); held++) {
        int32_t amount = rf_launch_amount(&answers->launch, held->resource);
        bool differs = held->resource == ROOF_LIMITER_WARPS && count > 1 && answers->block_chosen;
        if (held == varied || amount <= 0)
            continue;
        title = differs ? rf_phrase(section, "%s%sthe best block size", title, joint)
                        : rf_phrase(section, "%s%s%s %s", title, joint,
                                    rf_quantity_show(amount, held->unit).text, held->noun);
        joint = " and ";
    }
    return title;
}

void rf_occupancy_charts(roof_value *section, const rf_answer *answers, size_t count) {
    for (const sweep *varied = SWEEPS; varied < SWEEPS + RF_COUNT(SWEEPS); varied++) {
        double most = 1;
        for (size_t i = 0; i < count; i++)
            most = fmax(most, most_of(&answers[i], varied->resource));
        double tick = exp2(ceil(log2(most / 8)));
        rf_axis x = {varied->axis, varied->unit, 0, ceil(most / tick * 8) * tick / 8, false, tick};
        rf_axis y = {"occupancy", ROOF_UNIT_SHARE, 0, 1, false, 0.25};
        /* In a terminal, several lines or a launch that cannot run would show little. */
        size_t rows = count == 1 && rf_answer_runs(answers) ? TERMINAL_ROWS : 0;
        draw(rf_chart_add(section, title_of(section, varied, answers, count), x, y, rows), varied,
             answers, count);
    }
}

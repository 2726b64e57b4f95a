#include "report/bars.h"
#include "worksheet/calculate.h"
#include "worksheet/topics.h"

#define ONE_BLOCK_EACH "You gave each SM one block at a time: it holds several."

typedef struct grid {
    int threads, blocks_per_sm, blocks;
    rf_waves waves;
} grid;

/* A grid of a few waves, the last of them clearly neither empty nor full. */
static bool draw_grid(rf_question *q, grid *g) {
    g->threads = RF_PICK(q, 128, 256, 512);
    roof_launch launch = rf_course_launch(q, g->threads, RF_PICK(q, 32, 48, 64, 96, 128), 0);
    int percent = rf_between(q, 110, 480, 1);
    g->blocks_per_sm = rf_occupancy_of(q->device, &launch).blocks_per_sm;
    g->blocks = 10 * (int)(q->device->sms * g->blocks_per_sm * percent / 1000);
    g->waves = rf_waves_of(g->blocks, q->device->sms, g->blocks_per_sm);
    double last = g->waves.tail_blocks / g->waves.wave_blocks;
    roof_occupancy_result result;
    if (g->blocks_per_sm < 2 || !(g->waves.waves > 1 && last > 0.1 && last < 0.75) ||
        !rf_use_occupancy(q, &launch, g->blocks, &result))
        return false;
    rf_bars *bars =
        rf_bars_add(q->section, "Blocks in each wave", ROOF_UNIT_COUNT, g->waves.wave_blocks);
    for (int wave = 1; wave < g->waves.waves; wave++)
        rf_bar(bars, rf_words(q, "wave %d", wave), g->waves.wave_blocks, RF_BLUE, NULL);
    rf_bar(bars, "last wave", g->waves.tail_blocks, RF_ORANGE, "the tail");
    return true;
}

static void work_waves(rf_question *q, const grid *g) {
    rf_work(q, "one wave = %.0f SMs × %d blocks = %.0f blocks", q->device->sms, g->blocks_per_sm,
            g->waves.wave_blocks);
    rf_work(q, "waves = %d / %.0f = %s", g->blocks, g->waves.wave_blocks,
            RF_SHOW(g->waves.waves, NUMBER));
}

static bool wave_count(rf_question *q) {
    grid g;
    if (!draw_grid(q, &g))
        return false;
    rf_ask(q,
           "A grid has %d blocks, and each SM holds %d of them at once. How many waves is that? "
           "Count the last wave as the fraction of it that is full.",
           g.blocks, g.blocks_per_sm);
    work_waves(q, &g);
    rf_expect(q, g.waves.waves);
    rf_expect_slip(q, g.blocks / q->device->sms, ONE_BLOCK_EACH);
    rf_expect_slip(q, ceil(g.waves.waves),
                   "You rounded up, but the question asks for the fraction.");
    return true;
}

static bool tail(rf_question *q) {
    grid g;
    if (!draw_grid(q, &g))
        return false;
    rf_ask(q,
           "A grid has %d blocks that all take equally long, and each SM holds %d of them at once. "
           "How many blocks run in the last wave?",
           g.blocks, g.blocks_per_sm);
    work_waves(q, &g);
    rf_work(q, "last wave = %d - %.0f × %.0f = %.0f blocks", g.blocks, floor(g.waves.waves),
            g.waves.wave_blocks, g.waves.tail_blocks);
    rf_expect(q, g.waves.tail_blocks);
    rf_expect_slip(q, fmod(g.blocks, q->device->sms), ONE_BLOCK_EACH);
    rf_expect_slip(q, g.waves.wave_blocks - g.waves.tail_blocks, "Those are the empty slots.");
    return true;
}

static bool wave_efficiency(rf_question *q) {
    grid g;
    if (!draw_grid(q, &g))
        return false;
    rf_ask(
        q,
        "A kernel has a thread for each of %s elements, in blocks of %d. Each SM holds %d blocks "
        "at once, and the last wave takes as long as a full one. Over the whole run, what "
        "percentage of the GPU's room for these blocks is in use?",
        RF_SHOW((double)g.blocks * g.threads, COUNT), g.threads, g.blocks_per_sm);
    rf_work(q, "blocks = %s / %d = %d", RF_SHOW((double)g.blocks * g.threads, COUNT), g.threads,
            g.blocks);
    work_waves(q, &g);
    rf_work(q, "They take the time of %.0f full waves, so the share in use is %s / %.0f = %s",
            ceil(g.waves.waves), RF_SHOW(g.waves.waves, NUMBER), ceil(g.waves.waves),
            RF_SHOW(g.waves.efficiency, SHARE));
    rf_expect(q, g.waves.efficiency);
    rf_expect_slip(q, g.waves.tail_blocks / g.waves.wave_blocks,
                   "That is the last wave alone; the full waves count too.");
    rf_expect_slip(q, 1 - g.waves.efficiency, "That is the share that stands idle.");
    rf_expect_slip(q, rf_waves_of(g.blocks, q->device->sms, 1).efficiency, ONE_BLOCK_EACH);
    return true;
}

const rf_topic rf_waves_topic = {
    "waves",
    "Waves and tail",
    {
        {"wave-count", wave_count, RF_GIVEN_SMS, "waves", "waves"},
        {"tail", tail, RF_GIVEN_SMS, "tail_blocks", "blocks", .exact = true},
        {"wave-efficiency", wave_efficiency, RF_GIVEN_SMS, "wave_efficiency", "share", "%"},
    },
};

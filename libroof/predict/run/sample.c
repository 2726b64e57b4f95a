/* Choosing the blocks to run, and how much of each. */
#include "predict/run/sample.h"

#include "base/quantity.h"

/* Allowances, in steps. */
enum {
    COUNTING = 600000,
    MOST_COUNTING = 4000000,

    PILOTS = 7,
    ALIKE_BLOCKS = 12,  /* that are run where the pilots all did the same */
    WANTED_BLOCKS = 48, /* more are run if they are cheap */
    MOST_BLOCKS = 2048,
    MOST_KEPT = 1 << 20,
    CLASSES = 27,
};

/* The pilots' efforts differ by so much where fewer blocks will do, and where more are needed. */
static const double ALIKE = 0.005, UNEVEN = 0.5;

/* The steps that all the runs of a basic block take, over the tally. */
static double block_cost(const rf_machine *machine, uint32_t index) {
    const rf_basic_block *block = &machine->flow->blocks[index];
    rf_span steps = block->steps[rf_level_of(machine)];
    double warps = machine->tally.visits[index].warps;
    double cost = warps * (1 + steps.end - steps.first);
    if (machine->purpose == RF_TO_TRACE) /* the timing model looks at every instruction */
        cost += warps * (block->code.end - block->code.first) / 2;
    for (uint32_t i = steps.first; i < steps.end; i++) {
        const rf_counts *counts = &machine->tally.counts[machine->flow->steps[i]];
        cost += 6 * (counts->requests + counts->local_requests);
        double sectors = counts->sectors + counts->local_sectors;
        cost += machine->purpose == RF_TO_TOUCH ? 4 * sectors : 3 * counts->shared_requests;
        cost += machine->purpose == RF_TO_TRACE ? sectors / 2 : 0;
    }
    return cost;
}

static double cost_keeping(const rf_machine *machine, double keep) {
    const rf_flow *flow = machine->flow;
    double cost = 0;
    for (uint32_t b = 0; b < flow->block_count; b++) {
        double share = 1;
        uint32_t l = flow->blocks[b].loop;
        for (int depth = 0; l != RF_NONE && depth < 8; l = flow->loops[l].parent, depth++) {
            double trips = machine->tally.visits[flow->loops[l].blocks.first].warps;
            share *= trips > 0 ? fmin(1, (double)(rf_trips_kept(machine, l, (uint64_t)keep) + 4) *
                                             machine->tally.entries[l] / trips)
                               : 1;
        }
        cost += share * block_cost(machine, b);
    }
    return cost;
}

double rf_sample_allow(rf_sample *sample, rf_purpose purpose, double blocks, double allowance,
                       uint64_t fewest) {
    rf_machine *machine = &sample->machine;
    machine->purpose = purpose;
    machine->keep = MOST_KEPT;
    while (machine->keep > fewest &&
           cost_keeping(machine, (double)machine->keep) > allowance * blocks)
        machine->keep /= 2;
    machine->hurry_at = machine->work + 3 * allowance;
    return cost_keeping(machine, (double)machine->keep) / blocks;
}

/* Along one axis, the first block, those within, or the last. */
typedef struct slab {
    uint32_t first, count;
} slab;

static slab slab_of(uint32_t extent, uint32_t which, bool edges) {
    if (!edges || extent < 3)
        return (slab){0, which == 1 ? extent : 0};
    return which == 1 ? (slab){1, extent - 2} : (slab){which == 0 ? 0 : extent - 1, 1};
}

typedef struct sampled {
    roof_shape position;
    double effort, weight;
} sampled;

typedef struct sampler {
    rf_sample *sample;
    sampled *blocks;
    size_t count;
    double allowance; /* for each block */
    roof_error *error;
    uint32_t parts;  /* if over 1, the warps of that many blocks stand for one block */
    double variance; /* of the total effort, from the differences between neighbours */
} sampler;

/* Evenly spaced along the slowest axis, and by irrational steps along the others, so that the
 * sample falls in step with no period of the grid. */
static roof_shape spread(roof_shape extent, double population, double count, double index) {
    if (count == population)
        return rf_block_at(extent, (uint64_t)index);
    static const double steps[] = {0.6180339887498949, 0.7548776662466927, 0.5698402909980532};
    uint32_t sizes[] = {extent.x, extent.y, extent.z};
    uint32_t at[3];
    int slowest = extent.z > 1 ? 2 : extent.y > 1 ? 1 : 0;
    for (int axis = 0; axis < 3; axis++) {
        double share = fmod(0.5 + index * steps[axis], 1);
        at[axis] = (uint32_t)(sizes[axis] * (axis == slowest ? (index + share) / count : share));
    }
    return (roof_shape){at[0], at[1], at[2]};
}

static roof_status count_class(sampler *s, uint32_t class, bool edges, double share) {
    rf_machine *machine = &s->sample->machine;
    roof_shape grid = machine->launch.grid;
    slab x = slab_of(grid.x, class % 3, edges);
    slab y = slab_of(grid.y, class / 3 % 3, edges);
    slab z = slab_of(grid.z, class / 9, edges);
    roof_shape extent = {x.count, y.count, z.count};
    double population = rf_shape_volume(extent);
    double count = fmin(population, fmax(1, round(population * share)));
    uint32_t parts = count > 1 && count * s->parts <= population ? s->parts : 1;
    count *= parts;
    for (size_t i = 0; i < (size_t)count; i++) {
        roof_shape at = spread(extent, population, count, (double)i);
        at = (roof_shape){x.first + at.x, y.first + at.y, z.first + at.z};
        double weight = population / count;
        machine->weight = weight * parts;
        machine->only_warp = parts > 1 ? (uint32_t)(i % parts) : RF_NONE;
        machine->hurry_at =
            fmin(machine->work + 8 * s->allowance, rf_allowed(machine, MOST_COUNTING));
        RF_TRY(rf_machine_run(machine, at, s->error));
        machine->only_warp = RF_NONE;
        double effort = machine->effort * parts;
        double step = i > 0 ? effort - s->blocks[s->count - 1].effort : 0;
        s->variance += weight * (weight - 1) * step * step / 2;
        s->blocks[s->count++] = (sampled){at, effort, weight};
        s->sample->extrapolated |= machine->skipped;
    }
    return ROOF_OK;
}

/* The block in which the average instruction runs, and of several the most central. */
static void choose_typical(const sampler *s) {
    rf_sample *sample = s->sample;
    roof_shape grid = sample->machine.launch.grid;
    double sum = 0;
    double squares = 0;
    double most = 0;
    for (const sampled *block = s->blocks; block < s->blocks + s->count; block++) {
        sum += block->weight * block->effort;
        squares += block->weight * block->effort * block->effort;
        most = fmax(most, block->effort);
    }
    sample->to_longest = sum > 0 ? most * sample->blocks / sum : 1;
    sample->sampling_error = sum > 0 ? sqrt(s->variance) / sum : 0;
    double best = INFINITY;
    for (const sampled *block = s->blocks; block < s->blocks + s->count; block++) {
        double off = fabs((block->position.x + 0.5) / grid.x - 0.5) +
                     fabs((block->position.y + 0.5) / grid.y - 0.5) +
                     fabs((block->position.z + 0.5) / grid.z - 0.5);
        double score = (sum > 0 ? fabs(block->effort * sum / squares - 1) : 0) + 0.05 * off;
        if (score < best) {
            best = score;
            sample->typical = block->position;
        }
    }
}

/* Runs a few blocks as briefly as can be, to see what one costs and whether they differ. If
 * the first takes all that counting may, it is the whole sample. */
static roof_status pilot(rf_sample *sample, double *cost, double *unevenness, roof_error *error) {
    static const double places[PILOTS] = {0.5, 0, 0.999999999999, 0.2361, 0.7639, 0.382, 0.9098};
    rf_machine *machine = &sample->machine;
    machine->purpose = RF_TO_COUNT;
    machine->keep = RF_FEWEST_KEPT;
    machine->hurry_at = rf_allowed(&sample->machine, COUNTING);
    machine->weight = sample->blocks;
    double middle = 0;
    double blocks = 0;
    *cost = 0;
    *unevenness = 0;
    for (size_t i = 0; i < PILOTS && blocks < sample->blocks &&
                       machine->work < rf_allowed(&sample->machine, COUNTING);
         i++) {
        roof_shape grid = machine->launch.grid;
        roof_shape at = {(uint32_t)(grid.x * places[i]),
                         (uint32_t)(grid.y * places[i < 3 ? i : 9 - i]),
                         (uint32_t)(grid.z * places[i])};
        double before = machine->work;
        RF_TRY(rf_machine_run(machine, at, error));
        *cost = fmax(*cost, machine->work - before);
        if (i == 0 && *cost > rf_allowed(machine, MOST_COUNTING)) {
            sample->typical = at;
            sample->blocks_run = sample->to_longest = 1;
            sample->extrapolated = machine->skipped;
            return ROOF_OK;
        }
        middle = i == 0 ? machine->effort : middle;
        *unevenness = fmax(*unevenness,
                           fabs(machine->effort - middle) / fmax(fmax(middle, machine->effort), 1));
        blocks++;
    }
    double allowance = rf_allowed(machine, COUNTING) / fmin(sample->blocks, WANTED_BLOCKS);
    *cost = fmax(*cost, rf_sample_allow(sample, RF_TO_COUNT, blocks * sample->blocks, allowance,
                                        RF_FEWEST_KEPT));
    rf_machine_clear_tally(machine);
    return ROOF_OK;
}

static roof_status count_blocks(rf_sample *sample, roof_error *error) {
    double cost;
    double unevenness;
    RF_TRY(pilot(sample, &cost, &unevenness, error));
    if (sample->blocks_run > 0)
        return ROOF_OK;
    double affordable =
        fmax(1, rf_allowed(&sample->machine, MOST_COUNTING) / cost / (unevenness > UNEVEN ? 1 : 2));
    double wanted =
        fmin(fmax(rf_allowed(&sample->machine, COUNTING) * (unevenness > UNEVEN ? 4 : 1) / cost,
                  WANTED_BLOCKS),
             fmin(affordable, MOST_BLOCKS));
    if (unevenness <= ALIKE && sample->blocks * cost > rf_allowed(&sample->machine, COUNTING) / 8.0)
        wanted = fmin(wanted, ALIKE_BLOCKS);
    /* Where blocks differ, one warp from each of many says more than all the warps of a few. */
    const rf_machine *machine = &sample->machine;
    bool thin = unevenness > UNEVEN && machine->state_count == 1 &&
                wanted * machine->warp_count <= MOST_BLOCKS;
    uint32_t parts = thin ? machine->warp_count : 1;
    sampler s = {
        sample, rf_arena_new(&sample->machine.arena, sampled, MOST_BLOCKS + 2 * CLASSES * parts),
        0,      fmax(cost, rf_allowed(machine, COUNTING) / WANTED_BLOCKS),
        error,  parts};
    if (!s.blocks)
        return rf_fail_memory(error);
    for (uint32_t class = 0; class < CLASSES; class ++)
        RF_TRY(count_class(&s, class, affordable >= CLASSES, wanted / sample->blocks));
    sample->blocks_run = (double)s.count;
    choose_typical(&s);
    return ROOF_OK;
}

roof_status rf_sample_take(const rf_launch_setup *launch, rf_sample *sample, roof_error *error) {
    *sample = (rf_sample){.blocks = rf_shape_volume(launch->grid)};
    RF_TRY(rf_machine_make(launch, &sample->machine, error));
    RF_TRY(count_blocks(sample, error));
    const rf_machine *machine = &sample->machine;
    for (uint32_t b = 0; b < launch->flow->block_count; b++)
        sample->issued += machine->tally.visits[b].warps * machine->block_issue[b] / sample->blocks;
    RF_TRY(rf_sample_footprint(sample, error));
    sample->work = machine->work;
    return ROOF_OK;
}

void rf_sample_free(rf_sample *sample) {
    rf_machine_free(&sample->machine);
}

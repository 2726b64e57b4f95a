/* What the interpreter could not be sure of, in words. */
#include "predict/predict.h"

enum { MOST_LISTED = 40 }; /* of each of the assumptions, the names and the warnings */

static const double TOLERATED_SAMPLING = 0.01;
/* On an H200 a line took 0.3 µs up to 34,000 of them, and 30 µs at 262,000. */
static const double MOST_PRINTED_LINES = 40000;

#define TEXT_OF(number) #number
#define NUMBER(constant) TEXT_OF(constant)

static const struct {
    rf_doubt doubt;
    const char *words;
} assumptions[] = {
    {RF_CAPPED_LOOP,
     "loaded data ends this loop; assumed to end within " NUMBER(RF_ASSUMED_TRIPS) " trips"},
    {RF_POLLING_LOOP, "this loop waits for another thread; assumed to succeed at once"},
    {RF_LOADED_BRANCH, "a branch depends on loaded data; assumed random (reals from 0 to 1)"},
    {RF_LOADED_ADDRESS, "an address depends on loaded data; assumed scattered over its buffer"},
    {RF_HELD_LOOP,
     "this loop is too long to follow; its other trips are assumed to be like those run"},
    {RF_ASSERTED, "an assert depends on loaded data; assumed not to fire"},
    {RF_REPORTED, "loaded data decides whether a printf runs; assumed to print nothing"},
    {RF_UNKNOWN_TEXTURE, "this texture is not described; assumed to hold 32-bit channels, at "
                         "coordinates that count texels; give it in --args, as "
                         "texture(f32[512x512])"},
    {RF_UNKNOWN_MAP, "this copy's tensor map is not known, so the bytes and the time are unknown; "
                     "give it in --args, as tensormap(bf16[4096x4096],box=128x64)"},
    {RF_UNMODELLED_BRANCH, "a branch depends on what is not modelled, so the counts are unknown"},
    {RF_UNMODELLED_ADDRESS,
     "an address depends on what is not modelled, so its traffic is unknown"},
};

static void list_once(rf_prediction *prediction, bool names, const char *text) {
    size_t count = names ? prediction->unmodelled.count : prediction->assumptions.count;
    const char **items = names ? prediction->unmodelled.items : prediction->assumptions.items;
    for (size_t i = 0; i < count; i++)
        if (strcmp(items[i], text) == 0)
            return;
    if (count > MOST_LISTED)
        return;
    const char **added =
        names ? rf_push(&prediction->unmodelled) : rf_push(&prediction->assumptions);
    prediction->arena->failed |= !added;
    if (added)
        *added = count < MOST_LISTED ? text : "and more";
}

static void assume(rf_prediction *prediction, const rf_instruction *instruction,
                   const char *words) {
    if (prediction->assumptions.count <= MOST_LISTED)
        list_once(
            prediction, false,
            rf_arena_printf(prediction->arena, "%s: %s", rf_where(prediction, instruction), words));
}

static void name_unmodelled(rf_prediction *prediction, const rf_instruction *instruction) {
    bool heavy = rf_is_heavy(instruction->name);
    prediction->assumed |= RF_ON_COSTS;
    prediction->unknown |= heavy ? RF_ON_BYTES | RF_ON_COSTS : 0;
    if (prediction->unmodelled.count > MOST_LISTED)
        return;
    rf_str name = rf_str_fit(instruction->name, 100);
    bool call = rf_str_take(&name, "call.");
    const char *text =
        rf_arena_printf(prediction->arena, "%s%.*s", call ? "call " : "", RF_STR_ARGS(name));
    list_once(prediction, true, text);
    assume(prediction, instruction,
           rf_arena_printf(prediction->arena, "%s is not modelled%s", text,
                           heavy ? ", so the bytes and the time are unknown"
                                 : "; assumed to cost one instruction, with an unknown result"));
}

/* What the timing model has only roughly. Each kind widens the range, and is listed once. */
static void name_approximation(rf_prediction *prediction, const rf_instruction *instruction,
                               unsigned doubts) {
    rf_opcode opcode = instruction->opcode;
    bool remote = RF_HAS(instruction, CLUSTER) &&
                  (!rf_is_bulk(instruction) || RF_HAS(instruction, MULTICAST));
    const struct {
        bool applies;
        const char *words;
    } kinds[] = {
        {opcode == RF_OP_UNMODELLED, NULL},
        {opcode == RF_OP_PREFETCH, "a prefetch is not modelled; assumed to gain nothing"},
        {opcode == RF_OP_SLEEP, "nanosleep is not modelled; assumed to return at once"},
        {remote && rf_family_of(instruction) != RF_ARITHMETIC,
         "the other blocks of the cluster are assumed to keep in step with this one"},
        {opcode == RF_OP_TCGEN05_MMA,
         "tcgen05 is timed from the tensor cores' peak, with Hopper's latencies"},
        {RF_HAS(instruction, TEXTURE),
         "a texture or a surface is assumed to be read through L1, at the nearest texel"},
        {(doubts & RF_GRID_BARRIER) != 0, "all blocks are assumed to reach grid.sync() together"},
        {opcode == RF_OP_PRINTF, "printf is assumed to take about 20 µs, and the calls of all "
                                 "warps to take turns"},
    };
    for (uint32_t i = 0; i < RF_COUNT(kinds); i++) {
        if (kinds[i].applies && kinds[i].words && !(prediction->approximations >> i & 1))
            assume(prediction, instruction, kinds[i].words);
        prediction->approximations |= (uint32_t)kinds[i].applies << i;
    }
}

/* A search works too, though it stores only what it finds. */
static bool repeats_a_loop(const rf_machine *machine) {
    for (uint32_t i = 0; i < machine->flow->loop_count; i++)
        if (machine->tally.visits[machine->flow->loops[i].blocks.first].warps >
            machine->tally.entries[i])
            return true;
    return false;
}

static bool does_no_work(const rf_prediction *prediction) {
    const rf_program *program = prediction->flow->program;
    bool has_stores = false;
    for (size_t i = 0; i < program->code.count; i++) {
        const rf_instruction *instruction = &program->code.items[i];
        bool outside = instruction->space == RF_GLOBAL || instruction->space == RF_GENERIC;
        if (outside && rf_stores(instruction) && rf_enabled_lanes(prediction->sample, i) > 0)
            return false;
        has_stores |= outside && rf_stores(instruction);
    }
    return has_stores && rf_printed_lines(prediction->sample) == 0 && !prediction->unknown &&
           !(prediction->assumed & RF_ON_FLOW) && !repeats_a_loop(&prediction->sample->machine);
}

static void warn_stray(const rf_prediction *prediction, const rf_instruction *instruction,
                       rf_stray stray) {
    const rf_program *program = prediction->flow->program;
    const char *where = rf_where(prediction, instruction);
    long long offset = stray.offset;
    uint64_t shared = program->dynamic_start + prediction->setup.dynamic_shared;
    if (stray.space == RF_SHARED)
        rf_warn(prediction->report,
                "%s: an access at byte %lld of shared memory, which has %llu bytes%s", where,
                offset, (unsigned long long)shared,
                prediction->setup.dynamic_shared ? "" : "; is --dynamic-shared missing?");
    else if (stray.space != RF_GLOBAL)
        rf_warn(prediction->report, "%s: an access outside %s memory", where,
                stray.space == RF_LOCAL ? "the thread's local" : "constant");
    else if (!stray.buffer)
        rf_warn(prediction->report,
                "%s: an access through a pointer that is in no buffer; is a number given for a "
                "pointer?",
                where);
    else if (offset < 0)
        rf_warn(prediction->report, "%s: an access before the start of %s, at byte %lld", where,
                stray.buffer->name, offset);
    else
        rf_warn(prediction->report, "%s: an access past the end of %s, at byte %lld of %llu", where,
                stray.buffer->name, offset, (unsigned long long)stray.buffer->bytes);
}

static void warn(const rf_prediction *prediction, size_t index, unsigned doubts) {
    const rf_instruction *instruction = &prediction->flow->program->code.items[index];
    if (doubts & RF_OUT_OF_BOUNDS)
        warn_stray(prediction, instruction, prediction->sample->machine.strays[index]);
    if (doubts & RF_PARTIAL_BARRIER)
        rf_warn(prediction->report, "%s: only some threads of a block reach this barrier",
                rf_where(prediction, instruction));
    if (doubts & RF_TRAPS)
        rf_warn(prediction->report, "%s: the kernel traps here with these arguments",
                rf_where(prediction, instruction));
}

static void weigh(rf_prediction *prediction, size_t index, unsigned doubts) {
    const rf_counts *counts = &prediction->sample->machine.tally.counts[index];
    uint32_t addresses = (counts->requests + counts->local_requests > 0 ? RF_ON_GLOBAL : 0) |
                         (counts->shared_requests > 0 ? RF_ON_SHARED : 0) | RF_ON_COSTS;
    prediction->assumed |= doubts & (RF_LOADED_BRANCH | RF_HELD_LOOP) ? RF_ON_FLOW : 0;
    prediction->assumed |= doubts & RF_LOADED_ADDRESS ? addresses : 0;
    prediction->assumed |= doubts & RF_UNKNOWN_TEXTURE ? addresses : 0;
    prediction->unknown |= doubts & RF_UNMODELLED_BRANCH ? RF_ON_FLOW : 0;
    prediction->unknown |= doubts & RF_UNMODELLED_ADDRESS ? addresses : 0;
    prediction->unknown |= doubts & RF_UNKNOWN_MAP ? RF_ON_BYTES | RF_ON_COSTS : 0;
    prediction->rests_on_data |= (doubts & (RF_LOADED_ADDRESS | RF_LOADED_BRANCH)) != 0;
    prediction->unbounded |= (doubts & (RF_CAPPED_LOOP | RF_POLLING_LOOP)) != 0;
    if (doubts & (RF_CAPPED_LOOP | RF_POLLING_LOOP))
        doubts &= ~(unsigned)RF_LOADED_BRANCH;
    for (size_t i = 0; i < RF_COUNT(assumptions); i++)
        if (doubts & assumptions[i].doubt)
            assume(prediction, &prediction->flow->program->code.items[index], assumptions[i].words);
}

static void weigh_printing(rf_prediction *prediction) {
    double lines = rf_printed_lines(prediction->sample);
    prediction->assumed |= lines > 0 ? RF_ON_COSTS : 0;
    if (lines <= MOST_PRINTED_LINES)
        return;
    prediction->unknown |= RF_ON_COSTS;
    list_once(
        prediction, false,
        rf_arena_printf(prediction->arena,
                        "printf runs %s times; beyond %s the time is unknown, and can be seconds",
                        RF_SHOW(lines, COUNT), RF_SHOW(MOST_PRINTED_LINES, COUNT)));
}

static void weigh_sample(rf_prediction *prediction) {
    const rf_sample *sample = prediction->sample;
    if (sample->blocks_run == 1 && sample->blocks > 1)
        list_once(prediction, false,
                  "a block takes so long to follow that only one was run; the others are taken to "
                  "be like it");
    if (sample->sampling_error > TOLERATED_SAMPLING) {
        prediction->assumed |= RF_ON_FLOW;
        list_once(prediction, false,
                  rf_arena_printf(
                      prediction->arena,
                      "the blocks differ, and %s of %s stand for all; the counts may be off by %s",
                      RF_SHOW(sample->blocks_run, COUNT), RF_SHOW(sample->blocks, COUNT),
                      RF_SHOW(2 * sample->sampling_error, SHARE)));
    }
}

void rf_weigh_doubts(rf_prediction *prediction) {
    const rf_program *program = prediction->flow->program;
    const char *warned = "";
    unsigned warned_of = 0;
    size_t warnings = 0;
    for (size_t i = 0; i < program->code.count; i++) {
        const rf_instruction *instruction = &program->code.items[i];
        unsigned doubts = prediction->sample->machine.doubts[i];
        if (instruction->opcode == RF_OP_UNMODELLED && rf_enabled_lanes(prediction->sample, i) > 0)
            name_unmodelled(prediction, instruction);
        if (rf_enabled_lanes(prediction->sample, i) > 0)
            name_approximation(prediction, instruction, doubts);
        weigh(prediction, i, doubts);
        if (doubts < RF_OUT_OF_BOUNDS || warnings == MOST_LISTED)
            continue;
        /* The copies of an unrolled access make one warning. */
        const char *where = rf_where(prediction, instruction);
        warned_of = strcmp(where, warned) == 0 ? warned_of : 0;
        warn(prediction, i, doubts & ~warned_of);
        warnings += (doubts & ~warned_of) != 0;
        warned_of |= doubts;
        warned = where;
    }
    weigh_printing(prediction);
    prediction->idle = does_no_work(prediction);
    if (prediction->idle)
        rf_warn(prediction->report,
                "the launch does no work: no thread that was run stores anything to global memory");
    weigh_sample(prediction);
}

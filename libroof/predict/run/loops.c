/* Skipping the trips of a long loop that behave alike.
 *
 * Three trips show whether the carried registers move in equal steps, and how long each comparison
 * will keep its outcome. That stretch is then covered by a few trips from its middle, each weighted
 * for the others. Before them run trips of no weight, which warm the caches and the pipelines. */
#include "predict/run/machine.h"

enum {
    MOST_CHUNKS = 4,
    TRIPS_PER_CHUNK = 128, /* of `keep` */
    PATIENCE = 8000,       /* steps of one loop, before even an irregular one is cut short */
};
static const uint64_t ENDLESS = UINT64_MAX;

static uint64_t kept(const rf_machine *machine, uint32_t loop) {
    return machine->work > machine->hurry_at ? RF_FEWEST_KEPT
                                             : rf_trips_kept(machine, loop, machine->keep);
}

void rf_loop_enter(rf_machine *machine, rf_warp *warp, uint32_t loop) {
    /* A jump into the middle of nested loops enters all of them. */
    while (warp->loop != loop) {
        uint32_t outer = loop;
        while (machine->flow->loops[outer].parent != warp->loop) {
            outer = machine->flow->loops[outer].parent;
            machine->work++;
        }
        warp->loops[outer] = (rf_loop_state){.outer_weight = warp->weight,
                                             .wait = kept(machine, outer) / 4 - 1,
                                             .entry_work = machine->work};
        warp->loop = outer;
        if (machine->purpose == RF_TO_COUNT)
            machine->tally.entries[outer] += machine->weight * warp->weight;
    }
}

static bool is_followed(const rf_machine *machine, uint32_t value) {
    return machine->flow->values[value].needs >> rf_level_of(machine) & 1;
}

static void sample(rf_machine *machine, rf_warp *warp, const rf_loop *loop, uint32_t lanes) {
    for (uint32_t i = loop->watches.first; i < loop->watches.end; i++) {
        uint32_t value = machine->flow->watches.items[i].value;
        if (!is_followed(machine, value))
            continue;
        const rf_lanes *now = rf_lanes_of(machine, warp, value);
        uint64_t width = rf_low_bits(machine->program->values.items[value].width);
        rf_history *history = &warp->histories[i];
        uint64_t differs = 0;
        RF_EACH_LANE(lane, lanes) {
            uint64_t step = (now->of[lane] - history->last[lane]) & width;
            differs |= step ^ history->step[lane];
            history->step[lane] = step;
            history->last[lane] = now->of[lane];
        }
        history->steady = differs == 0;
        machine->work += 2;
    }
}

/* Whether all that decides the loop's branches and global addresses can be carried forward. */
static bool is_regular(const rf_machine *machine, const rf_warp *warp, const rf_loop *loop,
                       uint32_t lanes) {
    for (uint32_t i = loop->watches.first; i < loop->watches.end; i++) {
        const rf_watch *watch = &machine->flow->watches.items[i];
        bool matters = machine->flow->values[watch->value].needs >> RF_NEED_GLOBAL & 1;
        bool known = !(rf_tainted_lanes(rf_lanes_of(machine, warp, watch->value)->taint) & lanes);
        if (watch->carried && matters && known && !(watch->linear && warp->histories[i].steady))
            return false;
    }
    return !loop->keeps_locals;
}

/* The trips for which a comparison is sure to keep its outcome. */
static uint64_t trips_alike(rf_machine *machine, rf_warp *warp, const rf_loop *loop,
                            const rf_test *test, uint32_t lanes) {
    static const rf_history still = {.steady = true};
    const rf_instruction *setp = &machine->program->code.items[test->instruction];
    rf_execution e = {machine, warp, setp, test->instruction, lanes};
    const rf_lanes *sides[] = {rf_source(&e, 0), rf_source(&e, 1)};
    const rf_history *histories[2];
    for (size_t i = 0; i < 2; i++) {
        uint32_t watch = test->watches[i];
        histories[i] = watch == RF_NONE ? &still : &warp->histories[loop->watches.first + watch];
        bool linear =
            watch == RF_NONE || machine->flow->watches.items[loop->watches.first + watch].linear;
        if (!linear || !histories[i]->steady || (rf_tainted_lanes(sides[i]->taint) & lanes))
            return ENDLESS;
    }
    uint32_t bits = setp->type.bits > 64 ? 64 : setp->type.bits;
    uint64_t trips = ENDLESS;
    bool orders = RF_HAS(setp, LESS) != RF_HAS(setp, GREATER);
    RF_EACH_LANE(lane, lanes) {
        int64_t step = rf_sign_extend(histories[0]->step[lane] - histories[1]->step[lane], bits);
        uint64_t gap = sides[0]->of[lane] - sides[1]->of[lane];
        if (setp->type.kind == RF_SIGNED && orders)
            gap = (uint64_t)rf_sign_extend(sides[0]->of[lane], bits) -
                  (uint64_t)rf_sign_extend(sides[1]->of[lane], bits);
        else if (!orders)
            gap = (uint64_t)rf_sign_extend(gap, bits);
        uint64_t ahead = step < 0 ? gap : 0 - gap;
        uint64_t size = step < 0 ? 0 - (uint64_t)step : (uint64_t)step;
        if (step != 0 && ahead <= INT64_MAX && ahead / size < trips)
            trips = ahead / size;
    }
    machine->work += 4;
    return trips;
}

static void skip(rf_machine *machine, rf_warp *warp, uint32_t index, uint64_t trips) {
    const rf_loop *loop = &machine->flow->loops[index];
    const rf_loop_state *state = &warp->loops[index];
    for (uint32_t i = loop->watches.first; i < loop->watches.end; i++) {
        const rf_watch *watch = &machine->flow->watches.items[i];
        const rf_history *history = &warp->histories[i];
        if (!watch->carried || !watch->linear || !history->steady ||
            !is_followed(machine, watch->value))
            continue;
        rf_lanes *now = rf_lanes_of(machine, warp, watch->value);
        uint64_t width = rf_low_bits(machine->program->values.items[watch->value].width);
        RF_EACH_LANE(lane, state->again) {
            now->of[lane] = (now->of[lane] + trips * history->step[lane]) & width;
        }
        machine->work += 2;
    }
    warp->clock += (double)trips * state->trip_clock;
    machine->skipped = true;
}

/* A ring of mbarriers must find each of them in the phase in which it was left. */
static uint64_t whole_periods(const rf_machine *machine, uint64_t trips) {
    uint64_t period =
        machine->purpose == RF_TO_TRACE && machine->mbarriers ? 2 * machine->mbarriers : 1;
    return trips / period * period;
}

static uint64_t lead_in(const rf_machine *machine, const rf_loop_state *state) {
    uint64_t middle = (state->stretch - state->measured) / 2;
    return whole_periods(machine, middle > state->warming ? middle - state->warming : 0);
}

static void begin_chunk(rf_machine *machine, rf_warp *warp, uint32_t index) {
    rf_loop_state *state = &warp->loops[index];
    skip(machine, warp, index, lead_in(machine, state));
    state->phase = RF_WARMING;
    state->wait = state->warming;
    state->chunks--;
    warp->weight = 0;
}

static void plan(rf_machine *machine, rf_warp *warp, uint32_t index) {
    const rf_flow *flow = machine->flow;
    const rf_loop *loop = &flow->loops[index];
    rf_loop_state *state = &warp->loops[index];
    uint64_t keep = kept(machine, index);
    uint64_t alike = ENDLESS;
    for (uint32_t i = loop->tests.first; i < loop->tests.end; i++) {
        if (!(flow->needs[flow->tests.items[i].instruction] >> rf_level_of(machine) & 1))
            continue;
        uint64_t trips = trips_alike(machine, warp, loop, &flow->tests.items[i], state->again);
        alike = trips < alike ? trips : alike;
    }
    state->bounded |= alike != ENDLESS;
    state->samples = 0;
    state->wait = alike < keep ? alike : keep;
    if (alike == ENDLESS || alike <= keep + 2)
        return;
    if (!is_regular(machine, warp, loop, state->again)) {
        if (machine->work - state->entry_work < PATIENCE && machine->work < machine->hurry_at)
            return;
        if (machine->purpose == RF_TO_COUNT)
            machine->doubts[flow->blocks[loop->blocks.first].code.first] |= RF_HELD_LOOP;
        warp->astray = true;
    }
    uint64_t chunks = keep / TRIPS_PER_CHUNK;
    state->chunks = chunks < 1 ? 1 : chunks > MOST_CHUNKS ? MOST_CHUNKS : (uint32_t)chunks;
    state->stretch = (alike - 2) / state->chunks;
    state->measured = keep / 2 / state->chunks;
    bool needs_warming = machine->purpose == RF_TO_TRACE || machine->purpose == RF_TO_TOUCH;
    state->warming = needs_warming ? state->measured / 2 : 0;
    uint64_t run = state->warming + state->measured;
    state->stretch = run + whole_periods(machine, state->stretch - run);
    begin_chunk(machine, warp, index);
}

static void watch(rf_machine *machine, rf_warp *warp, uint32_t index) {
    rf_loop_state *state = &warp->loops[index];
    sample(machine, warp, &machine->flow->loops[index], state->again);
    state->trip_clock = warp->clock - state->clock;
    state->clock = warp->clock;
    if (++state->samples == 3)
        plan(machine, warp, index);
}

void rf_loop_repeat(rf_machine *machine, rf_warp *warp, uint32_t loop) {
    rf_loop_state *state = &warp->loops[loop];
    state->trips++;
    if (state->phase == RF_WATCHING && state->wait > kept(machine, loop))
        state->wait = 0;
    if (state->phase == RF_MEASURING && state->wait == 0) {
        skip(machine, warp, loop,
             state->stretch - lead_in(machine, state) - state->warming - state->measured);
        state->phase = RF_WATCHING;
        warp->weight = state->outer_weight;
        if (state->chunks > 0)
            begin_chunk(machine, warp, loop);
        else
            state->wait = MOST_CHUNKS + 2;
    } else if (state->phase == RF_WATCHING && state->wait == 0) {
        watch(machine, warp, loop);
    }
    if (state->phase == RF_WARMING && state->wait == 0) {
        state->phase = RF_MEASURING;
        state->wait = state->measured;
        warp->weight = state->outer_weight * (double)state->stretch / (double)state->measured;
    }
    state->wait -= state->wait > 0;
}

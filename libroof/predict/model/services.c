/* What the whole device takes part in, and one SM's simulation cannot show: printf and grid.sync().
 * The cycles were measured on an H200. */
#include "predict/model/model.h"

enum {
    PRINTF_LATENCY = 42000, /* of a warp's call */
    /* The calls of all warps take turns, for so long each and for each of its lanes. */
    PRINTF_TURN = 4000,
    PRINTF_LINE = 500,
    GRID_BARRIER_WAIT = 1100, /* beyond the fence, the atomic and one poll */
};

/* How often a warp that enters the loops around an instruction goes round them. */
static double trips_around(const rf_machine *machine, size_t instruction) {
    const rf_flow *flow = machine->flow;
    double trips = 1;
    for (uint32_t l = flow->blocks[flow->block_of[instruction]].loop; l != RF_NONE;
         l = flow->loops[l].parent)
        trips *=
            machine->tally.visits[flow->loops[l].blocks.first].warps / machine->tally.entries[l];
    return trips;
}

double rf_printed_lines(const rf_sample *sample) {
    const rf_program *program = sample->machine.program;
    double lines = 0;
    for (size_t i = 0; i < program->code.count; i++)
        lines += program->code.items[i].opcode == RF_OP_PRINTF ? rf_enabled_lanes(sample, i) : 0;
    return lines;
}

double rf_printf_cycles(const rf_sample *sample) {
    const rf_machine *machine = &sample->machine;
    double calls = 0, in_a_row = 0;
    for (size_t i = 0; i < machine->program->code.count; i++) {
        if (machine->program->code.items[i].opcode != RF_OP_PRINTF ||
            rf_enabled_lanes(sample, i) == 0)
            continue;
        double warps = machine->tally.visits[machine->flow->block_of[i]].warps;
        calls += warps;
        in_a_row += fmin(warps, trips_around(machine, i));
    }
    double turns = calls * PRINTF_TURN + rf_printed_lines(sample) * PRINTF_LINE;
    return calls > 0 ? fmax(PRINTF_LATENCY + turns, in_a_row * (PRINTF_LATENCY + turns / calls))
                     : 0;
}

double rf_grid_barrier_cycles(const rf_sample *sample) {
    const rf_machine *machine = &sample->machine;
    double arrivals = 0;
    for (size_t i = 0; i < machine->program->code.count; i++)
        if (machine->doubts[i] & RF_GRID_BARRIER && rf_is_atomic(&machine->program->code.items[i]))
            arrivals += machine->tally.counts[i].requests;
    return arrivals / sample->blocks * GRID_BARRIER_WAIT;
}

/* Lines are numbered once, so that no run of the simulator has to look an address up. */
#include "predict/model/sm.h"

enum { SLOT_SHIFT = 32 }; /* each resident block has its own local memory */

static size_t place_of(const rf_workload *w, uint64_t line) {
    size_t at = (size_t)(line * 0x9E3779B97F4A7C15U >> 32) & (w->table_size - 1);
    while (w->numbers[at] && w->lines.items[w->numbers[at] - 1] != line)
        at = (at + 1) & (w->table_size - 1);
    return at;
}

bool rf_reserve_lines(rf_workload *w, size_t more) {
    size_t needed = w->lines.count + more + 1, size = w->table_size ? w->table_size : 1024;
    if (!rf_grow(&w->lines.items, &w->lines.capacity, needed, sizeof *w->lines.items) ||
        !rf_grow(&w->uses.items, &w->uses.capacity, w->uses.count + more + 1,
                 sizeof *w->uses.items))
        return false;
    while (size < 2 * needed)
        size *= 4;
    if (size == w->table_size)
        return true;
    free(w->numbers);
    w->numbers = calloc(size, sizeof *w->numbers);
    w->table_size = w->numbers ? size : 0;
    for (uint32_t i = 0; w->numbers && i < w->lines.count; i++)
        w->numbers[place_of(w, w->lines.items[i])] = i + 1;
    return w->numbers != NULL;
}

rf_span rf_number_lines(rf_workload *w, const rf_machine *machine, rf_span lines) {
    rf_span uses = {(uint32_t)w->uses.count, (uint32_t)w->uses.count + lines.end - lines.first};
    for (uint32_t i = lines.first; i < lines.end; i++) {
        rf_trace_line line = machine->lines.items[i];
        if (rf_buffer_at(line.number * RF_LINE_BYTES) == machine->launch.arguments->buffers.count)
            line.number += (uint64_t)(w->blocks % (uint32_t)w->placement->resident) << SLOT_SHIFT;
        uint32_t *number = &w->numbers[place_of(w, line.number)];
        if (*number == 0) {
            w->lines.items[w->lines.count++] = line.number;
            *number = (uint32_t)w->lines.count;
        }
        w->uses.items[w->uses.count++] = (rf_line_use){*number - 1, line.sectors};
    }
    return uses;
}

/* From counts by instruction to counts by source line. */
#include "predict/predict.h"

enum { MOST_TEXT = 200 };

uint32_t rf_grounds_of(rf_total total) {
    switch (total) {
    case RF_TOTAL_TENSOR:
    case RF_TOTAL_LOAD_REQUESTS:
    case RF_TOTAL_STORE_REQUESTS:
        return RF_ON_FLOW | RF_ON_BYTES;
    case RF_TOTAL_LOAD_SECTORS:
    case RF_TOTAL_STORE_SECTORS:
    case RF_TOTAL_SECTORS:
    case RF_TOTAL_IDEAL_SECTORS:
    case RF_TOTAL_LOCAL_SECTORS:
        return RF_ON_FLOW | RF_ON_BYTES | RF_ON_GLOBAL;
    case RF_TOTAL_WAVEFRONTS:
    case RF_TOTAL_EXCESS_WAVEFRONTS:
        return RF_ON_FLOW | RF_ON_SHARED;
    case RF_TOTAL_WARPS:
        return RF_ON_FLOW | RF_ON_COSTS;
    default:
        return RF_ON_FLOW;
    }
}

/* The line that an instruction counts at. */
static rf_line_totals place_of(const rf_prediction *prediction, const rf_instruction *instruction) {
    if (prediction->query->headers && instruction->inner_file > 0)
        return (rf_line_totals){instruction->inner_file, instruction->inner_line};
    return (rf_line_totals){instruction->file,
                            instruction->file > 0 ? instruction->line : instruction->ptx_line};
}

static rf_line_totals totals_of(const rf_prediction *prediction, size_t index) {
    const rf_sample *sample = prediction->sample;
    const rf_program *program = sample->machine.program;
    const rf_instruction *instruction = &program->code.items[index];
    const rf_lowered *lowered = &sample->machine.flow->lowered[index];
    const rf_counts *counts = &sample->machine.tally.counts[index];
    rf_visits issued = rf_issued(sample, index);
    double enabled = rf_enabled_lanes(sample, index);
    rf_line_totals t = place_of(prediction, instruction);
    t.of[RF_TOTAL_WARPS] = issued.warps * lowered->uses[RF_UNIT_ISSUE];
    t.of[RF_TOTAL_LANES] = issued.lanes * lowered->uses[RF_UNIT_ISSUE];
    t.of[RF_TOTAL_DIVERGENT] = counts->divergent;
    t.of[lowered->precision == RF_FP64   ? RF_TOTAL_FP64
         : lowered->precision == RF_FP32 ? RF_TOTAL_FP32
                                         : RF_TOTAL_FP16] = enabled * lowered->flops;
    t.of[RF_TOTAL_FP32] += enabled * lowered->single_flops;
    t.of[RF_TOTAL_TENSOR] = enabled / RF_WARP_SIZE * lowered->tensor_flops + counts->tensor_flops;
    t.of[RF_TOTAL_ASYNC_BYTES] =
        rf_is_copy(instruction) && rf_loads(instruction) ? counts->bytes : 0;
    if (rf_is_atomic(instruction)) {
        t.of[RF_TOTAL_ATOMIC_REQUESTS] = counts->requests;
    } else {
        t.of[rf_loads(instruction) ? RF_TOTAL_LOAD_REQUESTS : RF_TOTAL_STORE_REQUESTS] =
            counts->requests;
        t.of[rf_loads(instruction) ? RF_TOTAL_LOAD_SECTORS : RF_TOTAL_STORE_SECTORS] =
            counts->sectors;
    }
    t.of[RF_TOTAL_SECTORS] = counts->sectors;
    t.of[RF_TOTAL_IDEAL_SECTORS] = counts->ideal_sectors;
    t.of[RF_TOTAL_WAVEFRONTS] = counts->shared_wavefronts +
                                enabled / RF_WARP_SIZE * rf_wgmma_wavefronts(program, instruction);
    t.of[RF_TOTAL_EXCESS_WAVEFRONTS] =
        fmax(counts->shared_wavefronts - counts->shared_ideal_wavefronts, 0);
    t.of[RF_TOTAL_LOCAL_REQUESTS] = counts->local_requests;
    t.of[RF_TOTAL_LOCAL_SECTORS] = counts->local_sectors;
    return t;
}

static void add(rf_line_totals *sum, const rf_line_totals *part) {
    for (size_t i = 0; i < RF_TOTAL_COUNT; i++)
        sum->of[i] += part->of[i];
}

static bool is_empty(const rf_line_totals *totals) {
    for (size_t i = 0; i < RF_TOTAL_COUNT; i++)
        if (totals->of[i] > 0)
            return false;
    return true;
}

static void round_totals(rf_line_totals *totals) {
    for (size_t i = 0; i < RF_TOTAL_COUNT; i++)
        totals->of[i] = round(totals->of[i]);
}

static int compare_lines(const void *left, const void *right) {
    const rf_line_totals *a = left;
    const rf_line_totals *b = right;
    if (a->file != b->file)
        return a->file < b->file ? -1 : 1;
    return (a->line > b->line) - (a->line < b->line);
}

static rf_str base_name(rf_str path) {
    size_t start = path.length;
    while (start > 0 && path.data[start - 1] != '/' && path.data[start - 1] != '\\')
        start--;
    return rf_str_skip(path, start);
}

static const char *file_name(const rf_prediction *prediction, uint32_t file) {
    const rf_program *program = prediction->flow->program;
    rf_str path = file ? rf_module_file(program->module, program->kernel->unit, file)
                       : rf_str_of(program->module->input->name);
    return rf_arena_copy(prediction->arena, path.length ? base_name(path) : rf_str_of("?"));
}

const char *rf_where(const rf_prediction *prediction, const rf_instruction *instruction) {
    rf_line_totals place = place_of(prediction, instruction);
    return rf_arena_printf(prediction->arena, "%s:%u", file_name(prediction, place.file),
                           place.line);
}

/* The text of a file that lines can be quoted from; empty if it is not at hand. */
static rf_str text_of(const rf_prediction *prediction, uint32_t file, const char *name) {
    const roof_input *source = prediction->query->source;
    if (file == 0)
        return prediction->query->ptx->text;
    return source && rf_str_equals(base_name(rf_str_of(source->name)), name) ? source->text
                                                                             : rf_str_of("");
}

static void quote_lines(rf_prediction *prediction) {
    const char *name = NULL;
    rf_str rest = {0};
    uint32_t at = 0;
    for (size_t i = 0; i < prediction->line_count; i++) {
        const rf_line_totals *line = &prediction->lines[i];
        if (i == 0 || line->file != line[-1].file) {
            name = file_name(prediction, line->file);
            rest = text_of(prediction, line->file, name);
            at = 0;
        }
        rf_str text = {0};
        while (at < line->line && rf_str_split(&rest, '\n', &text))
            at++;
        rf_source_line *quoted = &prediction->source_lines[i];
        *quoted = rf_source_line_init();
        quoted->file = name;
        quoted->line = (int32_t)line->line;
        if (at == line->line && text.length > 0)
            quoted->text =
                rf_arena_copy(prediction->arena, rf_str_fit(rf_str_trim(text), MOST_TEXT));
        quoted->warp_instructions = line->of[RF_TOTAL_WARPS];
        quoted->global_sectors = line->of[RF_TOTAL_SECTORS];
        quoted->global_ideal_sectors = line->of[RF_TOTAL_IDEAL_SECTORS];
        quoted->shared_wavefronts = line->of[RF_TOTAL_WAVEFRONTS];
        quoted->shared_ideal_wavefronts =
            line->of[RF_TOTAL_WAVEFRONTS] - line->of[RF_TOTAL_EXCESS_WAVEFRONTS];
        quoted->atomic_requests = line->of[RF_TOTAL_ATOMIC_REQUESTS];
        quoted->repeated_stores = 0;
        quoted->local_sectors = line->of[RF_TOTAL_LOCAL_SECTORS];
    }
}

/* NULL for an instruction that never ran. */
static rf_source_line *line_of(const rf_prediction *prediction, size_t index) {
    rf_line_totals place = place_of(prediction, &prediction->flow->program->code.items[index]);
    const rf_line_totals *line =
        bsearch(&place, prediction->lines, prediction->line_count, sizeof place, compare_lines);
    return line ? &prediction->source_lines[line - prediction->lines] : NULL;
}

static void add_bank_fixes(rf_prediction *prediction) {
    const rf_machine *machine = &prediction->sample->machine;
    for (size_t i = 0; i < machine->conflicts.count; i++) {
        rf_source_line *line = line_of(prediction, machine->conflicts.items[i].instruction);
        if (line && !line->bank_fix &&
            !(machine->doubts[machine->conflicts.items[i].instruction] & RF_LOADED_ADDRESS))
            line->bank_fix = rf_bank_fix(prediction->arena, &machine->conflicts.items[i]);
    }
}

void rf_add_repeated_stores(rf_prediction *prediction, const rf_traffic *traffic) {
    for (size_t i = 0; i < prediction->flow->program->code.count; i++) {
        rf_source_line *line =
            traffic->beyond[i].repeated_stores > 0 ? line_of(prediction, i) : NULL;
        if (line)
            line->repeated_stores += round(traffic->beyond[i].repeated_stores);
    }
}

void rf_add_up(rf_prediction *prediction) {
    const rf_flow *flow = prediction->flow;
    rf_line_totals *lines =
        rf_arena_new(prediction->arena, rf_line_totals, flow->program->code.count);
    size_t count = 0;
    double most_tensor = 0;
    for (size_t i = 0; lines && i < flow->program->code.count; i++) {
        rf_line_totals totals = totals_of(prediction, i);
        if (is_empty(&totals))
            continue;
        add(&prediction->total, &totals);

        if (totals.of[RF_TOTAL_TENSOR] > most_tensor) {
            most_tensor = totals.of[RF_TOTAL_TENSOR];
            prediction->tensor_precision = flow->lowered[i].precision;
            prediction->half_accumulators = flow->program->code.items[i].type.bits == 16;
        }
        if (count > 0 && compare_lines(&lines[count - 1], &totals) == 0)
            add(&lines[count - 1], &totals);
        else
            lines[count++] = totals;
    }
    if (!lines || !rf_sort(lines, count, sizeof *lines, compare_lines)) {
        prediction->arena->failed = true;
        return;
    }
    for (size_t i = 0; i < count; i++) {
        if (prediction->line_count > 0 &&
            compare_lines(&lines[prediction->line_count - 1], &lines[i]) == 0)
            add(&lines[prediction->line_count - 1], &lines[i]);
        else
            lines[prediction->line_count++] = lines[i];
    }
    for (size_t i = 0; i < prediction->line_count; i++)
        round_totals(&lines[i]);
    round_totals(&prediction->total);
    prediction->lines = lines;
    prediction->source_lines =
        rf_arena_new(prediction->arena, rf_source_line, prediction->line_count + 1);
    if (prediction->arena->failed)
        return;
    quote_lines(prediction);
    add_bank_fixes(prediction);
}

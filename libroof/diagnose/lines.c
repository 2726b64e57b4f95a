/* Where in the source the time and the waste are. */
#include "diagnose/words.h"

enum { LISTED = 20, SHOWN = 5, SOURCE_COLUMNS = 37 };

double rf_excess_sectors(const rf_source_line *line) {
    return line->global_sectors - line->global_ideal_sectors;
}

double rf_excess_wavefronts(const rf_source_line *line) {
    return line->shared_wavefronts - line->shared_ideal_wavefronts;
}

double rf_local_sectors(const rf_source_line *line) {
    return line->local_sectors;
}

double rf_line_samples(const rf_source_line *line) {
    return line->samples;
}

double rf_line_instructions(const rf_source_line *line) {
    return line->warp_instructions;
}

static double total_of(const rf_profile *profile, rf_line_amount *amount) {
    double total = 0;
    for (size_t i = 0; i < profile->line_count; i++)
        total += fmax(amount(&profile->lines[i]), 0);
    return total;
}

const rf_source_line *rf_say_line(rf_words *words, rf_line_amount *amount, const char *of_what) {
    const rf_profile *profile = words->profile;
    const rf_source_line *worst = NULL;
    for (size_t i = 0; i < profile->line_count; i++)
        if (amount(&profile->lines[i]) > (worst ? amount(worst) : 0))
            worst = &profile->lines[i];
    if (!worst || (worst->line < 0 && !worst->text))
        return NULL;
    double share = amount(worst) / total_of(profile, amount);
    if (worst->line < 0)
        rf_say(&words->evidence, "The instruction `%s` accounts for %s of %s.", worst->text,
               RF_SHOW(share, SHARE), of_what);
    else
        rf_say(&words->evidence, "Line %d%s%s accounts for %s of %s.", worst->line,
               worst->file ? " of " : "", worst->file ? rf_source_file_name(worst->file) : "",
               RF_SHOW(share, SHARE), of_what);
    return worst;
}

typedef struct totals {
    rf_line_amount *heat; /* samples or, in a profile with none, instructions */
    double of_heat, of_sectors, of_wavefronts;
} totals;

/* A stall shows on the line that uses a value, so the line that wastes the traffic may be cold. It
 * is ranked by its share of that traffic. */
static double weight_of(const rf_source_line *line, const totals *all) {
    double waste = fmax(rf_excess_sectors(line) / all->of_sectors,
                        rf_excess_wavefronts(line) / all->of_wavefronts);
    return fmax(all->heat(line) / all->of_heat, waste);
}

static double sectors(const rf_source_line *line) {
    return line->global_sectors;
}

static double wavefronts(const rf_source_line *line) {
    return line->shared_wavefronts;
}

static void add_line(roof_value *list, const rf_source_line *line, const totals *all) {
    roof_value *row = rf_record(list, NULL, NULL);
    bool sampled = all->heat == rf_line_samples, stalled = line->stall != RF_STALL_COUNT;
    rf_text(row, "file", NULL, line->file);
    rf_optional(rf_number(row, "line", "Line", ROOF_UNIT_COUNT,
                          line->line < 0 ? ROOF_UNKNOWN : (double)line->line));
    rf_text(row, "source", NULL, line->text);
    rf_number(row, "samples", NULL, ROOF_UNIT_COUNT, line->samples);
    rf_number(row, "warp_instructions", NULL, ROOF_UNIT_COUNT, round(line->warp_instructions));
    rf_number(row, "share", sampled ? "Time" : "Instructions", ROOF_UNIT_SHARE,
              all->heat(line) / all->of_heat);
    rf_vocabulary(rf_text(row, "stall", NULL, stalled ? rf_stalls[line->stall].id : NULL),
                  rf_stall_vocabulary);
    if (sampled)
        rf_text(row, NULL, "Stall", stalled ? rf_stalls[line->stall].name : "");
    rf_number(row, "excess_sectors", "Excess sectors", ROOF_UNIT_COUNT,
              round(rf_excess_sectors(line)));
    rf_number(row, "excess_wavefronts", "Excess wavefronts", ROOF_UNIT_COUNT,
              round(rf_excess_wavefronts(line)));
    if (line->text)
        rf_clipped(rf_text(row, NULL, "Source", line->text), SOURCE_COLUMNS);
    else if (line->file)
        rf_text(row, NULL, "Source", rf_source_file_name(line->file));
}

void rf_diagnosis_lines(roof_value *section, const rf_profile *profile) {
    totals all = {total_of(profile, rf_line_samples) > 0 ? rf_line_samples : rf_line_instructions};
    all.of_heat = total_of(profile, all.heat);
    all.of_sectors = total_of(profile, sectors);
    all.of_wavefronts = total_of(profile, wavefronts);

    const rf_source_line *top[LISTED + 1];
    size_t count = 0;
    for (size_t i = 0; i < profile->line_count; i++) {
        double weight = weight_of(&profile->lines[i], &all);
        if (!(weight > 0))
            continue;
        size_t at = count;
        for (; at > 0 && weight_of(top[at - 1], &all) < weight; at--)
            top[at] = top[at - 1];
        top[at] = &profile->lines[i];
        count += count < LISTED;
    }
    roof_value *list = rf_list(section, "source_lines", "Costliest lines");
    size_t shown = 1;
    while (shown < count && shown < SHOWN && weight_of(top[shown], &all) >= 0.01)
        shown++;
    rf_at_most(rf_optional(list), shown);
    for (size_t i = 0; i < count; i++)
        add_line(list, top[i], &all);
}

/* What changed since an earlier build. */
#include "base/map.h"
#include "occupancy/answer.h"

enum { MOST_NAMED = 3 };

static const char *const CHANGE_IDS[] = {
    "lower-occupancy",  "began-to-spill", "spills-more", "larger-stack",
    "higher-occupancy", "spills-less",    "new",         NULL};
static const char *const CHANGE_WORDS[] = {
    "lower occupancy",  "began to spill", "spills more", "larger stack",
    "higher occupancy", "spills less",    "new"};

static uint32_t changes_of(const rf_answer *now, const rf_answer *before) {
    double spills = now->entry->spill_stores, spilled = before->entry->spill_stores;
    uint32_t changes = 0;
    if (now->result.occupancy < before->result.occupancy)
        changes |= RF_LOWER_OCCUPANCY;
    if (now->result.occupancy > before->result.occupancy)
        changes |= RF_HIGHER_OCCUPANCY;
    if (spills > spilled)
        changes |= spilled > 0 ? RF_SPILLS_MORE : RF_BEGAN_TO_SPILL;
    if (spills < spilled)
        changes |= RF_SPILLS_LESS;
    /* Where a file does not tell spills from the rest of the stack, the stack stands for them. */
    if (isnan(spills + spilled) && now->entry->stack > before->entry->stack)
        changes |= RF_LARGER_STACK;
    return changes;
}

/* The earlier answers by device and kernel. A template that several files instantiate comes once
 * for each, and those are paired in order. */
typedef struct pairing {
    rf_map keys;
    RF_VECTOR(size_t) first; /* by key: the next answer to pair */
    size_t *later;           /* by answer: the next one of its key, or itself */
    bool *paired;
    rf_buffer key;
} pairing;

static rf_str key_of(pairing *pairs, const rf_answer *answer) {
    const char *device = rf_answer_device_name(answer), *kernel = answer->entry->kernel;
    rf_buffer_truncate(&pairs->key, 0);
    rf_buffer_puts(&pairs->key, device ? device : "");
    rf_buffer_putc(&pairs->key, '\n');
    rf_buffer_puts(&pairs->key, kernel ? kernel : "");
    return (rf_str){rf_buffer_text(&pairs->key), pairs->key.length};
}

static bool index_earlier(pairing *pairs, const rf_answers *earlier) {
    pairs->later = calloc(earlier->list.count, sizeof *pairs->later);
    pairs->paired = calloc(earlier->list.count, sizeof *pairs->paired);
    if (!pairs->later || !pairs->paired)
        return false;
    for (size_t i = earlier->list.count; i-- > 0;) {
        size_t slot = rf_map_add(&pairs->keys, key_of(pairs, &earlier->list.items[i]));
        bool is_new = slot == pairs->first.count;
        if (slot == RF_NOT_FOUND || (is_new && !rf_push(&pairs->first)))
            return false;
        pairs->later[i] = is_new ? i : pairs->first.items[slot];
        pairs->first.items[slot] = i;
    }
    return true;
}

/* With no block size known, both builds are shown at their best, which can hide a loss at the size
 * that is launched. Gives a usual size that has one, or 0. */
static int32_t size_that_loses(const rf_answer *now) {
    static const int32_t SIZES[] = {256, 128, 512};
    if (!now->before || !now->block_chosen || now->changes & RF_REGRESSIONS)
        return 0;
    roof_launch launch = now->launch, earlier = now->before->launch;
    for (size_t i = 0; i < RF_COUNT(SIZES); i++) {
        launch.threads = earlier.threads = SIZES[i];
        if (rf_occupancy_of(now->device, &launch).occupancy <
            rf_occupancy_of(now->device, &earlier).occupancy)
            return SIZES[i];
    }
    return 0;
}

static bool differs_by_unseen_bounds(const rf_answer *now) {
    const rf_answer *before = now->before;
    return before && now->entry->from_binary != before->entry->from_binary &&
           now->block_chosen != before->block_chosen &&
           now->launch.threads != before->launch.threads;
}

static roof_status check_sizes(const rf_answers *answers, roof_error *error) {
    for (size_t i = 0; i < answers->list.count; i++) {
        const rf_answer *answer = &answers->list.items[i];
        if (differs_by_unseen_bounds(answer))
            return rf_fail(error,
                           "%s has launch bounds, which only a binary shows; give --block, so that "
                           "both builds are compared at one size",
                           answer->entry->names.brief);
        if (size_that_loses(answer))
            rf_ledger_skip(rf_report_ledger(answers->report), answer->entry->input, 0,
                           rf_str_of(answer->entry->names.brief),
                           "some kernels keep their best occupancy but lose some in blocks of %d "
                           "threads, so give --block",
                           size_that_loses(answer));
    }
    return ROOF_OK;
}

static size_t pair_all(pairing *pairs, rf_answers *answers, const rf_answers *earlier) {
    size_t found = 0;
    for (size_t i = 0; i < answers->list.count; i++) {
        rf_answer *answer = &answers->list.items[i];
        size_t slot = rf_map_find(&pairs->keys, key_of(pairs, answer));
        answer->changes = RF_NEW_KERNEL;
        if (slot >= pairs->first.count)
            continue;
        size_t index = pairs->first.items[slot];
        pairs->first.items[slot] = pairs->later[index];
        pairs->paired[index] = true;
        answer->before = &earlier->list.items[index];
        answer->changes = changes_of(answer, answer->before);
        found++;
    }
    return found;
}

static void list_removed(roof_value *summary, const rf_answers *earlier, const bool *paired) {
    roof_value *removed = rf_list(summary, "removed", NULL);
    const rf_answer *first = NULL;
    for (size_t i = 0; i < earlier->list.count; i++) {
        if (paired[i])
            continue;
        first = first ? first : &earlier->list.items[i];
        rf_text(removed, NULL, NULL, earlier->list.items[i].entry->kernel);
    }
    size_t count = roof_value_count(removed);
    if (count == 1)
        rf_note(summary, "%s is in the baseline only.", rf_answer_title(summary, first));
    else if (count)
        rf_note(summary, "%s and %s more are in the baseline only.",
                rf_answer_title(summary, first), RF_SHOW(count - 1, COUNT));
}

roof_status rf_baseline_pair(rf_answers *answers, const rf_answers *earlier, roof_error *error) {
    pairing pairs = {0};
    bool fits = index_earlier(&pairs, earlier);
    size_t found = fits ? pair_all(&pairs, answers, earlier) : 0;
    if (fits)
        list_removed(rf_summary(answers->report), earlier, pairs.paired);
    fits = fits && !pairs.key.failed;
    rf_map_free(&pairs.keys);
    rf_buffer_free(&pairs.key);
    free(pairs.first.items);
    free(pairs.later);
    free(pairs.paired);
    if (!fits)
        return rf_fail_memory(error);
    if (!found)
        return rf_fail_at(error, earlier->list.items[0].entry->input->name, 0,
                          "the baseline has none of these kernels for the same architecture");
    return check_sizes(answers, error);
}

/* Why "it did not get worse" may not be so; NULL if it is certain. */
static const char *doubt_of(const rf_answer *answer) {
    const rf_answer *before = answer->before;
    if (!before)
        return NULL;
    if (rf_answer_assumption(answer))
        return rf_answer_assumption(answer);
    if (rf_answer_assumption(before))
        return rf_answer_assumption(before);
    if (isnan(answer->result.occupancy))
        return "the occupancy is unknown";
    if (size_that_loses(answer))
        return "the kernel is launched at its best block size";
    bool blind = isnan(answer->entry->spill_stores + before->entry->spill_stores) &&
                 isnan(answer->entry->stack + before->entry->stack);
    return blind && answer->entry->compiled ? "the spills are unknown" : NULL;
}

static void add_earlier(roof_value *result, const rf_answer *before) {
    roof_value *record = rf_record(result, "baseline", NULL);
    rf_number(record, "threads", NULL, ROOF_UNIT_COUNT, rf_known(before->launch.threads));
    rf_number(record, "registers", NULL, ROOF_UNIT_COUNT, rf_known(before->launch.registers));
    rf_number(record, "static_shared", NULL, ROOF_UNIT_BINARY_BYTES, before->launch.static_shared);
    rf_number(record, "spill_store_bytes", NULL, ROOF_UNIT_BYTES, before->entry->spill_stores);
    rf_number(record, "stack_bytes", NULL, ROOF_UNIT_BYTES, before->entry->stack);
    rf_number(record, "blocks_per_sm", NULL, ROOF_UNIT_COUNT,
              rf_known(before->result.blocks_per_sm));
    rf_number(record, "occupancy", NULL, ROOF_UNIT_SHARE, before->result.occupancy);
}

void rf_baseline_fields(roof_value *result, const rf_answer *answer) {
    roof_value *regressed = rf_boolean(result, "regressed", NULL, answer->changes & RF_REGRESSIONS);
    roof_value *changes = rf_vocabulary(rf_list(result, "changes", "Change"), CHANGE_IDS);
    const char *words = NULL;
    for (size_t i = 0; CHANGE_IDS[i]; i++) {
        if (!(answer->changes >> i & 1))
            continue;
        rf_text(changes, NULL, NULL, CHANGE_IDS[i]);
        words = words ? rf_phrase(result, "%s, %s", words, CHANGE_WORDS[i]) : CHANGE_WORDS[i];
    }
    if (words)
        rf_shown_as(changes, words);
    if (doubt_of(answer)) {
        rf_assumed(regressed, doubt_of(answer));
        rf_assumed(changes, doubt_of(answer));
    }
    if (answer->before)
        add_earlier(result, answer->before);
    else
        rf_text(result, "baseline", NULL, NULL);
}

static void advise(roof_value *summary, const rf_answer *now) {
    const rf_answer *before = now->before;
    const char *name = rf_answer_title(summary, now);
    if (now->changes & (RF_BEGAN_TO_SPILL | RF_SPILLS_MORE))
        rf_advice(summary,
                  "%s spills %s of registers, up from %s. Allow it more registers, or keep fewer "
                  "values live.",
                  name, RF_SHOW(now->entry->spill_stores, BYTES),
                  RF_SHOW(before->entry->spill_stores, BYTES));
    else if (now->changes & RF_LARGER_STACK)
        rf_advice(summary,
                  "The stack of %s grew from %s to %s, which may be spills. Compile it with "
                  "-Xptxas -v to tell.",
                  name, RF_SHOW(before->entry->stack, BYTES), RF_SHOW(now->entry->stack, BYTES));
    else
        rf_advice(summary, "%s fell from %s to %s occupancy, and is now limited by %s.%s", name,
                  RF_SHOW(before->result.occupancy, SHARE), RF_SHOW(now->result.occupancy, SHARE),
                  rf_answer_limiters(now).text, rf_answer_next_block(summary, now));
}

void rf_baseline_summary(roof_value *summary, const rf_answer *answers, size_t count) {
    size_t worse = 0, better = 0, added = 0;
    for (const rf_answer *answer = answers; answer < answers + count; answer++) {
        if (answer->changes & RF_REGRESSIONS && worse++ < MOST_NAMED)
            advise(summary, answer);
        added += !answer->before;
        better += answer->before && answer->changes && !(answer->changes & RF_REGRESSIONS);
    }
    rf_headline(
        summary, "%s of %s kernel%s got worse than in the baseline.%s%s",
        worse ? RF_SHOW(worse, COUNT) : "None", RF_SHOW(count, COUNT), rf_plural(count),
        better ? rf_phrase(summary, " %s got better.", RF_SHOW(better, COUNT)) : "",
        added ? rf_phrase(summary, " %s %s new.", RF_SHOW(added, COUNT), added == 1 ? "is" : "are")
              : "");
    if (worse + better + added < count)
        rf_note(summary, "Kernels whose occupancy and spills are unchanged are not shown.");
}

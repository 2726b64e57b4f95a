/* Choosing every student's questions. */
#include "worksheet/worksheet.h"

#include "base/sized.h"

enum { MOST_STUDENTS = 2000, MOST_IN_A_CLASS = 20000, LONGEST_TITLE = 200 };
enum { MOST_DRAWS = 5000, CANDIDATES = 6, MOST_CANDIDATES = 40, REMEMBERED_VARIANTS = 256 };

/* A spreadsheet keeps 15 digits. */
static const uint64_t SEED_LIMIT = 1000000000000000;

static roof_status check_settings(const roof_worksheet_settings *settings, roof_error *error) {
    if (settings->seed >= SEED_LIMIT)
        return rf_fail(error, "a seed has at most 15 digits");
    if (settings->questions < 1 && settings->questions != -1)
        return rf_fail(error, "questions must be at least 1");
    if (settings->questions > RF_MOST_QUESTIONS)
        return rf_fail_limit(error, NULL, 0, "a sheet has at most %d questions", RF_MOST_QUESTIONS);
    if (settings->students < 1)
        return rf_fail(error, "students must be at least 1");
    if (settings->students > MOST_STUDENTS)
        return rf_fail_limit(error, NULL, 0, "a class has at most %s students",
                             RF_SHOW(MOST_STUDENTS, COUNT));
    if (settings->title &&
        (strlen(settings->title) > LONGEST_TITLE || strchr(settings->title, '\n')))
        return rf_fail(error, "the title must be one line of at most %d bytes", LONGEST_TITLE);
    if (settings->rules != ROOF_RULES_HARDWARE && settings->rules != ROOF_RULES_TEXTBOOK)
        return rf_fail_as(error, ROOF_ERROR_ARGUMENT, "rules is not a roof_rules");
    return ROOF_OK;
}

static void set_course(roof_worksheet *sheets, const roof_device *device,
                       const roof_worksheet_settings *settings) {
    rf_buffer word = {0};
    rf_buffer_shell_word(&word, *device->id                 ? device->id
                                : settings->device_argument ? settings->device_argument
                                                            : device->name);
    sheets->course =
        (rf_course){*device, rf_arena_copy(&sheets->arena, rf_str_of(rf_buffer_text(&word))),
                    (roof_rules)settings->rules};
    sheets->arena.failed |= word.failed;
    rf_buffer_free(&word);
}

/* How many variants back this number last had the same answer; SIZE_MAX if it has not. A choice of
 * two is left to chance, since taking turns would let a student work it out from a neighbour's. */
static size_t answer_age(const rf_fingerprint *slot, size_t variant, size_t stride,
                         rf_fingerprint print) {
    for (size_t age = 1; !print.binary && age <= variant && age <= REMEMBERED_VARIANTS; age++)
        if ((slot - age * stride)->answer == print.answer)
            return age;
    return SIZE_MAX;
}

/* Of a few questions that are not on this sheet yet, takes the one whose answer the earlier
 * variants have gone longest without. */
static roof_status choose(roof_worksheet *sheets, rf_fingerprint *prints, size_t variant,
                          size_t number, roof_error *error) {
    size_t count = sheets->plan.count, at = variant * count + number, candidates = 0, best = 0;
    const rf_kind *kind = sheets->plan.slots[number].kind;
    uint64_t stem = rf_seed_branch(rf_seed_branch(sheets->seed, variant + 1), number);
    for (size_t draw = 0; draw < MOST_DRAWS && best != SIZE_MAX &&
                          candidates < (best > 1 ? CANDIDATES : MOST_CANDIDATES);
         draw++) {
        uint64_t seed = rf_seed_branch(stem, draw);
        rf_fingerprint print;
        roof_status status =
            rf_try_question(kind, &sheets->course, seed, &prints[at - number], number, &print);
        if (status == ROOF_ERROR_MEMORY)
            return rf_fail_memory(error);
        size_t age = status == ROOF_OK ? answer_age(&prints[at], variant, count, print) : 0;
        candidates += status == ROOF_OK;
        if (age > best) {
            best = age;
            prints[at] = print;
            sheets->seeds[at] = seed;
        }
    }
    if (!candidates)
        return rf_fail(error, "the topic '%s' ran out of different questions; ask for fewer",
                       sheets->plan.slots[number].topic->name);
    return ROOF_OK;
}

static roof_status fill(roof_worksheet *sheets, const roof_device *device,
                        const roof_worksheet_settings *settings, roof_error *error) {
    set_course(sheets, device, settings);
    bool titled = settings->title && *settings->title;
    sheets->title = rf_arena_copy(
        &sheets->arena, rf_str_of(titled ? settings->title : "GPU performance worksheet"));
    sheets->seed = settings->seed;
    sheets->students = (size_t)settings->students;
    RF_TRY(rf_plan_make(&sheets->course, settings, &sheets->plan, error));
    size_t count = sheets->plan.count;
    if (sheets->students > MOST_IN_A_CLASS / count)
        return rf_fail_limit(error, NULL, 0,
                             "%zu students with %zu questions each are past the limit of %s in all",
                             sheets->students, count, RF_SHOW(MOST_IN_A_CLASS, COUNT));
    size_t total = sheets->students * count;
    sheets->seeds = rf_arena_new(&sheets->arena, uint64_t, total);
    rf_fingerprint *prints = rf_arena_new(&sheets->arena, rf_fingerprint, total);
    if (sheets->arena.failed)
        return rf_fail_memory(error);
    for (size_t i = 0; i < total; i++)
        RF_TRY(choose(sheets, prints, i / count, i % count, error));
    return ROOF_OK;
}

roof_status roof_worksheet_draw(const roof_device *device, const roof_worksheet_settings *settings,
                                roof_worksheet **worksheet, roof_error *error) {
    if (worksheet)
        *worksheet = NULL;
    if (!device || !worksheet)
        return rf_fail_null(error);
    RF_TRY(rf_dice_check(error));
    roof_worksheet_settings ours = roof_worksheet_settings_init();
    RF_TRY(rf_sized_read(&ours, settings, error));
    RF_TRY(check_settings(&ours, error));
    roof_worksheet *sheets = calloc(1, sizeof *sheets);
    if (!sheets)
        return rf_fail_memory(error);
    roof_status status = fill(sheets, device, &ours, error);
    if (status == ROOF_OK)
        *worksheet = sheets;
    else
        roof_worksheet_free(sheets);
    return status;
}

void roof_worksheet_free(roof_worksheet *worksheet) {
    if (worksheet)
        rf_arena_free(&worksheet->arena);
    free(worksheet);
}

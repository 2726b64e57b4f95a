#include <roof/occupancy.h>
#include <roof/worksheet.h>

#include "command/commands.h"
#include "command/devices.h"
#include "worksheet/key.h"

static const rf_cmd_option options[] = {
    {"topics", "LIST", "the topics, separated by commas, or all (default: the first twelve)"},
    {"questions", "N", "questions on each sheet (default: 12)"},
    {"students", "N", "the number of students, each of whom gets a different variant (default: 1)"},
    {"key", NULL,
     "add the answers and worked solutions; an HTML sheet then checks what is typed into it"},
    {"seed", "N",
     "the same seed gives the same sheets again (default: a random one, which is kept off the "
     "students' sheets)"},
    {"rules", "hardware|textbook",
     "the textbook's rules for occupancy do not round allocations up or reserve any shared memory "
     "(default hardware)"},
    {"title", "TEXT", "the heading of each sheet"},
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc worksheet --key -o practice.html", "make a page that checks your answers as you go"},
    {"roofcalc worksheet --students 120 --topics occupancy,waves -d h100 -o week3",
     "write a sheet for each student into week3/, and the key to week3-key.csv"},
    {"roofcalc worksheet --seed 7 --questions 3 --topics banks --key",
     "see three questions with worked solutions"},
    {"roofcalc worksheet --students 20 --key -o quiz.gift", "make a question bank for Moodle"},
    {0},
};

/* Twelve digits are too many to find from a sheet by trying them all. */
static uint64_t draw_seed(rf_cmd_call *call) {
    uint64_t bits = 0;
    const roof_host *host = rf_cmd_host(call);
    if (host->random)
        host->random(host->context, &bits, rf_cmd_error(call));
    else
        rf_cmd_fail(call, "a seed cannot be drawn here; give one with --seed");
    return 100000000000U + bits % 900000000000U;
}

static bool is(const char *text, const char *word) {
    return rf_str_equals_nocase(rf_str_of(text), word);
}

static void free_worksheet(void *worksheet) {
    roof_worksheet_free(worksheet);
}

static const roof_device *choose_device(rf_cmd_call *call) {
    rf_cmd_device_list devices = rf_cmd_devices(call, false);
    if (devices.count > 1)
        rf_cmd_fail(call, "a worksheet is about one device, and %zu are named", devices.count);
    if (devices.count || rf_cmd_status(call) != ROOF_OK)
        return devices.count ? devices.items[0] : NULL;
    roof_device *device = NULL;
    roof_device_open("a100", &device, rf_cmd_error(call));
    return rf_cmd_own_device(call, device);
}

static roof_worksheet_settings read_settings(rf_cmd_call *call) {
    roof_worksheet_settings settings = roof_worksheet_settings_init();
    settings.seed = rf_cmd_has(call, "seed")
                        ? (uint64_t)rf_cmd_quantity(call, "seed", ROOF_UNIT_COUNT, 0)
                        : draw_seed(call);
    settings.topics = rf_cmd_text(call, "topics", NULL);
    settings.title = rf_cmd_text(call, "title", NULL);
    settings.device_argument = rf_cmd_text(call, "device", rf_cmd_host(call)->device);
    settings.questions = rf_cmd_integer(call, "questions", ROOF_UNIT_COUNT, -1);
    settings.students = rf_cmd_integer(call, "students", ROOF_UNIT_COUNT, 1);
    if (strcmp(rf_cmd_text(call, "rules", "hardware"), "textbook") == 0)
        settings.rules = ROOF_RULES_TEXTBOOK;
    return settings;
}

/* With --students, an output is a folder unless it has a format's extension or is a device. */
static bool names_folder(rf_cmd_call *call, const char *path) {
    static const char *const FILES[] = {".txt",  ".json", ".csv",  ".md", ".markdown",
                                        ".html", ".htm",  ".gift", ".svg"};
    if (strcmp(path, "-") == 0 || !*path)
        return false;
    roof_file_kind kind = rf_cmd_look(call, path);
    if (kind != ROOF_FILE_ABSENT ? kind == ROOF_FILE_FOLDER : path[strlen(path) - 1] == '/')
        return true;
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < RF_COUNT(FILES); i++)
        if (is(extension, FILES[i]))
            return false;
    return rf_cmd_has(call, "students") && kind != ROOF_FILE_OTHER;
}

/* The folder's name, for the names that stand beside it. */
static const char *stem_of(rf_cmd_call *call, const char *folder) {
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    const roof_host *host = rf_cmd_host(call);
    const char *real = folder[length - 1] == '.' && host->full_path
                           ? host->full_path(host->context, folder)
                           : NULL;
    return real ? real : rf_cmd_printf(call, "%.*s", (int)length, folder);
}

static void tell_warnings(rf_cmd_call *call, const roof_report *report) {
    const roof_value *warnings = roof_report_warnings(report);
    for (size_t i = 0; i < roof_value_count(warnings); i++)
        rf_cmd_tell_after(call, "warning: %s", roof_value_text(roof_value_at(warnings, i)));
}

static void write_report(rf_cmd_call *call, const roof_worksheet_query *query, const char *path,
                         const char *format) {
    roof_report *report = NULL;
    if (rf_cmd_status(call) == ROOF_OK &&
        roof_worksheet_report(query, &report, rf_cmd_error(call)) == ROOF_OK)
        rf_cmd_write_report(call, path, report, format);
    if (report && query->variant == 0)
        tell_warnings(call, report);
    roof_report_free(report);
}

static void write_variants(rf_cmd_call *call, roof_worksheet_query query, int32_t students,
                           const char *folder) {
    const char *format =
        rf_cmd_has(call, "format") || rf_cmd_has(call, "json") ? rf_cmd_format(call) : "html";
    const char *extension = is(format, "text") ? "txt" : is(format, "markdown") ? "md" : format;
    rf_cmd_make_folder(call, folder);
    for (query.variant = 1; query.variant <= students; query.variant++)
        write_report(call, &query,
                     rf_cmd_printf(call, "%s/variant-%03d.%s", folder, query.variant, extension),
                     format);
}

/* Sheets may be out already, so a key is replaced only by one that starts with the same rows. */
static void protect_key(rf_cmd_call *call, roof_worksheet_query query, const char *path) {
    if (rf_cmd_look(call, path) == ROOF_FILE_ABSENT)
        return;
    roof_report *report = NULL;
    query.key = 1;
    roof_worksheet_report(&query, &report, rf_cmd_error(call));
    const char *text = rf_cmd_render(call, report, "csv");
    roof_report_free(report);
    const roof_input *old = rf_cmd_peek(call, path);
    roof_input *next = NULL; /* decoded as the old one is, so that line ends compare equal */
    if (text)
        roof_input_from_memory(path, text, strlen(text), &next, rf_cmd_error(call));
    bool differs = next && !(old && !old->binary_kind && rf_str_starts(next->text, old->text.data));
    roof_input_free(next);
    if (differs)
        rf_cmd_fail(
            call,
            "%s is the key to other sheets, or was edited; name another folder, or remove it "
            "and its sheets",
            path);
}

static void protect_other_seed(rf_cmd_call *call, uint64_t seed, const char *path) {
    if (strcmp(path, "-") == 0 || rf_cmd_look(call, path) != ROOF_FILE_REGULAR)
        return;
    const roof_input *old = rf_cmd_peek(call, path);
    if (old && rf_input_is(old, "worksheet-key") && rf_key_seed(old) != (double)seed)
        rf_cmd_fail(
            call, "%s is the key to sheets of another seed; name another file, or remove it", path);
}

/* The folder gets only what students may see, so that it can be handed out whole. */
static roof_status write_class(rf_cmd_call *call, roof_worksheet_query query, int32_t students,
                               const char *output) {
    const char *folder = stem_of(call, output), *key = rf_cmd_printf(call, "%s-key.csv", folder);
    if (rf_cmd_has(call, "require") || rf_cmd_has(call, "plot"))
        return rf_cmd_fail(call, "--require and --plot do not go with a folder of sheets");
    protect_key(call, query, key);
    RF_TRY(rf_cmd_status(call));
    bool solutions = query.key;
    query.key = 0;
    write_variants(call, query, students, folder);
    query.key = 1;
    write_report(call, &query, key, "csv");
    const char *also = "";
    if (solutions) {
        write_variants(call, query, students, rf_cmd_printf(call, "%s-solutions", folder));
        also = rf_cmd_printf(call, ", the solutions to %s-solutions/", folder);
    }
    rf_cmd_tell_after(call, "wrote %d sheet%s to %s/%s and the key to %s", students,
                      rf_plural(students), folder, also, key);
    return rf_cmd_status(call);
}

static roof_status write_one(rf_cmd_call *call, const roof_worksheet_query *query,
                             roof_report **report) {
    const char *format = rf_cmd_format(call);
    if (roof_worksheet_report(query, report, rf_cmd_error(call)) != ROOF_OK)
        return rf_cmd_status(call);
    if (is(format, "gift") && !query->key)
        rf_cmd_tell_after(call, "these are essay questions; with --key, Moodle marks them itself");
    /* A sheet is for students, so it does not show the warnings as other answers do. */
    bool told = strcmp(rf_cmd_output_path(call), "-") != 0 || is(format, "csv") ||
                is(format, "svg") || is(format, "json");
    if (!told)
        tell_warnings(call, *report);
    return ROOF_OK;
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    roof_worksheet_query query = roof_worksheet_query_init();
    query.key = rf_cmd_has(call, "key");
    if (rf_cmd_has(call, "explain") && !query.key)
        rf_cmd_fail(call, "a student's sheet has no worked steps; --key adds them");
    roof_worksheet_settings settings = read_settings(call);
    const roof_device *device = choose_device(call);
    roof_worksheet *worksheet = NULL;
    if (rf_cmd_status(call) == ROOF_OK)
        roof_worksheet_draw(device, &settings, &worksheet, rf_cmd_error(call));
    query.worksheet = rf_cmd_own(call, worksheet, free_worksheet);
    RF_TRY(rf_cmd_status(call));
    const char *output = rf_cmd_output_path(call);
    protect_other_seed(call, settings.seed, output);
    RF_TRY(rf_cmd_status(call));
    if (!rf_cmd_has(call, "seed"))
        rf_cmd_tell_after(
            call, "--seed %llu gives the same questions again%s", (unsigned long long)settings.seed,
            query.key ? "" : ", and with --key their solutions; keep it from students");
    return names_folder(call, output) ? write_class(call, query, settings.students, output)
                                      : write_one(call, &query, report);
}

const rf_command rf_worksheet_command = {
    .name = "worksheet",
    .summary = "exercises for a GPU course, with a variant for each student",
    .description =
        "Makes exercises with random figures, whose answers the other commands compute. The topics "
        "are intensity, roofline, precision, tiling, occupancy, waves, sectors, banks, "
        "speed-of-light, stalls, timeline and tools; and, only if you name them, divergence, "
        "reductions, inference, kernels and profiles. The device is an A100 unless you name one. "
        "For a class, name a folder with --output. It gets a sheet for each student, in HTML "
        "unless --format says otherwise. The key for `roofcalc grade` is written beside the "
        "folder, and with --key so are the solutions.",
    .options = options,
    .examples = examples,
    .run = run,
};

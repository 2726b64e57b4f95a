/* The page as a host of roof_command(). engine.js is the other side of these functions. */
#include <roof/command.h>

#include "device/precision.h"
#include "input/input.h"
#include "worksheet/topics.h"

#include <sqlite3.h>

#define FROM_PAGE(name) __attribute__((import_module("host"), import_name(#name)))
#define TO_PAGE(name) __attribute__((export_name(#name)))

/* Hands the page a text. The channel says what it is, and `name` may be NULL. */
FROM_PAGE(put) void page_put(const char *channel, const char *name, const char *text);
/* Files have numbers from 1, and 0 stands for none. */
FROM_PAGE(find) uint32_t page_find(const char *path);
FROM_PAGE(size) double page_size(uint32_t file);
FROM_PAGE(read) bool page_read(uint32_t file, void *bytes);
FROM_PAGE(progress) void page_progress(const char *task, double share);
FROM_PAGE(random) uint32_t page_random(void);

/* A file is held twice while it is opened, and the library takes no more than this from memory. */
enum { LARGEST_FILE_MIB = 256 };

static roof_report *answer;

static roof_status open_file(void *context, const char *path, roof_input **input,
                             roof_error *error) {
    (void)context;
    uint32_t file = page_find(path);
    if (!file)
        return rf_fail_as(error, ROOF_ERROR_IO,
                          "%s is not on this page, since a link carries no files; add it here",
                          path);
    if (page_size(file) >= LARGEST_FILE_MIB << 20)
        return rf_fail_limit(error, path, 0,
                             "the page reads files of up to %d MiB; use the command line",
                             LARGEST_FILE_MIB);
    size_t size = (size_t)page_size(file);
    void *bytes = malloc(size + 1);
    if (!bytes)
        return rf_fail_memory(error);
    roof_status status =
        page_read(file, bytes)
            ? roof_input_from_memory(path, bytes, size, input, error)
            : rf_fail_as(error, ROOF_ERROR_IO, "%s has moved or changed; add it again", path);
    free(bytes);
    return status;
}

static roof_file_kind look(void *context, const char *path, roof_file_id *id) {
    (void)context;
    id->number = page_find(path);
    return id->number ? ROOF_FILE_REGULAR : ROOF_FILE_ABSENT;
}

static roof_status write_files(void *context, const roof_output *outputs, size_t count,
                               roof_error *error) {
    (void)context, (void)error;
    for (size_t i = 0; i < count; i++)
        if (outputs[i].text)
            page_put("file", outputs[i].path, outputs[i].text);
    return ROOF_OK;
}

static void tell(void *context, const char *line) {
    (void)context;
    page_put("remark", NULL, line);
}

/* The page cancels by ending the worker, which also stops work that reports no progress. */
static int32_t progress(void *context, const char *task, double share) {
    (void)context;
    page_progress(task, share);
    return 0;
}

static roof_status random_bits(void *context, uint64_t *bits, roof_error *error) {
    (void)context, (void)error;
    *bits = (uint64_t)page_random() << 32 | page_random();
    return ROOF_OK;
}

TO_PAGE(allocate) void *web_allocate(size_t size) {
    return malloc(size);
}

TO_PAGE(release) void web_release(void *bytes) {
    free(bytes);
}

/* `line` holds `count` words, each ending in NUL. The report is kept for render(). */
TO_PAGE(ask) bool web_ask(const char *line, size_t count) {
    roof_host host = roof_host_init();
    host.open = open_file;
    host.look = look;
    host.write = write_files;
    host.tell = tell;
    host.progress = progress;
    host.random = random_bits;
    roof_report_free(answer);
    answer = NULL;
    const char **words = calloc(count + 1, sizeof *words);
    for (size_t i = 0; words && i < count; line += strlen(line) + 1)
        words[i++] = line;
    roof_error error;
    roof_status status =
        words ? roof_command(&host, words, count, &answer, &error) : rf_fail_memory(&error);
    if (status != ROOF_OK && status != ROOF_UNMET)
        page_put("error", NULL, error.message);
    free(words);
    return answer;
}

TO_PAGE(render) void web_render(const char *format, bool explain, bool brief) {
    uint32_t flags = (explain ? ROOF_RENDER_EXPLAIN : 0U) | (brief ? ROOF_RENDER_BRIEF : 0U);
    char *text = NULL;
    roof_error error;
    if (roof_report_render(answer, format, flags, &text, &error) == ROOF_OK)
        page_put("text", format, text);
    else
        page_put("error", NULL, error.message);
    roof_text_free(text);
}

/* The refusal of a file by a command that reads none, which names the command that does. */
TO_PAGE(identify) void web_identify(const char *path) {
    roof_input *input = NULL;
    roof_error error;
    if (open_file(NULL, path, &input, &error) == ROOF_OK)
        (void)rf_input_refuse(input, "", "a kind of file that roofcalc recognises", &error);
    page_put("error", NULL, error.message);
    roof_input_free(input);
}

/* What a typed quantity of any kind comes to, for placing a slider; NaN if it is none. */
TO_PAGE(amount) double web_amount(const char *text) {
    static const roof_unit UNITS[] = {ROOF_UNIT_BYTES, ROOF_UNIT_FLOPS, ROOF_UNIT_SECONDS};
    double value = ROOF_UNKNOWN;
    for (size_t i = 0; i < RF_COUNT(UNITS); i++)
        if (roof_quantity_parse(text, UNITS[i], &value, NULL) == ROOF_OK)
            return value;
    roof_shape shape;
    return roof_shape_parse(text, &shape, NULL) == ROOF_OK ? rf_shape_volume(shape) : ROOF_UNKNOWN;
}

/* The open sets that no command lists, each word with its label. */
TO_PAGE(lists) void web_lists(void) {
    for (size_t i = 0; i < RF_PRECISION_COUNT; i++)
        page_put("precision", rf_precision_names[i], rf_precisions[i].label);
    for (size_t i = 0; i < RF_TOPIC_COUNT; i++)
        page_put("topic", rf_topics[i]->name, rf_topics[i]->title);
}

/* SQLite opens only databases in memory here, but wants a file system to exist. */

static int no_randomness(sqlite3_vfs *system, int size, char *bytes) {
    (void)system;
    memset(bytes, 0, (size_t)size);
    return size;
}

static int no_file(sqlite3_vfs *system, const char *name, sqlite3_file *file, int flags,
                   int *opened_flags) {
    (void)system, (void)name;
    if (opened_flags)
        *opened_flags = flags;
    file->pMethods = NULL;
    return SQLITE_CANTOPEN;
}

int sqlite3_os_init(void) {
    static sqlite3_vfs system = {.iVersion = 1,
                                 .szOsFile = sizeof(sqlite3_file),
                                 .mxPathname = 512,
                                 .zName = "none",
                                 .xOpen = no_file,
                                 .xRandomness = no_randomness};
    return sqlite3_vfs_register(&system, 1);
}

int sqlite3_os_end(void) {
    return SQLITE_OK;
}

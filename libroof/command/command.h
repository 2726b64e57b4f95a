/* What a command is, and what it may ask of its call. */
#ifndef RF_COMMAND_COMMAND_H
#define RF_COMMAND_COMMAND_H

#include <roof/command.h>

#include "base/progress.h"
#include "base/str.h"

/* One row serves the parser, --help, the man page, completion, Python and the page. A command's
 * own option hides a common one of the same long name. */
typedef struct rf_cmd_option {
    const char *name;  /* without its dashes */
    const char *value; /* "N", "FILE", or choices as "load|store", which are checked; NULL: none */
    const char *help;
    const char *alias; /* another long name */
    char letter;
    bool repeats;
} rf_cmd_option;

typedef struct rf_cmd_example {
    const char *command, *purpose;
} rf_cmd_example;

typedef struct rf_cmd_call rf_cmd_call;

typedef struct rf_command {
    const char *name, *summary;
    const char *operands; /* for the usage line: "FILE..."; NULL if it takes none */
    const char *description;
    const rf_cmd_option *options;   /* ends in {0} */
    const rf_cmd_example *examples; /* ends in {0} */
    bool passes_on;                 /* takes arguments after "--" for another program */
    bool runs_program;              /* needs a host that can start processes */
    /* Stores the report to print, which may stay NULL if the command wrote files instead. */
    roof_status (*run)(rf_cmd_call *call, roof_report **report);
} rf_command;

/* The first failure of a call is kept, and later ones are ignored. So a command reads all its
 * options, returns rf_cmd_status() unless it is ROOF_OK, and then calls the library with
 * rf_cmd_error(). */
roof_status rf_cmd_status(const rf_cmd_call *call);
roof_error *rf_cmd_error(rf_cmd_call *call);
roof_status rf_cmd_fail(rf_cmd_call *call, const char *format, ...) RF_PRINTF(2, 3);

/* Says which option the call's failure is about. */
void rf_cmd_blame(rf_cmd_call *call, const char *option);

/* A remark beside the answer, once the call has succeeded and its files are in place. */
void rf_cmd_tell_after(rf_cmd_call *call, const char *format, ...) RF_PRINTF(2, 3);

/* Options, by long name. A choice comes back as its table spells it. */
bool rf_cmd_has(const rf_cmd_call *call, const char *name);
const char *rf_cmd_text(const rf_cmd_call *call, const char *name, const char *fallback);
double rf_cmd_quantity(rf_cmd_call *call, const char *name, roof_unit unit, double fallback);
int32_t rf_cmd_integer(rf_cmd_call *call, const char *name, roof_unit unit, int32_t fallback);
roof_shape rf_cmd_shape(rf_cmd_call *call, const char *name, roof_shape fallback);

/* Whether a percentage is below 1 and lacks its sign, so that it may be meant as a share. */
bool rf_cmd_may_be_share(rf_cmd_call *call, const char *name);

/* Fails if `name` is given and `needed` is not, or if both `name` and `other` are. */
void rf_cmd_needs(rf_cmd_call *call, const char *name, const char *needed);
void rf_cmd_excludes(rf_cmd_call *call, const char *name, const char *other);

typedef struct rf_cmd_words {
    const char *const *items;
    size_t count;
} rf_cmd_words;

rf_cmd_words rf_cmd_operands(const rf_cmd_call *call);
rf_cmd_words rf_cmd_passed_on(const rf_cmd_call *call);
rf_cmd_words rf_cmd_texts(rf_cmd_call *call,
                          const char *name); /* each value of an option that repeats */

/* Every option and operand (name NULL) as typed, for a command where their order matters. The name
 * of a common option that the command hides is its letter. */
typedef struct rf_cmd_argument {
    const char *name, *value;
} rf_cmd_argument;

const rf_cmd_argument *rf_cmd_arguments(const rf_cmd_call *call, size_t *count);

/* What follows is owned by the call, and is NULL or empty after a failure. */

/* Zeroed memory. */
void *rf_cmd_alloc(rf_cmd_call *call, size_t count, size_t size);

/* Formatted text; "" after a failure. */
const char *rf_cmd_printf(rf_cmd_call *call, const char *format, ...) RF_PRINTF(2, 3);

/* Has `release` called on `object` when the call ends, and returns `object`. */
void *rf_cmd_own(rf_cmd_call *call, void *object, void (*release)(void *));

/* The report as text in `format`, with no flags of rendering. */
const char *rf_cmd_render(rf_cmd_call *call, const roof_report *report, const char *format);

/* A file, or standard input for "-". No output may then replace it. */
const roof_input *rf_cmd_input(rf_cmd_call *call, const char *path);

/* The same for each path. */
const roof_input **rf_cmd_inputs(rf_cmd_call *call, rf_cmd_words paths);

/* The same as rf_cmd_input(), but NULL and no failure if the file cannot be read. */
const roof_input *rf_cmd_input_if_any(rf_cmd_call *call, const char *path);

/* A file that an output may still replace, or NULL and no failure if it cannot be read. */
const roof_input *rf_cmd_peek(rf_cmd_call *call, const char *path);

/* Frees `input`, which may be NULL, when the call ends. */
const roof_input *rf_cmd_own_input(rf_cmd_call *call, roof_input *input);

roof_file_kind rf_cmd_look(const rf_cmd_call *call, const char *path);

typedef struct rf_cmd_device_list {
    const roof_device *const *items;
    size_t count;
} rf_cmd_device_list;

/* The devices of --device or the host's default, with --peak-flops and --peak-bandwidth applied. */
rf_cmd_device_list rf_cmd_devices(rf_cmd_call *call, bool required);

/* The format that --format, --json or the extension of --output asks for, else "text". */
const char *rf_cmd_format(rf_cmd_call *call);

/* The path of -o or --output, or "-" for the host to print the answer. */
const char *rf_cmd_output_path(const rf_cmd_call *call);

/* Files appear together once the whole call has succeeded, or not at all. */
roof_status rf_cmd_write_file(rf_cmd_call *call, const char *path, const char *text);
roof_status rf_cmd_write_report(rf_cmd_call *call, const char *path, const roof_report *report,
                                const char *format);
/* Makes a folder if it is missing, and removes it again if the call fails. */
roof_status rf_cmd_make_folder(rf_cmd_call *call, const char *path);

/* What follows is the host's to do, and it may be unable to. */

const roof_host *rf_cmd_host(const rf_cmd_call *call);

/* For the library's long work. */
rf_progress rf_cmd_progress(const rf_cmd_call *call);

/* Runs `job` for each index below `count`, on all cores, and reports progress as `task`. Each job
 * gets a call of its own with the same options, so what it asks of that call lasts only for the
 * job, and scratch names must differ. The failure of the lowest index becomes the call's. */
typedef void rf_cmd_job(rf_cmd_call *call, void *state, size_t index);
roof_status rf_cmd_run_jobs(rf_cmd_call *call, const char *task, rf_cmd_job *job, void *state,
                            size_t count);

bool rf_cmd_has_tool(const rf_cmd_call *call, const char *program);

/* `path`, spelt so that no program takes it for an option or a file of options. */
const char *rf_cmd_as_operand(rf_cmd_call *call, const char *path);

/* A path in a private folder that is removed when the call ends. */
const char *rf_cmd_scratch_path(rf_cmd_call *call, const char *name);

/* The same, with `content` written there. */
const char *rf_cmd_scratch_file(rf_cmd_call *call, const char *name, rf_str content);

/* Runs `argv`, which ends in NULL, and gives its standard output and error together as an input
 * called `name`. If it exits with a failure, so does the call, quoting its last lines; unless it is
 * `optional`, when the result is just NULL. */
const roof_input *rf_cmd_run(rf_cmd_call *call, const char *const *argv, const char *name,
                             bool optional);

#endif

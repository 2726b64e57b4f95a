/* Every command of roofcalc behind one call: words in, a report out. */
#ifndef ROOF_COMMAND_H
#define ROOF_COMMAND_H

#include <roof/device.h>
#include <roof/input.h>
#include <roof/report.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum roof_file_kind {
    ROOF_FILE_ABSENT = 0,
    ROOF_FILE_REGULAR = 1,
    ROOF_FILE_FOLDER = 2,
    ROOF_FILE_OTHER = 3, /* a terminal, a pipe or a device */
} roof_file_kind;

/* Equal for all the names of one file. Its layout will not change. */
typedef struct roof_file_id {
    uint64_t volume, number;
} roof_file_id;

/* A file to write, or a folder to make if `text` is NULL. Its layout will not change. */
typedef struct roof_output {
    const char *path, *text;
} roof_output;

/* One of several independent pieces of work. */
typedef void roof_job(void *state, size_t index);

/* Takes a message from a running program and may store a reply, which lasts until the next one. */
typedef roof_status roof_listener(void *state, const void *message, size_t size, const void **reply,
                                  size_t *reply_size);

/* What a command may ask of the program around it. Any pointer may be NULL: a command then does
 * without, or says what it lacks. Each function gets `context` first. Text that a function returns
 * must last until roof_command() does. */
typedef struct roof_host {
    size_t size;
    void *context;

    const char *device;      /* the device when the words name none */
    const char *device_path; /* folders of device files, as for roof_device_search() */
    /* A device that the host keeps open under this name, which saves reading it, or NULL. */
    const roof_device *(*kept_device)(void *context, const char *name);

    /* Files. The path "-" is standard input. Without `open`, paths go to roof_input_open(). */
    roof_status (*open)(void *context, const char *path, roof_input **input, roof_error *error);
    roof_file_kind (*look)(void *context, const char *path, roof_file_id *id);
    /* The absolute path of what exists, or NULL. */
    const char *(*full_path)(void *context, const char *path);
    /* Writes all of the outputs, in their order, or none. Called once, when all else has worked. */
    roof_status (*write)(void *context, const roof_output *outputs, size_t count,
                         roof_error *error);

    /* The answer in the format that the words ask for, unless they send it to a file. */
    roof_status (*print)(void *context, const char *text, roof_error *error);
    /* A remark beside the answer, such as a requirement that failed. Safe for a terminal. */
    void (*tell)(void *context, const char *line);
    /* How far long work is, from 0 to 1 or ROOF_UNKNOWN. Returning other than 0 cancels it. */
    int32_t (*progress)(void *context, const char *task, double share);

    /* NVIDIA's tools: ncu, nsys, nvcc and ptxas. All three functions are needed to use them. */
    int32_t (*has_tool)(void *context, const char *program);
    /* Stores a path in a private folder that lasts for this command, and writes `size` bytes there
     * unless `data` is NULL. */
    roof_status (*scratch)(void *context, const char *name, const void *data, size_t size,
                           const char **path, roof_error *error);
    /* Runs `argv`, which ends in NULL, with no shell. Stores what it wrote to both streams as an
     * input called `name`, and its exit status. */
    roof_status (*run_tool)(void *context, const char *const *argv, const char *name,
                            roof_input **output, int32_t *exit_status, roof_error *error);

    /* For dry-run: a run of the user's program on the stand-in CUDA runtime.
     * `exit_status` is negative for a signal, and INT32_MIN once `timeout` seconds have passed, not
     * counting the listener's. */
    roof_status (*run_program)(void *context, const char *const *argv, double timeout,
                               roof_listener *listen, void *state, int32_t *exit_status,
                               roof_error *error);
    /* For the listener: copies from the memory of the program, which waits for its reply. Returns 0
     * if the program has ended. */
    int32_t (*read_program)(void *context, uint64_t address, void *to, size_t size);

    /* Calls `job` once for each index below `count`, on as many threads as it likes. The jobs call
     * the functions above, but for `write` and `print`, from those threads. */
    void (*run_jobs)(void *context, roof_job *job, void *state, size_t count);

    /* Stores unpredictable bits, for a worksheet with no --seed. */
    roof_status (*random)(void *context, uint64_t *bits, roof_error *error);

    uint32_t render_flags; /* for `print`: ROOF_RENDER_COLOR on a terminal */
    uint32_t reserved;
} roof_host;

static inline roof_host roof_host_init(void) {
    roof_host host;
    memset(&host, 0, sizeof host);
    host.size = sizeof host;
    return host;
}

/* Answers a command line of roofcalc, given without the program's name. `host` may be NULL, for one
 * that reads files by their paths and does nothing else.
 *
 * Stores the report on ROOF_OK, and also on ROOF_UNMET, when a --require failed. It is NULL if the
 * command only wrote files. The words "help" and "--json" give every command, option and example as
 * data; docs/library.md has the keys. */
ROOF_API roof_status roof_command(const roof_host *host, const char *const *words,
                                  size_t word_count, roof_report **report, roof_error *error);

#ifdef __cplusplus
}
#endif
#endif

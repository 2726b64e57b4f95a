/* A host for roof_command() on a POSIX system: files, the environment, processes and threads. The
 * command line and the Python package both use it. */
#ifndef CLI_HOST_HOST_H
#define CLI_HOST_HOST_H

#include <roof/command.h>

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#define CLI_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))

enum { CLI_MOST_THREADS = 256 };

/* The context of one command. */
typedef struct cli_host {
    /* Set by a program that owns the process: a signal to stop then cleans up before it acts. */
    bool catches_signals;
    /* The file of the program or library that is running, beside which the rest is installed. NULL
     * for this process's own program. */
    const char *installed_at;

    /* The lock guards all that follows. */
    pthread_mutex_t lock;
    struct cli_kept *kept;
    const char *scratch_folder;
    pid_t children[CLI_MOST_THREADS];
    bool watching; /* for signals */
    pthread_t watcher;
    sigset_t watched;
} cli_host;

/* Starts `*host`, and gives all the functions but `print`, `tell` and `progress`. */
roof_host cli_host_open(cli_host *host);
/* Removes the scratch folder and frees what was kept. */
void cli_host_close(cli_host *host);

/* What the files of this folder share. */

double cli_seconds(void); /* on a clock that never goes back */

void cli_hold(cli_host *host); /* the lock, which a thread may take more than once */
void cli_let_go(cli_host *host);

/* Frees `memory` when the host closes. NULL if that is NULL or memory ran out. */
void *cli_keep(cli_host *host, void *memory);
char *cli_printf(cli_host *host, const char *format, ...) CLI_PRINTF(2, 3);

/* Gives ROOF_ERROR_IO. */
roof_status cli_fail(roof_error *error, const char *format, ...) CLI_PRINTF(2, 3);

/* Closes the descriptor, and leaves the cause of a failure in errno. */
bool cli_write_and_close(int descriptor, const char *text, size_t size);

sigset_t cli_stop_signals(void);

/* Has a signal to stop end the children and remove the scratch folder. Call it on the main thread,
 * before there are others. */
void cli_watch_signals(cli_host *host);
void cli_unwatch_signals(cli_host *host);

/* Adds a child to those that such a signal ends (`from` 0), or takes it off (`to` 0). */
void cli_track_child(cli_host *host, pid_t from, pid_t to);

typedef struct cli_process {
    const char *const *argv;
    char **environment;
    int output; /* the descriptor for both its output and its errors */
    /* The user's program is named by its path, and reads our input. A tool is looked up on the
     * PATH, and reads nothing. */
    bool is_users;
} cli_process;

/* Starts and tracks a child, with its signals as usual. Returns 0 or the cause of a failure. */
int cli_spawn(cli_host *host, const cli_process *process, pid_t *child);

void cli_remove_scratch(cli_host *host);

/* The members of roof_host. */

roof_status cli_open(void *context, const char *path, roof_input **input, roof_error *error);
const char *cli_full_path(void *context, const char *path);
roof_status cli_write(void *context, const roof_output *outputs, size_t count, roof_error *error);
int32_t cli_has_tool(void *context, const char *program);
roof_status cli_scratch(void *context, const char *name, const void *data, size_t size,
                        const char **path, roof_error *error);
roof_status cli_run_tool(void *context, const char *const *argv, const char *name,
                         roof_input **output, int32_t *exit_status, roof_error *error);
void cli_run_jobs(void *context, roof_job *job, void *state, size_t count);

#endif

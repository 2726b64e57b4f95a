/* Starting processes, running NVIDIA's tools for the user, and the folder for their files. */
#include "host/host.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 8 };

extern char **environ;

int32_t cli_has_tool(void *context, const char *program) {
    const char *folders = getenv("PATH");
    (void)context;
    for (const char *at = folders ? folders : ""; *at; at += *at == ':') {
        char path[4096];
        int length = (int)strcspn(at, ":");
        snprintf(path, sizeof path, "%.*s/%s", length, at, program);
        if (length && access(path, X_OK) == 0)
            return true;
        at += length;
    }
    return false;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void cli_remove_scratch(cli_host *host) {
    cli_hold(host);
    if (host->scratch_folder)
        nftw(host->scratch_folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    host->scratch_folder = NULL;
    cli_let_go(host);
}

static roof_status make_scratch(cli_host *host, const char *name, const void *data, size_t size,
                                const char **path, roof_error *error) {
    if (!host->scratch_folder) {
        const char *parent = getenv("TMPDIR");
        char *folder = cli_printf(host, "%s/roofcalc-XXXXXX", parent && *parent ? parent : "/tmp");
        host->scratch_folder = folder ? mkdtemp(folder) : NULL;
    }
    *path = host->scratch_folder ? cli_printf(host, "%s/%s", host->scratch_folder, name) : NULL;
    if (!*path)
        return cli_fail(error, "cannot make a temporary folder: %s", strerror(errno));
    if (!data)
        return ROOF_OK;
    int file = open(*path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0 || !cli_write_and_close(file, data, size))
        return cli_fail(error, "cannot write %s: %s", *path, strerror(errno));
    return ROOF_OK;
}

roof_status cli_scratch(void *context, const char *name, const void *data, size_t size,
                        const char **path, roof_error *error) {
    cli_watch_signals(context);
    cli_hold(context);
    roof_status status = make_scratch(context, name, data, size, path, error);
    cli_let_go(context);
    return status;
}

int cli_spawn(cli_host *host, const cli_process *process, pid_t *child) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    if (!process->is_users)
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, process->output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, process->output, STDERR_FILENO);
    union {
        const char *const *ours;
        char *const *posix; /* which changes none of them */
    } words = {process->argv};
    cli_hold(host);
    int cause = (process->is_users ? posix_spawn : posix_spawnp)(
        child, words.ours[0], &actions, &attributes, words.posix, process->environment);
    if (!cause)
        cli_track_child(host, 0, *child);
    cli_let_go(host);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return cause;
}

static roof_status run_into(cli_host *host, const char *const *argv, FILE *file,
                            int32_t *exit_status, roof_error *error) {
    pid_t child = 0;
    int cause = cli_spawn(host, &(cli_process){argv, environ, .output = fileno(file)}, &child);
    if (cause)
        return cli_fail(error, "cannot run %s: %s", argv[0], strerror(cause));
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    cli_track_child(host, child, 0);
    *exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
    if (*exit_status != -SIGINT)
        return ROOF_OK;
    cli_fail(error, "%s was interrupted", argv[0]);
    return error->status = ROOF_ERROR_CANCELLED;
}

roof_status cli_run_tool(void *context, const char *const *argv, const char *name,
                         roof_input **output, int32_t *exit_status, roof_error *error) {
    cli_watch_signals(context);
    FILE *file = tmpfile();
    if (!file)
        return cli_fail(error, "cannot make a temporary file: %s", strerror(errno));
    roof_status status = run_into(context, argv, file, exit_status, error);
    if (status == ROOF_OK && fseek(file, 0, SEEK_SET) != 0)
        status = cli_fail(error, "cannot read the output of %s: %s", argv[0], strerror(errno));
    if (status == ROOF_OK)
        status = roof_input_from_stream(name, file, output, error);
    fclose(file);
    return status;
}

/* Running the user's program on the stand-in CUDA runtime, and carrying their messages. */
#include "host/program.h"

#include "host/host.h"
#include "runtime/frame.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOOK_EVERY_MS = 20, OUR_VARIABLES = 3 };

extern char **environ;

typedef struct cli_program {
    pid_t child; /* 0 once it has ended */
    int socket, wait_status;
    double deadline; /* which moves on by the time that the listener takes */
    bool late;
    struct {
        cli_frame frame;
        char bytes[CLI_LONGEST_MESSAGE];
    } packet;
} cli_program;

/* The listener runs on the thread that started the program. */
static _Thread_local cli_program *running;

/* It lies beside the program in a build, under lib/ once installed, and in the Python package. */
static const char *find_stand_in(cli_host *host) {
    static const char *const places[] = {"roofcalc-runtime", "../lib/roofcalc", "."};
    const char *own =
        cli_full_path(host, host->installed_at ? host->installed_at : "/proc/self/exe");
    for (size_t i = 0; own && i < sizeof places / sizeof *places; i++) {
        const char *path =
            cli_printf(host, "%.*s/%s/stand-in.so", (int)(strrchr(own, '/') - own), own, places[i]);
        if (path && access(path, R_OK) == 0)
            return path;
    }
    return NULL;
}

/* Gives the stand-in the names of the libraries that it replaces, and stores the last of them. */
static roof_status link_stand_in(cli_host *host, const char **link, roof_error *error) {
    static const char *const names[] = {"libcuda.so.1", "libcudart.so.12", "libcudart.so.13"};
    const char *stand_in = find_stand_in(host);
    if (!stand_in)
        return cli_fail(
            error,
            "the stand-in CUDA runtime, lib/roofcalc/stand-in.so, is not installed with roofcalc");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        if (cli_scratch(host, names[i], NULL, 0, link, error) != ROOF_OK)
            return error->status;
        if (symlink(stand_in, *link) != 0 && errno != EEXIST)
            return cli_fail(error, "cannot make %s: %s", *link, strerror(errno));
    }
    *link = (*link)[0] == '/' ? *link
                              : cli_printf(host, "%s/%s", cli_full_path(host, host->scratch_folder),
                                           strrchr(*link, '/') + 1);
    if (!*link || strpbrk(*link, " :;"))
        return cli_fail(error, "the loader cannot use a temporary folder with a space or a colon "
                               "in its path; set TMPDIR to another");
    return ROOF_OK;
}

static char *joined(cli_host *host, const char *variable, const char *ours, int length) {
    const char *theirs = getenv(variable);
    bool both = theirs && *theirs;
    return cli_printf(host, "%s=%s%s%.*s", variable, both ? theirs : "", both ? ":" : "", length,
                      ours);
}

/* NULL if memory ran out. */
static char **environment_for(cli_host *host, const char *link, int socket) {
    size_t count = 0, kept = OUR_VARIABLES;
    while (environ[count])
        count++;
    char **all = cli_keep(host, calloc(count + OUR_VARIABLES + 1, sizeof *all));
    if (!all)
        return NULL;
    all[0] = joined(host, "LD_PRELOAD", link, (int)strlen(link));
    all[1] = joined(host, "LD_LIBRARY_PATH", link, (int)(strrchr(link, '/') - link));
    all[2] = cli_printf(host, CLI_SOCKET_VARIABLE "=%d", socket);
    if (!all[0] || !all[1] || !all[2])
        return NULL;
    for (size_t i = 0; i < count; i++) {
        bool replaced = false;
        for (size_t k = 0; k < OUR_VARIABLES; k++)
            replaced |= strncmp(environ[i], all[k], strcspn(all[k], "=") + 1) == 0;
        if (!replaced)
            all[kept++] = environ[i];
    }
    return all;
}

static roof_status start(cli_host *host, const char *const *argv, cli_program *program,
                         roof_error *error) {
    const char *link = NULL;
    int ends[2];
    if (link_stand_in(host, &link, error) != ROOF_OK || !link)
        return error->status;
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return cli_fail(error, "cannot make a socket: %s", strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    char **environment = environment_for(host, link, ends[1]);
    /* The program's output must not mix with the answer. */
    cli_process process = {argv, environment, .output = STDERR_FILENO, .is_users = true};
    int cause = environment ? cli_spawn(host, &process, &program->child) : ENOMEM;
    close(ends[1]);
    program->socket = ends[0];
    if (!cause)
        return ROOF_OK;
    close(ends[0]);
    return cli_fail(error, "cannot run %s: %s", argv[0], strerror(cause));
}

/* Whether the program has ended or run out of time. */
static bool is_over(cli_host *host, cli_program *program, int options) {
    if (program->child && waitpid(program->child, &program->wait_status, options) != 0) {
        cli_track_child(host, program->child, 0);
        program->child = 0;
    }
    program->late |= program->child && cli_seconds() > program->deadline;
    return !program->child || program->late;
}

/* Returns how many bytes came; 0 at the program's end. A process that it left behind may hold the
 * socket open. */
static size_t receive_some(cli_host *host, cli_program *program, char *to, size_t size) {
    struct pollfd waiting = {program->socket, POLLIN};
    while (poll(&waiting, 1, LOOK_EVERY_MS) <= 0)
        if (is_over(host, program, WNOHANG))
            return 0;
    ssize_t got = read(program->socket, to, size);
    return got > 0 ? (size_t)got : 0;
}

static bool send_all(const cli_program *program, const char *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(program->socket, data + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent > 0 ? (size_t)sent : 0;
    }
    return true;
}

int32_t cli_read_program(void *context, uint64_t address, void *to, size_t size) {
    cli_host *host = context;
    cli_frame frame = {address, size};
    size_t have = 0,
           got = running && address && send_all(running, (const char *)&frame, sizeof frame);
    for (; got > 0 && have < size; have += got)
        got = receive_some(host, running, (char *)to + have, size - have);
    return have == size;
}

static bool receive_message(cli_host *host, cli_program *program) {
    size_t have = 0, got = 1;
    const cli_frame *frame = &program->packet.frame;
    for (; got > 0 && (have < sizeof *frame || have - sizeof *frame < frame->size); have += got)
        got = receive_some(host, program, (char *)&program->packet + have,
                           sizeof program->packet - have);
    return got > 0;
}

static roof_status converse(cli_host *host, cli_program *program, roof_listener *listen,
                            void *state) {
    while (receive_message(host, program)) {
        const void *reply = "";
        size_t size = 0;
        double began = cli_seconds();
        if (began > program->deadline)
            break;
        roof_status status =
            listen(state, program->packet.bytes, program->packet.frame.size, &reply, &size);
        program->deadline += cli_seconds() - began;
        if (status != ROOF_OK || size > sizeof program->packet.bytes)
            return status != ROOF_OK ? status : ROOF_ERROR_LIMIT;
        program->packet.frame = (cli_frame){0, size};
        memcpy(program->packet.bytes, reply, size);
        send_all(program, (const char *)&program->packet, sizeof(cli_frame) + size);
    }
    return ROOF_OK;
}

roof_status cli_run_program(void *context, const char *const *argv, double timeout,
                            roof_listener *listen, void *state, int32_t *exit_status,
                            roof_error *error) {
    cli_host *host = context;
    cli_program *program = cli_keep(host, calloc(1, sizeof *program));
    if (!program)
        return cli_fail(error, "out of memory");
    if (start(host, argv, program, error) != ROOF_OK)
        return error->status;
    program->deadline = cli_seconds() + timeout;
    running = program;
    roof_status status = converse(host, program, listen, state);
    running = NULL;
    while (status == ROOF_OK && !is_over(host, program, WNOHANG))
        poll(NULL, 0, 1);
    if (program->child)
        kill(program->child, SIGKILL);
    is_over(host, program, 0);
    close(program->socket);
    *exit_status = program->late                     ? INT32_MIN
                   : WIFEXITED(program->wait_status) ? WEXITSTATUS(program->wait_status)
                                                     : -WTERMSIG(program->wait_status);
    if (*exit_status != -SIGINT)
        return status;
    cli_fail(error, "%s was interrupted", argv[0]);
    return error->status = ROOF_ERROR_CANCELLED;
}

/* The host's memory and environment, and the files that it reads. */
#include "host/host.h"
#include "host/program.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

struct cli_kept {
    void *memory;
    struct cli_kept *next;
};

double cli_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void cli_hold(cli_host *host) {
    pthread_mutex_lock(&host->lock);
}

void cli_let_go(cli_host *host) {
    pthread_mutex_unlock(&host->lock);
}

void *cli_keep(cli_host *host, void *memory) {
    struct cli_kept *kept = memory ? malloc(sizeof *kept) : NULL;
    if (!kept) {
        free(memory);
        return NULL;
    }
    cli_hold(host);
    *kept = (struct cli_kept){memory, host->kept};
    host->kept = kept;
    cli_let_go(host);
    return memory;
}

char *cli_printf(cli_host *host, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length >= 0 ? cli_keep(host, malloc((size_t)length + 1)) : NULL;
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

roof_status cli_fail(roof_error *error, const char *format, ...) {
    *error = (roof_error){.status = ROOF_ERROR_IO};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return error->status;
}

roof_status cli_open(void *context, const char *path, roof_input **input, roof_error *error) {
    (void)context;
    return strcmp(path, "-") == 0 ? roof_input_from_stream("standard input", stdin, input, error)
                                  : roof_input_open(path, input, error);
}

static roof_file_kind look(void *context, const char *path, roof_file_id *id) {
    struct stat facts;
    (void)context;
    if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &facts) : stat(path, &facts)) != 0)
        return ROOF_FILE_ABSENT;
    *id = (roof_file_id){facts.st_dev, facts.st_ino};
    if (S_ISREG(facts.st_mode))
        return ROOF_FILE_REGULAR;
    return S_ISDIR(facts.st_mode) ? ROOF_FILE_FOLDER : ROOF_FILE_OTHER;
}

const char *cli_full_path(void *context, const char *path) {
    return cli_keep(context, realpath(path, NULL));
}

static roof_status draw_bits(void *context, uint64_t *bits, roof_error *error) {
    (void)context;
    FILE *source = fopen("/dev/urandom", "rbe");
    bool drawn = source && fread(bits, sizeof *bits, 1, source) == 1;
    if (source)
        fclose(source);
    return drawn ? ROOF_OK
                 : cli_fail(error, "cannot draw a seed from /dev/urandom; give one with --seed");
}

roof_host cli_host_open(cli_host *host) {
    *host = (cli_host){0};
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&host->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);

    roof_host calls = roof_host_init();
    calls.context = host;
    calls.device = getenv("ROOFCALC_DEVICE");
    calls.device_path = getenv("ROOFCALC_DEVICE_PATH");
    calls.open = cli_open;
    calls.look = look;
    calls.full_path = cli_full_path;
    calls.write = cli_write;
    calls.has_tool = cli_has_tool;
    calls.scratch = cli_scratch;
    calls.run_tool = cli_run_tool;
    calls.run_program = cli_run_program;
    calls.read_program = cli_read_program;
    calls.run_jobs = cli_run_jobs;
    calls.random = draw_bits;
    return calls;
}

void cli_host_close(cli_host *host) {
    cli_remove_scratch(host);
    cli_unwatch_signals(host);
    while (host->kept) {
        struct cli_kept *kept = host->kept;
        host->kept = kept->next;
        free(kept->memory);
        free(kept);
    }
    pthread_mutex_destroy(&host->lock);
}

/* roofcalc: roof_command() with a terminal. */
#include "host/host.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum { ANSWERED = 0, UNMET = 1, REFUSED = 2 };

/* Work that is over within the first of these shows no progress. */
static const double QUIET_SECONDS = 0.7, REDRAW_SECONDS = 0.1;

typedef struct terminal {
    cli_host host; /* first, so that one context serves both */
    double next_drawing;
    bool shows_progress;
} terminal;

static bool is_capable(int descriptor) {
    const char *kind = getenv("TERM");
    return isatty(descriptor) && !(kind && strcmp(kind, "dumb") == 0);
}

static void clear_progress(terminal *screen) {
    if (screen->shows_progress)
        fputs("\r\033[K", stderr);
    screen->shows_progress = false;
}

static int32_t show_progress(void *context, const char *task, double share) {
    terminal *screen = context;
    cli_hold(context);
    if (cli_seconds() >= screen->next_drawing) {
        screen->next_drawing = cli_seconds() + REDRAW_SECONDS;
        screen->shows_progress = true;
        if (isnan(share))
            fprintf(stderr, "\r%s...\033[K", task);
        else
            fprintf(stderr, "\r%s: %.0f%%\033[K", task, 100 * share);
    }
    cli_let_go(context);
    return 0;
}

static void tell(void *context, const char *line) {
    clear_progress(context);
    fprintf(stderr, "roofcalc: %s\n", line);
}

static roof_status print(void *context, const char *text, roof_error *error) {
    clear_progress(context);
    if (fputs(text, stdout) == EOF || fflush(stdout) != 0)
        return cli_fail(error, "cannot write to standard output: %s", strerror(errno));
    return ROOF_OK;
}

static roof_status open_or_prompt(void *context, const char *path, roof_input **input,
                                  roof_error *error) {
    if (strcmp(path, "-") == 0 && isatty(STDIN_FILENO))
        tell(context, "paste the text, then press Ctrl-D");
    return cli_open(context, path, input, error);
}

int main(int argc, char **argv) {
    /* A closed pipe or a file size limit then fails a write, which is reported and cleaned up. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    /* The answer goes in one write, so a reader of its first lines cannot leave halfway through. */
    setvbuf(stdout, NULL, _IONBF, 0);
    terminal screen = {.next_drawing = cli_seconds() + QUIET_SECONDS};
    roof_host host = cli_host_open(&screen.host);
    screen.host.catches_signals = true;
    host.open = open_or_prompt;
    host.print = print;
    host.tell = tell;
    host.progress = is_capable(STDERR_FILENO) ? show_progress : NULL;
    const char *no_color = getenv("NO_COLOR");
    if (is_capable(STDOUT_FILENO) && !(no_color && *no_color))
        host.render_flags = ROOF_RENDER_COLOR;

    roof_report *report = NULL;
    roof_error error;
    const char *const *words = (const char *const *)(void *)argv;
    roof_status status =
        roof_command(&host, words + (argc > 0), (size_t)(argc - (argc > 0)), &report, &error);
    clear_progress(&screen);
    if (status != ROOF_OK && status != ROOF_UNMET)
        tell(&screen, error.message);
    roof_report_free(report);
    cli_host_close(&screen.host);
    return status == ROOF_OK ? ANSWERED : status == ROOF_UNMET ? UNMET : REFUSED;
}

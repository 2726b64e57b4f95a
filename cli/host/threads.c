/* Threads: for jobs, and one that cleans up when a signal stops the program. */
#include "host/host.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

static const int STOP_SIGNALS[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};

/* Without those that are ignored, as under nohup. */
sigset_t cli_stop_signals(void) {
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < sizeof STOP_SIGNALS / sizeof *STOP_SIGNALS; i++) {
        struct sigaction action;
        if (sigaction(STOP_SIGNALS[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&set, STOP_SIGNALS[i]);
    }
    return set;
}

void cli_track_child(cli_host *host, pid_t from, pid_t to) {
    cli_hold(host);
    size_t slot = 0;
    while (slot < CLI_MOST_THREADS && host->children[slot] != from)
        slot++;
    if (slot < CLI_MOST_THREADS)
        host->children[slot] = to;
    cli_let_go(host);
}

/* A child gets a second to remove its own temporary files. */
static void stop_child(pid_t child, int signal_number) {
    enum { WAITS = 100, WAIT_NANOSECONDS = 10000000 };
    kill(child, signal_number);
    for (int i = 0; i < WAITS; i++) {
        if (waitpid(child, NULL, WNOHANG) != 0)
            return;
        nanosleep(&(struct timespec){0, WAIT_NANOSECONDS}, NULL);
    }
    kill(child, SIGKILL);
}

/* A handler could not remove a folder safely, so this thread waits for the signal instead. It keeps
 * the lock, so that nothing new is started or written. */
static void *watch(void *context) {
    cli_host *host = context;
    int signal_number = 0;
    sigwait(&host->watched, &signal_number);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    cli_hold(host);
    for (size_t i = 0; i < CLI_MOST_THREADS; i++)
        if (host->children[i])
            stop_child(host->children[i], signal_number);
    cli_remove_scratch(host);
    pthread_sigmask(SIG_UNBLOCK, &host->watched, NULL);
    raise(signal_number);
    return NULL;
}

void cli_watch_signals(cli_host *host) {
    if (!host->catches_signals)
        return;
    host->catches_signals = false;
    host->watched = cli_stop_signals();
    pthread_sigmask(SIG_BLOCK, &host->watched, NULL);
    host->watching = pthread_create(&host->watcher, NULL, watch, host) == 0;
    if (!host->watching)
        pthread_sigmask(SIG_UNBLOCK, &host->watched, NULL);
}

void cli_unwatch_signals(cli_host *host) {
    if (!host->watching)
        return;
    pthread_cancel(host->watcher);
    pthread_join(host->watcher, NULL);
    pthread_sigmask(SIG_UNBLOCK, &host->watched, NULL);
}

typedef struct queue {
    roof_job *job;
    void *state;
    size_t count;
    atomic_size_t next;
} queue;

static void *work(void *context) {
    queue *jobs = context;
    for (size_t i; (i = atomic_fetch_add(&jobs->next, 1)) < jobs->count;)
        jobs->job(jobs->state, i);
    return NULL;
}

void cli_run_jobs(void *context, roof_job *job, void *state, size_t count) {
    cli_watch_signals(context);
    queue jobs = {job, state, count};
    atomic_init(&jobs.next, 0);
    pthread_t threads[CLI_MOST_THREADS];
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    size_t started = 0;
    /* This thread is one of the workers, so the jobs are done even if no other starts. */
    while (started + 1 < count && started + 1 < CLI_MOST_THREADS && (long)started + 1 < cores &&
           pthread_create(&threads[started], NULL, work, &jobs) == 0)
        started++;
    work(&jobs);
    while (started)
        pthread_join(threads[--started], NULL);
}

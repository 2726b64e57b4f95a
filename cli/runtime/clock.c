/* The simulated clock. It runs with the real one between CUDA calls, and each call sets it. The
 * program's own timers read it too, so that they show what they would on the GPU. */
#include "runtime.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static const int64_t SECOND = 1000000000;
/* A shorter spell between two calls cannot hold another process's turn on the processor. */
static const int64_t LONG_SPELL = 20000;

static _Atomic int64_t origin; /* the real time less the simulated */
static _Atomic int64_t latest; /* the simulated time that was last given out */
static _Atomic bool stopped;
static int64_t started_at, waited_before;
static const int *starter; /* a thread's own `schedule_file`, which tells threads apart */
static _Thread_local int schedule_file;

static int real_clock(clockid_t which, struct timespec *time) {
    static int (*next)(clockid_t, struct timespec *);
    if (!next)
        *(void **)&next = dlsym(RTLD_NEXT, "clock_gettime");
    return next(which, time);
}

static int64_t nanoseconds(struct timespec time) {
    return time.tv_sec * SECOND + time.tv_nsec;
}

static int64_t real_time(void) {
    struct timespec time;
    real_clock(CLOCK_MONOTONIC, &time);
    int64_t none = 0;
    atomic_compare_exchange_strong(&origin, &none, nanoseconds(time));
    return nanoseconds(time);
}

/* The simulated time never runs backwards. */
static int64_t give_out(int64_t time) {
    int64_t before = latest;
    while (time > before && !atomic_compare_exchange_weak(&latest, &before, time))
        continue;
    return time > before ? time : before;
}

/* How long this thread has been ready to run while others had the processor; 0 if not known. */
static int64_t time_in_queue(void) {
    char text[96], *second;
    if (schedule_file == 0)
        schedule_file = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    ssize_t length = schedule_file > 0 ? pread(schedule_file, text, sizeof text - 1, 0) : 0;
    text[length > 0 ? length : 0] = '\0';
    second = strchr(text, ' ');
    return second ? strtoll(second, NULL, 10) : 0;
}

int64_t stop_clock(void) {
    int64_t real = real_time();
    stopped = true;
    /* Waiting for a busy machine is not the program's own time. */
    if (starter == &schedule_file && real - started_at > LONG_SPELL)
        real -= time_in_queue() - waited_before;
    return give_out(real - origin);
}

void start_clock(int64_t time) {
    waited_before = time_in_queue();
    starter = &schedule_file;
    time = give_out(time);
    started_at = real_time();
    origin = started_at - time;
    stopped = false;
}

static int64_t simulated_time(int64_t real) {
    return stopped ? latest : give_out(real - origin);
}

static bool is_wall_clock(clockid_t which) {
    return which == CLOCK_REALTIME || which == CLOCK_MONOTONIC || which == CLOCK_MONOTONIC_RAW ||
           which == CLOCK_BOOTTIME;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved.
 */

/* Each clock goes on from its reading at the simulated time 0. */
EXPORTED int clock_gettime(clockid_t which, struct timespec *time) {
    static _Atomic int64_t zeros[CLOCK_BOOTTIME + 1], first_origin;
    if (!is_wall_clock(which))
        return real_clock(which, time);
    int64_t real = real_time(), simulated = simulated_time(real), none = 0;
    atomic_compare_exchange_strong(&first_origin, &none, real - simulated);
    if (!zeros[which] && real_clock(which, time) == 0)
        zeros[which] = nanoseconds(*time) - (real - first_origin);
    simulated += zeros[which];
    *time = (struct timespec){simulated / SECOND, simulated % SECOND};
    return 0;
}

EXPORTED int gettimeofday(struct timeval *restrict time, void *restrict zone) {
    struct timespec exact;
    (void)zone;
    clock_gettime(CLOCK_REALTIME, &exact);
    *time = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
    return 0;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* CUDA spins while it waits, so a program's processor time keeps up with the wall clock. */
EXPORTED clock_t clock(void) {
    return simulated_time(real_time()) / (SECOND / CLOCKS_PER_SEC);
}

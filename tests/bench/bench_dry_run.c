/* The wait for a dry run of many launches, and its memory, with the program built beforehand. */
#include "bench/bench.h"

#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>

extern char **environ;

static bool build(char *program) {
    char words[][32] = {"nvcc", "-arch=sm_90", "-cudart=shared", "tests/bench/launches.cu", "-o"};
    char *argv[] = {words[0], words[1], words[2], words[3], words[4], program, NULL};
    pid_t child;
    int status;
    return posix_spawnp(&child, argv[0], NULL, NULL, argv, environ) == 0 &&
           waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv) {
    char program[4096];
    bench_check(argc == 2, "usage: bench_dry_run ROOFCALC");
    snprintf(program, sizeof program, "%s.program", argv[0]);
    if (!build(program)) {
        bench_skip("dry_run", "nvcc cannot build its program");
        return 0;
    }
    const char *like[] = {argv[1], "dry-run", "-d", "h100", program, NULL};
    const char *unlike[] = {argv[1], "dry-run", "-d", "h100", program, "--", "unlike", NULL};
    bench_cost cost = bench_process(like, 2);
    bench_row("dry_run_like_launches", cost.ns, 2e9, 1);
    bench_row("dry_run_unlike_launches", bench_process(unlike, 2).ns, 2e9, 1);
    bench_row("dry_run_bytes", cost.peak_bytes, 200e6, 1);
    return bench_status();
}

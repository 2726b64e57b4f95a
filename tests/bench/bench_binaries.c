/* `roofcalc occupancy` against `cuobjdump -res-usage`, on two of the toolkit's libraries of over
 * 100 MB: cuRAND, whose code is stored plainly, and cuSPARSE, whose code is compressed. */
#include "bench/bench.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { PATH_SIZE = 512 };

static bool find_library(const char *name, char path[PATH_SIZE]) {
    const char *home = getenv("CUDA_HOME");
    snprintf(path, PATH_SIZE, "%s/lib64/%s.so*", home ? home : "/usr/local/cuda", name);
    glob_t found;
    if (glob(path, 0, NULL, &found) != 0)
        return false;
    snprintf(path, PATH_SIZE, "%s", found.gl_pathv[0]);
    globfree(&found);
    return true;
}

/* Both sides must list the same number of kernels; tests/test_binaries.py compares their figures.
 */
static void check_counts(const char *roofcalc, const char *path) {
    static const char script[] =
        "test $(\"$1\" occupancy \"$2\" --format csv | tail -n +2 | wc -l) -eq "
        "$(cuobjdump -res-usage \"$2\" | grep -c 'CONSTANT.0')";
    bench_process((const char *[]){"sh", "-c", script, "sh", roofcalc, path, NULL}, 1);
}

static void race(const char *roofcalc, const char *name, const char *library, int runs,
                 double least_ratio) {
    char path[PATH_SIZE], row[64];
    /* NOLINTNEXTLINE(cert-env33-c) */
    if (!find_library(library, path) || system("command -v cuobjdump >/dev/null") != 0) {
        bench_skip(name, "it needs cuobjdump on the PATH, and the libraries under CUDA_HOME");
        return;
    }
    check_counts(roofcalc, path);
    bench_cost ours = bench_process((const char *[]){roofcalc, "occupancy", path, NULL}, runs);
    bench_cost peer = bench_process((const char *[]){"cuobjdump", "-res-usage", path, NULL}, runs);
    bench_row(name, ours.ns, peer.ns, least_ratio);
    snprintf(row, sizeof row, "%s_bytes", name);
    bench_row(row, ours.peak_bytes, peer.peak_bytes, 5);
}

int main(int argc, char **argv) {
    bench_check(argc == 2, "the path of roofcalc is the argument");
    race(argv[1], "binary_plain", "libcurand", 20, 5);
    /* Both sides must unpack 1 GB with zstd, which is most of what either takes. */
    race(argv[1], "binary_compressed", "libcusparse", 3, 1);
    return bench_status();
}

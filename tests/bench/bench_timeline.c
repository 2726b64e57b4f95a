/* Whole runs of `roofcalc timeline` on generated exports, and `nsys stats` on the same file. */
#include "bench/bench.h"
#include "support/timeline_fixture.h"

#include <unistd.h>

enum { PATH_SIZE = 512, EVENTS_PER_STEP = 20, KERNELS_PER_STEP = 8, KERNEL_NS = 5000 };

/* Of its default reports, those that have anything to read in this file. */
static const char *const peer_reports[] = {"cuda_api_sum", "cuda_gpu_kern_sum",
                                           "cuda_gpu_mem_time_sum", "cuda_gpu_mem_size_sum",
                                           "nvtx_sum"};
static char folder[PATH_SIZE / 2], export_path[PATH_SIZE];

static void peer_path(char *path, const char *report) {
    snprintf(path, PATH_SIZE, "%s/peer_%s.csv", folder, report);
}

static void remove_folder(void) {
    char path[PATH_SIZE];
    for (size_t i = 0; i < RF_COUNT(peer_reports); i++) {
        peer_path(path, peer_reports[i]);
        remove(path);
    }
    remove(export_path);
    rmdir(folder);
}

/* A step of 100 us is a copy, eight of 200 kernels on two streams, their nine calls, a synchronise
 * and an NVTX range. Two threads take the steps in turn. */
static const char fill[] =
    "CREATE TABLE META_DATA_EXPORT (name, value);"
    "INSERT INTO META_DATA_EXPORT VALUES ('EXPORT_SCHEMA_VERSION', '3.20.3'),"
    " ('EXPORT_SCHEMA_VERSION_MAJOR', '3'), ('EXPORT_SCHEMA_VERSION_MINOR', '20'),"
    " ('EXPORT_SCHEMA_VERSION_MICRO', '3');"
    "CREATE TABLE ENUM_CUDA_MEMCPY_OPER (id INTEGER PRIMARY KEY, name, label);"
    "INSERT INTO ENUM_CUDA_MEMCPY_OPER VALUES (1, 'CUDA_MEMCPY_KIND_HTOD', 'Host-to-Device');"
    "CREATE TEMP VIEW steps AS WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s"
    " LIMIT %d) SELECT i, i * 100000 AS t, (7 << 24) + 70 + i %% 2 AS thread FROM s;"
    "CREATE TEMP TABLE slots AS WITH RECURSIVE s(j) AS (SELECT 0 UNION ALL SELECT j + 1 FROM s"
    " LIMIT 10) SELECT j FROM s;"
    "INSERT INTO StringIds SELECT 100 + i, 'void net::layer_' || i || '<float>(float *, int)'"
    " FROM steps LIMIT 200;"
    "INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME SELECT t + j * 9000, t + j * 9000 + 6000, thread,"
    " i * 10 + j, CASE j WHEN 0 THEN 2 WHEN 9 THEN 5 ELSE 1 END FROM steps CROSS JOIN slots;"
    "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, streamId, correlationId,"
    " globalPid, demangledName, gridX, blockX, registersPerThread, dynamicSharedMemory)"
    " SELECT t + j * 9000 + 7000, t + j * 9000 + 7000 + %d, 0, 13 + j %% 2, i * 10 + j, 7 << 24,"
    " 101 + (i * 8 + j) %% 200, 1024 + i %% 3, 256, 32, 0"
    " FROM steps CROSS JOIN slots WHERE j BETWEEN 1 AND 8;"
    "INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY"
    " SELECT t + 7000, t + 17000, 0, 15, i * 10, 7 << 24, 500000, 1, 1, 2 FROM steps;"
    "INSERT INTO NVTX_EVENTS (start, end, globalTid, text)"
    " SELECT t, t + 99000, thread, 'step' FROM steps;";

static void generate(int events) {
    char sql[sizeof fill + 32];
    remove(export_path);
    sqlite3 *database = fixture_open(export_path, 4096);
    snprintf(sql, sizeof sql, fill, events / EVENTS_PER_STEP, KERNEL_NS);
    fixture_run(database, sql);
    sqlite3_close(database);
}

/* The run fails unless the kernels' time comes out right. */
static bench_cost run_ours(const char *roofcalc, const char *path, int events, int runs) {
    double expected = (double)events / EVENTS_PER_STEP * KERNELS_PER_STEP * KERNEL_NS;
    char least[64], most[64];
    snprintf(least, sizeof least, "kernel_time>%.0fns", expected - KERNEL_NS / 2.0);
    snprintf(most, sizeof most, "kernel_time<%.0fns", expected + KERNEL_NS / 2.0);
    const char *argv[] = {roofcalc, "timeline", path, "--require", least, "--require", most, NULL};
    return bench_process(argv, runs);
}

static bool nsys_on_path(void) {
    const char *path = getenv("PATH");
    rf_str rest = rf_str_of(path ? path : ""), directory;
    char program[PATH_SIZE];
    while (rf_str_split(&rest, ':', &directory)) {
        snprintf(program, sizeof program, "%.*s/nsys", RF_STR_ARGS(directory));
        if (access(program, X_OK) == 0)
            return true;
    }
    return false;
}

static void compare_with_nsys(const char *roofcalc, int events, double ours) {
    if (!nsys_on_path()) {
        bench_skip("timeline_1m_nsys_stats", "nsys is not on the PATH");
        return;
    }
    char prefix[PATH_SIZE], reports[PATH_SIZE], kernels[PATH_SIZE];
    snprintf(prefix, sizeof prefix, "%s/peer", folder);
    snprintf(reports, sizeof reports, "%s,%s,%s,%s,%s", peer_reports[0], peer_reports[1],
             peer_reports[2], peer_reports[3], peer_reports[4]);
    const char *argv[] = {"nsys",     "stats", "--report",          reports, "--format",  "csv",
                          "--output", prefix,  "--force-overwrite", "true",  export_path, NULL};
    double peer = bench_process(argv, 2).ns;
    peer_path(kernels, peer_reports[1]);
    run_ours(roofcalc, kernels, events, 1);
    bench_row("timeline_1m_nsys_stats", ours, peer, 3);
}

/* Every launch is of a kernel with a name of its own. */
static void generate_distinct(int kernels) {
    static const char distinct[] =
        "CREATE TEMP VIEW steps AS WITH RECURSIVE s(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM s"
        " LIMIT %d) SELECT i FROM s;"
        "INSERT INTO StringIds SELECT 100 + i, 'void net::layer_' || i || '<float>(float *, int)' "
        "FROM steps;"
        "INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL (start, end, streamId, demangledName, gridX, "
        "blockX)"
        " SELECT i * 9000, i * 9000 + %d, 13, 100 + i, 1024, 256 FROM steps;";
    char sql[sizeof distinct + 32];
    remove(export_path);
    sqlite3 *database = fixture_open(export_path, 4096);
    snprintf(sql, sizeof sql, distinct, kernels, KERNEL_NS);
    fixture_run(database, sql);
    sqlite3_close(database);
}

int main(int argc, char **argv) {
    enum { MILLION = 1000000 };
    const char *temporary = getenv("TMPDIR");
    bench_check(argc == 2, "usage: bench_timeline ROOFCALC");
    snprintf(folder, sizeof folder, "%s/roof-bench-XXXXXX", temporary ? temporary : "/tmp");
    bench_check(mkdtemp(folder) != NULL, "making a temporary folder");
    snprintf(export_path, sizeof export_path, "%s/run.sqlite", folder);
    atexit(remove_folder);

    generate(MILLION);
    bench_cost million = run_ours(argv[1], export_path, MILLION, 3);
    bench_row("timeline_1m", million.ns, 3e9, 1);
    bench_row("timeline_1m_bytes", million.peak_bytes, 200e6, 1);
    compare_with_nsys(argv[1], MILLION, million.ns);

    generate_distinct(MILLION);
    bench_row(
        "timeline_1m_kernels_bytes",
        run_ours(argv[1], export_path, MILLION / KERNELS_PER_STEP * EVENTS_PER_STEP, 1).peak_bytes,
        500e6, 1);

    generate(10 * MILLION);
    bench_row("timeline_10m", run_ours(argv[1], export_path, 10 * MILLION, 3).ns, 12 * million.ns,
              1);
    return bench_status();
}

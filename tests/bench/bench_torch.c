/* Whole runs of `roofcalc timeline` on PyTorch traces of 100 MB and 1 GB. They are the steps of a
 * recorded trace, repeated with later times and new correlations. */
#include "base/str.h"
#include "bench/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

enum { PATH_SIZE = 512, SAMPLE_SIZE = 1 << 20, LAP_MICROSECONDS = 50000, LAP_CORRELATIONS = 1000 };

static const char SAMPLE[] = "examples/timeline/head.json.gz";
static const double SAMPLE_FLOPS = 3 * 3 * 2.0 * 4096 * 2048 * 32001;
static const double LEAST_RATE = 100e6; /* bytes of JSON a second */

static char path[PATH_SIZE], sample[SAMPLE_SIZE];

static void remove_trace(void) {
    remove(path);
}

static void write_lap(gzFile file, const char *text, const char *end, long long lap) {
    while (text < end) {
        const char *quote = memchr(text, '"', (size_t)(end - text));
        const char *next = quote ? quote + 1 : end;
        rf_str rest = {next, (size_t)(end - next)};
        long long step = rf_str_take(&rest, "ts\": ")            ? LAP_MICROSECONDS
                         : rf_str_take(&rest, "correlation\": ") ? LAP_CORRELATIONS
                                                                 : 0;
        gzwrite(file, text, (unsigned)(rest.data - text));
        text = rest.data;
        if (step) {
            char *after = NULL;
            gzprintf(file, "%lld", strtoll(text, &after, 10) + lap * step);
            text = after;
        }
    }
}

/* Returns the number of laps, and stores the size of the JSON. */
static int generate(double size, bool packed, double *written) {
    static const char OPENING[] = "\"traceEvents\": [";
    const char *events = strstr(sample, OPENING) + strlen(OPENING), *end = strrchr(sample, ']');
    gzFile file = gzopen(path, packed ? "wb6" : "wbT");
    bench_check(file != NULL, "writing a trace");
    gzbuffer(file, SAMPLE_SIZE);
    gzwrite(file, sample, (unsigned)(events - sample));
    int laps = 0;
    for (; (double)gztell(file) < size; laps++) {
        gzputs(file, laps ? "," : "");
        write_lap(file, events, end, laps);
    }
    gzputs(file, end);
    *written = (double)gztell(file);
    bench_check(gzclose(file) == Z_OK, "writing a trace");
    return laps;
}

/* The run fails unless the FLOPs come out right. */
static bench_cost measure(const char *roofcalc, double size, bool packed, double *written) {
    double flops = generate(size, packed, written) * SAMPLE_FLOPS;
    char least[64], most[64];
    snprintf(least, sizeof least, "matrix_flops>%.0f", flops - SAMPLE_FLOPS / 100);
    snprintf(most, sizeof most, "matrix_flops<%.0f", flops + SAMPLE_FLOPS / 100);
    const char *argv[] = {roofcalc, "timeline", path, "--require", least, "--require", most, NULL};
    return bench_process(argv, 2);
}

int main(int argc, char **argv) {
    const char *temporary = getenv("TMPDIR");
    bench_check(argc == 2, "usage: bench_torch ROOFCALC");
    gzFile recorded = gzopen(SAMPLE, "rb");
    bench_check(recorded && gzread(recorded, sample, SAMPLE_SIZE - 1) > 0, SAMPLE);
    gzclose(recorded);
    snprintf(path, sizeof path, "%s/roof-bench-XXXXXX", temporary ? temporary : "/tmp");
    bench_check(close(mkstemp(path)) == 0, "making a temporary file");
    atexit(remove_trace);

    double small_size = 0, size = 0;
    bench_cost small = measure(argv[1], 100e6, false, &small_size);
    bench_row("torch_100mb", small.ns, small_size / LEAST_RATE * 1e9, 1);
    bench_row("torch_100mb_bytes", small.peak_bytes, small_size / 5, 1);
    bench_cost packed = measure(argv[1], 100e6, true, &size);
    bench_row("torch_100mb_gzip", packed.ns, size / LEAST_RATE * 1e9, 1);
    bench_cost large = measure(argv[1], 1e9, false, &size);
    bench_row("torch_1gb", large.ns, 1.2 * small.ns * size / small_size, 1);
    bench_row("torch_1gb_bytes", large.peak_bytes, size / 5, 1);
    return bench_status();
}

/* The wait for a prediction and its memory, as a whole process, over the recorded launches and over
 * launches far larger than any GPU could finish. */
#include "base/csv.h"
#include "bench/bench.h"
#include "input/input.h"

#include <stdlib.h>

enum { MOST_LAUNCHES = 256, TEXT = 256 };

static double waits[MOST_LAUNCHES];
static size_t launches;
static double peak_bytes;

/* The first columns of each table, in order. */
enum { PTX, CASE, KERNEL, GRID, BLOCK, DYNAMIC_SHARED, ARGS, REGISTERS, COLUMNS };

static double run(const char *roofcalc, const char *const cells[COLUMNS]) {
    char path[2 * TEXT];
    snprintf(path, sizeof path, "tests/data/predict/%s", cells[PTX]);
    const char *argv[] = {roofcalc,
                          "predict",
                          path,
                          "-d",
                          "h100",
                          "--kernel",
                          cells[KERNEL],
                          "--grid",
                          cells[GRID],
                          "--block",
                          cells[BLOCK],
                          "--dynamic-shared",
                          cells[DYNAMIC_SHARED],
                          "--args",
                          cells[ARGS],
                          "--registers",
                          cells[REGISTERS],
                          NULL};
    bench_cost cost = bench_process(argv, 2);
    peak_bytes = fmax(peak_bytes, cost.peak_bytes);
    return cost.ns;
}

static void run_table(const char *roofcalc, const char *path) {
    roof_input *input;
    bench_check(roof_input_open(path, &input, NULL) == ROOF_OK, "reading the launches");
    rf_csv csv = {.rest = input->text, .delimiter = ','};
    for (bool header = rf_csv_next(&csv);
         header && rf_csv_next(&csv) && launches < MOST_LAUNCHES;) {
        char texts[COLUMNS][TEXT];
        const char *cells[COLUMNS];
        for (size_t i = 0; i < COLUMNS; i++) {
            rf_str cell = rf_csv_cell(&csv, i);
            snprintf(texts[i], TEXT, "%.*s", RF_STR_ARGS(cell));
            cells[i] = texts[i];
        }
        waits[launches++] = run(roofcalc, cells);
    }
    rf_csv_free(&csv);
    roof_input_free(input);
}

static int compare(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

int main(int argc, char **argv) {
    static const char *const huge[][COLUMNS] = {
        {"first.ptx", "", "copy_strided", "2147483647x65535x65535", "1024", "0", "_,_,1,0", "16"},
        {"first.ptx", "", "gemm_naive", "1024x1024", "32x32", "0", "_,_,_,32768", "32"},
        {"first.ptx", "", "gemm_register_tiled", "256x256", "256", "0", "_,_,_,32768", "128"},
        {"first.ptx", "", "nbody", "4194304", "256", "0", "_,_,2^30", "32"},
        {"triton_matmul.ptx", "", "triton_matmul", "256x256", "256", "98304", "_,_,_,32768", "108"},
    };
    bench_check(argc == 2, "usage: bench_predict ROOFCALC");
    setenv("PATH", "", 1); /* so that ptxas is not timed */
    run_table(argv[1], "tests/data/predict/first.csv");
    run_table(argv[1], "tests/data/predict/second.csv");
    run_table(argv[1], "tests/data/predict/third.csv");
    qsort(waits, launches, sizeof *waits, compare);
    bench_row("predict_median", waits[launches / 2], 0.05e9, 1);
    bench_row("predict_longest", waits[launches - 1], 2e9, 1);
    double longest = 0;
    for (size_t i = 0; i < RF_COUNT(huge); i++)
        longest = fmax(longest, run(argv[1], huge[i]));
    bench_row("predict_huge_grid", longest, 2e9, 1);
    bench_row("predict_bytes", peak_bytes, 200e6, 1);
    return bench_status();
}

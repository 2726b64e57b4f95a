/* How fast each form of Nsight Compute's output is read, from its bytes to profiles, and how the
 * whole command grows with the number of launches. */
#include <roof/profile.h>

#include "base/buffer.h"
#include "bench/bench.h"
#include "input/unpack.h"

#include <stdlib.h>
#include <unistd.h>

enum { FEW = 500, MANY = 10 * FEW, RUNS = 5 };
static const double BYTES_PER_NS = 0.1, REPORT_BYTES_PER_NS = 0.2; /* 100 and 200 MB/s */

typedef struct workload {
    rf_buffer text;
    size_t launches;
} workload;

static void read_all(void *context) {
    const workload *work = context;
    roof_input *input = NULL;
    roof_profiles *profiles = NULL;
    roof_input_from_memory("bench", work->text.data, work->text.length, &input, NULL);
    roof_profiles_read((const roof_input *[]){input}, 1, &profiles, NULL);
    bench_check(roof_profiles_count(profiles) == work->launches, "every launch is read");
    bench_check(roof_profiles_fact(profiles, work->launches - 1, "time") > 0, "with its time");
    roof_profiles_free(profiles);
    roof_input_free(input);
}

static void time_reading(const char *name, workload *work) {
    bench_row(name, bench_time(read_all, work, RUNS), (double)work->text.length / BYTES_PER_NS, 1);
    rf_buffer_free(&work->text);
}

/* The details page as CSV: a row for each of the text's, whose columns are two spaces apart. */
static void add_details(rf_buffer *csv, rf_str text, size_t id) {
    for (rf_str line; rf_str_split(&text, '\n', &line);) {
        line = rf_str_trim(line);
        size_t gap = rf_str_find(line, "  ");
        rf_str rest = rf_str_skip(line, gap), unit = {"", 0}, value = {"", 0};
        if (gap == RF_NOT_FOUND || !rf_str_word(&rest, &value))
            continue;
        if (rf_str_trim(rest).length) {
            unit = value;
            rf_str_word(&rest, &value);
        }
        rf_buffer_printf(
            csv,
            "\"%zu\",\"8455\",\"run_kernels\",\"127.0.0.1\",\"transpose_tiled\",\"1\",\"7\","
            "\"(32, 8, 1)\",\"(256, 256, 1)\",\"0\",\"9.0\",\"GPU Speed Of Light "
            "Throughput\",\"%.*s\",\"%.*s\",\"%.*s\",\n",
            id, RF_STR_ARGS(rf_str_head(line, gap)), RF_STR_ARGS(unit), RF_STR_ARGS(value));
    }
}

/* The raw page as CSV. `ncu --set full` has some 2,000 columns, and few of them are of use. */
static void add_raw(rf_buffer *csv, rf_str table, size_t launches) {
    enum { OTHER_COLUMNS = 1900 };
    rf_str header, units, row;
    rf_str_split(&table, '\n', &header);
    rf_str_split(&table, '\n', &units);
    rf_str_split(&table, '\n', &row);
    for (size_t i = 0; i < launches + 2; i++) {
        rf_buffer_add(csv, i == 0 ? header : i == 1 ? units : row);
        rf_buffer_repeat(csv, i == 0 ? ",\"lts__other.sum\"" : ",\"12.34567\"", OTHER_COLUMNS);
        rf_buffer_putc(csv, '\n');
    }
}

/* The recording's blocks, over and over. Its sections were removed, which a reader skips at no
 * cost, so it takes longer for each byte than a report as Nsight Compute writes it. */
static void time_report(void) {
    enum { HEADER = 10, COPIES = 100, LAUNCHES = 2 };
    static char bytes[400000];
    roof_input *input = NULL;
    rf_source source;
    rf_stream *stream = NULL;
    size_t size = 0;
    bench_check(roof_input_open("tests/data/diagnose/recorded.ncu-repz", &input, NULL) == ROOF_OK &&
                    rf_source_open(input, &source, NULL) == ROOF_OK &&
                    rf_stream_open(&source, sizeof bytes, &stream, NULL) == ROOF_OK &&
                    rf_stream_read(stream, bytes, sizeof bytes, &size, NULL) == ROOF_OK,
                "the report unpacks");
    rf_stream_close(stream);
    rf_source_close(&source);
    roof_input_free(input);
    workload work = {.launches = (size_t)COPIES * LAUNCHES};
    for (size_t i = 0; i < COPIES; i++)
        rf_buffer_add(&work.text, rf_str_skip((rf_str){bytes, size}, i ? HEADER : 0));
    bench_row("ncu_read_report", bench_time(read_all, &work, RUNS),
              (double)work.text.length / REPORT_BYTES_PER_NS, 1);
    rf_buffer_free(&work.text);
}

static bench_cost run_command(const char *roofcalc, const char *launch, size_t count) {
    char path[] = "/tmp/roof-bench-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    bench_check(file, "a scratch file opens");
    for (size_t i = 0; i < count; i++)
        fputs(launch, file);
    bench_check(fclose(file) == 0, "the scratch file is written");
    bench_cost cost =
        bench_process((const char *[]){roofcalc, "diagnose", path, "--json", NULL}, RUNS);
    unlink(path);
    return cost;
}

int main(int argc, char **argv) {
    roof_input *text = NULL, *raw = NULL;
    roof_input_open("examples/transpose_tiled.ncu.txt", &text, NULL);
    roof_input_open("tests/data/diagnose/h100.raw.csv", &raw, NULL);
    bench_check(argc == 2 && text && raw, "the samples open");

    bench_cost few = run_command(argv[1], text->text.data, FEW);
    bench_cost many = run_command(argv[1], text->text.data, MANY);
    bench_row("diagnose_tenfold", many.ns, 12 * few.ns, 1);
    bench_row("diagnose_tenfold_bytes", many.peak_bytes, 12 * few.peak_bytes, 1);

    workload work = {.launches = FEW};
    rf_buffer_repeat(&work.text, text->text.data, FEW);
    time_reading("ncu_read_text", &work);

    work = (workload){.launches = FEW};
    rf_buffer_puts(&work.text,
                   "ID,Process ID,Process Name,Host Name,Kernel Name,Context,Stream,Block Size,"
                   "Grid Size,Device,CC,Section Name,Metric Name,Metric Unit,Metric Value\n");
    for (size_t i = 0; i < FEW; i++)
        add_details(&work.text, text->text, i);
    time_reading("ncu_read_details_csv", &work);

    work = (workload){.launches = FEW};
    add_raw(&work.text, raw->text, FEW);
    time_reading("ncu_read_raw_csv", &work);

    time_report();
    roof_input_free(text);
    roof_input_free(raw);
    return bench_status();
}

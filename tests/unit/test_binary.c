/* Cubins, fatbins, objects and archives: their kernels, their lines, and what damage does. */
#include "support/support.h"

#include <roof/occupancy.h>

#include "base/buffer.h"
#include "binary/lines.h"
#include "binary/unit.h"
#include "predict/compiled.h"

#include <math.h>

#define DATA "tests/data/binary/"
#define AFTER "examples/compiled/after.fatbin"
#define BEFORE "examples/compiled/before.fatbin"

static rf_buffer bytes_of(const char *path) {
    rf_buffer bytes = {0};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    char chunk[4096];
    for (size_t got; (got = fread(chunk, 1, sizeof chunk, file)) > 0;)
        rf_buffer_add(&bytes, (rf_str){chunk, got});
    fclose(file);
    return bytes;
}

static roof_status describe_unit(const rf_binary_unit *unit, void *context, roof_error *error) {
    rf_buffer_printf(context, "%s", rf_str_contains(unit->ptx, ".target sm_90") ? "ptx" : "-");
    for (size_t i = 0; unit->cubin && i < unit->cubin->kernels.count; i++) {
        const rf_cubin_kernel *k = &unit->cubin->kernels.items[i];
        rf_buffer_printf(context, "; sm_%d %d %d %d %d %g %g", unit->cubin->compute_capability,
                         k->registers, k->static_shared, k->barriers, k->max_threads, k->stack,
                         k->spill_stores);
    }
    return ROOF_OK;
}

static roof_status describe(rf_str bytes, int32_t capability, rf_buffer *text, roof_error *error) {
    rf_source source = rf_source_of("test", bytes);
    return rf_binary_units(&source, capability, describe_unit, text, error);
}

static void check_units(const char *path, int32_t capability, const char *wanted) {
    roof_error error;
    rf_buffer bytes = bytes_of(path), text = {0};
    assert_ok(describe((rf_str){bytes.data, bytes.length}, capability, &text, &error));
    assert_string_equal(rf_buffer_text(&text), wanted);
    rf_buffer_free(&text);
    rf_buffer_free(&bytes);
}

/* The figures are those of ptxas -v and cuobjdump -res-usage. */
static void kernels_have_the_compilers_figures(void **state) {
    check_units(AFTER, 90,
                "ptx; sm_90 40 0 0 512 48 88; sm_90 16 40960 1 128 0 0; sm_90 8 0 0 -1 0 0");
    check_units(BEFORE, 90,
                "ptx; sm_90 14 0 0 512 0 0; sm_90 14 16384 1 128 0 0; sm_90 8 0 0 -1 0 0");
    /* The reserved 1 KiB is in the file only once it is linked, and recursion has no bound. */
    check_units(DATA "calls.o", 90, "-; sm_90 10 2048 4 64 0 0; sm_90 24 0 0 -1 0 0");
    check_units(DATA "linked.cubin", 90, "-; sm_90 10 2048 4 64 0 0; sm_90 24 0 0 -1 nan 0");
}

static void a_gpu_gets_the_code_that_it_can_run(void **state) {
    check_units(AFTER, 89,
                "ptx; sm_86 40 0 0 512 48 92; sm_86 10 40960 1 128 0 0; sm_86 8 0 0 -1 0 0");
    check_units(AFTER, 80, "ptx");
    check_units(AFTER, 120, "ptx");
    const rf_image images[] = {{RF_IMAGE_CUBIN, 90},       {RF_IMAGE_CUBIN, 90, 'a'},
                               {RF_IMAGE_CUBIN, 100, 'f'}, {RF_IMAGE_CUBIN, 120, 'a'},
                               {RF_IMAGE_PTX, 80},         {RF_IMAGE_PTX, 100, 'f'}};
    assert_int_equal(rf_image_for(images, RF_COUNT(images), RF_IMAGE_CUBIN, 90), 1);
    assert_int_equal(rf_image_for(images, RF_COUNT(images), RF_IMAGE_CUBIN, 103), 2);
    assert_int_equal(rf_image_for(images, RF_COUNT(images), RF_IMAGE_CUBIN, 121), RF_NOT_FOUND);
    assert_int_equal(rf_image_for(images, RF_COUNT(images), RF_IMAGE_PTX, 103), 5);
    assert_int_equal(rf_image_for(images, RF_COUNT(images), RF_IMAGE_PTX, 120), 4);
}

/* The lines are those of nvdisasm -g. */
static void instructions_have_their_source_lines(void **state) {
    static const struct {
        const char *function;
        uint64_t offset;
        uint32_t line;
    } ROWS[] = {{"_Z7reversePf", 0, 9},     {"_Z7reversePf", 0x70, 11},
                {"_Z7reversePf", 0xd0, 12}, {"_Z7reversePf", 0x100, 14},
                {"_Z7recursePi", 0x30, 6},  {"_Z7recursePi", 0x120, 2}};
    roof_error error;
    rf_buffer bytes = bytes_of(DATA "calls.cubin");
    rf_line_table table = {0};
    assert_ok(rf_line_table_read((rf_str){bytes.data, bytes.length}, "test", &table, &error));
    rf_buffer_free(&bytes);
    for (size_t i = 0; i < RF_COUNT(ROWS); i++) {
        const rf_line_row *row =
            rf_line_table_find(&table, rf_str_of(ROWS[i].function), ROWS[i].offset);
        assert_non_null(row);
        assert_string_equal(row->file, "/src/calls.cu");
        assert_int_equal(row->line, ROWS[i].line);
    }
    assert_null(rf_line_table_find(&table, rf_str_of("_Z7reversePf"), 0x10000));
    assert_null(rf_line_table_find(&table, rf_str_of("other"), 0));
    rf_line_table_free(&table);
}

static const char *const SAMPLES[] = {AFTER, BEFORE, DATA "calls.o", DATA "calls.cubin"};

static void a_cut_file_is_refused_or_read_whole(void **state) {
    for (size_t s = 0; s < RF_COUNT(SAMPLES); s++) {
        roof_error error;
        rf_buffer bytes = bytes_of(SAMPLES[s]), whole = {0};
        assert_ok(describe((rf_str){bytes.data, bytes.length}, 90, &whole, &error));
        for (size_t length = 4; length < bytes.length; length += 7) {
            rf_buffer text = {0};
            if (describe((rf_str){bytes.data, length}, 90, &text, &error) == ROOF_OK)
                assert_string_equal(text.data, whole.data);
            else
                assert_contains(error.message, "damaged");
            rf_buffer_free(&text);
        }
        rf_buffer_free(&whole);
        rf_buffer_free(&bytes);
    }
}

static void check_damage(const char *path, size_t offset, uint64_t value, size_t width,
                         const char *words) {
    roof_error error;
    rf_buffer bytes = bytes_of(path), text = {0};
    for (size_t i = 0; i < width && bytes.data; i++)
        bytes.data[offset + i] = (char)(value >> 8 * i);
    assert_refused(describe((rf_str){bytes.data, bytes.length}, 86, &text, &error), words);
    rf_buffer_free(&text);
    rf_buffer_free(&bytes);
}

static void damage_has_one_clear_message(void **state) {
    enum { FIRST_IMAGE = 16 };
    check_damage(AFTER, 8, UINT64_MAX, 8, "cut off or damaged");
    check_damage(AFTER, FIRST_IMAGE + 4, 0, 4, "an entry of its fatbin cannot be read");
    check_damage(AFTER, FIRST_IMAGE + 56, 1ULL << 40, 8, "limit of 512 MiB");
    check_damage(AFTER, FIRST_IMAGE + 56, 100, 8, "cannot be unpacked");
    check_damage(BEFORE, FIRST_IMAGE + 56, 100, 8, "cannot be unpacked");
    check_damage(DATA "calls.o", 4, 1, 1, "only 64-bit");
    check_damage(DATA "calls.o", 40, 0, 8, "no section table");
    check_damage(DATA "calls.o", 62, 999, 2, "no names");
}

static void only_embedded_ptx_can_be_predicted(void **state) {
    roof_error error;
    roof_input *binary = input_from(AFTER), *bare = input_from(DATA "calls.cubin"), *ptx = NULL;
    assert_ok(rf_binary_ptx(binary, 90, "no_such_kernel", &ptx, &error));
    assert_string_equal(roof_input_kind(ptx), "ptx");
    assert_string_equal(roof_input_name(ptx), AFTER);
    roof_input_free(ptx);
    assert_refused(rf_binary_ptx(bare, 90, NULL, &ptx, &error), "no PTX");
    roof_input_free(binary);
    roof_input_free(bare);
}

static void unlinked_code_beside_linked_is_visited_for_its_ptx(void **state) {
    /* calls.o, with a section renamed so that it seems to have linked code too. */
    roof_error error;
    rf_buffer bytes = bytes_of(DATA "calls.o"), text = {0};
    rf_source source = rf_source_of("test", (rf_str){bytes.data, bytes.length});
    rf_elf elf;
    assert_ok(rf_elf_open(&source, &elf, &error));
    size_t name = rf_elf_section(&elf, rf_elf_find(&elf, ".note.GNU-stack")).name; /* empty */
    if (bytes.data)
        memcpy(bytes.data + (elf.section_names.data - source.data) + name, ".nv_fatbin",
               sizeof ".nv_fatbin");
    rf_elf_close(&elf);
    assert_ok(describe((rf_str){bytes.data, bytes.length}, 90, &text, &error));
    assert_string_equal(rf_buffer_text(&text), "-"); /* visited, but its cubin does not run */
    rf_buffer_free(&text);
    rf_buffer_free(&bytes);
}

static roof_status compare(const void *context, roof_report **report, roof_error *error) {
    const roof_input *const *inputs = context;
    roof_occupancy_query query = roof_occupancy_query_init();
    query.inputs = inputs;
    query.input_count = 1;
    query.baseline = inputs[1];
    return roof_occupancy_report(NULL, 0, &query, report, error);
}

static void a_baseline_shows_what_got_worse_robustly(void **state) {
    roof_error error;
    roof_report *report;
    roof_input *inputs[] = {input_from(AFTER), input_from(BEFORE), input_from(AFTER)};
    assert_ok(compare(inputs, &report, &error));
    assert_string_equal(text_at(report, "0.name"), "histogram");
    assert_string_equal(text_at(report, "0.changes.0"), "lower-occupancy");
    assert_near(number_at(report, "0.baseline.static_shared"), 16384, 0);
    assert_string_equal(text_at(report, "3.changes.0"), "began-to-spill");
    assert_int_equal(roof_report_require(report, "regressed=false", 0, &error), ROOF_UNMET);
    assert_contains(error.message, "4 of 6");
    roof_report_free(report);
    assert_ok(compare(inputs + 1, &report, &error));
    assert_string_equal(text_at(report, "0.changes.0"), "higher-occupancy");
    assert_ok(roof_report_require(report, "regressed=false", 0, &error));
    roof_report_free(report);
    assert_robust(compare, inputs);
    for (size_t i = 0; i < RF_COUNT(inputs); i++)
        roof_input_free(inputs[i]);
}

static void reading_from_disk_is_robust(void **state) {
    roof_input *inputs[] = {input_from(DATA "linked.cubin"), NULL};
    assert_robust(compare, inputs);
    roof_input_free(inputs[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kernels_have_the_compilers_figures),
        cmocka_unit_test(a_gpu_gets_the_code_that_it_can_run),
        cmocka_unit_test(instructions_have_their_source_lines),
        cmocka_unit_test(a_cut_file_is_refused_or_read_whole),
        cmocka_unit_test(damage_has_one_clear_message),
        cmocka_unit_test(only_embedded_ptx_can_be_predicted),
        cmocka_unit_test(unlinked_code_beside_linked_is_visited_for_its_ptx),
        cmocka_unit_test(a_baseline_shows_what_got_worse_robustly),
        cmocka_unit_test(reading_from_disk_is_robust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Reading .ncu-rep files: a recording against what `ncu --import` printed of it, and files built
 * here for the cases that it lacks. */
#include <roof/diagnose.h>

#include "input/unpack.h"
#include "profile/gpus.h"
#include "profile/profile.h"
#include "support/support.h"

#define DATA "tests/data/diagnose/recorded"

static roof_error error;
static roof_profiles *profiles;

static roof_status read_bytes(const char *bytes, size_t size) {
    roof_input *input = NULL;
    roof_profiles_free(profiles);
    profiles = NULL;
    roof_status status = roof_input_from_memory("test", bytes, size, &input, &error);
    if (status == ROOF_OK)
        status = roof_profiles_read((const roof_input *[]){input}, 1, &profiles, &error);
    roof_input_free(input);
    return status;
}

static roof_profiles *read_files(const char *first, const char *second) {
    roof_input *inputs[] = {input_from(first), second ? input_from(second) : NULL};
    roof_profiles *read = NULL;
    assert_ok(roof_profiles_read((const roof_input *[]){inputs[0], inputs[1]}, second ? 2 : 1,
                                 &read, &error));
    roof_input_free(inputs[0]);
    roof_input_free(inputs[1]);
    return read;
}

static void assert_same_lines(const rf_profile *ours, const rf_profile *theirs) {
    assert_int_equal(ours->line_count, theirs->line_count);
    for (size_t i = 0; i < ours->line_count; i++) {
        const rf_source_line *a = &ours->lines[i], *b = &theirs->lines[i];
        assert_int_equal(a->line, b->line);
        assert_string_equal(a->file, b->file);
        assert_string_equal(a->text, b->text);
        assert_true(a->global_sectors == b->global_sectors);
        assert_true(a->shared_wavefronts == b->shared_wavefronts);
        /* The page also lists an inlined function's first instruction under its caller. */
        assert_near(a->samples, b->samples, 0.01);
    }
}

static void agrees_with_the_profilers_own_pages(void **state) {
    (void)state;
    roof_profiles *report = read_files(DATA ".ncu-repz", NULL);
    roof_profiles *pages = read_files(DATA ".raw.csv.gz", DATA ".source.csv.gz");
    assert_int_equal(report->launches.count, 2);
    assert_int_equal(pages->launches.count, 2);
    assert_int_equal(report->ledger.entries.count + pages->ledger.entries.count, 0);
    for (size_t i = 0; i < 2; i++) {
        const rf_profile *ours = &report->launches.items[i], *theirs = &pages->launches.items[i];
        assert_string_equal(ours->kernel, theirs->kernel);
        assert_string_equal(ours->device, theirs->device);
        assert_memory_equal(&ours->grid, &theirs->grid, sizeof ours->grid);
        for (rf_fact fact = 0; fact < RF_FACT_COUNT; fact++) {
            double a = rf_profile_get(ours, fact), b = rf_profile_get(theirs, fact);
            /* The pages round to two decimals. */
            if (isnan(a) != isnan(b) || fabs(a - b) > 1e-3 * b + 1e-4)
                fail_msg("%s is %g, and %g on the pages", rf_facts[fact].key, a, b);
        }
        for (rf_stall stall = 0; stall < RF_STALL_COUNT; stall++)
            assert_true(fabs(ours->stalls[stall] - theirs->stalls[stall]) < 1e-3);
        assert_same_lines(ours, theirs);
    }
    /* 16,384 blocks of 32 warps each read a column in 32 wavefronts, in an inlined function. */
    assert_int_equal(report->launches.items[0].lines[0].line, 3);
    assert_true(report->launches.items[0].lines[0].shared_wavefronts == 16384 * 32 * 32);
    roof_profiles_free(report);
    roof_profiles_free(pages);
}

static void tells_of_its_gpu(void **state) {
    (void)state;
    roof_input *input = input_from(DATA ".ncu-repz");
    rf_device_facts gpus[2];
    rf_arena arena = {0};
    size_t count = 0;
    assert_ok(rf_ncu_gpus(input, gpus, 2, &count, &arena, &error));
    assert_int_equal(count, 1);
    assert_string_equal(gpus[0].name.data, "NVIDIA H100 80GB HBM3");
    assert_int_equal(gpus[0].compute_capability, 90);
    assert_true(gpus[0].sms == 132 && gpus[0].clock == 1.98e9 && gpus[0].memory_bus_bits == 5120);
    rf_arena_free(&arena);
    roof_input_free(input);
}

static void a_cut_or_changed_file_is_refused_or_warned_of(void **state) {
    (void)state;
    static char bytes[400000];
    roof_input *input = input_from(DATA ".ncu-repz");
    rf_source source;
    rf_stream *stream = NULL;
    size_t size = 0;
    assert_ok(rf_source_open(input, &source, &error));
    assert_ok(rf_stream_open(&source, sizeof bytes, &stream, &error));
    assert_ok(rf_stream_read(stream, bytes, sizeof bytes, &size, &error));
    rf_stream_close(stream);
    rf_source_close(&source);
    roof_input_free(input);

    uint64_t seed = 1;
    for (int i = 0; i < 40; i++) {
        if (read_bytes(bytes, 4 + random_below(&seed, (uint32_t)size - 4)) == ROOF_OK)
            assert_true(rf_ledger_has_gap(&profiles->ledger));
        else
            assert_contains(error.message, "cut short");
    }
    for (int i = 0; i < 40; i++) {
        bytes[4 + random_below(&seed, (uint32_t)size - 4)] = (char)random_below(&seed, 256);
        if (read_bytes(bytes, size) != ROOF_OK)
            assert_contains(error.message, "report");
    }
}

/* Writing the format. Each call takes the message that it is given. */
typedef rf_buffer message;

static void put_varint(message *into, uint64_t value) {
    for (; value > 127; value >>= 7)
        rf_buffer_putc(into, (char)(value | 128));
    rf_buffer_putc(into, (char)value);
}

static message with_number(message into, unsigned field, uint64_t value) {
    put_varint(&into, field << 3);
    put_varint(&into, value);
    return into;
}

static message with(message into, unsigned field, message part) {
    put_varint(&into, field << 3 | 2);
    put_varint(&into, part.length);
    rf_buffer_add(&into, (rf_str){rf_buffer_text(&part), part.length});
    rf_buffer_free(&part);
    return into;
}

static message text(const char *words) {
    message made = {0};
    rf_buffer_puts(&made, words);
    return made;
}

#define NONE ((message){0})
#define VALUE(number) with_number(NONE, 5, number)

static message framed(message into, message part) {
    for (int i = 0; i < 4; i++)
        rf_buffer_putc(&into, (char)(part.length >> 8 * i));
    rf_buffer_add(&into, (rf_str){rf_buffer_text(&part), part.length});
    rf_buffer_free(&part);
    return into;
}

static message file_of(unsigned version) {
    message file = text("NVR");
    rf_buffer_putc(&file, 0);
    return framed(file, with_number(NONE, 1, version));
}

static message names_of(const char *words) {
    message table = NONE;
    for (rf_str rest = rf_str_of(words), word; rf_str_word(&rest, &word);) {
        message name = NONE;
        rf_buffer_add(&name, word);
        table = with(table, 1, name);
    }
    return with(NONE, 4, table);
}

/* A block of one result, of the kind that the header's `field` counts. */
static message with_block(message file, message header, unsigned field, message result) {
    header = with_number(with_number(header, field, 1), 5, 4 + result.length);
    return framed(framed(file, header), result);
}

static message metric(unsigned name, uint64_t value) {
    return with(with_number(NONE, 1, name), 2, VALUE(value));
}

static message kernel(const char *name, message first_metric) {
    return with(with(with(NONE, 7, text(name)), 10, with_number(NONE, 1, 8)), 13, first_metric);
}

static roof_status read_message(message file) {
    roof_status status = read_bytes(file.data, file.length);
    rf_buffer_free(&file);
    return status;
}

static void names_and_devices_may_come_later(void **state) {
    (void)state;
    message file =
        with_block(file_of(7), names_of("unused"), 2, kernel("k\x1b\xff", metric(1, 2500)));
    message attribute =
        with(with(NONE, 1, text("device__attribute_multiprocessor_count")), 2, VALUE(20));
    message device = with(with(with_number(NONE, 1, 0), 2, text("Tesla T4")), 3, attribute);
    message session = with(with(NONE, 6, device), 9, with(NONE, 4, text("TOKEN=secret")));
    assert_ok(read_message(framed(file, with(names_of("gpu__time_duration.sum"), 3, session))));
    assert_int_equal(profiles->launches.count, 1);
    assert_near(roof_profiles_fact(profiles, 0, "time"), 2.5e-6, 1e-12);
    assert_true(roof_profiles_fact(profiles, 0, "sms") == 20);
    assert_string_equal(profiles->launches.items[0].device, "Tesla T4");
    assert_string_equal(roof_profiles_kernel(profiles, 0), "k\uFFFD\uFFFD");
}

static void without_line_information_instructions_have_offsets(void **state) {
    (void)state;
    message counts = metric(0, 12);
    for (uint64_t i = 0; i < 2; i++)
        counts = with(counts, 3, with(with(NONE, 1, VALUE(0x7000 + 16 * i)), 2, VALUE(4 + 4 * i)));
    assert_ok(
        read_message(with_block(file_of(7), names_of("inst_executed"), 2, kernel("k", counts))));
    const rf_profile *launch = &profiles->launches.items[0];
    assert_int_equal(launch->line_count, 2);
    assert_string_equal(launch->lines[1].text, "at offset 0x10");
    assert_true(launch->lines[1].warp_instructions == 8 && isnan(launch->lines[1].global_sectors));
}

static void reads_ranges_and_failed_launches(void **state) {
    (void)state;
    message range = with(with(NONE, 4, metric(0, 7000)), 4, metric(1, 1));
    message file =
        with_block(file_of(7), names_of("gpu__time_duration.sum launch__grid_size"), 7, range);
    assert_ok(read_message(with_block(file, NONE, 2, with(NONE, 6, text("crash")))));
    assert_string_equal(roof_profiles_kernel(profiles, 0), "range");
    assert_near(roof_profiles_fact(profiles, 0, "time"), 7e-6, 1e-12);
    assert_true(isnan(roof_profiles_fact(profiles, 0, "blocks")));
    assert_true(profiles->launches.items[1].failed);
}

static void says_what_it_does_not_know(void **state) {
    (void)state;
    assert_refused(read_message(file_of(8)), "version 8, and only 7 is read here; export it");
    assert_refused(read_message(with_block(file_of(7), NONE, 12, text("new"))), "ncu --import");
    assert_refused(read_message(file_of(7)), "no launches");
    assert_refused(read_message(with_block(file_of(7), NONE, 2, text("\x6a\x7f"))), "damaged");
    message huge = file_of(7);
    rf_buffer_puts(&huge, "\xff\xff\xff\xff");
    assert_int_equal(read_message(huge), ROOF_ERROR_LIMIT);
}

static roof_status diagnose(const void *input, roof_report **report, roof_error *failure) {
    roof_profiles *read = NULL;
    roof_status status = roof_profiles_read((const roof_input *[]){input}, 1, &read, failure);
    roof_diagnose_query query = roof_diagnose_query_init();
    query.profiles = read;
    query.launch = 1;
    if (status == ROOF_OK)
        status = roof_diagnose_report(NULL, 0, &query, report, failure);
    roof_profiles_free(read);
    return status;
}

static void is_robust(void **state) {
    (void)state;
    roof_input *input = input_from(DATA ".ncu-repz");
    assert_robust(diagnose, input);
    roof_input_free(input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_the_profilers_own_pages),
        cmocka_unit_test(tells_of_its_gpu),
        cmocka_unit_test(a_cut_or_changed_file_is_refused_or_warned_of),
        cmocka_unit_test(names_and_devices_may_come_later),
        cmocka_unit_test(without_line_information_instructions_have_offsets),
        cmocka_unit_test(reads_ranges_and_failed_launches),
        cmocka_unit_test(says_what_it_does_not_know),
        cmocka_unit_test(is_robust),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    roof_profiles_free(profiles);
    return failed;
}

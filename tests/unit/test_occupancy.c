/* The calculators. Expected values are worked by hand from the limits in the programming guide. */
#include "occupancy/batch.h"
#include "occupancy/launch.h"
#include "support/random_launch.h"

#include <stdlib.h>

static const char *const ARCHITECTURES[] = {"sm_60", "sm_62", "sm_70", "sm_75",
                                            "sm_80", "sm_86", "sm_90", "sm_120"};

static roof_device device_named(const char *name) {
    roof_error error;
    roof_device device;
    assert_ok(rf_device_builtin(rf_str_of(name), &device, &error));
    return device;
}

static roof_launch launch_of(int32_t threads, int32_t registers, int32_t dynamic_shared) {
    roof_launch launch = roof_launch_init();
    launch.threads = threads;
    launch.registers = registers;
    launch.dynamic_shared = dynamic_shared;
    return launch;
}

static roof_occupancy_result computed(const roof_device *device, roof_launch launch) {
    roof_error error;
    roof_occupancy_result result = roof_occupancy_result_init();
    assert_ok(roof_occupancy_compute(device, &launch, &result, &error));
    return result;
}

static void each_rule_gives_its_limit(void **state) {
    (void)state;
    enum { W = ROOF_LIMITER_WARPS, B = ROOF_LIMITER_BLOCKS, R = ROOF_LIMITER_REGISTERS };
    enum { S = ROOF_LIMITER_SHARED, BAR = ROOF_LIMITER_BARRIERS };
    static const struct {
        const char *device;
        int32_t threads, registers, shared, barriers, carveout, opt_in, rules, blocks;
        uint32_t limiters;
    } cases[] = {
        {"sm_70", 320, 37, 0, 1, -1, 1, 0, 4, R}, /* 4 x floor(16384 / 1280) = 48 warps, not 51 */
        {"sm_70", 256, 34, 0, 1, -1, 1, 0, 6, R}, /* 34 registers take the room of 40 */
        {"sm_70", 256, 34, 0, 1, -1, 1, 1, 7, R}, /* the textbook's 65536 / 8704 */
        {"sm_70", 32, 16, 0, 1, -1, 1, 0, 32, B},
        {"sm_70", 33, 16, 0, 1, -1, 1, 0, 32, W | B}, /* 33 threads take two warps */
        {"sm_70", 1025, 16, 0, 1, -1, 1, 0, 0, W},
        {"sm_80", 288, 200, 0, 1, -1, 1, 0, 0, R}, /* 9 warps are admitted as 12 */
        {"sm_60", 320, 200, 0, 1, -1, 1, 0, 0, R}, /* fits two partitions, but not 6.1's four */
        {"sm_60", 32, 200, 0, 1, -1, 1, 0, 10, R},
        {"sm_61", 32, 200, 0, 1, -1, 1, 0, 8, R},
        {"sm_80", 32, 256, 0, 1, -1, 1, 0, 0, R},
        {"sm_80", 256, 32, 32768, 1, -1, 1, 0, 4, S}, /* 164 KiB / 33 KiB */
        {"sm_80", 256, 32, 32768, 1, -1, 1, 1, 5, S},
        {"sm_86", 128, 32, 101376, 1, -1, 1, 0, 1, S},
        {"sm_86", 128, 32, 101377, 1, -1, 1, 0, 0, S},
        {"sm_86", 128, 32, 49152, 1, -1, 0, 0, 2, S},
        {"sm_86", 128, 32, 49153, 1, -1, 0, 0, 0, S},
        {"sm_90", 64, 32, 0, 1, 0, 1, 0, 8, S},      /* a carveout of 0 is raised to 8 KiB */
        {"sm_90", 64, 32, 15360, 1, 25, 1, 0, 4, S}, /* 57 KiB is raised to 64 */
        {"sm_90", 64, 32, 0, 5, -1, 1, 0, 12, BAR},
        {"sm_80", 32, 32, 0, 16, -1, 1, 0, 32, B}, /* barriers are rationed from 9.0 */
        {"sm_120", 32, 32, 0, 2, -1, 1, 0, 12, BAR},
        {"sm_90", INT32_MAX, INT32_MAX, INT32_MAX, 1, -1, 1, 0, 0, W | R | S},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_device device = device_named(cases[i].device);
        roof_launch launch = launch_of(cases[i].threads, cases[i].registers, cases[i].shared);
        launch.barriers = cases[i].barriers;
        launch.carveout = cases[i].carveout;
        launch.opt_in = cases[i].opt_in;
        launch.rules = cases[i].rules;
        roof_occupancy_result result = computed(&device, launch);
        if (result.blocks_per_sm != cases[i].blocks || result.limiters != cases[i].limiters)
            fail_msg("case %zu: %d blocks, limiters %u", i, result.blocks_per_sm, result.limiters);
    }
}

static void the_result_is_complete(void **state) {
    (void)state;
    roof_device a100 = device_named("a100");
    roof_occupancy_result result = computed(&a100, launch_of(256, 37, 1000));
    const roof_occupancy_result wanted = {
        sizeof wanted,  0.75,  6,   48, ROOF_LIMITER_REGISTERS, 8, 32, 6, 82,
        ROOF_UNLIMITED, 10240, 2048};
    assert_memory_equal(&result, &wanted, sizeof wanted);

    result = computed(&a100, launch_of(256, -1, 0));
    assert_int_equal(result.registers_limit, ROOF_UNLIMITED);
    assert_int_equal(result.allocated_registers, -1);
}

static void the_best_size_is_the_largest_with_the_most_warps(void **state) {
    (void)state;
    roof_error error;
    uint64_t seed = 2;
    for (size_t d = 0; d < RF_COUNT(ARCHITECTURES); d++) {
        roof_device device = device_named(ARCHITECTURES[d]);
        for (int n = 0; n < 2000; n++) {
            roof_launch launch = random_launch(&seed);
            launch.rules = n % 2;
            int32_t best, wanted = 0, most_warps = 1;
            assert_ok(roof_occupancy_best_block_size(&device, &launch, &best, &error));
            for (launch.threads = 32; launch.threads <= 1024; launch.threads += 32) {
                int32_t warps = computed(&device, launch).warps_per_sm;
                wanted = warps >= most_warps ? launch.threads : wanted;
                most_warps = rf_most(most_warps, warps);
            }
            assert_int_equal(best, wanted);
        }
    }
}

static void check_batch(const roof_device *device, uint64_t *seed, size_t count) {
    roof_error error;
    /* Exact sizes, so that the sanitizer sees any access past an end. */
    int32_t *columns[5];
    for (size_t c = 0; c < 5; c++)
        assert_non_null(columns[c] = malloc(count * sizeof(int32_t)));
    for (size_t i = 0; i < count; i++) {
        roof_launch item = random_launch(seed);
        columns[0][i] = i % 50 == 7 ? INT32_MAX : item.threads;
        columns[1][i] = i % 50 == 8 ? INT32_MAX : item.registers - 1;
        if (count % 2) { /* the widest code takes only the threads and registers that are allowed */
            columns[0][i] = random_in(seed, 1, 1024);
            columns[1][i] = random_in(seed, 1, 255);
        }
        columns[2][i] = i % 50 == 9 ? INT32_MAX : item.dynamic_shared;
    }
    roof_launch launch = random_launch(seed);
    launch.rules = random_in(seed, 0, 1);
    roof_launch_batch batch = roof_launch_batch_init();
    batch.count = count;
    batch.threads = random_in(seed, 0, 3) ? columns[0] : NULL;
    batch.registers = random_in(seed, 0, 3) ? columns[1] : NULL;
    batch.dynamic_shared = random_in(seed, 0, 3) ? columns[2] : NULL;
    assert_ok(roof_occupancy_batch(device, &launch, &batch, columns[3], &error));
    for (rf_vectors most = RF_VECTORS_PORTABLE; most < RF_VECTORS_AVX512; most++) {
        assert_ok(rf_occupancy_batch_with(most, device, &launch, &batch, columns[4], &error));
        assert_memory_equal(columns[4], columns[3], count * sizeof(int32_t));
    }
    for (size_t i = 0; i < count; i++) {
        launch.threads = batch.threads ? batch.threads[i] : launch.threads;
        launch.registers = batch.registers ? batch.registers[i] : launch.registers;
        launch.dynamic_shared = batch.dynamic_shared ? columns[2][i] : launch.dynamic_shared;
        assert_int_equal(columns[3][i], computed(device, launch).blocks_per_sm);
    }
    for (size_t c = 0; c < 5; c++)
        free(columns[c]);
}

static void all_batch_paths_equal_the_single_call(void **state) {
    (void)state;
    uint64_t seed = 3;
    for (size_t d = 0; d < RF_COUNT(ARCHITECTURES); d++) {
        roof_device device = device_named(ARCHITECTURES[d]);
        for (size_t count = 1; count <= 520; count++)
            check_batch(&device, &seed, count);
    }
}

static void a_batch_names_its_invalid_item(void **state) {
    (void)state;
    roof_error error;
    roof_device device = device_named("sm_90");
    roof_launch common = launch_of(-1, 32, 0);
    int32_t values[300], blocks[300];
    for (size_t i = 0; i < RF_COUNT(values); i++)
        values[i] = i == 290 ? INT32_MIN : 64;
    roof_launch_batch batch = roof_launch_batch_init();
    assert_ok(roof_occupancy_batch(&device, &common, &batch, NULL, &error));
    batch.count = RF_COUNT(values);
    assert_refused(roof_occupancy_batch(&device, &common, &batch, NULL, &error), "NULL");
    assert_refused(roof_occupancy_batch(&device, &common, &batch, blocks, &error),
                   "item 0: occupancy needs the threads");
    common.threads = 128;
    const int32_t **arrays[] = {&batch.threads, &batch.registers, &batch.dynamic_shared};
    const char *messages[] = {"item 290: threads", "item 290: registers", "item 290: dynamic"};
    for (size_t i = 0; i < RF_COUNT(arrays); i++) {
        *arrays[i] = values;
        assert_refused(roof_occupancy_batch(&device, &common, &batch, blocks, &error), messages[i]);
        *arrays[i] = NULL;
    }
}

static void check_cliffs(const roof_device *device, roof_launch launch, roof_limiter resource) {
    int32_t blocks = computed(device, launch).blocks_per_sm;
    rf_cliffs cliffs = rf_cliffs_of(device, &launch, resource);
    int32_t least = resource == ROOF_LIMITER_REGISTERS ? 1 : 0;
    if (cliffs.gain.at >= 0)
        assert_true(
            computed(device, rf_launch_with(launch, resource, cliffs.gain.at)).blocks_per_sm >
            blocks);
    int32_t past_gain = cliffs.gain.at >= 0 ? cliffs.gain.at + 1 : least;
    assert_true(computed(device, rf_launch_with(launch, resource, past_gain)).blocks_per_sm <=
                blocks);
    if (cliffs.loss.at < 0)
        return;
    assert_true(computed(device, rf_launch_with(launch, resource, cliffs.loss.at)).blocks_per_sm <
                blocks);
    assert_int_equal(
        computed(device, rf_launch_with(launch, resource, cliffs.loss.at - 1)).blocks_per_sm,
        blocks);
}

static void cliffs_are_the_nearest_changes(void **state) {
    (void)state;
    roof_device device = device_named("a100");
    roof_launch launch = launch_of(256, 64, 0);
    assert_string_equal(rf_cliffs_show(&device, &launch, ROOF_LIMITER_REGISTERS).text,
                        "16 fewer registers (48) would raise occupancy to 62.5%, and "
                        "1 more (65) would lower it to 37.5%");
    launch = launch_of(1024, 64, 0);
    assert_contains(rf_cliffs_show(&device, &launch, ROOF_LIMITER_REGISTERS).text,
                    "1 more (65) would make the launch fail");
    uint64_t seed = 4;
    for (size_t d = 0; d < RF_COUNT(ARCHITECTURES); d++) {
        device = device_named(ARCHITECTURES[d]);
        for (int n = 0; n < 3000; n++) {
            launch = random_launch(&seed);
            launch.registers = rf_most(launch.registers, 1);
            check_cliffs(&device, launch, ROOF_LIMITER_REGISTERS);
            check_cliffs(&device, launch, ROOF_LIMITER_SHARED);
            assert_int_equal(rf_launch_obstacle(&device, &launch).text[0] != 0,
                             computed(&device, launch).blocks_per_sm == 0);
        }
    }
}

static void waves_count_the_tail(void **state) {
    (void)state;
    rf_waves waves = rf_waves_of(540, 108, 4);
    assert_true(waves.wave_blocks == 432 && waves.waves == 1.25 && waves.tail_blocks == 108);
    assert_true(waves.efficiency == 0.625);
    waves = rf_waves_of(864, 108, 4);
    assert_true(waves.tail_blocks == 0 && waves.efficiency == 1);
    assert_true(isnan(rf_waves_of(540, ROOF_UNKNOWN, 4).waves));
    assert_true(isnan(rf_waves_of(540, 108, 0).waves));
}

static void bad_arguments_are_refused(void **state) {
    (void)state;
    roof_error error;
    roof_device device = device_named("a100"), amd = device_named("mi300x");
    roof_occupancy_result result = roof_occupancy_result_init();
    const roof_launch good = launch_of(256, 32, 0);
    static const struct {
        size_t offset;
        int32_t value;
        const char *words;
    } cases[] = {
        {offsetof(roof_launch, threads), 0, "threads must be 1 or more, not 0"},
        {offsetof(roof_launch, threads), -1, "needs the threads"},
        {offsetof(roof_launch, registers), -2, "registers"},
        {offsetof(roof_launch, static_shared), -1, "static_shared"},
        {offsetof(roof_launch, dynamic_shared), -1, "dynamic_shared"},
        {offsetof(roof_launch, barriers), 17, "0 to 16"},
        {offsetof(roof_launch, barriers), -1, "0 to 16"},
        {offsetof(roof_launch, carveout), 101, "carveout"},
        {offsetof(roof_launch, carveout), -2, "carveout"},
        {offsetof(roof_launch, opt_in), 2, "opt_in"},
        {offsetof(roof_launch, rules), -1, "rules"},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        roof_launch launch = good;
        memcpy((char *)&launch + cases[i].offset, &cases[i].value, sizeof(int32_t));
        assert_refused(roof_occupancy_compute(&device, &launch, &result, &error), cases[i].words);
    }
    assert_refused(roof_occupancy_compute(&amd, &good, &result, &error), "MI300X");
    assert_int_equal(roof_occupancy_compute(NULL, &good, &result, NULL), ROOF_ERROR_ARGUMENT);
    assert_int_equal(roof_occupancy_compute(&device, NULL, &result, NULL), ROOF_ERROR_ARGUMENT);
    assert_int_equal(roof_occupancy_compute(&device, &good, NULL, NULL), ROOF_ERROR_ARGUMENT);
    assert_int_equal(roof_occupancy_best_block_size(&device, &good, NULL, NULL),
                     ROOF_ERROR_ARGUMENT);

    device.limits.shared_unit = 100;
    rf_sm_tables_fill(&device.tables, &device.limits);
    assert_refused(roof_occupancy_compute(&device, &good, &result, &error), "powers of two");
}

static void shorter_structs_are_not_overrun(void **state) {
    (void)state;
    roof_error error;
    roof_device device = device_named("a100");
    roof_launch launch = launch_of(256, 64, 0);
    launch.size = offsetof(roof_launch, opt_in);
    launch.opt_in = launch.rules = 99;
    roof_occupancy_result result = roof_occupancy_result_init();
    result.size = offsetof(roof_occupancy_result, limiters);
    assert_ok(roof_occupancy_compute(&device, &launch, &result, &error));
    assert_int_equal(result.blocks_per_sm, 4);
    assert_int_equal(result.warps_limit, -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_gives_its_limit),
        cmocka_unit_test(the_result_is_complete),
        cmocka_unit_test(the_best_size_is_the_largest_with_the_most_warps),
        cmocka_unit_test(all_batch_paths_equal_the_single_call),
        cmocka_unit_test(a_batch_names_its_invalid_item),
        cmocka_unit_test(cliffs_are_the_nearest_changes),
        cmocka_unit_test(waves_count_the_tail),
        cmocka_unit_test(bad_arguments_are_refused),
        cmocka_unit_test(shorter_structs_are_not_overrun),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

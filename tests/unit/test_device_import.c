#include "support/support.h"

#include "device/device.h"

#define GPU(name, version, sms, lanes, clock, memory_clock, bus) \
    "Device 0: \"" name "\"\n" \
    "  CUDA Capability Major/Minor version number:    " version "\n" \
    "  (" sms ") Multiprocessors, (" lanes ") CUDA Cores/MP:    0 CUDA Cores\n" \
    "  GPU Max Clock rate:                            " clock " MHz (0.00 GHz)\n" \
    "  Memory Clock rate:                             " memory_clock " Mhz\n" \
    "  Memory Bus Width:                              " bus "-bit\n"

static roof_device imported(const char *text) {
    roof_error error;
    roof_input *input = input_of(text);
    roof_device *devices[1];
    size_t count = 0;
    assert_ok(roof_device_import(input, devices, 1, &count, &error));
    roof_device device = *devices[0];
    roof_device_free(devices[0]);
    roof_input_free(input);
    return device;
}

static double tensor_peak(roof_device device, rf_precision precision) {
    return device.peak_flops[precision][RF_TENSOR_CORES];
}

static void a_known_product_keeps_the_files_clocks(void **state) {
    (void)state;
    roof_device card =
        imported(GPU("NVIDIA GeForce RTX 4090", "8.9", "128", "128", "2700", "11000", "384"));
    assert_near(card.peak_flops[RF_FP32][RF_CUDA_CORES], 128 * 128 * 2 * 2700e6, 1e-3);
    assert_near(tensor_peak(card, RF_BF16), 128 * 512 * 2700e6, 1e-3);
    assert_near(card.peak_bandwidth, 1056e9, 1e-12);
    assert_string_equal(card.link, "PCIe 4.0 x16");
}

static void a_paste_may_lack_lines(void **state) {
    (void)state;
    assert_true(isnan(
        imported(GPU("NVIDIA Tegra X1", "5.3", "1", "128", "922", "13", "64")).peak_bandwidth));
    assert_int_equal(imported("Device 0: X\n CUDA capability: 8.6\n").compute_capability, 86);
    roof_error error;
    roof_input *input = input_of("CUDA Capability Major/Minor version number: 8.6\n"
                                 "GPU Max Clock rate: 1700 MHz\n"
                                 "CUDA Capability Major/Minor version number: 7.5\n"
                                 "(40) Multiprocessors, (64) CUDA Cores/MP: 2560 CUDA Cores\n");
    roof_device *devices[2];
    size_t count = 0;
    assert_ok(roof_device_import(input, devices, 2, &count, &error));
    assert_int_equal(count, 2);
    assert_true(devices[0]->clock == 1700e6 && isnan(devices[0]->sms));
    assert_true(isnan(devices[1]->clock) && devices[1]->sms == 40);
    roof_device_free(devices[0]);
    roof_device_free(devices[1]);
    roof_input_free(input);
}

static void an_architecture_does_not_fix_the_tensor_rates(void **state) {
    (void)state;
    roof_device geforce =
        imported(GPU("GeForce RTX 3070 Laptop GPU", "8.6", "046", "128", "1725", "7001", "256"));
    assert_near(geforce.sms, 46, 0);
    assert_near(tensor_peak(geforce, RF_BF16), 46 * 512 * 1725e6, 1e-12);
    assert_near(tensor_peak(geforce, RF_INT8), 46 * 2048 * 1725e6, 1e-12);
    assert_true(isnan(geforce.link_bandwidth));
    assert_near(
        tensor_peak(imported(GPU("NVIDIA RTX A6000", "8.6", "84", "128", "1800", "8001", "384")),
                    RF_BF16),
        84 * 1024 * 1800e6, 1e-12);
    assert_true(
        tensor_peak(imported(GPU("GeForce GTX 1650", "7.5", "14", "64", "1665", "4001", "128")),
                    RF_FP16) == 0);
    roof_device cut = imported(GPU("NVIDIA H20-3e", "9.0", "132", "128", "1980", "2619", "5120"));
    assert_true(isnan(tensor_peak(cut, RF_BF16)) && isnan(cut.peak_flops[RF_FP64][RF_CUDA_CORES]));
}

static void a_slice_is_not_its_parent(void **state) {
    (void)state;
    roof_device slice = imported(
        GPU("NVIDIA A100-SXM4-40GB MIG 1g.5gb", "8.0", "014", "064", "1410", "1215", "640"));
    assert_near(slice.peak_bandwidth, 194.4e9, 1e-12);
    assert_near(tensor_peak(slice, RF_FP16), 312e12 * 14 / 108, 1e-12);
    assert_true(isnan(slice.l2_size));
    slice = imported("Device 0: \"NVIDIA A100-SXM4-40GB MIG 1g.5gb\"\n Major/Minor version: 8.0\n");
    assert_true(isnan(slice.peak_bandwidth) && isnan(slice.peak_flops[RF_FP32][RF_CUDA_CORES]));
}

static void an_integrated_gpus_clock_and_bus_are_not_believed(void **state) {
    (void)state;
    assert_true(
        isnan(imported(GPU("Orin", "8.7", "008", "128", "918", "918", "64")).peak_bandwidth));
    assert_near(
        imported(GPU("NVIDIA GB10", "12.1", "48", "128", "2418", "8533", "256")).peak_bandwidth,
        273e9, 0);
    assert_true(isnan(imported(GPU("NVIDIA Tegra X1", "5.3", "1", "128", "922", "13",
                                   "64") "  Integrated GPU sharing Host Memory: Yes\n")
                          .peak_bandwidth));
}

static void old_output_gives_peaks_and_no_limits(void **state) {
    (void)state;
    roof_error error;
    roof_device fermi = imported("Device 0: \"GeForce GTX 480\"\n"
                                 "  CUDA Capability Major/Minor version number: 2.0\n"
                                 "  Total amount of global memory: 1536 MBytes\n"
                                 "  (15) Multiprocessors x ( 32) CUDA Cores/MP: 480 CUDA Cores\n"
                                 "  GPU Clock Speed: 1,40 GHz\n"
                                 "  Memory Clock rate: 1848.00 Mhz\n  Memory Bus Width: 384-bit\n");
    assert_near(fermi.peak_flops[RF_FP32][RF_CUDA_CORES], 1344e9, 1e-12);
    assert_near(fermi.peak_bandwidth, 177.408e9, 1e-12);
    assert_near(fermi.memory_size, 1536.0 * 1024 * 1024, 0);
    assert_refused(rf_device_need_limits(&fermi, &error), "compute capability 2.0");
    roof_device tesla =
        imported("Device 0: \"Tesla C1060\"\n  CUDA Capability Major revision number: 1\n"
                 "  CUDA Capability Minor revision number: 3\n"
                 "  Number of multiprocessors: 30\n  Clock rate: 1.30 GHz\n");
    assert_int_equal(tesla.compute_capability, 13);
    assert_near(tesla.sms * tesla.clock, 39e9, 1e-12);
}

static void what_the_file_lacks_or_guessed_is_not_taken(void **state) {
    (void)state;
    roof_device cut = imported("Device 0: \"Quadro P400\"\n  Major/Minor version number: 6.1\n"
                               "  ( 2) Multiprocessors, (128) CUDA Cores/MP: 256\n"
                               "  GPU Max Clock rate: 12");
    assert_true(isnan(cut.clock) && isnan(cut.peak_bandwidth));
    assert_near(imported(GPU("NVIDIA A2", "8.6", "10", "64", "1770", "6251", "128")).fp32_lanes,
                128, 0);
    assert_true(
        isnan(imported("Device 0: \"Next\"\n  Major/Minor version number: 14.0\n"
                       "MapSMtoCores for SM 14.0 is undefined.  Default to use 64 Cores/SM\n"
                       "  (200) Multiprocessors, ( 64) CUDA Cores/MP: 12800\n")
                  .fp32_lanes));
}

static void other_files_are_refused(void **state) {
    (void)state;
    static const char *const CASES[][2] = {
        {"", "empty"},
        {"hello\n", "not deviceQuery's output"},
        {" CUDA Device Query (Runtime API)\ncudaGetDeviceCount returned 35\n", "describes no GPU"},
        {"ptxas info : Compiling entry function 'k' for 'sm_80'\n", "roofcalc occupancy"},
        {GPU("A", "7.0", "1", "64", "1", "1", "8") GPU("B", "7.0", "1", "64", "1", "1", "8"),
         "more than 1 GPUs"},
    };
    for (size_t i = 0; i < RF_COUNT(CASES); i++) {
        roof_error error;
        roof_input *input = input_of(CASES[i][0]);
        roof_device *devices[1];
        size_t count = 1;
        assert_refused(roof_device_import(input, devices, 1, &count, &error), CASES[i][1]);
        assert_int_equal(count, 0);
        roof_input_free(input);
    }
}

static void another_programs_log_changes_nothing(void **state) {
    (void)state;
#define MINE GPU("NVIDIA Example", "8.6", "020", "128", "1500", "7001", "128")
    assert_near(imported(MINE "info.cpp:10] Clock rate: 1500000\n").clock, 1500e6, 0);
    assert_near(imported(MINE "my log: Clock rate: 900 MHz\n").clock, 1500e6, 0);
    roof_device device = imported(MINE "Result = PASS\nDevice 0: mine\nL2 Cache Size: 64 bytes\n"
                                       "Number of multiprocessors: 3\n");
    assert_near(device.sms, 20, 0);
    assert_false(device.l2_size == 64);
}

static roof_status import_and_report(const void *context, roof_report **report, roof_error *error) {
    roof_device *device = NULL;
    size_t count = 0;
    RF_TRY(roof_device_import(context, &device, 1, &count, error));
    roof_status status = roof_device_report((const roof_device *const *)&device, 1, report, error);
    roof_device_free(device);
    return status;
}

static void importing_is_robust(void **state) {
    (void)state;
    roof_input *input = input_from("examples/devicequery.txt");
    assert_robust(import_and_report, input);
    roof_input_free(input);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_known_product_keeps_the_files_clocks),
        cmocka_unit_test(an_architecture_does_not_fix_the_tensor_rates),
        cmocka_unit_test(a_paste_may_lack_lines),
        cmocka_unit_test(a_slice_is_not_its_parent),
        cmocka_unit_test(an_integrated_gpus_clock_and_bus_are_not_believed),
        cmocka_unit_test(old_output_gives_peaks_and_no_limits),
        cmocka_unit_test(what_the_file_lacks_or_guessed_is_not_taken),
        cmocka_unit_test(other_files_are_refused),
        cmocka_unit_test(another_programs_log_changes_nothing),
        cmocka_unit_test(importing_is_robust),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

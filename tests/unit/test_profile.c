/* Reading Nsight Compute's output. Each fixture is written here after a form that it prints. */
#include <roof/profile.h>

#include "base/buffer.h"
#include "base/names.h"
#include "profile/profile.h"
#include "support/support.h"

#define KERNEL_LINE "  k(float *) (64, 2, 1)x(32, 4, 1), Context 1, Stream 7, Device 0, CC 8.6\n"
#define RULE "    -------------------- ------- -------\n"
#define SECTION(title, rows) "    Section: " title "\n" RULE rows RULE "\n"
#define DETAILS_HEADER "\"ID\",\"Kernel Name\",\"Metric Name\",\"Metric Unit\",\"Metric Value\"\n"

static roof_error error;
static roof_profiles *profiles;

static roof_status read_both(const char *first, const char *second) {
    roof_input *inputs[] = {input_of(first), second ? input_of(second) : NULL};
    const roof_input *given[] = {inputs[0], inputs[1]};
    roof_profiles_free(profiles);
    roof_status status = roof_profiles_read(given, second ? 2 : 1, &profiles, &error);
    roof_input_free(inputs[0]);
    roof_input_free(inputs[1]);
    return status;
}

static roof_status read_text(const char *text) {
    return read_both(text, NULL);
}

#define assert_fact(launch, key, want) \
    assert_near(roof_profiles_fact(profiles, launch, key), want, 1e-9)
#define assert_missing(launch, key) assert_true(isnan(roof_profiles_fact(profiles, launch, key)))
#define assert_launches(count) assert_int_equal(roof_profiles_count(profiles), count)

static void assert_warned(const char *words) {
    rf_buffer text = {0};
    assert_int_equal(profiles->ledger.entries.count, 1);
    rf_ledger_describe(&profiles->ledger.entries.items[0], &text);
    assert_contains(rf_buffer_text(&text), words);
    rf_buffer_free(&text);
}

static void reads_todays_text(void **state) {
    (void)state;
    assert_ok(read_text(
        "==PROF== Connected to process 1\nDuration us 999\nMemory Throughput: 3 %\n" KERNEL_LINE
            SECTION("GPU Speed Of Light Throughput", "    Elapsed Cycles         cycle   2,000\n"
                                                     "    Memory Throughput          %   40.00\n"
                                                     "    Duration                  us    2.07\n"
                                                     "    L1/TEX Cache Throughput    %   80.00\n"
                                                     "    SM Active Cycles       cycle   1,000\n")
                SECTION("Memory Workload Analysis", "    Memory Throughput    Gbyte/s  100.00\n")
                    SECTION("Launch Statistics",
                            "    Static Shared Memory Per Block Kbyte/block 4.22\n"
                            "    Waves Per SM                    0.25\n")));
    assert_launches(1);
    assert_string_equal(roof_profiles_kernel(profiles, 0), "k(float *)");
    assert_true(roof_profiles_fact(profiles, 0, "time") == 2.07e-6);
    assert_fact(0, "memory_throughput", 0.4);
    assert_fact(0, "l1_throughput", 0.4); /* 80% of half the cycles */
    assert_fact(0, "dram_bytes", 207e3);
    assert_fact(0, "static_shared", 4224);
    assert_fact(0, "waves", 0.25);
    assert_fact(0, "blocks", 128);
    assert_int_equal(roof_profiles_origin(profiles, 0, "time"), ROOF_ORIGIN_MEASURED);
    assert_int_equal(roof_profiles_origin(profiles, 0, "dram_bytes"), ROOF_ORIGIN_DERIVED);
    assert_int_equal(roof_profiles_origin(profiles, 0, "registers"), ROOF_ORIGIN_MISSING);
    assert_missing(0, "no_such_fact");
    assert_missing(1, "time");
    assert_int_equal(profiles->ledger.entries.count, 0);
}

static void reads_old_names_in_any_locale(void **state) {
    (void)state;
    assert_ok(read_text("  _Z3addPf, 2020-Mar-01 10:00:00, Context 1, Stream 7\n" SECTION(
        "GPU Speed Of Light", "    Elapsed Cycles         cycle   4.000\n"
                              "    SOL FB                     %   12,50\n"
                              "    SM [%]                     %    7,25\n"
                              "    Memory [%]                 %   12,50\n"
                              "    Duration             msecond    1,50\n"
                              "    SM Active Cycles  cycle  1 000,00\n")));
    assert_string_equal(roof_profiles_kernel(profiles, 0), "add(float*)");
    assert_fact(0, "dram_throughput", 0.125);
    assert_fact(0, "compute_throughput", 0.0725);
    assert_fact(0, "time", 1.5e-3);
    assert_fact(0, "sm_active", 0.25); /* 4.000 came before the comma showed itself */
}

static void a_summary_gives_its_average(void **state) {
    (void)state;
    assert_ok(read_text("  a (2, 1, 1)x(8, 1, 1), Device 0, CC 8.9, Invocations 4\n"
                        "    Duration  us  1.00 1,005.00 3.00\n"
                        "  b, Block Size 256, Grid Size 32, Device 0, 12 invocations\n"
                        "    gpu__time_duration.sum  msecond  1.000000  9.000000  2.500000\n"));
    assert_fact(0, "time", 3e-6);
    assert_fact(1, "time", 2.5e-3);
    assert_fact(1, "threads", 256);
    assert_int_equal(profiles->launches.items[1].invocations, 12);
    assert_ok(read_text("Kernel Name,Invocations,Metric Name,Metric Unit,Minimum,Maximum,Average\n"
                        "a,9,Duration,us,1,9,4\nb,2,Duration,us,1,9,5\n"));
    assert_fact(1, "time", 5e-6);
}

static void reads_fragments(void **state) {
    (void)state;
    static const char *const forms[] = {
        "Memory Throughput  [%]  21.5  |====  |\nDuration  [us]  310.0\n",
        "| Memory [%] | % | 21.5 |\n| Duration | usecond | 310 |\n",
        "- Memory Throughput: 21.5%\n- Duration: 310 µs\n",
        "Memory Throughput 21.5%\nDuration 310 microseconds\n",
        "Memory Throughput,21.5%\nDuration,310’000 ns\n",
        "// memory throughput % 21.5\n// duration ms 0.31",
        "Metric Name\tMetric Unit\tMetric Value\nMemory Throughput\t%\t21,5\nDuration\tus\t310\n",
    };
    for (size_t i = 0; i < RF_COUNT(forms); i++) {
        assert_ok(read_text(forms[i]));
        assert_launches(1);
        assert_fact(0, "memory_throughput", 0.215);
        assert_fact(0, "time", 310e-6);
    }
    assert_ok(read_text("Duration us 1\nSM [%] % 5\nDuration us 2\nSM [%] % 6\n"));
    assert_launches(2);
    assert_fact(1, "compute_throughput", 0.06);
}

static void reads_csv_pages(void **state) {
    (void)state;
    assert_ok(read_text("a stray \" quote\n" DETAILS_HEADER
                        "\"0\",\"f<1, 2>(int)\",\"gpu__time_duration.sum\",\"ns\",\"85,000\"\n"
                        "\"0\",\"f<1, 2>(int)\",\"dram__bytes_op_read.sum\",\"Mbyte\",\"1.50\"\n"
                        "\"1\",\"f<1, 2>(int)\",\"gpu__time_duration.sum\",\"ns\",\"n/a\"\n"));
    assert_launches(2);
    assert_fact(0, "time", 85e-6);
    assert_fact(0, "dram_read_bytes", 1.5e6);
    assert_missing(0, "dram_bytes"); /* the writes are not known */
    assert_missing(1, "time");

    assert_ok(read_text("ID;Kernel Name;Grid Size;gpu__time_duration.sum;launch__sm_count\n"
                        ";;;ms;SM\n0;a;(4, 4, 1);0,25;20\n1;a;(8, 1, 1);1,5;20\n"));
    assert_fact(0, "time", 0.25e-3);
    assert_fact(0, "blocks", 16);
    assert_fact(1, "time", 1.5e-3);
}

static void reads_the_windows_exports(void **state) {
    (void)state;
    static const char *const forms[] = {
        "ID,Function Name,Device Name,Duration [usecond],Block Size [block],Memory Throughput [%]\n"
        "0,k,Tesla T4,\"1,250.5\",\"   32,    8,    1\",40\n",
        "ID,0\nFunction Name,k\nDevice Name,Tesla T4\nBlock Size [block],\"   32,    8,    1\"\n"
        "gpu__time_duration.sum [ms],1.2505\ninst_executed [inst],\"1,024 {16}\"\n",
    };
    for (size_t i = 0; i < RF_COUNT(forms); i++) {
        assert_ok(read_text(forms[i]));
        assert_launches(1);
        assert_fact(0, "time", 1.2505e-3);
        assert_fact(0, "threads", 256);
        assert_string_equal(profiles->launches.items[0].device, "Tesla T4");
    }
    assert_fact(0, "warp_instructions", 1024);
}

static void takes_figures_from_the_advice(void **state) {
    (void)state;
    assert_ok(read_text(KERNEL_LINE SECTION(
        "Source Counters",
        "    Duration  us  50\n") "    OPT   Est. Speedup: 40%\n"
                                  "          This kernel has uncoalesced global accesses, for a "
                                  "total of 300 too many (75% of the\n"
                                  "          total 400 sectors). Look.\n\n"
                                  "    WRN   On average, it is being stalled at a CTA barrier. "
                                  "That represents about 45.5% of all.\n\n"));
    assert_fact(0, "sector_ratio", 4);
    assert_fact(0, "wavefront_ratio", 1); /* the rule on shared memory ran, and was silent */
    assert_near(profiles->launches.items[0].stalls[RF_STALL_BARRIER], 0.455, 1e-9);

    assert_ok(read_text(KERNEL_LINE SECTION("Source Counters", "    Duration  us  50\n")));
    assert_missing(0, "wavefront_ratio"); /* the rules may have been off */
}

static void estimates_waste_from_plain_counters(void **state) {
    (void)state;
    assert_ok(
        read_text("l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum 3100\n"
                  "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum 3200\n"
                  "l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_ld.ratio 8\n"));
    assert_fact(0, "wavefront_ratio", 32);
    assert_int_equal(roof_profiles_origin(profiles, 0, "wavefront_ratio"), ROOF_ORIGIN_ESTIMATED);
    assert_missing(0, "sector_ratio"); /* 32 doubles need 8 */
    assert_ok(
        read_text("l1tex__average_t_sectors_per_request_pipe_lsu_mem_global_op_st.ratio 32\n"));
    assert_fact(0, "sector_ratio", 8);
}

#define SOURCE_HEADER \
    "\"Function Name\",\"k(float *)\"\n\"Line No\",\"Source\",\"Address\",\"Source\",\"# " \
    "Samples\"," \
    "\"Instructions Executed\",\"L2 Theoretical Sectors Global\"," \
    "\"L2 Theoretical Sectors Global Ideal\",\"stall_long_sb\",\"stall_mio\"\n"
#define SOURCE_PAGE \
    "\"File Path\",\"a.cu\"\n" SOURCE_HEADER \
    "\"7\",\"asm(\"ld\", \"x\");\n\",\"-\",\"-\",\"9\",\"5\",\"64\",\"8\",\"8\",\"1\"\n" \
    "\"\",\"\",\"0x10\",\"LDG R0\",\"9\",\"5\",\"64\",\"8\",\"8\",\"1\"\n" \
    "\"File Path\",\"b.h\"\n" SOURCE_HEADER \
    "\"3\",\"x = y;\",\"-\",\"-\",\"2\",\"5\",\"8\",\"8\",\"0\",\"2\"\n"

static void reads_the_source_page(void **state) {
    (void)state;
    assert_ok(read_text(SOURCE_PAGE SOURCE_PAGE));
    assert_launches(2);
    assert_fact(1, "sector_ratio", 4.5);
    const rf_profile *launch = &profiles->launches.items[0];
    assert_int_equal(launch->line_count, 2);
    assert_string_equal(launch->lines[0].text, "asm(\"ld\", \"x\");");
    assert_int_equal(launch->lines[0].stall, RF_STALL_LONG_SCOREBOARD);
    assert_string_equal(launch->lines[1].file, "b.h");
    assert_int_equal(launch->lines[1].line, 3);
}

static void merges_files_about_one_launch(void **state) {
    (void)state;
    const char *timed = KERNEL_LINE "Duration us 100\n" KERNEL_LINE "Duration us 200\n";
    assert_ok(read_both(timed, SOURCE_PAGE));
    assert_launches(2);
    assert_fact(0, "sector_ratio", 4.5);
    assert_missing(1, "sector_ratio");
    assert_ok(read_both(timed, DETAILS_HEADER "0,void k,Duration,us,102\n0,void k,SM,%,5\n"));
    assert_launches(2);
    assert_fact(0, "compute_throughput", 0.05);
    assert_ok(read_both(SOURCE_PAGE "[1] app@host\n" KERNEL_LINE "Duration us 100\n", SOURCE_PAGE));
    assert_launches(2);
    assert_fact(1, "sector_ratio", 4.5); /* not the first, which has its lines */
    /* The same metrics with another time are another launch, however close. */
    assert_ok(read_both(timed, KERNEL_LINE "Duration us 99\n"));
    assert_launches(3);
}

static void keeps_what_a_damaged_file_holds(void **state) {
    (void)state;
    assert_ok(read_text(KERNEL_LINE "    Section: GPU Speed Of Light\n" RULE
                                    "    SM [%]                     %   12.50\n"
                                    "    Duration                  us   1"));
    assert_fact(0, "compute_throughput", 0.125);
    assert_missing(0, "time");
    assert_warned("test:5: the file is cut short");
    assert_ok(read_text(KERNEL_LINE SECTION(
        "Source Counters", "Duration  us  50\n") "    OPT   This kernel has uncoalesced global "
                                                 "accesses, for a total of 3 too many\n"
                                                 "          of the total 40"));
    assert_missing(0, "sector_ratio");
    assert_warned("the file is cut short");
    assert_ok(read_text(DETAILS_HEADER "0,k,SM,%,5\n\"0\",\"k\",\"Duration\",\"us\",\"12"));
    assert_missing(0, "time");
    assert_warned("test:3: the file is cut short");
    assert_ok(read_text(KERNEL_LINE "Duration nsecond (!) nan\nRegisters Per Thread 0\n"));
    assert_missing(0, "registers");
    assert_warned("a launch failed");
    assert_ok(read_text("SM % 5\nDuration 12\n"));
    assert_missing(0, "time");
    assert_warned("test:2: the unit of a value is missing");
}

static void says_why_there_are_no_metrics(void **state) {
    (void)state;
    assert_refused(read_text("==ERROR== ERR_NVGPUCTRPERM - no\n"), "`roofcalc predict`");
    assert_refused(read_text("==PROF== Connected\n==WARNING== No kernels were profiled.\n"),
                   "profiled no kernels");
    assert_refused(read_text("==PROF== Report: /tmp/a.ncu-rep\n"), "went to the .ncu-rep");
    assert_refused(read_text("==ERROR== The application returned 9.\n"), "returned 9");
    assert_refused(read_text("Time (%)  Total Time (ns)  Num Calls  Name\n"), "timeline");
    assert_refused(read_text("SM 80\nCompute 8.6\n"), "not Nsight Compute output");
    assert_refused(read_text(""), "empty");
    assert_null(profiles);
}

static void reads_past_the_margin_of_a_log(void **state) {
    (void)state;
    assert_ok(read_text("9:59 [rank 0]" KERNEL_LINE "9:59 [rank 0]  Section: Launch Statistics\n"
                        "10:00 [rank 12]  Duration  us  5\n10:00 [rank 12]  # SMs  SM  82\n"));
    assert_string_equal(roof_profiles_kernel(profiles, 0), "k(float *)");
    assert_fact(0, "time", 5e-6);
    assert_fact(0, "sms", 82);
    /* A heading in Markdown is no margin. */
    assert_ok(read_text("# Section: Launch Statistics\nDuration  us  5\n# SMs  SM  82\n"));
    assert_fact(0, "sms", 82);
}

static void reads_what_people_keep_of_a_profile(void **state) {
    (void)state;
    assert_ok(read_text("rows(float *, int)\nDuration  ms  6.5\n\n"
                        "columns (8, 1, 1)x(64, 1, 1)\n| **Duration** | ms | **2.5** |\n"));
    assert_launches(2);
    assert_string_equal(roof_profiles_kernel(profiles, 0), "rows(float *, int)");
    assert_string_equal(roof_profiles_kernel(profiles, 1), "columns");
    assert_fact(1, "time", 2.5e-3);
    assert_fact(1, "threads", 64);

    assert_ok(read_text("Compute (SM) Throughput [%]\t12.5\tDuration [usecond]\t45\n"));
    assert_fact(0, "compute_throughput", 0.125);
    assert_fact(0, "time", 45e-6);
}

static void adds_the_two_directions_of_dram(void **state) {
    (void)state;
    assert_ok(read_text("dram__bytes_read.sum.pct_of_peak_sustained_elapsed % 50\n"
                        "dram__bytes_write.sum.pct_of_peak_sustained_elapsed % 30\n"
                        "dram__bytes_read.sum.per_second Gbyte/s 500\n"
                        "dram__bytes_write.sum.per_second Gbyte/s 300\nDuration ms 2\n"));
    assert_fact(0, "dram_throughput", 0.8);
    assert_fact(0, "dram_bytes", 1.6e9);
    assert_fact(0, "peak_bandwidth", 1e12);
}

static void notices_a_cut_between_rows(void **state) {
    (void)state;
    assert_ok(read_text(DETAILS_HEADER "0,k,Duration,us,5\n0,k,Memory [%],%,40\n"
                                       "1,k,Duration,us,6\n"));
    assert_launches(2);
    assert_warned("cut short");
    /* Another run with other metrics is whole. */
    assert_ok(read_text(DETAILS_HEADER "0,k,Duration,us,5\n0,k,Memory [%],%,40\n"
                                       "1,k,Grid Size,,6\n"));
    assert_int_equal(profiles->ledger.entries.count, 0);
}

static void reads_tables_of_several_launches(void **state) {
    (void)state;
    static const char *const forms[] = {
        "| Metric | before | after |\n|---|---|---|\n| Duration | 4.10 ms | 1200 us |\n"
        "| Memory Throughput | 22.0% | **88.0%** |\n",
        "| | Unit | before | after |\n| Duration | ms | 4,10 | 1,20 |\n| Memory [%] | % | 22 | 88 "
        "|\n",
        "Metric\tbefore\tafter\nDuration [ms]\t4.1\t1.2\nMemory Throughput (%)\t22\t88\n",
        "Metric Name,Metric Unit,before,after\nDuration,ms,4.1,1.2\nMemory Throughput,%,22,88\n",
        "                   before   after\nDuration    ms     4.1      1.2\nGrid Size   8   8\n\n"
        "Memory Throughput  %  22  88\n",
        "| Kernel | Duration (ms) | Memory Throughput |\n|--|--|--|\n| before | 4.1 | 22% |\n"
        "| after | 1.2 | 88% |\n",
        "Version;Duration [us];Memory [%]\nbefore;4100;22\nafter;1200;88\n",
    };
    for (size_t i = 0; i < RF_COUNT(forms); i++) {
        assert_ok(read_text(forms[i]));
        assert_launches(2);
        assert_string_equal(roof_profiles_kernel(profiles, 1), "after");
        assert_fact(0, "time", 4.1e-3);
        assert_fact(1, "time", 1.2e-3);
        assert_fact(1, "memory_throughput", 0.88);
        assert_int_equal(profiles->ledger.entries.count, 0);
    }
    assert_ok(read_text("Duration: 4.1 ms -> 1.2 ms\nMemory Throughput: 22% -> 88%\n"));
    assert_fact(1, "memory_throughput", 0.88);
    assert_ok(read_text("|Metric|a|b|c|Speedup|\n|Duration|4 ms|2 ms|1 ms|4x|\n|SM|5%|-|7%||\n"));
    assert_launches(3);
    assert_missing(1, "compute_throughput");
    assert_fact(2, "compute_throughput", 0.07);
    assert_warned("'Speedup'");
    /* The first rows may be of no use, or incomplete. */
    assert_ok(read_text("|Metric|a|b|\n|-|-|-|\n|Loops|3|4|\n|SM|n/a|7%|\n|Duration|4 ms|2 ms|\n"));
    assert_string_equal(roof_profiles_kernel(profiles, 0), "a");
    assert_fact(0, "time", 4e-3);
    assert_fact(1, "compute_throughput", 0.07);
    assert_ok(read_text("|Metric|Value|Why|\n|Duration|4 ms|too slow|\n|SM|5%|idle|\n"));
    assert_launches(1);
    assert_int_equal(profiles->ledger.entries.count, 0);
}

static void drops_nothing_in_silence(void **state) {
    (void)state;
    static const struct {
        const char *text, *warning;
        bool is_gap;
    } cases[] = {
        {"Duration us 5\nMem. busy 40%\n", "uses: 'Mem. busy'"},
        {"Duration us 5\nMemory Throughput 40\n", "without a % sign"},
        {"Duration us 5 7\n", "further number that is not used", true},
        {"Duration us 5\nSM % 4\nSM % 40\n", "two values of one metric", true},
        {"Duration us 5.5\nGrid Size 4.096\n", "three decimals", true},
        {"Duration s 0.00\nSM % 4\n", "rounded to 0", true},
        {DETAILS_HEADER "0,k,SM,%,5\n0,k,Duration,ns,85,000\n", "do not match the header", true},
        {DETAILS_HEADER "0,k,SM,%,5\n0,k,Duration,ns,8x5\n", "not a number", true},
        {"Kernel Name,Duration [us],SM [%]\na,5\nb,6,7\n", "fewer cells", true},
        {"Kernel Name,Duration [us],Busy [%]\na,5,6\n", "'Busy'"},
        {SOURCE_HEADER "7,x,-,-,9,5,6 4,8,8,1\n", "is not a number", true},
        {SOURCE_HEADER "7,x,-,-,9\n8,x,-,-,9,5,64,8,8,1\n", "does not match its header", true},
        {"Duration us 5\nsm__ops_path_tensor_src_fp2.sum 5\n", "unknown type", true},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        assert_ok(read_text(cases[i].text));
        assert_warned(cases[i].warning);
        assert_int_equal(rf_ledger_has_gap(&profiles->ledger), cases[i].is_gap);
    }
    assert_refused(read_text("Duration\tms\t5,125\n"), "could be a decimal mark");
    assert_ok(read_text("Duration\tms\t5,125\nSM\t%\t4,5\n"));
    assert_fact(0, "time", 5.125e-3);
    assert_ok(read_text(SOURCE_HEADER "7,x,-,-,9,5,8’192,1'024,8,1\n"));
    assert_fact(0, "sector_ratio", 8);
}

#define OPS(name, count) "sm__ops_path_tensor_" name " " #count "\n"
#define CHART(label, unit, value) label "  " unit "  " #value "\n"
#define RATE(name, value) \
    "smsp__sass_thread_inst_executed_op_" name "_pred_on.sum.per_cycle_elapsed " #value "\n"

static void counts_the_flops_of_every_architecture(void **state) {
    (void)state;
    static const struct {
        const char *rows, *key;
        double flops;
    } cases[] = {
        {"device__attribute_compute_capability_major 7\ndevice__attribute_compute_capability_minor "
         "0\n"
         "smsp__inst_executed_pipe_tensor.sum.per_cycle_elapsed 3\n",
         "tensor_flops", 3 * 512 * 1000},
        {OPS("src_fp16_dst_fp16.sum", 5) OPS("src_fp16_dst_fp32.sum", 7) OPS("src_int4.sum", 9),
         "tensor_flops", 21},
        {OPS("src_bf16_dst_fp32_sparsity_off.sum", 5) OPS("src_bf16_dst_fp32_sparsity_on.sum", 7)
             OPS("src_fp16_bf16_tf32_dst_fp32.sum", 12),
         "tensor_flops", 12},
        /* Hopper counts the same operations by type and by instruction. */
        {OPS("src_fp16.sum", 12) OPS("op_hgmma_src_fp16_sparsity_off.sum", 8)
             OPS("op_hmma_src_fp16_dst_fp32_sparsity_off.sum", 4),
         "tensor_flops", 12},
        {OPS("src_fp4_fp6_fp8_dst_fp32.sum", 30)
             OPS("op_utcqmma_src_fp8_dst_fp32_sparsity_off.sum", 20) OPS("src_fp4_dst_fp32.sum", 5),
         "tensor_flops", 35},
        {OPS("src_fp8_sparsity_off.sum.per_cycle_elapsed", 2), "tensor_flops", 2000},
        {"DRAM Achieved Value (Src:int8 Sparsity:off)\n" CHART(
             "Tensor Operations Per Cycle", "",
             3) "L2 Achieved Value (Src:int8 Sparsity:off)\n" CHART("Tensor Operations Per Cycle",
                                                                    "", 3),
         "tensor_flops", 3000},
        /* Unknown is not 0. */
        {OPS("src_fp64.sum", 0), "tensor_flops", NAN},
        {OPS("src_fp16.sum", 0) "SM: Pipe Tensor Cycles Active  %  60\n", "tensor_flops", NAN},
        {RATE("ffma", 4), "fp32_flops", NAN},
        {RATE("fadd", 1) RATE("fmul", 0) RATE("ffma", 1) RATE("fadd2", 10) RATE("ffma2", 100),
         "fp32_flops", 423e3},
        {CHART("Predicated-On DFMA Operations Per Cycle", "inst", 8) CHART(
             "Predicated-On DADD Thread Instructions Executed Per Cycle", "inst/cycle", 1)
             CHART("Predicated-On DMUL Thread Instructions Executed Per Cycle", "inst/cycle", 2),
         "fp64_flops", 11e3},
        {CHART("Predicated-On HFMA Operations Per Cycle", "inst",
               8) CHART("Predicated-On HADD Thread Instructions Executed Per Cycle", "inst", 2)
             CHART("Predicated-On HMUL Thread Instructions Executed Per Cycle", "inst/cycle", 2),
         "fp16_flops", 14e3},
    };
    for (size_t i = 0; i < RF_COUNT(cases); i++) {
        rf_buffer text = {0};
        rf_buffer_printf(&text, "Elapsed Cycles cycle 1000\n%s", cases[i].rows);
        assert_ok(read_text(rf_buffer_text(&text)));
        rf_buffer_free(&text);
        if (isnan(cases[i].flops))
            assert_missing(0, cases[i].key);
        else
            assert_fact(0, cases[i].key, cases[i].flops);
    }
    for (rf_stall stall = 0; stall < RF_STALL_COUNT; stall++)
        assert_int_equal(rf_name_index(rf_str_of(rf_stalls[stall].id), rf_stall_vocabulary), stall);
}

static void refuses_too_many_launches(void **state) {
    (void)state;
    rf_buffer text = {0};
    rf_buffer_repeat(&text, "Duration us 1\n", RF_PROFILE_MAX_LAUNCHES);
    assert_ok(read_text(rf_buffer_text(&text)));
    rf_buffer_puts(&text, "Duration us 1\n");
    assert_int_equal(read_text(rf_buffer_text(&text)), ROOF_ERROR_LIMIT);
    rf_buffer_free(&text);
}

static roof_status give(const char *first, double a, const char *second, double b) {
    roof_profiles_free(profiles);
    return roof_profiles_from_facts("k", (const char *[]){first, second}, (double[]){a, b}, 2,
                                    &profiles, &error);
}

static void takes_facts_by_key(void **state) {
    (void)state;
    assert_ok(give("global_sectors", 90, "global_ideal_sectors", 30));
    assert_fact(0, "sector_ratio", 3);
    assert_int_equal(roof_profiles_origin(profiles, 0, "global_sectors"), ROOF_ORIGIN_GIVEN);
    for (size_t i = 0; roof_profiles_key(i) || i < RF_FACT_COUNT; i++)
        assert_ok(give(roof_profiles_key(i), 1, i ? "time" : "sms", ROOF_UNKNOWN));
    assert_refused(give("time", 1, "dram_thruput", 1), "dram_throughput");
    assert_refused(give("time", 1, "time", 2), "twice");
    assert_refused(give("time", 0, "sms", 2), "above 0");
    assert_refused(give("time", 1, "memory_throughput", 92), "100%");
    assert_refused(give("memory_throughput", 0.2, "dram_throughput", 0.8), "swapped");
    assert_int_equal(roof_profiles_read(NULL, 1, &profiles, NULL), ROOF_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_todays_text),
        cmocka_unit_test(reads_old_names_in_any_locale),
        cmocka_unit_test(a_summary_gives_its_average),
        cmocka_unit_test(reads_fragments),
        cmocka_unit_test(reads_csv_pages),
        cmocka_unit_test(reads_the_windows_exports),
        cmocka_unit_test(takes_figures_from_the_advice),
        cmocka_unit_test(estimates_waste_from_plain_counters),
        cmocka_unit_test(reads_the_source_page),
        cmocka_unit_test(merges_files_about_one_launch),
        cmocka_unit_test(keeps_what_a_damaged_file_holds),
        cmocka_unit_test(says_why_there_are_no_metrics),
        cmocka_unit_test(reads_past_the_margin_of_a_log),
        cmocka_unit_test(reads_what_people_keep_of_a_profile),
        cmocka_unit_test(adds_the_two_directions_of_dram),
        cmocka_unit_test(notices_a_cut_between_rows),
        cmocka_unit_test(reads_tables_of_several_launches),
        cmocka_unit_test(drops_nothing_in_silence),
        cmocka_unit_test(counts_the_flops_of_every_architecture),
        cmocka_unit_test(refuses_too_many_launches),
        cmocka_unit_test(takes_facts_by_key),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    roof_profiles_free(profiles);
    return failed;
}

/* The names that Nsight Compute has given to each figure, from 2019 on. */
#include "base/number.h"
#include "profile/ncu/reader.h"

#define ELAPSED ".avg.pct_of_peak_sustained_elapsed"
#define ACTIVE ".avg.pct_of_peak_sustained_active"
#define GLOBAL "_pipe_lsu_mem_global_op_"
#define CONFLICTS "l1tex__data_bank_conflicts_pipe_lsu_mem_shared"
#define WAVEFRONTS "l1tex__data_pipe_lsu_wavefronts_mem_shared"
#define SECTOR_BYTES "sm__sass_average_data_bytes_per_sector_mem_global_op_"
#define ATOMIC_UNIT "lts__d_atomic_input_cycles_active"
#define COPIES "sm__sass_l1tex_t_sectors" GLOBAL "ldgsts_cache_"
#define ROW(slot, unit, names) \
    { {RF_##slot, ROOF_UNIT_##unit}, names }
#define ACTIVE_ROW(unit, names) \
    { {RF_NCU_WHILE_ACTIVE + RF_##unit##_THROUGHPUT, ROOF_UNIT_SHARE}, names }

/* Names are separated by bars, and matched as by make_key(). */
/* clang-format off */
static const struct {
    rf_metric metric;
    const char *names;
} table[] = {
    ROW(TIME, SECONDS, "Duration|Kernel Duration|GPU Time|gpu__time_duration.sum|"
        "gpu__time_duration.avg|gpu__time_duration"),
    ROW(NCU_CYCLES, NUMBER, "Elapsed Cycles|gpc__cycles_elapsed.max|sm__cycles_elapsed.avg|"
        "sm__cycles_elapsed.max"),
    ROW(NCU_ACTIVE_CYCLES, NUMBER, "SM Active Cycles|sm__cycles_active.avg"),
    ROW(SM_CLOCK, HERTZ, "SM Frequency|gpc__cycles_elapsed.avg.per_second|"
        "sm__cycles_elapsed.avg.per_second"),

    ROW(MEMORY_THROUGHPUT, SHARE, "Memory Throughput|Memory|SOL Memory|Memory SOL|Mem Throughput|"
        "gpu__compute_memory_throughput" ELAPSED "|gpu__compute_memory_sol_pct"),
    ROW(COMPUTE_THROUGHPUT, SHARE, "Compute (SM) Throughput|Compute (SM)|SM|SOL SM|SM Throughput|"
        "Compute Throughput|Compute|Compute SOL|sm__throughput" ELAPSED "|sm__sol_pct"),
    ROW(DRAM_THROUGHPUT, SHARE, "DRAM Throughput|SOL DRAM|SOL FB|DRAM: Cycles Active|"
        "gpu__dram_throughput" ELAPSED "|dram__throughput" ELAPSED "|dram__cycles_active" ELAPSED
        "|DRAM|DRAM SOL|mcc__dram_throughput" ELAPSED),
    ROW(L2_THROUGHPUT, SHARE, "L2 Cache Throughput|L2 Throughput|SOL L2|SOL L2 Cache|"
        "lts__throughput" ELAPSED),
    ROW(L1_THROUGHPUT, SHARE, "l1tex__throughput" ELAPSED),
    ACTIVE_ROW(L1, "L1/TEX Cache Throughput|L1 Cache Throughput|L1/TEX Throughput|SOL TEX|"
        "L1 Throughput|SOL L1/TEX Cache|l1tex__throughput" ACTIVE),
    ROW(ISSUE_THROUGHPUT, SHARE, "SM: Issue Active|sm__issue_active" ELAPSED
        "|sm__inst_issued" ELAPSED),
    ACTIVE_ROW(ISSUE, "sm__issue_active" ACTIVE "|sm__inst_issued" ACTIVE),
    ROW(NCU_ISSUE_SLOTS, SHARE, "Issue Slots Busy"),
    ROW(NCU_IPC, NUMBER, "Executed Ipc Elapsed"),
    ROW(NCU_MEMORY_PIPES, SHARE, "Mem Pipes Busy"),
    ROW(LSU_THROUGHPUT, SHARE, "SM: Inst Executed Pipe Lsu|sm__inst_executed_pipe_lsu" ELAPSED),
    ACTIVE_ROW(LSU, "sm__inst_executed_pipe_lsu" ACTIVE),
    ROW(FMA_THROUGHPUT, SHARE, "SM: Pipe Fma Cycles Active|sm__pipe_fma_cycles_active" ELAPSED),
    ACTIVE_ROW(FMA, "sm__pipe_fma_cycles_active" ACTIVE),
    ROW(ALU_THROUGHPUT, SHARE, "SM: Pipe Alu Cycles Active|sm__pipe_alu_cycles_active" ELAPSED),
    ACTIVE_ROW(ALU, "sm__pipe_alu_cycles_active" ACTIVE),
    ROW(SFU_THROUGHPUT, SHARE, "SM: Inst Executed Pipe Xu|sm__inst_executed_pipe_xu" ELAPSED),
    ACTIVE_ROW(SFU, "sm__inst_executed_pipe_xu" ACTIVE),
    ROW(FP64_THROUGHPUT, SHARE, "SM: Pipe Fp64 Cycles Active|sm__pipe_fp64_cycles_active" ELAPSED),
    ACTIVE_ROW(FP64, "sm__pipe_fp64_cycles_active" ACTIVE "|sm__inst_executed_pipe_fp64" ACTIVE),
    ROW(TENSOR_THROUGHPUT, SHARE, "SM: Pipe Tensor Cycles Active|SM: Pipe Tensor Cycles Active V2|"
        "SM: Pipe Tensor Cycles Active Realtime|SM: Pipe Tc Cycles Active"),

    ROW(BLOCKS, COUNT, "Grid Size|launch__grid_size"),
    ROW(THREADS, COUNT, "Block Size|launch__block_size"),
    ROW(REGISTERS, COUNT, "Registers Per Thread|Registers|Registers/Thread|"
        "launch__registers_per_thread"),
    ROW(STATIC_SHARED, BINARY_BYTES, "Static Shared Memory Per Block|"
        "launch__shared_mem_per_block_static"),
    ROW(DYNAMIC_SHARED, BINARY_BYTES, "Dynamic Shared Memory Per Block|"
        "launch__shared_mem_per_block_dynamic"),
    ROW(WAVES, NUMBER, "Waves Per SM|launch__waves_per_multiprocessor"),
    ROW(THEORETICAL_OCCUPANCY, SHARE, "Theoretical Occupancy|"
        "sm__maximum_warps_per_active_cycle_pct"),
    ROW(ACHIEVED_OCCUPANCY, SHARE, "Achieved Occupancy|sm__warps_active" ACTIVE),
    ROW(WARPS_LIMIT, COUNT, "Block Limit Warps|launch__occupancy_limit_warps"),
    ROW(BLOCKS_LIMIT, COUNT, "Block Limit SM|launch__occupancy_limit_blocks"),
    ROW(REGISTERS_LIMIT, COUNT, "Block Limit Registers|launch__occupancy_limit_registers"),
    ROW(SHARED_LIMIT, COUNT, "Block Limit Shared Mem|Block Limit Local Mem|"
        "launch__occupancy_limit_shared_mem"),
    ROW(BARRIERS_LIMIT, COUNT, "Block Limit Barriers|launch__occupancy_limit_barriers"),

    ROW(WARP_INSTRUCTIONS, COUNT, "Executed Instructions|inst_executed|sm__inst_executed.sum"),
    ROW(ACTIVE_LANES, NUMBER, "Avg. Active Threads Per Warp|"
        "sm__thread_inst_executed_per_inst_executed.ratio"),
    ROW(NCU_WARP_CYCLES, NUMBER, "Warp Cycles Per Issued Instruction|"
        "sm__average_warp_latency_per_inst_issued.ratio"),
    ROW(NCU_TENSOR_CHART, NUMBER, "Tensor Operations Per Cycle"),
    ROW(NCU_TENSOR_INSTRUCTIONS, COUNT, "sm__inst_executed_pipe_tensor.sum"),
    ROW(NCU_TENSOR_INSTRUCTION_RATE, NUMBER, "Tensor Instructions Executed Per Cycle|"
        "sm__inst_executed_pipe_tensor.sum.per_cycle_elapsed"),

    ROW(GLOBAL_LOAD_REQUESTS, COUNT, "l1tex__t_requests" GLOBAL "ld.sum"),
    ROW(GLOBAL_LOAD_SECTORS, COUNT, "l1tex__t_sectors" GLOBAL "ld.sum"),
    ROW(GLOBAL_STORE_REQUESTS, COUNT, "l1tex__t_requests" GLOBAL "st.sum"),
    ROW(GLOBAL_STORE_SECTORS, COUNT, "l1tex__t_sectors" GLOBAL "st.sum"),
    ROW(GLOBAL_SECTORS, COUNT, "memory_l2_theoretical_sectors_global|memory_l2_sectors_global|"
        "memory_l2_transactions_global"),
    ROW(GLOBAL_IDEAL_SECTORS, COUNT, "memory_l2_theoretical_sectors_global_ideal|"
        "memory_l2_sectors_global_ideal|memory_ideal_l2_transactions_global"),
    ROW(NCU_LOAD_EFFICIENCY, SHARE, SECTOR_BYTES "ld.pct"),
    ROW(NCU_STORE_EFFICIENCY, SHARE, SECTOR_BYTES "st.pct"),
    ROW(NCU_LOAD_SECTOR_BYTES, NUMBER, SECTOR_BYTES "ld.ratio|"
        "Average Bytes Per Sector For Global Loads"),
    ROW(NCU_STORE_SECTOR_BYTES, NUMBER, SECTOR_BYTES "st.ratio|"
        "Average Bytes Per Sector For Global Stores"),
    ROW(NCU_SECTORS_PER_LOAD, NUMBER, "l1tex__average_t_sectors_per_request" GLOBAL "ld.ratio"),
    ROW(NCU_SECTORS_PER_STORE, NUMBER, "l1tex__average_t_sectors_per_request" GLOBAL "st.ratio"),

    ROW(SHARED_WAVEFRONTS, COUNT, "memory_l1_wavefronts_shared|memory_l1_transactions_shared"),
    ROW(SHARED_IDEAL_WAVEFRONTS, COUNT, "memory_l1_wavefronts_shared_ideal|"
        "memory_ideal_l1_transactions_shared"),
    ROW(NCU_CONFLICTS, COUNT, CONFLICTS ".sum"),
    ROW(NCU_LOAD_CONFLICTS, COUNT, CONFLICTS "_op_ld.sum"),
    ROW(NCU_STORE_CONFLICTS, COUNT, CONFLICTS "_op_st.sum"),
    ROW(NCU_WAVEFRONTS, COUNT, WAVEFRONTS ".sum"),
    ROW(NCU_LOAD_WAVEFRONTS, COUNT, WAVEFRONTS "_op_ld.sum"),
    ROW(NCU_STORE_WAVEFRONTS, COUNT, WAVEFRONTS "_op_st.sum"),
    ROW(NCU_SHARED_REQUESTS, COUNT, "sm__sass_inst_executed_op_shared.sum"),
    ROW(NCU_SHARED_LOADS, COUNT, "sm__inst_executed_op_shared_ld.sum|"
        "sm__sass_inst_executed_op_shared_ld.sum"),
    ROW(NCU_SHARED_STORES, COUNT, "sm__inst_executed_op_shared_st.sum|"
        "sm__sass_inst_executed_op_shared_st.sum"),
    ROW(NCU_LOCAL_LOADS, COUNT, "l1tex__t_requests_pipe_lsu_mem_local_op_ld.sum|"
        "sm__sass_inst_executed_op_local_ld.sum|sm__inst_executed_op_local_ld.sum"),
    ROW(NCU_LOCAL_STORES, COUNT, "l1tex__t_requests_pipe_lsu_mem_local_op_st.sum|"
        "sm__sass_inst_executed_op_local_st.sum|sm__inst_executed_op_local_st.sum"),
    ROW(NCU_SPILL_REQUESTS, COUNT, "Local Memory Spilling Requests|"
        "derived__local_spilling_requests|sass__inst_executed_register_spilling_mem_local"),
    ROW(NCU_ATOMICS, COUNT, "l1tex__t_requests" GLOBAL "atom.sum"),
    ROW(NCU_REDUCTIONS, COUNT, "l1tex__t_requests" GLOBAL "red.sum"),
    ROW(NCU_ATOMIC_UNIT, SHARE, "L2: D Atomic Input Cycles Active|" ATOMIC_UNIT ELAPSED),
    ROW(NCU_BUSIEST_ATOMIC_UNIT, SHARE, ATOMIC_UNIT ".max.pct_of_peak_sustained_elapsed"),
    ROW(NCU_CACHED_COPY_SECTORS, COUNT, COPIES "access.sum"),
    ROW(NCU_UNCACHED_COPY_SECTORS, COUNT, COPIES "bypass.sum"),
    ROW(NCU_BULK_COPY_BYTES, BYTES, "l1tex__m_xbar2l1tex_read_bytes_mem_global_op_tma_ld.sum"),
    ROW(NCU_ALLOCATED_BYTES, BYTES, "profiler__replayer_bytes_mem_accessible.max"),

    ROW(L1_BYTES, BYTES, "l1tex__t_bytes.sum"),
    ROW(L2_BYTES, BYTES, "lts__t_bytes.sum"),
    ROW(NCU_L2_SECTORS, COUNT, "lts__t_sectors_srcunit_tex.sum"),
    ROW(NCU_L2_READ_SECTORS, COUNT, "lts__t_sectors_op_read.sum"),
    ROW(NCU_L2_WRITE_SECTORS, COUNT, "lts__t_sectors_op_write.sum"),
    ROW(DRAM_BYTES, BYTES, "dram__bytes.sum"),
    ROW(DRAM_READ_BYTES, BYTES, "dram__bytes_read.sum|dram__bytes_op_read.sum"),
    ROW(DRAM_WRITE_BYTES, BYTES, "dram__bytes_write.sum|dram__bytes_op_write.sum"),
    ROW(NCU_DRAM_READ_SECTORS, COUNT, "dram__sectors_read.sum|dram__sectors_op_read.sum"),
    ROW(NCU_DRAM_WRITE_SECTORS, COUNT, "dram__sectors_write.sum|dram__sectors_op_write.sum"),
    ROW(NCU_DRAM_RATE, BYTES_PER_SECOND, "DRAM Bandwidth|dram__bytes.sum.per_second"),
    ROW(NCU_DRAM_READ_RATE, BYTES_PER_SECOND, "dram__bytes_read.sum.per_second|"
        "dram__bytes_op_read.sum.per_second"),
    ROW(NCU_DRAM_WRITE_RATE, BYTES_PER_SECOND, "dram__bytes_write.sum.per_second|"
        "dram__bytes_op_write.sum.per_second"),
    ROW(NCU_DRAM_READ_SHARE, SHARE, "dram__bytes_read.sum.pct_of_peak_sustained_elapsed|"
        "dram__read_throughput" ELAPSED),
    ROW(NCU_DRAM_WRITE_SHARE, SHARE, "dram__bytes_write.sum.pct_of_peak_sustained_elapsed|"
        "dram__write_throughput" ELAPSED),
    ROW(L1_HIT_RATE, SHARE, "L1/TEX Hit Rate|L1 Hit Rate|l1tex__t_sector_hit_rate.pct"),
    ROW(L2_HIT_RATE, SHARE, "L2 Hit Rate|lts__t_sector_hit_rate.pct"),

    ROW(SMS, COUNT, "# SMs|launch__sm_count|device__attribute_multiprocessor_count"),
    ROW(NCU_DRAM_CLOCK, HERTZ, "DRAM Frequency|Memory Frequency|"
        "dram__cycles_elapsed.avg.per_second"),
    ROW(NCU_DRAM_BYTES_PER_CYCLE, NUMBER, "Theoretical DRAM Bytes Accessible|"
        "dram__bytes.sum.peak_sustained"),
    ROW(NCU_FP32_PEAK, NUMBER, "Theoretical Predicated-On FFMA Operations|"
        "Theoretical Predicated-On FFMA Operations Per Cycle|"
        "derived__sm__sass_thread_inst_executed_op_ffma_pred_on_x2"),
    ROW(NCU_FP64_PEAK, NUMBER, "Theoretical Predicated-On DFMA Operations|"
        "Theoretical Predicated-On DFMA Operations Per Cycle|"
        "derived__sm__sass_thread_inst_executed_op_dfma_pred_on_x2"),
    ROW(NCU_FP32_LANES, NUMBER, "Theoretical Predicated-On FFMA Thread Instructions Executed|"
        "sm__sass_thread_inst_executed_op_ffma_pred_on.sum.peak_sustained"),
    ROW(NCU_FP64_LANES, NUMBER, "Theoretical Predicated-On DFMA Thread Instructions Executed|"
        "sm__sass_thread_inst_executed_op_dfma_pred_on.sum.peak_sustained"),
    ROW(NCU_CAPABILITY_MAJOR, COUNT, "device__attribute_compute_capability_major"),
    ROW(NCU_CAPABILITY_MINOR, COUNT, "device__attribute_compute_capability_minor"),
    ROW(NCU_DEVICE_NAME, NUMBER, "device__attribute_display_name|Device Name"),
    ROW(NCU_DEVICE_INDEX, COUNT, "launch__device_id"),
    ROW(NCU_BOOST_KHZ, COUNT, "device__attribute_clock_rate"),
    ROW(NCU_MEMORY_KHZ, COUNT, "device__attribute_memory_clock_rate"),
    ROW(NCU_MEMORY_BUS_BITS, COUNT, "device__attribute_global_memory_bus_width"),
    ROW(NCU_MEMORY_SIZE, COUNT, "device__attribute_total_memory"),
    ROW(NCU_L2_SIZE, COUNT, "device__attribute_l2_cache_size"),
    ROW(NCU_INTEGRATED, COUNT, "device__attribute_integrated"),
};
/* clang-format on */

/* An FP16 instruction works on a pair, as do Blackwell's packed FP32 ones. */
const rf_ncu_operation rf_ncu_operations[RF_NCU_OPERATION_COUNT] = {
    {"hadd", 2, RF_FP16_WORK},  {"hmul", 2, RF_FP16_WORK},  {"hfma", 4, RF_FP16_WORK},
    {"fadd", 1, RF_FP32_WORK},  {"fmul", 1, RF_FP32_WORK},  {"ffma", 2, RF_FP32_WORK},
    {"dadd", 1, RF_FP64_WORK},  {"dmul", 1, RF_FP64_WORK},  {"dfma", 2, RF_FP64_WORK},
    {"fadd2", 2, RF_FP32_WORK}, {"fmul2", 2, RF_FP32_WORK}, {"ffma2", 4, RF_FP32_WORK},
};

/* What follows "sm__pipe_" in the tensor pipe's counters, from Volta to Blackwell. Some count one
 * kind of instruction only, so the largest is taken. */
static const char *const tensor_pipes[] = {
    "tensor_cycles_active",
    "tensor_cycles_active_v2",
    "tensor_cycles_active_realtime",
    "tensor_op_hmma_cycles_active",
    "tensor_op_hmma_cycles_active_v2",
    "tensor_op_imma_cycles_active",
    "tensor_op_imma_cycles_active_v2",
    "tensor_op_dmma_cycles_active",
    "tensor_subpipe_hmma_cycles_active",
    "tensor_subpipe_imma_cycles_active",
    "tensor_subpipe_dmma_cycles_active",
    "tc_cycles_active",
};

enum { KEY_SIZE = 128 };

/* Drops letter case, spaces, underscores, colons and "[%]". A counter of the SM's sub-partitions
 * (smsp__) has the SM's total and share, so the two get one key. */
static rf_str make_key(rf_str name, char key[KEY_SIZE]) {
    size_t length = 0;

    static const bool dropped[256] = {['\t'] = true, [' '] = true, ['_'] = true, [':'] = true,
                                      ['['] = true,  ['%'] = true, [']'] = true, ['*'] = true};
    name = rf_str_head(name, KEY_SIZE);
    for (size_t i = 0; i < name.length; i++) {
        unsigned char c = (unsigned char)name.data[i];
        key[length] = (char)(c | ('a' - 'A'));
        length += !dropped[c];
    }
    if (length < 4 || memcmp(key, "smsp", 4) != 0)
        return (rf_str){key, length};
    key[3] = 'm';
    return (rf_str){key + 2, length - 2};
}

static void add(rf_ncu *ncu, rf_str name, size_t slot, roof_unit unit) {
    char key[KEY_SIZE];
    if (ncu->status != ROOF_OK)
        return;
    size_t index = rf_map_add(&ncu->names, make_key(name, key));
    if (index == RF_NOT_FOUND || (index == ncu->metrics.count && !rf_push(&ncu->metrics)))
        rf_ncu_out_of_memory(ncu);
    else
        ncu->metrics.items[index] = (rf_metric){(uint16_t)slot, (uint16_t)unit};
}

static void add_around(rf_ncu *ncu, const char *before, const char *word, const char *after,
                       size_t slot, roof_unit unit) {
    char name[KEY_SIZE];
    rf_format(name, sizeof name, "%s%s%s", before, word, after);
    add(ncu, rf_str_of(name), slot, unit);
}

/* By the counters' names, and by the labels of the roofline charts. */
static void add_operation(rf_ncu *ncu, size_t index) {
    const char *name = rf_ncu_operations[index].name,
               *counter = "sm__sass_thread_inst_executed_op_";
    add_around(ncu, counter, name, "_pred_on.sum", RF_NCU_OPERATIONS + index, ROOF_UNIT_COUNT);
    add_around(ncu, counter, name, "_pred_on.sum.per_cycle_elapsed", RF_NCU_OPERATION_RATES + index,
               ROOF_UNIT_NUMBER);
    add_around(ncu, "Predicated-On ", name, " Thread Instructions Executed Per Cycle",
               RF_NCU_OPERATION_RATES + index, ROOF_UNIT_NUMBER);
    add_around(ncu, "Predicated-On ", name, " Operations Per Cycle", RF_NCU_FLOP_RATES + index,
               ROOF_UNIT_NUMBER);
    add_around(ncu, "derived__smsp__sass_thread_inst_executed_op_", name,
               rf_ncu_operations[index].flops == 4 ? "_pred_on_x4" : "_pred_on_x2",
               RF_NCU_FLOP_RATES + index, ROOF_UNIT_NUMBER);
}

void rf_ncu_index_metrics(rf_ncu *ncu) {
    for (size_t i = 0; i < RF_COUNT(table); i++)
        for (rf_str rest = rf_str_of(table[i].names), name; rf_str_split(&rest, '|', &name);)
            add(ncu, name, table[i].metric.slot, (roof_unit)table[i].metric.unit);

    for (size_t i = 0; i < RF_NCU_OPERATION_COUNT; i++)
        add_operation(ncu, i);
    for (size_t i = 0; i < RF_COUNT(tensor_pipes); i++) {
        add_around(ncu, "sm__pipe_", tensor_pipes[i], ELAPSED, RF_TENSOR_THROUGHPUT,
                   ROOF_UNIT_SHARE);
        add_around(ncu, "sm__pipe_", tensor_pipes[i], ACTIVE,
                   RF_NCU_WHILE_ACTIVE + RF_TENSOR_THROUGHPUT, ROOF_UNIT_SHARE);
    }
    for (size_t i = 0; i < RF_STALL_COUNT; i++) {
        const char *id = rf_stalls[i].id;
        add_around(ncu, "Stall ", id, "", RF_NCU_STALL_CYCLES + i, ROOF_UNIT_NUMBER);
        add_around(ncu, "sm__average_warps_issue_stalled_", id, "_per_issue_active.ratio",
                   RF_NCU_STALL_CYCLES + i, ROOF_UNIT_NUMBER);
        add_around(ncu, "sm__warp_issue_stalled_", id, "_per_warp_active.pct",
                   RF_NCU_STALL_SHARES + i, ROOF_UNIT_SHARE);
    }
}

const rf_metric *rf_ncu_find_metric(rf_ncu *ncu, rf_str name, rf_str unit) {
    static const rf_metric dram_rate = {RF_NCU_DRAM_RATE, ROOF_UNIT_BYTES_PER_SECOND};
    static const rf_metric doubled[] = {{RF_NCU_FLOP_RATES, ROOF_UNIT_NUMBER},
                                        {RF_NCU_FLOP_RATES + 1, ROOF_UNIT_NUMBER}};
    /* --print-metric-name label-name prints "Label (name)". */
    if (name.length && name.data[name.length - 1] == ')' && rf_str_contains(name, "__")) {
        size_t start = name.length - 1;
        while (start > 0 && name.data[start - 1] != '(')
            start--;
        name = (rf_str){name.data + start, name.length - start - 1};
    }
    char key[KEY_SIZE];
    size_t index = rf_map_find(&ncu->names, make_key(name, key));
    if (index == RF_NOT_FOUND)
        return rf_ncu_tensor_metric(ncu, name);
    const rf_metric *metric = &ncu->metrics.items[index];
    if (metric->slot == RF_NCU_TENSOR_CHART)
        return rf_ncu_tensor_chart_metric(ncu);
    /* The FP16 chart doubles two counters under their own labels, and only the unit shows it. */
    size_t operation = (size_t)metric->slot - RF_NCU_OPERATION_RATES;
    if (operation < RF_COUNT(doubled) && rf_str_equals(unit, "inst"))
        return &doubled[operation];
    /* One label serves for a share and for a rate. */
    bool rate = (metric->slot == RF_MEMORY_THROUGHPUT || metric->slot == RF_DRAM_THROUGHPUT) &&
                rf_str_contains(unit, "/");
    return rate ? &dram_rate : metric;
}

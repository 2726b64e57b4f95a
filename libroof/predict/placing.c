/* Whether a launch can run on a device, and how many of its blocks at once. */
#include "occupancy/entries.h"
#include "occupancy/launch.h"
#include "occupancy/log_line.h"
#include "predict/predict.h"

enum { MOST_THREADS = 1024, MOST_BARRIERS = 16 };

roof_status rf_check_shapes(rf_prediction *prediction, roof_error *error) {
    const rf_function *kernel = prediction->flow->program->kernel;
    roof_shape grid = prediction->setup.grid;
    roof_shape *block = &prediction->setup.block;
    roof_shape required = kernel->required_block;
    if (block->x == 0 && block->y == 0 && block->z == 0)
        *block = required;
    double threads = rf_shape_volume(*block);
    if (threads == 0 || rf_shape_volume(grid) == 0)
        return rf_fail(error, "give the threads of a block and the blocks of the grid, as in "
                              "--block 32x8 --grid 4096");
    RF_TRY(roof_launch_check_shapes(grid, *block, error));
    if (threads > MOST_THREADS)
        return rf_fail(error, "the launch cannot run: a block has at most %d threads, not %s",
                       MOST_THREADS, rf_shape_show(*block).text);
    if (required.x && memcmp(&required, block, sizeof required) != 0)
        return rf_fail(error,
                       "the launch cannot run: the kernel requires blocks of %s (.reqntid), not %s",
                       rf_shape_show(required).text, rf_shape_show(*block).text);
    roof_shape cluster = kernel->cluster;
    if (grid.x % cluster.x || grid.y % cluster.y || grid.z % cluster.z)
        return rf_fail(error,
                       "the launch cannot run: a grid of %s is not made of whole clusters of %s",
                       rf_shape_show(grid).text, rf_shape_show(cluster).text);
    if (kernel->most_threads && threads > kernel->most_threads)
        return rf_fail(
            error, "the launch cannot run: the kernel's launch bounds allow %u threads, not %.0f",
            kernel->most_threads, threads);
    return ROOF_OK;
}

static roof_status check_device(const roof_device *device, roof_error *error) {
    RF_TRY(rf_occupancy_need_device(device, error));
    bool known = isfinite(device->sms * device->clock * device->peak_bandwidth * device->l1_size) &&
                 device->fp32_lanes > 0 && device->fp64_lanes > 0;
    static const rf_ceiling_id needed[] = {
        RF_DRAM_COPY_BANDWIDTH,
        RF_DRAM_READ_BANDWIDTH,
        RF_DRAM_WRITE_BANDWIDTH,
        RF_DRAM_SCATTERED_BANDWIDTH,
        RF_L2_USABLE_SIZE,
        RF_L2_BANDWIDTH,
        RF_L2_WRITE_BANDWIDTH,
        RF_L2_SCATTERED_READ_BANDWIDTH,
        RF_L2_SCATTERED_WRITE_BANDWIDTH,
        RF_ATOMIC_BANDWIDTH,
        RF_EMPTY_KERNEL_TIME,
        RF_SHARED_LATENCY,
        RF_L1_LATENCY,
        RF_L2_LATENCY,
        RF_DRAM_LATENCY,
        RF_DRAM_LATENCY_SPREAD,
        RF_DRAM_QUEUE_DELAY,
        RF_DRAM_MIXED_QUEUE_DELAY,
        RF_FP32_LATENCY,
        RF_FP64_LATENCY,
        RF_INT32_LATENCY,
        RF_SFU_LATENCY,
        RF_TENSOR_LATENCY,
        RF_SHUFFLE_LATENCY,
        RF_BARRIER_LATENCY,
        RF_ATOMIC_INTERVAL,
        RF_SHARED_ATOMIC_INTERVAL,
        RF_BLOCK_LATENCY,
        RF_BLOCK_INTERVAL,
        RF_SM_READ_BANDWIDTH,
        RF_SM_WRITE_BANDWIDTH,
        RF_BRANCH_LATENCY,
        RF_FENCE_LATENCY,
        RF_MBARRIER_LATENCY,
        RF_BULK_COPY_LATENCY,
        RF_TENSOR_ROW_INTERVAL,
        RF_WGMMA_LATENCY,
        RF_INTEGER_ATOMIC_INTERVAL,
        RF_ATOMIC_PAGE_INTERVAL,
        RF_LAUNCH_COST,
        RF_TENSOR_COPY_LATENCY,
        RF_L2_QUEUE_DELAY,
    };
    if (!known)
        return rf_fail(error,
                       "%s lacks the SM count, clock, bandwidth or cache sizes that a prediction "
                       "needs; name a product, such as h100",
                       device->name);
    for (size_t i = 0; i < RF_COUNT(needed); i++)
        if (!isfinite(device->ceilings[needed[i]].value))
            return rf_fail(error,
                           "%s lacks %s, which a prediction needs; give it%s in a device file",
                           device->name, rf_ceilings[needed[i]].key,
                           needed[i] == RF_L2_USABLE_SIZE ? ", or l2_size," : "");
    return ROOF_OK;
}

static void check_target(const rf_prediction *prediction, const roof_device *device) {
    const rf_program *program = prediction->flow->program;
    const rf_ptx_unit *unit = &program->module->units.items[program->kernel->unit];
    bool exact = rf_str_ends(unit->target, "a");
    if (unit->capability > device->compute_capability ||
        (exact && unit->capability != device->compute_capability))
        rf_warn(prediction->report,
                "this PTX is for %.*s, so %s (%s) would need another build; the prediction takes "
                "the code to be the same",
                RF_STR_ARGS(unit->target), device->name, device->architecture);
}

static roof_status check_tensor_cores(const rf_flow *flow, const roof_device *device,
                                      roof_error *error) {
    for (size_t i = 0; i < flow->program->code.count; i++) {
        const rf_lowered *lowered = &flow->lowered[i];
        bool multiplies =
            lowered->tensor_flops > 0 || flow->program->code.items[i].opcode == RF_OP_TCGEN05_MMA;
        if (!multiplies || rf_device_has_tensor(device, lowered->precision))
            continue;
        return rf_fail_at(
            error, flow->program->module->input->name, flow->program->code.items[i].ptx_line,
            isnan(device->peak_flops[lowered->precision][RF_TENSOR_CORES])
                ? "the launch cannot be timed: %s has no known rate for %s tensor cores"
                : "the launch cannot run: %s has no %s tensor cores",
            device->name, rf_precisions[lowered->precision].label);
    }
    return ROOF_OK;
}

/* Passes on ptxas's warnings about this kernel's performance. */
static void read_warnings(const rf_prediction *prediction, rf_str log, rf_str symbol,
                          rf_forecast *forecast) {
    for (rf_str text; rf_str_split(&log, '\n', &text);) {
        rf_log_line line = rf_log_line_read(text);
        bool own = line.name.length == 0 || rf_str_same(line.name, symbol);
        if (line.kind != RF_LOG_LOSS || !own)
            continue;
        rf_warn(prediction->report, "ptxas warns of a loss of performance: %.*s",
                RF_STR_ARGS(line.loss));
        forecast->placement.serial_wgmma |=
            rf_str_contains(line.loss, "wgmma.mma_async instructions are serialized");
    }
}

/* A binary's own entry comes last. If it has other registers than ptxas has just given, it was
 * `built_otherwise`, as with -maxrregcount, and the cubins do not hold its code. */
static roof_status read_logs(const rf_prediction *prediction, rf_forecast *forecast,
                             bool *built_otherwise, roof_error *error) {
    rf_entries entries = {.typed = {.launch = roof_launch_init()},
                          .report = prediction->report,
                          .arena = prediction->arena,
                          .devices = &forecast->device,
                          .device_count = 1,
                          .omits_losses = true};
    roof_status status = ROOF_OK;
    for (size_t i = 0; status == ROOF_OK && i < prediction->query->compiler_log_count; i++)
        status = rf_read_compiler_log(&entries, prediction->query->compiler_logs[i], error);
    int32_t own_registers = 0;
    for (size_t i = 0; status == ROOF_OK && i < entries.list.count; i++) {
        const rf_entry *entry = &entries.list.items[i];
        bool own = entry->compute_capability == forecast->device->compute_capability;
        if (!entry->kernel || strcmp(entry->kernel, prediction->name) != 0 ||
            entry->launch.registers < 1 || (forecast->launch.registers > 0 && !own) ||
            entry->launch.registers == own_registers)
            continue;
        *built_otherwise = own_registers > 0;
        own_registers = own ? entry->launch.registers : 0;
        forecast->launch.registers = entry->launch.registers;
        forecast->spills = (rf_spills){fmax(entry->spill_stores, 0), fmax(entry->spill_loads, 0)};
    }
    free(entries.list.items);
    return status;
}

/* ptxas keeps to what the launch bounds and the block's size allow. */
static int32_t capped_estimate(const rf_prediction *prediction, const roof_device *device,
                               int32_t estimate) {
    const rf_function *kernel = prediction->flow->program->kernel;
    double threads = fmax(rf_shape_volume(prediction->setup.block), kernel->most_threads);
    double warps = 4 * ceil(threads / (4 * RF_WARP_SIZE)) * fmax(kernel->least_blocks, 1);
    double most =
        fmax(8 * floor(device->limits.registers_per_block / warps / RF_WARP_SIZE / 8), 16);
    return (int32_t)fmin(fmin(estimate, most),
                         kernel->most_registers ? kernel->most_registers : most);
}

roof_status rf_read_compiler(const rf_prediction *prediction, const rf_function *kernel,
                             rf_forecast *forecast, roof_error *error) {
    const roof_predict_query *query = prediction->query;
    forecast->launch = roof_launch_init();
    forecast->launch.registers = -1;
    bool built_otherwise = false;
    RF_TRY(read_logs(prediction, forecast, &built_otherwise, error));
    for (size_t i = 0; i < query->compiler_log_count; i++)
        read_warnings(prediction, query->compiler_logs[i]->text, kernel->name, forecast);
    /* Registers given by hand are another build's, or a supposition. Spills must still be placed.
     */
    bool applies = !built_otherwise && (query->registers < 0 || forecast->spills.stores > 0);
    for (size_t i = 0; applies && i < query->cubin_count && forecast->machine_code.count == 0; i++)
        if (rf_machine_code_read(query->cubins[i], kernel->name,
                                 forecast->device->compute_capability, &forecast->machine_code,
                                 NULL) == ROOF_ERROR_MEMORY)
            return rf_fail_memory(error);
    forecast->registers_from = query->registers > 0 ? RF_REGISTERS_GIVEN : RF_REGISTERS_COMPILED;
    forecast->launch.registers =
        query->registers > 0 ? query->registers : forecast->launch.registers;
    if (query->spill_stores < 0 && query->spill_loads < 0)
        return ROOF_OK;
    /* What is given by hand is not what this machine code does. */
    forecast->spills = (rf_spills){fmax(query->spill_stores, 0), fmax(query->spill_loads, 0)};
    forecast->machine_code.count = 0;
    return ROOF_OK;
}

static roof_status find_registers(const rf_prediction *prediction, rf_forecast *forecast,
                                  roof_error *error) {
    if (forecast->launch.registers > 0)
        return ROOF_OK;
    int32_t estimate = rf_flow_registers(prediction->flow);
    if (estimate < 0)
        return rf_fail_memory(error);
    forecast->launch.registers = capped_estimate(prediction, forecast->device, estimate);
    forecast->registers_from = RF_REGISTERS_ESTIMATED;
    return ROOF_OK;
}

static int32_t count_barriers(const rf_program *program) {
    uint64_t count = 0;
    for (size_t i = 0; i < program->code.count; i++) {
        const rf_operand *number =
            &program->values.items[rf_input(program, &program->code.items[i], 0)];
        uint64_t needed = number->role == RF_LITERAL && number->bits < MOST_BARRIERS
                              ? number->bits + 1
                              : MOST_BARRIERS;
        if (program->code.items[i].opcode == RF_OP_BAR && needed > count)
            count = needed;
    }
    return (int32_t)count;
}

/* The driver gives shared memory the smallest carveout that keeps the most blocks resident. */
static double l1_size(const roof_device *device, const roof_occupancy_result *occupancy) {
    if (device->limits.carveout_count <= 1)
        return device->l1_size;
    int64_t wanted = (int64_t)occupancy->allocated_shared * occupancy->blocks_per_sm;
    return fmax(device->l1_size - rf_carveout_holding(&device->tables, wanted),
                device->l1_size / 16);
}

roof_status rf_place_launch(const rf_prediction *prediction, rf_forecast *forecast,
                            roof_error *error) {
    const rf_program *program = prediction->flow->program;
    const roof_device *device = forecast->device;
    RF_TRY(check_device(device, error));
    RF_TRY(check_tensor_cores(prediction->flow, device, error));
    check_target(prediction, device);
    forecast->launch.threads = (int32_t)rf_shape_volume(prediction->setup.block);
    forecast->launch.static_shared = (int32_t)fmin((double)program->shared_bytes, INT32_MAX);
    forecast->launch.dynamic_shared = prediction->query->dynamic_shared;
    forecast->launch.barriers = count_barriers(program);
    RF_TRY(find_registers(prediction, forecast, error));
    forecast->occupancy = roof_occupancy_result_init();
    RF_TRY(roof_occupancy_compute(device, &forecast->launch, &forecast->occupancy, error));
    double fitting = forecast->occupancy.blocks_per_sm;
    if (fitting == 0)
        return rf_fail(error, "the launch cannot run on %s: %s", device->name,
                       rf_launch_obstacle(device, &forecast->launch).text);
    double blocks = rf_shape_volume(prediction->setup.grid);
    forecast->placement = (rf_placed_launch){NULL,
                                             device,
                                             forecast->launch.registers,
                                             fmin(fitting, ceil(blocks / device->sms)),
                                             fmin(fitting * device->sms, blocks),
                                             l1_size(device, &forecast->occupancy),
                                             prediction->in_stream && prediction->in_stream->warm,
                                             forecast->placement.serial_wgmma};
    return ROOF_OK;
}

#include <roof/operator.h>

#include "command/commands.h"
#include "command/kernel.h"

static const rf_cmd_option options[] = {RF_CMD_KERNEL_OPTIONS, {0}};

static const rf_cmd_example examples[] = {
    {"roofcalc op", "list the operators"},
    {"roofcalc op attention", "see an operator's parameters and formulas"},
    {"roofcalc op gemm m=16 n=8192 k=8192 --precision bf16 -d h100",
     "time a matrix product for a small batch"},
    {"roofcalc op gemm m=1..4096 n=k=8192 weights=int4 --precision bf16 -d h100",
     "find the batch that makes it compute-bound"},
    {"roofcalc op attention heads=32 kv_heads=8 seq=1 cache=32768 dim=128 --precision bf16 -d h100",
     "time attention over a KV cache"},
    {"roofcalc op allreduce n=1e8 gpus=8 --precision bf16 -d h100",
     "time an all-reduce over NVLink"},
    {0},
};

static const char *joined(rf_cmd_call *call, const char *const *words, size_t count) {
    size_t size = 1;
    for (size_t i = 0; i < count; i++)
        size += strlen(words[i]) + 1;
    char *text = rf_cmd_alloc(call, size, 1), *end = text;
    for (size_t i = 0; text && i < count; i++) {
        size_t length = strlen(words[i]);
        memcpy(end, words[i], length);
        end[length] = ' ';
        end += length + 1;
    }
    return text;
}

static bool asks_for_a_cost(const rf_cmd_call *call) {
    bool asks = rf_cmd_operands(call).count > 1 || rf_cmd_has(call, "device") ||
                rf_cmd_has(call, "peak-flops") || rf_cmd_has(call, "peak-bandwidth");
    for (const rf_cmd_option *option = options; option->name; option++)
        asks |= rf_cmd_has(call, option->name);
    return asks;
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    rf_cmd_words words = rf_cmd_operands(call);
    if (!asks_for_a_cost(call))
        return roof_operator_list_report(words.count ? words.items[0] : NULL, report,
                                         rf_cmd_error(call));
    if (words.count == 0)
        return rf_cmd_fail(call, "an operator is missing; `roofcalc op` alone lists them");
    roof_operator op = roof_operator_init();
    op.name = words.items[0];
    op.shape = joined(call, words.items + 1, words.count - 1);
    op.precision = rf_cmd_text(call, "precision", NULL);
    op.accumulate = rf_cmd_text(call, "accumulate", NULL);
    op.cores = rf_cmd_cores(call);
    op.time = rf_cmd_quantity(call, "time", ROOF_UNIT_SECONDS, ROOF_UNKNOWN);
    rf_cmd_device_list devices = rf_cmd_devices(call, true);
    RF_TRY(rf_cmd_status(call));
    return roof_operator_report(devices.items, devices.count, &op, report, rf_cmd_error(call));
}

const rf_command rf_op_command = {
    .name = "op",
    .summary = "the roofline and likely time of an operator, from its shape",
    .operands = "[OPERATOR [NAME=VALUE...]]",
    .description =
        "Works out an operator's FLOPs, the bytes that it must move, its least time, and the time "
        "that a library is likely to take. Give a range to try many sizes: m=1..4096 doubles m "
        "each time, m=128..1024:128 goes in steps of 128, and m=n=k=256..8192 changes all three "
        "together. Matrix products use tensor cores if the GPU has them for the precision; for "
        "FP32, choose tf32 to use them. Other operators use CUDA cores.",
    .options = options,
    .examples = examples,
    .run = run,
};

#include "base/quantity.h"
#include "command/commands.h"
#include "model/report.h"

static const char CONFIG[] = "config.json";

static const rf_cmd_option options[] = {
    {"batch", "LIST",
     "sequences that run at once (default 1); to compare several sizes, give 1,8,64 or 1..256"},
    {"prompt", "N", "tokens in each prompt, or in each sequence for training (default 1024)"},
    {"output", "N", "tokens generated for each prompt (default 256); -o names the answer's file"},
    {"weights", "FORMAT",
     "how the weights are stored, such as bf16, fp8, int4 or mxfp4 (default: as config.json says)"},
    {"kv", "FORMAT", "how the KV cache is stored, such as bf16 or fp8"},
    {"gpus", "N",
     "the number of GPUs, which are tensor parallel for inference and data parallel for training "
     "(default 1)"},
    {"tokens-per-second", "N", "a measured rate of generated or trained tokens, over all GPUs"},
    {"train", NULL, "answer for training, where each GPU takes a batch of its own"},
    {"zero", "0|1|2|3", "the stage of ZeRO; 3 (default) is fully sharded, as in FSDP"},
    {"recompute", NULL, "keep only each layer's input for the backward pass"},
    {"tokens", "N", "tokens to train on, such as 300B, 15T or 2e12, to work out the GPU-hours"},
    {"mfu", "PERCENT",
     "model FLOPs utilisation: the share of the peak FLOP rate that training reaches (default "
     "40%)"},
    {0},
};

static const rf_cmd_example examples[] = {
    {"roofcalc model", "list the built-in models"},
    {"roofcalc model llama-3.1-8b -d rtx4090", "see whether a model fits, and how fast it runs"},
    {"roofcalc model llama-3.1-70b -d h100,h200,b200 --gpus 2 --weights fp8", "compare GPUs"},
    {"roofcalc model qwen3-30b-a3b -d h100 --batch 1..256", "weigh throughput against latency"},
    {"roofcalc model llama-2-7b -d h100 --train --gpus 8 --prompt 4096 --tokens 2e12",
     "find the memory and GPU-hours of training"},
    {0},
};

static void read_count(rf_cmd_call *call, rf_str text, double *count) {
    if (rf_cmd_status(call) == ROOF_OK &&
        rf_quantity_parse(text, ROOF_UNIT_COUNT, '.', NULL, count, rf_cmd_error(call)) != ROOF_OK)
        rf_cmd_blame(call, "batch");
}

/* A range doubles, and ends on its last. */
static void add_batches(rf_cmd_call *call, rf_str item, rf_model_query *query) {
    size_t dots = rf_str_find(item, "..");
    double batch = 1, last = 1;
    read_count(call, rf_str_head(item, dots), &batch);
    read_count(call, dots == RF_NOT_FOUND ? item : rf_str_skip(item, dots + 2), &last);
    if (last < batch)
        rf_cmd_fail(call, "--batch: a range must rise, as 1..256 does");
    if (item.length > 1 && item.data[0] == '0' && rf_is_digit(item.data[1]))
        rf_cmd_fail(call, "--batch: a comma separates batches, so write 1000 for 1,000");
    while (rf_cmd_status(call) == ROOF_OK) {
        if (query->batch_count == RF_MAX_MODEL_BATCHES) {
            rf_cmd_fail(call, "--batch: a sweep has at most %d batches", RF_MAX_MODEL_BATCHES);
            return;
        }
        query->batches[query->batch_count++] = batch;
        if (batch == last)
            return;
        batch = fmin(last, fmax(1, 2 * batch));
    }
}

/* Of tokens, 300B means billions and not bytes. */
static double read_tokens(rf_cmd_call *call) {
    rf_str text = rf_str_of(rf_cmd_text(call, "tokens", ""));
    double billions = 0;
    if (text.length > 1 && rf_lower(text.data[text.length - 1]) == 'b' &&
        rf_number_read(rf_str_head(text, text.length - 1), '.', &billions) && billions > 0 &&
        billions < 1e9)
        return round(billions * 1e9);
    return rf_cmd_quantity(call, "tokens", ROOF_UNIT_COUNT, ROOF_UNKNOWN);
}

static void read_options(rf_cmd_call *call, rf_model_query *query) {
    static const char *const for_training[] = {"zero", "recompute", "tokens", "mfu"};
    for (size_t i = 0; i < RF_COUNT(for_training); i++)
        rf_cmd_needs(call, for_training[i], "train");
    rf_cmd_excludes(call, "kv", "train");
    rf_cmd_excludes(call, "output", "train");
    rf_cmd_excludes(call, "mfu", "tokens-per-second");
    rf_str rest = rf_str_of(rf_cmd_text(call, "batch", "1")), item;
    while (rf_str_split(&rest, ',', &item))
        add_batches(call, rf_str_trim(item), query);
    if (!query->batch_count)
        rf_cmd_fail(call, "--batch: the list is empty");
    query->weights = rf_cmd_text(call, "weights", NULL);
    query->kv = rf_cmd_text(call, "kv", NULL);
    query->prompt = rf_cmd_quantity(call, "prompt", ROOF_UNIT_COUNT, 1024);
    const char *extension = strrchr(rf_cmd_text(call, "output", ""), '.');
    if (extension && rf_is_letter(extension[1]))
        rf_cmd_fail(call, "--output is the number of tokens generated; -o names the answer's file");
    query->output = rf_cmd_quantity(call, "output", ROOF_UNIT_COUNT, 256);
    query->gpus = rf_cmd_quantity(call, "gpus", ROOF_UNIT_COUNT, 1);
    query->tokens_per_second =
        rf_cmd_quantity(call, "tokens-per-second", ROOF_UNIT_NUMBER, ROOF_UNKNOWN);
    query->train = rf_cmd_has(call, "train");
    query->recompute = rf_cmd_has(call, "recompute");
    query->zero = rf_cmd_text(call, "zero", "3")[0] - '0';
    query->tokens = read_tokens(call);
    query->mfu = rf_cmd_quantity(call, "mfu", ROOF_UNIT_PERCENT, ROOF_UNKNOWN);
    /* A bare 0.4 is a share, as in the JSON. */
    if (rf_cmd_may_be_share(call, "mfu"))
        query->mfu *= 100;
}

/* Some quantisers leave the config as it was, and write their scheme to a file beside it. */
static const roof_input *quantization_beside(rf_cmd_call *call, const char *config) {
    static const char *const starts[] = {"hf_quant_", "quantize_", "quant_"};
    if (!rf_str_ends(rf_str_of(config), CONFIG))
        return NULL;
    for (size_t i = 0; i < RF_COUNT(starts); i++) {
        const char *path = rf_cmd_printf(call, "%.*s%s%s", (int)(strlen(config) - strlen(CONFIG)),
                                         config, starts[i], CONFIG);
        if (rf_cmd_look(call, path) != ROOF_FILE_ABSENT)
            return rf_cmd_input(call, path);
    }
    return NULL;
}

/* A checkpoint's folder stands for its config. What is neither a file nor named like one is the
 * name of a built-in model. */
static void read_files(rf_cmd_call *call, const char *path, rf_model_query *query) {
    roof_file_kind kind = rf_cmd_look(call, path);
    if (kind == ROOF_FILE_FOLDER)
        path = rf_cmd_printf(call, "%s%s%s", path, rf_str_ends(rf_str_of(path), "/") ? "" : "/",
                             CONFIG);
    if (kind == ROOF_FILE_ABSENT && strcmp(path, "-") != 0 &&
        !rf_str_ends(rf_str_of(path), ".json"))
        return;
    query->config = rf_cmd_input(call, path);
    query->quantization = quantization_beside(call, path);
}

static roof_status run(rf_cmd_call *call, roof_report **report) {
    rf_cmd_words operands = rf_cmd_operands(call);
    bool asks = rf_cmd_has(call, "device");
    for (const rf_cmd_option *option = options; option->name; option++)
        asks |= rf_cmd_has(call, option->name);
    if (!operands.count && !asks)
        return rf_model_list_report(report, rf_cmd_error(call));
    if (operands.count != 1)
        return rf_cmd_fail(call, "give one model: the path of a config.json, or a name that "
                                 "`roofcalc model` alone lists");
    rf_model_query query = {.name = operands.items[0]};
    read_files(call, query.name, &query);
    read_options(call, &query);
    rf_cmd_device_list devices = rf_cmd_devices(call, true);
    RF_TRY(rf_cmd_status(call));
    return rf_model_report(devices.items, devices.count, &query, report, rf_cmd_error(call));
}

const rf_command rf_model_command = {
    .name = "model",
    .summary = "whether a language model fits, and how many tokens a second it gives",
    .operands = "[FILE|NAME]",
    .description =
        "Reads a Hugging Face config.json, or takes a built-in model by name. For inference it "
        "gives the memory, the largest batch and context, the time to the first token and per "
        "token, where that time goes, and what would help most. With --train it gives the memory "
        "under ZeRO, the FLOPs for a token, the MFU of a measured rate, and the GPU-hours.",
    .options = options,
    .examples = examples,
    .run = run,
};

/* Figures in the profiler's paragraphs of advice. Its own estimates of a speedup are not used. */
#include "base/number.h"
#include "profile/ncu/reader.h"

/* The number that follows `phrase`; NaN if there is none. Rules print in no locale. */
static double number_after(rf_str text, const char *phrase) {
    size_t at = rf_str_find(text, phrase);
    if (at == RF_NOT_FOUND)
        return NAN;
    text = rf_str_skip(text, at + strlen(phrase));
    size_t end = 0;
    while (end < text.length && (rf_is_digit(text.data[end]) || strchr(".,", text.data[end])))
        end++;
    double value;
    return rf_number_read(rf_str_head(text, end), '.', &value) && value < 1e30 ? value : NAN;
}

static void put(rf_ncu *ncu, size_t slot, double value) {
    if (isnan(ncu->slots[slot]) && value >= 0)
        ncu->slots[slot] = value;
}

static void read_excess(rf_ncu *ncu, rf_str text, size_t actual) {
    double total = number_after(text, "of the total ");
    double ideal = total - number_after(text, "a total of ");
    if (ideal > 0) {
        put(ncu, actual, total);
        put(ncu, actual + 1, ideal);
    }
}

static void read_worst(rf_ncu *ncu, rf_str text, size_t actual) {
    double got = number_after(text, "got "), ideal = number_after(text, "expected ");
    if (got > 0 && ideal > 0) {
        ncu->slots[actual] = fmax(ncu->slots[actual], 0) + got;
        ncu->slots[actual + 1] = fmax(ncu->slots[actual + 1], 0) + ideal;
    }
}

static void read_conflicts(rf_ncu *ncu, rf_str text, size_t load_or_store) {
    put(ncu, RF_NCU_CONFLICTS + load_or_store, number_after(text, "results in "));
    put(ncu, RF_NCU_WAVEFRONTS + load_or_store, number_after(text, "of the overall "));
}

static void read_pipe(rf_ncu *ncu, rf_str text, size_t throughput) {
    double share = number_after(text, "highest-utilized pipeline (") / 100;
    bool elapsed = rf_str_contains(rf_str_head(text, 120), "elapsed cycles");
    if (share < 2)
        put(ncu, elapsed ? throughput : RF_NCU_WHILE_ACTIVE + throughput, share);
}

static void read_sms(rf_ncu *ncu, rf_str text, size_t slot) {
    put(ncu, slot, number_after(text, "less than the GPU's "));
}

static void read_hint(rf_ncu *ncu, rf_str text, size_t slot) {
    (void)text;
    (void)slot;
    ncu->hints_at_excess = true;
}

static void read_stall(rf_ncu *ncu, rf_str text, size_t first_slot) {
    static const struct {
        const char *phrase;
        rf_stall stall;
    } phrases[] = {
        {"dependency on a L1TEX", RF_STALL_LONG_SCOREBOARD},
        {"dependency on a MIO", RF_STALL_SHORT_SCOREBOARD},
        {"dependency on an MIO", RF_STALL_SHORT_SCOREBOARD},
        {"for the MIO", RF_STALL_MIO_THROTTLE},
        {"local and global", RF_STALL_LG_THROTTLE},
        {"local/global", RF_STALL_LG_THROTTLE},
        {"queue for texture", RF_STALL_TEX_THROTTLE},
        {"execution pipe", RF_STALL_MATH_PIPE_THROTTLE},
        {"memory barrier", RF_STALL_MEMBAR},
        {"barrier", RF_STALL_BARRIER},
        {"fixed latency", RF_STALL_WAIT},
        {"fetch an instruction", RF_STALL_NO_INSTRUCTION},
        {"next instruction fetched", RF_STALL_NO_INSTRUCTION},
        {"branch target", RF_STALL_BRANCH_RESOLVING},
        {"immediate constant", RF_STALL_IMC_MISS},
        {"after EXIT", RF_STALL_DRAIN},
        {"dispatch", RF_STALL_DISPATCH},
        {"sleep", RF_STALL_SLEEPING},
        {"select", RF_STALL_NOT_SELECTED},
    };
    size_t at = rf_str_find(text, "being stalled");
    rf_str reason = rf_str_skip(text, at == RF_NOT_FOUND ? text.length : at);
    reason = rf_str_head(reason, rf_str_find(reason, ". "));
    for (size_t i = 0; i < RF_COUNT(phrases); i++)
        if (rf_str_contains(reason, phrases[i].phrase)) {
            put(ncu, first_slot + phrases[i].stall, number_after(text, "represents about ") / 100);
            return;
        }
}

/* Paragraphs by how they start. */
static const struct {
    const char *start;
    void (*read)(rf_ncu *ncu, rf_str text, size_t slot);
    size_t slot;
} paragraphs[] = {
    {"This kernel has uncoalesced global", read_excess, RF_GLOBAL_SECTORS},
    {"This workload has uncoalesced global", read_excess, RF_GLOBAL_SECTORS},
    {"This kernel has uncoalesced shared", read_excess, RF_SHARED_WAVEFRONTS},
    {"This workload has uncoalesced shared", read_excess, RF_SHARED_WAVEFRONTS},
    {"Uncoalesced global access", read_worst, RF_NCU_WORST_SECTORS},
    {"Uncoalesced shared access", read_worst, RF_NCU_WORST_WAVEFRONTS},
    {"The memory access pattern for shared loads", read_conflicts, 1},
    {"The memory access pattern for shared stores", read_conflicts, 2},
    {"The memory access pattern for global", read_hint},
    {"The memory access pattern for loads", read_hint},
    {"The memory access pattern for stores", read_hint},
    {"FMA is the highest", read_pipe, RF_FMA_THROUGHPUT},
    {"ALU is the highest", read_pipe, RF_ALU_THROUGHPUT},
    {"FP64 is the highest", read_pipe, RF_FP64_THROUGHPUT},
    {"XU is the highest", read_pipe, RF_SFU_THROUGHPUT},
    {"Tensor", read_pipe, RF_TENSOR_THROUGHPUT},
    {"The grid for this launch", read_sms, RF_SMS},
    {"On average", read_stall, RF_NCU_STALL_SHARES},
};

void rf_ncu_read_advice(rf_ncu *ncu, rf_str text) {
    ncu->has_advice = true;
    /* Text puts "Est. Speedup: 12%" before the paragraph. */
    if (rf_str_starts(text, "Est"))
        text = rf_str_trim(rf_str_skip(text, rf_str_find(text, "%") + 1));
    for (size_t i = 0; i < RF_COUNT(paragraphs); i++)
        if (rf_str_starts(text, paragraphs[i].start))
            paragraphs[i].read(ncu, text, paragraphs[i].slot);
}

#include "occupancy/log_line.h"

#include "base/number.h"

enum { LONGEST_LOSS = 300 };

/* Moves `*text` past the first `phrase`, if there is one. */
static bool skip_past(rf_str *text, const char *phrase) {
    size_t at = rf_str_find_nocase(*text, phrase);
    if (at != RF_NOT_FOUND)
        *text = rf_str_skip(*text, at + strlen(phrase));
    return at != RF_NOT_FOUND;
}

/* NaN unless `*text` starts with a digit. */
static double take_count(rf_str *text) {
    double count = NAN;
    for (; text->length && rf_is_digit(text->data[0]); *text = rf_str_skip(*text, 1))
        count = (isnan(count) ? 0 : count * 10) + (text->data[0] - '0');
    return count;
}

static double count_after(rf_str text, const char *label) {
    return skip_past(&text, label) ? take_count(&text) : NAN;
}

/* The count before `label`. Before CUDA 4 it could be a sum: "28+16 bytes smem". */
static double count_before(rf_str text, const char *label) {
    size_t at = rf_str_find_nocase(text, label);
    if (at == RF_NOT_FOUND)
        return NAN;
    rf_str before = rf_str_trim(rf_str_head(text, at));
    size_t start = before.length;
    while (start > 0 &&
           (rf_is_digit(before.data[start - 1]) || strchr("+-", before.data[start - 1])))
        start--;
    rf_str sum = rf_str_skip(before, start);
    double count = take_count(&sum);
    while (rf_str_take(&sum, "+"))
        count += take_count(&sum);
    return count;
}

/* Word processors curl the quotes. */
static rf_str unquote(rf_str text) {
    static const char *const marks[] = {"'", "\"", "`", "‘", "’", ":"};
    text = rf_str_trim(text);
    for (size_t before = 0; before != text.length;) {
        before = text.length;
        for (size_t i = 0; i < RF_COUNT(marks); i++) {
            rf_str_take(&text, marks[i]);
            if (rf_str_ends(text, marks[i]))
                text.length -= strlen(marks[i]);
        }
    }
    return text;
}

/* "sm_90a" if the text starts with an architecture, and otherwise nothing. */
static rf_str target_at(rf_str text) {
    text = unquote(text);
    rf_str rest = rf_str_skip(text, strlen("sm_"));
    double number = take_count(&rest);
    if (!rf_str_starts_nocase(text, "sm_") || !(number >= 10 && number < 1000))
        return rf_str_of("");
    bool variant = rest.length && rf_is_letter(rest.data[0]);
    return rf_str_head(text, text.length - rest.length + variant);
}

int32_t rf_target_capability(rf_str target) {
    return target.length ? (int32_t)count_after(target, "sm_") : -1;
}

/* Cuts `*text` at the `marker` that an architecture follows, and gives that. */
static rf_str cut_target(rf_str *text, const char *marker) {
    for (rf_str rest = *text; skip_past(&rest, marker);) {
        rf_str target = target_at(rf_str_head(rest, 16));
        if (target.length) {
            text->length -= rest.length + strlen(marker);
            return target;
        }
    }
    return rf_str_of("");
}

static uint32_t job_of(rf_str text) {
    enum { LONGEST_PREFIX = 64, MOST_JOBS = 1000000 };
    rf_str prefix = rf_str_head(text, LONGEST_PREFIX);
    bool numbered_step = rf_str_take(&prefix, "#");
    /* The rest of the line starts with a word, and may hold a template's "4>". */
    while (prefix.length && (!rf_is_letter(prefix.data[0]) || strchr("TZ", prefix.data[0]))) {
        double job = take_count(&prefix);
        if (job < MOST_JOBS && (numbered_step || rf_str_starts(prefix, ">")))
            return (uint32_t)job;
        prefix = rf_str_skip(prefix, 1);
    }
    return 0;
}

static bool read_used(rf_str text, rf_log_line *line) {
    if (!skip_past(&text, "used "))
        return false;
    text = rf_str_trim(text);
    line->registers = take_count(&text);
    if (isnan(line->registers) || !rf_str_starts_nocase(rf_str_trim(text), "registers"))
        return false;
    line->barriers = count_before(text, "barrier");
    line->shared =
        rf_str_contains_nocase(text, "bytes smem") ? count_before(text, "bytes smem") : 0;
    line->stack = count_before(text, line->linker ? "stack" : "bytes cumulative stack");
    return true;
}

static bool read_frame(rf_str text, rf_log_line *line) {
    line->stack = count_before(text, "bytes stack frame");
    if (isnan(line->stack))
        return false;
    line->spill_stores = count_before(text, "bytes spill stores");
    line->spill_loads = count_before(text, "bytes spill loads");
    return true;
}

static bool read_dump_usage(rf_str text, rf_log_line *line) {
    line->registers = count_after(text, "REG:");
    if (isnan(line->registers))
        return false;
    line->stack = count_after(text, "STACK:");
    line->shared = count_after(text, "SHARED:");
    /* Only a kernel has a bank of parameters, which would stand before the textures. */
    line->device_function =
        rf_str_contains_nocase(text, "TEXTURE:") && !rf_str_contains_nocase(text, "CONSTANT[0]:");
    return true;
}

static rf_log_line_kind read_kind(rf_str text, rf_log_line *line) {
    rf_str rest = text;
    if (skip_past(&rest, "Compiling entry function ")) {
        line->target = cut_target(&rest, " for ");
        line->name = unquote(rest);
        return RF_LOG_ENTRY;
    }
    if (skip_past(&rest, "Function properties for ")) {
        line->target = cut_target(&rest, " (target: ");
        line->name = unquote(rest);
        return RF_LOG_PROPERTIES;
    }
    if (skip_past(&rest, "Potential Performance Loss: ")) {
        line->loss = rest;
        if (skip_past(&rest, " function '")) {
            line->loss.length -= rest.length + strlen(" '");
            line->name = unquote(rest);
        }
        line->loss = rf_str_fit(line->loss, LONGEST_LOSS);
        return RF_LOG_LOSS;
    }
    if (read_used(text, line))
        return RF_LOG_USED;
    if (read_frame(text, line))
        return RF_LOG_FRAME;
    if (read_dump_usage(text, line))
        return RF_LOG_DUMP_USAGE;
    if (rf_str_ends(text, ":") && skip_past(&rest, "Function ")) {
        line->name = unquote(rest);
        return RF_LOG_DUMP_FUNCTION;
    }
    if (rf_str_contains_nocase(text, "ptxas error") ||
        rf_str_contains_nocase(text, "ptxas fatal") || rf_str_contains_nocase(text, "nvlink error"))
        return RF_LOG_FAILURE;
    line->target = cut_target(&rest, "arch = ");
    return line->target.length ? RF_LOG_DUMP_ARCH : RF_LOG_OTHER;
}

rf_log_line rf_log_line_read(rf_str text) {
    rf_log_line line = {RF_LOG_OTHER, 0, {"", 0}, {"", 0}, NAN, NAN, NAN, NAN, NAN, NAN};
    if (text.length < strlen("REG:8"))
        return line;
    text = rf_str_trim(text);
    line.linker = rf_str_contains_nocase(text, "nvlink info");
    line.kind = read_kind(text, &line);
    line.job = line.kind == RF_LOG_OTHER ? 0 : job_of(text);
    return line;
}

bool rf_log_line_is_cut(rf_str text) {
    /* Nothing that is read comes after these. */
    static const char *const ENDS[] = {" ms", "bytes smem", "bytes lmem", "]", "SAMPLER:0", ")"};
    static const char *const STARTS[] = {"ptxas", "nvlink", "Function", "REG:", "Fatbin", "arch ="};
    text = rf_str_trim(text);
    bool theirs =
        rf_log_line_read(text).kind != RF_LOG_OTHER || rf_str_contains_nocase(text, "stack");
    for (size_t i = 0; i < RF_COUNT(STARTS); i++)
        theirs |= rf_str_contains_nocase(text, STARTS[i]) ||
                  (text.length && text.length < strlen(STARTS[i]) &&
                   memcmp(text.data, STARTS[i], text.length) == 0);
    for (size_t i = 0; i < RF_COUNT(ENDS); i++)
        theirs &= !rf_str_ends(text, ENDS[i]);
    return theirs;
}

void rf_log_line_unwrap(rf_log_line *line, rf_str text, rf_str next) {
    if (line->kind != RF_LOG_USED || rf_str_contains_nocase(text, "bytes smem") ||
        rf_str_contains_nocase(next, "registers"))
        return;
    /* The break may have taken a space or split a word, so all spaces go. */
    char joined[256];
    size_t length = 0;
    rf_str parts[] = {rf_str_skip(text, text.length > 64 ? text.length - 64 : 0), next}, word;
    for (size_t i = 0; i < RF_COUNT(parts); i++)
        while (length < sizeof joined && rf_str_word(&parts[i], &word))
            length += rf_format(joined + length, sizeof joined - length, "%.*s", RF_STR_ARGS(word));
    double shared = count_before(rf_str_of(joined), "bytessmem");
    if (!isnan(shared))
        line->shared = shared;
}

/* Which matrices a checkpoint means by a name, a glob or a regular expression. Families name their
 * modules differently, so the words in a name decide, and no name is matched whole. */
#include "base/number.h"
#include "model/builder.h"

enum { LONGEST_PATTERN = 300, MOST_CHOICES = 50000, DEEPEST_CHOICE = 8 };

typedef struct job {
    rf_model_builder *builder;
    uint8_t format;
} job;

bool rf_has_any(const char *text, const char *const *words) {
    while (*words && !rf_str_contains_nocase(rf_str_of(text), *words))
        words++;
    return *words != NULL;
}

static unsigned both(rf_weight_module module) {
    return 3U << rf_matrix_slot(module, false);
}

/* A bit for each slot; false if the name is not clear. Matrices that run as one product go by the
 * largest of them, so k_proj alone stands for nothing. */
static bool slots_named(const char *name, unsigned *bits) {
    rf_str bare = rf_str_of(name);
    while (bare.length && strchr(".*$", bare.data[bare.length - 1]))
        bare.length--;
    *bits = 0;
    if (RF_HAS(name, "vis", "audio", "multi_modal", "projector", "mtp", "embed", "norm", "router",
               "conv1d", "index", "e_score", "eh_proj", "in_proj_a", "in_proj_b", "latent", "A_log",
               "k_proj", "kv_a", "kv_b", "q_a_", "gate_proj", "dt_") ||
        (RF_HAS(name, "v_proj") && !RF_HAS(name, "qkv")) || rf_str_ends(bare, "gate"))
        return true;
    unsigned mlps = both(RF_MODULE_MLP) | both(RF_MODULE_SHARED) | both(RF_MODULE_EXPERTS);
    bool in = RF_HAS(name, "q_proj", "q_b_proj", "qkv", "in_proj", "up_proj");
    bool out = RF_HAS(name, "o_proj", "out_proj", "down_proj");
    if (RF_HAS(name, "lm_head", "output_layer"))
        *bits = both(RF_MODULE_HEAD);
    else if (RF_HAS(name, "expert"))
        *bits = both(RF_HAS(name, "shared") ? RF_MODULE_SHARED : RF_MODULE_EXPERTS);
    else if (RF_HAS(name, "mlp", "feed_forward", "moe"))
        *bits = RF_HAS(name, "proj") ? both(RF_MODULE_MLP) : mlps;
    else if (RF_HAS(name, "up_proj", "down_proj"))
        *bits = mlps;
    else if (in || out || RF_HAS(name, "attn", "attention", "mixer", "mamba"))
        *bits = both(RF_MODULE_MIXER);
    else if (strcmp(name, "Linear") == 0 ||
             (RF_HAS(name, "layers.") && rf_is_digit(bare.data[bare.length - 1])))
        *bits = both(RF_MODULE_MIXER) | mlps;
    /* The even slots are matrices in, and the odd ones matrices out. */
    const unsigned ways_in = 0x5555, ways_out = 0xAAAA;
    *bits &= in == out ? ways_in | ways_out : in ? ways_in : ways_out;
    return *bits != 0;
}

static bool store_plain_name(const job *j, const char *name) {
    unsigned bits;
    if (!slots_named(name, &bits))
        return false;
    const char *digits = strstr(name, "layers.");
    digits = digits ? digits + strlen("layers.") : "";
    size_t first = 0, end = RF_MAX_LAYERS;
    for (; rf_is_digit(*digits) && first < RF_MAX_LAYERS; digits++) {
        first = 10 * first + (size_t)(*digits - '0');
        end = first + 1;
    }
    for (size_t i = first; i < end && (double)i < j->builder->model->layers; i++)
        for (size_t slot = 0; slot < RF_MATRIX_SLOTS; slot++)
            if (bits >> slot & 1)
                j->builder->stored[i][slot] = j->format;
    return true;
}

/* "a|b" for the class [ab] or [a-b]. */
static void list_class(rf_str members, char list[LONGEST_PATTERN]) {
    size_t length = 0;
    for (size_t i = 0; i < members.length; i++) {
        int first = (unsigned char)members.data[i];
        i += i + 2 < members.length && members.data[i + 1] == '-' ? 2 : 0;
        for (int c = first; c <= (unsigned char)members.data[i] && length + 2 < LONGEST_PATTERN;
             c++) {
            list[length++] = (char)c;
            list[length++] = '|';
        }
    }
    list[length - (length > 0)] = '\0';
}

/* Spells out the innermost choice, (a|b) or [0-3], in each of its ways. */
static bool store_pattern(const job *j, const char *pattern, size_t depth) {
    const char *close = strpbrk(pattern, ")]"), *open = close;
    if (depth > DEEPEST_CHOICE || (depth > 1 && ++j->builder->choices > MOST_CHOICES))
        return false;
    if (!close)
        return store_plain_name(j, pattern);
    while (open > pattern && !strchr("([", *open))
        open--;
    rf_str choices = {open + 1, (size_t)(close - open) - (close > open)}, choice;
    rf_str_take(&choices, "?:");
    /* Looking ahead and negating are not followed. */
    if (open == close || rf_str_starts(choices, "?") || (*open == '[' && open[1] == '^'))
        return false;
    char list[LONGEST_PATTERN], spelt[LONGEST_PATTERN];
    if (*open == '[') {
        list_class(choices, list);
        choices = rf_str_of(close[1] && strchr("+*{", close[1]) ? "*" : list);
    }
    bool optional = close[1] == '?', clear = true;
    const char *after = close + 1 + optional;
    int before = (int)(open - pattern);
    if (optional) {
        rf_format(spelt, sizeof spelt, "%.*s%s", before, pattern, after);
        clear = store_pattern(j, spelt, depth + 1);
    }
    while (clear && rf_str_split(&choices, '|', &choice)) {
        rf_format(spelt, sizeof spelt, "%.*s%.*s%s", before, pattern, RF_STR_ARGS(choice), after);
        clear = store_pattern(j, spelt, depth + 1);
    }
    return clear;
}

bool rf_modules_store(rf_model_builder *builder, const char *pattern, uint8_t format) {
    char plain[LONGEST_PATTERN] = "(";
    size_t length = 1;
    for (; *pattern; pattern++) {
        bool digit = pattern[0] == '\\' && pattern[1] == 'd';
        rf_str piece = digit ? rf_str_of("[0-9]") : (rf_str){pattern, *pattern != '\\'};
        if (length + piece.length + strlen(")") >= sizeof plain)
            return false;
        memcpy(plain + length, piece.data, piece.length);
        length += piece.length;
        pattern += digit;
    }
    plain[length] = ')';
    return store_pattern(&(job){builder, format}, plain, 0);
}

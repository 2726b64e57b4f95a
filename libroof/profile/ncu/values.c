/* Units and numbers as Nsight Compute prints them, in any year and locale. */
#include "base/integer.h"
#include "base/number.h"
#include "base/quantity.h"
#include "profile/ncu/reader.h"

typedef enum dimension { NO_UNIT, PERCENT, TIME, BYTES, HERTZ, THINGS, NOT_A_UNIT } dimension;

typedef struct unit {
    dimension dimension;
    int exponent; /* of ten */
    bool per_time;
} unit;

enum { WORD_SIZE = 12 };

static const struct {
    char word[WORD_SIZE];
    dimension dimension;
} words[] = {
    {"%", PERCENT},    {"cycle", THINGS},     {"inst", THINGS},     {"byte", BYTES},
    {"block", THINGS}, {"sector", THINGS},    {"s", TIME},          {"second", TIME},
    {"hz", HERTZ},     {"warp", THINGS},      {"thread", THINGS},   {"request", THINGS},
    {"sm", THINGS},    {"register", THINGS},  {"sectors", THINGS},  {"branches", THINGS},
    {"b", BYTES},      {"bytes", BYTES},      {"cycles", THINGS},   {"sec", TIME},
    {"seconds", TIME}, {"wavefront", THINGS}, {"percent", PERCENT},
};

static dimension dimension_of(rf_str word) {
    char lower[WORD_SIZE] = "";
    if (word.length >= WORD_SIZE)
        return NOT_A_UNIT;
    for (size_t i = 0; i < word.length; i++)
        lower[i] = rf_lower(word.data[i]);
    for (size_t i = 0; i < RF_COUNT(words); i++)
        if (lower[0] == words[i].word[0] && memcmp(lower, words[i].word, WORD_SIZE) == 0)
            return words[i].dimension;
    return NOT_A_UNIT;
}

/* Prefixes are decimal, and whether M is milli or mega follows from the unit. */
static unit simple_unit(rf_str word) {
    static const char small[] = "mun", large[] = "kmgtp";
    dimension bare = dimension_of(word);
    if (bare != NOT_A_UNIT || !word.length)
        return (unit){bare, 0};
    char prefix = rf_lower(word.data[0]);
    if (rf_str_take(&word, "µ") || rf_str_take(&word, "μ") || rf_str_take(&word, "micro"))
        prefix = 'u';
    else if (!rf_str_take(&word, "milli") && !rf_str_take(&word, "nano"))
        word = rf_str_skip(word, 1);
    bare = dimension_of(word);
    const char *prefixes = bare == TIME ? small : large, *found = strchr(prefixes, prefix);
    if (!found || bare == PERCENT)
        return (unit){NOT_A_UNIT};
    return (unit){bare, (bare == TIME ? -3 : 3) * ((int)(found - prefixes) + 1)};
}

static unit unit_of(rf_str text) {
    if (text.length == 1 && text.data[0] == '%')
        return (unit){PERCENT};
    if (text.length > 2 && (text.data[0] == '[' || text.data[0] == '(') &&
        strchr("])", text.data[text.length - 1]))
        text = (rf_str){text.data + 1, text.length - 2};
    rf_str above;
    if (!text.length || !rf_str_split(&text, '/', &above))
        return (unit){NO_UNIT};
    unit found = simple_unit(above), below = text.length ? simple_unit(text) : (unit){NO_UNIT};
    if (below.dimension == TIME) {
        found.exponent -= below.exponent;
        found.per_time = true;
    }
    return found;
}

bool rf_ncu_is_unit(rf_str word) {
    return unit_of(word).dimension != NOT_A_UNIT;
}

rf_str rf_ncu_take_unit(rf_str *label) {
    size_t open = label->length;
    if (!rf_str_ends(*label, "]") && !rf_str_ends(*label, ")"))
        return rf_str_of("");
    while (open > 0 && !strchr("[(", label->data[open - 1]))
        open--;
    rf_str word = {label->data + open, label->length - open - 1};
    /* "Compute (SM)" has none. */
    if (open < 2 || (label->data[open - 1] == '(' && unit_of(word).dimension >= THINGS))
        return rf_str_of("");
    *label = rf_str_trim(rf_str_head(*label, open - 1));
    return word;
}

rf_str rf_ncu_take_trailing_unit(rf_str *value) {
    rf_str rest = *value;
    while (rest.length) {
        if (rf_is_digit(rest.data[0]) || strchr(".,' ", rest.data[0]))
            rest = rf_str_skip(rest, 1);
        else if (!rf_str_take(&rest, "’"))
            break;
    }
    size_t length = value->length - rest.length;
    rf_str word = rf_str_skip(*value, length);
    word = rf_str_trim(rf_str_head(word, rf_str_find(word, "(")));
    if (!length || !word.length || !rf_ncu_is_unit(word))
        return rf_str_of("");
    *value = rf_str_trim(rf_str_head(*value, length));
    return word;
}

void rf_ncu_skip_row(rf_ncu *ncu, rf_str label) {
    if (!rf_str_contains(label, "__"))
        rf_ledger_skip(&ncu->profiles->ledger, ncu->input, ncu->line, label,
                       "these figures are not among those that a diagnosis uses");
}

static bool fits(unit given, roof_unit wanted) {
    switch (wanted) {
    case ROOF_UNIT_SHARE:
        return given.dimension == PERCENT || given.dimension == NO_UNIT;
    case ROOF_UNIT_SECONDS:
        return given.dimension == TIME;
    case ROOF_UNIT_HERTZ:
        return given.dimension == HERTZ || (given.dimension == THINGS && given.per_time);
    case ROOF_UNIT_BYTES_PER_SECOND:
        return given.dimension == BYTES && given.per_time;
    default:
        return given.dimension != PERCENT && given.dimension != NOT_A_UNIT && !given.per_time;
    }
}

double rf_ncu_number(rf_ncu *ncu, rf_str text, bool whole) {
    /* Most numbers are plain, in a file already known to have decimal points. */
    double value;
    rf_str rest = text;
    if (ncu->decimal_mark == '.' && rf_number_take(&rest, &value) && !rest.length)
        return value;

    char mark = rf_number_decimal_mark(text);
    bool point = text.length && memchr(text.data, '.', text.length);
    if (mark && !ncu->decimal_mark)
        ncu->decimal_mark = mark;
    if (!mark)
        mark = ncu->decimal_mark;
    if (!mark) {
        mark = whole && point ? ',' : '.';
        if (point || (text.length && memchr(text.data, ',', text.length)))
            ncu->guessed_mark =
                (char)(!ncu->guessed_mark || ncu->guessed_mark == mark ? mark : '?');
    }
    return rf_number_read(text, mark, &value) ? value : NAN;
}

/* The profiler prints at most six decimals. Going by way of whole millionths rounds only once, so
 * that 2.07 us is the double nearest to 2.07e-6. */
static double scaled(double value, int exponent) {
    if (!exponent)
        return value;
    double millionths = round(value * 1e6);
    if (millionths < 1e15 && millionths / 1e6 == value) {
        value = millionths;
        exponent -= 6;
    }
    return exponent < 0 ? value / pow(10, -exponent) : value * pow(10, exponent);
}

/* Kbytes are rounded to two decimals, so 1.02 stands for 1024: take the roundest size in reach. */
static double unround(double bytes) {
    for (int step = 1024; step >= 16; step /= 2)
        if (fabs(round(bytes / step) * step - bytes) <= 5.01 && fmod(round(bytes), 10) == 0)
            return round(bytes / step) * step;
    return round(bytes);
}

static bool says_no_value(rf_str text) {
    return !text.length || rf_str_contains_nocase(text, "nan") ||
           rf_str_contains_nocase(text, "n/a") || rf_str_equals(text, "-") ||
           rf_str_contains_nocase(text, "inf") || rf_str_starts_nocase(text, "no data");
}

/* Drops a mark of doubt before a value, and its instances or its percent sign after it. */
static rf_str bare_value(rf_str text) {
    rf_str_take(&text, "(!)");
    size_t end = 0;
    while (end < text.length && text.data[end] != '(' && text.data[end] != '{' &&
           text.data[end] != '%')
        end++;
    return rf_str_trim(rf_str_head(text, end));
}

void rf_ncu_put(rf_ncu *ncu, const rf_metric *metric, double value) {
    double *slot = &ncu->slots[metric->slot];
    bool largest = metric->slot == RF_TENSOR_THROUGHPUT ||
                   metric->slot == RF_NCU_WHILE_ACTIVE + RF_TENSOR_THROUGHPUT;
    /* Passes are timed apart, so a share can come out somewhat above the whole, but not double. */
    if (!(value >= 0 && value < (metric->unit == ROOF_UNIT_SHARE ? 2 : 1e30)))
        rf_ledger_skip(&ncu->profiles->ledger, ncu->input, ncu->line,
                       rf_str_of(rf_quantity_show(value, (roof_unit)metric->unit).text),
                       "a value is out of range, so it is left unknown");
    else if (isnan(*slot) || largest)
        *slot = fmax(*slot, value);
    else if (ncu->by_hand && metric->slot < RF_SMS && fabs(value - *slot) > 0.05 * *slot)
        rf_ledger_gap(&ncu->profiles->ledger, ncu->input, ncu->line,
                      rf_str_of(rf_facts[metric->slot].key),
                      "a launch has two values of one metric, and only the first is used");
}

/* The profiler gives a scaled unit two decimals, so only a person writes 5,125 ms. */
static bool is_ambiguous(const rf_ncu *ncu, rf_str text, unit given) {
    return !ncu->decimal_mark && (given.dimension == TIME || given.dimension == BYTES) &&
           rf_str_contains(text, ",");
}

/* Why a value cannot be used, or NULL. */
static const char *fault_of(const rf_ncu *ncu, rf_str text, double value, unit given,
                            roof_unit wanted) {
    if (isnan(value))
        return "a value is not a number";
    if (!fits(given, wanted))
        return "the unit of a value is missing or wrong";
    if (wanted == ROOF_UNIT_SECONDS && value == 0 && given.exponent > -9 && text.length > 1)
        return "a duration is rounded to 0";
    /* Only an average has a fraction, and the profiler gives that two decimals or six. */
    if (wanted == ROOF_UNIT_COUNT && !given.exponent && !ncu->profile.invocations &&
        value != floor(value) && text.length > 4 && strchr(".,", text.data[text.length - 4]))
        return "a count has three decimals, or another digit grouping than the rest of the file";
    return NULL;
}

void rf_ncu_store(rf_ncu *ncu, const rf_metric *metric, rf_str unit_text, rf_str text) {
    ncu->has_rows = true;
    ncu->stored++;
    if (metric->slot == RF_NCU_DEVICE_NAME && text.length && !ncu->profile.device)
        ncu->profile.device = rf_arena_copy(&ncu->profiles->arena, text);
    if (metric->slot == RF_NCU_DEVICE_NAME)
        return;

    roof_unit wanted = (roof_unit)metric->unit;
    unit given = unit_of(unit_text);
    bool whole = wanted == ROOF_UNIT_COUNT || (given.dimension == BYTES && given.exponent == 0) ||
                 (given.dimension == TIME && given.exponent == -9);
    rf_str bare = bare_value(text);
    double value = rf_ncu_number(ncu, bare, whole);
    if (isnan(value) && says_no_value(text)) {
        ncu->profile.failed |= wanted == ROOF_UNIT_SECONDS && text.length && !ncu->by_hand;
        return;
    }
    if (!whole && !ncu->ambiguous_line && is_ambiguous(ncu, bare, given))
        ncu->ambiguous_line = ncu->line;
    const char *fault = fault_of(ncu, bare, value, given, wanted);
    value = scaled(value, wanted == ROOF_UNIT_SHARE ? -2 : given.exponent);
    if (fault && isnan(ncu->slots[metric->slot]))
        rf_ledger_gap(&ncu->profiles->ledger, ncu->input, ncu->line, text,
                      "%s, so it is left unknown", fault);
    else if (!fault)
        rf_ncu_put(ncu, metric,
                   wanted == ROOF_UNIT_BINARY_BYTES && given.exponent > 0 ? unround(value) : value);
}

roof_shape rf_ncu_shape(rf_str text) {
    uint32_t extents[3] = {0, 1, 1};
    rf_str_take(&text, "(");
    text = rf_str_trim(text);
    for (size_t i = 0; i < 3 && text.length; i++) {
        uint64_t extent = 0;
        if (!rf_digits_take(&text, 10, &extent) || !extent || extent > UINT32_MAX)
            return (roof_shape){0};
        extents[i] = (uint32_t)extent;
        if (!rf_str_take(&text, ",") && !rf_str_take(&text, ";"))
            break;
        text = rf_str_trim(text);
    }
    return extents[0] ? (roof_shape){extents[0], extents[1], extents[2]} : (roof_shape){0};
}

int32_t rf_ncu_capability(rf_str text) {
    int32_t major = 0;
    size_t at = 0;
    for (; at < text.length && at < 2 && rf_is_digit(text.data[at]); at++)
        major = 10 * major + (text.data[at] - '0');
    bool has_minor =
        at + 1 < text.length && strchr(".,", text.data[at]) && rf_is_digit(text.data[at + 1]);
    return 10 * major + (has_minor ? text.data[at + 1] - '0' : 0);
}

/* Three significant digits, in the unit that people use for the size. */
#include "base/quantity.h"
#include "base/suffix.h"

enum { DIGITS = 3, MOST_RUNGS = 7 };

/* Units that each hold 1000 of the one before. */
typedef struct ladder {
    double smallest;
    const char *rungs[MOST_RUNGS];
    size_t roomy; /* this rung, if not 0, goes on to 9999, as datasheets do: 1555 GB/s */
} ladder;

static const ladder LADDERS[] = {
    [ROOF_UNIT_NUMBER] = {1, {""}},
    [ROOF_UNIT_COUNT] = {1, {""}},
    [ROOF_UNIT_BYTES] = {1, {" B", " kB", " MB", " GB", " TB", " PB", " EB"}},
    [ROOF_UNIT_BINARY_BYTES] = {1, {" B"}},
    [ROOF_UNIT_FLOPS] = {1, {" FLOP", " kFLOP", " MFLOP", " GFLOP", " TFLOP", " PFLOP", " EFLOP"}},
    [ROOF_UNIT_SECONDS] = {1e-9, {" ns", " µs", " ms", " s"}},
    [ROOF_UNIT_BYTES_PER_SECOND] = {1, {" B/s", " kB/s", " MB/s", " GB/s", " TB/s", " PB/s"}, 3},
    [ROOF_UNIT_FLOPS_PER_SECOND] =
        {1, {" FLOP/s", " kFLOP/s", " MFLOP/s", " GFLOP/s", " TFLOP/s", " PFLOP/s", " EFLOP/s"}, 4},
    [ROOF_UNIT_FLOPS_PER_BYTE] = {1, {" FLOP/B"}},
    [ROOF_UNIT_SHARE] = {0.01, {"%"}},
    [ROOF_UNIT_PERCENT] = {0.01, {"%"}},
    [ROOF_UNIT_FACTOR] = {1, {"x"}},
    [ROOF_UNIT_HERTZ] = {1, {" Hz", " kHz", " MHz", " GHz"}, 2},
    [ROOF_UNIT_CYCLES] = {1, {" cycles"}},
};

static rf_short_text group_thousands(double whole) {
    rf_short_text digits, out = {""};
    size_t length = rf_format(digits.text, sizeof digits.text, "%.0f", whole), written = 0;
    for (size_t i = 0; i < length; i++) {
        out.text[written++] = digits.text[i];
        if (rf_is_digit(digits.text[i]) && i + 1 < length && (length - i - 1) % 3 == 0)
            out.text[written++] = ',';
    }
    return out;
}

/* Whole digits are never rounded away, and halves round up, as they do by hand. */
static rf_short_text significant(double value, int digits) {
    rf_short_text out;
    double size = fabs(value);
    if (size >= 1e15 || (size < 1e-4 && size != 0)) {
        rf_format(out.text, sizeof out.text, "%.*g", DIGITS, value);
    } else if (size >= 9999.5) {
        out = group_thousands(round(value));
    } else if (value == floor(value)) { /* most cells of a long table, and far quicker to print */
        rf_format(out.text, sizeof out.text, "%d", (int)value);
    } else {
        double scale = size == 0 ? 1 : fmax(1, pow(10, digits - 1 - floor(log10(size))));
        rf_format(out.text, sizeof out.text, "%.12g",
                  round(value * scale + value * 1e-12) / scale + 0.0);
    }
    return out;
}

static rf_short_text with_unit(double value, int digits, const char *unit) {
    rf_short_text out;
    rf_format(out.text, sizeof out.text, "%s%s", significant(value, digits).text, unit);
    return out;
}

/* Exact, since a byte of shared memory can decide a block: the largest unit that leaves quarters.
 */
static rf_short_text binary_bytes(double bytes) {
    static const char *const units[] = {" KiB", " MiB", " GiB"};
    for (size_t i = RF_COUNT(units); i-- > 0;) {
        double count = bytes / pow(1024, (double)i + 1);
        if (count >= 1 && 4 * count == floor(4 * count))
            return with_unit(count, 6, units[i]);
    }
    return with_unit(bytes, DIGITS, " B");
}

rf_short_text rf_quantity_show(double value, roof_unit unit) {
    if (isnan(value))
        return (rf_short_text){"unknown"};
    if (isinf(value))
        return (rf_short_text){"infinite"};
    if (unit == ROOF_UNIT_BINARY_BYTES)
        return binary_bytes(value);
    if (unit == ROOF_UNIT_SECONDS && value == 0)
        return (rf_short_text){"0 s"};
    const ladder *steps = &LADDERS[rf_unit_is_valid(unit) ? unit : ROOF_UNIT_NUMBER];
    size_t rung = 0;
    value /= steps->smallest;
    while (rung + 1 < MOST_RUNGS && steps->rungs[rung + 1] &&
           fabs(value) >= (rung && rung == steps->roomy ? 9999.5 : 999.5)) {
        value /= 1000;
        rung++;
    }
    return with_unit(value, DIGITS, steps->rungs[rung]);
}

char *roof_quantity_format(double value, roof_unit unit, char *text, size_t capacity) {
    if (text)
        rf_format(text, capacity, "%s", rf_quantity_show(value, unit).text);
    return text;
}

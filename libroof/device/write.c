/* A device as a file: the built-in device that it extends, and only what does not follow. */
#include "base/buffer.h"
#include "device/catalogue.h"
#include "device/edit.h"

typedef struct writer {
    const roof_device *target;
    rf_edit edit;       /* what has been written, over the base */
    roof_device so_far; /* what that gives */
    rf_str group;
    rf_buffer out;
} writer;

typedef struct written_unit {
    roof_unit unit;
    double scale;
    const char *suffix;
} written_unit;

static void put_number(rf_buffer *out, double value, roof_unit unit) {
    /* A number takes the first row that it is at least one of. */
    static const written_unit UNITS[] = {
        {ROOF_UNIT_HERTZ, 1e6, " MHz"},
        {ROOF_UNIT_BYTES, 1e9, " GB"},
        {ROOF_UNIT_BYTES, 1e6, " MB"},
        {ROOF_UNIT_BYTES, 0, " B"},
        {ROOF_UNIT_BINARY_BYTES, 1048576, " MiB"},
        {ROOF_UNIT_BINARY_BYTES, 1024, " KiB"},
        {ROOF_UNIT_BINARY_BYTES, 0, " B"},
        {ROOF_UNIT_BYTES_PER_SECOND, 1e9, " GB/s"},
        {ROOF_UNIT_BYTES_PER_SECOND, 0, " B/s"},
        {ROOF_UNIT_FLOPS_PER_SECOND, 1e12, " TFLOP/s"},
        {ROOF_UNIT_FLOPS_PER_SECOND, 1e9, " GFLOP/s"},
        {ROOF_UNIT_FLOPS_PER_SECOND, 0, " FLOP/s"},
        {ROOF_UNIT_HERTZ, 0, " Hz"},
        {ROOF_UNIT_SECONDS, 1e-6, " us"},
        {ROOF_UNIT_SECONDS, 1e-9, " ns"},
        {ROOF_UNIT_SECONDS, 0, " s"},
        {ROOF_UNIT_CYCLES, 0, " cycles"},
    };
    written_unit as = {unit, 0, ""};
    for (size_t i = RF_COUNT(UNITS); i-- > 0;) {
        /* A size must stay a whole number of bytes. */
        bool exact = unit != ROOF_UNIT_BINARY_BYTES || fmod(value, UNITS[i].scale / 64) == 0;
        if (UNITS[i].unit == unit && value >= UNITS[i].scale && (exact || UNITS[i].scale == 0))
            as = UNITS[i];
    }
    rf_buffer_printf(out, "%.13g%s", as.scale > 0 ? value / as.scale : value, as.suffix);
}

static void put_text(rf_buffer *out, const char *text) {
    bool plain = rf_is_letter(text[0]) && !rf_str_ends(rf_str_of(text), " ");
    for (const char *c = text; *c; c++)
        plain = plain && (rf_is_letter(*c) || rf_is_digit(*c) || strchr(" ()-_.,/", *c));
    if (plain || !text[0]) {
        rf_buffer_puts(out, plain ? text : "unknown");
        return;
    }
    rf_buffer_putc(out, '"');
    for (const char *c = text; *c; c++) {
        if (*c == '"' || *c == '\\')
            rf_buffer_putc(out, '\\');
        rf_buffer_putc(out, (char)(*c == 0x7F ? ' ' : *c));
    }
    rf_buffer_putc(out, '"');
}

static void put_key(writer *w, rf_str group, const char *key) {
    if (!rf_str_same(group, w->group))
        rf_buffer_printf(&w->out, "\n%.*s%s", RF_STR_ARGS(group), group.length ? ":\n" : "");
    w->group = group;
    rf_buffer_printf(&w->out, "%s%s: ", group.length ? "  " : "", key);
}

static bool same_number(double a, double b) {
    return isnan(a) ? isnan(b) : fabs(a - b) <= 1e-11 * fabs(a);
}

static bool follows(const writer *w, const rf_spec *spec) {
    const rf_sm_limits *ours = &w->so_far.limits, *theirs = &w->target->limits;
    if (spec->kind == RF_SPEC_TEXT)
        return spec->offset != offsetof(roof_device, name) &&
               strcmp(rf_spec_field(&w->so_far, spec), rf_spec_field(w->target, spec)) == 0;
    if (spec->kind == RF_SPEC_CARVEOUTS)
        return !w->target->has_limits ||
               (ours->carveout_count == theirs->carveout_count &&
                memcmp(ours->carveouts, theirs->carveouts,
                       (size_t)ours->carveout_count * sizeof(int32_t)) == 0);
    return same_number(rf_spec_number(&w->so_far, spec), rf_spec_number(w->target, spec));
}

static void put_value(writer *w, const rf_spec *spec, double value) {
    if (isnan(value) || (value == 0 && spec->kind == RF_SPEC_RATE))
        rf_buffer_puts(&w->out, isnan(value) ? "unknown" : "none");
    else if (spec->kind == RF_SPEC_VERSION)
        rf_buffer_printf(&w->out, "%.1f", value);
    else
        put_number(&w->out, value, spec->unit);
    (void)rf_edit_number(&w->edit, spec, value, NULL);
}

static void write_figure(writer *w, const rf_spec *spec) {
    const char *dot = strchr(spec->key, '.');
    put_key(w, (rf_str){spec->key, dot ? (size_t)(dot - spec->key) : 0}, dot ? dot + 1 : spec->key);
    if (spec->kind == RF_SPEC_TEXT) {
        put_text(&w->out, rf_spec_field(w->target, spec));
        rf_edit_text(&w->edit, spec, rf_str_of(rf_spec_field(w->target, spec)));
    } else if (spec->kind == RF_SPEC_CARVEOUTS) {
        for (int32_t i = 0; i < w->target->limits.carveout_count; i++) {
            rf_buffer_puts(&w->out, i ? ", " : "[");
            put_value(w, spec, w->target->limits.carveouts[i]);
        }
        rf_buffer_putc(&w->out, ']');
    } else {
        put_value(w, spec, rf_spec_number(w->target, spec));
    }
    rf_buffer_putc(&w->out, '\n');
    /* Limits may disagree until the last of them is written; the rest is worked out regardless. */
    (void)rf_edit_finish(&w->edit, &w->so_far, NULL);
}

static void write_ceilings(writer *w, bool measured) {
    for (const rf_spec *spec = rf_specs; spec < rf_specs + rf_spec_count; spec++) {
        if (spec->kind != RF_SPEC_CEILING)
            continue;
        const rf_ceiling *ceiling = rf_spec_field(w->target, spec);
        const rf_ceiling *inherited = rf_spec_field(&w->so_far, spec);
        if (ceiling->measured != measured || (follows(w, spec) && inherited->measured == measured))
            continue;
        put_key(w, rf_str_of(measured ? "measured" : "assumed"), spec->key);
        put_value(w, spec, ceiling->value);
        rf_buffer_printf(&w->out, "  # %s\n", spec->label);
    }
}

roof_status roof_device_write(const roof_device *device, char **text, roof_error *error) {
    if (text)
        *text = NULL;
    if (!device || !text)
        return rf_fail_null(error);
    writer w = {.target = device, .group = {"", 0}};
    /* A file that names a compute capability extends its architecture anyway. */
    const rf_catalogue_entry *base = device->base[0]
                                         ? rf_catalogue_find(rf_str_of(device->base))
                                         : rf_catalogue_architecture(device->compute_capability);
    if (base)
        RF_TRY(rf_device_builtin(rf_str_of(base->id), &w.so_far, error));
    rf_edit_begin(&w.edit, base ? &w.so_far : NULL);
    w.so_far = w.edit.before;
    rf_buffer_printf(&w.out, "format: %d\n", RF_DEVICE_FORMAT);
    if (base)
        rf_buffer_printf(&w.out, "extends: %s\n", base->id);
    for (const rf_spec *spec = rf_specs; spec < rf_specs + rf_spec_count; spec++)
        if (spec->kind != RF_SPEC_CEILING && !follows(&w, spec))
            write_figure(&w, spec);
    write_ceilings(&w, true);
    write_ceilings(&w, false);
    return rf_buffer_finish(&w.out, text, error);
}

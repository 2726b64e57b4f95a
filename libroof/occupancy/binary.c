/* The kernels of a cubin, fatbin, object, archive, library or program, as entries. */
#include "binary/unit.h"
#include "occupancy/entries.h"
#include "occupancy/launch.h"

typedef struct naming {
    const char *kernel; /* NULL if it is not wanted */
    rf_entry_names names;
} naming;

typedef struct reader {
    rf_entries *entries;
    const roof_input *input;
    rf_unpacker unpacker;
    bool takes_all; /* every cubin, whichever GPU it is for */
    /* A library builds each kernel for several architectures, so a symbol is demangled once. */
    rf_map symbols;
    RF_VECTOR(naming) names; /* by symbol */
    rf_binary_tally *tally;
    const char *unrunnable; /* a wanted kernel of a source file that has no code for the device */
} reader;

static roof_status name_of(reader *r, rf_str symbol, naming *name, roof_error *error) {
    size_t index = rf_map_add(&r->symbols, symbol);
    if (index == RF_NOT_FOUND)
        return rf_fail_memory(error);
    if (index == r->names.count) {
        if (!rf_push(&r->names))
            return rf_fail_memory(error);
        rf_entry entry = {rf_kernel_name(r->entries->arena, symbol), .compiled = true};
        if (rf_entries_want(r->entries, entry.kernel)) {
            rf_entry_name(&entry, r->entries->arena);
            r->names.items[index] = (naming){entry.kernel, entry.names};
        }
    }
    *name = r->names.items[index];
    return ROOF_OK;
}

static roof_status add_kernel(reader *r, const rf_cubin_kernel *kernel, const rf_entry *common,
                              roof_error *error) {
    naming name;
    RF_TRY(name_of(r, kernel->name, &name, error));
    if (!name.kernel)
        return ROOF_OK;
    if (r->entries->list.count >= RF_OCCUPANCY_MAX_BINARY_RESULTS)
        return rf_fail_limit(error, r->input->name, 0,
                             "more than the limit of %d kernels; choose some with -d or --kernel",
                             RF_OCCUPANCY_MAX_BINARY_RESULTS);
    rf_entry *entry = rf_push(&r->entries->list);
    if (!entry)
        return rf_fail_memory(error);
    *entry = *common;
    entry->kernel = name.kernel;
    entry->names = name.names;
    rf_entry_set(entry, RF_FIELD_REGISTERS, kernel->registers);
    rf_entry_set(entry, RF_FIELD_STATIC_SHARED, kernel->static_shared);
    rf_entry_set(entry, RF_FIELD_BARRIERS, kernel->barriers);
    entry->exact_threads = kernel->required_threads > 0;
    entry->stated_threads =
        rf_most(entry->exact_threads ? kernel->required_threads : kernel->max_threads, 0);
    entry->stack = kernel->stack;
    entry->spill_stores = kernel->spill_stores;
    entry->spill_loads = kernel->spill_loads;
    return ROOF_OK;
}

static roof_status add_kernels(reader *r, const rf_cubin *cubin, char variant,
                               const roof_device *device, roof_error *error) {
    rf_entry common = r->entries->typed;
    common.input = r->input;
    common.compiled = common.from_binary = true;
    common.unlinked = !cubin->elf.is_linked;
    common.runs_on = device;
    common.compute_capability = cubin->compute_capability;
    common.target = rf_arena_printf(r->entries->arena, "sm_%d%.1s", cubin->compute_capability,
                                    variant || !cubin->is_specific ? &variant : "a");
    r->tally->kernels += cubin->kernels.count;
    for (size_t i = 0; i < cubin->kernels.count; i++)
        RF_TRY(add_kernel(r, &cubin->kernels.items[i], &common, error));
    return ROOF_OK;
}

static roof_status read_cubin(reader *r, const rf_image *image, const roof_device *device,
                              roof_error *error) {
    rf_source content;
    RF_TRY(rf_image_open(&r->unpacker, image, &content, error));
    rf_cubin cubin;
    roof_status status = rf_cubin_read(&content, &cubin, error);
    if (status == ROOF_OK)
        status = add_kernels(r, &cubin, image->variant, device, error);
    rf_cubin_close(&cubin);
    return status;
}

/* `image` is what the driver or the linker would have to compile. */
static roof_status count_uncompiled(reader *r, const rf_image *image, roof_error *error) {
    rf_str ptx = {"", 0};
    if (image->kind == RF_IMAGE_PTX)
        RF_TRY(rf_image_text(&r->unpacker, image, &ptx, error));
    r->tally->uncompiled += image->kind != RF_IMAGE_PTX || rf_str_contains(ptx, ".entry");
    return ROOF_OK;
}

static roof_status read_every_cubin(reader *r, const rf_image *images, size_t count,
                                    const roof_device *device, roof_error *error) {
    bool any = false;
    for (const rf_image *image = images; image < images + count; image++) {
        any |= image->kind == RF_IMAGE_CUBIN;
        if (image->kind == RF_IMAGE_CUBIN)
            RF_TRY(read_cubin(r, image, device, error));
    }
    return any ? ROOF_OK : count_uncompiled(r, images, error);
}

/* Only the first is looked for, since a library may have hundreds of files for other GPUs. */
static roof_status find_unrunnable(reader *r, const rf_image *images, size_t count,
                                   roof_error *error) {
    const rf_image *image = images;
    while (image < images + count - 1 && image->kind != RF_IMAGE_CUBIN)
        image++;
    if (image->kind != RF_IMAGE_CUBIN || r->unrunnable)
        return ROOF_OK;
    rf_source content;
    RF_TRY(rf_image_open(&r->unpacker, image, &content, error));
    rf_cubin cubin;
    roof_status status = rf_cubin_read(&content, &cubin, error);
    for (size_t i = 0; status == ROOF_OK && i < cubin.kernels.count && !r->unrunnable; i++) {
        naming name = {0};
        status = name_of(r, cubin.kernels.items[i].name, &name, error);
        r->unrunnable = name.names.brief;
    }
    rf_cubin_close(&cubin);
    return status;
}

static roof_status report_unrunnable(reader *r, const roof_device *device, bool alone,
                                     roof_error *error) {
    if (!device || !r->unrunnable)
        return ROOF_OK;
    if (alone)
        return rf_fail_at(error, r->input->name, 0,
                          "%s cannot run on %s, as it has neither machine code nor PTX for %s",
                          r->unrunnable, device->name, device->architecture);
    const char *why = rf_arena_printf(r->entries->arena,
                                      "kernels that have no code for %s are left out, such as %s",
                                      device->architecture, r->unrunnable);
    rf_ledger_skip(rf_report_ledger(r->entries->report), r->input, 0, RF_NO_ITEM, "%s", why);
    rf_ledger_doubt(rf_report_ledger(r->entries->report), r->input, 0, why);
    return ROOF_OK;
}

typedef struct pass {
    reader *reader;
    const roof_device *device; /* may be NULL */
} pass;

static roof_status read_container(const rf_image *images, size_t count, void *context,
                                  roof_error *error) {
    reader *r = ((pass *)context)->reader;
    const roof_device *device = ((pass *)context)->device;
    if (images->is_superseded)
        return ROOF_OK;
    if (r->takes_all)
        return read_every_cubin(r, images, count, device, error);
    size_t index = rf_image_for(images, count, RF_IMAGE_CUBIN, device->compute_capability);
    if (index != RF_NOT_FOUND)
        return read_cubin(r, &images[index], device, error);
    index = rf_image_for(images, count, RF_IMAGE_PTX, device->compute_capability);
    if (index == RF_NOT_FOUND)
        index = rf_image_for(images, count, RF_IMAGE_OTHER, device->compute_capability);
    return index == RF_NOT_FOUND ? find_unrunnable(r, images, count, error)
                                 : count_uncompiled(r, &images[index], error);
}

static roof_status read_for(reader *r, const rf_source *file, const roof_device *device,
                            roof_error *error) {
    const rf_binary_tally before = *r->tally;
    r->unpacker.allowance = rf_unpacker_for(file).allowance;
    const size_t listed = r->entries->list.count;
    r->takes_all = !device;
    r->unrunnable = NULL;
    RF_TRY(rf_binary_containers(file, read_container, &(pass){r, device}, error));
    if (!device || r->tally->kernels > before.kernels)
        return report_unrunnable(r, device, r->entries->list.count == listed, error);
    bool has_ptx = r->tally->uncompiled > before.uncompiled;
    *r->tally = before;
    r->takes_all = true;
    RF_TRY(rf_binary_containers(file, read_container, &(pass){r, device}, error));
    r->tally->for_others |= r->tally->kernels > before.kernels;
    if (r->tally->kernels > before.kernels && has_ptx)
        rf_warn_of_other_builds(r->entries->report, r->input, device);
    else if (r->tally->kernels > before.kernels)
        rf_ledger_gap(rf_report_ledger(r->entries->report), r->input, 0, RF_NO_ITEM,
                      "it cannot run on %s, as it has neither machine code nor PTX for %s; the "
                      "kernels for other GPUs are shown, so rebuild it with -arch=%s",
                      device->name, device->architecture, device->architecture);
    return ROOF_OK;
}

/* An archive may hold each object's unlinked code beside the device link of them all. */
static roof_status drop_superseded(rf_entries *entries, size_t first, roof_error *error) {
    rf_entry *list = entries->list.items;
    size_t count = entries->list.count, kept = first;
    bool any = false, fits = true;
    for (size_t i = first; i < count; i++)
        any |= list[i].unlinked;
    rf_map linked = {0};
    for (size_t i = first; any && fits && i < count; i++)
        fits = list[i].unlinked || rf_map_add(&linked, rf_str_of(list[i].kernel)) != RF_NOT_FOUND;
    for (size_t i = first; i < count; i++)
        if (!list[i].unlinked || rf_map_find(&linked, rf_str_of(list[i].kernel)) == RF_NOT_FOUND)
            list[kept++] = list[i];
    entries->list.count = kept;
    rf_map_free(&linked);
    return fits ? ROOF_OK : rf_fail_memory(error);
}

roof_status rf_read_binary(rf_entries *entries, const roof_input *input, rf_binary_tally *tally,
                           roof_error *error) {
    rf_source file;
    RF_TRY(rf_source_open(input, &file, error));
    *tally = (rf_binary_tally){0};
    reader r = {entries, input, .tally = tally};
    const size_t first = entries->list.count;
    roof_status status = entries->device_count ? ROOF_OK : read_for(&r, &file, NULL, error);
    for (size_t i = 0; i < entries->device_count && status == ROOF_OK; i++)
        status = read_for(&r, &file, entries->devices[i], error);
    free(r.names.items);
    rf_map_free(&r.symbols);
    rf_unpacker_free(&r.unpacker);
    rf_source_close(&file);
    return status == ROOF_OK ? drop_superseded(entries, first, error) : status;
}

#include "predict/compiled.h"

#include "base/buffer.h"
#include "base/demangle.h"
#include "binary/unit.h"

enum { MOST_PTX_MIB = 255 };

typedef struct gathering {
    const char *name;
    char function[128]; /* what a unit must mention to be kept; empty keeps all */
    bool any_ptx, any_mention;
    rf_buffer text;
} gathering;

static roof_status gather(const rf_binary_unit *unit, void *context, roof_error *error) {
    gathering *all = context;
    if (!rf_str_contains(unit->ptx, ".version"))
        return ROOF_OK;
    bool mentions = !all->function[0] || rf_str_contains(unit->ptx, all->function);
    all->any_ptx = true;
    all->any_mention |= mentions;
    /* With separate compilation, a kernel may call a function of another file. */
    if (!mentions && !rf_str_contains(unit->ptx, ".visible .func"))
        return ROOF_OK;
    if (all->text.length + unit->ptx.length > (size_t)MOST_PTX_MIB << 20)
        return rf_fail_limit(error, all->name, 0,
                             "its PTX is larger than the limit of %d MiB; name a kernel in full "
                             "with --kernel, from those that `roofcalc occupancy` lists",
                             MOST_PTX_MIB);
    rf_buffer_add(&all->text, unit->ptx);
    rf_buffer_putc(&all->text, '\n');
    return all->text.failed ? rf_fail_memory(error) : ROOF_OK;
}

static roof_status gather_all(const rf_source *file, int32_t compute_capability, gathering *all,
                              roof_error *error) {
    RF_TRY(rf_binary_units(file, compute_capability, gather, all, error));
    if (!all->any_ptx)
        return rf_fail_at(error, file->name, 0,
                          "it holds machine code but no PTX, which a prediction needs; build it "
                          "with -arch=sm_90 or the like, and without -cubin, to embed both");
    if (all->any_mention)
        return ROOF_OK;
    /* The name may be a slip or a part of a signature, which takes all the kernels to tell. */
    all->function[0] = '\0';
    rf_buffer_truncate(&all->text, 0);
    return rf_binary_units(file, compute_capability, gather, all, error);
}

roof_status rf_binary_ptx(const roof_input *binary, int32_t compute_capability, const char *kernel,
                          roof_input **ptx, roof_error *error) {
    *ptx = NULL;
    gathering all = {binary->name};
    rf_str function = rf_function_name(rf_str_of(kernel ? kernel : ""));
    if (function.length)
        memcpy(all.function, function.data, rf_str_head(function, sizeof all.function - 1).length);
    rf_source file;
    RF_TRY(rf_source_open(binary, &file, error));
    roof_status status = gather_all(&file, compute_capability, &all, error);
    if (status == ROOF_OK)
        status = roof_input_from_memory(binary->name, all.text.data, all.text.length, ptx, error);
    rf_buffer_free(&all.text);
    rf_source_close(&file);
    return status;
}

#include "dryrun/code_file.h"

#include "base/buffer.h"
#include "binary/unit.h"

typedef struct collector {
    rf_code_file *file;
    rf_buffer ptx;
} collector;

static roof_status collect(const rf_binary_unit *unit, void *context, roof_error *error) {
    collector *c = context;
    rf_buffer_add(&c->ptx, unit->ptx);
    rf_buffer_putc(&c->ptx, '\n');
    for (size_t i = 0; unit->cubin && i < unit->cubin->kernels.count; i++) {
        const rf_cubin_kernel *k = &unit->cubin->kernels.items[i];
        size_t index = rf_map_add(&c->file->symbols, k->name);
        if (index == RF_NOT_FOUND ||
            (index == c->file->compiled.count && !rf_push(&c->file->compiled)))
            return rf_fail_memory(error);
        c->file->compiled.items[index] = (rf_compiled_kernel){
            k->registers, k->static_shared, k->barriers, k->stack, k->spill_stores, k->spill_loads};
    }
    return c->ptx.failed ? rf_fail_memory(error) : ROOF_OK;
}

roof_status rf_code_file_read(const roof_input *binary, int32_t compute_capability,
                              rf_code_file *file, roof_error *error) {
    collector c = {file};
    rf_source source;
    roof_status status = rf_source_open(binary, &source, error);
    if (status == ROOF_OK)
        status = rf_binary_units(&source, compute_capability, collect, &c, error);
    rf_source_close(&source);
    rf_str text = rf_str_trim(rf_str_of(rf_buffer_text(&c.ptx)));
    if (status == ROOF_OK && text.length > 0)
        status = roof_input_from_memory("the program's PTX", c.ptx.data, c.ptx.length, &file->ptx,
                                        error);
    rf_buffer_free(&c.ptx);
    return status == ROOF_OK && file->ptx ? rf_module_read(file->ptx, &file->module, error)
                                          : status;
}

void rf_code_file_free(rf_code_file *file) {
    rf_module_free(&file->module);
    roof_input_free(file->ptx);
    rf_map_free(&file->symbols);
    free(file->compiled.items);
}

#include "binary/unit.h"

/* The CUDA Programming Guide's rules: a cubin runs within its major version, PTX on any later GPU,
 * an `f` target within its family, and an `a` target on that architecture alone. */
static bool runs_on(const rf_image *image, int32_t compute_capability) {
    if (image->variant == 'a' || image->compute_capability >= compute_capability)
        return image->compute_capability == compute_capability;
    return image->compute_capability / 10 == compute_capability / 10 ||
           (image->kind == RF_IMAGE_PTX && !image->variant);
}

static int32_t newness(const rf_image *image) {
    return 3 * image->compute_capability + (image->variant == 'a' ? 2 : image->variant == 'f');
}

size_t rf_image_for(const rf_image *images, size_t count, rf_image_kind kind,
                    int32_t compute_capability) {
    size_t best = RF_NOT_FOUND;
    for (size_t i = 0; i < count; i++)
        if (images[i].kind == kind && runs_on(&images[i], compute_capability) &&
            (best == RF_NOT_FOUND || newness(&images[i]) > newness(&images[best])))
            best = i;
    return best;
}

static size_t nearest_ptx(const rf_image *images, size_t count, int32_t compute_capability) {
    int32_t wanted = compute_capability < 0 ? INT32_MAX : compute_capability;
    size_t best = RF_NOT_FOUND;
    for (size_t i = 0; i < count; i++)
        if (images[i].kind == RF_IMAGE_PTX &&
            (best == RF_NOT_FOUND || abs(images[i].compute_capability - wanted) <
                                         abs(images[best].compute_capability - wanted)))
            best = i;
    return best;
}

typedef struct walk {
    int32_t compute_capability;
    rf_binary_unit_visitor *visit;
    void *context;
    rf_unpacker for_ptx, for_cubins;
} walk;

static roof_status visit_container(const rf_image *images, size_t count, void *context,
                                   roof_error *error) {
    walk *w = context;
    rf_binary_unit unit = {{"", 0}, NULL};
    size_t ptx = rf_image_for(images, count, RF_IMAGE_PTX, w->compute_capability);
    ptx = ptx == RF_NOT_FOUND ? nearest_ptx(images, count, w->compute_capability) : ptx;
    if (ptx != RF_NOT_FOUND)
        RF_TRY(rf_image_text(&w->for_ptx, &images[ptx], &unit.ptx, error));
    size_t code = rf_image_for(images, count, RF_IMAGE_CUBIN, w->compute_capability);
    if (code == RF_NOT_FOUND || images->is_superseded)
        return w->visit(&unit, w->context, error);
    rf_source content;
    RF_TRY(rf_image_open(&w->for_cubins, &images[code], &content, error));
    rf_cubin cubin;
    roof_status status = rf_cubin_read(&content, &cubin, error);
    unit.cubin = &cubin;
    if (status == ROOF_OK)
        status = w->visit(&unit, w->context, error);
    rf_cubin_close(&cubin);
    return status;
}

roof_status rf_binary_units(const rf_source *file, int32_t compute_capability,
                            rf_binary_unit_visitor *visit, void *context, roof_error *error) {
    walk w = {compute_capability, visit, context, rf_unpacker_for(file), rf_unpacker_for(file)};
    roof_status status = rf_binary_containers(file, visit_container, &w, error);
    rf_unpacker_free(&w.for_ptx);
    rf_unpacker_free(&w.for_cubins);
    return status;
}

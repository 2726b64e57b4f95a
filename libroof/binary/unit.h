/* The code of a binary that one GPU would get, a translation unit at a time. */
#ifndef RF_BINARY_UNIT_H
#define RF_BINARY_UNIT_H

#include "binary/cubin.h"
#include "binary/fatbin.h"

/* The index of the image of that kind that the driver would pick for a GPU; RF_NOT_FOUND if it can
 * run none. */
size_t rf_image_for(const rf_image *images, size_t count, rf_image_kind kind,
                    int32_t compute_capability);

typedef struct rf_binary_unit {
    rf_str ptx;            /* what the GPU can run, or else the nearest; empty if there is none */
    const rf_cubin *cubin; /* NULL if the GPU can run none, or if another unit has it linked */
} rf_binary_unit;

/* The unit is valid during the call. */
typedef roof_status rf_binary_unit_visitor(const rf_binary_unit *unit, void *context,
                                           roof_error *error);

/* With a compute capability of -1, it gives the newest PTX and no cubin. */
roof_status rf_binary_units(const rf_source *file, int32_t compute_capability,
                            rf_binary_unit_visitor *visit, void *context, roof_error *error);

#endif

/* Finds the GPU code in a cubin, fatbin, object, archive, shared library or executable. Only the
 * images that are asked for are read, one at a time. */
#ifndef RF_BINARY_FATBIN_H
#define RF_BINARY_FATBIN_H

#include "binary/elf.h"

typedef enum rf_image_kind {
    RF_IMAGE_PTX,
    RF_IMAGE_CUBIN,
    RF_IMAGE_OTHER, /* such as the intermediate code of link-time optimisation */
} rf_image_kind;

/* One translation unit, compiled for one target. */
typedef struct rf_image {
    rf_image_kind kind;
    int32_t compute_capability;
    char variant; /* the 'a' of sm_90a, the 'f' of sm_100f, or 0 */
    /* A program built with -rdc keeps each unit's unlinked code, which alone has the PTX, beside
     * the linked code that runs. */
    bool is_superseded;
    enum { RF_IMAGE_PLAIN, RF_IMAGE_LZ4, RF_IMAGE_ZSTD } packing;
    rf_source stored;
    uint64_t size; /* unpacked */
} rf_image;

/* The images of one translation unit. */
typedef roof_status rf_container_visitor(const rf_image *images, size_t count, void *context,
                                         roof_error *error);

/* Fails if the file is damaged or has no GPU code at all. */
roof_status rf_binary_containers(const rf_source *file, rf_container_visitor *visit, void *context,
                                 roof_error *error);

/* Holds one image at a time. Start it with rf_unpacker_for(). */
typedef struct rf_unpacker {
    uint64_t allowance; /* the bytes that it may still unpack */
    char *packed, *bytes;
    size_t packed_capacity, capacity;
} rf_unpacker;

rf_unpacker rf_unpacker_for(const rf_source *file);
void rf_unpacker_free(rf_unpacker *unpacker);

/* Both are valid until the unpacker is used again. An image that is not packed stays on disk, where
 * the first leaves it. The second gives PTX without its padding. */
roof_status rf_image_open(rf_unpacker *unpacker, const rf_image *image, rf_source *content,
                          roof_error *error);
roof_status rf_image_text(rf_unpacker *unpacker, const rf_image *image, rf_str *text,
                          roof_error *error);

#endif

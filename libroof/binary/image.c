/* Unpacks the entries of a fatbin. */
#include "binary/fatbin.h"

/* The toolkit's libraries unpack to about 10 times their size, but a small file with a large table
 * of zeros may unpack to far more. */
enum { MOST_RATIO = 100 };
static const uint64_t MOST_SIZE = (uint64_t)RF_BINARY_MAX_PART_MIB << 20;

rf_unpacker rf_unpacker_for(const rf_source *file) {
    return (rf_unpacker){.allowance = MOST_SIZE + MOST_RATIO * file->size};
}

void rf_unpacker_free(rf_unpacker *unpacker) {
    free(unpacker->packed);
    free(unpacker->bytes);
    *unpacker = (rf_unpacker){0};
}

/* Unlike rf_grow(), it neither keeps the content nor takes more than is asked. */
static roof_status make_room(char **bytes, size_t *capacity, uint64_t size, const char *name,
                             roof_error *error) {
    if (size > MOST_SIZE)
        return rf_fail_limit(error, name, 0,
                             "the code of one source file is larger than the limit of %d MiB",
                             RF_BINARY_MAX_PART_MIB);
    if (size < *capacity)
        return ROOF_OK;
    free(*bytes);
    *bytes = malloc((size_t)size + 1);
    *capacity = *bytes ? (size_t)size + 1 : 0;
    return *bytes ? ROOF_OK : rf_fail_memory(error);
}

static roof_status unpack(rf_unpacker *unpacker, const rf_image *image, roof_error *error) {
    const rf_source *stored = &image->stored;
    RF_TRY(make_room(&unpacker->bytes, &unpacker->capacity, image->size, stored->name, error));
    if (image->size > unpacker->allowance)
        return rf_fail_limit(error, stored->name, 0,
                             "it unpacks to more than the limit of %d times its size", MOST_RATIO);
    unpacker->allowance -= image->size;
    size_t size = (size_t)image->size;
    if (image->packing == RF_IMAGE_PLAIN)
        return rf_source_read(stored, 0, unpacker->bytes, size, error);
    RF_TRY(make_room(&unpacker->packed, &unpacker->packed_capacity, stored->size, stored->name,
                     error));
    rf_str packed = {unpacker->packed, (size_t)stored->size};
    RF_TRY(rf_source_read(stored, 0, unpacker->packed, packed.length, error));
    roof_status status = image->packing == RF_IMAGE_LZ4
                             ? rf_unpack_lz4(packed, unpacker->bytes, size)
                             : rf_unpack_zstd(packed, unpacker->bytes, size);
    if (status == ROOF_ERROR_MEMORY)
        return rf_fail_memory(error);
    return status == ROOF_OK
               ? ROOF_OK
               : rf_fail_damaged(error, stored->name, "its compressed code cannot be unpacked");
}

roof_status rf_image_open(rf_unpacker *unpacker, const rf_image *image, rf_source *content,
                          roof_error *error) {
    *content = image->stored;
    if (image->packing == RF_IMAGE_PLAIN)
        return ROOF_OK;
    RF_TRY(unpack(unpacker, image, error));
    *content = rf_source_of(image->stored.name, (rf_str){unpacker->bytes, (size_t)image->size});
    return ROOF_OK;
}

roof_status rf_image_text(rf_unpacker *unpacker, const rf_image *image, rf_str *text,
                          roof_error *error) {
    RF_TRY(unpack(unpacker, image, error));
    unpacker->bytes[image->size] = '\0';
    *text = rf_str_of(unpacker->bytes);
    return ROOF_OK;
}

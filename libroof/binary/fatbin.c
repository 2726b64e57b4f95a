#include "binary/fatbin.h"

#include "binary/cubin.h"

enum { MOST_IMAGES = 1024, MOST_CAPABILITY = 999 };
enum { CONTAINER_HEADER = 16, SHORTEST_IMAGE_HEADER = 48, IMAGE_HEADER = 64, MEMBER_HEADER = 60 };
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_SPECIFIC = 0x100000, FLAG_FAMILY = 0x200000 };

static const char CONTAINER_MAGIC[] = "\x50\xED\x55\xBA", ARCHIVE_MAGIC[] = "!<arch>\n";

typedef struct walk {
    rf_container_visitor *visit;
    void *context;
    RF_VECTOR(rf_image) images;
    bool found, for_amd, in_superseded;
} walk;

/* Up to `size` bytes from `offset`, which is in `source`. */
static roof_status peek(const rf_source *source, uint64_t offset, char *into, size_t size,
                        rf_str *bytes, roof_error *error) {
    uint64_t left = source->size - offset;
    *bytes = (rf_str){into, left < size ? (size_t)left : size};
    return rf_source_read(source, offset, into, bytes->length, error);
}

/* Reads the image at `*offset`, and moves that past it. */
static roof_status read_image(const rf_source *container, uint64_t *offset, rf_image *image,
                              roof_error *error) {
    char bytes[IMAGE_HEADER];
    rf_str header;
    RF_TRY(peek(container, *offset, bytes, sizeof bytes, &header, error));
    uint64_t kind = rf_integer_at(header, 0, 2), header_size = rf_integer_at(header, 4, 4);
    uint64_t capability = rf_integer_at(header, 28, 4), flags = rf_integer_at(header, 40, 8);
    if (header_size < SHORTEST_IMAGE_HEADER || capability > MOST_CAPABILITY)
        return rf_fail_damaged(error, container->name, "an entry of its fatbin cannot be read");
    image->kind = kind == 1 ? RF_IMAGE_PTX : kind == 2 ? RF_IMAGE_CUBIN : RF_IMAGE_OTHER;
    image->compute_capability = (int32_t)capability;
    image->variant = (char)(flags & FLAG_SPECIFIC ? 'a' : flags & FLAG_FAMILY ? 'f' : 0);
    image->size = rf_integer_at(header, 8, 8);
    RF_TRY(rf_source_part(container, *offset + header_size, image->size, &image->stored, error));
    *offset += header_size + image->size;
    if (!(flags & (FLAG_LZ4 | FLAG_ZSTD)))
        return ROOF_OK;
    image->packing = flags & FLAG_ZSTD ? RF_IMAGE_ZSTD : RF_IMAGE_LZ4;
    image->size = rf_integer_at(header, 56, 8);
    return rf_source_part(&image->stored, 0, rf_integer_at(header, 16, 4), &image->stored, error);
}

static roof_status walk_container(walk *w, const rf_source *container, roof_error *error) {
    w->images.count = 0;
    for (uint64_t offset = 0; offset < container->size;) {
        if (w->images.count == MOST_IMAGES)
            return rf_fail_limit(error, container->name, 0,
                                 "a fatbin has more than the limit of %d entries", MOST_IMAGES);
        rf_image *image = rf_push(&w->images);
        if (!image)
            return rf_fail_memory(error);
        image->is_superseded = w->in_superseded;
        RF_TRY(read_image(container, &offset, image, error));
    }
    w->found |= w->images.count > 0;
    return w->images.count ? w->visit(w->images.items, w->images.count, w->context, error)
                           : ROOF_OK;
}

/* A linker puts containers one after the other, with zeros between them for alignment. */
static roof_status walk_containers(walk *w, const rf_source *all, roof_error *error) {
    for (uint64_t offset = 0; offset < all->size;) {
        char bytes[256];
        rf_str header;
        RF_TRY(peek(all, offset, bytes, sizeof bytes, &header, error));
        size_t zeros = 0;
        while (zeros < header.length && !bytes[zeros])
            zeros++;
        offset += zeros;
        if (zeros)
            continue;
        uint64_t header_size = rf_integer_at(header, 6, 2);
        if (!rf_str_starts(header, CONTAINER_MAGIC) || header_size < CONTAINER_HEADER)
            return rf_fail_damaged(error, all->name, "a fatbin in it has no header");
        rf_source container;
        RF_TRY(rf_source_part(all, offset + header_size, rf_integer_at(header, 8, 8), &container,
                              error));
        RF_TRY(walk_container(w, &container, error));
        offset += header_size + container.size;
    }
    return ROOF_OK;
}

static roof_status walk_section(walk *w, const rf_elf *elf, size_t index, roof_error *error) {
    enum { SHT_NOBITS = 8 }; /* as in a file of debugging symbols */
    rf_section section = rf_elf_section(elf, index);
    if (!index || section.type == SHT_NOBITS)
        return ROOF_OK;
    rf_source containers;
    RF_TRY(rf_source_part(&elf->source, section.offset, section.size, &containers, error));
    return walk_containers(w, &containers, error);
}

/* With no fatbin around it, only the cubin's own attributes tell an `a` target. */
static roof_status walk_cubin(walk *w, const rf_source *source, roof_error *error) {
    rf_cubin cubin;
    roof_status status = rf_cubin_read(source, &cubin, error);
    rf_image image = {RF_IMAGE_CUBIN, cubin.compute_capability, cubin.is_specific ? 'a' : 0,
                      .stored = *source, .size = source->size};
    rf_cubin_close(&cubin);
    w->found = true;
    return status == ROOF_OK ? w->visit(&image, 1, w->context, error) : status;
}

static roof_status walk_open_elf(walk *w, const rf_elf *elf, roof_error *error) {
    if (elf->is_cubin)
        return walk_cubin(w, &elf->source, error);
    size_t linked = rf_elf_find(elf, ".nv_fatbin");
    w->for_amd |= rf_elf_find(elf, ".hip_fatbin") != 0;
    RF_TRY(walk_section(w, elf, linked, error));
    w->in_superseded = linked != 0;
    RF_TRY(walk_section(w, elf, rf_elf_find(elf, "__nv_relfatbin"), error));
    w->in_superseded = false;
    return ROOF_OK;
}

/* What is neither, such as an archive's index, holds no GPU code. */
static roof_status walk_object(walk *w, const rf_source *object, roof_error *error) {
    char bytes[4];
    rf_str magic;
    RF_TRY(peek(object, 0, bytes, sizeof bytes, &magic, error));
    if (rf_str_equals(magic, CONTAINER_MAGIC))
        return walk_containers(w, object, error);
    if (!rf_str_equals(magic, "\177ELF"))
        return ROOF_OK;
    rf_elf elf;
    roof_status status = rf_elf_open(object, &elf, error);
    if (status == ROOF_OK)
        status = walk_open_elf(w, &elf, error);
    rf_elf_close(&elf);
    return status;
}

static uint64_t decimal_at(const char *digits, size_t width) {
    uint64_t value = 0;
    for (size_t i = 0; i < width && rf_is_digit(digits[i]); i++)
        value = value * 10 + (uint64_t)(digits[i] - '0');
    return value;
}

static roof_status walk_archive(walk *w, const rf_source *archive, roof_error *error) {
    for (uint64_t offset = strlen(ARCHIVE_MAGIC); offset < archive->size;) {
        char header[MEMBER_HEADER];
        RF_TRY(rf_source_read(archive, offset, header, sizeof header, error));
        if (memcmp(header + 58, "`\n", 2) != 0)
            return rf_fail_damaged(error, archive->name, "a member of the archive has no header");
        uint64_t size = decimal_at(header + 48, 10);
        /* In the BSD form, a long name stands before the member's content. */
        uint64_t name = memcmp(header, "#1/", 3) == 0 ? decimal_at(header + 3, 13) : 0;
        rf_source member;
        RF_TRY(rf_source_part(archive, offset + sizeof header + name, size - name, &member, error));
        RF_TRY(walk_object(w, &member, error));
        offset += sizeof header + size + size % 2;
    }
    return ROOF_OK;
}

roof_status rf_binary_containers(const rf_source *file, rf_container_visitor *visit, void *context,
                                 roof_error *error) {
    char bytes[sizeof ARCHIVE_MAGIC - 1];
    rf_str magic;
    RF_TRY(peek(file, 0, bytes, sizeof bytes, &magic, error));
    walk w = {visit, context};
    roof_status status = rf_str_equals(magic, ARCHIVE_MAGIC) ? walk_archive(&w, file, error)
                                                             : walk_object(&w, file, error);
    free(w.images.items);
    if (status != ROOF_OK || w.found)
        return status;
    return rf_fail_at(error, file->name, 0, "%s",
                      w.for_amd ? "its GPU code is for AMD GPUs, and only CUDA code can be read"
                                : "it holds no CUDA code; if its kernels are in a shared library, "
                                  "give that library");
}

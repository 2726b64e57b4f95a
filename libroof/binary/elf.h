/* The sections and symbols of a 64-bit little-endian ELF file: a host's, or a cubin. */
#ifndef RF_BINARY_ELF_H
#define RF_BINARY_ELF_H

#include "base/memory.h"
#include "input/unpack.h"

enum { RF_ELF_MAX_SECTIONS = 1 << 20, RF_ELF_MAX_NAME = 65536, RF_BINARY_MAX_PART_MIB = 512 };

/* The little-endian integer of `width` bytes at `offset`; 0 if they are not all in `bytes`. */
static inline uint64_t rf_integer_at(rf_str bytes, size_t offset, size_t width) {
    uint64_t value = 0;
    if (offset <= bytes.length && width <= bytes.length - offset)
        memcpy(&value, bytes.data + offset, width);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    value = __builtin_bswap64(value);
#endif
    return value;
}

#define rf_fail_damaged(error, name, what) \
    rf_fail_at(error, name, 0, "the file is damaged: %s", what)

typedef struct rf_elf {
    rf_source source;
    bool is_cubin, is_linked;
    uint8_t abi_version;
    uint32_t flags;
    size_t section_count;
    rf_str headers, section_names;
    rf_str symbols, symbol_names; /* after rf_elf_load_symbols() */
    /* Bytes that may still be visited. Sections and names that overlap would otherwise make the
     * work quadratic in the file's size. */
    uint64_t budget;
    RF_VECTOR(char *) copies; /* of what was read from disk */
} rf_elf;

typedef struct rf_section {
    size_t name; /* for rf_section_name() */
    uint32_t type, link, info;
    uint64_t flags, offset, size;
} rf_section;

typedef struct rf_symbol {
    size_t name; /* for rf_symbol_name() */
    uint8_t type, other;
    size_t section;
    uint64_t value;
} rf_symbol;

/* In a cubin, the index of the function that starts a section of code. */
static inline size_t rf_code_symbol(const rf_section *code) {
    return code->info & 0xffffff;
}

/* Close it even if this fails. */
roof_status rf_elf_open(const rf_source *source, rf_elf *elf, roof_error *error);
void rf_elf_close(rf_elf *elf);

/* An index past the end gives zeros. */
rf_section rf_elf_section(const rf_elf *elf, size_t index);
rf_symbol rf_elf_symbol(const rf_elf *elf, size_t index);

/* The index of the first section of that name; 0 if there is none. */
size_t rf_elf_find(const rf_elf *elf, const char *name);
bool rf_section_starts(const rf_elf *elf, const rf_section *section, const char *prefix);

/* What these give lives as long as `elf`. */
roof_status rf_elf_load(rf_elf *elf, const rf_section *section, rf_str *bytes, roof_error *error);
roof_status rf_elf_load_symbols(rf_elf *elf, roof_error *error);
roof_status rf_section_name(rf_elf *elf, const rf_section *section, rf_str *name,
                            roof_error *error);
roof_status rf_symbol_name(rf_elf *elf, const rf_symbol *symbol, rf_str *name, roof_error *error);

#endif

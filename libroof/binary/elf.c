/* Offsets and numbers are those of the System V ABI. */
#include "binary/elf.h"

enum { HEADER_SIZE = 64, SECTION_SIZE = 64, SYMBOL_SIZE = 24 };
enum { ET_REL = 1, EM_CUDA = 190, SHT_SYMTAB = 2, SHN_XINDEX = 0xffff };

static roof_status spend(rf_elf *elf, uint64_t bytes, roof_error *error) {
    if (bytes > elf->budget)
        return rf_fail_damaged(error, elf->source.name, "its sections or names overlap");
    elf->budget -= bytes;
    return ROOF_OK;
}

roof_status rf_elf_load(rf_elf *elf, const rf_section *section, rf_str *bytes, roof_error *error) {
    rf_source part;
    RF_TRY(rf_source_part(&elf->source, section->offset, section->size, &part, error));
    RF_TRY(spend(elf, part.size, error));
    if (part.size > (uint64_t)RF_BINARY_MAX_PART_MIB << 20)
        return rf_fail_limit(error, part.name, 0, "a section is larger than the limit of %d MiB",
                             RF_BINARY_MAX_PART_MIB);
    if (part.data) {
        *bytes = (rf_str){part.data + part.start, (size_t)part.size};
        return ROOF_OK;
    }
    char **copy = rf_push(&elf->copies);
    if (!copy || !(*copy = malloc((size_t)part.size + 1)))
        return rf_fail_memory(error);
    *bytes = (rf_str){*copy, (size_t)part.size};
    return rf_source_read(&part, 0, *copy, bytes->length, error);
}

static roof_status load_sections(rf_elf *elf, rf_str header, roof_error *error) {
    rf_section table = {.offset = rf_integer_at(header, 40, 8), .size = SECTION_SIZE};
    uint64_t count = rf_integer_at(header, 60, 2), names = rf_integer_at(header, 62, 2);
    if (!table.offset)
        return rf_fail_at(error, elf->source.name, 0,
                          "the file has no section table, so its GPU code cannot be found");
    if (rf_integer_at(header, 58, 2) != SECTION_SIZE)
        return rf_fail_damaged(error, elf->source.name, "its section table has the wrong form");
    /* Numbers that need more than 16 bits stand in the first section's header. */
    if (!count || names == SHN_XINDEX) {
        RF_TRY(rf_elf_load(elf, &table, &elf->headers, error));
        count = count ? count : rf_integer_at(elf->headers, 32, 8);
        names = names == SHN_XINDEX ? rf_integer_at(elf->headers, 40, 4) : names;
    }
    if (count > RF_ELF_MAX_SECTIONS)
        return rf_fail_limit(error, elf->source.name, 0, "more than the limit of %d sections",
                             RF_ELF_MAX_SECTIONS);
    if (names >= count)
        return rf_fail_damaged(error, elf->source.name, "its sections have no names");
    table.size = count * SECTION_SIZE;
    RF_TRY(rf_elf_load(elf, &table, &elf->headers, error));
    elf->section_count = (size_t)count;
    rf_section section = rf_elf_section(elf, (size_t)names);
    return rf_elf_load(elf, &section, &elf->section_names, error);
}

roof_status rf_elf_open(const rf_source *source, rf_elf *elf, roof_error *error) {
    char bytes[HEADER_SIZE];
    const rf_str header = {bytes, sizeof bytes};
    *elf = (rf_elf){.source = *source, .budget = 4 * source->size};
    RF_TRY(rf_source_read(source, 0, bytes, sizeof bytes, error));
    if (!rf_str_starts(header, "\177ELF"))
        return rf_fail_damaged(error, source->name, "a cubin in it is not an ELF file");
    if (bytes[4] != 2 || bytes[5] != 1)
        return rf_fail_at(error, source->name, 0, "only 64-bit little-endian code can be read");
    elf->abi_version = (uint8_t)bytes[8];
    elf->is_linked = rf_integer_at(header, 16, 2) != ET_REL;
    elf->is_cubin = rf_integer_at(header, 18, 2) == EM_CUDA;
    elf->flags = (uint32_t)rf_integer_at(header, 48, 4);
    return load_sections(elf, header, error);
}

void rf_elf_close(rf_elf *elf) {
    for (size_t i = 0; i < elf->copies.count; i++)
        free(elf->copies.items[i]);
    free(elf->copies.items);
    *elf = (rf_elf){0};
}

static rf_str record_at(rf_str table, size_t index, size_t size) {
    return index < table.length / size ? (rf_str){table.data + index * size, size}
                                       : (rf_str){"", 0};
}

rf_section rf_elf_section(const rf_elf *elf, size_t index) {
    rf_str header = record_at(elf->headers, index, SECTION_SIZE);
    return (rf_section){.name = (size_t)rf_integer_at(header, 0, 4),
                        .type = (uint32_t)rf_integer_at(header, 4, 4),
                        .flags = rf_integer_at(header, 8, 8),
                        .offset = rf_integer_at(header, 24, 8),
                        .size = rf_integer_at(header, 32, 8),
                        .link = (uint32_t)rf_integer_at(header, 40, 4),
                        .info = (uint32_t)rf_integer_at(header, 44, 4)};
}

rf_symbol rf_elf_symbol(const rf_elf *elf, size_t index) {
    rf_str record = record_at(elf->symbols, index, SYMBOL_SIZE);
    return (rf_symbol){.name = (size_t)rf_integer_at(record, 0, 4),
                       .type = (uint8_t)(rf_integer_at(record, 4, 1) & 0xf),
                       .other = (uint8_t)rf_integer_at(record, 5, 1),
                       .section = (size_t)rf_integer_at(record, 6, 2),
                       .value = rf_integer_at(record, 8, 8)};
}

bool rf_section_starts(const rf_elf *elf, const rf_section *section, const char *prefix) {
    return rf_str_starts(rf_str_skip(elf->section_names, section->name), prefix);
}

size_t rf_elf_find(const rf_elf *elf, const char *name) {
    size_t size = strlen(name) + 1;
    for (size_t i = 1; i < elf->section_count; i++) {
        rf_str own = rf_str_skip(elf->section_names, rf_elf_section(elf, i).name);
        if (own.length >= size && memcmp(own.data, name, size) == 0)
            return i;
    }
    return 0;
}

roof_status rf_elf_load_symbols(rf_elf *elf, roof_error *error) {
    for (size_t i = 1; i < elf->section_count; i++) {
        rf_section symbols = rf_elf_section(elf, i);
        if (symbols.type != SHT_SYMTAB)
            continue;
        rf_section names = rf_elf_section(elf, symbols.link);
        RF_TRY(rf_elf_load(elf, &symbols, &elf->symbols, error));
        return rf_elf_load(elf, &names, &elf->symbol_names, error);
    }
    return ROOF_OK;
}

static roof_status name_at(rf_elf *elf, rf_str names, size_t offset, rf_str *name,
                           roof_error *error) {
    *name = rf_str_head(rf_str_skip(names, offset), RF_ELF_MAX_NAME + 1);
    const char *end = name->length ? memchr(name->data, 0, name->length) : NULL;
    if (!end && name->length > RF_ELF_MAX_NAME)
        return rf_fail_limit(error, elf->source.name, 0,
                             "a name is longer than the limit of %d bytes", RF_ELF_MAX_NAME);
    if (!end)
        return rf_fail_damaged(error, elf->source.name, "a name lies outside its table");
    name->length = (size_t)(end - name->data);
    return spend(elf, name->length, error);
}

roof_status rf_section_name(rf_elf *elf, const rf_section *section, rf_str *name,
                            roof_error *error) {
    return name_at(elf, elf->section_names, section->name, name, error);
}

roof_status rf_symbol_name(rf_elf *elf, const rf_symbol *symbol, rf_str *name, roof_error *error) {
    return name_at(elf, elf->symbol_names, symbol->name, name, error);
}

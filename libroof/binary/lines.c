/* Runs the line number programs of .debug_line (DWARF 2 to 4, section 6.2). Every function starts
 * at address 0, so only the relocation of DW_LNE_set_address tells which one a sequence is about.
 */
#include "binary/lines.h"

#include "binary/elf.h"

enum { SHT_RELA = 4, SHT_REL = 9, MOST_FILES = 65536, LONGEST_PATH = 4096, PATH_BYTES = 64 << 20 };
enum { EXTENDED, COPY, ADVANCE_PC, ADVANCE_LINE, SET_FILE, CONST_ADD_PC = 8, FIXED_ADVANCE_PC };
enum { END_SEQUENCE = 1, SET_ADDRESS };

static const uint32_t NO_FUNCTION = UINT32_MAX;

/* Reading past the end gives zeros and sets `overrun`. */
typedef struct cursor {
    rf_str rest;
    bool overrun;
} cursor;

static rf_str take_bytes(cursor *at, uint64_t size) {
    at->overrun |= size > at->rest.length;
    rf_str taken = rf_str_head(at->rest, at->overrun ? at->rest.length : (size_t)size);
    at->rest = rf_str_skip(at->rest, taken.length);
    return taken;
}

static uint64_t take_integer(cursor *at, size_t width) {
    return rf_integer_at(take_bytes(at, width), 0, width);
}

/* A signed number comes back in two's complement. */
static uint64_t take_leb128(cursor *at, bool is_signed) {
    uint64_t value = 0, byte = 0x80;
    unsigned shift = 0;
    for (; byte & 0x80 && shift < 64; shift += 7) {
        byte = take_integer(at, 1);
        value |= (byte & 0x7f) << shift;
    }
    return is_signed && byte & 0x40 && shift < 64 ? value | UINT64_MAX << shift : value;
}

static rf_str take_text(cursor *at) {
    const char *end = memchr(at->rest.data, 0, at->rest.length);
    rf_str text = take_bytes(at, end ? (size_t)(end - at->rest.data) : at->rest.length);
    take_bytes(at, 1);
    return text;
}

typedef struct relocation {
    uint64_t place, addend;
    size_t symbol;
    bool has_addend;
} relocation;

typedef struct reader {
    rf_elf elf;
    rf_line_table *table;
    bool of_ptx;
    rf_str section;
    RF_VECTOR(relocation) relocations; /* by place */
    size_t path_bytes;
    /* The header of the current program. */
    RF_VECTOR(rf_str) folders;
    RF_VECTOR(const char *) files;
    uint64_t instruction_size, line_base, line_range, opcode_base;
    rf_str operand_counts;
    /* Its registers. */
    uint64_t address, file, line;
    uint32_t function;
} reader;

static roof_status fail_damaged(const reader *r, roof_error *error) {
    return rf_fail_damaged(error, r->elf.source.name, "a cubin's line table cannot be read");
}

static int compare_places(const void *left, const void *right) {
    uint64_t a = ((const relocation *)left)->place, b = ((const relocation *)right)->place;
    return (a > b) - (a < b);
}

static roof_status read_relocations(reader *r, size_t target, roof_error *error) {
    for (size_t i = 1; i < r->elf.section_count; i++) {
        rf_section section = rf_elf_section(&r->elf, i);
        if (section.info != target || (section.type != SHT_RELA && section.type != SHT_REL))
            continue;
        size_t size = section.type == SHT_RELA ? 24 : 16;
        rf_str rest;
        RF_TRY(rf_elf_load(&r->elf, &section, &rest, error));
        for (; rest.length >= size; rest = rf_str_skip(rest, size)) {
            relocation *added = rf_push(&r->relocations);
            if (!added)
                return rf_fail_memory(error);
            *added = (relocation){rf_integer_at(rest, 0, 8), rf_integer_at(rest, 16, 8),
                                  (size_t)rf_integer_at(rest, 12, 4), section.type == SHT_RELA};
        }
    }
    return rf_sort(r->relocations.items, r->relocations.count, sizeof(relocation), compare_places)
               ? ROOF_OK
               : rf_fail_memory(error);
}

static roof_status add_file(reader *r, rf_str name, uint64_t folder, roof_error *error) {
    bool whole = rf_str_starts(name, "/") || folder < 1 || folder > r->folders.count;
    rf_str start = whole ? rf_str_of("") : r->folders.items[folder - 1];
    r->path_bytes += start.length + name.length + 2;
    if (r->files.count == MOST_FILES || start.length + name.length > LONGEST_PATH ||
        r->path_bytes > PATH_BYTES)
        return fail_damaged(r, error);
    const char **path = rf_push(&r->files);
    if (!path)
        return rf_fail_memory(error);
    *path = rf_arena_printf(&r->table->arena, "%.*s%s%.*s", RF_STR_ARGS(start),
                            whole || rf_str_ends(start, "/") ? "" : "/", RF_STR_ARGS(name));
    return ROOF_OK;
}

static roof_status read_header(reader *r, cursor *program, roof_error *error) {
    uint64_t version = take_integer(program, 2);
    if (version < 2 || version > 4)
        return rf_fail_at(error, r->elf.source.name, 0,
                          "a cubin's line table has DWARF version %u; only 2 to 4 can be read",
                          (unsigned)version);
    cursor header = {take_bytes(program, take_integer(program, 4))};
    r->instruction_size = take_integer(&header, 1);
    take_bytes(&header, version == 4 ? 2 : 1);
    r->line_base = (take_integer(&header, 1) ^ 0x80) - 0x80; /* signed */
    r->line_range = take_integer(&header, 1);
    r->opcode_base = take_integer(&header, 1);
    r->operand_counts = take_bytes(&header, r->opcode_base - 1);
    r->folders.count = r->files.count = 0;
    for (rf_str name; (name = take_text(&header)).length && r->folders.count < MOST_FILES;) {
        if (!rf_push(&r->folders))
            return rf_fail_memory(error);
        r->folders.items[r->folders.count - 1] = name;
    }
    for (rf_str name; (name = take_text(&header)).length;) {
        RF_TRY(add_file(r, name, take_leb128(&header, false), error));
        take_leb128(&header, false); /* its time */
        take_leb128(&header, false); /* its size */
    }
    return header.overrun || program->overrun || !r->line_range ? fail_damaged(r, error) : ROOF_OK;
}

static void start_sequence(reader *r) {
    r->address = 0;
    r->file = r->line = 1;
    r->function = NO_FUNCTION;
}

static roof_status add_row(reader *r, bool ends, roof_error *error) {
    if (r->function == NO_FUNCTION)
        return ROOF_OK;
    if (r->table->rows.count == RF_MAX_LINE_ROWS)
        return rf_fail_limit(error, r->elf.source.name, 0,
                             "a cubin's line table has more than the limit of %d rows",
                             RF_MAX_LINE_ROWS);
    rf_line_row *row = rf_push(&r->table->rows);
    if (!row)
        return rf_fail_memory(error);
    bool named = !ends && r->file >= 1 && r->file <= r->files.count;
    const char *unnamed = r->of_ptx && !ends ? "" : NULL;
    *row = (rf_line_row){named ? r->files.items[r->file - 1] : unnamed, r->address, r->function,
                         (uint32_t)r->line};
    return ROOF_OK;
}

/* A function that is not inlined may lie inside its caller's section, and counts as the caller. */
static roof_status set_address(reader *r, rf_str operand, roof_error *error) {
    relocation key = {.place = (uint64_t)(operand.data - r->section.data)};
    const relocation *found =
        r->relocations.count
            ? bsearch(&key, r->relocations.items, r->relocations.count, sizeof key, compare_places)
            : NULL;
    r->function = NO_FUNCTION;
    if (!found)
        return ROOF_OK;
    rf_symbol symbol = rf_elf_symbol(&r->elf, found->symbol);
    rf_section section = rf_elf_section(&r->elf, symbol.section);
    rf_str name;
    RF_TRY(rf_section_name(&r->elf, &section, &name, error));
    if (!rf_str_take(&name, ".text."))
        RF_TRY(rf_symbol_name(&r->elf, &symbol, &name, error));
    size_t function = rf_map_add(&r->table->functions, name);
    if (function == RF_NOT_FOUND)
        return rf_fail_memory(error);
    r->function = (uint32_t)function;
    /* Older Nsight Compute keeps a cubin as it was loaded, with absolute addresses throughout. */
    uint64_t start = rf_elf_symbol(&r->elf, rf_code_symbol(&section)).value;
    uint64_t own = found->has_addend ? found->addend : rf_integer_at(operand, 0, 8);
    r->address = (start && own >= start ? own : symbol.value + own) - start;
    return ROOF_OK;
}

/* NVIDIA's own, which describe inlining, are skipped by their length. */
static roof_status run_extended(reader *r, cursor *program, roof_error *error) {
    rf_str instruction = take_bytes(program, take_leb128(program, false));
    uint64_t opcode = rf_integer_at(instruction, 0, 1);
    if (opcode == SET_ADDRESS)
        return set_address(r, rf_str_skip(instruction, 1), error);
    if (opcode == END_SEQUENCE) {
        RF_TRY(add_row(r, true, error));
        start_sequence(r);
    }
    return ROOF_OK;
}

static roof_status run_instruction(reader *r, cursor *program, roof_error *error) {
    uint64_t opcode = take_integer(program, 1);
    if (opcode >= r->opcode_base) {
        r->address += (opcode - r->opcode_base) / r->line_range * r->instruction_size;
        r->line += r->line_base + (opcode - r->opcode_base) % r->line_range;
        return add_row(r, false, error);
    }
    switch (opcode) {
    case EXTENDED:
        return run_extended(r, program, error);
    case COPY:
        return add_row(r, false, error);
    case ADVANCE_PC:
        r->address += take_leb128(program, false) * r->instruction_size;
        break;
    case ADVANCE_LINE:
        r->line += take_leb128(program, true);
        break;
    case SET_FILE:
        r->file = take_leb128(program, false);
        break;
    case CONST_ADD_PC:
        r->address += (255 - r->opcode_base) / r->line_range * r->instruction_size;
        break;
    case FIXED_ADVANCE_PC:
        r->address += take_integer(program, 2);
        break;
    default:
        for (uint64_t left = rf_integer_at(r->operand_counts, (size_t)opcode - 1, 1); left; left--)
            take_leb128(program, false);
    }
    return ROOF_OK;
}

static roof_status run_programs(reader *r, roof_error *error) {
    for (cursor all = {r->section}; all.rest.length;) {
        cursor program = {take_bytes(&all, take_integer(&all, 4))};
        if (!program.rest.length) /* padding */
            continue;
        RF_TRY(read_header(r, &program, error));
        for (start_sequence(r); program.rest.length;)
            RF_TRY(run_instruction(r, &program, error));
        if (all.overrun || program.overrun)
            return fail_damaged(r, error);
    }
    return ROOF_OK;
}

/* Where one sequence ends and the next starts, the end comes first. */
static int compare_rows(const void *left, const void *right) {
    const rf_line_row *a = left, *b = right;
    if (a->function != b->function)
        return a->function < b->function ? -1 : 1;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->file != NULL) - (b->file != NULL);
}

static roof_status read_table(reader *r, const rf_source *cubin, roof_error *error) {
    RF_TRY(rf_elf_open(cubin, &r->elf, error));
    size_t index = rf_elf_find(&r->elf, r->of_ptx ? ".nv_debug_line_sass" : ".debug_line");
    if (!index)
        return ROOF_OK;
    rf_section section = rf_elf_section(&r->elf, index);
    RF_TRY(rf_elf_load(&r->elf, &section, &r->section, error));
    RF_TRY(rf_elf_load_symbols(&r->elf, error));
    RF_TRY(read_relocations(r, index, error));
    RF_TRY(run_programs(r, error));
    rf_line_table *table = r->table;
    bool sorted = rf_sort(table->rows.items, table->rows.count, sizeof(rf_line_row), compare_rows);
    return sorted && !table->arena.failed ? ROOF_OK : rf_fail_memory(error);
}

static roof_status read_and_free(reader r, rf_str cubin, const char *name, roof_error *error) {
    rf_source source = rf_source_of(name, cubin);
    roof_status status = read_table(&r, &source, error);
    rf_elf_close(&r.elf);
    free(r.relocations.items);
    free(r.folders.items);
    free(r.files.items);
    return status;
}

roof_status rf_line_table_read(rf_str cubin, const char *name, rf_line_table *table,
                               roof_error *error) {
    return read_and_free((reader){.table = table}, cubin, name, error);
}

roof_status rf_ptx_line_table_read(rf_str cubin, const char *name, rf_line_table *table,
                                   roof_error *error) {
    return read_and_free((reader){.table = table, .of_ptx = true}, cubin, name, error);
}

void rf_line_table_free(rf_line_table *table) {
    free(table->rows.items);
    rf_map_free(&table->functions);
    rf_arena_free(&table->arena);
    *table = (rf_line_table){0};
}

const rf_line_row *rf_line_table_find(const rf_line_table *table, rf_str function,
                                      uint64_t offset) {
    size_t index = rf_map_find(&table->functions, function);
    if (index == RF_NOT_FOUND)
        return NULL;
    const rf_line_row key = {"", offset, (uint32_t)index};
    size_t low = 0, high = table->rows.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_rows(&table->rows.items[middle], &key) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    const rf_line_row *row = low ? &table->rows.items[low - 1] : NULL;
    return row && row->function == index && row->file ? row : NULL;
}

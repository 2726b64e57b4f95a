/* From Volta on, an instruction has 16 bytes. Its opcode is in the lowest bits, and the scoreboards
 * that it sets and waits for are near the top; nvdisasm -hex shows both. */
#include "predict/flow/machine_code.h"

#include "binary/cubin.h"
#include "binary/lines.h"

enum {
    FIRST_CAPABILITY = 70,
    INSTRUCTION_BYTES = 16,
    SCOREBOARDS = 6,
    OPCODE_MASK = 0x1FF,
    SIZE_SHIFT = 9, /* these three are in the upper half */
    SETS_SHIFT = 46,
    WAITS_SHIFT = 52,
};

enum {
    BAR = 0x11D,
    CALL = 0x144,
    BRA = 0x147,
    EXIT = 0x14D,
    LONGEST_SLOW_PATH = 12,
    MOST_INSTRUCTIONS = 1 << 20
};

/* Each row holds up to the next. */
static rf_machine_kind kind_of(uint64_t opcode) {
    /* clang-format off */
    static const struct { uint16_t first; rf_machine_kind kind; } kinds[] = {
        {0x002, RF_MACHINE_ALU},  /* MOV to PLOP3 */   {0x020, RF_MACHINE_REAL}, /* FMUL to FFMA */
        {0x024, RF_MACHINE_IMAD},                      {0x025, RF_MACHINE_WIDE_IMAD},
        {0x026, RF_MACHINE_IMAD}, /* IDP */            {0x027, RF_MACHINE_WIDE_IMAD},
        {0x028, RF_MACHINE_REAL}, /* DMUL to DFMA */   {0x02C, RF_MACHINE_OTHER},
        {0x036, RF_MACHINE_IMAD}, /* VIADD */          {0x037, RF_MACHINE_OTHER},
        {0x03B, RF_MACHINE_ACCESS}, /* LDSM */         {0x03C, RF_MACHINE_OTHER},
        {0x03E, RF_MACHINE_ALU},  /* F2FP */           {0x03F, RF_MACHINE_OTHER},
        {0x044, RF_MACHINE_ACCESS}, /* STSM */         {0x045, RF_MACHINE_ALU}, /* I2FP to VIMNMX */
        {0x049, RF_MACHINE_OTHER},                     {0x100, RF_MACHINE_SFU}, /* FLO to I2F */
        {0x113, RF_MACHINE_OTHER},                     {0x118, RF_MACHINE_RARE}, /* NOP */
        {0x119, RF_MACHINE_OTHER},                     {0x160, RF_MACHINE_GLOBAL_LOAD}, /* TEX to TLD */
        {0x168, RF_MACHINE_OTHER},                     {0x180, RF_MACHINE_GLOBAL_LOAD}, /* LD, LDG */
        {0x182, RF_MACHINE_OTHER}, /* LDC */           {0x183, RF_MACHINE_LOCAL_LOAD},
        {0x184, RF_MACHINE_ACCESS}, /* LDS to STG */   {0x187, RF_MACHINE_LOCAL_STORE},
        {0x188, RF_MACHINE_ACCESS}, /* STS to RED */   {0x18F, RF_MACHINE_OTHER},
        {0x1A6, RF_MACHINE_ACCESS}, /* REDG to LDGSTS */ {0x1AF, RF_MACHINE_OTHER},
    };
    /* clang-format on */
    rf_machine_kind kind = RF_MACHINE_OTHER;
    for (size_t i = 0; i < RF_COUNT(kinds) && kinds[i].first <= opcode; i++)
        kind = kinds[i].kind;
    return kind;
}

static uint64_t opcode_at(rf_str text, size_t index) {
    return rf_integer_at(text, index * INSTRUCTION_BYTES, 2) & OPCODE_MASK;
}

/* The instructions from the one after a branch to its target. Hopper splits the field in two. */
static int64_t distance_of(rf_str text, size_t index, int32_t compute_capability) {
    uint64_t lower = rf_integer_at(text, index * INSTRUCTION_BYTES, 8);
    int64_t bytes = (int64_t)(lower >> 32 & 0x7FFFFFFC) - (int64_t)(lower >> 32 & 0x80000000);
    if (compute_capability >= 90)
        bytes = bytes * 256 + (int64_t)(lower >> 16 & 0xFF) * 4;
    return bytes / INSTRUCTION_BYTES;
}

/* A short branch around a call skips a slow path, and the subroutines lie after the last exit. */
static void follow_branches(rf_str text, int32_t compute_capability, rf_machine_code *code) {
    for (size_t i = 0; i < code->count; i++) {
        int64_t distance = opcode_at(text, i) == BRA ? distance_of(text, i, compute_capability) : 0;
        if (distance < 0 && (uint64_t)-distance <= i + 1)
            code->items[i].loop_length = (uint32_t)-distance;
        size_t end = distance > 0 && distance <= LONGEST_SLOW_PATH ? i + 1 + (size_t)distance : 0;
        bool calls = false;
        for (size_t k = i + 1; k < end && end <= code->count; k++)
            calls |= opcode_at(text, k) == CALL;
        for (size_t k = i + 1; calls && k < end; k++)
            code->items[k].kind = RF_MACHINE_RARE;
    }
    for (size_t i = code->count; i-- > 0 && opcode_at(text, i) != EXIT;)
        code->items[i].kind =
            code->items[i].kind >= RF_MACHINE_ACCESS ? code->items[i].kind : RF_MACHINE_RARE;
}

/* The rounds of one kind of load within a region. */
typedef struct round_counter {
    uint32_t pending[SCOREBOARDS + 2], waited;
} round_counter;

static void note_waits(round_counter *rounds, uint64_t upper) {
    for (uint32_t i = 0; i < SCOREBOARDS; i++)
        if (upper >> (WAITS_SHIFT + i) & 1 && rounds->pending[i] > rounds->waited)
            rounds->waited = rounds->pending[i];
}

static bool decode(rf_str text, const rf_line_table *lines, rf_str kernel, rf_machine_code *code) {
    static const uint32_t sizes[] = {1, 1, 2, 2, 4, 8, 16, 16};
    size_t count = text.length / INSTRUCTION_BYTES;
    if (count == 0 || count > MOST_INSTRUCTIONS || lines->rows.count == 0)
        return true;
    free(code->items);
    code->items = malloc(count * sizeof *code->items);
    round_counter global = {0}, local = {0};
    uint32_t region = 0;
    for (; code->items && code->count < count; code->count++) {
        size_t at = code->count * INSTRUCTION_BYTES;
        uint64_t opcode = opcode_at(text, code->count), upper = rf_integer_at(text, at + 8, 8);
        note_waits(&global, upper);
        note_waits(&local, upper);
        if (opcode == BRA || opcode == BAR) {
            global = local = (round_counter){0};
            region++;
        }
        const rf_line_row *row = rf_line_table_find(lines, kernel, at);
        rf_machine_kind kind = kind_of(opcode);
        round_counter *rounds = kind == RF_MACHINE_LOCAL_LOAD ? &local : &global;
        code->items[code->count] = (rf_machine_instruction){
            kind, row ? row->line : 0, sizes[upper >> SIZE_SHIFT & 7], region, rounds->waited + 1};
        if (kind == RF_MACHINE_GLOBAL_LOAD || kind == RF_MACHINE_LOCAL_LOAD)
            rounds->pending[upper >> SETS_SHIFT & 7] = rounds->waited + 1;
    }
    return code->items != NULL;
}

static roof_status read_kernel(rf_elf *elf, rf_str bytes, rf_str kernel, rf_machine_code *code,
                               roof_error *error) {
    rf_arena arena = {0};
    size_t index = rf_elf_find(elf, rf_arena_printf(&arena, ".text.%.*s", RF_STR_ARGS(kernel)));
    bool failed = arena.failed;
    rf_arena_free(&arena);
    if (failed || index == 0)
        return failed ? rf_fail_memory(error) : ROOF_OK;
    rf_section section = rf_elf_section(elf, index);
    rf_str text;
    RF_TRY(rf_elf_load(elf, &section, &text, error));
    rf_line_table lines = {0};
    roof_status status = rf_ptx_line_table_read(bytes, elf->source.name, &lines, error);
    if (status == ROOF_OK && !decode(text, &lines, kernel, code))
        status = rf_fail_memory(error);
    follow_branches(text, rf_cubin_capability(elf), code);
    rf_line_table_free(&lines);
    return status;
}

static roof_status read_cubin(const rf_source *file, char *bytes, rf_str kernel,
                              int32_t compute_capability, rf_machine_code *code,
                              roof_error *error) {
    rf_str whole = {bytes, (size_t)file->size};
    RF_TRY(rf_source_read(file, 0, bytes, whole.length, error));
    rf_source source = rf_source_of(file->name, whole);
    rf_elf elf;
    roof_status status = rf_elf_open(&source, &elf, error);
    if (status == ROOF_OK && elf.is_cubin && rf_cubin_capability(&elf) == compute_capability)
        status = read_kernel(&elf, whole, kernel, code, error);
    rf_elf_close(&elf);
    return status;
}

roof_status rf_machine_code_read(const roof_input *cubin, rf_str kernel, int32_t compute_capability,
                                 rf_machine_code *code, roof_error *error) {
    if (compute_capability < FIRST_CAPABILITY)
        return ROOF_OK;
    rf_source file;
    RF_TRY(rf_source_open(cubin, &file, error));
    char *bytes = file.size >> 20 < RF_BINARY_MAX_PART_MIB ? malloc((size_t)file.size + 1) : NULL;
    roof_status status = bytes ? read_cubin(&file, bytes, kernel, compute_capability, code, error)
                               : rf_fail_memory(error);
    free(bytes);
    rf_source_close(&file);
    return status;
}

/* NVIDIA does not document this format. The names are those that `cuobjdump -elf` prints. */
#include "binary/cubin.h"

#include <math.h>

enum { SHF_EXECINSTR = 4, STT_FUNC = 2, STO_CUDA_ENTRY = 0x10, SHT_CUDA_INFO = 0x70000000 };
enum { EIFMT_SVAL = 4 };
enum {
    EIATTR_MAX_THREADS = 0x05,
    EIATTR_REQNTID = 0x10,
    EIATTR_FRAME_SIZE = 0x11,
    EIATTR_MIN_STACK_SIZE = 0x12,
    EIATTR_REGCOUNT = 0x2f,
    EIATTR_CUDA_API_VERSION = 0x37,
    EIATTR_NUM_BARRIERS = 0x4c,
    EIATTR_ANNOTATIONS = 0x55,
    EICOMPAT_ATTR_CUDA_ACCELERATOR_TARGET = 0x09,
};
enum { MOST_REGISTERS = 255, MOST_BARRIERS = 16, SYMBOL_SIZE = 24 };

/* The oldest CUDA that is known to annotate every spill. */
enum { FIRST_ANNOTATING_CUDA = 130 };

typedef struct attribute {
    unsigned id;
    rf_str value;
} attribute;

typedef struct reader {
    rf_cubin *cubin;
    /* The number of a kernel, from 1, by its section of code and by its symbol; 0 for others. */
    uint32_t *by_section, *by_symbol;
    size_t symbol_count;
    rf_str infos; /* the part of the cubin that has all the attributes */
    uint64_t infos_start;
} reader;

static roof_status fail_damaged(const reader *r, roof_error *error) {
    return rf_fail_damaged(error, r->cubin->elf.source.name,
                           "a kernel's figures are beyond what a compiler gives");
}

static roof_status take_attribute(const reader *r, rf_str *rest, attribute *taken,
                                  roof_error *error) {
    bool sized = rf_integer_at(*rest, 0, 1) == EIFMT_SVAL;
    size_t size = 4 + (sized ? (size_t)rf_integer_at(*rest, 2, 2) : 0);
    if (size > rest->length)
        return rf_fail_damaged(error, r->cubin->elf.source.name, "a kernel's attributes are cut");
    *taken = (attribute){(unsigned)rf_integer_at(*rest, 1, 1),
                         rf_str_skip(rf_str_head(*rest, size), sized ? 4 : 2)};
    *rest = rf_str_skip(*rest, size);
    return ROOF_OK;
}

static rf_cubin_kernel *kernel_at(const reader *r, const uint32_t *numbers, size_t count,
                                  uint64_t index) {
    return index < count && numbers[index] ? &r->cubin->kernels.items[numbers[index] - 1] : NULL;
}

static rf_cubin_kernel *kernel_of_section(const reader *r, uint32_t index) {
    return kernel_at(r, r->by_section, r->cubin->elf.section_count, index);
}

/* Older cubins have the registers in the top byte of sh_info, and the barriers in sh_flags. */
static roof_status add_kernel(reader *r, size_t index, roof_error *error) {
    rf_elf *elf = &r->cubin->elf;
    rf_section code = rf_elf_section(elf, index);
    size_t number = rf_code_symbol(&code);
    rf_symbol symbol = rf_elf_symbol(elf, number);
    if (!(code.flags & SHF_EXECINSTR) || symbol.type != STT_FUNC ||
        !(symbol.other & STO_CUDA_ENTRY))
        return ROOF_OK;
    rf_cubin_kernel *kernel = rf_push(&r->cubin->kernels);
    if (!kernel)
        return rf_fail_memory(error);
    *kernel = (rf_cubin_kernel){.registers = (int32_t)(code.info >> 24),
                                .barriers = (int32_t)(code.flags >> 20 & 0x1f),
                                .max_threads = -1,
                                .required_threads = -1,
                                .spill_stores = NAN,
                                .spill_loads = NAN};
    r->by_section[index] = r->by_symbol[number] = (uint32_t)r->cubin->kernels.count;
    return rf_symbol_name(elf, &symbol, &kernel->name, error);
}

/* .nv.info, whose attributes each start with a symbol. */
static roof_status read_common_info(reader *r, rf_str rest, roof_error *error) {
    for (attribute found; rest.length;) {
        RF_TRY(take_attribute(r, &rest, &found, error));
        rf_cubin_kernel *kernel =
            kernel_at(r, r->by_symbol, r->symbol_count, rf_integer_at(found.value, 0, 4));
        uint64_t value = rf_integer_at(found.value, 4, 4);
        if (kernel && found.id == EIATTR_REGCOUNT)
            kernel->registers = value <= MOST_REGISTERS ? (int32_t)value : 0;
        else if (kernel && found.id == EIATTR_FRAME_SIZE)
            kernel->frame = (double)value;
        else if (kernel && found.id == EIATTR_MIN_STACK_SIZE)
            kernel->stack = value == UINT32_MAX ? NAN : (double)value;
    }
    return ROOF_OK;
}

static int32_t block_size(rf_str shape) {
    double threads = (double)rf_integer_at(shape, 0, 4) * (double)rf_integer_at(shape, 4, 4) *
                     (double)rf_integer_at(shape, 8, 4);
    return threads >= 1 && threads <= INT32_MAX ? (int32_t)threads : -1;
}

/* Annotations are pairs of a kind and an instruction's offset. From Volta on, an instruction has
 * its opcode in the low 12 bits, and a load or store its width in bits 73 to 75. */
static roof_status count_spills(reader *r, rf_str annotations, const rf_section *code,
                                rf_cubin_kernel *kernel, roof_error *error) {
    enum { SPILL_REFILL = 1, STL = 0x387, LDL = 0x983, INSTRUCTION_SIZE = 16 };
    static const double WIDTHS[] = {1, 1, 2, 2, 4, 8, 16, NAN};
    rf_str text;
    RF_TRY(rf_elf_load(&r->cubin->elf, code, &text, error));
    kernel->spill_stores = kernel->spill_loads = 0;
    for (; annotations.length; annotations = rf_str_skip(annotations, 8)) {
        rf_str instruction = rf_str_skip(text, (size_t)rf_integer_at(annotations, 4, 4));
        uint64_t opcode = rf_integer_at(instruction, 0, 2) & 0xfff;
        double width = WIDTHS[rf_integer_at(instruction, 9, 1) >> 1 & 7];
        if (rf_integer_at(annotations, 0, 4) != SPILL_REFILL ||
            instruction.length < INSTRUCTION_SIZE || (opcode != STL && opcode != LDL))
            kernel->spill_stores = kernel->spill_loads = NAN;
        *(opcode == STL ? &kernel->spill_stores : &kernel->spill_loads) += width;
    }
    return ROOF_OK;
}

/* .nv.info.KERNEL */
static roof_status read_kernel_info(reader *r, rf_str rest, uint32_t code_index,
                                    roof_error *error) {
    rf_cubin_kernel *kernel = kernel_of_section(r, code_index);
    rf_str annotations = {"", 0};
    size_t lists = 0;
    uint64_t cuda = 0;
    for (attribute found; rest.length;) {
        RF_TRY(take_attribute(r, &rest, &found, error));
        if (found.id == EIATTR_MAX_THREADS)
            kernel->max_threads = block_size(found.value);
        else if (found.id == EIATTR_REQNTID)
            kernel->required_threads = block_size(found.value);
        else if (found.id == EIATTR_NUM_BARRIERS)
            kernel->barriers = (int32_t)rf_integer_at(found.value, 0, 1);
        else if (found.id == EIATTR_CUDA_API_VERSION)
            cuda = rf_integer_at(found.value, 0, 4);
        else if (found.id == EIATTR_ANNOTATIONS && !lists++)
            annotations = found.value;
    }
    rf_section code = rf_elf_section(&r->cubin->elf, code_index);
    if (lists == 1)
        return count_spills(r, annotations, &code, kernel, error);
    if (!lists && cuda >= FIRST_ANNOTATING_CUDA)
        kernel->spill_stores = kernel->spill_loads = 0;
    return ROOF_OK;
}

static roof_status read_compatibility(reader *r, rf_str rest, roof_error *error) {
    for (attribute found; rest.length;) {
        RF_TRY(take_attribute(r, &rest, &found, error));
        if (found.id == EICOMPAT_ATTR_CUDA_ACCELERATOR_TARGET)
            r->cubin->is_specific = rf_integer_at(found.value, 0, 1);
    }
    return ROOF_OK;
}

/* Each kernel has a small section of attributes. They lie together, and are read at once. */
static roof_status load_infos(reader *r, roof_error *error) {
    rf_elf *elf = &r->cubin->elf;
    uint64_t start = elf->source.size, end = 0, total = 0;
    for (size_t i = 1; i < elf->section_count; i++) {
        rf_section section = rf_elf_section(elf, i);
        rf_source part;
        if (section.type != SHT_CUDA_INFO)
            continue;
        RF_TRY(rf_source_part(&elf->source, section.offset, section.size, &part, error));
        start = section.offset < start ? section.offset : start;
        end = section.offset + section.size > end ? section.offset + section.size : end;
        total += section.size;
    }
    if (total > elf->source.size)
        return rf_fail_damaged(error, elf->source.name, "its sections or names overlap");
    r->infos_start = start;
    return rf_elf_load(elf, &(rf_section){.offset = start, .size = end > start ? end - start : 0},
                       &r->infos, error);
}

static roof_status read_section(reader *r, size_t index, roof_error *error) {
    rf_elf *elf = &r->cubin->elf;
    rf_section section = rf_elf_section(elf, index);
    rf_cubin_kernel *kernel = kernel_of_section(r, section.info);
    rf_str bytes;
    if (section.type == SHT_CUDA_INFO && (kernel || !section.info)) {
        bytes = rf_str_head(rf_str_skip(r->infos, (size_t)(section.offset - r->infos_start)),
                            (size_t)section.size);
        return kernel ? read_kernel_info(r, bytes, section.info, error)
                      : read_common_info(r, bytes, error);
    }
    if (!kernel && rf_section_starts(elf, &section, ".nv.compat")) {
        RF_TRY(rf_elf_load(elf, &section, &bytes, error));
        return read_compatibility(r, bytes, error);
    }
    if (kernel && rf_section_starts(elf, &section, ".nv.shared.")) {
        if (section.size > INT32_MAX)
            return fail_damaged(r, error);
        kernel->static_shared = (int32_t)section.size;
        if (elf->is_linked)
            kernel->static_shared -=
                rf_linked_reserve(r->cubin->compute_capability, kernel->static_shared);
    }
    return ROOF_OK;
}

static roof_status read_kernels(reader *r, roof_error *error) {
    rf_cubin *cubin = r->cubin;
    for (size_t i = 1; i < cubin->elf.section_count; i++)
        RF_TRY(add_kernel(r, i, error));
    if (!cubin->kernels.count)
        return ROOF_OK;
    RF_TRY(load_infos(r, error));
    for (size_t i = 1; i < cubin->elf.section_count; i++)
        RF_TRY(read_section(r, i, error));
    for (size_t i = 0; i < cubin->kernels.count; i++) {
        rf_cubin_kernel *kernel = &cubin->kernels.items[i];
        if (!kernel->registers || kernel->barriers > MOST_BARRIERS)
            return fail_damaged(r, error);
        if (kernel->stack < kernel->frame) /* only the linker states it for separate compilation */
            kernel->stack = kernel->frame;
        if (kernel->stack == 0 && isnan(kernel->spill_stores))
            kernel->spill_stores = kernel->spill_loads = 0;
    }
    return ROOF_OK;
}

int32_t rf_cubin_capability(const rf_elf *elf) {
    return (int32_t)((elf->abi_version >= 8 ? elf->flags >> 8 : elf->flags) & 0xff);
}

roof_status rf_cubin_read(const rf_source *source, rf_cubin *cubin, roof_error *error) {
    enum { EF_CUDA_ACCELERATORS_V7 = 0x800 };
    *cubin = (rf_cubin){0};
    rf_elf *elf = &cubin->elf;
    RF_TRY(rf_elf_open(source, elf, error));
    if (!elf->is_cubin)
        return rf_fail_damaged(error, source->name, "a cubin in it is not for a GPU");
    if (elf->abi_version > 8)
        return rf_fail_at(error, source->name, 0,
                          "its GPU code has a newer format than that of CUDA 13; give the output "
                          "of `cuobjdump -res-usage` on it");
    cubin->compute_capability = rf_cubin_capability(elf);
    cubin->is_specific = elf->abi_version < 8 && elf->flags & EF_CUDA_ACCELERATORS_V7;
    RF_TRY(rf_elf_load_symbols(elf, error));
    reader r = {cubin, .symbol_count = elf->symbols.length / SYMBOL_SIZE};
    r.by_section = calloc(elf->section_count + r.symbol_count, sizeof(uint32_t));
    if (!r.by_section)
        return rf_fail_memory(error);
    r.by_symbol = r.by_section + elf->section_count;
    roof_status status = read_kernels(&r, error);
    free(r.by_section);
    return status;
}

void rf_cubin_close(rf_cubin *cubin) {
    rf_elf_close(&cubin->elf);
    free(cubin->kernels.items);
    *cubin = (rf_cubin){0};
}

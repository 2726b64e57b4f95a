#include "predict/ptx/opcodes.h"

#include "predict/ptx/program.h"

const rf_opcode_info rf_opcodes[RF_OPCODE_COUNT] = {
#define INFO(id, name, family, result, inputs) {name, RF_##family, result, inputs},
    RF_OPCODES(INFO)
#undef INFO
};

/* Other names for the same behaviour, and forms of a modelled instruction that are not. */
static const struct {
    const char *name;
    rf_opcode opcode;
} aliases[] = {
    {"barrier", RF_OP_BAR},
    {"membar", RF_OP_FENCE},
    {"brkpt", RF_OP_NOP},
    {"pmevent", RF_OP_NOP},
    {"prefetchu", RF_OP_PREFETCH},
    {"applypriority", RF_OP_NOP},
    {"discard", RF_OP_NOP},
    {"prefetch.tensormap", RF_OP_NOP},
    {"prefetch.param", RF_OP_NOP},
    {"prefetch.const", RF_OP_NOP},
    {"setmaxnreg", RF_OP_NOP},
    {"griddepcontrol", RF_OP_NOP},
    {"wgmma.fence", RF_OP_NOP},
    {"barrier.cluster.arrive", RF_OP_NOP},
    {"cp.async.bulk.prefetch", RF_OP_PREFETCH},
    {"cp.reduce.async.bulk", RF_OP_BULK_COPY},
    {"cp.reduce.async.bulk.tensor", RF_OP_TENSOR_COPY},
    {"mbarrier.arrive_drop", RF_OP_MBARRIER_ARRIVE},
    {"mbarrier.test_wait", RF_OP_MBARRIER_WAIT},
    {"mapa", RF_OP_MOV},
    {"st.bulk", RF_OP_UNMODELLED},
    {"red.async", RF_OP_ASYNC_STORE},
    {"tex", RF_OP_LD},
    {"tld4", RF_OP_LD},
    {"suld", RF_OP_LD},
    {"sust", RF_OP_ST},
    {"sured", RF_OP_RED},
};

#define S RF_SUFFIX
#define ORDERED (S(LESS) | S(EQUAL) | S(GREATER))
/* clang-format off */
static const struct {
    const char *name;
    uint64_t bits;
} suffixes[] = {
    {"eq", S(EQUAL)}, {"ne", S(LESS) | S(GREATER)}, {"lt", S(LESS)}, {"le", S(LESS) | S(EQUAL)},
    {"gt", S(GREATER)}, {"ge", S(GREATER) | S(EQUAL)}, {"lo", S(LO) | S(LESS)},
    {"ls", S(LESS) | S(EQUAL)}, {"hi", S(HI) | S(GREATER)}, {"hs", S(GREATER) | S(EQUAL)},
    {"equ", S(EQUAL) | S(UNORDERED)}, {"neu", S(LESS) | S(GREATER) | S(UNORDERED)},
    {"ltu", S(LESS) | S(UNORDERED)}, {"leu", S(LESS) | S(EQUAL) | S(UNORDERED)},
    {"gtu", S(GREATER) | S(UNORDERED)}, {"geu", S(GREATER) | S(EQUAL) | S(UNORDERED)},
    {"num", ORDERED}, {"number", ORDERED}, {"nan", S(UNORDERED)}, {"notanumber", S(UNORDERED)},
    {"finite", S(FINITE)}, {"infinite", S(INFINITE)},
    {"wide", S(WIDE)}, {"cc", S(CC)}, {"sat", S(SAT)}, {"ftz", S(FTZ)}, {"approx", S(APPROX)},
    {"full", S(FULL)}, {"rn", S(ROUNDED)}, {"rz", S(ROUNDED)}, {"rm", S(ROUNDED)},
    {"rp", S(ROUNDED)}, {"rni", S(RNI)}, {"rzi", S(RZI)}, {"rmi", S(RMI)}, {"rpi", S(RPI)},
    {"and", S(AND)}, {"or", S(OR)}, {"xor", S(XOR)}, {"add", S(ADD)}, {"inc", S(ADD)},
    {"min", S(MIN)}, {"max", S(MAX)}, {"cas", S(CAS)}, {"up", S(UP)}, {"down", S(DOWN)},
    {"bfly", S(BFLY)}, {"all", S(ALL)}, {"any", S(ANY)}, {"ballot", S(BALLOT)}, {"l", S(LEFT)},
    {"clamp", S(CLAMP)}, {"to", S(TO)}, {"nc", S(READ_ONLY)}, {"cg", S(SKIPS_L1)},
    {"cv", S(SKIPS_L1)}, {"volatile", S(POLLS) | S(SKIPS_L1)}, {"relaxed", S(POLLS) | S(SKIPS_L1)},
    {"acquire", S(POLLS) | S(SKIPS_L1)}, {"arrive", S(ARRIVE)}, {"red", S(RED)}, {"popc", S(POPC)},
    {"a", S(A)}, {"b", S(B)}, {"col", S(COL)}, {"sp", S(SPARSE)}, {"shiftamt", S(SHIFTAMT)},
    {"sp::ordered_metadata", S(SPARSE)}, {"gl", S(DEVICE_WIDE)}, {"gpu", S(DEVICE_WIDE)},
    {"sys", S(DEVICE_WIDE)}, {"release", S(RELEASE)}, {"acq_rel", S(RELEASE)},
    {"cluster", S(CLUSTER)}, {"shared::cluster", S(CLUSTER)}, {"expect_tx", S(EXPECT)},
    {"noinc", S(NO_INCREMENT)}, {"multicast::cluster", S(MULTICAST)}, {"parity", S(PARITY)},
    {"satfinite", S(FINITE)}, {"L1::evict_first", S(EVICT_FIRST)}, {"L2::evict_first", S(EVICT_FIRST)},
    {"cs", S(EVICT_FIRST)}, {"L1::evict_last", S(EVICT_LAST)}, {"L2::evict_last", S(EVICT_LAST)},
    /* Rare forms, which are counted but not evaluated. */
    {"relu", S(ODD_FORM)}, {"xorsign", S(ODD_FORM)}, {"normal", S(ODD_FORM)},
    {"subnormal", S(ODD_FORM)}, {"f4e", S(ODD_FORM)}, {"b4e", S(ODD_FORM)}, {"rc8", S(ODD_FORM)},
    {"ecl", S(ODD_FORM)}, {"ecr", S(ODD_FORM)}, {"rc16", S(ODD_FORM)},
};
/* clang-format on */

static bool is_named(rf_str name, const char *start) {
    return name.data[0] == start[0] && rf_str_take(&name, start) &&
           (name.length == 0 || name.data[0] == '.');
}

static void offer(rf_str name, const char *start, rf_opcode opcode, size_t *longest,
                  rf_instruction *instruction) {
    if (is_named(name, start) && strlen(start) > *longest) {
        *longest = strlen(start);
        instruction->opcode = opcode;
    }
}

/* Takes the 16 of "m16". */
static uint16_t take_size(rf_str *text, const char *letter) {
    unsigned size = 0;
    if (rf_str_take(text, letter))
        for (; text->length > 0 && rf_is_digit(text->data[0]) && size < 1000;
             *text = rf_str_skip(*text, 1))
            size = 10 * size + (unsigned)(text->data[0] - '0');
    return (uint16_t)size;
}

static void decode_sizes(rf_str word, rf_instruction *instruction) {
    if (word.data[0] == 'm') {
        instruction->m = take_size(&word, "m");
        instruction->n = take_size(&word, "n");
        instruction->k = take_size(&word, "k");
    } else if (word.data[0] == 'v' || word.data[0] == 'x') {
        uint16_t count = take_size(&word, word.data[0] == 'v' ? "v" : "x");
        if (count == 2 || count == 4 || count == 8)
            instruction->vector = (uint8_t)count;
    }
}

static void decode_suffix(rf_str word, rf_instruction *instruction) {
    rf_type type = rf_type_named(word);
    rf_space space = rf_space_named(word);
    if (type.kind != RF_NO_TYPE) {
        if (instruction->type.kind == RF_NO_TYPE)
            instruction->type = type;
        else if (instruction->source_type.kind == RF_NO_TYPE)
            instruction->source_type = type;
    } else if (space != RF_GENERIC) {
        if (instruction->space == RF_GENERIC)
            instruction->space = space;
    } else if (word.length > 1 && rf_is_digit(word.data[1])) {
        decode_sizes(word, instruction);
    }
    for (size_t i = 0; word.length > 0 && i < RF_COUNT(suffixes); i++)
        if (word.data[0] == suffixes[i].name[0] && rf_str_equals(word, suffixes[i].name))
            instruction->suffixes |= suffixes[i].bits;
}

/* tcgen05.mma names only the kind of its inputs. A row of them is 32 bytes deep. */
static void decode_kind(rf_instruction *instruction) {
    static const struct {
        const char *kind, *type;
    } kinds[] = {
        {"kind::tf32", "tf32"}, {"kind::i8", "s8"}, {"f8f6f4", "e4m3"}, {"kind::mxf4", "e2m1"}};
    instruction->source_type = rf_type_named(rf_str_of("f16"));
    for (size_t i = 0; i < RF_COUNT(kinds); i++)
        if (rf_str_contains(instruction->name, kinds[i].kind))
            instruction->source_type = rf_type_named(rf_str_of(kinds[i].type));
    instruction->k = (uint16_t)(256 / instruction->source_type.bits);
}

/* An access to a texture or a surface is a global one, through a handle and coordinates. */
static void decode_geometry(rf_instruction *instruction) {
    static const struct {
        const char *name;
        uint16_t coordinates, layered, cube;
    } geometries[] = {{".1d.", 1},     {".2d.", 2},      {".3d.", 3},         {".a1d.", 1, 1},
                      {".a2d.", 2, 1}, {".2dms.", 2, 1}, {".cube.", 3, 0, 1}, {".acube.", 3, 1, 1}};
    bool surface = instruction->name.data[0] == 's';
    instruction->space = RF_GLOBAL;
    instruction->suffixes |= S(TEXTURE) | (surface ? S(SURFACE) : S(READ_ONLY));
    if (surface || instruction->source_type.bits != 32)
        instruction->source_type = (rf_type){RF_SIGNED, 32, 1};
    instruction->m = instruction->n = instruction->k = 0;
    for (size_t i = 0; i < RF_COUNT(geometries); i++) {
        if (rf_str_contains(instruction->name, geometries[i].name)) {
            instruction->m = geometries[i].coordinates;
            instruction->n = geometries[i].layered;
            instruction->k = geometries[i].cube;
        }
    }
}

void rf_decode_name(rf_str name, rf_instruction *instruction) {
    size_t length = 0;
    instruction->name = name;
    instruction->vector = 1;
    for (size_t i = 1; i < RF_OPCODE_COUNT; i++)
        offer(name, rf_opcodes[i].name, (rf_opcode)i, &length, instruction);
    for (size_t i = 0; i < RF_COUNT(aliases); i++)
        offer(name, aliases[i].name, aliases[i].opcode, &length, instruction);
    rf_str rest = rf_str_skip(name, length);
    for (rf_str word; rf_str_split(&rest, '.', &word);)
        decode_suffix(word, instruction);
    if (instruction->opcode == RF_OP_TCGEN05_MMA)
        decode_kind(instruction);
    if (rf_family_of(instruction) == RF_MEMORY &&
        (rf_str_starts(name, "t") || rf_str_starts(name, "su")))
        decode_geometry(instruction);
    if (instruction->opcode == RF_OP_TENSOR_COPY &&
        (rf_str_contains(name, "im2col") || rf_str_contains(name, "er4")))
        instruction->opcode = RF_OP_UNMODELLED; /* and tile::gather4 and tile::scatter4 */
    /* 4-bit inputs of this kind are padded to a byte, and run at the rate of FP8. */
    if (instruction->opcode == RF_OP_MMA && rf_str_contains(name, "f8f6f4"))
        instruction->source_type.bits = 8;
    if (instruction->opcode == RF_OP_WMMA) {
        /* Its types are those of D and C, with FP16 inputs implied, or of D, A, B and C. */
        bool half = instruction->source_type.kind == RF_FLOAT && instruction->type.bits <= 32;
        instruction->source_type = half ? (rf_type){RF_FLOAT, 16, 1} : instruction->source_type;
    }
    if (instruction->type.kind == RF_NO_TYPE)
        instruction->type = (rf_type){RF_BITS, 64, 1};
    if (instruction->source_type.kind == RF_NO_TYPE)
        instruction->source_type = instruction->type;
}

bool rf_is_heavy(rf_str name) {
    static const char *const heavy[] = {"cp", "st", "red", "multimem", "call"};
    for (size_t i = 0; i < RF_COUNT(heavy); i++)
        if (is_named(name, heavy[i]))
            return true;
    return false;
}

/* The instructions that are modelled. A new one is a row here and a case where its family is
 * evaluated, in predict/run/. */
#ifndef RF_PREDICT_PTX_OPCODES_H
#define RF_PREDICT_PTX_OPCODES_H

#include "predict/ptx/types.h"

typedef enum rf_family {
    RF_ARITHMETIC, /* each lane's result follows from that lane's inputs */
    RF_COLLECTIVE, /* it follows from the whole warp's */
    RF_OPAQUE,     /* it is counted, but its result is not worked out */
    RF_MEMORY,
    RF_CONTROL, /* ends a basic block */
    RF_EFFECT,  /* has no result */
    RF_SIGNAL,  /* acts on an mbarrier, a tensor map or tensor memory */
} rf_family;

/* ROW(ID, name, family, has a result, the fewest inputs). The longest name that fits wins. */
/* clang-format off */
#define RF_OPCODES(ROW) \
    ROW(UNMODELLED, "", OPAQUE, 1, 0) \
    ROW(MOV, "mov", ARITHMETIC, 1, 1) ROW(ADD, "add", ARITHMETIC, 1, 2) \
    ROW(SUB, "sub", ARITHMETIC, 1, 2) ROW(MUL, "mul", ARITHMETIC, 1, 2) \
    ROW(MAD, "mad", ARITHMETIC, 1, 3) ROW(FMA, "fma", ARITHMETIC, 1, 3) \
    ROW(ADDC, "addc", ARITHMETIC, 1, 2) ROW(SUBC, "subc", ARITHMETIC, 1, 2) \
    ROW(MADC, "madc", ARITHMETIC, 1, 3) ROW(MUL24, "mul24", ARITHMETIC, 1, 2) \
    ROW(MAD24, "mad24", ARITHMETIC, 1, 3) ROW(DIV, "div", ARITHMETIC, 1, 2) \
    ROW(REM, "rem", ARITHMETIC, 1, 2) ROW(ABS, "abs", ARITHMETIC, 1, 1) \
    ROW(NEG, "neg", ARITHMETIC, 1, 1) ROW(MIN, "min", ARITHMETIC, 1, 2) \
    ROW(MAX, "max", ARITHMETIC, 1, 2) ROW(SAD, "sad", ARITHMETIC, 1, 3) \
    ROW(AND, "and", ARITHMETIC, 1, 2) ROW(OR, "or", ARITHMETIC, 1, 2) \
    ROW(XOR, "xor", ARITHMETIC, 1, 2) ROW(NOT, "not", ARITHMETIC, 1, 1) \
    ROW(CNOT, "cnot", ARITHMETIC, 1, 1) ROW(LOP3, "lop3", ARITHMETIC, 1, 4) \
    ROW(SHL, "shl", ARITHMETIC, 1, 2) ROW(SHR, "shr", ARITHMETIC, 1, 2) \
    ROW(SHF, "shf", ARITHMETIC, 1, 3) ROW(BFE, "bfe", ARITHMETIC, 1, 3) \
    ROW(BFI, "bfi", ARITHMETIC, 1, 4) ROW(BFIND, "bfind", ARITHMETIC, 1, 1) \
    ROW(BREV, "brev", ARITHMETIC, 1, 1) ROW(BMSK, "bmsk", ARITHMETIC, 1, 2) \
    ROW(SZEXT, "szext", ARITHMETIC, 1, 2) ROW(POPC, "popc", ARITHMETIC, 1, 1) \
    ROW(CLZ, "clz", ARITHMETIC, 1, 1) ROW(PRMT, "prmt", ARITHMETIC, 1, 3) \
    ROW(SETP, "setp", ARITHMETIC, 1, 2) ROW(SET, "set", ARITHMETIC, 1, 2) \
    ROW(SELP, "selp", ARITHMETIC, 1, 3) ROW(SLCT, "slct", ARITHMETIC, 1, 3) \
    ROW(TESTP, "testp", ARITHMETIC, 1, 1) ROW(COPYSIGN, "copysign", ARITHMETIC, 1, 2) \
    ROW(CVT, "cvt", ARITHMETIC, 1, 1) ROW(CVTA, "cvta", ARITHMETIC, 1, 1) \
    ROW(ISSPACEP, "isspacep", ARITHMETIC, 1, 1) ROW(RCP, "rcp", ARITHMETIC, 1, 1) \
    ROW(SQRT, "sqrt", ARITHMETIC, 1, 1) ROW(RSQRT, "rsqrt", ARITHMETIC, 1, 1) \
    ROW(SIN, "sin", ARITHMETIC, 1, 1) ROW(COS, "cos", ARITHMETIC, 1, 1) \
    ROW(LG2, "lg2", ARITHMETIC, 1, 1) ROW(EX2, "ex2", ARITHMETIC, 1, 1) \
    ROW(TANH, "tanh", ARITHMETIC, 1, 1) \
    ROW(SHFL, "shfl", COLLECTIVE, 1, 3) ROW(VOTE, "vote", COLLECTIVE, 1, 1) \
    ROW(MATCH, "match", COLLECTIVE, 1, 1) ROW(REDUX, "redux", COLLECTIVE, 1, 1) \
    ROW(ELECT, "elect", COLLECTIVE, 1, 0) ROW(ACTIVEMASK, "activemask", COLLECTIVE, 1, 0) \
    ROW(MBARRIER, "mbarrier", OPAQUE, 1, 0) ROW(PRINTF, "call.vprintf", OPAQUE, 1, 0) \
    ROW(TCGEN05_LOAD, "tcgen05.ld", OPAQUE, 1, 1) ROW(DP4A, "dp4a", OPAQUE, 1, 3) \
    ROW(DP2A, "dp2a", OPAQUE, 1, 3) ROW(PACK, "cvt.pack", OPAQUE, 1, 2) \
    ROW(POLICY, "createpolicy", OPAQUE, 1, 0) ROW(MOVMATRIX, "movmatrix", OPAQUE, 1, 1) \
    ROW(MMA, "mma", OPAQUE, 1, 3) ROW(WMMA, "wmma.mma", OPAQUE, 1, 3) \
    ROW(WGMMA, "wgmma.mma_async", OPAQUE, 1, 2) \
    ROW(LD, "ld", MEMORY, 1, 1) ROW(LDU, "ldu", MEMORY, 1, 1) ROW(ST, "st", MEMORY, 0, 2) \
    ROW(ATOM, "atom", MEMORY, 1, 2) ROW(RED, "red", MEMORY, 0, 2) \
    ROW(LDMATRIX, "ldmatrix", MEMORY, 1, 1) ROW(STMATRIX, "stmatrix", MEMORY, 0, 2) \
    ROW(WMMA_LOAD, "wmma.load", MEMORY, 1, 1) ROW(WMMA_STORE, "wmma.store", MEMORY, 0, 2) \
    ROW(COPY, "cp.async", MEMORY, 0, 3) ROW(BULK_COPY, "cp.async.bulk", MEMORY, 0, 3) \
    ROW(TENSOR_COPY, "cp.async.bulk.tensor", MEMORY, 0, 3) \
    ROW(BRA, "bra", CONTROL, 0, 0) ROW(BRX, "brx", CONTROL, 0, 0) ROW(CALL, "call", CONTROL, 0, 0) \
    ROW(RET, "ret", CONTROL, 0, 0) ROW(EXIT, "exit", CONTROL, 0, 0) \
    ROW(TRAP, "trap", CONTROL, 0, 0) ROW(BAR, "bar", CONTROL, 0, 0) \
    ROW(NOP, "bar.warp", EFFECT, 0, 0) ROW(FENCE, "fence", EFFECT, 0, 0) \
    ROW(COPY_COMMIT, "cp.async.commit_group", EFFECT, 0, 0) \
    ROW(COPY_WAIT, "cp.async.wait_group", EFFECT, 0, 1) \
    ROW(COPY_WAIT_ALL, "cp.async.wait_all", EFFECT, 0, 0) \
    ROW(WGMMA_COMMIT, "wgmma.commit_group", EFFECT, 0, 0) \
    ROW(WGMMA_WAIT, "wgmma.wait_group", EFFECT, 0, 1) \
    ROW(BULK_COMMIT, "cp.async.bulk.commit_group", EFFECT, 0, 0) \
    ROW(BULK_WAIT, "cp.async.bulk.wait_group", EFFECT, 0, 1) \
    ROW(PREFETCH, "prefetch", EFFECT, 0, 0) ROW(SLEEP, "nanosleep", EFFECT, 0, 0) \
    ROW(TCGEN05, "tcgen05", EFFECT, 0, 0) \
    ROW(MBARRIER_INIT, "mbarrier.init", SIGNAL, 0, 2) \
    ROW(MBARRIER_ARRIVE, "mbarrier.arrive", SIGNAL, 1, 0) \
    ROW(MBARRIER_EXPECT, "mbarrier.expect_tx", SIGNAL, 0, 2) \
    ROW(MBARRIER_COMPLETE, "mbarrier.complete_tx", SIGNAL, 0, 2) \
    ROW(MBARRIER_WAIT, "mbarrier.try_wait", SIGNAL, 1, 0) \
    ROW(COPY_ARRIVE, "cp.async.mbarrier", SIGNAL, 0, 1) ROW(ASYNC_STORE, "st.async", SIGNAL, 0, 2) \
    ROW(MAP_REPLACE, "tensormap.replace", SIGNAL, 0, 2) \
    ROW(MAP_COPY, "tensormap.cp_fenceproxy", SIGNAL, 0, 2) \
    ROW(TCGEN05_MMA, "tcgen05.mma", SIGNAL, 0, 4) ROW(TCGEN05_COMMIT, "tcgen05.commit", SIGNAL, 0, 1)

/* Suffixes that change what an instruction does or costs. A comparison is a set of outcomes. */
#define RF_SUFFIXES(ROW) \
    ROW(LESS) ROW(EQUAL) ROW(GREATER) ROW(UNORDERED) ROW(LO) ROW(HI) ROW(WIDE) ROW(CC) ROW(SAT) \
    ROW(FTZ) ROW(APPROX) ROW(FULL) ROW(ROUNDED) ROW(RNI) ROW(RZI) ROW(RMI) ROW(RPI) ROW(AND) \
    ROW(OR) ROW(XOR) ROW(ADD) ROW(MIN) ROW(MAX) ROW(CAS) ROW(UP) ROW(DOWN) ROW(BFLY) ROW(ALL) \
    ROW(ANY) ROW(BALLOT) ROW(LEFT) ROW(CLAMP) ROW(TO) ROW(READ_ONLY) ROW(SKIPS_L1) ROW(POLLS) \
    ROW(ARRIVE) ROW(RED) ROW(POPC) ROW(A) ROW(B) ROW(COL) ROW(SPARSE) ROW(SHIFTAMT) ROW(FINITE) \
    ROW(INFINITE) ROW(ODD_FORM) ROW(DEVICE_WIDE) ROW(CLUSTER) ROW(EXPECT) ROW(NO_INCREMENT) \
    ROW(MULTICAST) ROW(PARITY) ROW(EVICT_FIRST) ROW(EVICT_LAST) ROW(TEXTURE) ROW(SURFACE) \
    ROW(RELEASE) \
    /* Not written in PTX: an instruction made while decoding, the head of a rolled loop, an \
     * access that ptxas adds for want of registers, and one that does not wait for the last. */ \
    ROW(MADE_UP) ROW(NO_UNROLL) ROW(SPILL) ROW(SAME_ROUND)
/* clang-format on */

typedef enum rf_opcode {
#define RF_OPCODE_ID(id, ...) RF_OP_##id,
    RF_OPCODES(RF_OPCODE_ID)
#undef RF_OPCODE_ID
        RF_OPCODE_COUNT
} rf_opcode;

enum {
#define RF_SUFFIX_ID(id) RF_SUFFIX_##id,
    RF_SUFFIXES(RF_SUFFIX_ID)
#undef RF_SUFFIX_ID
};

#define RF_SUFFIX(id) (UINT64_C(1) << RF_SUFFIX_##id)
#define RF_HAS(instruction, id) (((instruction)->suffixes & RF_SUFFIX(id)) != 0)

typedef struct rf_opcode_info {
    const char *name;
    rf_family family;
    bool has_result;
    uint8_t inputs;
} rf_opcode_info;

extern const rf_opcode_info rf_opcodes[RF_OPCODE_COUNT];

struct rf_instruction;

/* Fills in all that an instruction's name says, such as "ld.global.nc.v4.f32". */
void rf_decode_name(rf_str name, struct rf_instruction *instruction);

/* Whether an instruction that is not modelled moves memory or multiplies matrices, so that its
 * cost cannot be taken to be small. */
bool rf_is_heavy(rf_str name);

#endif

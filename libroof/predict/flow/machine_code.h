/* What the cubin that ptxas made of a kernel says about ptxas's choices. Only opcodes, scoreboards
 * and the targets of branches are read, so that little depends on the undocumented encoding. */
#ifndef RF_PREDICT_FLOW_MACHINE_CODE_H
#define RF_PREDICT_FLOW_MACHINE_CODE_H

#include "base/memory.h"
#include "input/input.h"

typedef enum rf_machine_kind {
    RF_MACHINE_OTHER,
    RF_MACHINE_ALU,
    RF_MACHINE_IMAD,
    RF_MACHINE_WIDE_IMAD,
    RF_MACHINE_REAL,
    RF_MACHINE_SFU,
    RF_MACHINE_ACCESS, /* to memory, and of none of the kinds below */
    RF_MACHINE_GLOBAL_LOAD,
    RF_MACHINE_LOCAL_LOAD,
    RF_MACHINE_LOCAL_STORE,
    RF_MACHINE_RARE, /* padding, and the slow paths of divisions and roots */
} rf_machine_kind;

typedef struct rf_machine_instruction {
    rf_machine_kind kind;
    uint32_t ptx_line;
    uint32_t bytes;  /* of an access */
    uint32_t region; /* how many branches and barriers come before it */
    /* Of a load: 1, or one more than that of the last of its kind that its region has waited for.
     */
    uint32_t round;
    uint32_t loop_length; /* of a branch back: the instructions from its target on; otherwise 0 */
} rf_machine_instruction;

/* Starts as {0}; free `items`. */
typedef struct rf_machine_code {
    rf_machine_instruction *items;
    size_t count;
} rf_machine_code;

/* Leaves `code` empty unless the cubin has the kernel, is for that compute capability, and was
 * built with -lineinfo. */
roof_status rf_machine_code_read(const roof_input *cubin, rf_str kernel, int32_t compute_capability,
                                 rf_machine_code *code, roof_error *error);

#endif

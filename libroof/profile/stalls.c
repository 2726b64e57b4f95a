#include "profile/profile.h"

const char *const rf_stall_vocabulary[RF_STALL_COUNT + 1] = {
    [RF_STALL_LONG_SCOREBOARD] = "long-scoreboard",
    [RF_STALL_SHORT_SCOREBOARD] = "short-scoreboard",
    [RF_STALL_MIO_THROTTLE] = "mio-throttle",
    [RF_STALL_LG_THROTTLE] = "lg-throttle",
    [RF_STALL_TEX_THROTTLE] = "tex-throttle",
    [RF_STALL_MATH_PIPE_THROTTLE] = "math-pipe-throttle",
    [RF_STALL_BARRIER] = "barrier",
    [RF_STALL_MEMBAR] = "membar",
    [RF_STALL_WAIT] = "wait",
    [RF_STALL_NO_INSTRUCTION] = "no-instruction",
    [RF_STALL_BRANCH_RESOLVING] = "branch-resolving",
    [RF_STALL_IMC_MISS] = "imc-miss",
    [RF_STALL_DRAIN] = "drain",
    [RF_STALL_DISPATCH] = "dispatch-stall",
    [RF_STALL_SLEEPING] = "sleeping",
    [RF_STALL_GMMA] = "gmma",
    [RF_STALL_MISC] = "misc",
    [RF_STALL_NOT_SELECTED] = "not-selected",
    [RF_STALL_SELECTED] = "selected",
};

const rf_stall_info rf_stalls[RF_STALL_COUNT] = {
    [RF_STALL_LONG_SCOREBOARD] = {"long_scoreboard", "long scoreboard",
                                  "waiting for a load from global or local memory",
                                  "Put more loads in flight: let each thread load several elements "
                                  "before it uses any, with 16-byte loads or an unrolled loop. "
                                  "Keep data that is used again in registers or shared memory."},
    [RF_STALL_SHORT_SCOREBOARD] =
        {"short_scoreboard", "short scoreboard",
         "waiting for shared memory, a shuffle or a special function such as exp",
         "Remove bank conflicts, keep values that are used again in registers, and put independent "
         "work between a shared load and its use."},
    [RF_STALL_MIO_THROTTLE] = {"mio_throttle", "MIO throttle",
                               "waiting for room in the queue of shared-memory instructions",
                               "Access shared memory less often and up to 16 bytes at a time, and "
                               "remove bank conflicts."},
    [RF_STALL_LG_THROTTLE] =
        {"lg_throttle", "LG throttle",
         "waiting for room in the queue of global and local memory instructions",
         "Access global memory less often and up to 16 bytes at a time, coalesce the accesses, and "
         "avoid local memory."},
    [RF_STALL_TEX_THROTTLE] =
        {"tex_throttle", "TEX throttle",
         "waiting for room in the queue that serves textures and, on consumer GPUs, FP64",
         "Make fewer and wider texture fetches, or do less in double precision."},
    [RF_STALL_MATH_PIPE_THROTTLE] =
        {"math_pipe_throttle", "math pipe throttle",
         "waiting for an arithmetic pipe that other warps keep busy",
         "Do less arithmetic of that kind, or move some to another pipe or a narrower type."},
    [RF_STALL_BARRIER] =
        {"barrier", "barrier", "waiting at __syncthreads() for the rest of its block",
         "Give a block's warps equal work, use fewer barriers (shuffles need none), or use smaller "
         "blocks, so that others run while one waits."},
    [RF_STALL_MEMBAR] =
        {"membar", "membar", "waiting at a memory fence for its earlier writes to complete",
         "Use fewer fences, or ones of a narrower scope such as __threadfence_block()."},
    [RF_STALL_WAIT] =
        {"wait", "wait", "waiting a few cycles for the result of its previous instruction",
         "Break up chains of dependent arithmetic with several accumulators, or run more warps."},
    [RF_STALL_NO_INSTRUCTION] =
        {"no_instruction", "no instruction", "waiting for its next instruction to be fetched",
         "Unroll and inline less, so that the loop fits the instruction cache. In a very short "
         "kernel this is only the cold start."},
    [RF_STALL_BRANCH_RESOLVING] = {"branch_resolving", "branch resolving",
                                   "waiting for the target of a branch",
                                   "Unroll short loops, and replace small branches with selects."},
    [RF_STALL_IMC_MISS] =
        {"imc_miss", "IMC miss",
         "waiting for a constant or a kernel parameter that missed its cache",
         "Use less constant memory. In a very short kernel this is only the cold start."},
    [RF_STALL_DRAIN] =
        {"drain", "drain", "finished, and waiting for its stores to leave the SM",
         "Coalesce the stores, and give each thread more work so that they overlap with it."},
    [RF_STALL_DISPATCH] = {"dispatch_stall", "dispatch",
                           "held back by a conflict in the dispatcher, as over register ports",
                           NULL},
    [RF_STALL_SLEEPING] = {"sleeping", "sleeping", "asleep in __nanosleep(), or has yielded",
                           "Sleep for less, or shorten the work that these warps wait for."},
    [RF_STALL_GMMA] = {"gmma", "GMMA", "waiting for a warpgroup's matrix instruction", NULL},
    [RF_STALL_MISC] = {"misc", "miscellaneous", "stalled for some other reason", NULL},
    [RF_STALL_NOT_SELECTED] =
        {"not_selected", "not selected",
         "ready while another warp issues, which means that there are enough warps", NULL},
    [RF_STALL_SELECTED] = {"selected", "selected", "issuing an instruction", NULL},
};

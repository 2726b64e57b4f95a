/* Short kernels, each with exactly one of the faults on offer. */
#include "worksheet/calculate.h"
#include "worksheet/topics.h"

enum { UNCOALESCED, CONFLICTS, DIVERGENCE, CONTENTION, IN_MEMORY, DOUBLES, SMALL_GRID, FAULTS };

/* Each is named as `diagnose` names its finding. */
static const struct {
    const char *name, *fault, *fix, *absent, *reason;
} KERNELS[FAULTS] = {
    [UNCOALESCED] = {"uncoalesced-access", "Its global loads are not coalesced",
                     "Give each row to a warp, whose lanes walk along it together",
                     "Neighbouring lanes already use neighbouring elements of global memory.",
                     "Neighbouring lanes read different rows, so each load takes 32 sectors where "
                     "the ideal is 4."},
    [CONFLICTS] = {"bank-conflicts", "It has bank conflicts in shared memory",
                   "Pad each row of the shared array by one element",
                   "No warp here reads shared memory down a column.",
                   "t[x][y] runs down a column whose rows are a multiple of 32 words apart, so all "
                   "lanes ask the same bank."},
    [DIVERGENCE] = {"divergence", "The lanes of a warp take different paths",
                    "Group the work so that a whole warp takes one path",
                    "All lanes of a warp take the same path here.",
                    "Neighbouring lanes disagree at the branch, so every warp runs both functions "
                    "with some of its lanes idle."},
    [CONTENTION] = {"atomic-contention", "Its atomics queue at one address",
                    "Add up within each block, and make one atomic for the block",
                    "The kernel has no atomics.",
                    "Every thread adds to the same address, and those atomics run one at a time."},
    [IN_MEMORY] =
        {"accumulates-in-memory", "It keeps a running sum in global memory",
         "Keep the sum in a local variable, and store it once",
         "No loop here stores to the same element again and again.",
         "out may overlap a, so the compiler must store out[i] on every trip of the loop."},
    [DOUBLES] = {"fp64-use", "It computes in double precision by accident",
                 "Write the constants with an f, as in 0.5f", "All of its arithmetic is in floats.",
                 "Constants without an f are doubles, so each trip converts, computes in FP64 and "
                 "converts back."},
    [SMALL_GRID] = {"small-grid", "It has too few blocks to fill the GPU",
                    "Launch several blocks for every SM", "Its thousands of blocks fill the GPU.",
                    "A block runs on one SM, so these few leave most of the GPU idle."},
};

#define GLOBAL_INDEX "    int i = blockIdx.x * blockDim.x\n          + threadIdx.x;\n"

static void ask_body(rf_question *q, size_t fault) {
    int trips = rf_between(q, 256, 2048, 256);
    int small = rf_between(q, 1, 3, 1);
    switch (fault) {
    case UNCOALESCED:
        rf_ask(q,
               GLOBAL_INDEX "    float sum = 0;\n    for (int k = 0; k < %d; k++)\n"
                            "      sum += a[(size_t)i * %d + k];\n    out[i] = sum;",
               trips, trips);
        break;
    case CONFLICTS:
        rf_ask(q,
               "    __shared__ float t[32][%d];\n    int x = threadIdx.x, y = threadIdx.y;\n"
               "    t[y][x] = a[(row + y) * n + col + x];\n    __syncthreads();\n"
               "    out[(col + y) * n + row + x] = t[x][y];",
               RF_WARP_SIZE * small);
        break;
    case DIVERGENCE:
        rf_ask(q,
               GLOBAL_INDEX "    float v = a[i];\n    if (i %% %d == 0)\n"
                            "      v = long_series(v);\n    else\n      v = long_search(v);\n"
                            "    out[i] = v;",
               small + 1);
        break;
    case CONTENTION:
        rf_ask(q, GLOBAL_INDEX "    float v = a[i];\n    atomicAdd(out, v * v);");
        break;
    case IN_MEMORY:
        rf_ask(q, GLOBAL_INDEX "    for (size_t k = 0; k < %d; k++)\n      out[i] += a[k * n + i];",
               trips);
        break;
    case DOUBLES:
        rf_ask(q,
               GLOBAL_INDEX "    float v = a[i];\n    for (int k = 0; k < %d; k++)\n"
                            "      v = v * 0.%d + 1.3;\n    out[i] = v;",
               trips, 2 * small + 1);
        break;
    default:
        rf_ask(q, GLOBAL_INDEX "    int step = gridDim.x * blockDim.x;\n"
                               "    for (; i < n; i += step)\n      out[i] = 2.0f * a[i];");
    }
}

static bool ask_kernel(rf_question *q, const char *question, bool for_fix) {
    size_t right = rf_roll(q->dice, FAULTS);
    int few = rf_between(q, 1, 4, 1);
    int side = rf_between(q, 64, 160, 8);
    int threads = RF_PICK(q, 128, 256, 512);
    int blocks = right == SMALL_GRID ? few : side * side;
    rf_ask(q,
           "This kernel is slow. a and out point to large arrays of floats in global memory, and "
           "it runs as %d block%s of %s threads.",
           blocks, rf_plural(blocks), right == CONFLICTS ? "32 × 32" : rf_words(q, "%d", threads));
    ask_body(q, right);
    rf_ask(q, "%s", question);
    rf_work(q, "%s", KERNELS[right].reason);
    rf_work(q, "The fix: %s.", KERNELS[right].fix);
    rf_choice choices[FAULTS];
    for (size_t i = 0; i < FAULTS; i++)
        choices[i] = (rf_choice){KERNELS[i].name, for_fix ? KERNELS[i].fix : KERNELS[i].fault,
                                 KERNELS[i].absent};
    /* An atomic on one address is a running sum in memory too, so the two never meet. */
    size_t hidden = right == IN_MEMORY ? CONTENTION : IN_MEMORY;
    choices[hidden] = choices[FAULTS - 1];
    rf_offer(q, choices, FAULTS - 1, right == FAULTS - 1 ? hidden : right);
    return true;
}

static bool kernel_fault(rf_question *q) {
    return ask_kernel(q, "What is wrong with it?", false);
}

static bool kernel_fix(rf_question *q) {
    return ask_kernel(q, "Which change would help most?", true);
}

static bool kernel_access(rf_question *q) {
    static const char *const ARRAYS[] = {"price", "count", "rate", "total"};
    static const struct {
        const char *index, *why;
    } HARMLESS[] = {
        {"y * n + x", "Neighbouring lanes take neighbouring elements of it."},
        {"y", "All lanes of a warp take the same element of it, which is one sector."},
        {"x", "Neighbouring lanes take neighbouring elements of it."},
        {"y * n + n - 1 - x", "The lanes run backwards, but still fill whole sectors."},
    };
    enum { COUNT = RF_COUNT(ARRAYS), STORED = COUNT - 1 };
    size_t right = rf_roll(q->dice, COUNT), order[COUNT];
    rf_shuffle(q->dice, order, COUNT);
    int fields = RF_PICK(q, 0, 0, 3, 4, 6, 8);
    int n = rf_between(q, 1024, 8192, 1024);
    const char *index[COUNT];
    rf_choice choices[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        size_t kind = i == STORED ? 0 : order[i];
        index[i] = HARMLESS[kind].index;
        choices[i] = (rf_choice){ARRAYS[i], ARRAYS[i], HARMLESS[kind].why};
    }
    index[right] = fields ? rf_words(q, "(y * n + x) * %d", fields) : "x * n + y";
    roof_coalesce_result result;
    if (!rf_use_coalesce(q, (rf_lane_pattern){sizeof(float), RF_WARP_SIZE, fields ? fields : n}, "",
                         &result))
        return false;
    rf_ask(q,
           "The lanes of a warp have consecutive x, from a multiple of 32, and the same y. The "
           "arrays hold floats in global memory, and n is %d.",
           n);
    rf_ask(q,
           "    float p = price[%s];\n    float c = count[%s];\n    float r = rate[%s];\n"
           "    total[%s] = p * c * r;",
           index[0], index[1], index[2], index[3]);
    rf_ask(q, "Which array's access wastes bandwidth?");
    rf_work(q, "In %s[%s], neighbouring lanes are %d floats apart.", ARRAYS[right], index[right],
            fields ? fields : n);
    rf_work(q, "So a warp takes %s sectors for 128 bytes, which fit in 4.",
            RF_SHOW(result.sectors, COUNT));
    rf_offer(q, choices, COUNT, right);
    return true;
}

const rf_topic rf_kernels_topic = {
    "kernels",
    "What is wrong with this kernel?",
    {
        {"kernel-access", kernel_access, RF_GIVEN_SECTORS, NULL, RF_CHOICE},
        {"kernel-fault", kernel_fault, 0, NULL, RF_CHOICE},
        {"kernel-fix", kernel_fix, 0, NULL, RF_CHOICE},
    },
};

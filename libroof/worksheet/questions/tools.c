#include "report/bars.h"
#include "worksheet/calculate.h"
#include "worksheet/topics.h"

typedef struct situation {
    size_t right;
    const char *text;
} situation;

enum { SYSTEMS, COMPUTE, GRAPHICS, SANITIZER };

static const rf_choice TOOLS[] = {
    {"nsight-systems", "Nsight Systems",
     "Nsight Systems shows when things run across the whole program, not what happens inside one.",
     "nsys|systems"},
    {"nsight-compute", "Nsight Compute",
     "Nsight Compute measures the inside of one CUDA kernel, once a timeline has singled it out.",
     "ncu|compute"},
    {"nsight-graphics", "Nsight Graphics",
     "Nsight Graphics is for Direct3D, Vulkan and OpenGL frames, and not for CUDA.", "graphics"},
    {"compute-sanitizer", "Compute Sanitizer",
     "Compute Sanitizer finds errors in CUDA kernels, and says nothing about speed.", "sanitizer"},
};

static const situation NEEDS[] = {
    {SYSTEMS, "A CUDA program that you have never profiled is too slow, and you do not know why."},
    {SYSTEMS, "You want to see whether your copies really overlap with your kernels."},
    {SYSTEMS, "You suspect that the GPU sits idle while the CPU prepares each batch."},
    {SYSTEMS, "A program has forty different kernels, and you must pick the one to tune."},
    {SYSTEMS, "You want to know how much of a run goes to cudaMalloc and cudaFree."},
    {SYSTEMS, "You want to see whether kernels on two streams run at the same time."},
    {COMPUTE, "One CUDA kernel takes most of the run, and you want to know what limits it."},
    {COMPUTE, "You want to know whether a CUDA kernel's shared loads have bank conflicts."},
    {COMPUTE, "You want to find the line of a CUDA kernel on which its warps stall most."},
    {COMPUTE, "You want to count the sectors that a CUDA kernel fetches for each request."},
    {COMPUTE, "You changed a CUDA kernel's tile size, and want to compare its L2 hit rates."},
    {COMPUTE, "A CUDA kernel blurs images, and you want its place on the roofline."},
    {GRAPHICS, "You want to step through the draw calls of one frame of a Vulkan game."},
    {GRAPHICS, "You want to inspect the textures bound to a Direct3D 12 pixel shader."},
    {SANITIZER, "You suspect that a CUDA kernel writes past the end of an array."},
    {SANITIZER, "A kernel's results vary between runs, and you suspect a race in shared memory."},
};

enum { SPEED_OF_LIGHT, OCCUPANCY, MEMORY, WARP_STATE, SOURCE };

static const rf_choice SECTIONS[] = {
    {"speed-of-light", "GPU Speed Of Light Throughput",
     "Speed Of Light gives only the overall compute and memory throughputs.", "speed of light|SOL"},
    {"occupancy", "Occupancy", "Occupancy shows how many warps an SM holds, and what limits them."},
    {"memory-workload", "Memory Workload Analysis",
     "Memory Workload Analysis shows the traffic and hit rate of each level of memory.", "memory"},
    {"warp-state", "Warp State Statistics",
     "Warp State Statistics shows why warps stall, over the whole kernel.", "warp state"},
    {"source", "The Source page", "The Source page ties counters to single lines.", "source"},
};

static const situation DOUBTS[] = {
    {SPEED_OF_LIGHT, "whether, overall, memory or arithmetic is closer to its peak"},
    {SPEED_OF_LIGHT, "whether the kernel is latency-bound, with both throughputs low"},
    {OCCUPANCY, "whether registers or shared memory cap the blocks on an SM"},
    {OCCUPANCY, "how the warps that an SM really held compare with the most that it could"},
    {MEMORY, "what share of the kernel's loads hit in L2"},
    {MEMORY, "how many bytes pass between L1 and L2"},
    {WARP_STATE, "which stall reason costs most over the whole kernel"},
    {WARP_STATE, "how many cycles per instruction warps spend waiting at barriers"},
    {SOURCE, "which line of the kernel makes the uncoalesced load"},
    {SOURCE, "which instruction has the most stall samples"},
};

static bool which_tool(rf_question *q) {
    const situation *need = RF_ONE_OF(q, NEEDS);
    rf_ask(q, "%s Which tool do you reach for first?", need->text);
    rf_work(q, "%s", TOOLS[need->right].feedback);
    rf_work(q, "To speed up a CUDA program, start with Nsight Systems, and then take the kernel "
               "that matters to Nsight Compute.");
    rf_offer(q, TOOLS, RF_COUNT(TOOLS), need->right);
    return true;
}

static bool which_section(rf_question *q) {
    const situation *doubt = RF_ONE_OF(q, DOUBTS);
    rf_ask(q, "Which part of an Nsight Compute report is made to tell you %s?", doubt->text);
    rf_work(q, "%s", SECTIONS[doubt->right].feedback);
    rf_offer(q, SECTIONS, RF_COUNT(SECTIONS), doubt->right);
    return true;
}

enum { KERNELS = 4 };

/* The best is neither the longest nor the least efficient, so it takes both tools to find. */
static bool which_kernel(rf_question *q) {
    static const char *const NAMES[KERNELS] = {"assemble", "smooth", "project", "update"};
    int times[KERNELS], shares[KERNELS];
    double savings[KERNELS];
    size_t best = 0, longest = 0, slackest = 0;
    rf_ask(q,
           "Nsight Systems gives each kernel's total time in a run, and Nsight Compute how close "
           "it is to its roof:");
    rf_ask(q, "    %-9s %9s %9s", "Kernel", "Time (ms)", "Of roof");
    for (size_t i = 0; i < KERNELS; i++) {
        times[i] = rf_between(q, 20, 600, 20);
        shares[i] = rf_between(q, 10, 95, 5);
        savings[i] = times[i] * (100 - shares[i]) / 100.0;
        best = savings[i] > savings[best] ? i : best;
        longest = times[i] > times[longest] ? i : longest;
        slackest = shares[i] < shares[slackest] ? i : slackest;
        rf_ask(q, "    %-9s %9d %8d%%", NAMES[i], times[i], shares[i]);
        rf_work(q, "At its roof, %s would save %d ms × (100%% - %d%%) = %g ms.", NAMES[i], times[i],
                shares[i], savings[i]);
    }
    rf_ask(q, "Which kernel would shorten the run most if it reached its roof?");
    rf_bars *bars = rf_bars_add(q->section, "Time to be saved", ROOF_UNIT_SECONDS, ROOF_UNKNOWN);
    rf_choice choices[KERNELS];
    bool clear = times[best] < times[longest] && shares[best] > shares[slackest];
    for (size_t i = 0; i < KERNELS; i++) {
        clear &= i == best || 1.2 * savings[i] < savings[best];
        rf_bar(bars, NAMES[i], savings[i] / 1e3, i == best ? RF_ORANGE : RF_BLUE, NULL);
        choices[i] = (rf_choice){
            NAMES[i], NAMES[i],
            "Use both columns: a kernel can save its time × (100% - its share of the roof)."};
    }
    rf_offer(q, choices, KERNELS, best);
    return clear;
}

const rf_topic rf_tools_topic = {
    "tools",
    "Choosing a tool",
    {
        {"which-tool", which_tool, 0, NULL, RF_CHOICE},
        {"which-section", which_section, 0, NULL, RF_CHOICE},
        {"which-kernel", which_kernel, 0, NULL, RF_CHOICE},
    },
};

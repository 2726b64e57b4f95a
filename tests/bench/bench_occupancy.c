/* The occupancy calls against NVIDIA's cuda_occupancy.h at its best: a plain caller's loop at -O3,
 * where the header is inlined, the GPU's properties are constants that fold, and all but the answer
 * is dropped. Both sides answer the same launches on an H100, drawn at run time as a tuner would
 * try them. */
#include "bench/bench.h"
#include "support/cuda_oracle.h"

#if HAVE_CUDA_ORACLE
enum { COUNT = 4096, RUNS = 2000 };

#define INLINE_ALL __attribute__((flatten))

static const cudaOccDeviceProp H100 = {
    .computeMajor = 9,
    .maxThreadsPerBlock = 1024,
    .maxThreadsPerMultiprocessor = 2048,
    .regsPerBlock = 65536,
    .regsPerMultiprocessor = 65536,
    .warpSize = 32,
    .sharedMemPerBlock = 49152,
    .sharedMemPerMultiprocessor = 233472,
    .numSms = 132,
    .sharedMemPerBlockOptin = 232448,
    .reservedSharedMemPerBlock = 1024,
};

typedef struct workload {
    roof_device *device;
    int32_t threads[COUNT], registers[COUNT], shared[COUNT], answers[COUNT];
    int peer_answers[COUNT];
    bool failed;
} workload;

static void single(void *context) {
    workload *work = context;
    roof_launch launch = roof_launch_init();
    roof_occupancy_result result = roof_occupancy_result_init();
    bool failed = false;
    for (size_t i = 0; i < COUNT; i++) {
        launch.threads = work->threads[i];
        launch.registers = work->registers[i];
        launch.dynamic_shared = work->shared[i];
        failed |= roof_occupancy_compute(work->device, &launch, &result, NULL) != ROOF_OK;
        work->answers[i] = result.blocks_per_sm;
    }
    work->failed |= failed;
}

static void batch(void *context) {
    workload *work = context;
    const roof_launch common = roof_launch_init();
    roof_launch_batch arrays = roof_launch_batch_init();
    arrays.count = COUNT;
    arrays.threads = work->threads;
    arrays.registers = work->registers;
    arrays.dynamic_shared = work->shared;
    work->failed |=
        roof_occupancy_batch(work->device, &common, &arrays, work->answers, NULL) != ROOF_OK;
}

static oracle_launch peer_launch(const workload *work, size_t i) {
    roof_launch launch = roof_launch_init();
    launch.threads = work->threads[i];
    launch.registers = work->registers[i];
    launch.dynamic_shared = work->shared[i];
    return oracle_launch_of(&launch);
}

static INLINE_ALL void peer_blocks(void *context) {
    workload *work = context;
    bool failed = false;
    for (size_t i = 0; i < COUNT; i++) {
        const oracle_launch launch = peer_launch(work, i);
        cudaOccResult result = {0};
        failed |= cudaOccMaxActiveBlocksPerMultiprocessor(
                      &result, &H100, &launch.kernel, &launch.state, launch.threads,
                      launch.dynamic_shared) != CUDA_OCC_SUCCESS;
        work->peer_answers[i] = result.activeBlocksPerMultiprocessor;
    }
    work->failed |= failed;
}

static void best_size(void *context) {
    workload *work = context;
    roof_launch launch = roof_launch_init();
    bool failed = false;
    for (size_t i = 0; i < COUNT; i++) {
        launch.registers = work->registers[i];
        launch.dynamic_shared = work->shared[i];
        failed |= roof_occupancy_best_block_size(work->device, &launch, &work->answers[i], NULL) !=
                  ROOF_OK;
    }
    work->failed |= failed;
}

static INLINE_ALL void peer_best_size(void *context) {
    workload *work = context;
    bool failed = false;
    for (size_t i = 0; i < COUNT; i++) {
        const oracle_launch launch = peer_launch(work, i);
        int grid, threads = 0;
        failed |= cudaOccMaxPotentialOccupancyBlockSize(&grid, &threads, &H100, &launch.kernel,
                                                        &launch.state, NULL,
                                                        launch.dynamic_shared) != CUDA_OCC_SUCCESS;
        work->peer_answers[i] = threads;
    }
    work->failed |= failed;
}

static int32_t draw(uint32_t *seed, int32_t low, int32_t high) {
    *seed = *seed * 1664525 + 1013904223;
    return low + (int32_t)((*seed >> 8) % (uint32_t)(high - low + 1));
}

static void prepare(workload *work) {
    bench_check(roof_device_open("h100", &work->device, NULL) == ROOF_OK, "opening the H100");
    uint32_t seed = 1;
    for (size_t i = 0; i < COUNT; i++) {
        work->threads[i] = 32 * draw(&seed, 1, 32);
        work->registers[i] = draw(&seed, 16, 128);
        work->shared[i] = draw(&seed, 0, 96 * 1024);
    }
}

/* The sides take turns, so that a busy spell of the machine falls on both. */
static void race(const char *name, bench_work *ours, bench_work *peer, workload *work, int runs,
                 double least_ratio) {
    enum { TURNS = 50 };
    double our_ns = INFINITY, peer_ns = INFINITY;
    for (int turn = 0; turn < TURNS; turn++) {
        our_ns = fmin(our_ns, bench_time(ours, work, runs / TURNS));
        peer_ns = fmin(peer_ns, bench_time(peer, work, runs / TURNS));
    }
    bench_check(!work->failed, "every call succeeds");
    for (size_t i = 0; i < COUNT; i++)
        bench_check(work->answers[i] == work->peer_answers[i], name);
    bench_row(name, our_ns / COUNT, peer_ns / COUNT, least_ratio);
}
#endif

int main(void) {
#if HAVE_CUDA_ORACLE
    static workload work;
    prepare(&work);
    race("occupancy_single", single, peer_blocks, &work, RUNS, 1.2);
    race("occupancy_batch", batch, peer_blocks, &work, RUNS, 15);
    race("best_block_size", best_size, peer_best_size, &work, RUNS / 20, 25);
    roof_device_free(work.device);
#else
    static const char *const names[] = {"occupancy_single", "occupancy_batch", "best_block_size"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        bench_skip(names[i], "no recent cuda_occupancy.h under CUDA_HOME");
#endif
    return bench_status();
}

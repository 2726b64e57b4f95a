// Chains in which each step waits for the last, timed by the SM's own clock.
#include "probe.cuh"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

static const int LINE = 128, UNROLL = 128, STEPS = 8 * UNROLL;

// Each block leaves its cycles here.
static __device__ long long elapsed[1024];

static double cycles_per_step(int blocks) {
    std::vector<long long> cycles(blocks);
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyFromSymbol(cycles.data(), elapsed, blocks * sizeof(long long)));
    return std::accumulate(cycles.begin(), cycles.end(), 0.0) / blocks / STEPS;
}

// Only the last pass is timed; an earlier one warms the caches.
template <typename Step> static __device__ void time_chain(int passes, Step step) {
    for (int pass = 0; pass < passes; pass++) {
        long long start = clock64();
#pragma unroll 1
        for (int i = 0; i < STEPS / UNROLL; i++) {
#pragma unroll
            for (int j = 0; j < UNROLL; j++)
                step();
        }
        elapsed[blockIdx.x] = clock64() - start;
    }
}

// Links a power of two of lines into one scattered cycle, by a generator of full period.
static __global__ void link_lines(char *base, size_t lines) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < lines; i += gridDim.x * blockDim.x)
        *reinterpret_cast<char **>(base + i * LINE) =
            base + ((i * 1664525 + 1013904223) & (lines - 1)) * LINE;
}

template <bool THROUGH_L1>
static __global__ void chase(char *base, size_t lines, uint32_t seed, int passes, void *sink) {
    auto at = reinterpret_cast<unsigned long long>(
        base + (mix(seed + blockIdx.x + threadIdx.x * 0x1000000) % lines) * LINE);
    time_chain(passes, [&] {
        auto *next = reinterpret_cast<unsigned long long *>(at);
        at = THROUGH_L1 ? __ldca(next) : __ldcg(next);
    });
    keep(at, sink);
}

// Every block reads every line, which brings it into each partition of a split L2.
static __global__ void touch_lines(char *base, size_t lines, void *sink) {
    unsigned long long sum = 0;
    for (size_t i = threadIdx.x; i < lines; i += blockDim.x)
        sum += __ldcg(reinterpret_cast<unsigned long long *>(base + i * LINE));
    keep(sum, sink);
}

static void measure_loads(const Gpu &gpu) {
    char *base = gpu.buffer, *sink = gpu.buffer + 8;
    int blocks = std::min(gpu.sms, 1024);
    uint32_t seed = 0;
    size_t lines = 64;
    link_lines<<<1, 256>>>(base, lines);
    report("l1_latency", [&] {
        chase<true><<<1, 1>>>(base, lines, 0, 2, sink);
        return cycles_per_step(1);
    });
    lines = power_of_two(gpu.l2_size / 4 / LINE);
    link_lines<<<gpu.sms, 256>>>(base, lines);
    report("l2_latency", [&] {
        touch_lines<<<gpu.sms, 1024>>>(base, lines, sink);
        chase<false><<<blocks, 1>>>(base, lines, seed += 1024, 1, sink);
        return cycles_per_step(blocks);
    });
    lines = std::min(gpu.buffer_size / 2, size_t(1) << 30) / LINE;
    link_lines<<<gpu.sms, 256>>>(base, lines);
    report("dram_latency", [&] {
        evict_l2(gpu);
        chase<false><<<blocks, 1>>>(base, lines, seed += 1024, 1, sink);
        return cycles_per_step(blocks);
    });
    // The last of n answers comes about ln n spreads after the average one.
    report("dram_latency_spread", [&] {
        const int lanes = 4;
        evict_l2(gpu);
        chase<false><<<blocks, lanes>>>(base, lines, seed += 1024, 1, sink);
        return (cycles_per_step(blocks) - reported("dram_latency")) / std::log(lanes);
    });
}

enum class Chain { SHARED, FP32, FP64, INT32, SFU, SHUFFLE, BARRIER, FENCE, TENSOR };

template <Chain CHAIN> static __global__ void dependent(uint32_t one, void *sink) {
    __shared__ uint32_t cell;
    uint32_t word =
        CHAIN == Chain::SHARED ? uint32_t(__cvta_generic_to_shared(&cell)) : threadIdx.x;
    cell = word;
    __syncthreads();
    float x = float(threadIdx.x), sums[4] = {};
    double y = threadIdx.x;
    time_chain(2, [&] {
        if constexpr (CHAIN == Chain::SHARED)
            asm volatile("ld.shared.u32 %0, [%0];" : "+r"(word)::"memory");
        else if constexpr (CHAIN == Chain::FP32)
            asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(x));
        else if constexpr (CHAIN == Chain::FP64)
            asm volatile("fma.rn.f64 %0, %0, %0, %0;" : "+d"(y));
        else if constexpr (CHAIN == Chain::INT32)
            asm volatile("mad.lo.u32 %0, %0, %0, %1;" : "+r"(word) : "r"(one));
        else if constexpr (CHAIN == Chain::SFU)
            asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
        else if constexpr (CHAIN == Chain::SHUFFLE)
            word = __shfl_xor_sync(~0U, word, int(one));
        else if constexpr (CHAIN == Chain::BARRIER)
            __syncthreads();
        else if constexpr (CHAIN == Chain::FENCE)
            asm volatile("st.global.u32 [%0], %1; fence.acq_rel.gpu;" ::"l"(sink), "r"(one));
        else
            mma_sync(sums, {one, one + 1, one + 2, one + 3, one + 4, one + 5});
    });
    keep(x + float(y) + float(word) + sums[0] + sums[1] + sums[2] + sums[3], sink);
}

template <Chain CHAIN> static void measure_chain(const Gpu &gpu, const char *quantity) {
    report(quantity, [&] {
        dependent<CHAIN><<<1, CHAIN == Chain::BARRIER ? 256 : 32>>>(1, gpu.buffer);
        return cycles_per_step(1);
    });
}

// A loop that is little more than its test and its branch.
static __global__ void branch(int trips, void *sink) {
    float x = float(threadIdx.x);
    long long start = clock64();
#pragma unroll 1
    for (int i = 0; i < trips; i++)
        asm volatile("fma.rn.f32 %0, %0, %0, %0;" : "+f"(x));
    elapsed[0] = clock64() - start;
    keep(x, sink);
}

void measure_latencies(const Gpu &gpu) {
    measure_loads(gpu);
    measure_chain<Chain::SHARED>(gpu, "shared_latency");
    measure_chain<Chain::FP32>(gpu, "fp32_latency");
    measure_chain<Chain::FP64>(gpu, "fp64_latency");
    measure_chain<Chain::INT32>(gpu, "int32_latency");
    measure_chain<Chain::SFU>(gpu, "sfu_latency");
    measure_chain<Chain::SHUFFLE>(gpu, "shuffle_latency");
    measure_chain<Chain::BARRIER>(gpu, "barrier_latency");
    measure_chain<Chain::FENCE>(gpu, "fence_latency");
    report("branch_latency", [&] {
        branch<<<1, 32>>>(STEPS, gpu.buffer);
        return cycles_per_step(1) - 2 * reported("int32_latency");
    });
    if (gpu.properties.major >= 8)
        measure_chain<Chain::TENSOR>(gpu, "tensor_latency");
}

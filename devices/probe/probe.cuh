// What the probe's measurements share. Each prints rows of quantity,value,seconds, where the
// quantity is a key of libroof/device/ceilings.h.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <functional>

#define CHECK(call) check((call), #call)
void check(cudaError_t status, const char *call);

struct Gpu {
    cudaDeviceProp properties;
    int sms;
    double clock; // Hz; times become cycles at this clock, as the models turn them back
    size_t l2_size;
    char *buffer; // scratch memory
    size_t buffer_size;
};

using Work = std::function<void()>;

// Seconds between events around `work`, which is queued before the GPU reaches it.
double gpu_time(const Work &work);
// The same with nothing of use in L2.
double cold_time(const Gpu &gpu, const Work &work);
// Seconds by the host's clock until `work` has ended on the GPU.
double wall_time(const Work &work);

// The median of `count` readings, after one to warm up.
double median_of(int count, const std::function<double()> &reading);

// Prints several readings of a quantity, in bytes, seconds, FLOPs or cycles.
void report(const char *quantity, const std::function<double()> &reading);
// Prints a timing of so many bytes. Calibration fits a line to those of several sizes.
void report_timing(const char *quantity, double bytes, double seconds);
// What was reported for a quantity: the median reading, or the rate of the last timing.
double reported(const char *quantity);

// Overwrites the buffer with random bits, since zeros take less power and can run faster.
void scramble(const Gpu &gpu);
void evict_l2(const Gpu &gpu);

// The greatest power of two that is at most `limit`.
size_t power_of_two(size_t limit);

__host__ __device__ inline uint32_t mix(uint32_t x) {
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x ^ (x >> 16);
}

// Makes the compiler compute `value`, at the cost of a store that is all but never done.
template <typename T> __device__ void keep(T value, void *somewhere) {
    if (value == T(1234567))
        *static_cast<T *>(somewhere) = value;
}

// A warp's 16 x 8 x 16 FP16 product, of four registers of A and two of B. From Ampere on.
const double MMA_FLOPS = 2 * 16 * 8 * 16;
__device__ inline void mma_sync(float (&sums)[4], const uint32_t (&halves)[6]) {
#if __CUDA_ARCH__ >= 800
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
                 "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                 : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
                 : "r"(halves[0]), "r"(halves[1]), "r"(halves[2]), "r"(halves[3]), "r"(halves[4]),
                   "r"(halves[5]));
#endif
}

// In the order that they run. A later one may use what an earlier one reported.
void measure_launches(const Gpu &gpu);
void measure_latencies(const Gpu &gpu);
void measure_dram(const Gpu &gpu);
void measure_caches(const Gpu &gpu);
void measure_arithmetic(const Gpu &gpu);
void measure_pipelines(const Gpu &gpu);
void measure_gemm(const Gpu &gpu);
void measure_link(const Gpu &gpu);
void measure_calls(const Gpu &gpu); // last, as it resets the device

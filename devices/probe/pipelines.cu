// Hopper's asynchronous units: bulk copies, mbarriers and wgmma.
#include "probe.cuh"

#include <cuda.h>

static const int TRIPS = 512, ROW_BYTES = 64, WINDOW = 32 << 10;
static __device__ long long elapsed;

static double cycles_per_trip() {
    long long cycles = 0;
    CHECK(cudaGetLastError());
    CHECK(cudaMemcpyFromSymbol(&cycles, elapsed, sizeof cycles));
    return double(cycles) / TRIPS;
}

enum class Copy { NONE, BULK, TENSOR };

// One thread starts `copies` of `bytes` each, which hit L2, and waits for them on an mbarrier.
template <Copy COPY>
static __global__ void copy_and_wait(const __grid_constant__ CUtensorMap map, const char *data,
                                     uint32_t bytes, int copies) {
#if __CUDA_ARCH__ >= 900
    __shared__ alignas(1024) char window[WINDOW];
    __shared__ uint64_t cell;
    auto barrier = uint32_t(__cvta_generic_to_shared(&cell));
    auto to = uint32_t(__cvta_generic_to_shared(window));
    asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier));
    for (int pass = 0; pass < 2; pass++) {
        long long start = clock64();
#pragma unroll 1
        for (int trip = 0; trip < TRIPS; trip++) {
            asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier),
                         "r"(bytes * copies));
            for (int i = 0; COPY == Copy::TENSOR && i < copies; i++)
                asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx"
                             "::bytes [%0], [%1, {%2, %3}], [%4];" ::"r"(to),
                             "l"(&map), "r"(trip % 32 * 128), "r"(i * 256), "r"(barrier));
            if (COPY == Copy::BULK)
                asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes "
                             "[%0], [%1], %2, [%3];" ::"r"(to),
                             "l"(data + trip * 4224), "r"(bytes), "r"(barrier));
            asm volatile("{ .reg .pred p; again: mbarrier.try_wait.parity.shared.b64 p, [%0], %1;"
                         "@!p bra again; }" ::"r"(barrier),
                         "r"(trip % 2));
        }
        elapsed = clock64() - start;
    }
#endif
}

// Boxes of 256 rows of a matrix of bytes.
static CUtensorMap map_of(const Gpu &gpu) {
    void *encode = nullptr;
    CHECK(cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &encode, 12000, 0));
    const cuuint64_t sizes[] = {4096, 4096}, strides[] = {4096};
    const cuuint32_t box[] = {ROW_BYTES, 256}, steps[] = {1, 1};
    CUtensorMap map = {};
    reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(encode)(
        &map, CU_TENSOR_MAP_DATA_TYPE_UINT8, 2, gpu.buffer, sizes, strides, box, steps,
        CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_64B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
        CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    return map;
}

template <Copy COPY> static double copy_cycles(const Gpu &gpu, uint32_t bytes, int copies) {
    copy_and_wait<COPY><<<1, 1>>>(map_of(gpu), gpu.buffer, bytes, copies);
    return cycles_per_trip();
}

#define SUMS8(i) \
    "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3]), "+f"(sums[i + 4]), \
        "+f"(sums[i + 5]), "+f"(sums[i + 6]), "+f"(sums[i + 7])

// Groups of CHAIN 64 x 64 x 16 BF16 products of random numbers, with A in registers.
template <int CHAIN> static __global__ void multiply(int trips, void *sink) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    __shared__ alignas(1024) uint32_t tile[2048];
    auto random = [](uint32_t key) { return (mix(key) & 0x80FF80FF) | 0x3F003F00; };
    for (int i = threadIdx.x; i < 2048; i += blockDim.x)
        tile[i] = random(i);
    __syncthreads();
    uint64_t b = __cvta_generic_to_shared(tile) >> 4 | 64ULL << 32 | 1ULL << 62;
    uint32_t a[4];
    for (int i = 0; i < 4; i++)
        a[i] = random(threadIdx.x * 4 + i + 9999);
    float sums[32] = {}, total = 0;
    long long start = clock64();
#pragma unroll 1
    for (int trip = 0; trip < trips; trip++) {
        asm volatile("wgmma.fence.sync.aligned;");
#pragma unroll
        for (int i = 0; i < CHAIN; i++)
            asm volatile("wgmma.mma_async.sync.aligned.m64n64k16.f32.bf16.bf16 {%0,%1,%2,%3,%4,%5,"
                         "%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,%22,%23,%24,"
                         "%25,%26,%27,%28,%29,%30,%31}, {%32,%33,%34,%35}, %36, 1, 1, 1, 0;"
                         : SUMS8(0), SUMS8(8), SUMS8(16), SUMS8(24)
                         : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "l"(b + i % 4 * 2));
        asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                     : SUMS8(0), SUMS8(8), SUMS8(16), SUMS8(24));
    }
    elapsed = clock64() - start;
    for (float sum : sums)
        total += sum;
    keep(total, sink);
#else
    elapsed = 0;
#endif
}

template <int CHAIN> static double product_cycles(const Gpu &gpu) {
    multiply<CHAIN><<<1, 128>>>(TRIPS, gpu.buffer);
    return cycles_per_trip();
}

// It needs a build for sm_90a.
static void measure_wgmma(const Gpu &gpu) {
    if (product_cycles<1>(gpu) == 0)
        return;
    report("wgmma_latency", [&] {
        double four = product_cycles<4>(gpu);
        return four - (product_cycles<8>(gpu) - four);
    });
    const int blocks = gpu.sms * 4, trips = 256, chain = 16;
    report("wgmma_flops", [&] {
        auto work = [&] { multiply<chain><<<blocks, 128>>>(trips, gpu.buffer); };
        return 2.0 * 64 * 64 * 16 * chain * trips * blocks /
               (gpu_time(work) - reported("launch_cost"));
    });
}

void measure_pipelines(const Gpu &gpu) {
    if (gpu.properties.major < 9)
        return;
    report("mbarrier_latency", [&] { return copy_cycles<Copy::NONE>(gpu, 0, 0); });
    report("bulk_copy_latency",
           [&] { return copy_cycles<Copy::BULK>(gpu, 128, 1) - reported("mbarrier_latency"); });
    report("tensor_row_interval", [&] {
        const uint32_t box = ROW_BYTES * 256;
        return (copy_cycles<Copy::TENSOR>(gpu, box, 8) - copy_cycles<Copy::TENSOR>(gpu, box, 4)) /
               (4 * 256);
    });
    report("tensor_copy_latency", [&] {
        return copy_cycles<Copy::TENSOR>(gpu, ROW_BYTES * 256, 1) -
               256 * reported("tensor_row_interval") - reported("mbarrier_latency");
    });
    measure_wgmma(gpu);
}

// The rates of L2, L1, shared memory and atomics, on data that fits.
#include "probe.cuh"

#include <algorithm>

static const int THREADS = 256, ITEMS = 8;

enum class Access { READ, WRITE, SCATTERED_READ, SCATTERED_WRITE, ATOMIC };

// The bytes from one lane's address to the next.
__host__ __device__ constexpr size_t lane_stride(Access access) {
    return access == Access::READ || access == Access::WRITE ? 16
           : access == Access::ATOMIC                        ? 4
                                                             : 128;
}

// Blocks take the chunks of the working set in turn, so in time each SM meets all of them.
template <Access ACCESS> static __global__ void through_l2(char *data, uint32_t chunks) {
    size_t first = size_t(blockIdx.x % chunks) * THREADS * ITEMS + threadIdx.x;
    uint32_t sum = 0, noise = mix(blockIdx.x * THREADS + threadIdx.x);
    for (int item = 0; item < ITEMS; item++) {
        void *at = data + (first + item * THREADS) * lane_stride(ACCESS);
        if constexpr (ACCESS == Access::READ) {
            uint4 v = __ldcg(static_cast<uint4 *>(at));
            sum += v.x ^ v.y ^ v.z ^ v.w;
        } else if constexpr (ACCESS == Access::WRITE) {
            __stcg(static_cast<uint4 *>(at), uint4{noise, ~noise, noise * 3, noise * 5});
        } else if constexpr (ACCESS == Access::SCATTERED_READ) {
            sum += __ldcg(static_cast<uint32_t *>(at));
        } else if constexpr (ACCESS == Access::SCATTERED_WRITE) {
            __stcg(static_cast<uint32_t *>(at), noise);
        } else {
            atomicAdd(static_cast<uint32_t *>(at), noise);
        }
    }
    keep(sum, data);
}

// A scattered access counts as the 32-byte sector that it occupies.
template <Access ACCESS> static double l2_bandwidth(const Gpu &gpu, size_t working_set) {
    const size_t stride = lane_stride(ACCESS), bytes = std::min(stride, size_t(32));
    auto chunks = uint32_t(std::max(working_set / (THREADS * ITEMS * stride), size_t(1)));
    int blocks = gpu.sms * 1024;
    double time = gpu_time([&] { through_l2<ACCESS><<<blocks, THREADS>>>(gpu.buffer, chunks); });
    return double(blocks) * THREADS * ITEMS * bytes / time;
}

template <Access ACCESS> static void measure_l2(const Gpu &gpu, const char *quantity) {
    report(quantity, [&] { return l2_bandwidth<ACCESS>(gpu, gpu.l2_size / 4); });
}

// The working set at which reading has fallen halfway from L2's rate to DRAM's.
static double usable_l2(const Gpu &gpu) {
    double halfway = (reported("l2_bandwidth") + reported("dram_read_bandwidth")) / 2;
    size_t fits = gpu.l2_size / 4, spills = gpu.l2_size * 3 / 2;
    while (spills - fits > gpu.l2_size / 200) {
        size_t size = (fits + spills) / 2;
        double rate = median_of(1, [&] { return l2_bandwidth<Access::READ>(gpu, size); });
        (rate > halfway ? fits : spills) = size;
    }
    return double(fits);
}

// With LOADS in flight for each thread. `count` is a power of two.
template <int LOADS>
static __global__ void reread(const uint4 *data, uint32_t count, uint32_t apart, int trips,
                              void *sink) {
    uint32_t sum = 0, at = blockIdx.x * apart + threadIdx.x;
#pragma unroll 1
    for (int trip = 0; trip < trips; trip++) {
        uint4 v[LOADS];
        for (int item = 0; item < LOADS; item++, at += blockDim.x)
            v[item] = __ldcg(data + (at & (count - 1)));
        for (int item = 0; item < LOADS; item++)
            sum += v[item].x ^ v[item].y ^ v[item].z ^ v[item].w;
    }
    keep(sum, sink);
}

static __global__ void rewrite(uint4 *data, size_t count, int passes) {
    for (uint32_t pass = 0; pass < passes; pass++)
        for (size_t i = threadIdx.x; i < count; i += blockDim.x)
            __stcg(data + i, uint4{pass, pass, pass, pass});
}

// As for DRAM: a queue at load u adds a delay of D x u / (1 - u), and this gives D.
static void measure_l2_queue(const Gpu &gpu) {
    const int threads = 512, trips = 2048;
    auto *data = reinterpret_cast<uint4 *>(gpu.buffer);
    auto count = uint32_t(power_of_two(gpu.l2_size / 2) / sizeof(uint4));
    auto time = [&](int blocks) {
        return gpu_time([&] { reread<1><<<blocks, threads>>>(data, count, 8192, trips, data); });
    };
    report("l2_queue_delay", [&] {
        double loaded = time(gpu.sms), alone = time(1);
        double load =
            double(gpu.sms) * threads * trips * sizeof(uint4) / loaded / reported("l2_bandwidth");
        return (loaded - alone) * gpu.clock / trips * (1 - load) / load;
    });
}

// One SM at work, stated as if all of them could do the same.
static void measure_port(const Gpu &gpu) {
    const size_t count = 1 << 16, passes = 32;
    auto *data = reinterpret_cast<uint4 *>(gpu.buffer);
    double bytes = double(gpu.sms) * count * sizeof(uint4) * passes;
    report("sm_read_bandwidth", [&] {
        const int trips = count * passes / 1024 / ITEMS;
        return bytes / gpu_time([&] { reread<ITEMS><<<1, 1024>>>(data, count, 0, trips, data); });
    });
    report("sm_write_bandwidth",
           [&] { return bytes / gpu_time([&] { rewrite<<<1, 1024>>>(data, count, passes); }); });
}

static const int TILE = 1024, TRIPS = 4096;

// `mask` is TILE - 1, but the compiler must not know, or it would keep the loads in registers.
template <bool SHARED> static __global__ void within_sm(uint4 *data, uint32_t mask) {
    __shared__ uint4 tile[SHARED ? TILE : 1];
    for (int i = threadIdx.x; SHARED && i < TILE; i += THREADS)
        tile[i] = data[i];
    __syncthreads();
    uint32_t sum = 0;
#pragma unroll 8
    for (uint32_t trip = 0; trip < TRIPS; trip++) {
        uint32_t i = (threadIdx.x + trip * THREADS) & mask;
        uint4 v = SHARED ? tile[i] : __ldca(data + i);
        sum += v.x ^ v.y ^ v.z ^ v.w;
    }
    keep(sum, data);
}

template <bool SHARED> static void measure_sm(const Gpu &gpu, const char *quantity) {
    int blocks = gpu.sms * 24;
    auto *data = reinterpret_cast<uint4 *>(gpu.buffer);
    report(quantity, [&] {
        double time = gpu_time([&] { within_sm<SHARED><<<blocks, THREADS>>>(data, TILE - 1); });
        return double(blocks) * THREADS * TRIPS * sizeof(uint4) / time;
    });
}

// All blocks read the same lines in the same order, as those of a matrix product's row do.
static void measure_reads_in_step(const Gpu &gpu) {
    auto count = uint32_t(power_of_two(gpu.l2_size / 2) / sizeof(uint4));
    const int blocks = gpu.sms * 4, trips = 64;
    auto *data = reinterpret_cast<uint4 *>(gpu.buffer);
    report("l2_broadcast_bandwidth", [&] {
        double time =
            gpu_time([&] { reread<ITEMS><<<blocks, THREADS>>>(data, count, 0, trips, data); });
        return double(blocks) * THREADS * ITEMS * trips * sizeof(uint4) / time;
    });
}

// One lane of each warp, since the compiler may merge a whole warp's adds.
static __global__ void add_to_one(float *total, int adds) {
    for (int i = 0; threadIdx.x % 32 == 0 && i < adds; i++)
        atomicAdd(total, 1.0F);
}

// Whole warps add to each line of 4 KiB in turn.
static __global__ void add_to_page(float *totals, int adds) {
    for (int i = 0; i < adds; i++)
        atomicAdd(totals + i % 32 * 32 + threadIdx.x % 32, 1.0F);
}

// `mask` is 0, but the compiler must not know, or it would merge the warp's adds.
static __global__ void count_in_one(uint32_t *counts, uint32_t mask) {
    atomicAdd(counts + (threadIdx.x & mask), threadIdx.x);
}

static __global__ void add_in_shared(uint32_t *sink, uint32_t mask) {
    __shared__ uint32_t counts[TILE];
    counts[threadIdx.x] = 0;
    __syncthreads();
#pragma unroll 8
    for (uint32_t trip = 0; trip < TRIPS; trip++)
        atomicAdd(&counts[(threadIdx.x + trip * 32) & mask], trip);
    __syncthreads();
    keep(counts[threadIdx.x], sink);
}

static void measure_atomics(const Gpu &gpu) {
    const int blocks_per_sm = 24, adds = 64, warps = THREADS / 32;
    int blocks = gpu.sms * blocks_per_sm;
    report("atomic_interval", [&] {
        auto *total = reinterpret_cast<float *>(gpu.buffer);
        double time = gpu_time([&] { add_to_one<<<blocks, THREADS>>>(total, adds); });
        return time * gpu.clock / (double(blocks) * warps * adds);
    });
    report("atomic_page_interval", [&] {
        auto *totals = reinterpret_cast<float *>(gpu.buffer);
        double time = gpu_time([&] { add_to_page<<<blocks, THREADS>>>(totals, adds); });
        return time * gpu.clock / (double(blocks) * warps * adds);
    });
    report("integer_atomic_interval", [&] {
        auto *counts = reinterpret_cast<uint32_t *>(gpu.buffer);
        double time = gpu_time([&] { count_in_one<<<blocks, THREADS>>>(counts, 0); });
        return time * gpu.clock / (double(blocks) * THREADS);
    });
    report("shared_atomic_interval", [&] {
        auto *sink = reinterpret_cast<uint32_t *>(gpu.buffer);
        double time = gpu_time([&] { add_in_shared<<<blocks, THREADS>>>(sink, THREADS - 1); });
        return time * gpu.clock / (double(blocks_per_sm) * warps * TRIPS);
    });
}

void measure_caches(const Gpu &gpu) {
    measure_l2<Access::READ>(gpu, "l2_bandwidth");
    report("l2_usable_size", [&] { return usable_l2(gpu); });
    measure_l2_queue(gpu);
    measure_port(gpu);
    measure_l2<Access::WRITE>(gpu, "l2_write_bandwidth");
    measure_l2<Access::SCATTERED_READ>(gpu, "l2_scattered_read_bandwidth");
    measure_l2<Access::SCATTERED_WRITE>(gpu, "l2_scattered_write_bandwidth");
    measure_l2<Access::ATOMIC>(gpu, "atomic_bandwidth");
    measure_sm<false>(gpu, "l1_bandwidth");
    measure_sm<true>(gpu, "shared_bandwidth");
    measure_reads_in_step(gpu);
    measure_atomics(gpu);
}

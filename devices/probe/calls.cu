// What CUDA's calls cost the host, for dry-run.
#include "probe.cuh"

#include <chrono>
#include <cstring>
#include <utility>

static const size_t BYTES = size_t(64) << 20;

static double host_time(const Work &work) {
    auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Each instance is loaded on its own, when it is first launched.
template <int> static __global__ void empty() {
}

template <int... numbers> static void measure_loading(std::integer_sequence<int, numbers...>) {
    void (*kernels[])() = {empty<numbers + 1>...};
    size_t next = 0;
    report("kernel_load_time", [&] {
        auto launch = [kernel = kernels[next++ % sizeof...(numbers)]] { kernel<<<1, 32>>>(); };
        double first = wall_time(launch);
        return first - wall_time(launch);
    });
}

static __global__ void touch(uint32_t *words) {
    words[size_t(blockIdx.x) * blockDim.x + threadIdx.x]++;
}

static void measure_allocation() {
    void *memory = nullptr;
    auto allocate = [&] { CHECK(cudaMalloc(&memory, BYTES)); };
    auto release = [&] { CHECK(cudaFree(memory)); };
    report("allocation_time", [&] {
        double time = host_time(allocate);
        release();
        return time;
    });
    report("free_time", [&] {
        allocate();
        return host_time(release);
    });
    report("pinning_bandwidth", [&] {
        double time = host_time([&] { CHECK(cudaMallocHost(&memory, BYTES)); });
        CHECK(cudaFreeHost(memory));
        return BYTES / time;
    });
}

static void measure_page_faults() {
    report("page_fault_bandwidth", [] {
        uint32_t *words = nullptr;
        CHECK(cudaMallocManaged(&words, BYTES));
        std::memset(words, 1, BYTES);
        double time = wall_time([&] { touch<<<BYTES / sizeof *words / 256, 256>>>(words); });
        CHECK(cudaFree(words));
        return BYTES / time;
    });
}

void measure_calls(const Gpu &gpu) {
    const int launches = 50; // few enough to be queued before the first starts
    auto launch = [] { empty<0><<<1, 32>>>(); };
    report("launch_round_trip", [&] { return median_of(101, [&] { return wall_time(launch); }); });
    report("queued_launch_interval", [&] {
        auto launch_all = [&] {
            for (int i = 0; i < launches; i++)
                launch();
        };
        return gpu_time(launch_all) / launches;
    });
    measure_loading(std::make_integer_sequence<int, 8>());
    measure_allocation();
    if (gpu.properties.concurrentManagedAccess)
        measure_page_faults();
    report("context_time", [] {
        CHECK(cudaDeviceReset());
        return host_time([] { CHECK(cudaFree(nullptr)); });
    });
    report("module_load_time", [&] {
        CHECK(cudaDeviceReset());
        CHECK(cudaFree(nullptr));
        double first = wall_time(launch);
        return first - wall_time(launch);
    });
}

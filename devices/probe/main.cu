// roofprobe measures what a GPU achieves, for `roofcalc calibrate`.
#include "probe.cuh"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

static const int READINGS = 7;
static std::map<std::string, double> results;

void check(cudaError_t status, const char *call) {
    if (status == cudaSuccess)
        return;
    std::fprintf(stderr, "roofprobe: %s: %s\n", call, cudaGetErrorString(status));
    std::exit(2);
}

static __global__ void wait_cycles(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {
    }
}

static double time_after(const Work &preparation, const Work &work) {
    cudaEvent_t start, stop;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&stop));
    wait_cycles<<<1, 1>>>(500000); // so that the host's part of a launch is not timed
    preparation();
    CHECK(cudaEventRecord(start));
    work();
    CHECK(cudaGetLastError());
    CHECK(cudaEventRecord(stop));
    CHECK(cudaEventSynchronize(stop));
    float milliseconds = 0;
    CHECK(cudaEventElapsedTime(&milliseconds, start, stop));
    CHECK(cudaEventDestroy(start));
    CHECK(cudaEventDestroy(stop));
    return milliseconds * 1e-3;
}

double gpu_time(const Work &work) {
    return time_after([] {}, work);
}

double cold_time(const Gpu &gpu, const Work &work) {
    return time_after([&] { evict_l2(gpu); }, work);
}

double wall_time(const Work &work) {
    auto start = std::chrono::steady_clock::now();
    work();
    CHECK(cudaDeviceSynchronize());
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median_of(int count, const std::function<double()> &reading) {
    reading();
    std::vector<double> values(count);
    std::generate(values.begin(), values.end(), reading);
    std::nth_element(values.begin(), values.begin() + count / 2, values.end());
    return values[count / 2];
}

void report(const char *quantity, const std::function<double()> &reading) {
    bool warm = false;
    results[quantity] = median_of(READINGS, [&] {
        double value = reading();
        if (warm && value > 0)
            std::printf("%s,%.5g,\n", quantity, value);
        warm = true;
        return value;
    });
}

void report_timing(const char *quantity, double bytes, double seconds) {
    std::printf("%s,%.0f,%.5g\n", quantity, bytes, seconds);
    results[quantity] = bytes / seconds;
}

double reported(const char *quantity) {
    return results.at(quantity);
}

size_t power_of_two(size_t limit) {
    size_t power = 1;
    while (power * 2 <= limit)
        power *= 2;
    return power;
}

static __global__ void fill(uint32_t *words, size_t count) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        words[i] = mix(uint32_t(i) + 1);
}

void scramble(const Gpu &gpu) {
    fill<<<gpu.sms * 8, 256>>>(reinterpret_cast<uint32_t *>(gpu.buffer), gpu.buffer_size / 4);
    CHECK(cudaGetLastError());
}

static __global__ void sweep(uint4 *data, size_t count) {
    uint32_t sum = 0;
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        uint4 value = data[i];
        sum += value.x ^ value.y ^ value.z ^ value.w;
    }
    keep(sum, data);
}

// Reads the buffer's end, which leaves no dirty lines for the next kernel to write back.
void evict_l2(const Gpu &gpu) {
    size_t bytes = std::min(4 * gpu.l2_size, gpu.buffer_size / 2);
    sweep<<<gpu.sms * 8, 256>>>(reinterpret_cast<uint4 *>(gpu.buffer + gpu.buffer_size - bytes),
                                bytes / sizeof(uint4));
}

static int attribute(cudaDeviceAttr which) {
    int value = 0;
    CHECK(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

static Gpu open_gpu() {
    Gpu gpu;
    CHECK(cudaGetDeviceProperties(&gpu.properties, 0));
    gpu.sms = gpu.properties.multiProcessorCount;
    gpu.clock = attribute(cudaDevAttrClockRate) * 1e3;
    gpu.l2_size = gpu.properties.l2CacheSize;
    size_t free = 0, total = 0;
    CHECK(cudaMemGetInfo(&free, &total));
    gpu.buffer_size = power_of_two(std::min(free / 2, size_t(4) << 30));
    if (gpu.buffer_size < std::max(8 * gpu.l2_size, size_t(256) << 20)) {
        std::fprintf(stderr, "roofprobe: only %zu MiB are free; stop what else uses the GPU\n",
                     free >> 20);
        std::exit(2);
    }
    CHECK(cudaMalloc(&gpu.buffer, gpu.buffer_size));
    return gpu;
}

static void describe(const Gpu &gpu) {
    const cudaDeviceProp &p = gpu.properties;
    std::printf("quantity,value,seconds\nroofprobe,1,\nname,\"%s\",\n", p.name);
    std::printf("compute_capability,%d.%d,\nsms,%d,\n", p.major, p.minor, gpu.sms);
    std::printf("clock,%.0f,\nmemory_clock,%.0f,\n", gpu.clock,
                attribute(cudaDevAttrMemoryClockRate) * 1e3);
    std::printf("memory_bus_bits,%d,\nmemory_size,%zu,\n", p.memoryBusWidth, p.totalGlobalMem);
    std::printf("l2_size,%zu,\nintegrated,%d,\n", gpu.l2_size, p.integrated);
}

int main(int argc, char **) {
    if (argc > 1) {
        std::fprintf(stderr, "usage: roofprobe > probe.csv\n"
                             "Measures the first GPU; CUDA_VISIBLE_DEVICES picks another.\n"
                             "Then: roofcalc calibrate probe.csv --save my-gpu.yaml\n");
        return 2;
    }
    Gpu gpu = open_gpu();
    describe(gpu);
    for (auto measure :
         {measure_launches, measure_latencies, measure_dram, measure_caches, measure_arithmetic,
          measure_pipelines, measure_gemm, measure_link, measure_calls}) {
        scramble(gpu);
        measure(gpu);
    }
    if (std::fflush(stdout) != 0 || std::ferror(stdout)) {
        std::perror("roofprobe: cannot write the output");
        return 2;
    }
    return 0;
}

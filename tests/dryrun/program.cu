// Uses CUDA as programs do, one scenario a run, for tests/test_dry_run.py.
#include <cuda.h>

#include <chrono>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

const int N = 1 << 22;

__global__ void scale(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] *= 2;
}

__global__ void gather(float *out, const float *in, const int *index) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[index[i]];
}

__global__ void spread(float *x) {
    x[(blockIdx.x * blockDim.x + threadIdx.x) * 64] *= 2;
}

__constant__ int trips;
__managed__ int counter, table[50000] = {5, 7}; // more than one message holds

__global__ void repeat(float *x) {
    for (int i = 0; i < trips; i++)
        x[threadIdx.x] = x[threadIdx.x] * x[threadIdx.x] + 1;
}

struct Rows {
    char tag;
    float **rows;
    double factor;
    int count;
};

__global__ void follow(Rows r, const __grid_constant__ CUtensorMap map, const void **seen) {
    r.rows[blockIdx.x % r.count][threadIdx.x] *= r.factor + r.tag;
    *seen = &map;
}

__global__ void resample(cudaTextureObject_t image, cudaSurfaceObject_t copy, int side) {
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    float value = tex2D<float4>(image, (x + 0.5f) / side, (y + 0.5f) / side).x;
    if (value != value)
        printf("%d, %d is not a number\n", x, y);
    surf2Dwrite(make_float4(value, 0, 0, 0), copy, 16 * x, y);
}

__device__ int rounds = 20000;

__global__ void square(float *x) {
    float value = *x;
    for (int i = 0; i < rounds; i++)
        value *= value;
    *x = value;
}

template <int> __global__ void chain(float *x, int n) {
    float value = *x;
    for (int i = 0; i < n; i++)
        value *= value;
    *x = value;
}

template <typename T> static T *on_device(const std::vector<T> &values) {
    T *device;
    cudaMalloc(&device, values.size() * sizeof(T));
    cudaMemcpy(device, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice);
    return device;
}

static float *floats(size_t count) {
    float *device;
    cudaMalloc(&device, count * sizeof(float));
    return device;
}

static void say(const char *key, double value) {
    std::printf("%s=%.9g\n", key, value);
}

__global__ void hold() {
}

// Keeps the stream busy for far longer than the run's timeout, so that what follows is all queued
// before it starts, however slow the host is.
static void hold_up(cudaStream_t stream = 0) {
    hold<<<dim3(1 << 30, 4096), 1, 0, stream>>>();
}

template <typename Work>
static void time_by_events(const char *key, cudaStream_t stream, Work work) {
    cudaEvent_t start, stop;
    float milliseconds = 0;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    hold_up(stream);
    cudaEventRecord(start, stream);
    work();
    cudaEventRecord(stop, stream);
    cudaEventSynchronize(stop);
    cudaEventElapsedTime(&milliseconds, start, stop);
    say(key, milliseconds / 1e3);
}

static void properties() {
    cudaDeviceProp p;
    cudaFuncAttributes attributes;
    int blocks, least_grid, block;
    cudaGetDeviceProperties(&p, 0);
    cudaFuncGetAttributes(&attributes, scale);
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, scale, 256, 0);
    cudaOccupancyMaxPotentialBlockSize(&least_grid, &block, scale);
    say("sms", p.multiProcessorCount);
    say("major", p.major);
    say("l2", p.l2CacheSize);
    say("opt_in", p.sharedMemPerBlockOptin);
    say("blocks_per_sm", p.maxBlocksPerMultiProcessor);
    say("clusters", p.clusterLaunch);
    say("registers", attributes.numRegs);
    say("blocks", blocks);
    say("block", block);
    scale<<<least_grid, block>>>(floats(N), N);
}

static void timers() {
    float *x = floats(16 * N);
    scale<<<1, 1>>>(x, 1);
    auto start = std::chrono::steady_clock::now();
    time_by_events("events", 0, [&] {
        for (int i = 0; i < 100; i++)
            scale<<<16 * N / 256, 256>>>(x, 16 * N);
    });
    say("chrono", std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

static void indices(int stride) {
    std::vector<int> index(N);
    for (size_t i = 0; i < N; i++)
        index[i] = i * stride % N;
    gather<<<N / 256, 256>>>(floats(N), floats(N), on_device(index));
}

// One kernel takes nearly all the time, and wastes most of it.
static void strided() {
    float *x = floats(size_t(64) * N);
    spread<<<dim3(N / 256, 65535, 256), 256>>>(x);
}

static void managed(bool prefetch) {
    float *x;
    const size_t count = size_t(1) << 30;
    cudaMallocManaged(&x, count * sizeof *x);
#if CUDART_VERSION >= 13000
    if (prefetch)
        cudaMemPrefetchAsync(x, count * sizeof *x, {cudaMemLocationTypeDevice, 0}, 0);
#else
    if (prefetch)
        cudaMemPrefetchAsync(x, count * sizeof *x, 0);
#endif
    scale<<<count / 256, 256>>>(x, count);
}

static void symbols() {
    float *x = floats(32);
    int back = 0;
    repeat<<<1, 32>>>(x);
    for (int count : {10000, 40000}) {
        cudaMemcpyToSymbol(trips, &count, sizeof count);
        time_by_events(count == 10000 ? "short" : "long", 0, [&] { repeat<<<1, 32>>>(x); });
    }
    cudaMemcpyFromSymbol(&back, trips, sizeof back);
    counter = back;
    say("back", counter);
}

static void structs() {
    CUtensorMap map;
    cuuint64_t sizes[] = {64, 128}, strides[] = {256};
    cuuint32_t box[] = {32, 8}, steps[] = {1, 1};
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, floats(64 * 128), sizes,
                           strides, box, steps, {}, {}, {}, {});
    Rows rows = {1, on_device<float *>({floats(32), floats(16)}), 0.5, 2};
    follow<<<2, 32>>>(rows, map, (const void **)floats(2));
}

static void mistakes() {
    float *x = floats(1000), *huge, host[2000];
    scale<<<4, 256>>>(x, 1024);
    scale<<<1, 2048>>>(x, 1000); // too many threads
    say("launch", cudaGetLastError());
    gather<<<1, 32>>>(host, x, on_device(std::vector<int>(32)));
    say("copy", cudaMemcpy(host, x, sizeof host, cudaMemcpyDeviceToHost));
    say("allocation", cudaMalloc(&huge, size_t(1) << 40));
}

// Each launch fails in its own way, and so does a cooperative grid that cannot all be resident.
static void many_mistakes() {
    float *x = floats(1);
    for (int blocks = 1; blocks <= 300; blocks++)
        scale<<<blocks, 2048>>>(x, 1);
    cudaLaunchAttribute attribute = {cudaLaunchAttributeCooperative};
    attribute.val.cooperative = 1;
    cudaLaunchConfig_t configuration = {100000, 256, 0, 0, &attribute, 1};
    say("cooperative", cudaLaunchKernelEx(&configuration, scale, x, 1));
}

static void graph() {
    cudaStream_t stream;
    cudaGraph_t captured;
    cudaGraphExec_t executable;
    float *x = floats(32);
    auto launch_all = [&] {
        for (int i = 0; i < 50; i++)
            scale<<<1, 32, 0, stream>>>(x, 32);
    };
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    launch_all();
    cudaStreamEndCapture(stream, &captured);
    cudaGraphInstantiate(&executable, captured);
    time_by_events("graph", stream, [&] { cudaGraphLaunch(executable, stream); });
    time_by_events("stream", stream, launch_all);
}

// Four launches of one thread after a memset and a copy: side by side, then in a chain.
static void nodes() {
    cudaGraph_t built;
    cudaGraphNode_t taken, set, copy, squares[4];
    cudaMemAllocNodeParams memory = {};
    memory.bytesize = 4 * N;
    cudaGraphCreate(&built, 0);
    cudaGraphAddMemAllocNode(&taken, built, nullptr, 0, &memory);
    float *x = (float *)memory.dptr, *y = floats(N);
    for (auto &node : squares) {
        float *argument = x;
        void *arguments[] = {&argument};
        cudaKernelNodeParams launch = {(void *)square, 1, 1, 0, arguments};
        cudaGraphAddKernelNode(&node, built, nullptr, 0, &launch);
        argument = nullptr;
    }
    cudaMemsetParams ones = {y, 0, 0x3F800000, 4, N, 1};
    cudaGraphAddMemsetNode(&set, built, &taken, 1, &ones);
    cudaGraphAddMemcpyNode1D(&copy, built, &set, 1, x, y, 4 * N, cudaMemcpyDeviceToDevice);
    auto link = [&](cudaGraphNode_t *from, cudaGraphNode_t *to, size_t count) {
#if CUDART_VERSION >= 13000
        cudaGraphAddDependencies(built, from, to, nullptr, count);
#else
        cudaGraphAddDependencies(built, from, to, count);
#endif
    };
    cudaGraphExec_t side_by_side, chained, circular;
    for (auto &node : squares)
        link(&copy, &node, 1);
    cudaGraphInstantiate(&side_by_side, built);
    link(squares + 1, squares, 3);
    cudaGraphInstantiate(&chained, built);
    link(squares, &set, 1);
    say("circular", cudaGraphInstantiate(&circular, built));
    time_by_events("side_by_side", 0, [&] { cudaGraphLaunch(side_by_side, 0); });
    cudaFreeAsync(x, 0);
    time_by_events("chained", 0, [&] { cudaGraphLaunch(chained, 0); });
    cudaFreeAsync(x, 0);
    float last;
    cudaMemcpy(&last, y + N - 1, sizeof last, cudaMemcpyDeviceToHost);
    say("set", last);
}

static void many() {
    float *x = floats(size_t(8) << 30);
    for (int i = 1; i <= 1000; i++)
        scale<<<64, 256>>>(x, 16 * i);
}

// The grid stays the same, and only an argument says how long a launch is.
static void growing() {
    float *x = floats(1);
    for (int n = 1; n <= 1 << 20; n *= 2)
        chain<0><<<1, 1>>>(x, n);
    for (int i = 1; i <= 400; i++)
        chain<1><<<1, 1>>>(x, 100 * i);
    chain<2><<<1, 1>>>(x, 1 << 21);
}

static void threads() {
    auto work = [] { scale<<<N / 256, 256, 0, cudaStreamPerThread>>>(floats(N), N); };
    std::thread first(work), second(work);
    first.join();
    second.join();
}

static void textures() {
    const int side = 2048;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float4>();
    cudaResourceDesc from = {}, to = {};
    cudaMallocArray(&from.res.array.array, &format, side, side);
    cudaMallocArray(&to.res.array.array, &format, side, side, cudaArraySurfaceLoadStore);
    cudaTextureDesc modes = {{cudaAddressModeClamp}, cudaFilterModeLinear};
    modes.normalizedCoords = 1;
    cudaTextureObject_t image;
    cudaSurfaceObject_t copy;
    cudaCreateTextureObject(&image, &from, &modes, nullptr);
    cudaCreateSurfaceObject(&copy, &to);
    resample<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(image, copy, side);
}

static void first_values() {
    float *x = floats(1);
    int few = 1, first;
    cudaMemcpyFromSymbol(&first, rounds, sizeof first);
    say("rounds", first);
    say("managed", table[1]);
    square<<<1, 1>>>(x);
    cudaMemcpyToSymbol(rounds, &few, sizeof few);
    square<<<1, 1>>>(x);
}

static void start() {
    scale<<<4, 256>>>(floats(1024), 1024);
}

static void unserved() {
    CUdeviceptr pointer;
    start();
    cuMemAlloc(&pointer, 1024);
}

static void wait_forever() {
    float *x = floats(1), result = 0;
    while (result == 0) {
        scale<<<1, 1>>>(x, 1);
        cudaMemcpy(&result, x, sizeof result, cudaMemcpyDeviceToHost);
    }
}

int main(int, char **argv) {
    const struct {
        const char *name;
        void (*run)();
    } scenarios[] = {
        {"properties", properties},
        {"timers", timers},
        {"ordered", [] { indices(1); }},
        {"scattered", [] { indices(4099); }},
        {"strided", strided},
        {"faults", [] { managed(false); }},
        {"prefetch", [] { managed(true); }},
        {"symbols", symbols},
        {"structs", structs},
        {"textures", textures},
        {"first-values", first_values},
        {"mistakes", mistakes},
        {"many_mistakes", many_mistakes},
        {"graph", graph},
        {"nodes", nodes},
        {"many", many},
        {"growing", growing},
        {"threads", threads},
        {"unserved", unserved},
        {"forever", wait_forever},
        {"crash", [] { start(), std::abort(); }},
        {"fail", [] { start(), std::exit(3); }},
    };
    for (auto scenario : scenarios)
        if (std::strcmp(scenario.name, argv[1]) == 0)
            scenario.run();
    return cudaDeviceSynchronize();
}

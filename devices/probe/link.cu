// Blocking copies of many sizes. A line through them gives the link's latency and bandwidth.
#include "probe.cuh"

#include <vector>

static const size_t LARGEST = size_t(256) << 20;
// The driver stages pageable memory, and reads it faster while it fits in the host's caches.
static const size_t CACHED = size_t(8) << 20;

static double copy_time(void *to, const void *from, size_t bytes) {
    return wall_time([&] { CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyDefault)); });
}

static void measure_copies(const char *quantity, void *to, const void *from,
                           size_t largest = LARGEST) {
    for (size_t bytes = 1024; bytes <= largest; bytes *= 2)
        report_timing(quantity, double(bytes),
                      median_of(11, [&] { return copy_time(to, from, bytes); }));
}

void measure_link(const Gpu &gpu) {
    void *pinned = nullptr;
    CHECK(cudaMallocHost(&pinned, LARGEST));
    measure_copies("d2h_bandwidth", pinned, gpu.buffer);
    measure_copies("h2d_bandwidth", gpu.buffer, pinned);
    CHECK(cudaFreeHost(pinned));
    std::vector<char> pageable(LARGEST, 1);
    measure_copies("d2h_pageable_bandwidth", pageable.data(), gpu.buffer);
    measure_copies("h2d_pageable_bandwidth", gpu.buffer, pageable.data(), CACHED);
    report("h2d_uncached_bandwidth", [&] {
        double quarter = copy_time(gpu.buffer, pageable.data(), LARGEST / 4);
        return 0.75 * LARGEST / (copy_time(gpu.buffer, pageable.data(), LARGEST) - quarter);
    });
}

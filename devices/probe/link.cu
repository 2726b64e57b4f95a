// Blocking copies of many sizes. A line through them gives the link's latency and bandwidth.
#include "probe.cuh"

#include <vector>

static const size_t LARGEST = size_t(256) << 20;

static void measure_copies(const char *quantity, void *to, const void *from) {
    for (size_t bytes = 1024; bytes <= LARGEST; bytes *= 2) {
        auto copy = [&] { CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyDefault)); };
        report_timing(quantity, double(bytes), median_of(11, [&] { return wall_time(copy); }));
    }
}

void measure_link(const Gpu &gpu) {
    void *pinned = nullptr;
    CHECK(cudaMallocHost(&pinned, LARGEST));
    measure_copies("d2h_bandwidth", pinned, gpu.buffer);
    measure_copies("h2d_bandwidth", gpu.buffer, pinned);
    CHECK(cudaFreeHost(pinned));
    std::vector<char> pageable(LARGEST, 1);
    measure_copies("d2h_pageable_bandwidth", pageable.data(), gpu.buffer);
    measure_copies("h2d_pageable_bandwidth", gpu.buffer, pageable.data());
}

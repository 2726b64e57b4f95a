__device__ __noinline__ int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

__global__ void recurse(int *data) {
    data[0] = fibonacci(data[1]);
}

static __global__ void __launch_bounds__(64) reverse(float *data) {
    __shared__ float tile[512];
    tile[threadIdx.x] = data[threadIdx.x];
    asm volatile("bar.sync 3, 64;");
    data[threadIdx.x] = tile[63 - threadIdx.x];
}

void *address_of_reverse() {
    return (void *)reverse;
}

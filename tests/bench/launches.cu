// 10,000 launches on 32 GiB of device memory that nothing touches, for bench_dry_run.c. With an
// argument, no two are alike.
__global__ void scale(float *x, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        x[i] *= 2;
}

int main(int argc, char **) {
    float *x;
    cudaMalloc(&x, size_t(32) << 30);
    cudaMemset(x, 0, size_t(32) << 30);
    for (int i = 1; i <= 10000; i++) {
        int n = 256 * (argc > 1 ? i : 4096);
        scale<<<n / 256, 256>>>(x, n);
    }
    return cudaDeviceSynchronize();
}

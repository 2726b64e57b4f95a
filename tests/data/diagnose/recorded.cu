// The kernels of recorded.ncu-repz.
__device__ __forceinline__ float column_of(const float (*tile)[32]) {
    return tile[threadIdx.x][threadIdx.y];
}

__device__ __noinline__ float every_eighth(const float *in, int i) {
    return in[8 * i];
}

extern "C" __global__ void transpose(const float *in, float *out, int n) {
    __shared__ float tile[32][32];
    int x = blockIdx.x * 32, y = blockIdx.y * 32;
    tile[threadIdx.y][threadIdx.x] = in[(y + threadIdx.y) * n + x + threadIdx.x];
    __syncthreads();
    out[(x + threadIdx.y) * n + y + threadIdx.x] = column_of(tile);
}

extern "C" __global__ void sample(const float *in, float *out) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = every_eighth(in, i);
}

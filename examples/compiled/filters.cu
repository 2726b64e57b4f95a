// Three small kernels, built twice: `-DTAPS=8 -DBINS=4096` gives before.fatbin, and
// `-DTAPS=40 -DBINS=10240` gives after.fatbin.

__global__ void scale(float *data, float factor, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] *= factor;
}

__global__ void __launch_bounds__(128) histogram(const unsigned short *keys, unsigned *out, int n) {
    __shared__ unsigned counts[BINS];
    for (int i = threadIdx.x; i < BINS; i += blockDim.x)
        counts[i] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&counts[keys[i] % BINS], 1);
    __syncthreads();
    for (int i = threadIdx.x; i < BINS; i += blockDim.x)
        atomicAdd(&out[i], counts[i]);
}

// The launch bounds hold it to 40 registers, which 40 taps do not fit in.
__global__ void __launch_bounds__(512, 3) smooth(float *data, int steps) {
    float *mine = data + blockIdx.x * blockDim.x * TAPS + threadIdx.x;
    float taps[TAPS];
#pragma unroll
    for (int t = 0; t < TAPS; t++)
        taps[t] = mine[t * 512];
#pragma unroll 1
    for (int step = 0; step < steps; step++)
#pragma unroll
        for (int t = 0; t < TAPS; t++)
            taps[t] = 0.5f * taps[t] + taps[(t + 1) % TAPS];
#pragma unroll
    for (int t = 0; t < TAPS; t++)
        mine[t * 512] = taps[t];
}

// What cuBLAS reaches on square products of random data, in short bursts as an application's are.
#include "probe.cuh"

#include <cublasLt.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#define CHECK_BLAS(call) check_blas((call), #call)

static void check_blas(cublasStatus_t status, const char *call) {
    if (status == CUBLAS_STATUS_SUCCESS)
        return;
    std::fprintf(stderr, "roofprobe: %s: %s\n", call, cublasLtGetStatusString(status));
    std::exit(2);
}

struct Types {
    cudaDataType_t in, out, scale;
    cublasComputeType_t compute;
};

// The buffer's quarters are A, B, the product and cuBLAS's workspace.
class Product {
  public:
    Product(const Gpu &gpu, cublasLtHandle_t library, Types types, size_t n)
        : gpu(gpu), library(library), types(types) {
        CHECK_BLAS(cublasLtMatmulDescCreate(&operation, types.compute, types.scale));
        cublasOperation_t transpose = CUBLAS_OP_T; // the only form that 8-bit types have
        if (types.in == CUDA_R_8I || types.in == CUDA_R_8F_E4M3)
            CHECK_BLAS(cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_TRANSA,
                                                      &transpose, sizeof transpose));
        CHECK_BLAS(cublasLtMatrixLayoutCreate(&in, types.in, n, n, n));
        CHECK_BLAS(cublasLtMatrixLayoutCreate(&out, types.out, n, n, n));
        cublasLtMatmulPreference_t preference;
        size_t workspace = gpu.buffer_size / 4;
        CHECK_BLAS(cublasLtMatmulPreferenceCreate(&preference));
        CHECK_BLAS(cublasLtMatmulPreferenceSetAttribute(
            preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &workspace, sizeof workspace));
        int found = 0;
        supported = cublasLtMatmulAlgoGetHeuristic(library, operation, in, in, out, out, preference,
                                                   1, &choice, &found) == CUBLAS_STATUS_SUCCESS &&
                    found;
        CHECK_BLAS(cublasLtMatmulPreferenceDestroy(preference));
    }

    ~Product() {
        cublasLtMatrixLayoutDestroy(in);
        cublasLtMatrixLayoutDestroy(out);
        cublasLtMatmulDescDestroy(operation);
    }

    // The pause keeps the GPU from its power limit.
    double time() const {
        std::this_thread::sleep_for(std::chrono::milliseconds(20));
        return cold_time(gpu, [&] { launch(); }) - reported("launch_cost");
    }

    // With no pause, so that the clock settles where the power limit holds it.
    double sustained_time(int calls) const {
        auto start = std::chrono::steady_clock::now();
        for (int i = 0; i < calls; i++)
            launch();
        CHECK(cudaDeviceSynchronize());
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
               calls;
    }

    bool supported;

  private:
    void launch() const {
        const double one_double = 1, zero = 0;
        const float one_float = 1;
        const int one_int = 1;
        const void *one = &one_float;
        if (types.scale != CUDA_R_32F)
            one = types.scale == CUDA_R_64F ? static_cast<const void *>(&one_double) : &one_int;
        size_t quarter = gpu.buffer_size / 4;
        char *a = gpu.buffer, *b = a + quarter, *c = b + quarter;
        CHECK_BLAS(cublasLtMatmul(library, operation, one, a, in, b, in, &zero, c, out, c, out,
                                  &choice.algo, c + quarter, quarter, nullptr));
    }

    const Gpu &gpu;
    cublasLtHandle_t library;
    Types types;
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t in, out;
    cublasLtMatmulHeuristicResult_t choice;
};

// A sum of four random bytes is close to normal. Every bit of a number is random, as in real data.
template <typename T> static __global__ void fill_normal(T *data, size_t count, float deviation) {
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
        uint32_t bits = mix(uint32_t(i));
        double sum = __vsadu4(bits, 0) + mix(bits) * 0x1p-32;
        data[i] = T((sum - 510.5) / 148 * deviation);
    }
}

// Reports the best of the sizes that are quick enough.
template <typename T>
static void measure_product(const Gpu &gpu, cublasLtHandle_t library, const char *quantity,
                            Types types) {
    fill_normal<<<gpu.sms * 8, 256>>>(reinterpret_cast<T *>(gpu.buffer),
                                      gpu.buffer_size / 2 / sizeof(T),
                                      types.in == CUDA_R_8I ? 32 : 1);
    double best_n = 0, best_rate = 0, time = 0;
    for (size_t n = 2048; n <= 8192 && n * n * 8 <= gpu.buffer_size / 4 && time < 0.02; n *= 2) {
        Product product(gpu, library, types, n);
        if (!product.supported)
            break;
        time = median_of(3, [&] { return product.time(); });
        if (2.0 * n * n * n / time > best_rate)
            best_rate = 2.0 * n * n * n / time, best_n = double(n);
    }
    if (!best_rate)
        return;
    Product best(gpu, library, types, size_t(best_n));
    report(quantity, [&] { return 2 * best_n * best_n * best_n / best.time(); });
    if (types.in != CUDA_R_16BF)
        return;
    double flops = 2 * best_n * best_n * best_n;
    int calls = 1 + int(0.1 * best_rate / flops);
    best.sustained_time(5 * calls);
    report("sustained_gemm_flops", [&] { return flops / best.sustained_time(calls); });
}

void measure_gemm(const Gpu &gpu) {
    const cudaDataType_t f64 = CUDA_R_64F, f32 = CUDA_R_32F, f16 = CUDA_R_16F, bf16 = CUDA_R_16BF,
                         i32 = CUDA_R_32I;
    int version = gpu.properties.major * 10 + gpu.properties.minor;
    cublasLtHandle_t lt;
    CHECK_BLAS(cublasLtCreate(&lt));
    measure_product<double>(gpu, lt, "gemm_fp64_flops", {f64, f64, f64, CUBLAS_COMPUTE_64F});
    measure_product<float>(gpu, lt, "gemm_fp32_flops", {f32, f32, f32, CUBLAS_COMPUTE_32F});
    if (version >= 70)
        measure_product<__half>(gpu, lt, "gemm_fp16_flops", {f16, f16, f32, CUBLAS_COMPUTE_32F});
    if (version >= 75)
        measure_product<int8_t>(gpu, lt, "gemm_int8_flops",
                                {CUDA_R_8I, i32, i32, CUBLAS_COMPUTE_32I});
    if (version >= 80) {
        measure_product<float>(gpu, lt, "gemm_tf32_flops",
                               {f32, f32, f32, CUBLAS_COMPUTE_32F_FAST_TF32});
        measure_product<__nv_bfloat16>(gpu, lt, "gemm_bf16_flops",
                                       {bf16, bf16, f32, CUBLAS_COMPUTE_32F});
    }
    if (version >= 89)
        measure_product<__nv_fp8_e4m3>(gpu, lt, "gemm_fp8_flops",
                                       {CUDA_R_8F_E4M3, bf16, f32, CUBLAS_COMPUTE_32F});
    CHECK_BLAS(cublasLtDestroy(lt));
}

format: 1
name: L40S
cuda_names: [NVIDIA L40S]
extends: sm_89
source: >-
  NVIDIA's datasheet as quoted by third parties; published device properties; stas00/ml-engineering;
  the RightNow GPU database.

sms: 142
clock: 2520 MHz  # boost
memory_size: 48 GB  # as sold
memory_clock: 9001 MHz  # two transfers a cycle
memory_bus_bits: 384
peak_bandwidth: 864 GB/s
l2_size: 96 MiB
link: PCIe 4.0 x16
gpu_link: none

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 1.43 TFLOP/s
  fp32: 91.6 TFLOP/s
  fp16: 91.6 TFLOP/s
  tensor_tf32: 183 TFLOP/s
  tensor_fp16: 362.05 TFLOP/s
  tensor_fp16_acc16: 362.05 TFLOP/s
  tensor_bf16: 362.05 TFLOP/s
  tensor_fp8: 733 TFLOP/s
  tensor_fp8_acc16: 733 TFLOP/s
  tensor_int8: 733 TOP/s

ceiling_source: >-
  The BF16 matrix product is fitted to the TensorRT-LLM timings in ai-dynamo/aiconfigurator, and
  FP16's is assumed to equal it. The rest are assumed from related GPUs.
measured:
  gemm_bf16_flops: 231 TFLOP/s
assumed:
  gemm_fp16_flops: 231 TFLOP/s

format: 1
name: RTX PRO 6000 Server
cuda_names: [NVIDIA RTX PRO 6000 Blackwell Server Edition]
extends: sm_120
source: >-
  NVIDIA's whitepaper as quoted by third parties; the RightNow GPU database; third parties' notes.
  Peaks worked out at the device's clock.

sms: 188
clock: 2430 MHz  # boost
memory_size: 96 GB  # as sold
memory_clock: 12481 MHz  # two transfers a cycle
memory_bus_bits: 512
peak_bandwidth: 1597 GB/s
l2_size: 128 MiB
link: PCIe 5.0 x16
gpu_link: none

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 1.83 TFLOP/s
  fp32: 116.9 TFLOP/s
  fp16: 116.9 TFLOP/s
  tensor_tf32: 233.9 TFLOP/s
  tensor_fp16: 467.8 TFLOP/s
  tensor_fp16_acc16: 467.8 TFLOP/s
  tensor_bf16: 467.8 TFLOP/s
  tensor_fp8: 935.6 TFLOP/s
  tensor_fp8_acc16: 935.6 TFLOP/s
  tensor_int8: 935.6 TOP/s
  tensor_fp4: 1871.2 TFLOP/s

ceiling_source: >-
  The BF16 matrix product is fitted to the TensorRT-LLM timings in ai-dynamo/aiconfigurator, and
  FP16's is assumed to equal it. The rest are assumed from related GPUs.
measured:
  gemm_bf16_flops: 422 TFLOP/s
assumed:
  gemm_fp16_flops: 422 TFLOP/s

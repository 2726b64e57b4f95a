format: 1
name: B200
cuda_names: [NVIDIA B200]
extends: sm_100
source: OpenXLA's GPU specs; stas00/ml-engineering; the RightNow GPU database; third parties' notes.
note: The HGX part. It is sold as 8 TB/s, but its memory clock and bus give 7672 GB/s.

sms: 148
clock: 1965 MHz  # boost
tensor_clock: 1856 MHz  # at which the tensor peaks hold, but for FP64
memory_size: 180 GB  # as sold
memory_clock: 3996 MHz  # two transfers a cycle
memory_bus_bits: 7680
peak_bandwidth: 7672 GB/s
l2_size: 126.5 MiB
link: PCIe 5.0 x16
gpu_link: NVLink 5
gpu_link_bandwidth: 900 GB/s  # one way
gpu_link_gpus: 8

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 37.2 TFLOP/s
  fp32: 74.4 TFLOP/s
  fp16: 74.4 TFLOP/s
  tensor_fp64: 37.2 TFLOP/s
  tensor_tf32: 1125 TFLOP/s
  tensor_fp16: 2250 TFLOP/s
  tensor_fp16_acc16: 2250 TFLOP/s
  tensor_bf16: 2250 TFLOP/s
  tensor_fp8: 4500 TFLOP/s
  tensor_fp8_acc16: 4500 TFLOP/s
  tensor_int8: 4500 TOP/s
  tensor_fp4: 9000 TFLOP/s

ceiling_source: >-
  The BF16 matrix product is fitted to the TensorRT-LLM timings in ai-dynamo/aiconfigurator, and
  FP16's is assumed to equal it. The rest are assumed from related GPUs.
measured:
  gemm_bf16_flops: 1740 TFLOP/s
assumed:
  gemm_fp16_flops: 1740 TFLOP/s

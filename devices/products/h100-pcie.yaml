format: 1
name: H100 PCIe
aliases: [h100-pcie-80gb]
cuda_names: [NVIDIA H100 PCIe]
extends: sm_90
source: OpenXLA's GPU specs; voidful/gpu-info-api; stas00/ml-engineering; the RightNow GPU database.

sms: 114
clock: 1755 MHz  # boost
tensor_clock: 1620 MHz  # at which the tensor peaks hold, but for FP64
memory_size: 80 GB  # as sold
memory_clock: 1593 MHz  # two transfers a cycle
memory_bus_bits: 5120
peak_bandwidth: 2039 GB/s
l2_size: 50 MiB
link: PCIe 5.0 x16
gpu_link: none

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 25.6 TFLOP/s
  fp32: 51.2 TFLOP/s
  fp16: 102.4 TFLOP/s
  tensor_fp64: 51.2 TFLOP/s
  tensor_tf32: 378 TFLOP/s
  tensor_fp16: 756 TFLOP/s
  tensor_fp16_acc16: 756 TFLOP/s
  tensor_bf16: 756 TFLOP/s
  tensor_fp8: 1513 TFLOP/s
  tensor_fp8_acc16: 1513 TFLOP/s
  tensor_int8: 1513 TOP/s

ceiling_source: >-
  The measured rates are from RRZE-HPC/gpu-benches. The rest are assumed from related GPUs.
measured:  # a percentage is of the peak
  dram_bandwidth: 90%
  dram_copy_bandwidth: 84%
  dram_read_bandwidth: 95%
  dram_write_bandwidth: 99%
  l2_bandwidth: 6950 GB/s

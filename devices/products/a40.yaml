format: 1
name: A40
cuda_names: [NVIDIA A40]
extends: sm_86
source: The RightNow GPU database; voidful/gpu-info-api; RRZE-HPC/gpu-benches.

sms: 84
clock: 1740 MHz  # boost
memory_size: 48 GB  # as sold
memory_clock: 7248 MHz  # two transfers a cycle
memory_bus_bits: 384
peak_bandwidth: 696 GB/s
l2_size: 6 MiB
link: PCIe 4.0 x16
gpu_link: none

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 0.585 TFLOP/s
  fp32: 37.4 TFLOP/s
  fp16: 37.4 TFLOP/s
  tensor_tf32: 74.8 TFLOP/s
  tensor_fp16: 149.7 TFLOP/s
  tensor_fp16_acc16: 149.7 TFLOP/s
  tensor_bf16: 149.7 TFLOP/s
  tensor_int8: 299.4 TOP/s

ceiling_source: >-
  The measured rates are from RRZE-HPC/gpu-benches. The rest are assumed from related GPUs.
measured:  # a percentage is of the peak
  dram_bandwidth: 96%
  dram_copy_bandwidth: 95%
  dram_read_bandwidth: 98%
  dram_write_bandwidth: 98%
  l1_latency: 33 cycles
  l2_latency: 250 cycles
  dram_latency: 556 cycles

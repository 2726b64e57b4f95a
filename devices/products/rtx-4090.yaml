format: 1
name: RTX 4090
aliases: [4090]
cuda_names: [NVIDIA GeForce RTX 4090]
extends: geforce-40
source: NVIDIA's whitepaper as quoted by third parties; the RightNow GPU database.

sms: 128
clock: 2520 MHz  # boost
memory_size: 24 GB  # as sold
memory_clock: 10500 MHz  # two transfers a cycle
memory_bus_bits: 384
peak_bandwidth: 1008 GB/s
l2_size: 72 MiB
link: PCIe 4.0 x16

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 1.29 TFLOP/s
  fp32: 82.6 TFLOP/s
  fp16: 82.6 TFLOP/s
  tensor_tf32: 82.6 TFLOP/s
  tensor_fp16: 165.2 TFLOP/s
  tensor_fp16_acc16: 330.3 TFLOP/s
  tensor_bf16: 165.2 TFLOP/s
  tensor_fp8: 330.3 TFLOP/s
  tensor_fp8_acc16: 660.6 TFLOP/s
  tensor_int8: 660.6 TOP/s

ceiling_source: >-
  The latencies are from Luo et al., arXiv 2402.13499 and 2501.12084, as quoted by third parties.
  The rates of matrix products are from this generation's cards in
  zzc0721/torch-performance-test-data. The rest are assumed from related GPUs.
measured:
  l2_latency: 285 cycles
  dram_latency: 542 cycles

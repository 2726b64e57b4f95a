format: 1
name: V100 PCIe 16GB
aliases: [v100-pcie]
cuda_names: [Tesla V100-PCIE-16GB]
extends: sm_70
source: >-
  NVIDIA's datasheet as quoted by third parties; the RightNow GPU database; RRZE-HPC/gpu-benches.

sms: 80
clock: 1380 MHz  # boost
memory_size: 16 GB  # as sold
memory_clock: 877 MHz  # two transfers a cycle
memory_bus_bits: 4096
peak_bandwidth: 900 GB/s
l2_size: 6 MiB
link: PCIe 3.0 x16
gpu_link: none

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 7.0 TFLOP/s
  fp32: 14.0 TFLOP/s
  fp16: 28.3 TFLOP/s
  tensor_fp16: 112 TFLOP/s
  tensor_fp16_acc16: 112 TFLOP/s

ceiling_source: >-
  The FP32 matrix product is scaled from the V100 PCIe 32GB's, fitted to the PyTorch timings in
  sitar-lab/NeuSight. The measured rates are from RRZE-HPC/gpu-benches. The rest are assumed from
  related GPUs.
measured:  # a percentage is of the peak
  dram_bandwidth: 88%
  dram_copy_bandwidth: 90%
  dram_read_bandwidth: 97%
  dram_write_bandwidth: 99%
  l2_bandwidth: 2440 GB/s
  l1_bandwidth: 13860 GB/s
  l1_latency: 28 cycles
  l2_latency: 212 cycles
  dram_latency: 434 cycles
assumed:
  gemm_fp32_flops: 97%

format: 1
name: A100 SXM4 80GB
aliases: [a100-80gb, a100-sxm-80gb]
cuda_names: [NVIDIA A100-SXM4-80GB]
extends: sm_80
source: NVIDIA's datasheet and blog as quoted by third parties; the RightNow GPU database.

sms: 108
clock: 1410 MHz  # boost
memory_size: 80 GB  # as sold
memory_clock: 1593 MHz  # two transfers a cycle
memory_bus_bits: 5120
peak_bandwidth: 2039 GB/s
l2_size: 40 MiB
link: PCIe 4.0 x16
gpu_link: NVLink 3
gpu_link_bandwidth: 300 GB/s  # one way
gpu_link_gpus: 8

peak_flops:  # dense; acc16 accumulates in FP16, other tensor peaks in FP32 or wider
  fp64: 9.7 TFLOP/s
  fp32: 19.5 TFLOP/s
  fp16: 78 TFLOP/s
  tensor_fp64: 19.5 TFLOP/s
  tensor_tf32: 156 TFLOP/s
  tensor_fp16: 312 TFLOP/s
  tensor_fp16_acc16: 312 TFLOP/s
  tensor_bf16: 312 TFLOP/s
  tensor_int8: 624 TOP/s

ceiling_source: >-
  The BF16 matrix product is fitted to the TensorRT-LLM timings in ai-dynamo/aiconfigurator, and
  FP16's is assumed to equal it. The other measured rates are from RRZE-HPC/gpu-benches. The rest
  are assumed from related GPUs.
measured:  # a percentage is of the peak
  dram_bandwidth: 88%
  dram_copy_bandwidth: 85%
  dram_read_bandwidth: 87%
  dram_write_bandwidth: 94%
  l2_bandwidth: 5400 GB/s
  l1_bandwidth: 19200 GB/s
  l1_latency: 33 cycles
  l2_latency: 206 cycles
  dram_latency: 552 cycles
  gemm_bf16_flops: 268 TFLOP/s
assumed:
  gemm_fp16_flops: 268 TFLOP/s

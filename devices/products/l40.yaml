format: 1
name: L40
extends: sm_89
source: >-
  Recalled by a language model. The SMs, clock and memory agree with Wikipedia's table in
  voidful/gpu-info-api, whose tensor peak is twice this one and is taken to be sparse. L2 and the
  link are not checked.

sms: 142
clock: 2490 MHz  # boost
memory_size: 48 GB  # as sold
memory_clock: 9001 MHz  # two transfers a cycle
memory_bus_bits: 384
l2_size: 96 MiB
link: PCIe 4.0 x16
gpu_link: none

flops_per_cycle:  # per SM; half of what the architecture allows
  tensor_tf32: 256
  tensor_fp16: 512
  tensor_fp16_acc16: 512
  tensor_bf16: 512
  tensor_fp8: 1024
  tensor_fp8_acc16: 1024
  tensor_int8: 1024

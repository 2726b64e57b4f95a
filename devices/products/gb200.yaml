format: 1
name: GB200
aliases: [gb200-nvl72]
extends: sm_100
source: >-
  OpenXLA's GPU specs. The tensor clock is solved from the 2,500 TFLOP/s of BF16 that third parties
  quote.
note: One of the two GPUs of a superchip.

sms: 152
clock: 2062 MHz  # boost
tensor_clock: 2008 MHz  # at which the tensor peaks hold, but for FP64
memory_size: 186 GB  # as sold
memory_clock: 3996 MHz  # two transfers a cycle
memory_bus_bits: 7936
l2_size: 129.25 MiB
link: NVLink-C2C
link_bandwidth: 450 GB/s  # one way
gpu_link: NVLink 5
gpu_link_bandwidth: 900 GB/s  # one way
gpu_link_gpus: 72

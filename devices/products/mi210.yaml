format: 1
name: MI210
extends: mi250x-die
source: >-
  Recalled by a language model. The memory and the link agree with Wikipedia's table in
  jaeseok614/gpu-specs-kr. The compute units are not checked.
note: One die of an MI250 on a PCIe card. Packed instructions double the FP32 peak.

sms: 104  # compute units
link: PCIe 4.0 x16
gpu_link: none

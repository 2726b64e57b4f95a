format: 1
name: MI210
extends: mi250x-die
source: AMD's specifications as a language model recalls them, not checked against a source.
note: One die of an MI250 on a PCIe card. Packed instructions double the FP32 peak.

sms: 104  # compute units
link: PCIe 4.0 x16
gpu_link: none

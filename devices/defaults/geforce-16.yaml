# What the GeForce GTX 16 cards have in common.
format: 1
name: geforce-16
extends: sm_75
gpu_link: none

flops_per_cycle:
  tensor_fp16: none
  tensor_fp16_acc16: none
  tensor_int8: none

format: 1
name: RTX A2000 12GB
extends: rtx-a2000

memory_size: 12 GB  # as sold

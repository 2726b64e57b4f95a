format: 1
name: RTX 4060 Ti 16GB
aliases: [4060-ti-16gb]
extends: rtx-4060-ti-8gb

memory_size: 16 GB  # as sold

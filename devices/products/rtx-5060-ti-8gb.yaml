format: 1
name: RTX 5060 Ti 8GB
aliases: [5060-ti-8gb]
extends: rtx-5060-ti-16gb

memory_size: 8 GB  # as sold

"""What limits a GPU kernel, what to do about it, and how much it can gain.

Each command of roofcalc is a function. Files are positional, as paths or bytes, and flags are keywords:

    >>> import roofcalc
    >>> roofcalc.roofline(device="a100", flops=2e9, bytes="8GB").bound
    'memory'

`roofcalc.triton` predicts and ranks Triton kernels, and `blocks_per_sm` takes arrays of launches.
"""
from . import _commands
from ._answer import Answer, RequirementError
from ._batch import blocks_per_sm
from ._commands import *  # noqa: F403
from ._native import Error

__all__ = ["Answer", "Error", "RequirementError", "blocks_per_sm"]
__all__ += _commands.__all__
__version__ = _commands.VERSION

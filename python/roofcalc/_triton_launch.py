"""One launch of a Triton kernel: specialised as Triton would, compiled for a named GPU, and put to `predict`."""
from __future__ import annotations

import copy
import inspect
import math
import os
import re
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import triton
from triton._utils import type_canonicalisation_dict
from triton.backends.compiler import GPUTarget
from triton.backends.nvidia.compiler import get_ptxas, sm_arch_from_capability
from triton.compiler import make_backend
from triton.runtime import Heuristics, JITFunction
from triton.runtime.jit import create_function_from_signature

from . import _commands
from ._answer import Answer
from ._native import Error
from ._words import type_name

WARP_SIZE = 32
# Triton's element types, as `predict` spells them. It needs only the width of the rest.
ELEMENTS = {"fp16": "f16", "bf16": "bf16", "fp32": "f32", "fp64": "f64", "i1": "u8", "u1": "u8"}


class _DataType(NamedTuple):
    """What Triton asks of a tensor's type."""

    spelling: str

    def __str__(self) -> str:
        return self.spelling

    @property
    def itemsize(self) -> int:
        return max(int((re.findall(r"\d+", self.spelling) or ["8"])[0]) // 8, 1)

    @property
    def is_floating_point(self) -> bool:
        return "f" in self.spelling


class Tensor:
    """The shape and type of a tensor, in place of it: `Tensor((4096, 4096), "bfloat16")`.

    The type is a name, or one of PyTorch's, NumPy's or Triton's. Strides are in elements, and by default dense.
    """

    __module__ = "roofcalc.triton"

    def __init__(self, shape: int | Sequence[int], dtype: Any = "float32", strides: Sequence[int] | None = None):
        self.shape = (shape,) if isinstance(shape, int) else tuple(shape)
        self.dtype = _DataType(type_name(dtype))
        if self.dtype.spelling not in type_canonicalisation_dict:
            raise Error(f"Triton has no type {self.dtype.spelling!r}; give one such as 'float16' or 'int32'")
        self._strides = tuple(strides or (math.prod(self.shape[axis + 1:]) for axis in range(len(self.shape))))

    def data_ptr(self) -> int:
        """Aligned, as an allocation is."""
        return 0

    def stride(self, axis: int | None = None) -> Any:
        return self._strides if axis is None else self._strides[axis]

    def size(self, axis: int | None = None) -> Any:
        return self.shape if axis is None else self.shape[axis]

    def element_size(self) -> int:
        return self.dtype.itemsize

    def numel(self) -> int:
        return math.prod(self.shape)

    def __repr__(self) -> str:
        return f"Tensor({self.shape}, {self.dtype.spelling!r})"


class Target:
    """A GPU, as roofcalc and as Triton know it."""

    def __init__(self, device: str | os.PathLike[str]) -> None:
        facts = _commands.devices(device)
        if len(facts) != 1 or not (facts.architecture or "").startswith("sm_"):
            raise Error(f"a Triton kernel is predicted for one NVIDIA GPU, and {device!r} is not that")
        self.device = device
        self.gpu = GPUTarget("cuda", int(facts.architecture[3:]), WARP_SIZE)
        self.backend = make_backend(self.gpu)


def unwrap(kernel: Any) -> list[Any]:
    """The decorators around a kernel from the outside in, and last the kernel itself."""
    if isinstance(kernel, JITFunction):
        return [kernel]
    if not hasattr(kernel, "fn"):
        raise Error(f"{kernel!r} is not a @triton.jit kernel")
    return [kernel, *unwrap(kernel.fn)]


def _as_tensor(value: Any) -> Any:
    """NumPy's arrays have all that is needed, under other names."""
    if hasattr(value, "data_ptr") or not getattr(value, "ndim", 0):
        return value
    return Tensor(value.shape, value.dtype, [stride // value.itemsize for stride in value.strides])


def _element(triton_type: str) -> str:
    name = triton_type.lstrip("*k")
    return ELEMENTS.get(name, "u8" if name.startswith("fp8") else name)


def _buffer(triton_type: str, tensor: Any) -> str:
    if not hasattr(tensor, "stride") or not math.prod(tensor.shape):
        return "_"
    last = sum((extent - 1) * stride for extent, stride in zip(tensor.shape, tensor.stride(), strict=True))
    return f"{_element(triton_type)}[{last + 1}]"


def _descriptor(triton_type: str, descriptor: Any, tensor_map: dict[str, Any] | None) -> list[Any]:
    """What Triton's launcher passes for a descriptor: a tensor map, or a pointer where the GPU has no TMA."""
    element, extents = re.split(r"[<\[]", triton_type)[1], [*descriptor.shape, *descriptor.strides]
    if not tensor_map:
        return [_buffer(element, descriptor.base), *extents, int(descriptor.padding == "nan"), *extents]
    shape, box = ("x".join(map(str, sizes)) for sizes in (descriptor.shape, tensor_map["block_size"]))
    return [f"tensormap({_element(element)}[{shape}],box={box})", *extents]


def _arguments(triton_type: Any, value: Any, tensor_maps: Iterator[dict[str, Any]]) -> list[Any]:
    if isinstance(triton_type, tuple):
        return [word for pair in zip(triton_type, value, strict=True) for word in _arguments(*pair, tensor_maps)]
    if triton_type == "constexpr":
        return []
    if triton_type.startswith("tensordesc"):
        return _descriptor(triton_type, value, next(tensor_maps, None))
    if triton_type.startswith("*"):
        return [_buffer(triton_type, value)]
    return [float(value) if "f" in triton_type else int(value)]


class Launch:
    def __init__(self, kernel: Any, target: Target, grid: Any, args: tuple[Any, ...], kwargs: dict[str, Any],
                 config: triton.Config | None = None) -> None:
        *layers, self._function = unwrap(kernel)
        self._target = target
        # A pre_hook sets a descriptor's block shape in place, so each launch has its own.
        def own(value: Any) -> Any:
            return copy.copy(value) if hasattr(value, "block_shape") else _as_tensor(value)

        args = tuple(map(own, args))
        kwargs = {name: own(value) for name, value in kwargs.items()} | (config.all_kwargs() if config else {})
        named = dict(zip(self._function.arg_names, args, strict=False))
        if config and config.pre_hook:
            config.pre_hook(named | kwargs)
        for layer in layers:
            for name, heuristic in layer.values.items() if isinstance(layer, Heuristics) else ():
                kwargs[name] = heuristic(named | kwargs)
        self._specialise(args, kwargs)
        self._grid = tuple(grid(self._values) if callable(grid) else grid)

    def _specialise(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        """The steps of JITFunction.run, so that a real launch finds this compilation in Triton's cache."""
        function, backend = self._function, self._target.backend
        kwargs["debug"] = kwargs.get("debug", function.debug) or triton.knobs.runtime.debug
        kwargs["instrumentation_mode"] = triton.knobs.compilation.instrumentation_mode
        bind = create_function_from_signature(function.signature, function.params, backend)
        try:
            self._values, specialisation, options = bind(*args, **kwargs)
            self._options, self._types, constants, attributes = function._pack_args(
                backend, kwargs, self._values, specialisation, options)
        except (TypeError, KeyError) as error:
            raise Error(f"these are not the arguments of {function.__name__}: "
                        f"{str(error).replace('dynamic_func() ', '')}") from None
        source = triton.compiler.ASTSource
        if function.is_gluon():
            from triton.experimental.gluon._runtime import GluonASTSource as source  # type: ignore[no-redef]
        self._source = source(function, self._types, constants, attributes)

    @cached_property
    def _compiled(self) -> Any:
        return triton.compile(self._source, target=self._target.gpu, options=vars(self._options))

    @cached_property
    def _occupancy(self) -> Answer:
        """Of the cubin from Triton's own ptxas, which has the registers and the stack."""
        metadata = self._compiled.metadata
        return _commands.occupancy(self._compiled.asm["cubin"], device=self._target.device,
                                   block=metadata.num_warps * WARP_SIZE, dynamic_shared=metadata.shared)

    def _spills(self) -> tuple[int, int]:
        """The bytes stored and loaded. Only ptxas's log has them, and Triton does not keep it."""
        if not self._occupancy.stack_bytes:
            return 0, 0
        architecture = self._target.gpu.arch
        with tempfile.TemporaryDirectory() as folder:
            with open(f"{folder}/kernel.ptx", "w") as file:
                file.write(self._compiled.asm["ptx"])
            flags = (self._options.ptx_options or "").split() + ["--fmad=false"] * (not self._options.enable_fp_fusion)
            log = subprocess.run([get_ptxas(architecture).path, "-v", *flags, "kernel.ptx", "-o", "kernel.cubin",
                                  f"--gpu-name={sm_arch_from_capability(architecture)}"],
                                 cwd=folder, capture_output=True, check=True).stderr
        usage = _commands.occupancy(log, device=self._target.device)
        return usage.spill_store_bytes, usage.spill_load_bytes

    def refusal(self) -> str | None:
        """Why the GPU would refuse this launch, if it would."""
        return None if self._occupancy.blocks_per_sm else self._occupancy.headline

    def predict(self, **flags: Any) -> Answer:
        metadata = self._compiled.metadata
        tensor_maps = iter(getattr(metadata, "tensordesc_meta", None) or ())
        arguments = _arguments(tuple(self._types.values()), tuple(self._values.values()), tensor_maps)
        stores, loads = self._spills()
        source = inspect.getsourcefile(self._function.fn)
        return _commands.predict(self._compiled.asm["ptx"].encode(), **{
            "device": self._target.device, "grid": (self._grid[0] * metadata.num_ctas, *self._grid[1:]),
            "block": metadata.num_warps * WARP_SIZE, "dynamic_shared": metadata.shared, "args": arguments or None,
            "registers": self._occupancy.registers, "spill_stores": stores, "spill_loads": loads,
            "source": source if source and os.path.isfile(source) else None, **flags})

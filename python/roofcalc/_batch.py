"""Occupancy for arrays of launches, read where they lie."""
from __future__ import annotations

import ctypes
import os
import sys
from ctypes import byref, c_int32, c_size_t, c_ssize_t, c_void_p, py_object

from ._native import OK, Error, Failure, bridge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WITH_STRIDES = 0x18  # PyBUF_STRIDES
_NATIVE_ORDER = "@=" + ("<" if sys.byteorder == "little" else ">")


class _Buffer(ctypes.Structure):
    """Py_buffer, the one way to the address of memory that is read-only or strided."""

    _fields_ = [("data", c_void_p), ("rest", c_void_p * 10)]


class _Column(ctypes.Structure):
    _fields_ = [("data", c_void_p), ("stride", c_ssize_t), ("item_size", c_int32), ("is_signed", c_int32)]


class _Batch(ctypes.Structure):
    _fields_ = [("count", c_size_t), ("columns", _Column * 3), ("static_shared", c_int32), ("barriers", c_int32),
                ("carveout", c_int32), ("opt_in", c_int32)]


def _view(name: str, values: Any) -> memoryview:
    try:
        view = memoryview(values)
    except TypeError:
        if hasattr(values, "__array__"):
            return _view(name, values.__array__())
        import array

        try:
            view = memoryview(ctypes.c_int64(_fitted(values)) if isinstance(values, int) else array.array("q", values))
        except (TypeError, OverflowError):
            raise Error(f"{name} takes a whole number, or a buffer or list of them") from None
    if view.format.lstrip(_NATIVE_ORDER) not in tuple("bBhHiIlLqQnN"):
        raise Error(f"{name} takes whole numbers in this machine's byte order, not items of the format {view.format!r}")
    if view.ndim > 1:
        raise Error(f"{name} has {view.ndim} dimensions; give one, as ravel() does")
    return view


def _fitted(number: int) -> int:
    """What does not fit in 32 bits stays too large or too small."""
    return max(-2**31, min(number, 2**31 - 1))


def _column(view: memoryview) -> _Column:
    """The address holds for as long as `view` does."""
    buffer = _Buffer()
    ctypes.pythonapi.PyObject_GetBuffer(py_object(view), byref(buffer), _WITH_STRIDES)
    column = _Column(buffer.data, view.strides[0] if view.strides else 0, view.itemsize, view.format[-1].islower())
    ctypes.pythonapi.PyBuffer_Release(byref(buffer))
    return column


def blocks_per_sm(device: str | os.PathLike[str], block: Any, registers: Any = -1, dynamic_shared: Any = 0, *,
                  static_shared: int = 0, barriers: int = 1, carveout: int = -1, no_opt_in: bool = False) -> memoryview:
    """The blocks that one SM holds for each of many launches, or 0 where a launch cannot run.

    Args:
        device: a GPU's name, or the path of its file
        block, registers, dynamic_shared: each a number, or integers of any width in a buffer such as a NumPy
            array, which is not copied. A block is its count of threads, and registers of -1 are not counted.
        static_shared, barriers, carveout, no_opt_in: as for `occupancy`, and the same for all the launches

    Returns:
        32-bit integers, which `numpy.asarray` takes without a copy, and `.tolist()` makes a list.
    """
    views = [_view("block", block), _view("registers", registers), _view("dynamic_shared", dynamic_shared)]
    lengths = {len(view) for view in views if view.ndim} or {1}
    if len(lengths) > 1:
        raise Error(f"the arrays differ in length: {' and '.join(map(str, sorted(lengths)))}")
    count = lengths.pop()
    batch = _Batch(count, tuple(map(_column, views)), *map(_fitted, (static_shared, barriers, carveout, not no_opt_in)))
    blocks, failure = memoryview(bytearray(4 * count)).cast("i"), Failure()
    if bridge.bridge_blocks_per_sm(os.fsencode(device), byref(batch), _column(blocks).data, byref(failure)) != OK:
        raise failure.exception()
    return blocks

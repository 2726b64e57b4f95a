"""The calls into _bridge.so, as python/bridge.h declares them. ctypes releases the GIL for each."""
from __future__ import annotations

import ctypes
import os
from ctypes import byref, c_char, c_char_p, c_int32, c_size_t, c_uint32, c_void_p

OK, UNMET, OUT_OF_MEMORY = 0, 1, 5
PATH = os.fsencode(os.path.join(os.path.dirname(os.path.abspath(__file__)), "_bridge.so"))


class Error(ValueError):
    """Bad input: a value, a name or a file. The message names the cause."""

    __module__ = "roofcalc"


class Failure(ctypes.Structure):
    _fields_ = [("status", c_int32), ("line", c_int32), ("column", c_int32), ("message", c_char * 1012)]

    def exception(self) -> Exception:
        return MemoryError() if self.status == OUT_OF_MEMORY else Error(self.message.decode(errors="replace"))


class Bytes(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("data", c_char_p), ("size", c_size_t)]


class Outcome(ctypes.Structure):
    _fields_ = [("report", c_void_p), ("remarks", c_void_p), ("raised", c_void_p * 3), ("error", Failure)]


bridge = ctypes.CDLL(os.fsdecode(PATH))
bridge.bridge_command.argtypes = [c_char_p, c_void_p, c_size_t, c_void_p, c_size_t, c_void_p]
bridge.bridge_blocks_per_sm.argtypes = [c_char_p, c_void_p, c_void_p, c_void_p]
bridge.roof_report_render.argtypes = [c_void_p, c_char_p, c_uint32, c_void_p, c_void_p]
for _free in (bridge.bridge_free, bridge.roof_report_free, bridge.roof_text_free):
    _free.argtypes, _free.restype = [c_void_p], None


class Report:
    """Owns a roof_report."""

    __slots__ = ("_handle", "_free")

    def __init__(self, handle: int) -> None:
        self._handle, self._free = handle, bridge.roof_report_free

    def __del__(self) -> None:
        self._free(self._handle)

    def render(self, format: str, flags: int) -> str:
        text, failure = c_char_p(), Failure()
        if bridge.roof_report_render(self._handle, format.encode(), flags, byref(text), byref(failure)) != OK:
            raise failure.exception()
        try:
            return (text.value or b"").decode(errors="replace")
        finally:
            bridge.roof_text_free(text)


def command(words: list[str], inputs: dict[str, bytes]) -> tuple[Report | None, list[str], bool]:
    """Gives the report, the remarks beside it, and whether the requirements were met."""
    encoded = [os.fsencode(word) for word in words]
    if b"\0" in b"".join(encoded):
        raise Error("a value holds a NUL character")
    held = (Bytes * len(inputs))(*(Bytes(name.encode(), data, len(data)) for name, data in inputs.items()))
    outcome = Outcome()
    status = bridge.bridge_command(PATH, (c_char_p * len(encoded))(*encoded), len(encoded), held, len(inputs),
                                   byref(outcome))
    report = Report(outcome.report) if outcome.report else None
    remarks = []
    if outcome.remarks:
        remarks = ctypes.string_at(outcome.remarks).decode(errors="replace").splitlines()
        bridge.bridge_free(outcome.remarks)
    if outcome.raised[0]:
        ctypes.PyDLL(os.fsdecode(PATH)).bridge_raise(byref(outcome))
    if status not in (OK, UNMET):
        raise outcome.error.exception()
    return report, remarks, status == OK

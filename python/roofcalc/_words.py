"""From Python's values to the words of a command line. The library checks them."""
from __future__ import annotations

import os

from . import _native
from ._answer import BRIEF, EXPLAIN, Answer, RequirementError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import IO, Any, TypeAlias

    File: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[Any] | Answer
    Text: TypeAlias = str | float | os.PathLike[str]
    Quantity: TypeAlias = str | float
    Shape: TypeAlias = str | int | Sequence[int]
    Items: TypeAlias = Text | Iterable[Text | None] | Mapping[str, Text]

_CONTENTS = (bytes, bytearray, memoryview)
_SINGLE = (str, int, float, os.PathLike, *_CONTENTS)
_FILES = ("file", "device", "model")
# Joined with a comma, [100, 200] would be read as 100,200.
_ONE_NUMBER = ("quantity", "time", "percent")


def _setting(name: str, value: Any) -> str:
    """The command line's ranges include both ends."""
    if isinstance(value, range) and value and value.step > 0:
        return f"{name}={value[0]}..{value[-1]}:{value.step}"
    if isinstance(value, (list, tuple, range)) or getattr(value, "ndim", 0) > 0:
        raise _native.Error(f"{name} takes one value or a rising range, such as range(128, 1025, 128) or '1..4096'")
    return f"{name}={value}"


def _table(frame: Any) -> bytes:
    """A bare time is in seconds, as it is in a keyword. In a file it must have its unit."""
    if "time" in frame.columns and frame["time"].dtype.kind in "iuf":
        frame = frame.rename(columns={"time": "time (s)"})
    return bytes(frame.to_csv(index=False), "utf-8")


def _items(value: Any) -> list[Any]:
    if isinstance(value, _SINGLE):
        return [value]
    if isinstance(value, Answer):
        # `grade` reads a worksheet's key as CSV, and a baseline is read as JSON.
        return [value.render("csv" if value._data.get("command") == "worksheet" else "json").encode()]
    if hasattr(value, "columns") and hasattr(value, "to_csv"):
        return [_table(value)]
    if hasattr(value, "read"):
        content = value.read()
        return [content.encode() if isinstance(content, str) else content]
    if hasattr(value, "keys"):
        return [_setting(name, value[name]) for name in value.keys() if value[name] is not None]
    try:
        return list(value)
    except TypeError:
        return [value]


def type_name(dtype: Any) -> str:
    """The bare name of a type of PyTorch or NumPy, such as float16."""
    return str(getattr(dtype, "__name__", dtype)).rpartition(".")[2]


def _word(value: Any, kind: str, inputs: dict[str, bytes]) -> str:
    if isinstance(value, str) and kind in _FILES and "\n" in value.strip():
        value = value.encode()
    if isinstance(value, str):
        return value
    if isinstance(value, _CONTENTS):
        # The ending is how a device's or a model's file is told from its name.
        name = f"<input {len(inputs) + 1}>" + {"device": ".yaml", "model": ".json"}.get(kind, "")
        inputs[name] = bytes(value)
        return name
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if value is None and kind in _FILES:
        raise _native.Error("None is not a file; give a path, or the content as bytes")
    if value is None:
        return "-"
    if kind == "text" and (isinstance(value, type) or type(value).__name__ == "dtype"):
        return type_name(value)
    # A bare number is in seconds, as in the answers.
    return f"{value}s" if kind == "time" else str(value)


def _config(model: Any) -> Any:
    """A dict stands for the config.json that would hold it."""
    if not isinstance(model, dict):
        return model
    import json

    return json.dumps(model, default=str).encode()


def ask(command: str, operands: Iterable[Any], options: Iterable[tuple[str, str, bool]], values: Iterable[Any],
        passed_on: Iterable[Any] | None) -> Answer:
    """`options` has each one's name, kind and whether it repeats. `passed_on` is None if the command takes none."""
    words, flags = [command], 0
    inputs: dict[str, bytes] = {}
    for (name, kind, repeats), value in zip(options, values, strict=True):
        if value is None or value is False:
            continue
        if kind == "flag":
            words += [f"--{name}"] if value else []
            flags |= {"explain": EXPLAIN, "brief": BRIEF}.get(name, 0) if value else 0
            continue
        parts = [_word(item, kind, inputs) for item in _items(value)]
        if kind in _ONE_NUMBER and len(parts) != 1:
            raise _native.Error(f"{name.replace('-', '_')} takes one value; make a call for each")
        for part in parts if repeats else [("x" if kind == "shape" else ",").join(parts)]:
            words.append(f"--{name}={part}")
    kind = {"model": "model", "coalesce": "text", "banks": "text", "op": "text"}.get(command, "file")
    operands = map(_config, operands) if kind == "model" else operands
    files = [_word(item, kind, inputs) for operand in operands for item in _items(operand)]
    if passed_on is None:
        words += ["--", *files]
    else:
        words[1:1] = [f"./{file}" if file[:1] == "-" and file != "-" else file for file in files]
        words += ["--", *(_word(item, "text", inputs) for item in _items(passed_on))]
    report, remarks, met = _native.command(words, inputs)
    answer = Answer(report, remarks, flags)
    if not met:
        raise RequirementError("\n".join(remarks), answer)
    return answer

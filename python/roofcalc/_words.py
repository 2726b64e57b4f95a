"""From Python's values to the words of a command line. The library checks them."""
from __future__ import annotations

import os

from . import _native
from ._answer import BRIEF, EXPLAIN, Answer, RequirementError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import Any, TypeAlias

    File: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview
    Text: TypeAlias = str | float | os.PathLike[str]
    Quantity: TypeAlias = str | float
    Shape: TypeAlias = str | int | Sequence[int]
    Items: TypeAlias = Text | Iterable[Text | None] | Mapping[str, Text]

_CONTENTS = (bytes, bytearray, memoryview)
_SINGLE = (str, int, float, os.PathLike, *_CONTENTS)


def _items(value: Any) -> list[Any]:
    if isinstance(value, _SINGLE):
        return [value]
    if hasattr(value, "keys"):
        return [f"{name}={value[name]}" for name in value.keys()]
    try:
        return list(value)
    except TypeError:
        return [value]


def _word(value: Any, kind: str, inputs: dict[str, bytes]) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, _CONTENTS):
        # The ending is how a device's file is told from its name.
        name = f"<input {len(inputs) + 1}>" + (".yaml" if kind == "device" else "")
        inputs[name] = bytes(value)
        return name
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if value is None:
        return "-"
    # A bare number is in seconds, as in the answers.
    return f"{value}s" if kind == "time" else str(value)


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
        for part in parts if repeats else [("x" if kind == "shape" else ",").join(parts)]:
            words.append(f"--{name}={part}")
    files = [_word(item, "file", inputs) for operand in operands for item in _items(operand)]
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

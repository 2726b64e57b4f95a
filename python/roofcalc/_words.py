"""From Python's values to the words of a command line. The library checks them."""
from __future__ import annotations

import os

from . import _native
from ._answer import BRIEF, EXPLAIN, Answer, RequirementError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence
    from typing import IO, Any, TypeAlias

    File: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | IO[Any]
    Text: TypeAlias = str | float | os.PathLike[str]
    Quantity: TypeAlias = str | float
    Shape: TypeAlias = str | int | Sequence[int]
    Items: TypeAlias = Text | Iterable[Text | None] | Mapping[str, Text]

_CONTENTS = (bytes, bytearray, memoryview)
_SINGLE = (str, int, float, os.PathLike, *_CONTENTS)


def _setting(name: str, value: Any) -> str:
    """The command line's ranges include both ends."""
    if isinstance(value, range) and value and value.step > 0:
        return f"{name}={value[0]}..{value[-1]}:{value.step}"
    if isinstance(value, (list, tuple, range)):
        raise _native.Error(f"{name} takes one value or a rising range, such as range(128, 1025, 128) or '1..4096'")
    return f"{name}={value}"


def _items(value: Any) -> list[Any]:
    if isinstance(value, _SINGLE):
        return [value]
    if hasattr(value, "columns") and hasattr(value, "to_csv"):
        return [value.to_csv(index=False).encode()]
    if hasattr(value, "read"):
        content = value.read()
        return [content.encode() if isinstance(content, str) else content]
    if hasattr(value, "keys"):
        return [_setting(name, value[name]) for name in value.keys()]
    try:
        return list(value)
    except TypeError:
        return [value]


def _word(value: Any, kind: str, inputs: dict[str, bytes]) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, _CONTENTS):
        # The ending is how a device's or a model's file is told from its name.
        name = f"<input {len(inputs) + 1}>" + {"device": ".yaml", "model": ".json"}.get(kind, "")
        inputs[name] = bytes(value)
        return name
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if value is None:
        return "-"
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
        for part in parts if repeats else [("x" if kind == "shape" else ",").join(parts)]:
            words.append(f"--{name}={part}")
    kind = "model" if command == "model" else "file"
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

"""Writes a typed function for each command: `roofcalc help --json | generate.py VERSION`."""
import json
import keyword
import re
import sys
import textwrap
from typing import Any

Record = dict[str, Any]

# An answer is an object here, and help() is Python's own.
LEFT_OUT = {"json", "help", "version"}
TYPES = {
    "flag": "bool", "file": "File", "device": "File | Iterable[File]", "shape": "Shape", "list": "Items",
    "quantity": "Quantity", "time": "Quantity", "percent": "Quantity", "text": "Text",
}
HEAD = '''"""One function for each command. python/generate.py writes this file from the library's option tables."""
from __future__ import annotations

from ._words import ask

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping
    from typing import Literal

    from ._answer import Answer
    from ._words import File, Items, Quantity, Shape, Text
'''


def python_name(name: str) -> str:
    name = name.replace("-", "_")
    return name + "_" if keyword.iskeyword(name) else name


def annotation(option: Record) -> str:
    one = f"Literal[{', '.join(map(repr, option['choices']))}]" if option["choices"] else TYPES[option["kind"]]
    if option["kind"] == "flag":
        return "bool = False"
    if option["repeats"] and option["kind"] != "device":
        one += f" | Iterable[{one}]" + (" | Mapping[str, Text | range]" if "=" in option["value"] else "")
    return f"{one} | None = None"


def wrapped(text: str, indent: int, first_indent: int | None = None) -> str:
    first = " " * (indent if first_indent is None else first_indent)
    return textwrap.fill(text, 116, initial_indent=first, subsequent_indent=" " * indent)


def as_keywords(text: str, options: list[Record]) -> str:
    """The help of the command line, with a function's keywords in place of its flags."""
    text = text.replace("exit with 1", "raise RequirementError").replace("; -o names the answer's file", "")
    names = {option["name"] for option in options}
    return re.sub(r"--([a-z][a-z\d-]*)", lambda hit: f"`{python_name(hit[1])}`" if hit[1] in names else hit[0], text)


def docstring(command: Record, options: list[Record], extras: dict[str, str]) -> str:
    summary = command["summary"][0].upper() + command["summary"][1:]
    entries = [f"*operands: {command['operands'].split(' [--')[0]}"] if command["operands"] else []
    for option in options:
        alias = f" (also {python_name(option['alias'])})" if option["alias"] else ""
        entries.append(f"{python_name(option['name'])}{alias}: {as_keywords(option['help'], options)}")
    entries += [f"{name}: {meaning}" for name, meaning in extras.items()]
    lines = [f"{summary}.", "", wrapped(as_keywords(command["description"], options), 4), "", "    Args:"]
    text = "\n".join(lines + [wrapped(entry, 12, 8) for entry in entries])
    return text.replace("\\", "\\\\").replace('"""', '\\"\\"\\"')


def function(command: Record) -> str:
    options = [option for option in command["options"] if option["name"] not in LEFT_OUT and not option["letter_only"]]
    spellings = [(python_name(name), each) for each in options for name in (each["name"], each["alias"]) if name]
    operands = command["operands"] or ""
    operand = "File | dict[str, object]" if command["name"] == "model" else "File"
    parameters = [f"*operands: {operand}" if operands else "*"] + [f"{name}: {annotation(o)}" for name, o in spellings]
    extras, arguments = {}, ["operands" if operands else "()"]
    if command["passes_on"]:
        extras["passed_on"] = "the words after -- on the command line"
        parameters.append("passed_on: Iterable[Text] = ()")
    if "NAME=VALUE" in operands:
        extras["**parameters"] = "each NAME=VALUE, as a keyword; a range sweeps it"
        parameters.append("**parameters: Text | range")
        arguments = ["(*operands, parameters)"]
    table = tuple((option["name"], option["kind"], option["repeats"]) for _, option in spellings)
    arguments += [f"\n        {table!r}", f"\n        ({', '.join(name for name, _ in spellings)},)",
                  "passed_on" if command["passes_on"] else "None"]
    signature = "".join(f"    {parameter},\n" for parameter in parameters)
    return (f"def {python_name(command['name'])}(\n{signature}) -> Answer:\n"
            f'    """{docstring(command, options, extras)}\n    """\n'
            f"    return ask({command['name']!r}, {','.join(arguments)})\n")


def main() -> None:
    commands = [command for command in json.load(sys.stdin)["results"] if command["name"] not in LEFT_OUT]
    print(f"{HEAD}\nVERSION = {sys.argv[1]!r}\n__all__ = {[python_name(command['name']) for command in commands]!r}")
    for command in commands:
        print(f"\n\n{function(command)}", end="")


if __name__ == "__main__":
    main()

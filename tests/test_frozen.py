"""The options and JSON keys of every release are still there, with the same types.

To record a release: ROOFCALC=build/roofcalc python3 tests/test_frozen.py > tests/frozen/VERSION/interface.json
and the same with the argument python, for python.json.
"""
import importlib.util
import inspect
import json
import re
import sys
import unittest
from pathlib import Path

from questions import QUESTIONS, answer, commands, import_package

TYPES = {bool: "boolean", int: "number", float: "number", str: "text", list: "list", dict: "record"}


def options(command):
    terms = re.findall(r"^  (-.*?)(?:  |$)", answer(command, "--help").stdout, re.M)
    return {option for term in terms for option in re.findall(r"(?<![\w-])--?\w[\w-]*", term)}


def keys(value, path=""):
    """Each path with its type, as in "results[].ridge number". A null keeps only its path."""
    found = {path} | ({f"{path} {TYPES[type(value)]}"} if value is not None else set())
    if isinstance(value, dict):
        return found.union(*(keys(item, f"{path}.{key}".lstrip(".")) for key, item in value.items()))
    if isinstance(value, list):
        return found.union(*(keys(item, f"{path}[]") for item in value))
    return found


def keys_of(question):
    return keys(json.loads(answer(question, "--json").stdout))


def record():
    def lasting(found):
        """Prose comes and goes with the wording, and a typed key stands for its bare path."""
        return sorted(key for key in found if key.startswith(("results[].", "summary.")) and not re.search(r"\.(notes|steps)\b", key)
                      and not any(other.startswith(f"{key} ") for other in found))
    return {"options": {command: sorted(options(command)) for command in commands()},
            "keys": {question: lasting(keys_of(question)) for question in QUESTIONS}}


def python_names():
    """Each public name of the package, each parameter of its functions with its place, and each member of its classes."""
    package, names = import_package(), set()
    public = {name: getattr(package, name) for name in package.__all__}
    if importlib.util.find_spec("triton"):
        triton = importlib.import_module("roofcalc.triton")
        public |= {f"triton.{name}": getattr(triton, name) for name in triton.__all__}
    for name, value in public.items():
        names.add(name)
        if inspect.isclass(value):
            names |= {f"{name}.{member}" for member in (*vars(value), *vars(value).get("__annotations__", ())) if member[0] != "_"}
        if inspect.isfunction(value) or name == "triton.Tensor":
            for place, parameter in enumerate(inspect.signature(value).parameters.values()):
                positional = parameter.kind == parameter.POSITIONAL_OR_KEYWORD
                names.add(f"{name}({parameter.name}{f' at {place}' if positional else ''})")
    return names


class Frozen(unittest.TestCase):
    def test_each_release(self):
        paths = sorted(Path("tests/frozen").glob("*/interface.json"))
        self.assertTrue(paths)
        for path in paths:
            released = json.loads(path.read_text())
            for part, current in (("options", options), ("keys", keys_of)):
                for subject, names in released[part].items():
                    with self.subTest(release=path.parent.name, subject=subject):
                        self.assertEqual(set(names) - current(subject), set())

    def test_each_release_of_the_python_package(self):
        names, paths = python_names(), sorted(Path("tests/frozen").glob("*/python.json"))
        self.assertTrue(paths)
        for path in paths:
            released = {name for name in json.loads(path.read_text()) if not name.startswith("triton.") or "triton.rank" in names}
            self.assertEqual(released - names, set(), path)


if __name__ == "__main__":
    print(json.dumps(sorted(python_names()) if sys.argv[1:] == ["python"] else record(), indent=1))

"""The page's JSON is the native build's, byte for byte, and the Python that it shows gives the same results."""
import json
import os
import shlex
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from unittest import mock

from page import PageTest, native

LINKS = "return [...document.querySelectorAll(arguments[0])].map((link) => decodeURIComponent(link.hash.slice(1)))"
# Each substitution doubles the name, so the demangler has to be left halfway.
ENDLESS_NAME = "_Z1f1AIiiE" + "".join(f"S_IS{digit}_S{digit}_E" for digit in "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ")


def unordered(value):
    """Keywords have no order, so Python may list the loads of `banks` before its stores."""
    if isinstance(value, dict):
        return {key: unordered(item) for key, item in value.items()}
    return sorted(map(unordered, value), key=repr) if isinstance(value, list) else value


class SameAnswers(PageTest):
    def agrees(self, folder=None):
        words = shlex.split(self.command())[1:]
        expected = native(*words, "--json", folder=folder)
        self.assertEqual(expected.returncode, 0, expected.stderr)
        self.assertEqual(self.download("JSON").decode(), expected.stdout)
        return words[0]

    def python_agrees(self):
        words, names = shlex.split(self.command())[1:], {"print": lambda answer: None}
        code = self.evaluate("""const [command, python] = document.querySelectorAll(".keep .switch button");
            python.click();
            const code = document.querySelector(".keep code").textContent;
            command.click();
            return code""")
        with mock.patch.dict(os.environ, PATH="/absent"):
            exec(code, names)
        self.assertEqual(unordered(names["answer"].results), unordered(json.loads(native(*words, "--json").stdout)["results"]))

    def test_every_screen_and_its_examples(self):
        starts, seen = [], set()
        for section in ("roofline", "open", "worksheet"):
            self.go(section)
            starts += [line for line in self.evaluate(LINKS, "#tabs a") if " " in line]
        for start in [*starts, "roofline -d h100 --flops 20G --bytes 4GB"]:
            self.go(start)
            for line in [start, *self.evaluate(LINKS, ".examples a")]:
                if any(option in line for option in ("--save", "--require", "--format")):
                    continue
                with self.subTest(line):
                    self.go(line)
                    seen.add(self.agrees())
                    self.python_agrees()
        commands = json.loads(native("help", "--json").stdout)["results"]
        self.assertEqual(seen, {command["name"] for command in commands if not command["runs_program"]} - {"help"})

    def test_each_kind_of_file_finds_its_reader(self):
        folder = self.folder / "files"
        folder.mkdir()
        with closing(sqlite3.connect(folder / "run.sqlite")) as database:
            database.executescript("".join(Path("tests/data/timeline", name).read_text() for name in ("schema.sql", "two_gpus.sql")))
        (folder / "names.log").write_text("".join(
            f"ptxas info    : Compiling entry function '{name}' for 'sm_80'\nptxas info    : Used 40 registers\n"
            for name in (ENDLESS_NAME, "_ZN2ns4gemmIfLi4EEEvPT_")))
        (folder / "config.json").write_text(json.dumps({"model_type": "llama", "hidden_size": 1024, "intermediate_size": 4096, "num_hidden_layers": 8,
                                                        "num_attention_heads": 16, "vocab_size": 32000}))
        (folder / "saved.csv").write_text(Path("examples/kernels.csv").read_text(), "utf-16")
        for path in ("tests/data/diagnose/recorded.ncu-repz", "examples/timeline/head.json.gz", "examples/devicequery.txt", "examples/probe-h100.csv",
                     "examples/worksheet/key.csv", "examples/worksheet/answers.csv", "examples/launches.csv", "tests/data/devices/lab-a100.yaml",
                     "tests/data/binary/calls.o"):
            shutil.copy(path, folder)
        for command, *names in (("timeline", "run.sqlite"), ("timeline", "head.json.gz"), ("diagnose", "recorded.ncu-repz"), ("occupancy", "names.log"),
                                ("roofline", "saved.csv"), ("devices", "devicequery.txt"), ("calibrate", "probe-h100.csv"), ("grade", "answers.csv", "key.csv"),
                                ("occupancy", "calls.o"), ("model", "config.json"), ("devices", "lab-a100.yaml"), ("occupancy", "lab-a100.yaml", "launches.csv")):
            with self.subTest(names):
                self.choose(*(folder / name for name in names))
                self.assertEqual(self.agrees(folder), command)

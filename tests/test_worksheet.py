"""A worksheet's answers against its commands and its own text, and its files against other parsers."""
import csv
import hashlib
import io
import json
import os
import re
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from worksheet_solver import Student

ROOFCALC = os.environ["ROOFCALC"]
RECALL = {"which-tool", "which-section"}
ASKED = {"ms": 1e-3, "%": 0.01, "MB": 1e6, "GB": 1e9, "GB/s": 1e9, "TFLOP/s": 1e12}


def run(*arguments):
    return subprocess.run([ROOFCALC, *map(str, arguments)], capture_output=True, encoding="utf-8", check=True).stdout


def key(*arguments):
    return json.loads(run("worksheet", "--key", "--json", *arguments))


def as_asked(question):
    return question["answer"] / ASKED.get(question["asked_unit"], 1)


class Answers(unittest.TestCase):
    def test_every_command_gives_its_answer(self):
        every_kind = {q["kind"] for q in key("--seed", 0, "--questions", 200, "--topics", "all")["results"] if q["command"]}
        with tempfile.TemporaryDirectory() as folder:
            own = Path(folder, "my gpu's.yaml")
            own.write_text("format: 1\nname: Mine\nextends: rtx-3090\nsms: 70\n")
            for seed, device in enumerate([["-d", "a100"], ["-d", "t4", "--rules", "textbook"], ["-d", own],
                                           ["-d", "h100", "--peak-bandwidth", "3TB/s"]]):
                questions = [q for q in key("--seed", seed, "--questions", 90, "--topics", "all", *device)["results"] if q["command"]]
                self.assertEqual({q["kind"] for q in questions}, every_kind)
                for q in questions:
                    got = json.loads(run(*shlex.split(q["command"])[1:], "--json"))["results"][0][q["answer_key"]]
                    if isinstance(got, float):
                        self.assertAlmostEqual(got / q["answer"], 1, 9, q["command"])
                    else:
                        self.assertEqual(got, q["answer"], q["command"])

    def test_the_text_alone_gives_the_answer(self):
        devices = [device["name"] for device in json.loads(run("devices", "--json"))["results"]]
        for seed, device in enumerate(devices):
            # A short sheet states few figures, which shows up a kind that does not ask for its own.
            for questions, rules in ((80, "textbook" if seed % 3 == 0 else "hardware"), (1 + seed % 3, "hardware")):
                sheet = key("--seed", seed, "-d", device, "--questions", questions, "--rules", rules, "--topics", "all")
                for q in (q for q in sheet["results"] if q["kind"] not in RECALL):
                    got = Student(sheet["summary"]["facts"], q["question"]).solve(q["kind"])
                    context = f"{device}: {q['question']}"
                    if q["unit"] == "choice":
                        self.assertEqual(got, q["answer"], context)
                    else:
                        self.assertAlmostEqual(got / as_asked(q), 1, msg=context, delta=q["tolerance"] / 2 + 1e-9)

    def test_the_overlap_adds_up_from_its_rounded_figures(self):
        sheet = key("--seed", 1, "--topics", "timeline", "--questions", 4, "--students", 100)
        questions = [q for q in sheet["results"] if q["kind"] == "overlap"]
        self.assertEqual(len(questions), 100)
        for q in questions:
            got = Student(sheet["summary"]["facts"], q["question"]).solve("overlap")
            self.assertAlmostEqual(got, as_asked(q), delta=0.5001 * 10 ** (len(str(int(got))) - 3), msg=q["question"])

    def test_a_row_of_the_csv_is_enough_too(self):
        options = ("--seed", 5, "--questions", 60)
        rows = csv.DictReader(io.StringIO(run("worksheet", *options, "--format", "csv")))
        for row, q in zip(rows, key(*options)["results"], strict=True):
            if q["unit"] != "choice":
                got = Student(row["facts"].splitlines(), row["question"]).solve(row["kind"])
                self.assertAlmostEqual(got / as_asked(q), 1, msg=row["question"], delta=0.01)


class Files(unittest.TestCase):
    def test_gift_has_one_right_answer_and_no_stray_marks(self):
        options = ("--seed", 8, "--questions", 90, "--topics", "all", "--title", "a/b {c}")
        category, *blocks = run("worksheet", *options, "--key", "--format", "gift").strip().split("\n\n")
        self.assertEqual(category, "$CATEGORY: a//b {c}")
        for block, q in zip(blocks, key(*options)["results"], strict=True):
            plain = r"[^~=#{}:\n]+"
            parts = re.fullmatch(rf"::{plain}::\[html\]{plain}\{{(#?)\n(.*)\n####{plain}\n\}}", re.sub(r"\\.", "_", block), re.S)
            self.assertEqual(parts[1] == "#", q["unit"] != "choice")
            lines = parts[2].splitlines()
            if q["unit"] == "choice":
                self.assertTrue(all(re.fullmatch(f"={plain}|~{plain}#{plain}", line) for line in lines), block)
                (right,) = (i for i, line in enumerate(lines) if line[0] == "=")
                self.assertIn(f"Answer\\: {lines[right][1:8]}", block)
            else:
                self.assertTrue(all(re.fullmatch(rf"=%100%[\d.]+:[\d.e-]+|=%0%[\d.e+-]+:[\d.e+-]+#{plain}", line) for line in lines), block)
                value, margin = map(float, lines[0].removeprefix("=%100%").split(":"))
                self.assertAlmostEqual(value / as_asked(q), 1, 4)
                self.assertAlmostEqual(margin / value, q["tolerance"], 4)

    def test_a_drawn_seed_is_told_to_the_teacher_alone(self):
        first, second = (subprocess.run([ROOFCALC, "worksheet"], capture_output=True, encoding="utf-8") for _ in range(2))
        seed = re.search(r"--seed (\d{12}) ", first.stderr)[1]
        self.assertNotIn(seed, first.stdout + second.stderr)
        self.assertEqual(first.stdout, run("worksheet", "--seed", seed))

    def test_the_ready_sheet_is_what_its_seed_gives(self):
        for name, more in {"sheet.html": [], "solutions.html": ["--key"], "key.csv": ["--key"]}.items():
            path = Path("examples/worksheet", name)
            made = run("worksheet", "--seed", 11, "--format", path.suffix[1:], *more)
            # Pictures are left out, so that a change of their style does not outdate the example.
            without_pictures = lambda text: re.sub("<svg.*?</svg>", "", text, flags=re.S)
            self.assertEqual(without_pictures(made), without_pictures(path.read_text("utf-8")), f"see {path.parent}/README.md")

    def test_a_seed_gives_the_questions_that_it_gave_in_release_1_0(self):
        digests = {
            "--seed 1": "b7a9740d6e3de965",
            "--seed 2 --questions 200 --students 3": "f04d58b757ade1d1",
            "--seed 3 -d h100 --questions 60 --students 30": "af5886f2cec76aa8",
            "--seed 4 -d t4 --rules textbook --topics occupancy,speed-of-light,timeline --students 50": "a62016344643ac27",
        }
        for options, digest in digests.items():
            questions = [q["question"] for q in json.loads(run("worksheet", "--json", *options.split()))["results"]]
            self.assertEqual(hashlib.sha256("\n".join(questions).encode()).hexdigest()[:16], digest, options)

    def test_the_keys_of_earlier_releases_mark_the_same(self):
        releases = sorted(Path("tests/frozen").glob("*/worksheet"))
        self.assertTrue(releases)
        for folder in releases:
            marks = json.loads(run("grade", folder / "key.csv", folder / "answers.csv", "--json"))["results"]
            with open(folder / "answers.csv", encoding="utf-8", newline="") as file:
                for mark, row in zip(marks, csv.DictReader(file), strict=True):
                    self.assertEqual(mark["outcome"], row["expected_outcome"], row)
                    self.assertIn(row["expected_feedback"], mark["feedback"], row)

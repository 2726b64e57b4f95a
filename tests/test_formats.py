"""Every example in every command's help runs, and each format of it passes an independent parser."""
import csv
import html.parser
import io
import json
import os
import pty
import re
import subprocess
import tempfile
import unittest
import xml.etree.ElementTree as xml

from questions import QUESTIONS, ROOFCALC, answer, commands

MAIN_JOB = [ROOFCALC, "--device", "a100", "--flops", "2e9", "--bytes", "8e9"]


def refuse_constant(name):
    raise ValueError(f"{name} is not JSON")


class Page(html.parser.HTMLParser):
    def __init__(self):
        super().__init__()
        self.open, self.links = [], []

    def handle_starttag(self, tag, attributes):
        self.open += [tag] if tag not in ("meta", "br", "input") else []
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_endtag(self, tag):
        assert self.open.pop() == tag, tag


class Formats(unittest.TestCase):
    def test_each_format_parses_and_agrees(self):
        for question in QUESTIONS:
            with self.subTest(question):
                data = json.loads(answer(question, "--json").stdout, parse_constant=refuse_constant)
                self.assertEqual([key for key in data if key != "summary"], ["schema", "command", "headline", "advice", "results", "warnings"])
                rows = list(csv.DictReader(io.StringIO(answer(question, "--format", "csv").stdout)))
                self.assertEqual(len(rows), len(data["results"]))
                for row, result in zip(rows, data["results"]):
                    for key, value in result.items():
                        if type(value) in (int, float):
                            self.assertEqual(float(row[key]), value)
                page = Page()
                page.feed(answer(question, "--format", "html", "--explain").stdout)
                self.assertEqual((page.open, page.links), ([], []))
                figure = answer(question, "--format", "svg")
                if "has no figure" not in figure.stderr:
                    self.assertTrue(xml.fromstring(figure.stdout).tag.endswith("svg"))
                    self.assertNotRegex(figure.stdout, r"\b(nan|inf)\b")
                lines = answer(question, "--explain").stdout.splitlines()
                # Only a command to paste may run past the terminal's edge.
                self.assertEqual([line for line in lines if len(line) > 100 and line.split()[0] not in ("roofcalc", "ncu")], [])

    def test_help_fits_and_its_examples_are_understood(self):
        self.assertIn("occupancy", commands())
        with tempfile.TemporaryDirectory() as folder:
            os.symlink(os.path.abspath("examples"), f"{folder}/examples")
            for command in commands():
                text = answer(command, "--help").stdout
                self.assertLessEqual(max(map(len, text.splitlines())), 100, command)
                examples = re.findall(r"^  (\S.*)", text.split("Examples:")[1].replace("\\\n", ""), re.M)
                self.assertTrue(examples, command)
                # Those that start with another program, or name the user's own file, cannot answer here.
                for example in filter(lambda line: line.startswith("roofcalc"), examples):
                    done = subprocess.run(example, shell=True, cwd=folder, capture_output=True, encoding="utf-8",
                                          stdin=subprocess.DEVNULL)
                    self.assertTrue(done.returncode < 2 or "No such file" in done.stderr, f"{example}: {done.stderr}")

    def on_a_terminal(self, **environment):
        ours, theirs = pty.openpty()
        subprocess.run(MAIN_JOB, stdout=theirs, env=environment, check=True)
        os.close(theirs)
        with open(ours, "rb", buffering=0) as screen:
            return screen.read(1000)

    def test_colour_is_for_a_terminal_that_wants_it(self):
        self.assertIn(b"\033[", self.on_a_terminal(TERM="xterm"))
        self.assertNotIn(b"\033[", self.on_a_terminal(TERM="xterm", NO_COLOR="1"))
        self.assertNotIn(b"\033[", subprocess.check_output(MAIN_JOB))

    def test_a_closed_pipe_is_an_error(self):
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run(MAIN_JOB, stdout=writer, stderr=subprocess.PIPE)
        os.close(writer)
        self.assertEqual((done.returncode, done.stderr), (2, b"roofcalc: cannot write to standard output: Broken pipe\n"))

"""Worksheets and reports as HTML, in headless Chromium."""
import contextlib
import csv
import json
import os
import re
import subprocess
import unittest

import browser
from browser import DOWN, ENTER, TAB

ROOFCALC = os.environ["ROOFCALC"]
SHEET = ["worksheet", "--seed", "3", "--questions", "60"]
ASKED = {"ms": 1e-3, "%": 0.01, "MB": 1e6, "GB": 1e9, "GB/s": 1e9, "TFLOP/s": 1e12}


def run(*arguments):
    return subprocess.run([ROOFCALC, *map(str, arguments)], capture_output=True, encoding="utf-8", check=True).stdout


def as_asked(question, number):
    return number / ASKED.get(question["asked_unit"], 1)


@unittest.skipUnless(browser.BROWSER and browser.DRIVER, "needs Chromium and ChromeDriver")
class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        stack = contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        cls.browser = stack.enter_context(browser.start())
        cls.folder, cls.evaluate, cls.press, cls.shown = cls.browser.folder, cls.browser.evaluate, cls.browser.press, cls.browser.shown
        run(*SHEET, "--key", "-o", cls.folder / "key.html")
        run(*SHEET, "--key", "-o", cls.folder / "key.csv")
        run(*SHEET, "-o", cls.folder / "sheet.html")
        cls.questions = json.loads(run(*SHEET, "--key", "--json"))["results"]

    def setUp(self):
        self.browser.emulate(1000)
        self.addCleanup(self.evaluate, "localStorage.clear()")

    def open(self, name):
        self.browser.open(self.folder / name)

    def outcomes(self, rows):
        return self.evaluate("""return arguments[0].map(([number, typed]) => {
            const form = document.forms[number - 1];
            form.elements.answer.value = typed;
            show(form, true);
            return form.querySelector("output").className;
        })""", rows)

    def pages(self):
        return len(re.findall(rb"/Type /Page\b", self.browser.printed()))

    def test_a_typed_answer_gets_its_feedback(self):
        self.open("key.html")
        first, second = self.questions[:2]
        self.press(f"{TAB}{as_asked(first, first['answer']):g}{ENTER}")
        self.assertEqual(self.shown("output"), "Correct.")
        self.assertEqual(self.shown(".score"), "1 of 60 correct")
        self.assertNotIn(first["steps"][0], self.shown("section"))
        self.press(TAB + TAB + ENTER)
        self.assertIn(first["steps"][0], self.shown("section"))
        slip = second["slips"][0]
        self.press(f"{TAB}{as_asked(second, slip['answer']):g}{ENTER}".replace(".", ","))
        self.assertEqual(self.shown("output", 1), f"Not yet. {slip['feedback']}")

    def test_a_choice_is_made_by_keyboard(self):
        self.open("key.html")
        index = next(i for i, q in enumerate(self.questions) if q["kind"] == "bound")
        self.evaluate("document.forms[arguments[0]].querySelector('input').focus()", index)
        feedback = []
        for keys in (" ", DOWN):
            self.press(keys + ENTER)
            feedback.append(self.shown("output", index) == "Correct.")
        first_is_right = f"(a) {self.questions[index]['answer']}" in self.questions[index]["question"]
        self.assertEqual(feedback, [first_is_right, not first_is_right])

    def test_the_page_marks_as_grade_does(self):
        rows = []
        for q in self.questions:
            if q["unit"] == "choice":
                rows += [(q["number"], letter) for letter in re.findall(r"^\((\w)\)", q["question"], re.M)]
                continue
            right, unit = as_asked(q, q["answer"]), q["asked_unit"]
            typed = [repr(right), f"{right:g} blocks", f"{right:g} {unit.replace('B/s', 'Bps')}", f"{right:.2g}", f"{right:.4f} {unit}".replace(".", ","), f"~{right:,.3f}{unit}",
                     f"{3 * right:g}/3", f"{right * 1.015:g}", f"{right * 1.06:g}", f"{right * 1000:g} {unit}", "no idea", "", "no conflict",
                     f"t = 1/2 ≈ {right:g} ({unit})", f"roughly {right:g} {unit}, I think!", f"{right:g} or {right:g}",
                     f"{right / 100:g} x 10^2 {unit.replace('/', ' per ').replace('%', 'per cent')}", f"{right:g} (furlongs)",
                     *(f"{as_asked(q, slip['answer']):.4g}" for slip in q["slips"])]
            rows += [(q["number"], text) for text in typed]
        with open(self.folder / "answers.csv", "w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("student", "number", "answer"), *(("s", *row) for row in rows)])
        marks = json.loads(run("grade", self.folder / "key.csv", self.folder / "answers.csv", "--json"))["results"]
        self.open("key.html")
        outcomes = self.outcomes(rows)
        self.assertEqual([pair for pair in zip(rows, outcomes, (m["outcome"] for m in marks), strict=True) if pair[1] != pair[2]], [])
        self.assertEqual(set(outcomes), {"correct", "slip", "wrong", "blank", "unreadable"})

    def test_a_number_is_in_the_unit_beside_its_field(self):
        self.open("key.html")
        time, warps, rate = (next(q for q in self.questions if q["asked_unit"] == unit) for unit in ("ms", "warps", "GB/s"))
        self.assertEqual(self.outcomes([(time["number"], repr(time["answer"])), (warps["number"], f"{warps['answer']} blocks"),
                                        (rate["number"], f"{as_asked(rate, rate['answer']):g} GBps")]), ["slip", "unreadable", "correct"])

    def test_answers_last_until_they_are_changed(self):
        self.open("key.html")
        typed = f"{as_asked(self.questions[0], self.questions[0]['answer']):g}"
        self.press(TAB + typed + ENTER)
        self.browser.send("/refresh")
        self.assertEqual((self.evaluate("return document.forms[0].answer.value"), self.shown("output")), (typed, "Correct."))
        self.browser.devtools("Emulation.setEmulatedMedia", media="print")
        self.assertEqual(self.evaluate("return [0, 1].map((i) => document.forms[i].answer.checkVisibility())"), [True, False])
        self.browser.emulate(1000)
        self.press(TAB + "7")
        self.assertEqual((self.shown("output"), self.shown(".score")), ("", "0 of 60 correct"))
        self.browser.click("footer button")
        self.browser.send("/refresh")
        self.assertEqual(self.evaluate("return document.forms[0].answer.value"), "")

    def test_feedback_stays_clear_of_the_score(self):
        self.open("key.html")
        self.assertGreaterEqual(self.evaluate("""const form = document.forms[8];
            form.scrollIntoView(false);
            scrollBy(0, -70);
            form.elements.answer.value = "1";
            form.requestSubmit();
            return document.querySelector("footer").getBoundingClientRect().top - form.querySelector("output").getBoundingClientRect().bottom"""), 0)

    def test_it_is_legible_on_a_phone_and_fetches_nothing(self):
        reports = {"predict.html": ["predict", "examples/transpose.ptx", "-d", "h100", "--kernel", "transpose_tiled", "--grid", "8x8", "--block", "32x8", "--args", "_,_,256"],
                   "roofs.html": ["-d", "v100,a100,h100", "examples/kernels.csv"],
                   "timeline.html": ["timeline", "examples/timeline/overlapped_cuda_gpu_trace.csv"]}
        for name, words in reports.items():
            run(*words, "-o", self.folder / name)
        for name in ("sheet.html", "key.html", *reports):
            self.assertIsNone(re.search(r"src=|href=|url\((?!#)|@import", (self.folder / name).read_text("utf-8")))
            self.open(name)
            self.evaluate("document.querySelectorAll('details').forEach((details) => (details.open = true))")
            for dark in (False, True):
                with self.subTest(name=name, dark=dark):
                    self.browser.emulate(390, dark=dark)
                    self.assertEqual(self.evaluate("return document.documentElement.scrollWidth"), 390)
                    self.assertEqual(self.evaluate("return [...document.querySelectorAll('pre, .scroll')].filter((box) => box.scrollWidth > box.clientWidth).length"), 0)
                    self.assertEqual(self.evaluate("return getComputedStyle(document.documentElement).backgroundColor") != "rgb(255, 255, 255)", dark)
                    contrast, size = self.evaluate(browser.LEGIBILITY)
                    self.assertGreater(contrast, 3.5)
                    self.assertGreaterEqual(size, 7 if name == "key.html" else 11)  # a key has lane numbers in small cells
        self.open("predict.html")
        self.assertIn("transpose_tiled", self.evaluate("return document.title"))

    def test_each_variant_prints_on_leaves_of_its_own(self):
        for questions, pages in ((1, 2 + 2 + 1), (7, 4 + 4 + 3)):
            run("worksheet", "--seed", 1, "--questions", questions, "--students", 3, "--title", "<script>x</script>", "-o", self.folder / "three.html")
            self.open("three.html")
            self.assertEqual(self.shown("h1"), "<script>x</script>")
            self.assertEqual(self.pages(), pages)

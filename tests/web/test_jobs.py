"""The page's main jobs, end to end."""
import csv
import io
import json
import shlex
import urllib.parse
from pathlib import Path

import browser
from browser import DOWN, ENTER, ESCAPE, RIGHT, TAB
from page import PAGE, PageTest, native

OCCUPANCY = "occupancy -d a100 --block 256 --registers 72"
BACKSPACE = "\ue003"
MARKUP = "<img src=x onerror=alert(1)>"
UNNAMED = """return [...document.querySelectorAll("input, select, textarea, button, a, iframe")].filter((control) =>
    !(control.labels?.[0]?.textContent || control.ariaLabel || control.title || control.matches("a, button") && control.textContent))
    .filter((control) => control.checkVisibility()).map((control) => control.outerHTML)"""


class Jobs(PageTest):
    def address(self):
        return urllib.parse.unquote(self.evaluate("return location.hash")[1:])

    def test_it_is_one_small_file_that_opens_on_an_answer(self):
        self.assertLess(PAGE.stat().st_size, 2_000_000)
        self.browser.open(PAGE)
        self.settle()
        self.assertIn("Memory-bound", self.headline())
        self.assertEqual(self.evaluate("return performance.getEntriesByType('resource').map((each) => each.name).filter((name) => !/^(blob|data):/.test(name))"), [])

    def test_the_answer_follows_typing_and_sliders_and_back_undoes_them(self):
        self.go(OCCUPANCY)
        self.assertIn("37.5%", self.headline())
        self.retype("registers", "32")
        self.assertIn("100%", self.headline())
        self.type("[data-key=block] [type=range]", RIGHT)
        self.assertEqual(self.address(), "occupancy -d a100 --block 288 --registers 32")
        self.assertIn("7 blocks", self.headline())
        self.browser.send("/back")
        self.settle()
        self.assertEqual(self.command(), "roofcalc occupancy -d a100 --block 256 --registers 32")
        self.assertIn("100%", self.headline())

    def test_an_operator_has_fields_for_its_own_parameters(self):
        self.go("op gemm m=n=k=4096 -d h100")
        self.retype("parameter-n", "16")
        self.assertEqual(self.command(), "roofcalc op gemm m=k=4096 n=16 -d h100")
        self.retype("operands", "softm" + ENTER)
        self.assertIn("softmax", self.shown(".report h2"))

    def test_devices_are_searched_and_compared_by_keyboard(self):
        self.go("-d a100 --flops 2G --bytes 8GB")
        self.retype("device", "4090" + ESCAPE)
        self.assertEqual(self.evaluate("return document.activeElement.value"), "A100 SXM4 40GB")
        self.retype("device", "h100 pcie" + ENTER)
        self.browser.press(TAB + ENTER + "rtx 3090" + DOWN + "\ue013" + ENTER)
        self.settle()
        self.assertRegex(self.command(), r"-d h100-pcie,rtx-3090\S* ")
        self.assertIn("H100 PCIe is fastest", self.headline())

    def test_a_proposed_fix_is_one_click(self):
        banks = "banks --array 'float t[32][32]' --store 't[ty][tx]' --load 't[tx][ty]' --block 32x32 --fix"
        for line, label, key, value in ((OCCUPANCY, "64 registers", "occupancy", 0.5), (banks, "padding", "ways", 1), (banks, "swizzle", "ways", 1),
                                        ("coalesce 'a[tx * n + ty]' -D n=4096 --block 32x8", "Try", "efficiency", 1),
                                        ("model llama-3.1-70b -d h100", "gpus", "fits", True)):
            with self.subTest(line=line, label=label):
                self.go(line)
                self.click(".tries a", label)
                self.assertEqual({result[key] for result in json.loads(self.download("JSON"))["results"]}, {value})

    def test_pointing_and_arrow_keys_show_values(self):
        self.go("banks --stride 2")
        cell = self.evaluate("return document.querySelector('[data-tip^=\"lane 17\"]')")
        self.browser.send("/actions", actions=[{"type": "pointer", "id": "mouse", "actions": [{"type": "pointerMove", "origin": cell, "x": 0, "y": 0}]}])
        self.assertIn("Bank 2, for byte 136", self.shown("#tip"))
        self.go(OCCUPANCY)
        self.type("figure", RIGHT + RIGHT)
        self.assertRegex(self.shown("#announcer"), r"threads per block: over 32 and up to 64\s+occupancy: 43.8%")

    def test_bad_input_gets_its_message_beside_the_field(self):
        self.go("-d a100 --flops 2G --bytes 8GB")
        self.retype("bytes", "8Gb")
        self.retype("flops", "3G")
        self.assertIn("'8Gb'", self.shown("[data-key=bytes] .error"))
        self.assertEqual(self.evaluate("return [...document.querySelectorAll('[aria-invalid]')].map((field) => field.value)"), ["8Gb"])
        self.browser.wait("return location.hash.includes('3G')")
        self.browser.send("/refresh")
        self.settle()
        self.assertIn("'8Gb'", self.shown("[data-key=bytes] .error"))
        self.retype("bytes", "7GB")
        self.assertIn("0.429 FLOP/B", self.headline())
        self.go("diagnose mine.ncu-rep")
        self.assertIn("a link carries no files", self.shown("[data-key=''] .error"))
        self.go("dry-run a.cu -d h100")
        self.assertIn("use the command line", self.shown(".answer"))

    def test_a_bare_name_opens_the_example_and_messages_use_the_labels(self):
        self.go("roofline")
        self.assertIn("Memory-bound", self.headline())
        self.retype("flops", BACKSPACE)
        self.assertRegex(self.shown("[data-key=flops] .error"), "^“FLOPs” is missing; give “FLOPs” and “Bytes moved”")
        self.retype("flops", "--bytes")
        self.assertIn("'--bytes'", self.shown("[data-key=flops] .error"))
        self.go("coalesce")
        self.retype("operands", BACKSPACE)
        self.assertIn("Give an access", self.shown("[data-key=''] .error"))
        self.retype("operands", "a[i]")
        self.assertIn("i=VALUE under “Definitions”", self.shown("[data-key=''] .error"))

    def test_the_example_gives_way_to_what_cannot_go_with_it(self):
        mine = self.folder / "own.ptx"
        mine.write_text(Path("examples/transpose.ptx").read_text().replace("transpose_", "own_"))
        for screen, key, typed, headline in (("roofline", "operands", Path("examples/kernels.csv").resolve(), "memory-bound and"),
                                             ("occupancy", "operands", Path("examples/ptxas.log").resolve(), "compiled kernels"),
                                             ("predict", "operands", mine, "Which kernel"), ("banks", "stride", "16", "16-way"),
                                             ("coalesce", "stride", "2", "8 sectors"), ("coalesce", "offset", "1", "5 sectors"),
                                             ("model llama-3.1-8b -d h100 --output 256", "train", " ", "Training")):
            with self.subTest(screen=screen, key=key):
                self.go(screen)
                self.evaluate("document.querySelector('.more').open = true")
                self.type(f"#field-{key}", str(typed))
                self.assertEqual(self.shown(".status"), "")
                self.assertIn(headline, self.headline())
        self.go("banks 't[tx]'")
        self.click(".more summary")
        self.retype("stride", "2")
        self.assertEqual(self.command(), "roofcalc banks 't[tx]' --stride 2")

    def test_users_text_stays_text(self):
        path = self.folder / f"{MARKUP}.csv"
        path.write_text(f"name,flops,bytes\n{MARKUP},1G,1GB\n")
        self.choose(path)
        self.assertIn(MARKUP, self.shown(".report"))
        self.retype("device", MARKUP + ENTER)
        self.assertIn(MARKUP, self.shown("[data-key=device] .error"))
        self.assertEqual(self.evaluate("return document.images.length"), 0)
        self.assertEqual(shlex.split(self.command()), ["roofcalc", "roofline", path.name, "-d", MARKUP])

    def test_answers_and_charts_download(self):
        self.go(OCCUPANCY)
        for label, name in (("Chart as SVG", "svg"), ("HTML", "html"), ("CSV", "csv"), ("Markdown", "markdown")):
            self.assertEqual(self.download(label).decode(), native(*OCCUPANCY.split(), "--format", name).stdout)
        self.assertEqual(self.download("Chart as PNG")[:4], b"\x89PNG")
        self.go("calibrate examples/probe-h100.csv --save mine.yaml")
        self.click(".keep button", "mine.yaml")
        saved = self.folder / "downloads/mine.yaml"
        self.browser.until(lambda: saved.exists() and "name:" in saved.read_text())

    def test_pasted_text_is_read_and_kept(self):
        self.go("open")
        self.type("#pasted", "nothing known")
        self.click("button", "Read it")
        self.assertIn("not a kind of file", self.shown(".trouble"))
        self.assertEqual(self.evaluate("return document.querySelector('#pasted').value"), "nothing known")
        self.evaluate("document.querySelector('#pasted').value = arguments[0]", Path("examples/transpose_tiled.ncu.txt").read_text())
        self.click("button", "Read it")
        self.browser.send("/refresh")
        self.settle()
        self.assertIn("bank-conflicts", self.shown(".finding"))

    def test_dropped_ptx_gets_a_form_for_its_launch(self):
        self.go(OCCUPANCY)
        self.evaluate("""const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([arguments[0]], "mine.ptx"));
            document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }))""", Path("examples/transpose.ptx").read_text())
        self.browser.wait("return document.querySelector('#field-kernel')?.placeholder == 'Choose one of 3'")
        self.click(".tiles a", "transpose_naive")
        self.assertEqual(self.headline(), "How is transpose_naive launched?")
        self.retype("kernel", "tiled" + ENTER)
        self.type("[aria-label='Argument 3, i32']", "4096")
        self.retype("grid", "128x128")
        self.retype("block", "32x8")
        self.assertIn("--kernel transpose_tiled --args _,_,4096 --grid 128x128 --block 32x8", self.command())
        self.assertIn("bank-conflicts", self.shown(".finding"))

    def test_long_work_shows_progress_and_can_be_cancelled(self):
        path = self.folder / "spin.ptx"
        path.write_text(""".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry spin() {\n.reg .b32 %r<2>; .reg .pred %p<2>;
            mov.u32 %r1, %tid.x;\nL: mad.lo.u32 %r1, %r1, 1664525, 1013904223; setp.ne.u32 %p1, %r1, 7; @%p1 bra L;\nret;\n}\n""")
        self.choose(path)
        self.browser.open(PAGE, "#" + urllib.parse.quote("predict spin.ptx -d h100 --grid 1 --block 32 --budget 2G"))
        self.browser.element(".status progress")
        self.click(".status button", "Cancel")
        self.assertIn("Cancelled", self.shown(".status"))
        self.go(OCCUPANCY)
        self.assertIn("37.5%", self.headline())

    def test_practice_is_marked_kept_and_opens_in_a_calculator(self):
        question = json.loads(native("worksheet", "--key", "--json", "--questions", 1, "--topics", "sectors", "--seed", 1).stdout)["results"][0]
        card = "[data-topic=sectors]"
        self.go("learn cause")
        self.type(f"{card} input", f"{question['slips'][0]['answer']}{ENTER}")
        self.assertIn(question["slips"][0]["feedback"], self.shown(f"{card} output"))
        self.type(f"{card} input", f"\ue009a\ue000{question['answer']}")
        self.assertEqual(self.shown(f"{card} output"), "")
        self.type(f"{card} input", ENTER)
        self.click(f"{card} a")
        self.assertIn(f"{question['answer']} sectors", self.headline())
        self.browser.send("/back")
        self.browser.send("/refresh")
        self.settle()
        self.assertEqual((self.shown(f"{card} output"), self.shown(".path [aria-current] small")), ("Correct.", "1 of 4 correct"))
        self.click(f"{card} summary")
        self.assertIn(f"Answer: {question['answer']} sectors", self.shown(f"{card} details"))
        self.click(f"{card} button", "Another")
        self.assertNotIn(question["question"].split("\n")[1].strip(), self.shown(card))

    def test_a_teacher_makes_sheets_and_marks_them(self):
        self.go("worksheet --questions 2 --topics banks --seed 1 --key")
        self.browser.wait("return frames[0].document.readyState == 'complete' && frames[0].document.forms.length")
        self.assertEqual(self.evaluate("const [form] = frames[0].document.forms; form.requestSubmit(); return form.querySelector('output').className"), "blank")
        self.go("worksheet --questions 2 --topics banks")
        self.retype("students", "2")
        self.assertEqual(self.download("Sheets").count(b"<article>"), 2)
        key = self.download("Key for marking").decode()
        right = [row["answer"] for row in csv.DictReader(io.StringIO(key)) if row["variant"] == "2"]
        (self.folder / "key.csv").write_text(key)
        (self.folder / "class.csv").write_text(f"student,variant,Q1,Q2\nA,2,{right[0]},999\n")
        self.click("#tabs a", "Mark answers")
        self.type("#field-answers", str(self.folder / "class.csv"))
        self.assertEqual(self.shown(".answer").strip(), "Choose the key that was downloaded with the sheets.")
        self.type("#field-key", str(self.folder / "key.csv"))
        self.assertIn("1 of 2 answers", self.headline())
        self.click("[data-key=key] .remove")
        self.assertIn("class.csv", self.shown("[data-key=answers]"))

    def test_sheets_are_named_by_their_title_and_print_without_the_seed(self):
        self.go("worksheet --questions 1 --title 'Week 3: banks' --seed 987654")
        self.click(".keep button", "Key for marking")
        self.browser.until((self.folder / "downloads/Week-3-banks-key.csv").exists)
        self.evaluate("""frames[0].print = () => (window.printed = true);
            dispatchEvent(new KeyboardEvent("keydown", { key: "p", ctrlKey: true }))""")
        self.assertTrue(self.evaluate("return window.printed"))
        self.browser.devtools("Emulation.setEmulatedMedia", media="print")
        self.assertNotIn("987654", self.shown("body"))

    def test_an_empty_seed_still_gives_one_key_and_new_questions_are_one_click(self):
        self.go("worksheet --questions 2 --seed 1")
        self.retype("seed", BACKSPACE)
        key = self.download("Key for marking")
        self.download("Sheets")
        self.assertEqual(self.download("Key for marking"), key)
        self.click("button", "Make new questions")
        self.assertNotEqual(self.download("Key for marking"), key)

    def test_files_and_half_filled_forms_are_not_met_with_an_error(self):
        self.choose("examples/launches.csv")
        self.assertIn("occupancy", self.headline())
        self.choose("examples/transpose.cu", "examples/transpose.ptx")
        self.click(".tiles a", "transpose_naive")
        self.type("[aria-label^='Argument 3']", "4096")
        self.assertIn("Give the grid", self.shown(".status"))
        self.assertIsNone(self.evaluate("return document.querySelector('.error:not(:empty)')"))

    def test_the_headline_stays_in_sight_of_a_field_far_down_the_form(self):
        self.go("banks")
        self.click(".more summary")
        self.assertFalse(self.evaluate("return document.querySelector('.glance').checkVisibility()"))
        self.retype("grid", "2")
        self.browser.wait("return document.querySelector('.glance').checkVisibility()")
        self.assertEqual(self.shown(".glance"), self.headline())

    def test_a_headline_keeps_each_unit_with_its_number(self):
        self.go("roofline")
        self.assertEqual(self.evaluate("return [...document.querySelectorAll('.quantity')].map((each) => each.textContent)"), ["5 FLOP/B", "1.19 ms", "16.8 TFLOP/s"])

    def test_a_phone_shows_three_devices_side_by_side(self):
        self.browser.emulate(390)
        self.go("devices a100 h100 b200")
        self.assertEqual(self.evaluate("""return Math.max(...[...document.querySelectorAll(".wide tr")].map((row) =>
            new Set([...row.querySelectorAll("td:not(:first-child, :empty)")].map((cell) => cell.offsetTop)).size))"""), 1)

    def test_a_phone_cuts_off_no_legend(self):
        self.browser.emulate(390)
        self.go("op gemm m=1..4096 n=k=8192 --precision bf16 -d h100")
        self.assertEqual(self.evaluate("""const svg = document.querySelector("figure svg + svg");
            return [...svg.querySelectorAll("text")].filter((text) => text.getBoundingClientRect().right > svg.getBoundingClientRect().right).length"""), 0)

    def test_a_phone_breaks_no_number(self):
        self.browser.emulate(390)
        self.go("model")
        self.assertEqual(self.evaluate("""return Math.max(...[...document.querySelectorAll("td.number:not(:empty)")].map((cell) => {
            const range = new Range();
            range.selectNodeContents(cell);
            return range.getClientRects().length;
        }))"""), 1)

    def test_every_screen_fits_a_phone_in_both_themes_with_named_controls(self):
        lines = set()
        for section in ("open", "learn", "worksheet", "roofline -d v100,a100,h100 examples/kernels.csv"):
            self.go(section)
            lines |= set(self.evaluate("return [...document.querySelectorAll('#tabs a, .path a, .tiles a')].map((link) => decodeURIComponent(link.hash.slice(1)))"))
        for line in sorted(lines):
            self.go(line)
            self.evaluate("document.querySelectorAll('details').forEach((details) => (details.open = true))")
            for dark in (False, True):
                with self.subTest(line=line, dark=dark):
                    self.browser.emulate(390, dark=dark)
                    self.assertEqual(self.evaluate("return [document.documentElement.scrollWidth, document.querySelector('.error:not(:empty)')?.textContent]"), [390, None])
                    contrast, size = self.evaluate(browser.LEGIBILITY)
                    self.assertGreater(contrast, 3.5)
                    self.assertGreaterEqual(size, 10.5)
            self.assertEqual(self.evaluate(UNNAMED), [], line)

"""The Python package, as `make python` puts it together."""
import array
import copy
import inspect
import json
import os
import pickle
import tempfile
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from questions import answer as command_line
from questions import import_package

roofcalc = import_package()
MAIN_JOB = {"device": "a100", "flops": 2e9, "bytes": "8GB"}
TRANSPOSE = {"device": "h100", "kernel": "transpose_tiled", "grid": (64, 64), "block": (32, 8), "registers": 24}


class Calls(unittest.TestCase):
    def test_keywords_mean_what_flags_do(self):
        for got, line in (
            (roofcalc.roofline(device=["v100", "a100"], flops=2e9, bytes="8GB", time=0.01), "-d v100,a100 --flops 2e9 --bytes 8GB --time 10ms"),
            (roofcalc.op("gemm", m=16, n=4096, k=4096, precision="bf16", device="h100"), "op gemm m=16 n=4096 k=4096 --precision bf16 -d h100"),
            (roofcalc.op("gemm", m=range(1, 4), n=64, k=64, device="h100"), "op gemm m=1..3:1 n=64 k=64 -d h100"),
            (roofcalc.banks("s[k * tx]", for_={"k": range(0, 8, 2)}), "banks 's[k * tx]' --for k=0..6:2"),
            (roofcalc.occupancy(device="a100", threads=(32, 8), regs=72, no_opt_in=True), "occupancy -d a100 --block 32x8 --registers 72 --no-opt-in"),
            (roofcalc.coalesce("-tx + n + k", define={"n": 64}, for_="k=0..3"), "coalesce -D n=64 --for k=0..3 -- '-tx + n + k'"),
            (roofcalc.coalesce(addresses=[0, 4, None, 256], width=4), "coalesce --addresses '0 4 - 256' --width 4"),
            (roofcalc.diagnose(memory=15, compute=12, explain=True), "diagnose --memory 15 --compute 12 --explain"),
            (roofcalc.predict(Path("examples/transpose.ptx"), args=["_", "_", 2048], **TRANSPOSE),
             "predict examples/transpose.ptx -d h100 --kernel transpose_tiled --grid 64x64 --block 32x8 --registers 24 --args _,_,2048"),
        ):
            with self.subTest(line):
                want = json.loads(command_line("--json " + line).stdout)
                self.assertEqual((got.results, got.warnings, got.headline), (want["results"], want["warnings"], want["headline"]))
                self.assertEqual(str(got), command_line(line).stdout)

    def test_every_command_and_option_is_there_and_documented(self):
        for command in json.loads(command_line("help --json").stdout)["results"]:
            if command["name"] != "help":
                function = getattr(roofcalc, command["name"].replace("-", "_"))
                keywords = {name.rstrip("_").replace("_", "-") for name in inspect.signature(function).parameters}
                for option in (option for option in command["options"] if not option["common"]):
                    self.assertIn(option["name"], keywords)
                    self.assertIn(option["help"].split()[0], function.__doc__)
                self.assertNotRegex(function.__doc__, "--require|exit with")

    def test_files_are_paths_or_bytes(self):
        path = Path("examples/transpose_tiled.ncu.txt")
        times = {roofcalc.diagnose(file).time for file in (path, str(path), path.read_bytes(), path.read_text().encode("utf-16"), [path])}
        self.assertEqual(len(times), 1)
        self.assertEqual(roofcalc.roofline(device=b"extends: a100\npeak_bandwidth: 1TB/s\n", flops=1, bytes=1e9).min_time, 1e-3)

    def test_an_open_file_or_a_config_serves_as_a_file(self):
        path = Path("examples/transpose_tiled.ncu.txt")
        for mode in ("r", "rb"):
            with path.open(mode) as file:
                self.assertEqual(roofcalc.diagnose(file).time, roofcalc.diagnose(path).time)
        config = {"model_type": "gpt2", "n_embd": 768, "n_layer": 12, "n_head": 12, "vocab_size": 50257, "n_positions": 1024}
        self.assertEqual(roofcalc.model(config, device="h100", prompt=100)["parameters"], 124_439_808)

    def test_text_of_several_lines_is_a_files_content(self):
        self.assertEqual(roofcalc.roofline("flops,bytes\n1,4\n", device="extends: a100\nname: Mine\n").intensity, 0.25)
        self.assertEqual(roofcalc.coalesce("a[2 *\n tx]").efficiency, 0.5)

    def test_an_answer_serves_as_a_key_or_a_baseline(self):
        sheet = roofcalc.worksheet(questions=1, topics="banks", seed=1, key=True)
        self.assertTrue(roofcalc.grade(sheet, f"student,Q1\nA,{sheet.answer}\n").correct)
        launch = {"args": "_,_,2048", **TRANSPOSE}
        before = roofcalc.predict("examples/transpose.ptx", **launch)
        after = roofcalc.predict("examples/transpose.ptx", baseline=before, **launch | {"kernel": "transpose_padded"})
        self.assertIn("faster", str(after))

    def test_a_parameter_of_none_is_left_out(self):
        self.assertEqual(roofcalc.op("gemm", m=2, n=2, k=2, batch=None, device="h100").flops, 16)

    def test_a_device_file_is_read_anew(self):
        with tempfile.TemporaryDirectory() as folder:
            for terabytes in (1, 2):
                (path := Path(folder, "gpu.yaml")).write_text(f"extends: a100\npeak_bandwidth: {terabytes}TB/s\n")
                self.assertEqual(roofcalc.devices(path).peak_bandwidth, terabytes * 1e12)

    def test_bad_input(self):
        for words, call in (("a1000000", lambda: roofcalc.roofline(device="a1000000", flops=1, bytes=1)),
                            ("absent.csv", lambda: roofcalc.diagnose("absent.csv")),
                            ("-absent", lambda: roofcalc.timeline("-absent")),
                            ("NUL", lambda: roofcalc.devices("a100\0")),
                            ("None is not a file", lambda: roofcalc.diagnose(None)),
                            ("--block", lambda: roofcalc.occupancy(device="a100", block=(0, 8))),
                            ("rising range", lambda: roofcalc.op("gemm", m=[128, 256], n=64, k=64, device="h100")),
                            ("dynamic_shared takes one value", lambda: roofcalc.occupancy(device="a100", dynamic_shared=[16, 128])),
                            ("no figure", lambda: roofcalc.op().render("svg"))):
            with self.subTest(words), self.assertRaisesRegex(roofcalc.Error, words):
                call()

    def test_a_failed_requirement_raises_with_the_answer(self):
        with self.assertRaisesRegex(AssertionError, "occupancy is 37.5%") as caught:
            roofcalc.occupancy(device="a100", block=256, registers=72, require=["blocks_per_sm>0", "occupancy>=50%"])
        self.assertEqual(caught.exception.answer.blocks_per_sm, 3)

    def test_outputs(self):
        with tempfile.TemporaryDirectory() as folder:
            roofcalc.roofline(**MAIN_JOB, output=Path(folder, "a.json"), plot=f"{folder}/a.svg")
            self.assertEqual(json.loads(Path(folder, "a.json").read_text())["results"][0]["bound"], "memory")
            sheets = roofcalc.worksheet(students=2, seed=1, questions=1, output=f"{folder}/class")
            self.assertIn("wrote 2 sheets", str(sheets))
            self.assertEqual(sorted(os.listdir(folder)), ["a.json", "a.svg", "class", "class-key.csv"])

    def test_calls_release_the_gil(self):
        """The call blocks on a pipe that only another Python thread can fill."""
        with tempfile.TemporaryDirectory() as folder:
            os.mkfifo(pipe := f"{folder}/pipe")
            writer = threading.Thread(target=Path(pipe).write_text, args=["flops,bytes\n1,4\n"], daemon=True)
            writer.start()
            self.assertEqual(roofcalc.roofline(pipe, device="a100").intensity, 0.25)

    def test_threads_agree(self):
        with ThreadPoolExecutor(4) as pool:
            texts = set(pool.map(lambda _: str(roofcalc.roofline(device="t4,l4", flops=1e9, bytes=1e9)), range(40)))
        self.assertEqual(len(texts), 1)


class Answers(unittest.TestCase):
    def test_attributes(self):
        one, two = roofcalc.roofline(**MAIN_JOB), roofcalc.roofline(**MAIN_JOB | {"device": "a100,h100"})
        self.assertEqual((one.bound, one.time, one[0]["intensity"], len(two)), ("memory", None, 0.25, 2))
        self.assertIn("min_time", dir(one))
        self.assertRaisesRegex(AttributeError, "2 results", lambda: two.bound)
        self.assertRaisesRegex(AttributeError, "no 'bund'", lambda: one.bund)

    def test_a_notebook_gets_a_fragment_whose_style_stays_inside(self):
        page = roofcalc.roofline(**MAIN_JOB, name="<script>")._repr_html_()
        self.assertRegex(page, r'(?s)^<div class="roofcalc"><style>\.roofcalc \{.*\}</style>.*<svg.*</div>$')
        self.assertNotRegex(page, ":root|<html|<body|<script")

    def test_copies_outlive_the_original(self):
        original = roofcalc.roofline(**MAIN_JOB)
        copies, text = [copy.copy(original), pickle.loads(pickle.dumps(original))], str(original)
        del original
        self.assertEqual([(str(other), other.bound) for other in copies], [(text, "memory")] * 2)


class Batch(unittest.TestCase):
    def test_any_integer_buffer_gives_what_single_calls_do(self):
        registers = [24 + i % 100 for i in range(2500)]
        single = {count: roofcalc.occupancy(device="a100", block=128, registers=count, dynamic_shared=9000).blocks_per_sm for count in set(registers)}
        want = [single[count] for count in registers]
        for code in "bBhHiIqQ":
            buffer = memoryview(array.array(code, registers)).toreadonly()
            self.assertEqual(roofcalc.blocks_per_sm("a100", 128, buffer, 9000).tolist(), want)
            self.assertEqual(roofcalc.blocks_per_sm("a100", 128, buffer[::-3], 9000).tolist(), want[::-3])
        self.assertEqual(roofcalc.blocks_per_sm("a100", []).tolist(), [])

    def test_bad_batches(self):
        for words, arguments in (("item 2000", ([32] * 2000 + [0],)), ("differ in length", ([32, 64], [16])),
                                 ("whole numbers", (array.array("d", [32]),)), ("whole number", (32.5,))):
            with self.subTest(words), self.assertRaisesRegex(roofcalc.Error, words):
                roofcalc.blocks_per_sm("a100", *arguments)
        self.assertEqual(roofcalc.blocks_per_sm("a100", [2**32 + 32]).tolist(), [0])

"""The package with Triton, NumPy, pandas and pytest, and the examples. A test is skipped without its packages."""
import importlib.util
import json
import os
import subprocess
import sys
import tracemalloc
import unittest
import warnings
from pathlib import Path

from questions import ROOFCALC, import_package

roofcalc = import_package()
os.environ["TRITON_CACHE_DIR"] = os.path.join(os.path.dirname(ROOFCALC), "triton")


def needs(*modules):
    return unittest.skipUnless(all(map(importlib.util.find_spec, modules)), f"needs {' and '.join(modules)}")


class Examples(unittest.TestCase):
    @needs("numpy", "pandas")
    def test_the_lesson(self):
        shown, names = [], {}
        for cell in json.loads(Path("examples/python/lesson.ipynb").read_text())["cells"]:
            if cell["cell_type"] == "code":
                exec("".join(cell["source"][:-1]), names)
                shown.append(eval(cell["source"][-1], names))
        vectors, sweep, tile, cliffs = shown
        self.assertTrue("<svg" in vectors._repr_html_() and "<svg" in tile._repr_html_())
        self.assertEqual(list(sweep["bound"].drop_duplicates()), ["memory", "compute"])
        self.assertEqual(list(cliffs["blocks_per_sm"][:3]), [8, 6, 5])

    @needs("pytest")
    def test_the_gate(self):
        done = subprocess.run([sys.executable, "-B", "-m", "pytest", "-qp", "no:cacheprovider", "examples/python/test_gate.py"], capture_output=True, text=True)
        self.assertIn("2 passed", done.stdout)

    @needs("numpy")
    def test_arrays_are_not_copied(self):
        import numpy
        threads = numpy.full(2_000_000, 256)[::2]
        tracemalloc.start()
        blocks = numpy.asarray(roofcalc.blocks_per_sm("a100", threads, numpy.int64(72)))
        self.assertLess(tracemalloc.get_traced_memory()[1], 1.1 * blocks.nbytes)
        tracemalloc.stop()
        self.assertEqual((blocks.dtype, set(blocks.tolist())), (numpy.int32, {3}))

    @needs("numpy", "pandas")
    def test_a_frames_times_are_in_seconds_and_a_dtype_is_a_precision(self):
        import numpy
        import pandas
        for time in (0.002, "2ms"):
            frame = pandas.DataFrame({"flops": [1e9], "bytes": [1e9], "time": [time]})
            answer = roofcalc.roofline(frame, device="a100", precision=numpy.float16)
            self.assertEqual((answer.time, answer.precision), (0.002, "fp16"))
        self.assertEqual(roofcalc.roofline(pandas.DataFrame(answer), device="h100").time, 0.002)


@needs("triton", "numpy")
class Triton(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        global autotune, kernels, numpy, triton, rt
        sys.path += ["examples/python", "tests/data/python"]
        import autotune
        import kernels
        import numpy
        import triton

        from roofcalc import triton as rt

    def test_a_launch_from_its_own_call(self):
        n = 1 << 22
        for device, x in (("h100", rt.Tensor(n, "float16")), ("a100", numpy.empty(n, numpy.float16))):
            answer = rt.predict(kernels.scale, device)[lambda meta: (n // meta["BLOCK"],)](x, x, 0.5, n, stride=1, BLOCK=1024)
            self.assertEqual((answer.global_load_sectors, answer.global_store_sectors), (n * 2 // 32,) * 2)
            self.assertIn("tl.load", str(answer))

    def test_a_tensor_has_the_sizes_that_a_wrapper_asks_for(self):
        x = rt.Tensor((8, 4), triton.language.bfloat16)
        self.assertEqual((x.size(), x.size(-1), x.stride(0), x.element_size()), ((8, 4), 4, 4, 2))

    def test_a_tensor_that_is_too_small_is_reported(self):
        answer = rt.predict(kernels.scale, "h100")[(4,)](rt.Tensor(4096), rt.Tensor(100), 2.0, 4096, 1, BLOCK=1024)
        self.assertRegex(" ".join(answer.warnings), "outside|past")

    def test_spills_come_from_tritons_ptxas(self):
        def launch(**limit):
            return rt.predict(kernels.normalise, "h100")[(4096,)](rt.Tensor((4096, 8192)), BLOCK=8192, num_warps=4, **limit)
        free, held = launch(), launch(maxnreg=32)
        self.assertTrue(held.registers <= 32 < free.registers)
        self.assertGreater(held.likely_time, 1.2 * free.likely_time)

    def test_descriptors_made_on_the_host(self):
        from triton.tools.tensor_descriptor import TensorDescriptor
        descriptor = TensorDescriptor.from_tensor(rt.Tensor((4096, 4096), "bfloat16"), [64, 64])
        for device in ("h100", "a100"):
            answer = rt.predict(kernels.double, device)[(64, 64)](descriptor, descriptor)
            self.assertAlmostEqual(answer.dram_bytes / (4 * 4096**2), 1, delta=0.4)

    def test_the_autotuner_example(self):
        matrix = rt.Tensor((4096, 4096), "bfloat16")
        small, medium, large, too_deep = autotune.CONFIGS
        ranking = rt.rank(autotune.matmul, device="h100")[autotune.grid](matrix, matrix, matrix, 4096)
        self.assertEqual([entry.config for entry in ranking], [large, medium, small, too_deep])
        self.assertEqual((ranking[-1].launches, ranking[-1].likely_time), (False, None))
        self.assertIn("shared memory", ranking[-1].reason)

    def test_the_pruner_is_called_as_triton_calls_it(self):
        matrix = rt.Tensor((4096, 4096), "bfloat16")
        def kept(device):
            tuner = rt.prune(keep=2, device=device)(triton.autotune(autotune.CONFIGS, ["n"])(autotune.matmul.fn))
            tuner.nargs = dict(a=matrix, b=matrix, c=matrix)
            return tuner.prune_configs(dict(n=4096, grid=autotune.grid, warmup=False))
        self.assertEqual(kept("h100"), autotune.CONFIGS[2:0:-1])
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            self.assertEqual(kept("no-such-gpu"), autotune.CONFIGS)
        self.assertIn("no-such-gpu", str(caught[0].message))

    def test_mistakes(self):
        for words, call in (("NVIDIA", lambda: rt.predict(kernels.scale, "mi300x")), ("autotuned", lambda: rt.predict(autotune.matmul, "h100")),
                            ("not a @triton.jit", lambda: rt.predict(print, "h100")), ("above", lambda: rt.prune()(kernels.scale)),
                            ("no type 'f16'", lambda: rt.Tensor(8, "f16")), ("the grid", lambda: rt.predict(kernels.scale, "h100")(1)),
                            ("one NVIDIA GPU", lambda: rt.predict(kernels.scale, ["a100", "h100"])),
                            ("BLOCK", lambda: rt.predict(kernels.normalise, "h100")[(1,)](rt.Tensor(8)))):
            with self.subTest(words), self.assertRaisesRegex(roofcalc.Error, words):
                call()

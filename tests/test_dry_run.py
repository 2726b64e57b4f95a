"""dry-run on real programs, and predict's options that need nvcc. Skipped where there is none.

The host's own time is part of a dry run, so each check either leaves it out or has the GPU's work dwarf it.
"""
import json
import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOFCALC = str(Path(os.environ.get("ROOFCALC", "build/roofcalc")).resolve())
ROOT = Path(__file__).resolve().parent.parent
NVCC = shutil.which("nvcc")


def roofcalc(*words, cwd=None):
    return subprocess.run([ROOFCALC, *map(str, words)], capture_output=True, text=True, cwd=cwd, stdin=subprocess.DEVNULL)


def total_of(result, name):
    return sum(kernel["total"] for kernel in result["kernels"] if name in kernel["name"])


def gpu_findings(result):
    """The findings, without those that a slow host can add."""
    return [each for each in result["findings"] if each["id"] not in ("host-bound", "launch-bound", "late-setup")]


@unittest.skipUnless(NVCC, "needs nvcc")
class DryRun(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder = Path(folder.name)
        cls.program = cls.folder / "program"
        subprocess.run([NVCC, "-arch=sm_90", "-lineinfo", "-g", "-c", ROOT / "tests/dryrun/program.cu"], cwd=cls.folder, check=True)
        cls.link("shared", cls.program)

    @classmethod
    def link(cls, runtime, program):
        stubs = [f"-L{path}" for path in Path(NVCC).resolve().parent.parent.glob("lib*/stubs")]
        subprocess.run([NVCC, "--no-device-link", f"-cudart={runtime}", "-Xlinker=-zlazy", *stubs, "-lcuda", "program.o", "-o", program],
                       cwd=cls.folder, check=True)

    def run_scenario(self, scenario, *options):
        """The result, the warnings as one text, and what the program said."""
        done = roofcalc("dry-run", "-d", "h100", self.program, "--json", *options, "--", scenario)
        self.assertEqual(done.returncode, 0, done.stderr)
        answer = json.loads(done.stdout)
        said = {key: float(value) for key, value in (line.split("=") for line in done.stderr.splitlines())}
        return answer["results"][0], "\n".join(answer["warnings"]), said

    def test_properties_are_the_devices(self):
        result, _, said = self.run_scenario("properties")
        self.assertEqual(said, {"sms": 132, "major": 9, "l2": 50 << 20, "opt_in": 227 << 10, "blocks_per_sm": 32, "clusters": 1,
                                "registers": result["kernels"][0]["registers"], "blocks": 8, "block": 1024})
        self.assertEqual(result["kernels"][0]["grid"], "264")

    def test_the_programs_timers_show_predicted_time(self):
        result, _, said = self.run_scenario("timers")
        self.assertAlmostEqual(said["events"] / total_of(result, "scale"), 1, delta=0.05)
        self.assertAlmostEqual(said["chrono"] / result["kernel_time"], 1, delta=0.05)

    def test_the_headline_and_the_first_finding_give_one_ceiling(self):
        answer = json.loads(roofcalc("dry-run", "-d", "h100", self.program, "--json", "--", "strided").stdout)
        result = answer["results"][0]
        first, gain = result["findings"][0], result["kernel_gains"][0]
        self.assertEqual(first["id"], "gpu-bound")
        self.assertGreater(first["max_speedup"], 2)
        self.assertAlmostEqual(first["max_speedup"], gain["max_run_speedup"])
        self.assertIn(gain["finding"], first["evidence"])
        self.assertIn(f"Fixing {gain['finding']} in the kernel spread", answer["headline"])

    def test_managed_memory_is_told_to_prefetch(self):
        first = gpu_findings(self.run_scenario("faults")[0])[0]
        self.assertEqual(first["id"], "page-faults")
        self.assertIn("cudaMemPrefetchAsync", first["advice"])
        self.assertNotIn("page-faults", [each["id"] for each in self.run_scenario("prefetch")[0]["findings"]])

    def test_real_indices_decide_the_finding(self):
        for scenario, uncoalesced in ("ordered", False), ("scattered", True):
            kernel = self.run_scenario(scenario)[0]["kernels"][0]
            self.assertEqual("uncoalesced-access" in [finding["id"] for finding in kernel["findings"]], uncoalesced)
            self.assertEqual(kernel["assumptions"], [])

    def test_symbols_reach_the_kernel(self):
        said = self.run_scenario("symbols")[2]
        self.assertEqual(said["back"], 40000)
        self.assertGreater(said["long"], 2 * said["short"])

    def test_the_command_repeats_structs_and_tensor_maps(self):
        result, warnings, _ = self.run_scenario("structs")
        self.assertRegex(warnings, r"program.cu:\d+: an access past the end of a buffer that another points to")
        command = result["kernels"][0]["predict_command"]
        self.assertIn("tensormap(f32[128x64],box=8x32)", command)
        done = roofcalc(*shlex.split(command)[1:])
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_the_command_repeats_textures(self):
        result, warnings, _ = self.run_scenario("textures")
        kernel = result["kernels"][0]
        self.assertEqual((warnings, result["unknown"]), ("", []))
        self.assertIn("texture(f32[2048x2048],channels=4,normalized,linear),texture(f32[2048x2048],channels=4),", kernel["predict_command"])
        alone = json.loads(roofcalc(*shlex.split(kernel["predict_command"])[1:], "--json").stdout)["results"][0]
        self.assertAlmostEqual(alone["dram_read_bytes"] / (2048 * 2048 * 16), 1, delta=0.05)
        self.assertAlmostEqual(alone["likely_time"] / kernel["likely_time"], 1, delta=0.1)

    def test_a_variable_has_its_first_value_until_it_is_set(self):
        result, _, said = self.run_scenario("first-values")
        self.assertEqual(said, {"managed": 7, "rounds": 20000})
        kernel = result["kernels"][0]
        self.assertEqual(kernel["assumptions"], [])
        self.assertGreater(kernel["max"], 0.9 * kernel["total"])

    def test_mistakes_are_reported_by_line(self):
        result, warnings, said = self.run_scenario("mistakes")
        lines = (ROOT / "tests/dryrun/program.cu").read_text().splitlines()
        line_of = lambda words: 1 + next(i for i, line in enumerate(lines) if words in line)
        self.assertEqual(len(warnings.splitlines()), 5, warnings)
        self.assertIn("a pointer to the host's memory? (in gather)", warnings)
        self.assertEqual((said, result["failed_calls"]), ({"launch": 9, "copy": 1, "allocation": 2}, 3))
        self.assertIn(f"program.cu:{line_of('x[i] *= 2')}: an access past the end of argument 1", warnings)
        self.assertIn(f"program.cu:{line_of('too many threads')}: scale<<<1, 2048>>> would fail", warnings)

    def test_every_failed_call_is_counted(self):
        result, _, said = self.run_scenario("many_mistakes")
        self.assertEqual((result["failed_calls"], said), (301, {"cooperative": 720}))

    def test_a_graph_beats_its_launches(self):
        result, warnings, said = self.run_scenario("graph")
        self.assertEqual(warnings, "")
        self.assertEqual([each["calls"] for each in result["kernels"] if "scale" in each["name"]], [100])
        self.assertLess(said["graph"], said["stream"])

    def test_a_graph_built_node_by_node_follows_its_dependencies(self):
        result, warnings, said = self.run_scenario("nodes")
        self.assertEqual((warnings, said["circular"], said["set"]), ("", 1, 1))
        one = total_of(result, "square") / 8
        self.assertAlmostEqual((said["chained"] - said["side_by_side"]) / one, 3, delta=0.05)

    def test_unlike_launches_are_sampled(self):
        result = self.run_scenario("many")[0]
        self.assertEqual(result["kernels"][0]["calls"], 1000)
        self.assertLess(result["predicted_launches"], 50)
        self.assertIn("take their time from the nearest", " ".join(result["notes"]))

    def test_samples_follow_an_argument_that_grows(self):
        result = self.run_scenario("growing")[0]
        trip = total_of(result, "chain<2>") / 2**21
        self.assertAlmostEqual(total_of(result, "chain<0>") / trip / 2**21, 1, delta=0.02)
        self.assertAlmostEqual(total_of(result, "chain<1>") / trip / (100 * sum(range(401))), 1.02, delta=0.02)

    def test_threads(self):
        self.assertEqual(self.run_scenario("threads")[0]["kernels"][0]["calls"], 2)

    def test_a_call_that_is_not_served_is_named(self):
        self.assertEqual(self.run_scenario("unserved")[0]["unknown"], [{"name": "cuMemAlloc_v2", "calls": 1, "total": None}])

    def test_any_ending_gives_the_answer_so_far(self):
        for scenario, words in ("crash", "signal 6"), ("fail", "status 3"), ("forever", "--timeout"):
            # A busy machine may not reach the first launch within the shorter timeouts.
            for timeout in ("50ms", "1s", "30s") if scenario == "forever" else ("30s",):
                done = roofcalc("dry-run", "-d", "h100", self.program, "--json", "--timeout", timeout, "--", scenario)
                answer = json.loads(done.stdout) if done.returncode == 0 else None
                if answer and answer["results"][0]["kernels"]:
                    break
            self.assertEqual(done.returncode, 0, done.stderr)
            result, warnings = answer["results"][0], "\n".join(answer["warnings"])
            self.assertTrue(result["partial"] and result["kernels"])
            self.assertIn(words, warnings)

    def test_devices_are_compared(self):
        done = roofcalc("dry-run", "-d", "a100,h100", self.program, "--json", "--", "strided")
        self.assertIn("fastest on H100", json.loads(done.stdout)["headline"])
        done = roofcalc("dry-run", "-d", "a100,h100", self.program, "--json", "--", "crash")
        self.assertIn("cannot be ranked", json.loads(done.stdout)["headline"])

    def test_sources_are_built_and_match_their_recording(self):
        predicted = roofcalc("dry-run", "-d", "h100", "smooth.cu", "--nvcc", "-DPINNED", "--json", cwd=ROOT / "examples/tuning")
        recorded = roofcalc("timeline", *(ROOT / "examples/tuning").glob("pinned_*.csv"), "--json")
        predicted, recorded = (json.loads(done.stdout)["results"][0] for done in (predicted, recorded))
        self.assertAlmostEqual((predicted["kernel_time"] + predicted["copy_time"]) / recorded["span"], 1, delta=0.35)
        self.assertEqual(gpu_findings(predicted)[0]["id"], recorded["findings"][0]["id"])
        self.assertEqual(predicted["kernels"][0]["findings"][0]["id"], "uncoalesced-access")

    def test_a_static_runtime_is_refused(self):
        self.link("static", "static")
        done = roofcalc("dry-run", "-d", "h100", self.folder / "static")
        self.assertEqual(done.returncode, 2)
        self.assertIn("-cudart shared", done.stderr)

    def test_a_sweep_defines_macros(self):
        (self.folder / "k.cu").write_text("__global__ void k(float *x) { x[(blockIdx.x * 256 + threadIdx.x) * STRIDE] = 1; }\n")
        (self.folder / "k.csv").write_text("-DSTRIDE\n32\n1\n")
        done = roofcalc("predict", "k.cu", "-d", "h100", "--grid", 8192, "--block", 256, "--sweep", "k.csv", "--json", cwd=self.folder)
        self.assertEqual([(each["case"], each["rank"]) for each in json.loads(done.stdout)["results"]], [("STRIDE=32", 2), ("STRIDE=1", 1)])

    def test_source_ptx_and_binary_agree(self):
        (self.folder / "same.cu").write_text("""__global__ void k(float *x, int n) {
            float sum = 0;
            for (int i = 0; i < n; i++) sum += x[i % 7 * n + threadIdx.x] * x[i];
            x[threadIdx.x] = sum; }""")
        builds = {"same.ptx": ["-ptx"], "same.o": ["-c"], "capped.o": ["-c", "-maxrregcount=24"]}
        for name, flags in builds.items():
            subprocess.run([NVCC, "-arch=sm_90", *flags, "same.cu", "-o", name], cwd=self.folder, check=True)
        launch = ["-d", "h100", "--grid", 1024, "--block", 256, "--args", "_,4096", "--json"]
        *same, capped = (json.loads(roofcalc("predict", self.folder / name, *launch).stdout)["results"][0] for name in ("same.cu", *builds))
        for each in same:
            self.assertEqual(each["instructions_from"], "cubin")
            self.assertAlmostEqual(each["likely_time"] / same[0]["likely_time"], 1, delta=0.01)
        self.assertEqual((capped["registers"] <= 24, capped["instructions_from"]), (True, "estimate"))

    def test_ptxas_gets_decoded_ptx(self):
        for encoding in "utf-8-sig", "utf-16":
            (self.folder / "saved.ptx").write_text((ROOT / "examples/transpose.ptx").read_text(), encoding=encoding)
            done = roofcalc("predict", self.folder / "saved.ptx", "-d", "h100", "--kernel", "transpose_naive", "--grid", 1, "--block", 32,
                            "--args", "_,_,32", "--json")
            self.assertEqual(json.loads(done.stdout)["results"][0]["registers_from"], "ptxas")

    def test_debug_information_names_parameters(self):
        (self.folder / "named.cu").write_text("__global__ void k(float *out, int at) { out[at] = 1; }\n")
        subprocess.run([NVCC, "-G", "-ptx", "named.cu"], cwd=self.folder, check=True)
        (self.folder / "named.cu").unlink()
        done = roofcalc("predict", self.folder / "named.ptx", "-d", "h100", "--grid", 1, "--block", 1, "--args", "at=9,out=f32[9]")
        self.assertIn("at byte 36 of 36", done.stdout + done.stderr)


if __name__ == "__main__":
    unittest.main()

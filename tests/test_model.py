"""Parameter counts against transformers', and likely times against steps recorded on an H100.

`python3 tests/test_model.py --table` prints the errors that the docs quote.
"""
import csv
import json
import os
import statistics
import subprocess
import sys
import unittest
from pathlib import Path

DATA = Path(__file__).parent / "data/model"
ROOFCALC = os.environ.get("ROOFCALC", "build/roofcalc")

# With biases switched on, which no published checkpoint has, these differ in a few of them.
ROUGH = {"deepseek_v32", "nemotron_h"}


def ask(*arguments: str, config: str = "") -> dict:
    done = subprocess.run([ROOFCALC, "model", *arguments, "-d", "h100", "--json"], input=config, text=True,
                          capture_output=True, check=True)
    return json.loads(done.stdout)


def steps(name: str, phases: tuple = ("prefill", "decode")) -> tuple[list[float], list[float]]:
    """The floors and the likely times, each over the recorded time."""
    floors, likely = [], []
    for row in csv.DictReader((DATA / name).read_text().splitlines()):
        if row["phase"] in phases:
            result = ask(row["model"], "--weights", "bf16", "--batch", row["batch"], "--prompt", row["context"],
                         "--output", "1")["results"][0]
            floors.append(result[f"min_{row['phase']}_time"] / float(row["seconds"]))
            likely.append(result[f"{row['phase']}_time"] / float(row["seconds"]))
    return floors, likely


def mean_error(ratios: list[float]) -> float:
    return statistics.mean(abs(ratio - 1) for ratio in ratios)


class Model(unittest.TestCase):
    def test_parameters_are_those_of_transformers(self) -> None:
        for line in (DATA / "families.jsonl").read_text().splitlines():
            row = json.loads(line)
            family = row["config"]["model_type"]
            with self.subTest(family):
                answer = ask("-", "--prompt", "64", config=json.dumps(row["config"]))
                result = answer["results"][0]
                self.assertAlmostEqual(result["parameters"] / row["parameters"], 1, delta=1e-4 if family in ROUGH else 0)
                self.assertEqual(answer["warnings"], [])
                self.assertGreater(result["decode_time"], result["min_decode_time"])
                self.assertGreater(result["prefill_time"], result["min_prefill_time"])

    def test_recorded_steps(self) -> None:
        for name in "steps-fitted.csv", "steps-unseen.csv":
            floors, likely = steps(name)
            self.assertLess(max(floors), 1)
            self.assertLess(mean_error(likely), 0.04)


if __name__ == "__main__":
    if "--table" in sys.argv:
        for file in "steps-unseen.csv", "steps-fitted.csv":
            for phase in "prefill", "decode":
                least, times = steps(file, (phase,))
                print(f"| {file}, {phase} | {len(times)} | {mean_error(least):.0%} | {mean_error(times):.1%} | "
                      f"{min(times) - 1:+.0%} to {max(times) - 1:+.0%} |")
    else:
        unittest.main()

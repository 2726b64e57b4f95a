"""Floors and likely times against times recorded on an H100 and an H200.

`python3 tests/test_likely_time.py --table` prints the errors that the docs quote.
"""
import csv
import json
import os
import statistics
import subprocess
import sys
import unittest
from pathlib import Path
from typing import NamedTuple

DATA = Path(__file__).parent / "data/roofline"
ROOFCALC = os.environ.get("ROOFCALC", "build/roofcalc")


class Outcome(NamedTuple):
    group: str
    floor: float  # both over the recorded time
    likely: float


def outcome(group: str, seconds: str, *arguments: str) -> Outcome:
    answer = subprocess.run([ROOFCALC, *arguments, "--json"], capture_output=True, check=True)
    result = json.loads(answer.stdout)["results"][0]
    return Outcome(group, result["min_time"] / float(seconds), result["likely_time"] / float(seconds))


def rows(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((DATA / name).read_text().splitlines()))


def operators(name: str = "operators.csv", device: str = "h100") -> list[Outcome]:
    return [outcome(row["operator"], row["seconds"], "op", row["operator"], *row["shape"].split(),
                    "--precision", row["precision"], "-d", device) for row in rows(name)]


def transfers(name: str = "transfers.csv") -> list[Outcome]:
    return [outcome(f"{row['host_memory']}, {'from' if int(row['bytes']) >= 1 << 20 else 'under'} 1 MiB",
                    row["seconds"], "transfer", "-d", "h100", "--bytes", row["bytes"],
                    "--direction", row["direction"], *(["--pageable"] if row["host_memory"] == "pageable" else []))
            for row in rows(name)]


def median_error(ratios: list[float]) -> float:
    return statistics.median(abs(ratio - 1) for ratio in ratios)


def print_table(outcomes: list[Outcome]) -> None:
    for group in [*dict.fromkeys(each.group for each in outcomes), "all"]:
        some = [each for each in outcomes if group in (each.group, "all")]
        likely = [each.likely for each in some]
        print(f"| {group} | {len(some)} | {median_error([each.floor for each in some]):.0%} | "
              f"{median_error(likely):.1%} | {min(likely) - 1:+.0%} to {max(likely) - 1:+.0%} |")


class Accuracy(unittest.TestCase):
    def holds(self, outcomes: list[Outcome], error: float) -> None:
        self.assertLessEqual(max(each.floor for each in outcomes), 1)
        self.assertLessEqual(median_error([each.likely for each in outcomes]), error)

    def test_operators(self) -> None:
        self.holds(operators(), 0.10)

    def test_no_floor_is_beaten_on_another_gpu(self) -> None:
        self.assertLessEqual(max(each.floor for each in operators("operators-h200.csv", "h200")), 1)

    def test_rows_and_backward_passes(self) -> None:
        for name in "rows-fitted.csv", "rows-unseen.csv", "backward.csv":
            self.holds(operators(name), 0.15)

    def test_transfers(self) -> None:
        for name in "transfers.csv", "transfers-h200.csv":
            outcomes = transfers(name)
            self.holds([each for each in outcomes if "from" in each.group], 0.20)
            self.holds([each for each in outcomes if "under" in each.group], 0.25)


if __name__ == "__main__":
    if "--table" in sys.argv:
        print_table(operators())
        print_table(operators("operators-h200.csv", "h200"))
        print_table(operators("rows-unseen.csv"))
        print_table(operators("backward.csv"))
        print_table(transfers())
        print_table(transfers("transfers-h200.csv"))
    else:
        unittest.main()

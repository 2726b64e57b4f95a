"""Runs the unit tests, the transcripts and the Python tests, and prints what failed and the totals."""
import argparse
import os
import re
import signal
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import transcripts

Outcome = tuple[Counter[str], str]


def capture(command: list[str], environment: dict[str, str]) -> tuple[str, bool]:
    done = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, encoding="utf-8", errors="backslashreplace")
    return done.stdout, done.returncode == 0


def tally(output: str, succeeded: bool, patterns: dict[str, str]) -> Outcome:
    counts = Counter({name: len(re.findall(pattern, output, re.M)) for name, pattern in patterns.items()})
    # A crash, a leak or a program with no tests is a failure too.
    if not succeeded or not counts.total():
        counts["failed"] = max(counts["failed"], 1)
    return counts, output if counts["failed"] else ""


def run_unit(path: Path, environment: dict[str, str]) -> Outcome:
    output, succeeded = capture([str(path.resolve())], environment)
    listed = output.split("test(s) run.")
    patterns = {"passed": r"^\[       OK \]", "skipped": r"^\[  SKIPPED \]", "failed": r"^\[  FAILED  \]"}
    counts, _ = tally(output if len(listed) > 2 else listed[0], succeeded, patterns)
    return counts, re.sub(r"^\[( RUN      |       OK )\].*\n", "", output, flags=re.M) if counts["failed"] else ""


def run_python(path: Path, environment: dict[str, str]) -> Outcome:
    command = [sys.executable, "-B", "-m", "unittest", "discover", "-v", "-s", str(path.parent), "-p", path.name]
    return tally(*capture(command, environment), {"passed": r" ok$", "skipped": r" skipped '", "failed": r"^(?:FAIL|ERROR):"})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--only", default="", help="run the files whose path holds this")
    parser.add_argument("--skip", action="append", default=[], help="but not those whose path holds this")
    parser.add_argument("--update", action="store_true", help="rewrite transcripts that differ")
    parser.add_argument("units", type=Path, nargs="*")
    options = parser.parse_args()
    signal.signal(signal.SIGHUP, signal.SIG_DFL)  # some tests send it, and under nohup it would stay ignored
    build = options.build.resolve()
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("ROOFCALC_", "MAKE"))}
    environment |= {"PATH": f"{build}:{os.environ['PATH']}", "ROOFCALC": f"{build}/roofcalc", "LC_ALL": "C"}

    def run(path: Path) -> Outcome:
        if path.suffix == ".md":
            passed, failures = transcripts.run(path, environment, options.update)
            return Counter(passed=passed, failed=len(failures)), "\n\n".join(failures)
        if path.suffix == ".py":
            return run_python(path, environment)
        return run_unit(path, environment | {"LOCPATH": f"{build}/locales"})

    patterns = ("tests/test_*.py", "tests/cli/*.md", "docs/*.md", "README.md")
    paths = options.units + [path for pattern in patterns for path in sorted(Path().glob(pattern)) if options.only in str(path)]
    paths = [path for path in paths if not any(word in str(path) for word in options.skip)]
    totals: Counter[str] = Counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for path, (counts, details) in zip(paths, pool.map(run, paths)):
            totals += counts
            if counts.total():
                summary = ", ".join(f"{count} {name}" for name, count in counts.items() if count)
                print(f"{'FAIL' if counts['failed'] else 'ok  '}  {path} ({summary})", flush=True)
            if details:
                print(details, flush=True)
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
    return 1 if totals["failed"] or not (totals["passed"] or options.update) else 0


if __name__ == "__main__":
    sys.exit(main())

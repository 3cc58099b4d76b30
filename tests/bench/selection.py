#!/usr/bin/env python3
"""Variable selection on simulated regressions, as Markdown tables.

    selection.py build/jrjc wide                        10,000 candidates, with the default settings
    selection.py build/jrjc nimble [--rscript FILE]     effective draws per second, beside NIMBLE

`wide` exits 1 unless every inclusion R-hat is under 1.02, every true effect is found, and the peak memory is
under three times the design matrix plus 150 MB. `nimble` runs one chain of each, and gives jrjc's figures
alone where R or NIMBLE is not installed. Times are CPU seconds. Those of jrjc are of the whole command, with
compilation, warm-up and the summary; those of NIMBLE leave out its build.
"""

import argparse
import json
import math
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from simulate import bernoulli_logit

SOURCES = Path(__file__).with_name("regressions")
CORRELATION = 0.6


@dataclass
class Problem:
    kind: str
    rows: int
    columns: int
    sizes: list[float]
    inclusion_prior: float

    def effects(self) -> dict[int, float]:
        """By column, from 0. They are evenly spread, and their signs alternate."""
        gap = self.columns // len(self.sizes)
        return {gap * i + gap // 2: size * (-1) ** i for i, size in enumerate(self.sizes)}

    def __str__(self) -> str:
        return f"{self.kind}, {self.rows} x {self.columns:,}"


WIDE = [
    Problem("linear", 500, 10_000, [0.3 + 0.05 * i for i in range(10)], 0.001),
    Problem("logistic", 500, 10_000, [1 + 0.05 * i for i in range(10)], 0.001),
]
# With the draws that each program makes.
NARROW = [
    (Problem("linear", 30, 5, [0.8, 0.3], 0.3), 300_000),
    (Problem("logistic", 400, 10, [0.9, 0.5, 0.25], 0.3), 30_000),
    (Problem("linear", 200, 100, [0.6, 0.4, 0.25, 0.2], 0.05), 5_000),
]


@dataclass
class Run:
    seconds: float
    megabytes: float
    inclusion: list[dict[str, Any]]


def write_problem(problem: Problem, folder: Path, seed: int) -> None:
    random = Random(seed)
    response: list[float] = []
    with (folder / "X.csv").open("w") as design:
        for _ in range(problem.rows):
            row = [random.gauss(0, 1)]
            while len(row) < problem.columns:
                row.append(random.gauss(CORRELATION * row[-1], math.sqrt(1 - CORRELATION**2)))
            design.write(",".join(f"{value:.4f}" for value in row) + "\n")
            mean = sum(size * row[column] for column, size in problem.effects().items())
            response.append(random.gauss(mean, 1) if problem.kind == "linear" else bernoulli_logit(random, mean))
    (folder / "y.json").write_text(json.dumps(response) + "\n")
    family = {
        "type": "subset",
        "script": str(SOURCES.resolve() / f"{problem.kind}.stan"),
        "candidates": problem.columns,
        "size": "K",
        "indices": "active",
        "per_candidate": ["beta"],
        "prior": {"type": "bernoulli", "probability": problem.inclusion_prior},
    }
    (folder / "space.rj.json").write_text(json.dumps({"schema": "jrjc.rj/1", "family": family}))


def run_jrjc(jrjc: Path, problem: Problem, folder: Path, *flags: str) -> Run:
    data = ["--data", "X=X.csv", "--data", "y=y.json", f"--set=N={problem.rows}", f"--set=P={problem.columns}"]
    command = [str(jrjc), "sample", "space.rj.json", *data, "--json", "--no-cache", *flags]
    with (folder / "summary.json").open("w") as summary:
        process = subprocess.Popen(command, cwd=folder, stdout=summary)
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"jrjc failed on {problem}")
    inclusion = json.loads((folder / "summary.json").read_text())["inclusion"]
    return Run(usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, inclusion)


def wide(jrjc: Path, folder: Path, seed: int) -> bool:
    print("| Problem | CPU seconds | Peak MB | Allowed MB | Largest R-hat | Effects found | Others over 0.5 |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    passed = True
    for problem in WIDE:
        write_problem(problem, folder, seed)
        run = run_jrjc(jrjc, problem, folder)
        allowed = 3 * 8 * problem.rows * problem.columns / 1e6 + 150
        rhat = max(entry["rhat"] or 1 for entry in run.inclusion)
        chosen = {int(entry["candidate"]) - 1 for entry in run.inclusion if entry["probability"] > 0.5}
        found = chosen & problem.effects().keys()
        print(
            f"| {problem} | {run.seconds:.1f} | {run.megabytes:.0f} | {allowed:.0f} | {rhat:.3f} "
            f"| {len(found)} of {len(problem.sizes)} | {len(chosen - found)} |",
            flush=True,
        )
        passed = passed and rhat < 1.02 and len(found) == len(problem.sizes) and run.megabytes < allowed
    return passed


def has_nimble(rscript: str) -> bool:
    if shutil.which(rscript) is None:
        return False
    return subprocess.run([rscript, "-e", "library(nimble)"], check=False, capture_output=True).returncode == 0


def run_nimble(rscript: str, problem: Problem, folder: Path, draws: int) -> list[float]:
    words = [rscript, SOURCES / "nimble.R", folder, problem.kind, problem.inclusion_prior, draws]
    # NIMBLE compiles with the tools that lie beside its R.
    path = f"{Path(shutil.which(rscript) or rscript).parent}{os.pathsep}{os.environ['PATH']}"
    printed = subprocess.check_output([str(word) for word in words], text=True, env=os.environ | {"PATH": path})
    return [float(word) for word in printed.splitlines()[-1].split()]


def beside_nimble(jrjc: Path, folder: Path, seed: int, rscript: str) -> None:
    installed = has_nimble(rscript)
    if not installed:
        print(f"NIMBLE is not installed for {rscript}, so its columns are empty.\n")
    print("| Problem | Least indicator ESS per second, jrjc | NIMBLE | Ratio | NIMBLE's build, seconds |")
    print("|---|---:|---:|---:|---:|")
    for problem, draws in NARROW:
        write_problem(problem, folder, seed)
        run = run_jrjc(jrjc, problem, folder, "--chains=1", "--threads=1", f"--samples={draws}")
        ours = min(entry["ess"] for entry in run.inclusion if 0.05 < entry["probability"] < 0.95) / run.seconds
        theirs = "| |"
        if installed:
            building, sampling, ess = run_nimble(rscript, problem, folder, draws)
            theirs = f"{ess / sampling:,.0f} | {ours * sampling / ess:.1f} | {building:.0f}"
        print(f"| {problem} | {ours:,.0f} | {theirs} |", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jrjc", type=lambda text: Path(text).resolve())
    parser.add_argument("table", choices=["wide", "nimble"])
    parser.add_argument("--rscript", default="Rscript", help="that of an R which has NIMBLE")
    parser.add_argument("--seed", type=int, default=1, help="of the data")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.table == "wide":
            return 0 if wide(arguments.jrjc, Path(folder), arguments.seed) else 1
        beside_nimble(arguments.jrjc, Path(folder), arguments.seed, arguments.rscript)
    return 0


if __name__ == "__main__":
    sys.exit(main())

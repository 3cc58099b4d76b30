"""Variable selection on simulated regressions."""

import json
import math
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from process import Usage, heading, row, run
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


def write_problem(problem: Problem, folder: Path) -> None:
    random = Random(1)
    response: list[float] = []
    with (folder / "X.csv").open("w") as design:
        for _ in range(problem.rows):
            x = [random.gauss(0, 1)]
            while len(x) < problem.columns:
                x.append(random.gauss(CORRELATION * x[-1], math.sqrt(1 - CORRELATION**2)))
            design.write(",".join(f"{value:.4f}" for value in x) + "\n")
            mean = sum(size * x[column] for column, size in problem.effects().items())
            response.append(
                random.gauss(mean, 1) if problem.kind == "linear" else bernoulli_logit(random, mean)
            )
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


def run_jrjc(jrjc: Path, problem: Problem, folder: Path, *flags: str) -> tuple[Usage, list[dict[str, Any]]]:
    """Also gives each candidate's inclusion."""
    write_problem(problem, folder)
    data = ["--data=X=X.csv", "--data=y=y.json", f"--set=N={problem.rows}", f"--set=P={problem.columns}"]
    usage = run(jrjc, "sample", "space.rj.json", *data, "--json", "--no-cache", *flags, folder=folder)
    return usage, json.loads(usage.output)["inclusion"]


def wide(jrjc: Path, folder: Path) -> None:
    heading("Problem", "Seconds", "Peak MB", "Largest R-hat", "Effects over 0.5", "Others over 0.5")
    for problem in WIDE:
        usage, inclusion = run_jrjc(jrjc, problem, folder)
        rhat = max(entry["rhat"] or 1 for entry in inclusion)
        chosen = {int(entry["candidate"]) - 1 for entry in inclusion if entry["probability"] > 0.5}
        found = chosen & problem.effects().keys()
        costs = f"{usage.wall_seconds:.1f}", f"{usage.megabytes:.0f}"
        row(problem, *costs, f"{rhat:.3f}", f"{len(found)} of {len(problem.sizes)}", len(chosen - found))


def with_nimble(rscript: str) -> Path | None:
    found = shutil.which(rscript)
    if found is None:
        return None
    loaded = subprocess.run([found, "-e", "library(nimble)"], check=False, capture_output=True)
    return Path(found) if loaded.returncode == 0 else None


def beside_nimble(jrjc: Path, folder: Path, rscript: str) -> None:
    peer = with_nimble(rscript)
    heading("Problem", "ESS per second, jrjc", *(["NIMBLE", "Ratio", "Its build, s"] if peer else []))
    for problem, draws in NARROW:
        usage, inclusion = run_jrjc(jrjc, problem, folder, "--chains=1", "--threads=1", f"--samples={draws}")
        ours = min(each["ess"] for each in inclusion if 0.05 < each["probability"] < 0.95) / usage.cpu_seconds
        cells = [str(problem), f"{ours:,.0f}"]
        if peer:
            arguments = SOURCES / "nimble.R", folder, problem.kind, problem.inclusion_prior, draws
            # NIMBLE compiles with the tools that lie beside its R.
            printed = run(peer, *arguments, tools=peer.parent).output.splitlines()[-1]
            building, sampling, ess = (float(word) for word in printed.split())
            cells += [f"{ess / sampling:,.0f}", f"{ours * sampling / ess:.1f}", f"{building:.0f}"]
        row(*cells)

"""Default runs of the programs in models/, beside CmdStan: four chains of 1,000 + 1,000 on one thread."""

import csv
import json
import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from process import heading, row, run
from simulate import MODELS, SIMULATORS, write_data

CHAINS = 4
DRAWS = 1000
# These are there for the time of one gradient.
LEFT_OUT = ("diffusion", "orbit", "supernovae")


@dataclass
class Result:
    """Warm-up is counted. The ESS is the least bulk ESS of any quantity."""

    seconds: float
    gradients: int
    ess: float
    divergences: int


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(line for line in path.read_text().splitlines() if not line.startswith("#")))


def measure(jrjc: Path, chains: list[Path], seconds: float, gradients: int) -> Result:
    parameters = json.loads(run(jrjc, "summary", *chains, "--json").output)["parameters"]
    divergences = sum(int(draw["divergent__"]) for chain in chains for draw in read_rows(chain)[-DRAWS:])
    return Result(seconds, gradients, min(entry["essBulk"] for entry in parameters), divergences)


def run_cmdstan(jrjc: Path, program: Path, data: Path, seed: int) -> Result:
    """Warm-up is saved only for the count of its gradients, in a second run that is not timed."""
    with tempfile.TemporaryDirectory() as scratch:
        rest = [f"num_chains={CHAINS}", "random", f"seed={seed}", "data", f"file={data}", "output"]
        seconds = run(program, "sample", *rest, f"file={scratch}/draws.csv").cpu_seconds
        run(program, "sample", "save_warmup=1", *rest, f"file={scratch}/all.csv")
        steps = sum(
            int(draw["n_leapfrog__"]) for all in Path(scratch).glob("all*") for draw in read_rows(all)
        )
        return measure(jrjc, sorted(Path(scratch).glob("draws*")), seconds, steps)


def run_jrjc(jrjc: Path, model: Path, data: Path, seed: int) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        flags = ["--threads=1", "--no-cache", f"--seed={seed}", f"--output={scratch}/draws.csv"]
        seconds = run(jrjc, "sample", model, "--data", data, *flags).cpu_seconds
        chains = sorted(Path(scratch).glob("*.csv"))
        pattern = re.compile(r"evaluations: warmup=(\d+) sampling=(\d+)")
        counts = [int(count) for chain in chains for count in pattern.findall(chain.read_text())[0]]
        return measure(jrjc, chains, seconds, sum(counts))


def mean(results: list[Result], figure: Callable[[Result], float]) -> float:
    return geometric_mean(figure(result) for result in results)


def table(jrjc: Path, cmdstan: Path | None, work: Path, seeds: int) -> None:
    peer_columns = ["CmdStan, s", "Its build, s", "ESS per gradient, ratio", "ESS per second, ratio"]
    heading("Model", "jrjc, s", "Least ESS", *([*peer_columns, "Divergences, each"] if cmdstan else []))
    per_gradient, per_second = [], []
    for name in SIMULATORS:
        if name in LEFT_OUT:
            continue
        model, data = Path(shutil.copy(MODELS / f"{name}.stan", work)), write_data(name, work)
        ours = [run_jrjc(jrjc, model, data, seed + 1) for seed in range(seeds)]
        cells = [name, f"{mean(ours, lambda r: r.seconds):.2f}", f"{mean(ours, lambda r: r.ess):,.0f}"]
        if cmdstan:
            building = run("make", "-C", cmdstan, work / name).cpu_seconds
            theirs = [run_cmdstan(jrjc, work / name, data, seed + 1) for seed in range(seeds)]
            per_gradient.append(
                mean(ours, lambda r: r.ess / r.gradients) / mean(theirs, lambda r: r.ess / r.gradients)
            )
            per_second.append(
                mean(ours, lambda r: r.ess / r.seconds) / mean(theirs, lambda r: r.ess / r.seconds)
            )
            cells += [f"{mean(theirs, lambda r: r.seconds):.2f}", f"{building:.0f}"]
            cells += [f"{per_gradient[-1]:.2f}", f"{per_second[-1]:.1f}"]
            cells.append(" and ".join(str(sum(r.divergences for r in runs)) for runs in (ours, theirs)))
        row(*cells)
    if cmdstan:
        ratios = f"{geometric_mean(per_gradient):.2f}", f"{geometric_mean(per_second):.1f}"
        row("Geometric mean", "", "", "", "", *ratios, "")

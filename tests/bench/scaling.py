"""How time and memory grow with rows, draws and threads."""

import json
import re
from pathlib import Path
from random import Random
from statistics import median

from process import heading, row, run
from simulate import MODELS, bernoulli_logit, normals, write_data

PREDICTORS = 10


def write_logistic(path: Path, rows: int) -> None:
    """A row at a time: a child's peak memory starts from that of this process."""
    random = Random(1)
    with path.open("w") as file:
        file.write(f'{{"N": {rows}, "K": {PREDICTORS}, "X": [')
        for n in range(rows):
            file.write("," * (n > 0) + "[" + ",".join(f"{x:.4f}" for x in normals(random, PREDICTORS)) + "]")
        file.write('], "y": [')
        for n in range(rows):
            file.write("," * (n > 0) + str(bernoulli_logit(random, 0)))
        file.write("]}")


def by_rows(jrjc: Path, work: Path) -> None:
    heading("Rows", "Gradient, µs", "Peak MB", "First gradient, ms", "With the cache, ms")
    (work / "at.json").write_text(json.dumps([[0.1] * (PREDICTORS + 1)]))
    for rows in (100, 1000, 10_000, 100_000, 1_000_000):
        write_logistic(work / "rows.json", rows)
        command = [jrjc, "log-density", MODELS / "logistic.stan", "--data=rows.json", "--at=at.json"]
        timed = run(*command, "--time", folder=work)
        fresh = median(run(*command, "--no-cache", folder=work).wall_seconds for _ in range(5))
        cached = median(run(*command, folder=work).wall_seconds for _ in range(5))
        gradient = f"{json.loads(timed.output)['gradient_ns'] / 1000:,.1f}"
        row(f"{rows:,}", gradient, f"{timed.megabytes:.0f}", f"{1000 * fresh:.0f}", f"{1000 * cached:.0f}")


def in_lanes(jrjc: Path, work: Path) -> None:
    heading("Model", "One at a time, ns", "In a batch, ns", "Ratio")
    for name in ("garch", "meta_analysis", "growth", "volatility", "logistic"):
        inputs: list[str | Path] = [MODELS / f"{name}.stan", "--data", write_data(name, work)]
        dimension = int(re.findall(r"(\d+) unconstrained", run(jrjc, "compile", *inputs).output)[0])
        random = Random(1)
        times = []
        for count in 1, 64:
            flags = ["--batch"] if count > 1 else []
            (work / "at.json").write_text(json.dumps([normals(random, dimension, 0.3) for _ in range(count)]))
            command = [jrjc, "log-density", *inputs, "--at", work / "at.json", "--time", *flags]
            times.append(
                min(json.loads(run(*command).output.splitlines()[0])["gradient_ns"] for _ in range(5))
            )
        row(f"`{name}`", *(f"{time:,.0f}" for time in times), f"{times[0] / times[1]:.1f}")


def by_threads(jrjc: Path, work: Path) -> None:
    heading("Rows", "Gradient on one thread, µs", "On two, µs", "Ratio")
    (work / "at.json").write_text(json.dumps([[0.1] * (PREDICTORS + 1)]))
    for rows in (100_000, 1_000_000):
        write_logistic(work / "rows.json", rows)
        command = [
            jrjc,
            "log-density",
            MODELS / "logistic.stan",
            "--data=rows.json",
            "--at=at.json",
            "--time",
        ]
        one, two = (
            min(
                json.loads(run(*command, f"--threads={n}", folder=work).output)["gradient_ns"]
                for _ in range(3)
            )
            for n in (1, 2)
        )
        row(f"{rows:,}", f"{one / 1000:,.0f}", f"{two / 1000:,.0f}", f"{one / two:.2f}")


def by_draws(jrjc: Path, work: Path) -> None:
    heading("Draws", "One thread, s", "Two threads, s", "Ratio", "Peak MB")
    command = [jrjc, "sample", MODELS / "mixture.stan", "--data", write_data("mixture", work)]
    for draws in (100_000, 1_000_000):
        flags = [f"--samples={draws // 4}", f"--output={work}/draws.csv"]
        one, two = (run(*command, *flags, f"--threads={threads}") for threads in (1, 2))
        seconds = f"{one.wall_seconds:.1f}", f"{two.wall_seconds:.1f}"
        row(f"{draws:,}", *seconds, f"{one.wall_seconds / two.wall_seconds:.2f}", f"{two.megabytes:.0f}")

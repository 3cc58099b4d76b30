"""The time to a precise log evidence: beside CmdStan and bridgesampling, and as groups are added."""

import json
import shutil
from fnmatch import fnmatch
from pathlib import Path
from random import Random

from process import Usage, heading, row, run
from simulate import MODELS, write_data

EXAMPLE = Path(__file__).parents[2] / "examples/random-slopes"
HIERARCHIES = ("meta_analysis", "varying_slopes", "item_response", "smooth")
TARGET = 0.05
MOST_DRAWS = 16_000


def run_jrjc(jrjc: Path, model: Path, data: Path) -> tuple[Usage, float]:
    usage = run(jrjc, "evidence", model, "--data", data, "--threads=1", "--no-cache", "--json")
    return usage, json.loads(usage.output)["logEvidence"][model.stem]["mcse"]


def run_peers(program: Path, data: Path, rscript: str) -> tuple[float, float, int]:
    """Doubles the draws of four chains until the error is small enough, and counts only the last run."""
    draws = 1000
    while True:
        files = [
            "data",
            f"file={data}",
            "output",
            "file=draws.csv",
            "diagnostic_file=moves.csv",
            "sig_figs=10",
        ]
        flags = [f"num_samples={draws}", "num_chains=4", "random", "seed=1"]
        sampling = run(program, "sample", *flags, *files, folder=program.parent)
        moves = sorted(program.parent.glob("moves*.csv"))
        bridging = run(
            rscript, Path(__file__).with_name("bridge.R"), program, data, *moves, folder=program.parent
        )
        _, error, seconds = map(float, bridging.output.split())
        if error <= TARGET or draws >= MOST_DRAWS:
            return sampling.cpu_seconds + seconds, error, 4 * draws
        draws *= 2


def beside_bridgesampling(jrjc: Path, cmdstan: Path | None, rscript: str, work: Path, pattern: str) -> None:
    has_peers = cmdstan is not None and shutil.which(rscript) is not None
    heading(
        "Model",
        "jrjc, s",
        "MCSE",
        *(["Peers, s", "Their error", "Their draws", "Ratio"] if has_peers else []),
    )
    problems = [(MODELS / f"{name}.stan", write_data(name, work)) for name in HIERARCHIES]
    for source, data in [*problems, (EXAMPLE / "slopes.stan", EXAMPLE / "data.json")]:
        if not fnmatch(source.stem, pattern):
            continue
        model = Path(shutil.copy(source, work))
        ours, mcse = run_jrjc(jrjc, model, data)
        cells = [model.stem, f"{ours.cpu_seconds:.2f}", f"{mcse:.3f}"]
        if has_peers:
            run("make", "-C", cmdstan, work / model.stem)
            seconds, error, draws = run_peers(work / model.stem, data, rscript)
            cells += [f"{seconds:.1f}", f"{error:.3f}", f"{draws:,}", f"{seconds / ours.cpu_seconds:.0f}"]
        row(*cells)


def by_groups(jrjc: Path, work: Path) -> None:
    heading("Subjects", "Parameters", "Seconds", "Peak MB", "MCSE")
    for count in (200, 2000, 20_000):
        random = Random(1)
        sessions = [session - 2.5 for session in range(6)]
        scores = []
        for _ in range(count):
            level, rate = random.gauss(2, 1), random.gauss(0.4, 0.3)
            scores += [round(random.gauss(level + rate * session, 1), 2) for session in sessions]
        subjects = [1 + i // 6 for i in range(6 * count)]
        data = {"N": 6 * count, "J": count, "subject": subjects, "session": sessions * count, "score": scores}
        (work / "groups.json").write_text(json.dumps(data))
        usage, mcse = run_jrjc(jrjc, EXAMPLE / "slopes.stan", work / "groups.json")
        row(
            f"{count:,}",
            f"{2 * count + 6:,}",
            f"{usage.cpu_seconds:.1f}",
            f"{usage.megabytes:.0f}",
            f"{mcse:.3f}",
        )

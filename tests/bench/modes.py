"""The evidence for a planet, beside the nested samplers nautilus and dynesty."""

import json
import math
from pathlib import Path
from random import Random

from process import heading, row, run

EXAMPLE = Path(__file__).parents[2] / "examples/planet"
PEERS = ("nautilus", "dynesty")


def simulate(path: Path, nights: int, span: int, period: float, amplitude: float) -> Path:
    random = Random(1)
    days = sorted(night + random.gauss(0, 0.06) for night in random.sample(range(span), nights))
    velocities = [3 + amplitude * math.sin(2 * math.pi * day / period) + random.gauss(0, 2.5) for day in days]
    path.write_text(json.dumps({"N": nights, "day": days, "velocity": velocities, "error": [1.5] * nights}))
    return path


def table(jrjc: Path, python: Path | None, work: Path) -> None:
    """`python` has the peers."""
    stars = {
        "The example": EXAMPLE / "data.json",
        "Weak, 30 nights in a year": simulate(work / "weak.json", 30, 365, 23.1, 2.5),
        "Strong, 60 nights in 4 years": simulate(work / "strong.json", 60, 1460, 3.217, 5),
    }
    peers = [f"{peer}, {what}" for peer in PEERS for what in ("s", "error")]
    heading("Data", "jrjc, s", "MCSE", *(["Its error", *peers, "Ratio"] if python else []))
    for name, data in stars.items():
        ours = run(jrjc, "evidence", EXAMPLE / "planet.stan", "--data", data, "--no-cache", "--json")
        found = json.loads(ours.output)["logEvidence"]["planet"]
        cells = [name, f"{ours.cpu_seconds:.2f}", f"{found['mcse']:.3f}"]
        if python:
            script = ("env", "OMP_NUM_THREADS=1", python, Path(__file__).with_name("nested.py"))
            (exact, _), *results = (
                tuple(map(float, run(*script, method, data).output.split()))
                for method in ("quadrature", *PEERS)
            )
            cells.append(f"{found['estimate'] - exact:+.3f}")
            for estimate, seconds in results:
                stopped = math.isnan(estimate)
                cells += (
                    [f"over {seconds:.0f}", ""] if stopped else [f"{seconds:.0f}", f"{estimate - exact:+.2f}"]
                )
            cells.append(f"{min(seconds for _, seconds in results) / ours.cpu_seconds:.0f}")
        row(*cells)

"""How often the reported 95% intervals cover a known answer."""

import json
import math
from pathlib import Path

from process import heading, row, run

EXAMPLE = Path(__file__).parents[2] / "examples" / "split-rate"
SEEDS = 200


def log_evidence(counts: list[int]) -> float:
    """Of Poisson counts whose rate has the example's prior, gamma(2, 0.1)."""
    shape = 2 + sum(counts)
    factorials = sum(math.lgamma(count + 1) for count in counts)
    return 2 * math.log(0.1) + math.lgamma(shape) - shape * math.log(0.1 + len(counts)) - factorials


def table(jrjc: Path) -> None:
    evidence = log_evidence([24]) + log_evidence([13])
    probability = 1 / (1 + math.exp(log_evidence([24, 13]) - evidence))
    heading("Jumps", "Probability", "Log evidence", "Implied probability")
    for jumps, target in {"Automatic": ["common.stan", "separate.stan"], "A map": ["space.rj.json"]}.items():
        hits = [0, 0, 0]
        for seed in range(1, SEEDS + 1):
            printed = run(
                jrjc, "sample", *target, "--data=data.json", "--json", f"--seed={seed}", folder=EXAMPLE
            )
            summary = json.loads(printed.output)
            visits = next(model for model in summary["models"] if model["name"] == "separate")
            estimates = [
                ({"estimate": visits["probability"], "mcse": visits["mcse"]}, probability),
                (summary["logEvidence"]["separate"], evidence),
                (summary["evidenceProbability"]["separate"], probability),
            ]
            for i, (found, exact) in enumerate(estimates):
                hits[i] += abs(found["estimate"] - exact) <= 1.96 * found["mcse"]
        row(jumps, *(f"{count / SEEDS:.1%}" for count in hits))

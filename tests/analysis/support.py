"""Runs jrjc in a folder that a test fills, and knows the normal linear model in closed form."""

import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from random import Random
from statistics import NormalDist
from typing import Any

REGRESSION = """
data { int N; int P; matrix[N, P] X; vector[N] y; real scale; int K; array[K] int on; }
parameters { vector[K] b; }
model { b ~ normal(0, scale); y ~ normal(X[:, on] * b, 1); }
"""


def normals(seed: int, count: int) -> list[float]:
    """The same in every version of Python."""
    generator = Random(seed)
    return [NormalDist().inv_cdf(generator.random()) for _ in range(count)]


def log_normal(x: float, mean: float, sd: float) -> float:
    return -0.5 * ((x - mean) / sd) ** 2 - math.log(sd * math.sqrt(2 * math.pi))


def dot(first: list[float], second: list[float]) -> float:
    return sum(a * b for a, b in zip(first, second, strict=True))


class Linear:
    """y ~ normal(X b, 1) with b ~ normal(0, scale), updated one row at a time."""

    def __init__(self, rows: list[list[float]], y: list[float], scale: float) -> None:
        size = len(rows[0])
        self.mean = [0.0] * size
        self.covariance = [[scale**2 * (i == j) for j in range(size)] for i in range(size)]
        self.log_evidence = 0.0
        for row, value in zip(rows, y, strict=True):
            mean, variance = self.predict(row)
            self.log_evidence += log_normal(value, mean, math.sqrt(1 + variance))
            gain = [dot(line, row) for line in self.covariance]
            for i in range(size):
                self.mean[i] += gain[i] * (value - mean) / (1 + variance)
                for j in range(size):
                    self.covariance[i][j] -= gain[i] * gain[j] / (1 + variance)

    def predict(self, row: list[float]) -> tuple[float, float]:
        """The mean and the variance of the linear predictor."""
        return dot(row, self.mean), dot(row, [dot(line, row) for line in self.covariance])

    def left_out(self, row: list[float], value: float) -> float:
        """The log predictive density of one of its rows, given the others."""
        mean, leverage = self.predict(row)
        return log_normal((value - mean) / (1 - leverage), 0, math.sqrt(1 / (1 - leverage)))


def columns(rows: list[list[float]], positions: list[int]) -> list[list[float]]:
    return [[row[position - 1] for position in positions] for row in rows]


def regression_data(count: int, effects: list[float], seed: int = 1) -> dict[str, Any]:
    values = iter(normals(seed, count * (len(effects) + 1)))
    rows = [[round(next(values), 3) for _ in effects] for _ in range(count)]
    y = [round(dot(row, effects) + next(values), 3) for row in rows]
    return {"N": count, "P": len(effects), "X": rows, "y": y, "scale": 1}


class Case(unittest.TestCase):
    def setUp(self) -> None:
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name: str, content: Any) -> None:
        (self.folder / name).write_text(content if isinstance(content, str) else json.dumps(content))

    def family(self, program: str, **fields: Any) -> None:
        self.write("model.stan", program)
        self.write("space.json", {"schema": "jrjc.rj/1", "family": {"script": "model.stan", **fields}})

    def subsets(self, candidates: Any, prior: Any = 0.5, program: str = REGRESSION, **fields: Any) -> None:
        if not isinstance(prior, dict):
            prior = {"type": "bernoulli", "probability": prior}
        self.family(
            program,
            type="subset",
            candidates=candidates,
            prior=prior,
            size="K",
            indices="on",
            per_candidate=["b"],
            **fields,
        )

    def jrjc(self, words: str, status: int = 0) -> str:
        command = [str(Path(os.environ["JRJC"]).resolve()), *words.split()]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    def summary(self, words: str, reliable: bool = True) -> Any:
        summary = json.loads(self.jrjc(words + " --json"))
        self.assertEqual(summary["verdict"]["reliable"], reliable, summary["warnings"])
        return summary

    def assert_near(self, found: float, exact: float, error: float, slack: float = 0.002) -> None:
        self.assertLessEqual(abs(found - exact), 4.5 * error + slack, f"{found} +- {error}, not {exact}")


def by(key: str, rows: list[dict[str, Any]]) -> dict[str, Any]:
    return {row[key]: row for row in rows}

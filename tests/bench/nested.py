"""The log evidence of examples/planet/planet.stan, by a nested sampler or by quadrature.

    nested.py nautilus|dynesty|quadrature DATA.json

It prints the log evidence and the CPU seconds, which leave out the imports. A sampler is stopped after a
minute, and its log evidence is then NaN.
"""

import json
import os
import signal
import sys
import time
from pathlib import Path
from typing import Any

import dynesty
import nautilus
import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp, ndtri

Array = NDArray[np.float64]
SHORTEST, LONGEST = 0.7, 2000
LINEAR_SDS = np.array([20.0, 6, 6])
JITTER_SD = 5
LIMIT = 60


class Star:
    def __init__(self, path: Path) -> None:
        data = json.loads(path.read_text())
        self.day, self.velocity, self.error = (np.array(data[name]) for name in ("day", "velocity", "error"))

    def phases(self, shares: Array) -> Any:
        return np.outer(2 * np.pi / SHORTEST * (SHORTEST / LONGEST) ** shares, self.day)

    def variances(self, shares: Array) -> Any:
        return self.error**2 + (JITTER_SD * ndtri((1 + shares[:, None]) / 2)) ** 2

    def log_likelihood(self, cube: Array) -> Any:
        """A row has the prior quantiles of the linear parameters, the period and the jitter."""
        baseline, a, b = (LINEAR_SDS * ndtri(cube[:, :3])).T[:, :, None]
        phase, variance = self.phases(cube[:, 3]), self.variances(cube[:, 4])
        rest = self.velocity - baseline - a * np.sin(phase) - b * np.cos(phase)
        return -np.sum(rest * rest / variance + np.log(2 * np.pi * variance), axis=1) / 2

    def by_quadrature(self, periods: int = 150_000, jitters: int = 60) -> float:
        """The linear parameters are integrated out, and the midpoint rule does the rest."""
        sums = []
        for shares in np.array_split((np.arange(periods) + 0.5) / periods, 40):
            phase = self.phases(shares)
            design = np.stack([np.ones_like(phase), np.sin(phase), np.cos(phase)], axis=1)
            design *= LINEAR_SDS[:, None]
            for variance in self.variances((np.arange(jitters) + 0.5) / jitters):
                weighted = design / variance
                precision = weighted @ design.transpose(0, 2, 1) + np.eye(3)
                slope = (weighted @ self.velocity)[:, :, None]
                explained = np.sum(slope * np.linalg.solve(precision, slope), axis=(1, 2))
                plain = np.sum(self.velocity**2 / variance + np.log(2 * np.pi * variance))
                sums.append(logsumexp((explained - np.linalg.slogdet(precision)[1] - plain) / 2))
        return float(logsumexp(sums) - np.log(periods * jitters))

    def by_nautilus(self) -> float:
        sampler = nautilus.Sampler(np.array, self.log_likelihood, n_dim=5, vectorized=True, seed=1)
        sampler.run()
        return float(sampler.log_z)

    def by_dynesty(self) -> float:
        sampler = dynesty.NestedSampler(
            lambda point: self.log_likelihood(point[None])[0],
            np.array,
            5,
            nlive=1000,
            sample="rwalk",
            rstate=np.random.default_rng(1),
        )
        sampler.run_nested(print_progress=False)
        return float(sampler.results.logz[-1])


def stop(*_: object) -> None:
    print("nan", LIMIT, flush=True)
    os._exit(0)  # The samplers catch exceptions.


if __name__ == "__main__":
    start = time.process_time()
    if sys.argv[1] != "quadrature":
        signal.signal(signal.SIGPROF, stop)
        signal.setitimer(signal.ITIMER_PROF, LIMIT)
    estimate = getattr(Star(Path(sys.argv[2])), f"by_{sys.argv[1]}")()
    print(estimate, time.process_time() - start)

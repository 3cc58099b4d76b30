"""Prior, likelihood and Jacobian add up to the log density, and the pointwise terms to the likelihood."""

import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

Y = [0.5, 1.5, 4.5]
MU, LOG_SIGMA = 0.3, -0.2
SIGMA = math.exp(LOG_SIGMA)
HEAD = """functions {
  real own_lpdf(vector y, real m, real s) { return normal_lpdf(y | m, s); }
  real slice_lpdf(array[] real y, int first, int last, real m, real s) { return normal_lpdf(y | m, s); }
  void all_lp(vector y, real m, real s) { m ~ normal(0, 2); y ~ normal(m, s); }
}
data { int N; vector[N] y; } parameters { real mu; real<lower=0> sigma; } model { sigma ~ exponential(1);
"""
SPELLINGS = [
    "mu ~ normal(0, 2); y ~ normal(mu, sigma);",
    "real lprior = normal_lpdf(mu | 0, 2); target += lprior + normal_lpdf(y | mu, sigma);",
    "mu ~ normal(0, 2); for (n in 1:N) y[n] ~ normal(mu, sigma);",
    "mu ~ normal(0, 2); y ~ own(mu, sigma);",
    "mu ~ normal(0, 2); target += reduce_sum(slice_lpdf, to_array_1d(y), 1, mu, sigma);",
    "all_lp(y, mu, sigma);",
]


def normal(value, mean, scale):
    return -0.5 * ((value - mean) / scale) ** 2 - math.log(scale * math.sqrt(2 * math.pi))


def log_density(model):
    with tempfile.TemporaryDirectory() as scratch:
        files = {
            "m.stan": HEAD + model + " }",
            "d.json": json.dumps({"N": 3, "y": Y}),
            "p.json": str([[MU, LOG_SIGMA]]),
        }
        for name, text in files.items():
            Path(scratch, name).write_text(text)
        words = [
            "log-density",
            "m.stan",
            "--data=d.json",
            "--at=p.json",
            "--no-cache",
            "--parts",
            "--pointwise",
        ]
        return subprocess.run(
            [os.environ["JRJC"], *words], cwd=scratch, capture_output=True, text=True, check=False
        )


class Parts(unittest.TestCase):
    def test_each_part_has_its_value_and_gradient(self):
        terms = [normal(y, MU, SIGMA) for y in Y]
        slopes = [sum(y - MU for y in Y) / SIGMA**2, sum(((y - MU) / SIGMA) ** 2 - 1 for y in Y)]
        expected = {
            "prior": [normal(MU, 0, 2) - SIGMA, -MU / 4, -SIGMA],
            "likelihood": [sum(terms), *slopes],
            "jacobian": [LOG_SIGMA, 0, 1],
        }
        for model in SPELLINGS:
            with self.subTest(model):
                found = json.loads(log_density(model).stdout)
                for part, numbers in expected.items():
                    for ours, right in zip(
                        [found[part]["log_density"], *found[part]["gradient"]], numbers, strict=True
                    ):
                        self.assertAlmostEqual(ours, right, places=10, msg=part)
                for ours, right in zip(found["pointwise"], terms, strict=True):
                    self.assertAlmostEqual(ours, right, places=10)

    def test_a_density_that_reads_the_target_has_no_parts(self):
        done = log_density("y ~ normal(mu, sigma); target += -0.5 * target();")
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, r"m\.stan:7:\d+: error: .* reads target\(\)")


if __name__ == "__main__":
    unittest.main()

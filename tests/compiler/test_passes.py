"""JRJC_PASSES times, prints and skips the compiler's passes."""

import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

PROGRAM = """
data { int N; vector[N] y; array[N] int g; }
parameters { vector[3] mu; vector<lower=0>[3] sigma; }
model {
  y ~ normal(mu[g], sigma[g]);
  vector[N] shifted = y - mu[g];
  shifted ~ cauchy(0, sigma[g] .^ 1.5);
}
"""
ROWS = 200
DATA = {"N": ROWS, "y": [math.sin(n) for n in range(ROWS)], "g": [1 + n % 3 for n in range(ROWS)]}
REQUIRED = {"lower", "resolve-stages", "check-terms", "constant-globals", "split-stage", "differentiate"}


def log_density(passes):
    with tempfile.TemporaryDirectory() as scratch:
        files = {"m.stan": PROGRAM, "d.json": json.dumps(DATA), "p.json": "[[0.1, 0.2, 0.3, 0.4, 0.5, 0.6]]"}
        for name, text in files.items():
            Path(scratch, name).write_text(text)
        command = [os.environ["JRJC"], "log-density", "m.stan", "--data=d.json", "--at=p.json", "--no-cache"]
        environment = os.environ | {"JRJC_PASSES": passes}
        return subprocess.run(
            command, cwd=scratch, env=environment, capture_output=True, text=True, check=False
        )


def numbers(done):
    found = json.loads(done.stdout)
    return [found["log_density"], *found["gradient"]]


class Passes(unittest.TestCase):
    def test_any_optimisation_can_be_skipped(self):
        refusal = log_density("skip=nothing")
        self.assertEqual(refusal.returncode, 2)
        names = set(refusal.stderr.partition("one of ")[2].strip().split(", "))
        self.assertLess(REQUIRED | {"hoist", "collapse", "finish"}, names)
        expected = numbers(log_density(""))
        for name in sorted(names):
            with self.subTest(name):
                done = log_density(f"skip={name}")
                self.assertEqual(done.returncode, 2 if name in REQUIRED else 0, done.stderr)
                if name not in REQUIRED:
                    for found, right in zip(numbers(done), expected, strict=True):
                        self.assertAlmostEqual(found, right, 9)

    def test_a_skipped_pass_leaves_no_trace(self):
        self.assertIn("@collapsed", log_density("print=finish").stderr)
        printed = log_density("print=finish,skip=collapse").stderr
        self.assertIn("after finish:\nfunction density.gradient", printed)
        self.assertNotIn("@collapsed", printed)

    def test_each_pass_is_timed(self):
        self.assertRegex(
            log_density("time").stderr, r"After binding +runs +ms\n(.*\n)* +segment +1 +\d+\.\d+\n"
        )


if __name__ == "__main__":
    unittest.main()

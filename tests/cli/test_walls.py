"""`jrjc sample` on densities that end where no bound is declared. JRJC names the program."""

import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

JRJC = Path(os.environ["JRJC"]).resolve()
ORDER = 'a ~ normal(0, 1); b ~ normal(0, 1); if (a > b) reject("order");'


def sample(parameters, model, *flags):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder) / "model.stan"
        program.write_text(f"parameters {{ {parameters} }} model {{ {model} }}")
        done = subprocess.run([JRJC, "sample", program, "--json", *flags], capture_output=True, check=True)
    return json.loads(done.stdout)


class Walls(unittest.TestCase):
    def test_a_wall_is_sampled_rightly_without_divergences(self):
        summary = sample("real a; real b; real c;", ORDER + "c ~ normal(1, 1);")
        self.assertEqual(summary["kernel"]["divergences"], 0)
        self.assertTrue(summary["verdict"]["reliable"])
        greater = 1 / math.sqrt(math.pi)
        for found, exact in zip(summary["parameters"], (-greater, greater, 1), strict=True):
            self.assertAlmostEqual(found["mean"], exact, delta=4 * found["mcse"])

    def test_the_ends_of_a_prior_are_walls(self):
        summary = sample("real x; real z;", "x ~ uniform(1, 3); z ~ exponential(2);")
        self.assertEqual(summary["kernel"]["divergences"], 0)
        self.assertTrue(summary["verdict"]["reliable"])
        for found, exact in zip(summary["parameters"], (2, 0.5), strict=True):
            self.assertAlmostEqual(found["mean"], exact, delta=4 * found["mcse"])

    def test_nuts_alone_names_the_line_and_the_bound(self):
        summary = sample(
            "real a; real<lower=0> s;", "a ~ std_normal();\ns ~ uniform(0, 7);", "--sampler=nuts"
        )
        self.check_diverges(summary)
        self.assertRegex(
            json.dumps(summary), r"'s' is 7, .*Declare <upper=7> at \S*model.stan:1:.*model.stan:2:1"
        )

    def check_diverges(self, summary):
        self.assertFalse(summary["verdict"]["reliable"])
        self.assertIn("diverged", " ".join(summary["verdict"]["problems"]))

    def test_a_funnel_beside_a_wall_is_flagged(self):
        funnel = "v ~ normal(0, 3); x ~ normal(0, exp(v));"
        self.check_diverges(sample("real a; real b; real v; vector[9] x;", ORDER + funnel))

    def test_a_funnel_that_ends_at_a_wall_is_flagged(self):
        funnel = 'if (tau <= 0) reject("tau"); tau ~ normal(0, 1); x ~ normal(0, tau);'
        self.check_diverges(sample("real tau; vector[9] x;", funnel))


if __name__ == "__main__":
    unittest.main()

"""`log-density --hessian` agrees with differences of the gradient, and has only the entries that it needs."""

import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

J = 12
DATA = {"J": J, "g": [1 + i % J for i in range(3 * J)], "y": [math.sin(i) for i in range(3 * J)]}
HEAD = "data { int J; array[3 * J] int g; vector[3 * J] y; }\n"


def evaluate(program, points):
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in {"m.stan": program, "d.json": json.dumps(DATA), "p.json": str(points)}.items():
            Path(scratch, name).write_text(text)
        command = [
            os.environ["JRJC"],
            "log-density",
            "m.stan",
            "--data",
            "d.json",
            "--at",
            "p.json",
            "--hessian",
        ]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


class Hessians(unittest.TestCase):
    def entries(self, program, point):
        """Checks every entry, also those left out, and returns how many there are."""
        step = 1e-5
        size = len(point)
        moved = [
            [x + side * (i == j) for j, x in enumerate(point)] for i in range(size) for side in (step, -step)
        ]
        first, *others = evaluate(program, [point, *moved])
        hessian = first["hessian"]
        found = dict(
            zip(zip(hessian["rows"], hessian["columns"], strict=True), hessian["values"], strict=True)
        )
        for column in range(size):
            for row in range(column + 1):
                above, below = (others[2 * column + side]["gradient"][row] for side in (0, 1))
                expected = (above - below) / (2 * step)
                self.assertAlmostEqual(
                    found.get((row, column), 0), expected, delta=1e-5 * (1 + abs(expected)), msg=(row, column)
                )
        return len(found)

    def count(self, parameters, model, size):
        point = [0.5 * math.cos(1.7 * i) for i in range(size)]
        return self.entries(f"{HEAD} parameters {{ {parameters} }} model {{ {model} }}", point)

    def test_random_intercepts_give_an_arrow(self):
        model = "u ~ normal(0, tau); y ~ student_t(4, u[g], 1);"
        self.assertEqual(self.count("real<lower=0> tau; vector[J] u;", model, J + 1), 2 * J + 1)

    def test_a_time_series_gives_a_band(self):
        model = "for (t in 2:J) x[t] ~ normal(sin(x[t - 1]), 1); y[1:J] ~ normal(0, exp(x));"
        self.assertEqual(self.count("vector[J] x;", model, J), 2 * J - 1)

    def test_correlated_effects_stay_within_their_groups(self):
        dense_rows = 3 * 2 * J + 6
        scales = "vector<lower=0>[2] tau; cholesky_factor_corr[2] L;"
        product = """matrix[2, J] u = diag_pre_multiply(tau, L) * z; to_vector(z) ~ std_normal();
                     y ~ normal(u[1, g]', exp(u[2, g]'));"""
        self.assertLessEqual(self.count(scales + "matrix[2, J] z;", product, 2 * J + 3), 3 * J + dense_rows)
        solve = "u ~ multi_normal_cholesky([0, 0]', diag_pre_multiply(tau, L));"
        self.assertLessEqual(
            self.count(scales + "array[J] vector[2] u;", solve, 2 * J + 3), 3 * J + dense_rows
        )

    def test_a_tape(self):
        model = "real s = x[1]; while (s < 20) s = s * x[2] * x[2] + exp(x[3]) + s; target += -log(s);"
        self.assertEqual(self.count("vector[4] x;", model, 4), 7)

    def test_native_functions(self):
        model = """target += lgamma(-0.5 + x[1] / 4) + gamma_lcdf(2 | 3 + x[2], 1)
                             + pow(2 + x[1], x[3]) + asinh(x[3])
                             + log_determinant([[3 + x[1], x[2]], [x[3], 2]]);"""
        self.count("vector[3] x;", model, 3)
        self.count("vector[3] x;", model[: model.index("+ log_determinant")] + ";", 3)

    def test_recursion_gives_a_dense_matrix(self):
        program = """functions { real f(real x, int n) { return n == 0 ? x : sin(f(x, n - 1)); } }
                     parameters { vector[2] x; } model { target += f(x[1], 3) + square(x[2]); }"""
        self.assertEqual(self.entries(program, [0.3, 0.4]), 3)

    def test_the_library_has_no_kink_at_zero(self):
        model = """1 ~ bernoulli_logit(x[1]); target += log_sum_exp(x[2], x[3]) + log1p_exp(x[4]);
                   target += x[5] * (1 / (2 + x[6])) + square(inv_logit(x[1]));
                   target += square(x[7]) + Phi(x[7]) + normal_lcdf(x[8] | 0, 1) + tanh(x[8]);"""
        self.entries(
            f"parameters {{ vector[8] x; real<lower=0, upper=1> p; }} model {{ {model} }}", [0.0] * 9
        )


if __name__ == "__main__":
    unittest.main()

"""The user's arithmetic rounds as it is written, at ties, zeros and extreme magnitudes.

Each case goes through `jrjc log-density`, and Python's own arithmetic is the reference.
"""

import json
import math
import operator
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

ROWS = 67
WAVE = [math.sin(n) for n in range(1, ROWS + 1)]


def log_density(program, point=(), **data):
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in ("m.stan", program), ("d.json", json.dumps(data)), ("p.json", json.dumps([point])):
            Path(scratch, name).write_text(text)
        command = [os.environ["JRJC"], "log-density", "m.stan", "--data=d.json", "--at=p.json", "--no-cache"]
        done = subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def over_rows(statements, point, y):
    head = "data { int N; vector[N] y; } parameters { real a; real b; }"
    return log_density(f"{head} model {{ {statements} }}", point, N=len(y), y=y)


def divide(a, b):
    return a / b if b != 0 else a * math.copysign(math.inf, b)


class Ties(unittest.TestCase):
    def test_equal_operands_cancel(self):
        for form in (
            "a * T",
            "square(a + T)",
            "T / a",
            "exp(a * T)",
            "expm1(a * T)",
            "log(a + T)",
            "log1p(a * T)",
            "T ^ a",
            "inv_logit(a * T)",
        ):
            with self.subTest(form):
                # One side leaves the loop, and the other is computed in vectors.
                difference = f"{form.replace('T', 'y[k]')} - {form.replace('T', 'y[n]')}"
                loops = f"for (k in 1:N) for (n in 1:N) target += (y[k] == y[n]) * 1e18 * abs({difference});"
                self.assertEqual(over_rows(loops, [0.7, 0], [2 + y for y in WAVE])["log_density"], 0)

    def test_vector_operators_cancel(self):
        found = over_rows(
            "target += 1e18 * sum(abs(a * y - b * y) + abs(y .* y - square(y)));", [0.7] * 2, WAVE
        )
        self.assertEqual(found["log_density"], 0)

    def test_a_stock_that_is_emptied_is_zero(self):
        statements = """array[N] real stock = rep_array(a, N);
            for (n in 1:N) stock[n] = stock[n] + y[n] - (b + y[n]);
            target += 1e18 * sum(abs(stock));"""
        self.assertEqual(over_rows(statements, [0.7, 0.7], WAVE)["log_density"], 0)

    def test_a_recurrence_keeps_its_order(self):
        level, total = 0.3, 0.0
        for y in WAVE:
            total += level
            level = level + 1e16 * y - 1e16 * y + y
        statements = """real level = a;
            for (n in 1:N) { target += level; level = level + 1e16 * y[n] - 1e16 * y[n] + y[n]; }"""
        self.assertAlmostEqual(over_rows(statements, [0.3, 0], WAVE)["log_density"], total, 11)


class Magnitudes(unittest.TestCase):
    def check(self, statements, point, y, term, slope=None):
        found = over_rows(statements, point, y)
        self.assertAlmostEqual(found["log_density"] / math.fsum(map(term, y)), 1, 11)
        if slope:
            self.assertAlmostEqual(found["gradient"][0] / math.fsum(map(slope, y)), 1, 10)

    def test_tiny_logarithms_are_summed(self):
        for factor in 1, -1e18:
            for name, function in (
                ("log1p", math.log1p),
                ("log1m", lambda x: math.log1p(-x)),
                ("log1p_exp", None),
            ):
                with self.subTest(name=name, factor=factor):
                    argument = "1e-18 * square(y[n] - a)" if function else "y[n] - a - 40"
                    self.check(
                        f"for (n in 1:N) target += {factor} * {name}({argument});",
                        [0.3, 0],
                        WAVE,
                        lambda y, f=function, k=factor: (
                            k * (f(1e-18 * (y - 0.3) ** 2) if f else math.exp(y - 40.3))
                        ),
                    )

    def test_a_student_density_of_many_degrees_is_normal(self):
        normal = lambda y: -0.5 * (y - 0.3) ** 2 - 0.5 * math.log(2 * math.pi)  # noqa: E731
        self.check("y ~ student_t(1e18, a, 1);", [0.3, 0], WAVE, normal)

    def test_differences_of_large_numbers_come_before_their_sum(self):
        times = [1e13 + 2 + y for y in WAVE]
        self.check("for (n in 1:N) target += -3 * (y[n] - a);", [1e13, 0], times, lambda y: -3 * (y - 1e13))
        self.check("y - a ~ exponential(3);", [1e13, 0], times, lambda y: math.log(3) - 3 * (y - 1e13))

    def test_a_regression_at_any_scale(self):
        for scale in 1e-200, 1e-160, 1, 1e160, 1e200:
            with self.subTest(scale):
                self.check(
                    "y ~ normal(0, a);",
                    [2 * scale, 0],
                    [scale * y for y in WAVE],
                    lambda y, s=2 * scale: -0.5 * (y / s) ** 2 - math.log(s) - 0.5 * math.log(2 * math.pi),
                    lambda y, s=2 * scale: ((y / s) ** 2 - 1) / s,
                )

    def test_a_logarithm_does_not_undo_an_overflow(self):
        statements = "target += is_inf(log(exp(a))) + is_inf(log(exp(-a))) + (log(exp(b)) == 0);"
        self.assertEqual(over_rows(statements, [800, 1e-20], [])["log_density"], 3)


class Powers(unittest.TestCase):
    def test_powers_and_logarithms_of_data_are_the_c_librarys(self):
        x = [0.001, 0.1, 8, 27, 64, 125, 1000, *(2 + y for y in WAVE)]
        program = """data { int N; vector[N] x, root, cube, ratio; }
            transformed data { vector[N] early = x .^ (1.0 / 3); }
            model { for (n in 1:N) target += (early[n] != root[n]) + (x[n] ^ (1.0 / 3) != root[n])
                                             + (x[n] ^ 3 != cube[n]) + (log(x[n]) / log(10) != ratio[n]); }"""
        root, cube = [v ** (1 / 3) for v in x], [math.pow(v, 3) for v in x]
        ratio = [math.log(v) / math.log(10) for v in x]
        self.assertEqual(
            log_density(program, N=len(x), x=x, root=root, cube=cube, ratio=ratio)["log_density"], 0
        )

    def test_round_powers_of_parameters_are_too(self):
        cubes = [n**3 for n in range(1, 40)]
        found = over_rows("target += floor(y .^ a) + ceil(y .^ a);", [1 / 3, 0], cubes)
        self.assertEqual(
            found["log_density"], sum(math.floor(y ** (1 / 3)) + math.ceil(y ** (1 / 3)) for y in cubes)
        )


class Loops(unittest.TestCase):
    def test_a_bound_is_evaluated_before_each_iteration(self):
        functions = """functions {
            int positive(vector v) { int k = 0; for (x in v) k += x > 0; return k; }
            int below(real x) { int k = 0; while (k + 1 <= x) k += 1; return k; } }"""
        for loop, total in (
            ("for (i in 1:positive(v)) { v[i] = -1; target += 1; }", 2),
            ("for (i in 1:below(r)) { r -= 1; target += 1; }", 2),
            ("for (i in 1:pair.1) { pair.1 -= 1; target += 1; }", 2),
            ("for (i in 1:size(v[1:k])) { k -= 1; target += 1; }", 2),
            ("for (i in 1:(target() < 3 ? 9 : 0)) target += 1;", 3),
            ("for (i in 1:rows(v)) { v[i] = -1; target += 1; }", 4),
            ("for (x in 2 * v) { v[4] = 5; target += x; }", 16),
            ("for (x in v[1:k]) { k -= 1; target += x; }", 2),
        ):
            with self.subTest(loop):
                start = (
                    "vector[4] v = rep_vector(1, 4); real r = 4; int k = 4; tuple(int, real) pair = (4, 1);"
                )
                self.assertEqual(log_density(f"{functions} model {{ {start} {loop} }}")["log_density"], total)


class RandomExpressions(unittest.TestCase):
    """Expressions of the exactly rounded operations, which must equal Python's in every bit."""

    VALUES = (
        0.0,
        -0.0,
        0.1,
        -0.1,
        0.7,
        1.0,
        -1.0,
        3.0,
        1e16,
        1e-17,
        1e200,
        -1e200,
        1e-200,
        1e308,
        5e-324,
        1e-310,
    )
    CONSTANTS = (0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.0, 3.0, 1e16, 1e-300)
    FORMS = (
        ("({0} + {1})", operator.add),
        ("({0} - {1})", operator.sub),
        ("({0} * {1})", operator.mul),
        ("({0} / {1})", divide),
        ("({0} * {1} - {1} * {0})", lambda a, b: a * b - b * a),
        ("({0} * 0.5 + {0} * 0.5)", lambda a, _: a * 0.5 + a * 0.5),
        ("({0} + {1} - {1})", lambda a, b: a + b - b),
        ("(-{0})", lambda a, _: -a),
        ("sqrt({0})", lambda a, _: math.nan if a < 0 else math.sqrt(a)),
        ("abs({0})", lambda a, _: abs(a)),
        ("floor({0})", lambda a, _: a // 1 if math.isfinite(a) else a),
        ("(square({0}) + {1})", lambda a, b: a * a + b),
        ("({0} < {1} ? {0} : {1})", lambda a, b: a if a < b else b),
    )

    def expression(self, chance, leaves, depth):
        if depth == 0 or chance.random() < 0.15:
            constant = chance.choice(self.CONSTANTS)
            return chance.choice([*leaves.items(), (f"({constant!r})", [constant] * ROWS)])
        text, function = chance.choice(self.FORMS)
        (left, a), (right, b) = (self.expression(chance, leaves, depth - 1) for _ in range(2))
        return text.format(left, right), list(map(function, a, b))

    def test_every_bit(self):
        for seed in range(int(os.environ.get("JRJC_RANDOM_PROGRAMS", "6"))):
            chance = random.Random(seed)
            x, y, v = (chance.choices(self.VALUES, k=ROWS) for _ in range(3))
            a = chance.choice(self.VALUES)
            leaves = {"x[n]": x, "y[n]": y, "v[n]": v, "a": [a] * ROWS}
            cases = [self.expression(chance, leaves, 3) for _ in range(30)]
            # Each expression that differs in some row sets a bit of the log density.
            statements = "".join(
                f"{{ int wrong = 0; for (n in 1:N) wrong += differ({text}, right[{k + 1}, n]);"
                f"target += (wrong > 0) * {2**k}; }}\n"
                for k, (text, _) in enumerate(cases)
            )
            program = f"""
                functions {{
                  int differ(real x, real y) {{ return x == x ? x != y || 1 / x != 1 / y : y == y; }}
                }}
                data {{ int N; vector[N] x, y; array[{len(cases)}] vector[N] right; }}
                parameters {{ real a; vector[N] v; }} model {{ {statements} }}"""
            right = [values for _, values in cases]
            bits = int(log_density(program, [a, *v], N=ROWS, x=x, y=y, right=right)["log_density"])
            self.assertEqual([text for k, (text, _) in enumerate(cases) if bits >> k & 1], [], f"seed {seed}")


if __name__ == "__main__":
    unittest.main()

"""Several points at once, and several threads for one point, give what one thread gives at one point."""

import json
import math
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

GARCH = """
data { int T; vector[T] y; }
parameters { real mu; real<lower=0> a; real<lower=0, upper=1> b; real<lower=0, upper=1 - b> c; }
model {
  vector[T] s;
  s[1] = 1;
  for (t in 2:T) s[t] = sqrt(a + b * square(y[t - 1] - mu) + c * square(s[t - 1]));
  y ~ normal(mu, s);
}"""
SERIES = {"T": 60, "y": [math.sin(t * t) for t in range(60)]}


def recurrence(statements):
    """A program that gains from lanes, whose first two coordinates are `a` and `b`."""
    return f"""
    data {{ int T; vector[T] y; }}
    parameters {{ real a; real b; }}
    model {{
      vector[T] s;
      s[1] = 1;
      for (t in 2:T) s[t] = exp(-abs(b * s[t - 1] + y[t]));
      target += -sum(s);
      {statements}
    }}"""


def jrjc(command, program, data, *flags, points=None, passes=""):
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in {
            "m.stan": program,
            "d.json": json.dumps(data),
            "p.json": json.dumps(points),
        }.items():
            Path(scratch, name).write_text(text)
        at = [] if points is None else ["--at=p.json"]
        done = subprocess.run(
            [os.environ["JRJC"], command, "m.stan", "--data=d.json", "--no-cache", *at, *flags],
            cwd=scratch,
            env=os.environ | {"JRJC_PASSES": passes},
            capture_output=True,
            text=True,
            check=False,
        )
    return done


def evaluate(program, data, points, *flags, passes=""):
    return jrjc("log-density", program, data, *flags, points=points, passes=passes)


def some_points(count, dimension):
    stream = random.Random(1)
    return [[stream.gauss(0, 1) for _ in range(dimension)] for _ in range(count)]


class Case(unittest.TestCase):
    def assert_agree(self, found, expected):
        """Returns how many points both reject."""
        self.assertEqual((found.returncode, expected.returncode), (0, 0), found.stderr)
        rejected = 0
        for lines in zip(found.stdout.splitlines(), expected.stdout.splitlines(), strict=True):
            ours, right = map(json.loads, lines)
            self.assertEqual(ours.get("rejected"), right.get("rejected"))
            rejected += "rejected" in right
            if "rejected" not in right:
                for a, b in zip(*([x["log_density"], *x["gradient"]] for x in (ours, right)), strict=True):
                    self.assertAlmostEqual(a, b, delta=1e-10 * (1 + abs(b)))
        return rejected


class Lanes(Case):
    def compare(self, program, points, in_lanes=True):
        batch = evaluate(program, SERIES, points, "--batch", passes="print=batch")
        self.assertEqual("after batch" in batch.stderr, in_lanes)
        return self.assert_agree(batch, evaluate(program, SERIES, points))

    def test_a_recurrence(self):
        self.assertEqual(self.compare(GARCH, some_points(37, 4)), 0)

    def test_each_lane_takes_its_own_branch_and_may_be_rejected(self):
        program = recurrence("""
            if (a > 0.8) reject("a is ", a);
            if (b < 0) for (t in 1:T) target += log1p(s[t]) * a; else y ~ normal(a, s - 0.01);""")
        self.assertIn(self.compare(program, some_points(37, 2)), range(5, 30))

    def test_products_of_logarithms_keep_their_range_and_sign(self):
        program = recurrence("for (t in 1:T) target += log(s[t] * a);")
        points = [[a, 0.3] for a in (1, 1e-30, 1e30, 1e-300, 1e305, -1, -1e200, 0, 2)]
        self.assertEqual(self.compare(program, points), 3)

    def test_a_rejection_guards_an_index(self):
        program = recurrence("""
            int k = a > 0.5 ? 1000000 : 2;
            if (a > 0.5) reject("too far");
            target += s[k] * a;""")
        points = some_points(19, 2)
        self.assertEqual(self.compare(program, points), sum(a > 0.5 for a, _ in points))
        # No bit depends on the other points, even where they make the lanes give up.
        together = evaluate(program, SERIES, points, "--batch").stdout.splitlines()
        kept = [i for i, (a, _) in enumerate(points) if a <= 0.5][::-1]
        apart = evaluate(program, SERIES, [points[i] for i in kept], "--batch").stdout.splitlines()
        self.assertEqual(apart, [together[i] for i in kept])

    def test_a_fault_in_one_lane_is_reported(self):
        program = recurrence("target += s[a > 5 ? 99 : 2];")
        done = evaluate(program, SERIES, [[0, 0], [6, 0], [1, 1]], "--batch")
        self.assertEqual(done.returncode, 2)
        self.assertRegex(done.stderr, r"m\.stan:9:.*99")

    def test_bridge_sampling_weighs_its_proposals_in_lanes(self):
        program = GARCH.replace("s[1] = 1;", "s[1] = 1; mu ~ normal(0, 1); a ~ exponential(1);")
        data = {"T": 2000, "y": [math.sin(t * t) for t in range(2000)]}
        flags = ["--json", "--seed=1", "--chains=2", "--warmup=300", "--sampler=rw", "--target-mcse=0.005"]
        runs = [jrjc("evidence", program, data, *flags, passes=f"{way}=batch") for way in ("print", "skip")]
        self.assertIn("after batch", runs[0].stderr)
        self.assertAlmostEqual(*(json.loads(run.stdout)["logEvidence"]["m"]["estimate"] for run in runs), 8)

    def test_what_cannot_run_in_lanes_runs_in_turn(self):
        program = recurrence("real x = exp(a); while (x > 0.1) x /= 2; target += x;")
        self.compare(program, some_points(11, 2), in_lanes=False)


ROWS = 50_021
LOGISTIC = """
data { int N; vector[N] x; array[N] int y; array[N] int g; array[2] int bad; }
parameters { real b; vector[50] a; }
model {
  a ~ normal(0, 1);
  b ~ normal(0, 1);
  for (n in 1:N) {
    real eta = a[g[n]] + tanh(b * x[n]);
    if (b > 5 && n == bad[1]) fatal_error("row ", n);
    if (b > 4 && n == bad[2]) reject("row ", n);
    y[n] ~ bernoulli_logit(eta);
  }
}"""
TABLE = {
    "N": ROWS,
    "x": [math.sin(n) for n in range(ROWS)],
    "y": [n * n % 7 % 2 for n in range(ROWS)],
    "g": [1 + n * 7 % 50 for n in range(ROWS)],
    "bad": [20_000, 45_000],
}
SOLVERS = """
functions {
  vector decay(real t, vector u, real rate) { return -rate * u; }
  real part(array[] real y, int start, int end, vector rate) {
    real total = 0;
    for (i in start:end)
      total += normal_lpdf(y[i - start + 1] | ode_rk45(decay, [1]', 0, {1.0}, rate[i])[1, 1], 0.5);
    return total;
  }
}
data { int T; array[T] real y; }
parameters { vector[T] rate; }
model { target += reduce_sum(part, y, 1, rate); }"""


class Threads(Case):
    def compare(self, program, data, points):
        """Returns the output, which is the same on any number of threads."""
        alone = evaluate(program, data, points, passes="print=share-rows")
        self.assertIn("@shares", alone.stderr)
        self.assertEqual(evaluate(program, data, points, "--threads=3").stdout, alone.stdout)
        self.assert_agree(alone, evaluate(program, data, points, passes="skip=share-rows"))
        return [json.loads(line) for line in alone.stdout.splitlines()]

    def test_many_rows(self):
        b, *a = point = some_points(1, 51)[0]
        found = self.compare(LOGISTIC, TABLE, [point, [4.5, *a], point])
        expected = -sum(x * x + math.log(2 * math.pi) for x in point) / 2
        for x, y, g in zip(TABLE["x"], TABLE["y"], TABLE["g"], strict=True):
            expected -= math.log1p(math.exp((1 - 2 * y) * (a[g - 1] + math.tanh(b * x))))
        self.assertAlmostEqual(found[0]["log_density"], expected, 6)
        self.assertIn("row 45000", found[1]["rejected"])
        self.assertEqual(found[2], found[0])

    def test_the_first_failing_row_decides(self):
        done = evaluate(LOGISTIC, TABLE, [[6] * 51], "--threads=3")
        self.assertEqual(done.returncode, 2)
        self.assertIn("row 20000", done.stderr)

    def test_a_reduce_sum_of_solvers(self):
        point = some_points(1, 60)[0]
        found = self.compare(SOLVERS, SERIES, [point])[0]
        for slope, rate, y in zip(found["gradient"], point, SERIES["y"], strict=True):
            self.assertAlmostEqual(slope / (-4 * (y - math.exp(-rate)) * math.exp(-rate)), 1, 3)

    def test_draws_do_not_depend_on_spare_threads(self):
        program = """
        data { int N; vector[N] x; array[N] int y; }
        parameters { real b; }
        model { b ~ normal(0, 1); y ~ bernoulli_logit(b * x); }"""
        rows = range(2 * ROWS)
        data = {"N": len(rows), "x": [math.sin(n) for n in rows], "y": [n % 2 for n in rows]}
        flags = ["--chains=1", "--warmup=50", "--samples=10", "--seed=1", "--output=/dev/stdout"]
        runs = [
            jrjc("sample", program, data, *flags, f"--threads={n}", passes="print=share-rows") for n in (1, 3)
        ]
        self.assertIn("@shares", runs[0].stderr)
        alone, helped = ([line for line in run.stdout.splitlines() if line.count(",") == 7] for run in runs)
        self.assertGreater(len(alone), 10)
        self.assertEqual(helped, alone)


if __name__ == "__main__":
    unittest.main()

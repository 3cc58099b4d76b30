"""Complex numbers, solvers and approximations, through the commands. JRJC names the program."""

import csv
import json
import math
import os
import statistics
import subprocess
import tempfile
import unittest
from pathlib import Path

JRJC = Path(os.environ["JRJC"]).resolve()
SHORT = ["--chains=2", "--warmup=300", "--samples=500", "--seed=1"]


def log_normal(y, variance):
    return -0.5 * (y * y / variance + math.log(2 * math.pi * variance))


class Case(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def write(self, name, content):
        (self.folder / name).write_text(content if isinstance(content, str) else json.dumps(content))

    def run_jrjc(self, *words, statuses=(0,)):
        environment = os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache")}
        done = subprocess.run(
            [JRJC, *words], cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )
        self.assertIn(done.returncode, statuses, done.stderr)
        return done

    def answer(self, *words):
        return json.loads(self.run_jrjc(*words, "--json").stdout)

    def draws(self, name):
        lines = (self.folder / name).read_text().splitlines()
        return list(csv.DictReader(line for line in lines if not line.startswith("#")))

    def density(self, program, at, statuses=(0,)):
        self.write("m.stan", program)
        self.write("at.json", [at])
        return self.run_jrjc("log-density", "m.stan", "--at", "at.json", statuses=statuses)

    def check_evidence(self, summary, exact):
        for evidence in summary["logEvidence"].values():
            self.assertAlmostEqual(evidence["estimate"], exact, delta=4 * evidence["mcse"] + 1e-3)
        self.assertTrue(summary["logEvidence"])
        self.assertTrue(summary["verdict"]["reliable"], summary["verdict"])


class Complex(Case):
    PROGRAM = """
    data { complex y; complex_matrix[2, 3] M; array[2] tuple(int, complex) t; }
    parameters { complex z; }
    model {
      get_real(z) ~ normal(0, 1);
      get_imag(z) ~ normal(0, 1);
      get_real(y) ~ normal(get_real(z), 1);
      get_imag(y) ~ normal(get_imag(z), 1);
    }
    generated quantities { complex_matrix[2, 2] part = M[:, 2:3]; array[2] tuple(int, complex) copy = t; }
    """

    def setUp(self):
        super().setUp()
        self.write("m.stan", self.PROGRAM)
        matrix = [[[10 * i + j, -10 * i - j] for j in (1, 2, 3)] for i in (1, 2)]
        self.write("d.json", {"y": [1, -2], "M": matrix, "t": [{"1": 1, "2": [2, 3]}, {"1": 4, "2": [5, 6]}]})

    def test_data_and_draws_are_written_as_in_stan(self):
        self.write("init.json", {"z": [0.5, -1]})
        first = self.answer("sample", "m.stan", "--data=d.json", "--init=init.json", "--output=o.csv", *SHORT)
        columns = list(self.draws("o_1.csv")[0].items())[7:]
        self.assertEqual([name for name, _ in columns[:2]], ["z.real", "z.imag"])
        expected = [
            (f"part.{i}.{j}.{part}", sign * (10 * i + j + 1))
            for j in (1, 2)
            for i in (1, 2)
            for part, sign in (("real", 1), ("imag", -1))
        ]
        names = [f"copy.{i}:{slot}" for i in (1, 2) for slot in ("1", "2.real", "2.imag")]
        self.assertEqual(
            [(name, float(x)) for name, x in columns[2:]],
            expected + list(zip(names, range(1, 7), strict=True)),
        )
        means = {entry["name"]: entry["mean"] for entry in first["parameters"]}
        self.assertAlmostEqual(means["z.real"], 0.5, delta=0.1)
        self.assertAlmostEqual(means["z.imag"], -1, delta=0.1)
        again = self.answer("summary", "o_1.csv", "o_2.csv")
        self.assertEqual([entry["name"] for entry in again["parameters"]], list(means))

    def test_the_evidence_is_right(self):
        summary = self.answer("evidence", "m.stan", "--data=d.json", "--seed=1")
        self.check_evidence(summary, log_normal(1, 2) + log_normal(-2, 2))

    def test_quantities_are_generated_from_saved_draws(self):
        program = """parameters { complex_matrix[2, 2] Z; } model { for (z in Z) target += -norm(z); }
                     generated quantities { real x = get_imag(Z[1, 2]); }"""
        self.write("m.stan", program)
        self.run_jrjc("sample", "m.stan", "--output=o.csv", *SHORT)
        self.run_jrjc("generate", "m.stan", "--draws", "o_1.csv", "--output=again.csv")
        saved = [float(draw["Z.1.2.imag"]) for draw in self.draws("o_1.csv")]
        again = [float(row["value"]) for row in self.draws("again.csv") if row["parameter"] == "x"]
        self.assertEqual(again, saved)

    def test_numbers_are_printed_as_pairs(self):
        done = self.density('transformed data { print("at ", 1 + 2i, [3i, 4]); } parameters { real a; }', [0])
        self.assertIn("at (1,2)[(0,3),(4,0)]", done.stdout + done.stderr)


class Solvers(Case):
    ROOT = """
    functions { vector excess(vector x, real a) { return %s - a; } }
    data { real y; }
    parameters { real a; }
    model { a ~ normal(0, 1); y ~ normal(solve_newton(excess, [1]', a)[1], 1); }
    """

    def failures(self, left_side, command, *flags):
        self.write("m.stan", self.ROOT % left_side)
        self.write("d.json", {"y": 0.5})
        summary = self.answer(command, "m.stan", "--data=d.json", *flags)
        return summary, [text for text in summary["verdict"]["problems"] if "solver" in text]

    def test_frequent_failures_are_reported(self):
        for words in (["sample", *SHORT], ["evidence", "--seed=1"]):
            with self.subTest(words[0]):
                self.assertTrue(self.failures("square(x)", *words)[1])
                summary, warnings = self.failures("2 * x", *words)
                self.assertFalse(warnings)
        self.check_evidence(summary, log_normal(0.5, 1.25))

    def test_a_failure_rejects_the_point(self):
        functions = """functions {
          vector excess(vector x, real a) { if (a > 5) reject("too large"); return square(x) - a; }
          real pole(real x, real xc, array[] real a, array[] real r, array[] int i) { return a[1] / x; }
          vector blow_up(real t, vector y, vector rates) { return rates - square(y); }
          real coupled(vector theta, real a) { return a * square(sum(theta)); }
          matrix unit(int n) { return identity_matrix(n); }
        }"""
        for term, reason in (
            ("solve_newton(excess, [1]', a)", "found no root"),
            ("solve_powell(excess, [1]', a)", "found no root"),
            ("solve_newton_tol(excess, [1e6]', 1e-3, 1e-6, 2, -a)", "within max_num_steps"),
            ("solve_newton(excess, [1]', -9 * a)", "too large"),
            ("solve_powell(excess, [1]', -9 * a)", "too large"),
            ("solve_newton(excess, rep_vector(1, 0), a)", "no elements"),
            ("integrate_1d(pole, 0, 1, {a}, {0.0}, {0})", "integrate_1d: the solver"),
            ("integrate_1d(pole, 2, 1, {a}, {0.0}, {0})", "lower limit"),
            ("dae_tol(blow_up, [-a]', [1]', 0, {2}, 1e-6, 1e-6, 1000)[1]", "dae_tol: the solver"),
            ("laplace_marginal(coupled, (a,), 1, unit, (2,))", "not block diagonal"),
            ("laplace_marginal(coupled, (-a,), 2, unit, (2,))", "no mode"),
            ("hypergeometric_2F1(1, 1, 3, 1 - a)", "does not converge"),
            ("hypergeometric_pFq({1.0}, {a}, 0.5)", "negative integer"),
            ("wiener_lpdf(1 | 1, -a, 0.5, 0)", "greater than the non-decision time"),
            ("wiener_lpdf(2 | 1, 1, 0.2, 0, 0, -a, 0)", "strictly between 0 and 1"),
            (
                "gaussian_dlm_obs_lpdf([[1]] | [[1]], [[1]], [1]', [[a]], [0]', [[9]])",
                "not positive semidefinite",
            ),
        ):
            with self.subTest(term):
                done = self.density(
                    f"{functions} parameters {{ real a; }} model {{ target += {term}; }}", [-1]
                )
                self.assertIn(reason, json.loads(done.stdout)["rejected"])

    def test_a_family_has_solvers(self):
        self.write(
            "m.stan",
            """
        functions { vector excess(vector x, vector b) { return 2 * x - sum(b); } }
        data { int K; real y; }
        parameters { vector[K] b; }
        model { b ~ normal(0, 2); y ~ normal(get_real(fft(solve_newton(excess, [0]', b))[1]), 1); }""",
        )
        self.write("d.json", {"y": 2})
        family = {
            "type": "count",
            "script": "m.stan",
            "size": "K",
            "min": 0,
            "max": 2,
            "prior": {"type": "uniform"},
        }
        self.write("s.rj.json", {"schema": "jrjc.rj/1", "family": family})
        summary = self.answer("sample", "s.rj.json", "--data=d.json", "--chains=2", "--seed=1")
        weights = [math.exp(log_normal(2, 1 + size)) for size in range(3)]
        for model in summary["models"]:
            exact = weights[int(model["name"][-1])] / sum(weights)
            self.assertAlmostEqual(model["probability"], exact, delta=4 * model["mcse"] + 0.005)
        self.assertEqual(len(summary["models"]), 3)

    def test_a_shard_runs_once(self):
        done = self.density(
            """functions { vector f(vector phi, vector theta, array[] real r, array[] int i) {
                 print("shard ", i[1]); return phi * theta[1]; } }
               transformed data { print(map_rect(f, [1, 2]', {[3]', [4]'}, {{0.0}, {0.0}}, {{1}, {2}})); }
               parameters { real a; }""",
            [0],
        )
        printed = done.stdout + done.stderr
        self.assertEqual(printed.count("shard 2"), 1)
        self.assertIn("[3,6,4,8]", printed)


class Laplace(Case):
    PROGRAM = """
    functions {
      real noisy(vector theta, vector y, real mu) { return normal_lpdf(y | mu + theta, 1); }
      matrix unit(int n) { return identity_matrix(n); }
    }
    data { vector[1] y; }
    parameters { real mu; }
    model { mu ~ normal(0, 1); target += laplace_marginal(noisy, (y, mu), 1, unit, (1,)); }
    generated quantities { real theta = laplace_latent_rng(noisy, (y, mu), 1, unit, (1,))[1]; }
    """

    def setUp(self):
        super().setUp()
        self.write("m.stan", self.PROGRAM)
        self.write("d.json", {"y": [3]})

    def test_the_evidence_is_called_approximate(self):
        self.check_evidence(self.answer("evidence", "m.stan", "--data=d.json", "--seed=1"), log_normal(3, 3))
        self.assertIn("is approximate", self.run_jrjc("evidence", "m.stan", "--data=d.json").stdout)

    def test_it_compares_with_a_library_density(self):
        self.write(
            "plain.stan",
            """data { vector[1] y; } parameters { real mu; }
                   model { mu ~ normal(0, 1); y ~ normal(mu, sqrt(2)); }""",
        )
        summary = self.answer("evidence", "m.stan", "plain.stan", "--data=d.json", "--seed=1")
        self.check_evidence(summary, log_normal(3, 3))

    def test_it_is_one_term_of_the_likelihood(self):
        self.write("d.json", {"y": [3, 1]})
        self.write("m.stan", self.PROGRAM.replace("vector[1] y", "vector[2] y").replace("(1,)", "(2,)"))
        self.write("at.json", [[0]])
        done = self.run_jrjc("log-density", "m.stan", "--data=d.json", "--at=at.json", "--pointwise")
        [term] = json.loads(done.stdout)["pointwise"]
        self.assertAlmostEqual(term, log_normal(3, 2) + log_normal(1, 2))

    def test_the_latent_variables_are_drawn(self):
        self.run_jrjc("sample", "m.stan", "--data=d.json", "--output=o.csv", *SHORT)
        draws = self.draws("o_1.csv") + self.draws("o_2.csv")
        errors = [float(draw["theta"]) - (3 - float(draw["mu"])) / 2 for draw in draws]
        self.assertAlmostEqual(statistics.mean(errors), 0, delta=0.08)
        self.assertAlmostEqual(statistics.variance(errors), 0.5, delta=0.08)

    def test_numbers_of_trials_are_not_taken_for_groups(self):
        done = self.density(
            """functions { matrix unit(int n) { return identity_matrix(n); } } parameters { real a; }
               model { {0, 1} ~ laplace_marginal_bernoulli_logit({1, 1}, [a, a]', 1, unit, (2,)); }""",
            [0],
            statuses=(2,),
        )
        self.assertIn("numbers of trials", done.stderr)


if __name__ == "__main__":
    unittest.main()

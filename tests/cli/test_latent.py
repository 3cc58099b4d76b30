"""Posteriors with many latent variables, against quadrature. JRJC names the program."""

import json
import math
import os
import subprocess
import tempfile
import unittest
from collections import Counter
from functools import partial
from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import median

JRJC = Path(os.environ["JRJC"]).resolve()
HEAD = "data { int J; vector[J] y; vector[J] se; array[J] int k; }\n"
PROGRAMS = {
    "pooled": "parameters { real mu; } model { mu ~ normal(0, 5); y ~ normal(mu, se); }",
    "centred": """parameters { real mu; real<lower=0> tau; vector[J] u; }
        model { mu ~ normal(0, 5); tau ~ exponential(0.2); u ~ normal(mu, tau); y ~ normal(u, se); }""",
    "noncentred": """parameters { real mu; real log_tau; vector[J] z; }
        model { mu ~ normal(0, 5); target += exponential_lpdf(exp(log_tau) | 0.2) + log_tau; z ~ std_normal();
                y ~ normal(mu + exp(log_tau) * z, se); }""",
    "signed": """parameters { real mu; real tau; vector[J] z; }
        model { mu ~ normal(0, 5); tau ~ double_exponential(0, 5); z ~ std_normal();
                y ~ normal(mu + tau * z, se); }""",
    "binomial": """parameters { real<lower=0> tau; vector[J] z; }
        model { tau ~ exponential(0.2); z ~ std_normal(); k ~ binomial_logit(4, tau * z); }""",
    "horseshoe": """parameters { vector<lower=0>[J] lambda; vector[J] u; }
        model { lambda ~ cauchy(0, 1); u ~ normal(0, lambda); y ~ normal(u, se); }""",
}
SCHOOLS = {"J": 8, "y": [28, 8, -3, 7, -1, 1, 18, 12], "se": [15, 10, 16, 11, 9, 11, 10, 18], "k": [0] * 8}


def simulate(groups, tau):
    random = Random(1)
    effects = [random.gauss(0, tau) for _ in range(groups)]
    successes = [sum(random.random() < 1 / (1 + math.exp(-u)) for _ in range(4)) for u in effects]
    return {"J": groups, "y": [random.gauss(u, 1) for u in effects], "se": [1] * groups, "k": successes}


def log_normal(value, variance):
    return -0.5 * (value * value / variance + math.log(2 * math.pi * variance))


def over_scale(log_integrand):
    """The log integral over a positive number."""
    step = 0.02
    terms = [log_integrand(math.exp(step * i)) + step * i for i in range(-700, 400)]
    return max(terms) + math.log(step * sum(math.exp(term - max(terms)) for term in terms))


def given_tau(data, tau):
    """With mu and the effects integrated out."""
    variances = [se * se + tau * tau for se in data["se"]]
    precision = 1 / 25 + sum(1 / v for v in variances)
    pull = sum(y / v for y, v in zip(data["y"], variances, strict=True))
    return (
        sum(map(log_normal, data["y"], variances))
        + pull * pull / precision / 2
        - math.log(25 * precision) / 2
    )


def hierarchy(data, power=0):
    return over_scale(lambda tau: given_tau(data, tau) + math.log(0.2 * tau**power) - 0.2 * tau)


class Latent(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        for name, text in PROGRAMS.items():
            (self.folder / f"{name}.stan").write_text(HEAD + text)

    def jrjc(self, words, data):
        (self.folder / "d.json").write_text(json.dumps(data))
        command = [JRJC, *words.split(), "--data", "d.json", "--json"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def assert_evidences(self, summary, exact, widest=0.05):
        self.assertEqual(summary["verdict"]["problems"], [])
        for name, value in exact.items():
            found = summary["logEvidence"][name]
            self.assertLess(found["mcse"], widest, name)
            self.assertAlmostEqual(found["estimate"], value, delta=4 * found["mcse"] + 0.002, msg=name)

    def test_every_spelling_has_the_same_evidence(self):
        for tau in (0.1, 2):
            data = simulate(300, tau)
            names = ["centred", "noncentred"] + ["signed"] * (tau > 1)
            summary = self.jrjc("evidence --as-written " + " ".join(f"{name}.stan" for name in names), data)
            self.assert_evidences(summary, dict.fromkeys(names, hierarchy(data)))

    def test_a_peak_at_the_far_end_of_a_plateau(self):
        """Under this prior every start lies on a plateau, thousands of times below the scale of the data."""
        data = simulate(300, 0.7)
        data |= {"y": [1e4 * y for y in data["y"]], "se": [1e4] * 300}
        program = """parameters { real<lower=0> precision; vector[J] u; }
            model { precision ~ gamma(0.001, 0.001); u ~ normal(0, inv_sqrt(precision));
                    y ~ normal(u, se); }"""
        (self.folder / "vague.stan").write_text(HEAD + program)

        def log_integrand(ratio):
            precision = 1e-4 * ratio**2
            prior = (
                0.001 * math.log(0.001 * precision)
                - math.lgamma(0.001)
                - 0.001 * precision
                + math.log(2 / ratio)
            )
            return prior + sum(log_normal(y, 1e8 + 1 / precision) for y in data["y"])

        self.assert_evidences(self.jrjc("evidence vague.stan", data), {"vague": over_scale(log_integrand)})

    def test_a_frequency_beside_random_effects_is_not_missed_under_a_clean_verdict(self):
        data = simulate(70, 0.5)
        data["y"] = [y + 2 * math.sin(2.9 * t) for t, y in enumerate(data["y"], 1)]
        program = """parameters { real<lower=0, upper=3> rate; vector[J] u; }
            model { rate ~ uniform(0, 3); u ~ normal(0, 0.5);
                    for (t in 1:J) y[t] ~ normal(u[t] + 2 * sin(rate * t), 1); }"""
        (self.folder / "wave.stan").write_text(HEAD + program)
        terms = [
            sum(log_normal(y - 2 * math.sin(i * t / 2000), 1.25) for t, y in enumerate(data["y"], 1))
            for i in range(6000)
        ]
        exact = max(terms) + math.log(sum(math.exp(term - max(terms)) for term in terms) / 6000)
        summary = self.jrjc("evidence wave.stan --warmup 300", data)
        found = summary["logEvidence"]["wave"]["estimate"]
        self.assertTrue(not summary["verdict"]["reliable"] or abs(found - exact) < 0.3)

    def test_jumps_add_a_thousand_parameters(self):
        data = simulate(1000, 0.35)
        exact = {"pooled": given_tau(data, 0), "centred": hierarchy(data)}
        summary = self.jrjc("sample pooled.stan centred.stan", data)
        self.assert_evidences(summary, exact)
        found = next(model for model in summary["models"] if model["name"] == "pooled")
        self.assertLess(found["mcse"], 0.02)
        expected = 1 / (1 + math.exp(exact["centred"] - exact["pooled"]))
        self.assertAlmostEqual(found["probability"], expected, delta=4 * found["mcse"])

    def test_a_likelihood_that_is_not_gaussian_and_the_target_mcse(self):
        data = simulate(400, 1.5)

        def log_integrand(tau):
            points = [
                (0.1 * math.exp(log_normal(i / 10, 1)), 0.5 + 0.5 * math.tanh(tau * i / 20))
                for i in range(-60, 61)
            ]
            masses = [
                math.comb(4, k) * sum(w * p**k * (1 - p) ** (4 - k) for w, p in points) for k in range(5)
            ]
            return (
                sum(n * math.log(masses[k]) for k, n in Counter(data["k"]).items())
                + math.log(0.2)
                - 0.2 * tau
            )

        exact = {"binomial": over_scale(log_integrand)}
        usual, precise = (
            self.jrjc(f"evidence binomial.stan {flag}", data) for flag in ("", "--target-mcse 0.004")
        )
        self.assert_evidences(usual, exact)
        self.assertGreater(usual["logEvidence"]["binomial"]["mcse"], 0.004)
        self.assert_evidences(precise, exact, widest=0.004)

    def test_crossed_effects(self):
        """In a balanced design the row means, the column means and the residuals are independent."""
        rows, columns, random = 30, 10, Random(2)
        by_row, by_column = (
            [random.gauss(0, 0.5) for _ in range(rows)],
            [random.gauss(0, 0.1) for _ in range(columns)],
        )
        table = [[random.gauss(u + v, 1) for v in by_column] for u in by_row]
        program = """data { int I; int J; matrix[I, J] y; }
            parameters { real<lower=0> tau; vector[I] u; vector[J] z; }
            model { tau ~ exponential(1); u ~ normal(0, 0.5); z ~ std_normal();
                    for (i in 1:I) y[i] ~ normal(u[i] + tau * z, 1); }"""
        (self.folder / "crossed.stan").write_text(program)
        grand = sum(map(sum, table)) ** 2 / (rows * columns)
        of_rows = sum(sum(row) ** 2 for row in table) / columns - grand
        of_columns = sum(sum(column) ** 2 for column in zip(*table, strict=True)) / rows - grand
        rest = sum(y * y for row in table for y in row) - grand - of_rows - of_columns

        def log_integrand(tau):
            strata = [
                (grand, 1, 1 + columns / 4 + rows * tau**2),
                (of_rows, rows - 1, 1 + columns / 4),
                (of_columns, columns - 1, 1 + rows * tau**2),
                (rest, (rows - 1) * (columns - 1), 1),
            ]
            return (
                sum(n * log_normal(math.sqrt(squares / n), variance) for squares, n, variance in strata) - tau
            )

        summary = self.jrjc("evidence crossed.stan", {"I": rows, "J": columns, "y": table})
        self.assert_evidences(summary, {"crossed": over_scale(log_integrand)}, widest=0.02)

    def test_a_centred_horseshoe(self):
        data = simulate(30, 1.5)
        exact = sum(
            over_scale(
                lambda scale, y=y: log_normal(y, 1 + scale**2) - math.log(math.pi / 2 * (1 + scale**2))
            )
            for y in data["y"]
        )
        # Nothing but a trial tells these scales from the effects.
        program = """parameters { vector[J] v; vector[J] u; }
            model { target += cauchy_lpdf(exp(v) | 0, 1) + sum(v) + J * log(2); u ~ normal(0, exp(v));
                    y ~ normal(u, se); }"""
        (self.folder / "logs.stan").write_text(HEAD + program)
        self.assert_evidences(self.jrjc("evidence horseshoe.stan", data), {"horseshoe": exact})
        self.assert_evidences(self.jrjc("evidence logs.stan --as-written", data), {"logs": exact})

    def test_random_walks_that_are_written_with_their_innovations(self):
        """Against a Kalman filter. The Hessians are dense in the innovations."""
        random = Random(3)
        levels = accumulate(random.gauss(0, 0.5) for _ in range(600))
        data = simulate(600, 1) | {"y": [random.gauss(level, 1) for level in levels]}

        def log_integrand(tau, order):
            level = slope = total = 0
            of_level = shared = of_slope = 0
            for y in data["y"]:
                of_slope += tau * tau * (order == 2)
                level += slope
                of_level += 2 * shared + of_slope + tau * tau * (order == 1)
                shared += of_slope
                error, variance = y - level, of_level + 1
                total += log_normal(error, variance)
                level, slope = level + of_level * error / variance, slope + shared * error / variance
                of_slope -= shared * shared / variance
                of_level, shared = of_level / variance, shared / variance
            return total - tau

        for order, walk in (1, "cumulative_sum(z)"), (2, "cumulative_sum(cumulative_sum(z))"):
            program = f"""parameters {{ real<lower=0> tau; vector[J] z; }}
                model {{ tau ~ exponential(1); z ~ std_normal(); y ~ normal(tau * {walk}, 1); }}"""
            (self.folder / "walk.stan").write_text(HEAD + program)
            exact = over_scale(partial(log_integrand, order=order))
            self.assert_evidences(self.jrjc("evidence walk.stan", data), {"walk": exact})

    def test_effects_that_sum_to_zero(self):
        """The mean of the observations is then independent of their deviations from it."""
        data = simulate(500, 1)
        mean = sum(data["y"]) / 500
        deviation = math.sqrt(sum((y - mean) ** 2 for y in data["y"]) / 499)
        constraints = {
            "hard": ("sum_to_zero_vector[J] z;", "", 0),
            "soft": ("vector[J] z;", "sum(z) ~ normal(0, 0.001 * J);", 1 / (1 + 1000**2 / 500)),
        }
        for name, (declaration, term, variance) in constraints.items():
            program = f"""parameters {{ real<lower=0> tau; {declaration} }}
                model {{ tau ~ exponential(1); z ~ normal(0, 1); {term} y ~ normal(tau * z, 1); }}"""
            (self.folder / f"{name}.stan").write_text(HEAD + program)
            exact = over_scale(
                lambda tau, variance=variance: (
                    log_normal(mean * math.sqrt(500), 1 + variance * tau**2)
                    + 499 * log_normal(deviation, 1 + tau**2)
                    - tau
                )
            )
            self.assert_evidences(self.jrjc(f"evidence {name}.stan", data), {name: exact})

    def test_warm_up_takes_the_funnel_out_of_eight_schools(self):
        self.assertFalse(self.jrjc("sample centred.stan --sampler nuts", SCHOOLS)["verdict"]["reliable"])
        summary = self.jrjc("sample centred.stan", SCHOOLS)
        self.assertEqual(summary["verdict"]["problems"], [])
        tau = next(entry for entry in summary["parameters"] if entry["name"] == "tau")
        self.assertGreater(tau["essBulk"], 1500)
        self.assertAlmostEqual(
            tau["mean"], math.exp(hierarchy(SCHOOLS, 1) - hierarchy(SCHOOLS)), delta=4 * tau["mcse"]
        )

    def test_warm_up_shortens_the_step_where_there_is_no_latent_block(self):
        program = "parameters { real v; real x; } model { v ~ normal(0, 1.5); x ~ normal(0, exp(v)); }"
        (self.folder / "funnel.stan").write_text(HEAD + program)

        def divergences(sampler):
            """In a typical chain, since one that enters the neck may diverge dozens of times in a row."""
            self.jrjc(f"sample funnel.stan --sampler {sampler} --chains 24 --output {sampler}.csv", SCHOOLS)
            return median(
                sum(line.split(",")[5:6] == ["1"] for line in path.read_text().splitlines())
                for path in self.folder.glob(f"{sampler}*.csv")
            )

        self.assertLess(3 * divergences("auto"), divergences("nuts"))

    def test_draws_depend_on_neither_threads_nor_a_pause(self):
        def rows(*names):
            lines = (line for name in names for line in (self.folder / name).read_text().splitlines())
            return sorted(line for line in lines if line[:1].isdigit())

        for target, data in ("centred.stan", SCHOOLS), ("pooled.stan centred.stan", simulate(200, 1)):
            run = f"sample {target} --format tidy --force"
            self.jrjc(f"{run} --samples 30 --threads 1 --output whole.csv", data)
            self.jrjc(f"{run} --samples 10 --threads 3 --output first.csv --checkpoint state", data)
            self.jrjc(f"{run} --samples 20 --output second.csv --resume state", data)
            self.assertGreater(len(rows("whole.csv")), 100)
            self.assertEqual(rows("first.csv", "second.csv"), rows("whole.csv"))


if __name__ == "__main__":
    unittest.main()

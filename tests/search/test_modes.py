"""Posteriors with narrow or many modes, against closed forms and quadrature. JRJC names the program."""

import csv
import itertools
import json
import math
import os
import random
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

JRJC = Path(os.environ["JRJC"]).resolve()


def log_normal(value, mean=0.0, sd=1.0):
    return -0.5 * ((value - mean) / sd) ** 2 - math.log(sd * math.sqrt(2 * math.pi))


def log_mean_exp(values):
    values = list(values)
    top = max(values)
    return top + math.log(sum(math.exp(value - top) for value in values) / len(values))


def grid(low, high, count):
    return [low + (high - low) * (i + 0.5) / count for i in range(count)]


def group_evidence(values, prior_sd, sd):
    """Of values about one mean, whose prior is normal about zero."""
    total, mean, variance = 0, 0, prior_sd**2
    for value in values:
        total += log_normal(value, mean, math.sqrt(variance + sd**2))
        gain = variance / (variance + sd**2)
        mean, variance = mean + gain * (value - mean), (1 - gain) * variance
    return total


def tone_evidence(data, frequency):
    """With standard normal noise and amplitudes."""
    ss = cc = 1.0
    sc = sy = cy = 0.0
    for t, y in zip(data["t"], data["y"], strict=True):
        s, c = math.sin(frequency * t), math.cos(frequency * t)
        ss, cc, sc, sy, cy = ss + s * s, cc + c * c, sc + s * c, sy + s * y, cy + c * y
    determinant = ss * cc - sc * sc
    gain = (cc * sy * sy - 2 * sc * sy * cy + ss * cy * cy) / determinant - math.log(determinant)
    return gain / 2 + sum(map(log_normal, data["y"]))


def tone_data():
    draws = random.Random(4)
    times = [draws.uniform(0, 300) for _ in range(30)]
    return {"N": 30, "t": times, "y": [1.6 * math.sin(7.3 * t + 1) + draws.gauss(0, 1) for t in times]}


SERIES = "data { int N; vector[N] t; vector[N] y; }"
TONE = (
    SERIES
    + """parameters { real<lower=0, upper=10> w; real a; real b; }
    model {
      w ~ uniform(0, 10); a ~ std_normal(); b ~ std_normal();
      y ~ normal(a * sin(w * t) + b * cos(w * t), 1);
    }"""
)


class Modes(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def write(self, source, data=None):
        (self.folder / "m.stan").write_text(source)
        (self.folder / "data.json").write_text(json.dumps(data or {}))

    def summary(self, words):
        command = [JRJC, *words.split(), "--data", "data.json", "--json"]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stderr)
        return json.loads(done.stdout)

    def check(self, summary, name, exact):
        self.assertTrue(summary["verdict"]["reliable"], summary["verdict"])
        found = summary["logEvidence"][name]
        self.assertLess(found["mcse"], 0.06)
        self.assertAlmostEqual(found["estimate"], exact, delta=4 * found["mcse"] + 0.005)

    def check_evidence(self, source, data, exact, flags=""):
        self.write(source, data)
        self.check(self.summary("evidence m.stan " + flags), "m", exact)

    def draws(self, pattern):
        files = sorted(self.folder.glob(pattern))
        lines = [[line for line in file.read_text().splitlines() if line[0] != "#"] for file in files]
        return [row for chain in lines for row in csv.DictReader(chain)]

    def count_family(self, least, most):
        family = {"type": "count", "script": "m.stan", "size": "K", "min": least, "max": most}
        manifest = {"schema": "jrjc.rj/1", "family": family | {"prior": {"type": "uniform"}}}
        (self.folder / "space.json").write_text(json.dumps(manifest))

    def test_a_frequency_that_holds_a_ten_thousandth_of_its_prior(self):
        data = tone_data()
        exact = log_mean_exp(tone_evidence(data, w) for w in grid(0, 10, 15000))
        self.check_evidence(TONE, data, exact)

    def test_a_frequency_that_goes_through_a_solver(self):
        data = tone_data()
        source = "functions { vector gap(vector x, real goal) { return x - goal; } }" + TONE.replace(
            "model {", "model { real root = solve_newton(gap, [1]', w)[1];"
        ).replace("(w * t)", "(root * t)")
        exact = log_mean_exp(tone_evidence(data, w) for w in grid(0, 10, 15000))
        self.check_evidence(source, data, exact)

    def beside_groups(self, groups, prior):
        """The groups have data of their own, so the evidence is a product."""
        draws = random.Random(5)
        data = tone_data() | {"J": groups, "z": [draws.gauss(0, 1.3) for _ in range(groups)]}
        source = TONE.replace("int N;", "int N; int J; vector[J] z;")
        source = source.replace("real a;", "real a; real<lower=0> tau; vector[J] u;")
        self.write(source.replace("model {", f"model {{ {prior} z ~ normal(u, 1);"), data)
        return data

    def test_a_frequency_beside_a_funnel_of_seventy_groups(self):
        data = self.beside_groups(70, "tau ~ lognormal(0, 0.3); u ~ normal(0, tau);")
        tone = log_mean_exp(tone_evidence(data, w) for w in grid(0, 10, 15000))
        groups = log_mean_exp(
            log_normal(x, 0, 0.3) + sum(log_normal(z, 0, math.hypot(1, math.exp(x))) for z in data["z"])
            for x in grid(-2, 2, 400)
        )
        self.check(self.summary("evidence m.stan"), "m", tone + groups + math.log(4))

    def test_a_frequency_among_too_many_coordinates_is_flagged(self):
        self.beside_groups(300, "tau ~ lognormal(0, 0.3); u ~ std_normal();")
        verdict = self.summary("sample m.stan --warmup 100 --samples 20 --chains 1")["verdict"]
        self.assertIn("more than the 256 that are searched", " ".join(verdict["problems"]))

    def test_the_example_of_a_planet(self):
        shutil.copytree(Path(__file__).parents[2] / "examples/planet", self.folder, dirs_exist_ok=True)
        summary = self.summary("sample none.stan planet.stan --report planet.html")
        self.check(summary, "none", -101.2006)
        self.check(summary, "planet", -97.6783)

    def test_a_count_family_finds_a_frequency_that_no_blind_birth_would(self):
        data = tone_data()
        self.write(
            """data { int N; vector[N] t; vector[N] y; int K; }
            parameters { vector<lower=0, upper=10>[K] w; vector[K] a; vector[K] b; }
            model {
              vector[N] m = rep_vector(0, N);
              for (k in 1:K) m += a[k] * sin(w[k] * t) + b[k] * cos(w[k] * t);
              w ~ uniform(0, 10); a ~ std_normal(); b ~ std_normal(); y ~ normal(m, 1);
            }""",
            data,
        )
        self.count_family(0, 1)
        exact = log_mean_exp(tone_evidence(data, w) for w in grid(0, 10, 15000))
        summary = self.summary("sample space.json")
        self.check(summary, "K=1", exact)
        probability = 1 / (1 + math.exp(sum(map(log_normal, data["y"])) - exact))
        found = next(model for model in summary["models"] if model["name"] == "K=1")
        self.assertAlmostEqual(found["probability"], probability, delta=0.02)

    def test_one_file_visits_distant_modes_in_proportion(self):
        self.write("""parameters { vector[3] x; }
            model { target += log_mix(0.2, normal_lpdf(x | -30, 0.01), normal_lpdf(x | 5, 2)); }""")
        for flags in "", "--sampler gibbs":
            summary = self.summary("sample m.stan --output d.csv " + flags)
            self.assertTrue(summary["verdict"]["reliable"], summary["verdict"])
            values = [float(row["x.1"]) for row in self.draws("d_*.csv")]
            self.assertAlmostEqual(sum(value < -20 for value in values) / len(values), 0.2, delta=0.03)

    def test_a_prior_that_conflicts_with_the_data(self):
        """Every random start climbs to the mode near the prior, which has a small part of the mass."""
        draws = random.Random(1)
        y = [draws.gauss(20, 1) for _ in range(60)]
        mean = sum(y) / len(y)
        squares = sum((value - mean) ** 2 for value in y)

        def given(log_sd):
            variance = math.exp(2 * log_sd)
            within = -(len(y) - 1) / 2 * math.log(2 * math.pi * variance) - squares / variance / 2
            between = log_normal(mean, 0, math.sqrt(1.3 + variance / len(y))) - math.log(len(y)) / 2
            return within + between + log_normal(log_sd, 0, 2)

        self.check_evidence(
            """data { int N; vector[N] y; } parameters { real mu; real<lower=0> sigma; }
            model { mu ~ normal(0, sqrt(1.3)); sigma ~ lognormal(0, 2); y ~ normal(mu, sigma); }""",
            {"N": len(y), "y": y},
            log_mean_exp(map(given, grid(-2, 5, 3000))) + math.log(7),
        )

    def test_a_spike_on_a_plateau(self):
        y = [1.5, -2, 0.3, 2.2, -0.7, 1, 0, -1.1]
        parts = [sum(log_normal(value, 0, math.hypot(2, sd)) for value in y) for sd in (0.01, 1)]
        self.check_evidence(
            """data { vector[8] y; } parameters { vector[8] m; }
            model {
              m ~ normal(0, 2);
              target += log_mix(0.5, normal_lpdf(y | m, 0.01), normal_lpdf(y | m, 1));
            }""",
            {"y": y},
            log_mean_exp(parts),
        )

    def test_spikes_in_the_prior(self):
        y = [0.1, 1.4, -2.5, 0.8]
        exact = sum(
            log_mean_exp(log_normal(value, 0.3, math.hypot(sd, 0.5)) for sd in (1e-5, 1)) for value in y
        )
        self.check_evidence(
            """data { vector[4] y; } parameters { vector[4] b; }
            model {
              for (j in 1:4)
                target += log_mix(0.5, normal_lpdf(b[j] | 0.3, 1e-5), normal_lpdf(b[j] | 0.3, 1));
              y ~ normal(b, 0.5);
            }""",
            {"y": y},
            exact,
        )

    def test_a_window_that_no_gradient_leads_to(self):
        self.check_evidence(
            """parameters { vector<lower=0, upper=1>[3] x; }
            model { x ~ uniform(0, 1); target += max(abs(x - 0.7)) < 0.02 ? 0 : -1e300; }""",
            None,
            3 * math.log(0.04),
            "--as-written",
        )

    def test_a_mixture_with_free_labels(self):
        y = [-6.1, -5.7, 0.2, 0.5, 4.9, 7]
        self.write(
            """data { int N; vector[N] y; int K; } parameters { vector[K] mu; }
            model {
              mu ~ normal(0, 5);
              for (n in 1:N) {
                vector[K] parts;
                for (k in 1:K) parts[k] = normal_lpdf(y[n] | mu[k], 0.5);
                target += log_sum_exp(parts) - log(K);
              }
            }""",
            {"N": len(y), "y": y},
        )
        self.count_family(3, 5)
        summary = self.summary("evidence space.json")
        for size in 3, 4, 5:
            exact = log_mean_exp(
                sum(
                    group_evidence([v for v, z in zip(y, labels, strict=True) if z == k], 5, 0.5)
                    for k in range(size)
                )
                for labels in itertools.product(range(size), repeat=len(y))
            )
            self.check(summary, f"K={size}", exact)

    def two_means(self, weight, extra=""):
        self.write(
            f"""data {{ vector[8] y; }} parameters {{ real<lower=0, upper=1> w; vector[2] mu; }}
            model {{
              mu ~ normal(0, 10); {extra}
              for (value in y)
                target += log_mix({weight}, normal_lpdf(value | mu[1], 0.5), normal_lpdf(value | mu[2], 0.5));
            }}""",
            {"y": [6.8, 7.1, 7, 7.3, 6.6, 7.2, 12, 12.3]},
        )

    def share_of(self, flags, holds):
        self.assertTrue(self.summary("sample m.stan --output d.csv " + flags)["verdict"]["reliable"])
        draws = [{name: float(value) for name, value in row.items()} for row in self.draws("d_*.csv")]
        return sum(map(holds, draws)) / len(draws)

    def test_a_start_at_equal_weights_does_not_make_the_means_exchangeable(self):
        self.two_means("w")
        share = self.share_of("--init w=0.5", lambda draw: (draw["w"] > 0.5) == (draw["mu.1"] < draw["mu.2"]))
        self.assertAlmostEqual(share, 466 / 512, delta=0.02)  # P(Beta(7, 3) > 1/2)

    def test_a_symmetry_that_holds_only_near_the_starts(self):
        self.two_means("0.5", "if (mu[1] > 10) target += log(4);")
        self.assertAlmostEqual(self.share_of("", lambda draw: draw["mu.1"] > 10), 0.8, delta=0.03)

    def test_two_change_points(self):
        draws = random.Random(2)
        y = [draws.gauss(mean, 1) for mean in [0] * 12 + [2.5] * 7 + [-1] * 11]
        exact = log_mean_exp(
            sum(
                group_evidence(part, 2, 1)
                for part in (y[: min(a, b)], y[min(a, b) : max(a, b)], y[max(a, b) :])
            )
            for a, b in itertools.product(range(len(y)), repeat=2)
        )
        self.check_evidence(
            """data { int N; vector[N] y; } parameters { vector<lower=0, upper=N>[2] at; vector[3] mu; }
            model {
              at ~ uniform(0, N); mu ~ normal(0, 2);
              for (n in 1:N) y[n] ~ normal(mu[1 + (n > at[1]) + (n > at[2])], 1);
            }""",
            {"N": len(y), "y": y},
            exact,
        )

    def test_labels_whose_order_cuts_through_a_peak(self):
        """Either order of `a` holds half of each labelling, and only one of those parts has a peak."""
        source = """parameters { vector[2] a; vector[2] b; }
            model { a ~ std_normal(); b ~ normal(0, 3);
                    target += log_sum_exp(normal_lpdf([0.1, 5, -5] | [a[1], b[1], b[2]], 0.001),
                                          normal_lpdf([0.1, 5, -5] | [a[2], b[2], b[1]], 0.001)); }"""
        exact = math.log(2) + log_normal(0.1) + 2 * log_normal(5, 0, 3)
        for seed in range(1, 7):
            self.check_evidence(source, {}, exact, f"--as-written --seed {seed}")

    def test_loadings_that_rotate(self):
        """The inner product of two standard normal vectors of four elements has a known density."""
        exact = log_mean_exp(
            math.log((1 + abs(x)) / 4) - abs(x) + log_normal(3, x, 0.05) for x in grid(2.5, 3.5, 400)
        )
        self.check_evidence(
            """data { real y; } parameters { matrix[3, 4] W; }
            model { to_vector(W) ~ std_normal(); y ~ normal(dot_product(W[1], W[2]), 0.05); }""",
            {"y": 3},
            exact,
        )

    def test_two_angles_that_trade_off(self):
        exact = log_mean_exp(
            log_normal(0.95, math.cos(x), 0.03) + log_normal(0.3, math.sin(x), 0.03)
            for x in grid(0, 2 * math.pi, 2000)
        )
        self.check_evidence(
            """data { vector[2] y; } parameters { real<lower=0, upper=2 * pi()> a, b; }
            model {
              a ~ uniform(0, 2 * pi()); b ~ uniform(0, 2 * pi());
              y ~ normal([cos(a + b), sin(a + b)]', 0.03);
            }""",
            {"y": [0.95, 0.3]},
            exact,
        )

    def test_more_modes_than_can_be_found_are_reported(self):
        self.write(
            """data { vector[14] y; } parameters { vector[14] x; }
            model { x ~ std_normal(); y ~ normal(square(x), 0.01); }""",
            {"y": [1 + i / 10 for i in range(14)]},
        )
        verdict = self.summary("evidence m.stan")["verdict"]
        self.assertFalse(verdict["reliable"])
        self.assertIn("independent halves", verdict["problems"][0])

    def test_threads_and_split_jobs_give_the_same_draws(self):
        self.write(TONE, tone_data())
        self.summary("sample m.stan --samples 50 --threads 1 --output whole.csv")
        for first in 1, 3:
            self.summary(
                f"sample m.stan --samples 50 --threads 3 --chains 2 --first-chain {first} --output part.csv"
            )
        self.assertEqual(len(self.draws("whole_*.csv")), 200)
        self.assertEqual(self.draws("whole_*.csv"), self.draws("part_*.csv"))

    def test_a_run_that_is_interrupted_in_the_search_resumes_exactly(self):
        """The model prints at each evaluation, so the search stands still while nobody reads."""
        self.write(TONE.replace("model {", 'model { if (a > 3) print("far");'), tone_data())
        flags = "sample m.stan --samples 50 --chains 2"
        self.summary(flags + " --output whole.csv")
        command = [
            JRJC,
            *flags.split(),
            "--data",
            "data.json",
            "--output",
            "cut.csv",
            "--checkpoint",
            "saved",
        ]
        with subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as run:
            while b"far" not in run.stdout.readline():
                self.assertIsNone(run.poll())
            run.send_signal(signal.SIGINT)
            run.communicate()
        self.summary("sample m.stan --output cut.csv --resume saved")
        self.assertEqual(self.draws("whole_*.csv"), self.draws("cut_*.csv"))


if __name__ == "__main__":
    unittest.main()

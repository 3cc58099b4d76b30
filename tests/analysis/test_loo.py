"""`--loo`, against closed forms and against R's loo package."""

import math
import statistics
import sys
import unittest
from pathlib import Path

from support import REGRESSION, Case, Linear, columns, log_normal, normals, regression_data

# What loo_values.R prints with loo 2.9.0: elpd, its SE, p_eff and the worst k, and so on.
FROM_R = {
    "narrow": [-39.70564194, 10.52945884, 2.719724739, 0.3499832674],
    "wide": [-33.64158362, 2.00638481, 0.5380287178, 0.1535849115],
    "difference": [-6.064058327, 8.523132482],
    "weights": [0.5602708458, 0.4397291542],
    "outlier_k": [1.645711808],
}

Y = [round(value * (2.2 if i % 5 == 0 else 0.7), 2) for i, value in enumerate(normals(5, 20))]
SPREADS = {"narrow": 0.7, "wide": 1.6}
MEAN = "data { int N; vector[N] y; } parameters { real mu; } model { mu ~ normal(0, 1); y ~ normal(mu, 1); }"


def seeded_draws():
    """Independent draws of the mean of Y in two models, as tidy CSV."""
    lines = ["chain,draw,model_id,model_name,kind,parameter,value,log_joint"]
    for draw, z in enumerate(normals(7, 5000)):
        name, sd = list(SPREADS.items())[draw % 2]
        mu = statistics.fmean(Y) + z * sd / math.sqrt(len(Y))
        lines.append(f"1,{draw + 1},{draw % 2},{name},parameter,mu,{mu:.8f},{-z * z / 2:.4f}")
    return "\n".join(lines) + "\n"


def pointwise(rows, y, scale=1):
    fit = Linear(rows, y, scale)
    return [fit.left_out(row, value) for row, value in zip(rows, y, strict=True)]


def standard_error(values):
    return math.sqrt(len(values)) * statistics.stdev(values)


class Loo(Case):
    def assert_elpd(self, found, exact):
        self.assert_near(found["elpd"], sum(exact), found["mcse"], 0.01)
        self.assertAlmostEqual(found["se"] / standard_error(exact), 1, delta=0.05)

    def test_the_same_draws_give_the_numbers_of_the_loo_package(self):
        self.write("draws.csv", seeded_draws())
        for name, sd in SPREADS.items():
            self.write(
                f"{name}.stan", MEAN.replace("mu, 1", f"mu, {sd}").replace("normal(0, 1)", "normal(0, 100)")
            )
        run = "generate narrow.stan wide.stan --data data.json --draws draws.csv --loo"
        self.write("data.json", {"N": len(Y), "y": Y})
        loo = self.summary(run)["loo"]
        for name, weight in zip(SPREADS, FROM_R["weights"], strict=True):
            for key, value in zip(("elpd", "se", "pEff", "worstK"), FROM_R[name], strict=True):
                self.assertAlmostEqual(loo[name][key], value, 6)
            self.assertAlmostEqual(loo[name]["stackingWeight"], weight, 3)
        worse = list(loo.values())[1]
        self.assertAlmostEqual(worse["difference"], FROM_R["difference"][0], 6)
        self.assertAlmostEqual(worse["differenceSe"], FROM_R["difference"][1], 6)

        self.write("data.json", {"N": len(Y), "y": [*Y[:-1], 12]})
        (outlier,) = self.summary(run)["loo"]["narrow"]["influential"]
        self.assertEqual(outlier["observation"], len(Y))
        self.assertAlmostEqual(outlier["k"], FROM_R["outlier_k"][0], 6)

    def test_each_member_of_a_family_with_its_difference(self):
        data = regression_data(40, [0.6, 0.3])
        self.write("data.json", data)
        self.subsets(["a", "b"])
        for command in ("sample --output draws.csv", "evidence"):
            loo = self.summary(f"{command} space.json --data data.json --loo")["loo"]
            exact = {
                name: pointwise(columns(data["X"], on), data["y"])
                for name, on in {"a": [1], "b": [2], "a+b": [1, 2], "(none)": []}.items()
            }
            self.assertLessEqual({"a", "a+b"}, set(loo))
            best = exact[next(iter(loo))]
            for name, found in loo.items():
                self.assert_elpd(found, exact[name])
                differences = [a - b for a, b in zip(exact[name], best, strict=True)]
                self.assertAlmostEqual(found["differenceSe"], standard_error(differences), delta=0.15)
            self.assertAlmostEqual(sum(found["stackingWeight"] for found in loo.values()), 1)
        self.assertEqual(len(loo), 4)
        self.assertIn("a+b", self.summary("summary draws.csv")["loo"])

    def test_an_outlier_is_refitted_whether_or_not_there_is_a_log_lik(self):
        y = [0.3, -0.8, 0.5, 1.1, -0.2, 14]
        self.write("data.json", {"N": len(y), "y": y})
        log_lik = """ generated quantities { vector[N] log_lik;
            for (n in 1:N) log_lik[n] = normal_lpdf(y[n] | mu, 1); }"""
        as_one_term = MEAN.replace(
            "y ~ normal(mu, 1)", "y ~ multi_normal(rep_vector(mu, N), identity_matrix(N))"
        )
        for program in (MEAN, MEAN + log_lik, as_one_term + log_lik):
            self.write("m.stan", program)
            run = "sample m.stan --data data.json --loo"
            found = self.summary(run + " --threads 1")["loo"]["m"]
            self.assertEqual(found["influential"][0] | {"k": 0}, {"observation": 6, "k": 0, "refitted": True})
            self.assertLess(found["worstK"], 0.7)
            self.assertLess(found["mcse"], 0.4)
            self.assert_elpd(found, pointwise([[1]] * len(y), y))
        self.assertEqual(self.summary(run + " --threads 3")["loo"]["m"], found)
        self.write("m.stan", as_one_term)
        self.assertIn("log_lik", self.summary(run, reliable=False)["verdict"]["problems"][0])

    def test_what_cannot_be_repaired_is_a_warning(self):
        count = 150
        self.write(
            "m.stan",
            """data { int N; vector[N] y; } parameters { vector[N] z; }
            model { z ~ normal(0, 4); y ~ normal(z, 1); }""",
        )
        self.write("data.json", {"N": count, "y": [4 * z for z in normals(2, count)]})
        summary = self.summary("sample m.stan --data data.json --loo --samples 300", reliable=False)
        self.assertIn("could not be refitted", str(summary["verdict"]["problems"]))
        self.assertGreater(summary["loo"]["m"]["worstK"], 0.67)

    def test_a_jacobian_goes_with_its_observation(self):
        logs = normals(4, 25)
        self.write("data.json", {"N": 25, "y": [math.exp(value) for value in logs]})
        forms = {
            "library": "y ~ lognormal(mu, 1);",
            "added": "log(y) ~ normal(mu, 1); target += -log(y);",
            "missing": "log(y) ~ normal(mu, 1);",
        }
        for name, likelihood in forms.items():
            self.write(f"{name}.stan", MEAN.replace("y ~ normal(mu, 1);", likelihood))
        exact = [term - value for term, value in zip(pointwise([[1]] * 25, logs), logs, strict=True)]
        loo = self.summary("sample library.stan added.stan --data data.json --loo")["loo"]
        for found in loo.values():
            self.assert_elpd(found, exact)
            self.assertLess(found["differenceSe"], 0.1)
        missing = self.summary("sample library.stan missing.stan --data data.json --loo")["loo"]["missing"]
        self.assert_near(missing["elpd"], sum(exact), missing["mcse"])
        self.assertIsNone(missing["stackingWeight"])

    def test_a_term_of_no_one_observation_is_refused_before_sampling(self):
        self.write(
            "m.stan",
            """data { int N; vector[N] y; } parameters { real<lower=0> s; }
            model { s ~ exponential(1); target += -N * log(s); target += -0.5 * dot_self(y / s); }""",
        )
        self.assertRegex(
            self.jrjc("validate m.stan --set N=3 --set y=[1,2,3] --loo", 2), r"(?s)m.stan:2:.*log_lik"
        )

    def test_so_is_a_term_that_only_looks_like_a_prior(self):
        coal = Path(__file__).resolve().parents[2] / "examples/coal-mining"
        for name in ("space.rj.json", "model.stan", "data.json"):
            self.write(name, (coal / name).read_text())
        self.assertIn("which observations", self.jrjc("validate space.rj.json --data data.json --loo", 2))

    def test_a_truncation_goes_with_its_observation(self):
        y = [2.8, 0.8, 0.3, 0.7, 1, 1.1, 1.8, 1.2]
        self.write("data.json", {"N": len(y), "y": y})
        forms = {
            "tilde": "y ~ normal(mu, 1) T[0, ];",
            "loop": "for (n in 1:N) target += normal_lpdf(y[n] | mu, 1) - normal_lccdf(0 | mu, 1);",
        }
        for name, likelihood in forms.items():
            self.write(f"{name}.stan", MEAN.replace("y ~ normal(mu, 1);", likelihood))

        def log_evidence(values):
            def joint(mu):
                kept = statistics.NormalDist().cdf(mu) ** len(values)
                return math.exp(log_normal(mu, 0, 1) + sum(log_normal(v, mu, 1) for v in values)) / kept

            return math.log(sum(joint(step / 50) for step in range(-200, 250)))

        exact = [log_evidence(y) - log_evidence(y[:i] + y[i + 1 :]) for i in range(len(y))]
        for found in self.summary("sample tilde.stan loop.stan --data data.json --loo")["loo"].values():
            self.assert_elpd(found, exact)

    def test_many_rows_with_and_without_a_few_of_high_leverage(self):
        data = regression_data(12000, [0.5, -0.2, 0.1])
        self.write("m.stan", REGRESSION)
        for leverage in (0, 60):
            data["X"][17][2] += leverage
            data["y"][17] += 0.12 * leverage
            self.write("data.json", data | {"K": 3, "on": [1, 2, 3]})
            found = self.summary("sample m.stan --data data.json --loo")["loo"]["m"]
            fit = Linear(data["X"], data["y"], 1)
            exact = pointwise(data["X"], data["y"])
            self.assert_elpd(found, exact)
            self.assertLess(found["worstK"], 0.7)
            predictions = map(fit.predict, data["X"])
            inside = sum(
                log_normal(y, mean, math.sqrt(1 + v))
                for y, (mean, v) in zip(data["y"], predictions, strict=True)
            )
            self.assertAlmostEqual(found["pEff"], inside - sum(exact), delta=0.3)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--write"]:
        Path(sys.argv[2], "draws.csv").write_text(seeded_draws())
        Path(sys.argv[2], "y.txt").write_text(" ".join(map(str, Y)) + "\n")
    else:
        unittest.main()

"""Grids, groups of columns, priors on subsets, and the Bayes factors that go with them."""

import csv
import io
import itertools
import math
import unittest
from statistics import NormalDist

from support import REGRESSION, Case, Linear, by, columns, log_normal, regression_data

MEAN = """data { real y; real scale; int effect; real sd; } parameters { vector[effect] mu; }
model { mu ~ normal(0, scale); y ~ normal(sum(mu), sd); }"""


def members(names, weight):
    """The prior probability of each subset, from a function that gives it up to a constant."""
    subsets = [frozenset(s) for size in range(len(names) + 1) for s in itertools.combinations(names, size)]
    total = sum(map(weight, subsets))
    return {subset: weight(subset) / total for subset in subsets if weight(subset) > 0}


def obeys(subset, requires):
    return all(set(requires.get(name, [])) <= subset for name in subset)


class Subsets(Case):
    def check(self, command, data, positions, priors):
        """Holds every figure about inclusion to an enumeration."""
        self.write("data.json", data)
        summary = self.summary(f"{command} space.json --data data.json")
        evidences = {
            subset: math.exp(
                Linear(
                    columns(data["X"], [p for name in subset for p in positions[name]]),
                    data["y"],
                    data["scale"],
                ).log_evidence
            )
            for subset in priors
        }

        def mean_evidence(subsets):
            return sum(priors[s] * evidences[s] for s in subsets) / sum(priors[s] for s in subsets)

        total = mean_evidence(priors)
        for row in summary["inclusion"]:
            name = row["candidate"]
            having = [s for s in priors if name in s]
            with self.subTest(name):
                self.assertAlmostEqual(row["prior"], sum(priors[s] for s in having))
                self.assert_near(
                    row["probability"],
                    sum(priors[s] * evidences[s] for s in having) / total,
                    row["mcse"] or 0,
                )
                if len(having) in (0, len(priors)):
                    self.assertIsNone(row["logBayesFactor"])
                    continue
                matched = [s for s in having if s - {name} in priors]
                for key, first, second in (
                    ("logBayesFactor", having, [s for s in priors if name not in s]),
                    ("matchedLogBayesFactor", matched, [s - {name} for s in matched]),
                ):
                    exact = math.log(mean_evidence(first) / mean_evidence(second))
                    if row[key + "Bound"]:
                        self.assertEqual(row[key + "Bound"], "lower")
                        self.assertTrue(2 < row[key] < exact + 1)
                    else:
                        self.assert_near(row[key], exact, row[key + "Mcse"], 0.02)
        for row in summary.get("models", []):
            self.assertAlmostEqual(row["prior"], priors[frozenset(row["name"].split("+")) - {"(none)"}])
        return summary

    def test_a_factor_enters_whole_wherever_its_columns_are(self):
        positions = {"site": [5, 2, 3], "age": [1], "arm": [4, 6]}
        data = regression_data(60, [0.3, 0.5, 0, 0.25, -0.4, 0])
        self.subsets(positions)
        summary = self.check("sample", data, positions, members(list(positions), lambda _: 1))
        parameters = by("name", summary["parameters"])
        self.assertEqual(
            list(parameters), ["b[site.1]", "b[site.2]", "b[site.3]", "b[age]", "b[arm.1]", "b[arm.2]"]
        )
        self.assertLess(parameters["b[site.1]"]["q95"], 0)
        self.assertGreater(parameters["b[site.2]"]["q5"], 0)
        self.check("evidence", data, positions, members(list(positions), lambda _: 1))

    def test_the_mass_of_a_prior_is_divided_out_of_each_entry_of_a_group(self):
        program = REGRESSION.replace("vector[K] b", "vector<lower=0>[K] b").replace(
            "X[:, on] * b", "0 * sum(b)"
        )
        self.subsets({"one": [1], "three": [2, 3, 4]}, 0.3, program)
        self.write("data.json", regression_data(5, [0] * 4))
        for command in ("sample", "evidence"):
            for row in self.summary(f"{command} space.json --data data.json")["inclusion"]:
                self.assert_near(row["probability"], 0.3, row["mcse"])

    def test_requirements_change_the_priors(self):
        positions = {"a": [1], "b": [2], "a:b": [3]}
        requires = {"a:b": ["a", "b"]}
        self.subsets(list(positions), requires=requires)
        summary = self.check(
            "sample",
            regression_data(40, [0.4, 0.3, 0.3]),
            positions,
            members(list(positions), lambda s: obeys(s, requires)),
        )
        self.assertEqual([round(row["prior"], 9) for row in summary["inclusion"]], [0.6, 0.6, 0.2])

    def test_priors_of_a_family_that_is_too_large_to_list(self):
        positions = {name: [i + 1] for i, name in enumerate(["a", "b", "c", "ab", "bc", "abb", "d", "e"])}
        requires = {"ab": ["a", "b"], "bc": ["b", "c"], "abb": ["ab"]}
        odds = dict(zip(positions, [1, 3, 1, 1 / 3, 1, 4, 0.25, 1], strict=True))
        allowed = members(list(positions), lambda s: obeys(s, requires))

        def by_size(probabilities):
            return lambda s: (
                obeys(s, requires) * probabilities[len(s)] / sum(len(other) == len(s) for other in allowed)
            )

        table = [0, 0, 1, 2, 3, 2, 1, 0, 0]
        for prior, fields, weight in (
            (
                [odd / (1 + odd) for odd in odds.values()],
                {"max_size": 5},
                lambda s: obeys(s, requires) * (len(s) <= 5) * math.prod(odds[name] for name in s),
            ),
            (
                {"type": "beta_binomial", "a": 1, "b": 1},
                {},
                lambda s: obeys(s, requires) / math.comb(8, len(s)),
            ),
            ({"type": "poisson", "rate": 4}, {}, by_size([4**k / math.factorial(k) for k in range(9)])),
            ({"type": "table", "probabilities": table}, {}, by_size(table)),
        ):
            with self.subTest(prior):
                self.subsets(list(positions), prior, requires=requires, **fields)
                data = regression_data(20, [0.4, 0.3, 0.3, 0.3, 0.2, 0, 0, 0.3]) | {"scale": 0.4}
                self.check("sample", data, positions, members(list(positions), weight))

    def test_probabilities_of_zero_and_one(self):
        positions = {name: [i + 1] for i, name in enumerate("abcdef")}
        requires = {"a": ["b"], "d": ["c"]}
        self.subsets(list(positions), [1, 0.5, 0, 0.5, 0.5, 0.5], requires=requires)
        priors = members(list(positions), lambda s: obeys(s, requires) and "a" in s and "c" not in s)
        self.check("sample", regression_data(30, [0, 0, 2, 1, 0.5, 0]), positions, priors)

    def test_members_that_the_program_rejects_have_no_prior(self):
        positions = {name: [i + 1] for i, name in enumerate("abc")}
        self.subsets(
            list(positions),
            program=REGRESSION.replace(
                "parameters", 'transformed data { if (K > 2) reject("no"); } parameters'
            ),
        )
        self.check(
            "sample",
            regression_data(30, [0.4, 0.3, 0]),
            positions,
            members(list(positions), lambda s: len(s) < 3),
        )

    def test_a_candidate_that_never_leaves_has_a_bound_and_the_rest_have_intervals(self):
        positions = {"strong": [1], "weak": [2]}
        data = regression_data(50, [2, 0.3])
        self.subsets(list(positions))
        summary = self.check(
            "sample --output draws.csv", data, positions, members(list(positions), lambda _: 1)
        )
        self.assertRegex(self.jrjc("summary draws.csv"), r"strong .* >\d+")
        weak = by("name", summary["parameters"])["b[weak]"]
        full = Linear(data["X"], data["y"], 1)
        given = NormalDist(full.mean[1], math.sqrt(full.covariance[1][1]))
        self.assertEqual(weak["averaged"]["q5"], 0)
        self.assert_near(weak["averaged"]["q95"], given.inv_cdf(1 - 0.05 / weak["presence"]), 0.008)

        factors = self.summary("summary draws.csv --reference strong")["logBayesFactor"]["strong+weak"]
        alone = Linear(columns(data["X"], [1]), data["y"], 1)
        self.assert_near(factors["estimate"], full.log_evidence - alone.log_evidence, factors["mcse"])

    def test_what_is_refused(self):
        self.write("data.json", regression_data(5, [0] * 3))
        for candidates, prior, fields, words in (
            ({"a": [1, 2], "b": [2]}, 0.5, {}, "already belongs to 'a'"),
            ({"a": [], "b": [2]}, 0.5, {}, "at least one position"),
            ({"a": [1, 2], "a.2": [3]}, 0.5, {}, "would be named"),
            ({"a": [1, 9], "b": [2], "c": [3]}, 0.5, {}, "out of range"),
            (3, 1.5, {}, "from 0 to 1"),
            (3, 0, {}, "no candidate is left"),
            (["a", "b", "c"], [1, 0, 0.5], {"requires": {"a": "b"}}, "in every member and in none"),
            (3, {"type": "table", "probabilities": [1, 0, 1, 1]}, {}, "only the ends"),
            (3, {"type": "table", "probabilities": [1, 1]}, {}, "expected 4"),
        ):
            self.subsets(candidates, prior, **fields)
            self.assertIn(words, self.jrjc("validate space.json --data data.json", 2))


class Grids(Case):
    def grid(self, **fields):
        self.family(MEAN, type="grid", **({"options": {"effect": [0, 1], "sd": [1, 2, 0.5]}} | fields))

    def test_each_value_has_its_prior_and_its_bayes_factor(self):
        self.grid(prior_weights={"sd": [2, 1, 0]})
        evidence = {
            (e, sd): math.exp(log_normal(2, 0, math.hypot(sd, 3 * e))) for e in (0, 1) for sd in (1, 2)
        }
        for command in ("sample", "evidence"):
            summary = self.summary(f"{command} space.json --set y=2 --set scale=3 --reference effect=0,sd=2")
            for (effect, sd), exact in evidence.items():
                found = summary["logBayesFactor"][f"effect={effect},sd={sd}"]
                self.assert_near(found["estimate"], math.log(exact / evidence[0, 2]), found["mcse"])
            rows = by("candidate", summary["inclusion"])
            self.assertEqual([round(row["prior"], 3) for row in rows.values()], [0.5, 0.5, 0.667, 0.333, 0])
            exact = (2 * evidence[1, 1] + evidence[1, 2]) / (2 * evidence[0, 1] + evidence[0, 2])
            self.assert_near(
                rows["effect=1"]["logBayesFactor"], math.log(exact), rows["effect=1"]["logBayesFactorMcse"]
            )

    def test_what_is_refused(self):
        for fields, words in (
            ({"options": {"effect": [0, 1, 1.0], "sd": [1]}}, "listed twice"),
            ({"options": {"effect": [0, 1], "sd": [1], "slip": [1]}}, "declares no data named 'slip'"),
            ({"prior_weights": {"sd": [1, 1]}}, "expected 3 weights"),
            ({"prior_weights": {"bias": [1]}}, "no option 'bias'"),
        ):
            self.grid(**fields)
            self.assertIn(words, self.jrjc("validate space.json --set y=2 --set scale=3", 2))
        self.grid()
        self.assertIn(
            "effect=0,sd=1", self.jrjc("sample space.json --set y=2 --set scale=3 --reference nil", 2)
        )

    def test_tiny_numbers_keep_their_digits(self):
        self.write("far.stan", "data { real y; } model { y ~ normal(0, 1); }")
        self.write("near.stan", "data { real y; } model { y ~ normal(40, 1); }")
        for command in ("sample", "evidence"):
            text = self.jrjc(f"{command} far.stan near.stan --set y=40")
            self.assertRegex(text, r"far .* 3\.7e-348 .* 3\.7e-348")
            self.assertNotRegex(text, r"far +0\.0000")
            self.assertIn("2.7e+347", self.jrjc(f"{command} far.stan near.stan --set y=40 --reference far"))

    def test_the_wide_format_has_the_draws_of_the_tidy_one(self):
        self.grid()
        run = "sample space.json --set y=2 --set scale=3 --warmup 300"
        for name in ("tidy", "wide"):
            self.jrjc(f"{run} --samples 400 --format {name} --output {name}.csv")
        self.assertEqual(self.summary("summary wide.csv"), self.summary("summary tidy.csv"))
        self.jrjc(f"{run} --samples 100 --format wide --output first.csv --checkpoint state")
        self.jrjc(f"{run} --samples 300 --format wide --output second.csv --resume state")
        self.assertEqual(self.summary("summary first.csv second.csv"), self.summary("summary tidy.csv"))
        rows = list(
            csv.DictReader(
                line for line in (self.folder / "wide.csv").read_text().splitlines() if line[0] != "#"
            )
        )
        self.assertEqual(len(rows), 1600)
        self.assertTrue(all((row["mu[1]"] == "") == row["model_name"].startswith("effect=0") for row in rows))

    def test_tables_for_a_manuscript_keep_names_as_text(self):
        self.write("model.stan", MEAN)
        names = ["=a_b|c & 5%", "[*d*]"]
        models = {
            name: {"script": "model.stan", "set": {"effect": effect}} for effect, name in enumerate(names)
        }
        self.write("space.json", {"schema": "jrjc.rj/1", "models": models})
        summary = self.summary("sample space.json --set y=2 --set scale=3 --set sd=1 --output draws.csv")
        rows = list(csv.DictReader(io.StringIO(self.jrjc("summary draws.csv --format csv --table models"))))
        self.assertEqual({row["model"] for row in rows}, {"'" + names[0], names[1]})
        self.assertAlmostEqual(float(rows[0]["probability"]), summary["models"][0]["probability"], 3)
        self.assertIn(r"| =a\_b\|c \& 5% |", self.jrjc("summary draws.csv --format markdown"))
        latex = self.jrjc("summary draws.csv --format latex")
        self.assertIn(r"=a\_b$|$c \& 5\% & ", latex)
        self.assertIn("\n{[}*d*] & ", latex)
        self.assertIn("effects", self.jrjc("summary draws.csv --format csv --table loo", 2))


class Factors(Case):
    def test_labels_get_the_numbers_of_their_levels(self):
        self.write("show.stan", "data { array[3] int g; } generated quantities { array[3] int code = g; }")
        self.write("t.csv", "id,site,dose\n1,south,10\n2,north,2.50\n3,south,10\n")
        for argument, codes in (("site=east,north,south", [3, 2, 3]), ("dose=10.0,2.5", [1, 2, 1])):
            summary = self.summary(f"sample show.stan --samples 20 --data-factor g=t.csv:{argument}")
            self.assertEqual([row["mean"] for row in summary["parameters"]], codes)
        self.assertIn("site=north,south", self.jrjc("compile show.stan --data-factor g=t.csv:site", 2))
        self.assertRegex(
            self.jrjc("compile show.stan --data-factor g=t.csv:site=south,east", 2),
            "t.csv:3:.*north.* not among",
        )
        self.assertIn("named twice", self.jrjc("compile show.stan --data-factor g=t.csv:site=south,south", 2))


class Sensitivity(Case):
    def test_bayes_factors_follow_the_scale_with_the_mass_of_a_cut_prior(self):
        program = MEAN.replace("vector[effect]", "vector<lower=-1, upper=1>[effect]")
        self.family(program, type="grid", options={"effect": [0, 1]})
        for given in ("", "--set scale=7"):
            summary = self.summary(
                f"evidence space.json --set y=1 --set sd=0.5 {given} "
                "--vary scale=.25,1,4 --reference effect=0"
            )
            self.assertEqual([entry["value"] for entry in summary["vary"]], [0.25, 1, 4])
            own = summary | {"value": 7 if given else 0.25}
            for entry in [*summary["vary"], own]:
                scale = entry["value"]
                shrinkage = scale**2 / (scale**2 + 0.25)
                prior, posterior = NormalDist(0, scale), NormalDist(shrinkage, 0.5 * math.sqrt(shrinkage))
                cut = (posterior.cdf(1) - posterior.cdf(-1)) / (prior.cdf(1) - prior.cdf(-1))
                exact = log_normal(1, 0, math.hypot(scale, 0.5)) + math.log(cut) - log_normal(1, 0, 0.5)
                found = entry["logBayesFactor"]["effect=1"]
                self.assert_near(found["estimate"], exact, found["mcse"])

    def test_a_value_of_one_model_is_varied_too_and_others_may_lack_it(self):
        self.write("effect.stan", MEAN)
        self.write("null.stan", "data { real y; } model { y ~ normal(0, 1); }")
        self.write("own.json", {"scale": 1, "effect": 1, "sd": 1})
        run = "evidence effect.stan:own.json null.stan --set y=2"
        for entry in self.summary(f"{run} --vary scale=2,30")["vary"]:
            found = entry["logEvidence"]["effect"]
            self.assert_near(
                found["estimate"], log_normal(2, 0, math.hypot(entry["value"], 1)), found["mcse"]
            )
        self.assertIn("no data block declares", self.jrjc(f"{run} --vary slip=1,2", 2))
        self.assertIn("(at scale=-1)", self.jrjc(f"{run} --vary scale=1,-1", 2))
        self.assertIn("NAME=A,B,C", self.jrjc(f"{run} --vary scale", 2))


if __name__ == "__main__":
    unittest.main()

"""With no likelihood and every mass divided out, a family's members have their prior probabilities."""

import unittest

from command import run, summary

COUNT = {"type": "count", "script": "m.stan", "size": "K", "min": 1, "max": 4, "prior": {"type": "uniform"}}
SUBSET = {
    "type": "subset",
    "script": "m.stan",
    "size": "K",
    "indices": "active",
    "candidates": 3,
    "per_candidate": ["b"],
    "prior": {"type": "bernoulli", "probability": 0.5},
}


def files_of(family, body):
    indices = "array[K] int active;" if family["type"] == "subset" else ""
    return {
        "m.stan": f"data {{ int K; {indices} vector[3] centre; }}\n{body}",
        "d.json": {"centre": [-1, 0, 2]},
        "s.json": {"schema": "jrjc.rj/1", "family": family},
    }


class Families(unittest.TestCase):
    def assert_uniform(self, family, body, members):
        found = summary(files_of(family, body), "sample", "s.json", "--data", "d.json")["models"]
        self.assertEqual(len(found), members)
        for each in found:
            self.assertAlmostEqual(
                each["probability"], 1 / members, delta=4.5 * each["mcse"], msg=each["name"]
            )

    def test_each_size_of_a_count_family(self):
        self.assert_uniform(COUNT, "parameters { positive_ordered[K] b; } model { b ~ normal(0, 1); }", 4)
        self.assert_uniform(
            COUNT, "parameters { vector[K] b; } model { b ~ normal(0, 1); b ~ normal(1, K); }", 4
        )

    def test_a_mass_for_each_candidate(self):
        body = "parameters { vector<lower=0>[K] b; } model { b ~ normal(centre[active], 1); }"
        self.assert_uniform(SUBSET, body, 8)

    def test_a_mass_that_is_no_product_is_refused(self):
        body = "parameters { vector<lower=0>[K] b; } model { b ~ normal(sum(centre[active]), 1); }"
        done = run(files_of(SUBSET, body), "validate", "s.json", "--data", "d.json")
        self.assertEqual(done.returncode, 2)
        self.assertIn("no product", done.stderr)

    def test_no_size_is_passed_over(self):
        body = "parameters { vector[K] b; } model { if (K != 45) b ~ normal(0, 1); }"
        for family in (COUNT | {"max": 100}, SUBSET | {"candidates": 100}):
            done = run(files_of(family, body), "validate", "s.json", "--data", "d.json")
            self.assertEqual(done.returncode, 2)
            self.assertIn("K=45", done.stderr)


if __name__ == "__main__":
    unittest.main()

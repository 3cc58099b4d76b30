"""`jrjc generate`, against the predictions of conjugate models."""

import math
import unittest

from support import REGRESSION, Case, Linear, by, columns, normals, regression_data

PREDICTING = REGRESSION.replace("int K;", "row_vector[P] x; int K;") + (
    "generated quantities { real mean_new = x[on] * b; real y_new = normal_rng(mean_new, 1); }"
)
DATA = regression_data(30, [0.6, 0.35, -0.3])
NEW = [1.5, -2, 1]


class Generate(Case):
    def check(self, members, words=""):
        """`members` has the columns of each model, and they are equally probable beforehand."""
        self.write("data.json", DATA)
        run = self.summary(f"sample space.json --data data.json --set x=[0,0,0] --output draws.csv {words}")
        summary = self.summary(
            "generate space.json --data data.json --set x=[1.5,-2,1] --draws draws.csv --output new.csv"
        )
        fits = [Linear(columns(DATA["X"], on), DATA["y"], 1) for on in members]
        weights = [math.exp(fit.log_evidence) for fit in fits]
        moments = [fit.predict(columns([NEW], on)[0]) for fit, on in zip(fits, members, strict=True)]
        mean = sum(w * m for w, (m, _) in zip(weights, moments, strict=True)) / sum(weights)
        variance = sum(w * (v + (m - mean) ** 2) for w, (m, v) in zip(weights, moments, strict=True)) / sum(
            weights
        )
        found = by("name", summary["parameters"])
        for name, noise in (("mean_new", 0), ("y_new", 1)):
            self.assert_near(found[name]["mean"], mean, found[name]["mcse"])
            self.assert_near(found[name]["sd"], math.sqrt(variance + noise), found[name]["mcse"])
        for key in ("models", "inclusion", "logEvidence"):
            self.assertEqual(summary[key], run[key])
        self.assertEqual(summary["parameters"][0], run["parameters"][0])
        self.assertEqual(self.summary("summary new.csv"), summary)

    def test_a_subset_family_of_groups_from_wide_draws(self):
        self.subsets({"pair": [3, 1], "one": [2]}, program=PREDICTING)
        self.check([[], [2], [1, 3], [1, 2, 3]], "--format wide")

    def test_a_count_family(self):
        program = PREDICTING.replace(
            "array[K] int on; }", "} transformed data { array[K] int on; for (k in 1:K) on[k] = k; }"
        )
        self.family(program, type="count", size="K", min=1, max=3, prior={"type": "uniform"})
        self.check([[1], [1, 2], [1, 2, 3]])

    def test_listed_models(self):
        self.write("model.stan", PREDICTING)
        members = [[1], [1, 3], [1, 2]]
        models = {
            f"m{i}": {"script": "model.stan", "set": {"K": len(on), "on": on}} for i, on in enumerate(members)
        }
        self.write("space.json", {"schema": "jrjc.rj/1", "models": models})
        self.check(members)

        run = "generate space.json --data data.json --set x=[1,1,1] --draws draws.csv"
        self.assertEqual(self.jrjc(run + " --threads 1"), self.jrjc(run + " --threads 3"))
        self.assertNotEqual(self.jrjc(run), self.jrjc(run + " --seed 2"))
        self.assertIn("input", self.jrjc(run + " --output draws.csv", 2))
        self.write("notes.txt", "mine")
        self.assertIn("--force", self.jrjc(run + " --output notes.txt", 2))
        del models["m1"]
        self.write("space.json", {"schema": "jrjc.rj/1", "models": models})
        self.assertIn("another model space", self.jrjc(run, 2))

    def test_draws_with_the_six_digits_of_cmdstan(self):
        self.write(
            "m.stan",
            """data { int J; real x; }
            parameters { simplex[3] p; ordered[2] cut; vector[J] z; cholesky_factor_corr[2] L; }
            model { z ~ std_normal(); } generated quantities { real v = x * p[2] + cut[2] + L[2, 2]; }""",
        )
        lines, exact = (
            ["# model = m_model", "lp__,p.1,p.2,p.3,cut.1,cut.2,z.1,z.2,L.1.1,L.2.1,L.1.2,L.2.2,old"],
            [],
        )
        for z in normals(3, 400):
            p, r = 1 / (2 + math.exp(z)), math.tanh(z)
            values = [0, p, p, 1 - 2 * p, z, z + 1e-9, z, -z, 1, r, 0, math.sqrt(1 - r * r), 7]
            lines.append(",".join(f"{value:.6g}" for value in values))
            exact.append(10 * p + z + math.sqrt(1 - r * r))
        self.write("cmdstan.csv", "\n".join(lines) + "\n")
        run = "generate m.stan --draws cmdstan.csv --set x=10"
        self.jrjc(run + " --set J=2 --format wide --output new.csv")
        lines = [line for line in (self.folder / "new.csv").read_text().splitlines() if line[0] != "#"]
        self.assertTrue(lines[0].endswith('"L[2,2]",v'))
        for line, value in zip(lines[1:], exact, strict=True):
            self.assertAlmostEqual(float(line.split(",")[-1]), value, delta=1e-4)
        self.assertIn(
            "draw 1 of chain 1: it has no value of the parameter z[3]", self.jrjc(run + " --set J=3", 2)
        )
        self.assertIn("it has z[2]", self.jrjc(run + " --set J=1", 2))

    def test_an_array_of_tuples_and_a_complex_number_in_the_columns_of_cmdstan(self):
        self.write(
            "m.stan",
            """parameters { array[2] tuple(real, vector[2]) t; complex z; }
            generated quantities { real v = t[2].1 + t[1].2[2] + get_imag(z); }""",
        )
        header = "lp__,t.1:1,t.1:2.1,t.1:2.2,t.2:1,t.2:2.1,t.2:2.2,z.real,z.imag"
        self.write("cmdstan.csv", header + "\n0,1,2,4,8,16,32,64,128\n")
        summary = self.summary("generate m.stan --draws cmdstan.csv", reliable=False)
        self.assertEqual(by("name", summary["parameters"])["v"]["mean"], 8 + 4 + 128)


if __name__ == "__main__":
    unittest.main()

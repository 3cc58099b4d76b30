"""`jrjc evidence` and `jrjc compare`. JRJC names the program."""

import itertools
import json
import math
import os
import shutil
import subprocess
import tempfile
import unittest
from collections import Counter
from pathlib import Path

TESTS = Path(__file__).resolve().parents[1]
JRJC = Path(os.environ["JRJC"]).resolve()
SUM = """data { int K; } parameters { vector[K] x; } model { x ~ normal(0, 1); 2.5 ~ normal(sum(x), 1); }"""


def counts_evidence(shapes):
    """Of examples/counts, by quadrature over the rate and over pairs of a shape and its weight."""
    counts = Counter(json.loads((TESTS.parent / "examples/counts/data.json").read_text())["y"])
    total = 0
    for (shape, weight), rate in itertools.product(shapes, (0.1 * step for step in range(1, 150))):
        log_likelihood = sum(
            times
            * (
                math.lgamma(y + shape)
                - math.lgamma(shape)
                - math.lgamma(y + 1)
                + y * math.log(rate / (rate + shape))
                - shape * math.log1p(rate / shape)
            )
            for y, times in counts.items()
        )
        total += weight * 0.1 * 0.25 * rate * math.exp(log_likelihood - 0.5 * rate)
    return math.log(total)


HALF_NORMAL = [
    (step / 4, math.exp(-((step / 40) ** 2) / 2) / math.sqrt(800 * math.pi)) for step in range(1, 240)
]
COUNTS = {
    "poisson": counts_evidence([(1e8, 1)]),
    "negative_binomial": counts_evidence(HALF_NORMAL),
    "geometric": counts_evidence([(1, 1)]),
}


class Evidence(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        shutil.copytree(TESTS.parent / "examples/counts", self.folder, dirs_exist_ok=True)

    def jrjc(self, words, status=0):
        done = subprocess.run(
            [JRJC, *words.split()], cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    def summary(self, words):
        return json.loads(self.jrjc(words + " --json"))

    def save(self, *names):
        for name in names:
            self.jrjc(f"evidence {name}.stan --data data.json --output {name}.json")

    def edit(self, name, /, **changes):
        file = json.loads((self.folder / name).read_text())
        file["models"][0].update(changes)
        (self.folder / name).write_text(json.dumps(file))

    def family(self, program, **fields):
        (self.folder / "family.stan").write_text(program)
        family = {"script": "family.stan", "size": "K", **fields}
        (self.folder / "family.json").write_text(json.dumps({"schema": "jrjc.rj/1", "family": family}))

    def check(self, found, exact):
        self.assertLess(found["mcse"], 0.03)
        self.assertAlmostEqual(found["estimate"], exact, delta=4.5 * found["mcse"] + 1e-4)

    def test_files_written_apart_agree_with_one_run_and_the_known_answer(self):
        together = self.summary(
            "evidence poisson.stan negative_binomial.stan geometric.stan --data data.json"
        )
        self.save(*COUNTS)
        apart = self.summary("compare poisson.json negative_binomial.json geometric.json")
        self.assertTrue(apart["verdict"]["reliable"])
        self.assertEqual(apart["referenceModel"], "negative_binomial")
        self.assertEqual(apart["logEvidence"], together["logEvidence"])
        total = sum(map(math.exp, COUNTS.values()))
        for name, exact in COUNTS.items():
            for summary in (apart, together):
                self.check(summary["logEvidence"][name], exact)
                self.check(summary["logBayesFactor"][name], exact - COUNTS["negative_binomial"])
                self.check(summary["evidenceProbability"][name], math.exp(exact) / total)
        self.assertIn(
            "most probable model is negative_binomial",
            self.jrjc("compare geometric.json negative_binomial.json"),
        )

    def test_the_seed_matters_and_the_threads_do_not(self):
        one, two, other = (
            self.summary(f"evidence poisson.stan --data data.json {flag}")["logEvidence"]["poisson"]
            for flag in ("--threads 1", "--threads 2", "--seed 7")
        )
        self.assertEqual(one, two)
        self.assertNotEqual(one, other)
        self.check(other, COUNTS["poisson"])

    def test_a_count_family_gives_each_size_and_keeps_its_prior_odds(self):
        distinct = SUM.replace("x ~ normal(0, 1);", "for (k in 1:K) x[k] ~ normal(k, 1);")
        self.family(
            distinct, type="count", min=0, max=2, prior={"type": "table", "probabilities": [0.2, 0.5, 0.3]}
        )
        summary = self.summary("evidence family.json --output sizes.json")
        exact = [
            -((2.5 - sum(range(size + 1))) ** 2 / (size + 1) + math.log(2 * math.pi * (size + 1))) / 2
            for size in range(3)
        ]
        masses = [prior * math.exp(log) for prior, log in zip([0.2, 0.5, 0.3], exact, strict=True)]
        for size in range(3):
            self.check(summary["logEvidence"][f"K={size}"], exact[size])
            self.check(summary["evidenceProbability"][f"K={size}"], masses[size] / sum(masses))
        self.assertEqual(self.summary("compare sizes.json"), summary)

        self.jrjc("evidence family.stan --set K=3 --output three.json")
        priors = self.summary("compare sizes.json three.json")["prior"]
        for name, prior in {"K=0": 0.15, "K=1": 0.375, "K=2": 0.225, "family": 0.25}.items():
            self.assertAlmostEqual(priors[name], prior)

    def test_a_size_with_many_modes_and_parameters_has_no_evidence(self):
        self.family(SUM.replace("sum(x)", "max(x)"), type="count", min=70, max=71, prior={"type": "uniform"})
        summary = self.summary("evidence family.json")
        self.assertFalse(summary["verdict"]["reliable"])
        self.assertIn("K=70 could not be made, since it has many modes", summary["verdict"]["problems"][0])
        self.assertIsNone(summary["logEvidence"]["K=70"]["estimate"])

    def test_a_large_subset_family_is_refused(self):
        prior = {"type": "bernoulli", "probability": 0.5}
        program = SUM.replace("int K;", "int K; array[K] int on;")
        self.family(program, type="subset", candidates=7, indices="on", per_candidate=["x"], prior=prior)
        self.assertIn("jrjc sample", self.jrjc("evidence family.json", 2))

    def test_a_divisor_is_subtracted_with_its_error(self):
        self.save("poisson", "geometric")
        before = self.summary("compare poisson.json geometric.json")
        divisor = {"estimate": -2.0, "mcse": 0.1, "reason": "the mass of a bounded prior"}
        self.edit("geometric.json", dividedOut=[divisor])
        after = self.summary("compare poisson.json geometric.json")
        self.assertEqual(after["dividedOut"]["geometric"], [divisor])
        for key in ("logEvidence", "logBayesFactor"):
            old, new = before[key]["geometric"], after[key]["geometric"]
            self.assertAlmostEqual(new["estimate"], old["estimate"] + 2)
            self.assertAlmostEqual(new["mcse"], math.hypot(old["mcse"], 0.1))
        share = after["evidenceProbability"]["poisson"]
        error = after["logBayesFactor"]["geometric"]["mcse"]
        self.assertAlmostEqual(share["mcse"], share["estimate"] * (1 - share["estimate"]) * error)
        self.assertIn(
            "geometric: the mass of a bounded prior", self.jrjc("compare poisson.json geometric.json")
        )

    def test_another_basis_is_refused(self):
        self.save("poisson", "geometric")
        for name, digest in (("poisson", "1"), ("geometric", "2")):
            self.edit(
                f"{name}.json",
                basis=[{"subject": "their counts", "description": f"set {digest}", "digest": digest}],
            )
        self.assertRegex(
            self.jrjc("compare poisson.json geometric.json", 2), r"(?s)their counts.*set 1.*set 2"
        )
        self.edit("poisson.json", basis=[])
        self.assertRegex(
            self.jrjc("compare poisson.json geometric.json", 2), r"(?s)their counts.*none.*set 2"
        )

    def test_a_model_counts_once_and_namesakes_are_told_apart(self):
        self.save("poisson", "geometric")
        self.assertIn("the same model", self.jrjc("compare poisson.json geometric.json poisson.json", 2))
        self.edit("geometric.json", name="poisson")
        names = list(self.summary("compare poisson.json geometric.json")["logEvidence"])
        self.assertEqual(names, ["poisson:poisson", "geometric:poisson"])

    def test_bad_files_are_refused(self):
        self.save("poisson")
        text = (self.folder / "poisson.json").read_text()
        for content, message in [
            (text[: len(text) // 2], "damaged"),
            (text.replace("evidence/1", "evidence/2"), "reads jrjc.evidence/1"),
            (text.replace('"prior": 1.0', '"prior": -1'), "no probability"),
            (text.replace('"mcse": ', '"mcse": -'), "no estimate"),
            ((self.folder / "data.json").read_text(), "not a file that"),
        ]:
            (self.folder / "bad.json").write_text(content)
            self.assertIn(message, self.jrjc("compare bad.json", 2))
        self.assertIn("absent.json", self.jrjc("compare poisson.json absent.json", 2))

    def test_only_an_evidence_file_is_replaced(self):
        command = "evidence poisson.stan --data data.json --output "
        (self.folder / "notes").write_text("mine")
        self.assertIn("--force", self.jrjc(command + "notes", 2))
        self.assertEqual((self.folder / "notes").read_text(), "mine")
        self.jrjc(command + "notes --force")
        self.assertIn("taken as written", self.jrjc(command + "notes --as-written"))
        self.assertTrue(self.summary("compare notes")["asWritten"])
        for name in ("data.json", "poisson.stan"):
            self.assertIn("also an input", self.jrjc(f"{command}{name} --force", 2))


if __name__ == "__main__":
    unittest.main()

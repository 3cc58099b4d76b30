"""What a file of draws says was divided out reaches its summary and its page. JRJC names the program."""

import json
import math
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

INPUTS = Path(__file__).resolve().parents[1] / "fixtures/inputs"
JRJC = Path(os.environ["JRJC"]).resolve()
DIVISOR = {"estimate": -0.7, "mcse": 0.2, "reason": "the mass of a bounded prior"}


class Divisors(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def jrjc(self, *words, status=0):
        done = subprocess.run([JRJC, *words], cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    def sample(self, names, *flags):
        target = [INPUTS / name for name in names]
        self.jrjc("sample", *target, "--set=y=[0.4, 1.9, -0.3]", "--chains=1", "--warmup=200", *flags)

    def summaries(self, edit):
        """Of draws.csv, before and after an edit of its record."""
        before = json.loads(self.jrjc("summary", "draws.csv", "--json"))
        lines = (self.folder / "draws.csv").read_text().splitlines(keepends=True)
        record = json.loads(lines[1].removeprefix("# run="))
        edit(record)
        lines[1] = f"# run={json.dumps(record)}\n"
        (self.folder / "draws.csv").write_text("".join(lines))
        return before, json.loads(self.jrjc("summary", "draws.csv", "--json"))

    def test_of_a_listed_model(self):
        models = ["mean.stan", "scale.stan"]
        self.sample(models, "--output=draws.csv")
        before, after = self.summaries(lambda record: record["models"][0]["dividedOut"].append(DIVISOR))
        self.assertIn(DIVISOR, after["dividedOut"]["mean"])
        self.assertEqual(after["warnings"], before["warnings"])
        old, new = before["logEvidence"]["mean"], after["logEvidence"]["mean"]
        self.assertAlmostEqual(new["mcse"], math.hypot(old["mcse"], 0.2))
        self.assertTrue(after["inclusion"])
        for key in ("models", "inclusion"):
            for old, new in zip(before[key], after[key], strict=True):
                slope = old["probability"] * (1 - old["probability"])
                self.assertAlmostEqual(new["mcse"], math.hypot(old["mcse"], slope * 0.2))
        self.assertIn(DIVISOR["reason"], self.jrjc("summary", "draws.csv"))
        self.jrjc("report", "draws.csv", "--output=page.html")
        self.assertIn(DIVISOR["reason"], (self.folder / "page.html").read_text())

    def test_of_a_subset_family(self):
        self.sample(["subset.rj.json"], "--output=draws.csv")
        before, after = self.summaries(
            lambda record: record.update(dividedOut=[DIVISOR], candidateDivisorErrors=[0.2])
        )
        self.assertEqual(after["dividedOut"], {"*": [DIVISOR]})
        old, new = before["inclusion"][0], after["inclusion"][0]
        slope = old["probability"] * (1 - old["probability"])
        self.assertAlmostEqual(new["mcse"], math.hypot(old["mcse"], slope * 0.2))

    def test_other_divisors_do_not_join(self):
        models = ["mean.stan", "scale.stan"]
        self.sample(models, "--output=draws.csv")
        self.sample(models, "--output=other.csv", "--first-chain=2")
        self.jrjc("summary", "draws.csv", "other.csv")
        self.summaries(lambda record: record["models"][0]["dividedOut"].append(DIVISOR | {"mcse": 0.01}))
        self.assertIn("divided out", self.jrjc("summary", "draws.csv", "other.csv", status=2))


if __name__ == "__main__":
    unittest.main()

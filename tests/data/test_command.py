"""Files of data and starting values, through the command. JRJC names the program."""

import gzip
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

JRJC = Path(os.environ["JRJC"]).resolve()
SUBSET = """data { matrix[2, COLUMNS] X; int K; array[K] int on; } parameters { vector[K] b; }
model { b ~ normal(0, 1); [1, 2] ~ normal(PREDICTORS * b, 1); }"""


class Files(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.write("v.stan", "data { vector[2] y; } parameters { vector[2] w; } model { target += y' * w; }")
        self.write("at.json", "[[0, 0]]")

    def write(self, name, text):
        content = text.encode()
        (self.folder / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)

    def jrjc(self, line, status=0):
        done = subprocess.run(
            [JRJC, *line.split()], cwd=self.folder, capture_output=True, text=True, check=False
        )
        self.assertEqual(done.returncode, status, done.stderr)
        return done.stderr if status else done.stdout

    def y(self, flags):
        return json.loads(self.jrjc(f"log-density v.stan --at at.json {flags}"))["gradient"]

    def test_every_format_may_be_compressed(self):
        for name, text, flag in [
            ("d.json.gz", '\ufeff{"y": [1.5, 2]}', "--data {}"),
            ("d.data.R.gz", "y <- c(1.5, 2)", "--data {}"),
            ("y.json.gz", "[1.5, 2]", "--data y={}"),
            ("d.csv.gz", "x,y\n0,1.5\n0,2\n", "--data-column y={}:y"),
        ]:
            with self.subTest(name):
                self.write(name, text)
                self.assertEqual(self.y(flag.format(name)), [1.5, 2])
                file = self.folder / name
                file.write_bytes(file.read_bytes()[:-6])
                self.assertIn("cut short", self.jrjc(f"compile v.stan {flag.format(name)}", 2))

    def test_flags_settle_what_a_table_leaves_in_doubt(self):
        self.write("amounts.csv", "x;y\n0,5;987\n1,5;1,234\n")
        self.assertIn("--decimal", self.jrjc("compile v.stan --data-column y=amounts.csv:y", 2))
        self.assertEqual(self.y("--data-column y=amounts.csv:y --decimal point"), [987, 1234])
        self.assertEqual(self.y("--data-column y=amounts.csv:y --decimal comma"), [987, 1.234])
        self.write("short.txt", "x y\n1 7 1.5\n2 8 2\n")
        self.assertIn("--row-names", self.jrjc("compile v.stan --data-column y=short.txt:y", 2))
        self.assertEqual(self.y("--data-column y=short.txt:y --row-names"), [1.5, 2])

    def test_starting_values_may_come_from_an_earlier_fit(self):
        self.write(
            "m.stan",
            """data { int K; } parameters { real mu; vector[K] b; }
            transformed parameters { vector[K] c = b + mu; }
            model { if (mu < 5) reject("low"); mu ~ normal(6, 1); b ~ normal(0, 1); }
            generated quantities { real z = mu; }""",
        )
        self.write("init.json", '{"mu": 6, "c": [1], "z": 2, "lp__": -1}')
        self.write("init.R", "mu <- 6\nz <- 2")
        self.write("typo.json", '{"mu": 6, "zz": 2}')
        self.write("derived.json", '{"z": 2}')
        for name in ("init.json", "init.R"):
            self.jrjc(f"validate m.stan --set K=1 --init {name}")
        for init in ("typo.json", "derived.json", "mu=6 --init z=2"):
            self.assertIn("is not a parameter", self.jrjc(f"validate m.stan --set K=1 --init {init}", 2))

    def test_candidates_are_where_the_table_has_them(self):
        for header, candidates, predictors, complaint in [
            ("age,dose", ["age", "dose"], "X[:, on]", None),
            ("age,dose", ["dose", "age"], "X[:, on]", '"dose" is candidate 1, but column 2'),
            ("Age,dose.mg", ["dose mg", "other"], "X[:, on]", '"dose mg" is candidate 1, but column 2'),
            ("id,age,dose", ["age", "dose"], "X[:, on]", '"age" is candidate 1, but column 2'),
            ("id,age,dose", ["age", "dose"], "X[:, 2:][:, on]", None),
            ("id,age,dose", ["dose", "age"], "X[:, 2:][:, on]", '"age" comes before "dose"'),
        ]:
            with self.subTest(header, candidates=candidates, predictors=predictors):
                columns = header.count(",") + 1
                self.write("X.csv", header + ("\n" + ",".join(["0.5"] * columns)) * 2)
                self.write(
                    "s.stan", SUBSET.replace("COLUMNS", str(columns)).replace("PREDICTORS", predictors)
                )
                family = {
                    "type": "subset",
                    "script": "s.stan",
                    "candidates": candidates,
                    "size": "K",
                    "indices": "on",
                }
                family |= {"per_candidate": ["b"], "prior": {"type": "bernoulli", "probability": 0.5}}
                self.write("s.json", json.dumps({"schema": "jrjc.rj/1", "family": family}))
                said = self.jrjc("validate s.json --data X=X.csv", 2 if complaint else 0)
                self.assertIn(complaint or "Validated", said)


if __name__ == "__main__":
    unittest.main()

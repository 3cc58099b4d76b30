"""Each parameter in spaces/ gets the verdict that is written beside it.

A space starts at `//==`, and each further model of it at `//--`. A heading may go on with `| NAME=VALUE` for
a model's own data, `| count` for a family over K, or `| subset` for one over K and `active`. A parameter's
line ends with its verdict and parts of the explanation, separated by `|`. A space of one model is validated
beside a copy, so that what is unknown cancels.
"""

import re
import unittest
from pathlib import Path

from command import run

DECLARATIONS = (
    "data { int N; int K; array[K] int active; vector[N] y; vector[N] s; real one; real L; int on; "
    "array[N] int count; }"
)
DATA = {"N": 3, "y": [0.5, 1.5, 4.5], "s": [1, 2, 4], "one": 1, "L": 0, "on": 1, "count": [0, 2, 1]}
MEMBER = {"K": 2, "active": [1, 3]}
FAMILIES = {
    "count": {"min": 1, "max": 3, "prior": {"type": "uniform"}},
    "subset": {"candidates": 3, "indices": "active", "prior": {"type": "bernoulli", "probability": 0.5}},
}


def validate(sections):
    files, models = {}, {}
    for number, text in enumerate(sections * 2 if len(sections) == 1 else sections, 1):
        setting = text.partition("\n")[0].partition("| ")[2]
        source = re.sub("^(?=transformed data|parameters)", DECLARATIONS + "\n", text, count=1, flags=re.M)
        if setting in FAMILIES:
            family = {"type": setting, "script": "m.stan", "size": "K", **FAMILIES[setting]}
            if setting == "subset":
                family["per_candidate"] = re.findall(r"\[K\] (\w+);", text)
            else:
                source = source.replace("array[K] int active;", "")
            files = {"m.stan": source, "d.json": DATA, "s.json": {"schema": "jrjc.rj/1", "family": family}}
            return run(files, "validate", "s.json", "--data", "d.json")
        name, _, value = setting.partition("=")
        files[f"model{number}.stan"] = source
        files[f"{number}.json"] = DATA | MEMBER | ({name: int(value)} if value else {})
        models[f"model{number}"] = {"script": f"model{number}.stan", "data": f"{number}.json"}
    return run(files | {"s.json": {"schema": "jrjc.rj/1", "models": models}}, "validate", "s.json")


class Verdicts(unittest.TestCase):
    def check(self, sections):
        done = validate(sections)
        is_refused = any("//> refused" in text for text in sections)
        self.assertEqual(done.returncode, 2 if is_refused else 0, done.stderr)
        listings = done.stdout.split("Priors of ")[1:]
        for number, text in enumerate(sections):
            for name, expected in re.findall(r"(\w+);[ }]*//> (.*)", text):
                verdict, *parts = expected.split(" | ")
                with self.subTest(name):
                    if is_refused:
                        found, parts = done.stderr, [f"'{name}'", *parts]
                    else:
                        found = re.search(rf"^  {name} .*", listings[number], flags=re.M).group()
                        parts.append(f"  {verdict}  ")
                    for part in parts:
                        self.assertIn(part, found)

    def test_spaces(self):
        for path in sorted(Path(__file__).with_name("spaces").iterdir()):
            for space in re.split("^(?=//==)", path.read_text(), flags=re.M)[1:]:
                with self.subTest(space.partition("\n")[0]):
                    self.check(re.split("^(?=//--)", space, flags=re.M))


if __name__ == "__main__":
    unittest.main()

"""Opens reports in headless Chromium. JRJC names the program."""

import json
import os
import random
import subprocess
import tempfile
import unittest
from pathlib import Path

from browser import chromium

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
HEADER = "chain,draw,model_id,model_name,kind,parameter,value,log_joint\n"
SPACE_SECTIONS = {
    "Model probabilities",
    "Model traces",
    "Transitions",
    "Acceptance by move",
    "Chains",
    "Parameters",
}

MARKS_OUTSIDE_THEIR_BARS = """[...document.querySelectorAll('.bar i')].filter(mark => {
    const inner = mark.getBoundingClientRect(), outer = mark.parentNode.getBoundingClientRect();
    return inner.left < outer.left - 2 || inner.right > outer.right + 2;
}).length"""


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.page = cls.folder / "page.html"
        cls.browser = cls.enterClassContext(chromium())

    def jrjc(self, *words, folder=None):
        done = subprocess.run(
            [os.environ["JRJC"], *words], cwd=folder or self.folder, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def texts(self, selector):
        return self.browser.evaluate(f"[...document.querySelectorAll('{selector}')].map(e => e.textContent)")

    def open_page(self):
        visit = self.browser.visit(self.page)
        self.assertEqual((visit.console, visit.requests), ([], []))
        self.assertEqual(self.browser.evaluate("document.body.firstElementChild.tagName"), "HEADER")
        self.assertTrue(self.browser.evaluate("document.documentElement.scrollWidth <= innerWidth"))
        self.assertEqual(self.browser.evaluate(MARKS_OUTSIDE_THEIR_BARS), 0)
        self.assertEqual([text for text in self.texts("text") if "nan" in text or "inf" in text], [])

    def open_example(self, name, *words):
        summary = json.loads(
            self.jrjc("sample", *words, "--json", "--report", self.page, folder=EXAMPLES / name)
        )
        self.open_page()
        self.assertIn(self.texts("h1")[0], summary["verdict"]["message"])
        self.assertIn(f"{summary['models'][0]['probability']:.4f}", self.texts("td"))
        return set(self.texts("h2"))

    def test_the_browser_reports_errors_and_requests(self):
        self.page.write_text('<img src="absent.png"><svg><path d="m nan"/></svg>')
        visit = self.browser.visit(self.page)
        self.assertIn("<path>", str(visit.console))
        self.assertIn("absent.png", str(visit.requests))

    def test_selection_is_the_same_from_the_run_and_from_its_draws(self):
        draws = self.folder / "draws.csv"
        sections = self.open_example("selection", "space.rj.json", "--data", "data.json", "--output", draws)
        self.assertEqual(sections, SPACE_SECTIONS | {"Inclusion probabilities"})
        self.assertEqual(self.texts("h4")[-5:], ["alpha", "dose", "genotype", "proxy_marker", "log_joint"])
        self.jrjc("report", draws, "--output", "again.html")
        self.assertEqual((self.folder / "again.html").read_text(), self.page.read_text())

    def test_families(self):
        for name, more in (("galaxy", set()), ("sparse-regression", {"Inclusion probabilities"})):
            with self.subTest(name):
                sections = self.open_example(name, "space.rj.json", "--data", "data.json", "--samples", "300")
                self.assertLessEqual(SPACE_SECTIONS | {"Model size"} | more, sections)

    def test_names_stay_text(self):
        model, name = "</td><script>console.log(1)</script>", "'><img src=absent.png>&amp;\""
        quoted = "'" + name.replace('"', '""')
        rows = [
            f'1,{draw},{draw % 2},{model * (draw % 2) or "b"},parameter,"{quoted}",{draw},0\n'
            for draw in range(1, 40)
        ]
        (self.folder / "names.csv").write_text(HEADER + "".join(rows))
        self.jrjc("report", "names.csv", "--output", self.page)
        self.open_page()
        self.assertEqual(self.texts("script, img"), [])
        self.assertLessEqual({model, name}, set(self.texts("h4")))

    def test_awkward_values_are_plotted(self):
        columns = {
            "constant": lambda _: 2.5,
            "zero": lambda _: 0,
            "missing": lambda _: "NaN",
            "infinite": lambda draw: "inf" if draw % 3 else draw,
            "huge": lambda draw: (-1) ** draw * 1.7e308,
            "tiny": lambda draw: draw * 5e-324,
            "narrow": lambda draw: 1e15 + draw % 2 / 8,
            "count": lambda draw: draw * 10**17,
            "outlier": lambda draw: 1e200 if draw == 7 else draw / 7,
        }
        for draws in (1, 60):
            rows = [
                ",".join(["0", *(str(value(draw)) for value in columns.values())]) for draw in range(draws)
            ]
            (self.folder / "odd.csv").write_text("\n".join([",".join(["lp__", *columns]), *rows, ""]))
            self.jrjc("report", "odd.csv", "--output", self.page)
            self.open_page()
            self.assertEqual(self.texts("h4"), [*columns, "log_joint"])

    def test_a_wide_model_gives_a_small_page_with_its_worst_mixer(self):
        generator = random.Random(1)
        header = ",".join(["lp__", *(f"x.{i}" for i in range(1, 601)), "drift"])
        rows = [
            ",".join([*(f"{generator.random():.4f}" for _ in range(601)), str(draw)]) for draw in range(600)
        ]
        (self.folder / "wide.csv").write_text("\n".join([header, *rows, ""]))
        self.jrjc("report", "wide.csv", "--output", self.page)
        self.open_page()
        self.assertIn("drift", self.texts("h4"))
        self.assertLess(self.page.stat().st_size, 1_500_000)


if __name__ == "__main__":
    unittest.main()

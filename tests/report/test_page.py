"""Opens reports in headless Chromium. JRJC names the program."""

import json
import os
import random
import re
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
    "Traces",
    "What was analysed",
}

MARKS_OUTSIDE_THEIR_BARS = """[...document.querySelectorAll('.bar *')].filter(mark => {
    const inner = mark.getBoundingClientRect(), outer = mark.parentNode.getBoundingClientRect();
    return inner.left < outer.left - 2 || inner.right > outer.right + 2;
}).length"""

# What a reader would have to scroll sideways for, or would find cut off on paper.
OUT_OF_SIGHT = """[...document.querySelectorAll('td, th, text, pre, dd')].filter(e => {
    const box = e.getBoundingClientRect();
    const edge = (e.closest('.table') || document.documentElement).getBoundingClientRect();
    return box.width > 0 && (box.left < edge.left - 1 || box.right > edge.right + 1);
}).map(e => e.textContent)"""
SMALLEST_LABEL = (
    "Math.min(...[...document.querySelectorAll('text')].map(e => e.getBoundingClientRect().height))"
)
OVERLAPPING_LABELS = """[...document.querySelectorAll('text')].filter(e => {
    const next = e.nextElementSibling;
    if (!next || next.tagName != 'text') return false;
    const a = e.getBoundingClientRect(), b = next.getBoundingClientRect();
    return a.width > 0 && a.right > b.left && b.right > a.left &&
        a.bottom > b.top + 3 && b.bottom > a.top + 3;
}).map(e => e.textContent)"""
COPIED_TABLES = """[...document.querySelectorAll('table')].map(table => {
    getSelection().selectAllChildren(table);
    const cells = [...table.rows].map(row => [...row.cells].map(cell => cell.textContent));
    return [getSelection().toString(), cells];
})"""
# In CSS pixels, within the page's margins.
A4_WIDTH = 688
SPARSE = ("sparse-regression", "space.rj.json", "--data", "data.json")


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.page = cls.folder / "page.html"
        cls.browser = cls.enterClassContext(chromium())

    def setUp(self):
        self.page.unlink(missing_ok=True)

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
        self.summary = summary
        return set(self.texts("h2"))

    def test_the_browser_reports_errors_and_requests(self):
        self.page.write_text('<img src="absent.png"><svg><path d="m nan"/></svg>')
        visit = self.browser.visit(self.page)
        self.assertIn("<path>", str(visit.console))
        self.assertIn("absent.png", str(visit.requests))

    def test_selection_is_the_same_from_the_run_and_from_its_draws(self):
        draws = self.folder / "draws.csv"
        sections = self.open_example("selection", "space.rj.json", "--data", "data.json", "--output", draws)
        self.assertEqual(
            sections,
            SPACE_SECTIONS
            | {"Inclusion probabilities", "Effects", "Visits against evidences"}
            | (sections & {"Notes"}),
        )
        self.assertEqual(self.texts("h4")[-5:], ["alpha", "dose", "genotype", "proxy_marker", "log_joint"])
        self.jrjc("report", draws, "--output", "again.html")
        self.assertEqual((self.folder / "again.html").read_text(), self.page.read_text())

    def test_families(self):
        for name, more in (("galaxy", set()), ("sparse-regression", {"Inclusion probabilities"})):
            with self.subTest(name):
                sections = self.open_example(name, "space.rj.json", "--data", "data.json", "--samples", "300")
                self.assertLessEqual(SPACE_SECTIONS | {"Model size"} | more, sections)

    def rows_under(self, heading):
        section = (
            f"[...document.querySelectorAll('section')].find(s => s.firstChild.textContent == '{heading}')"
        )
        return self.browser.evaluate(
            f"[...{section}.querySelector('table').rows].map(r => [...r.cells].map(c => c.textContent))"
        )

    def printed_text(self):
        self.browser.call("Emulation.setEmulatedMedia", media="print")
        try:
            self.browser.visit(self.page, A4_WIDTH)
            self.assertEqual(self.browser.evaluate(OUT_OF_SIGHT), [])
            return self.browser.evaluate("document.body.innerText")
        finally:
            self.browser.call("Emulation.setEmulatedMedia", media="")

    def test_the_page_tells_one_story_and_how_to_repeat_it(self):
        counts = EXAMPLES / "counts"
        for name in ("poisson.stan", "negative_binomial.stan", "data.json"):
            (self.folder / name).write_text((counts / name).read_text())
        weights = {"poisson": 20, "negative_binomial": 1}
        models = {
            name: {"script": f"{name}.stan", "prior_weight": weight} for name, weight in weights.items()
        }
        (self.folder / "space.json").write_text(json.dumps({"schema": "jrjc.rj/1", "models": models}))
        self.jrjc(
            "sample", "space.json", "--data", "data.json", "--seed", "4", "--loo", "--report", self.page
        )
        self.open_page()
        self.assertIn("most probable model is poisson", self.texts("h1")[0])
        self.assertIn("the data alone favour negative_binomial", self.texts("header")[0])
        heading, first, _ = self.rows_under("Model probabilities")
        self.assertEqual((first[0], first[heading.index("Bayes factor")]), ("poisson", "1"))
        for headings in self.browser.evaluate(
            "[...document.querySelectorAll('thead tr')].map(r => [...r.cells].map(c => c.textContent))"
        ):
            self.assertEqual(len(headings), len(set(headings)))
        self.assertIn("data.json", self.texts("title")[0])
        self.assertEqual(self.texts("kbd"), ["jrjc sample space.json --data data.json --seed 4 --loo"])
        self.assertIn((counts / "poisson.stan").read_text(), self.texts("pre"))
        self.assertNotIn(str(self.folder), self.page.read_text())
        self.assertLess(self.texts("h2").index("Cross-validation"), self.texts("h2").index("Chains"))

    def test_all_effects_are_in_one_table_and_one_plot(self):
        self.open_example(*SPARSE)
        heading, *rows = self.rows_under("Effects")
        effects = [row for row in rows if "[" in row[0]]
        certain = [row["name"] for row in self.summary["parameters"] if row["presence"] == 1]
        self.assertLessEqual(set(certain), {row[0] for row in rows})
        self.assertIn("averaged 97.5%", heading)
        shares = [float(row[1].lstrip(">")) for row in effects]
        self.assertEqual((shares[0], shares), (1, sorted(shares, reverse=True)))
        self.assertEqual(self.texts(".forest span")[:20:2], [row[0] for row in effects[:10]])
        self.assertIn(f"And {self.summary['modelsVisited'] - 10:,} more", self.texts("body")[0])

    def test_change_points_share_one_axis(self):
        sections = self.open_example("coal-mining", "space.rj.json", "--data", "data.json")
        self.assertIn("Where the entries lie", sections)
        self.assertEqual(self.texts(".pairs h3")[0], "change_day")
        self.assertLessEqual({"all", self.summary["models"][0]["name"]}, set(self.texts(".pairs text")))
        self.assertNotIn("implied", self.texts("body")[0])

    def test_one_model_has_a_table_of_parameters(self):
        self.jrjc(
            "sample", "poisson.stan", "--data", "data.json", "--report", self.page, folder=EXAMPLES / "counts"
        )
        self.open_page()
        self.assertEqual([row[0] for row in self.rows_under("Parameters")], ["name", "rate"])

    def test_the_sensitivity_plot_has_a_point_for_each_value(self):
        (self.folder / "wide.stan").write_text(
            "data { real s; } parameters { real m; } model { m ~ normal(0, s); 2 ~ normal(m, 1); }"
        )
        (self.folder / "unit.stan").write_text(
            "parameters { real m; } model { m ~ normal(0, 1); 2 ~ normal(m, 1); }"
        )
        self.jrjc(
            "evidence",
            "wide.stan",
            "unit.stan",
            "--vary",
            "s=0.1,1,10,100",
            "--reference",
            "unit",
            "--report",
            self.page,
        )
        self.open_page()
        self.assertEqual(self.rows_under("Sensitivity")[0], ["model", "s=0.1", "s=1", "s=10", "s=100"])
        self.assertEqual(
            self.browser.evaluate("document.querySelector('.points').getAttribute('d')").count("h0"), 4
        )

    def test_a_copied_table_has_clean_cells(self):
        self.open_example(*SPARSE)
        tables = self.browser.evaluate(COPIED_TABLES)
        self.assertGreater(len(tables), 5)
        for copied, cells in tables:
            self.assertEqual([line.split("\t") for line in copied.strip("\n").split("\n")], cells)
        names = [row["name"] for row in self.summary["models"]]
        self.assertEqual([row[0] for row in self.rows_under("Transitions")[1:]], names[:6])

    def test_a_narrow_screen_shows_everything_legibly(self):
        for example in (SPARSE, ("coal-mining", *SPARSE[1:])):
            self.open_example(*example)
            for width in (390, 840):
                self.browser.visit(self.page, width)
                self.assertTrue(self.browser.evaluate("document.documentElement.scrollWidth <= innerWidth"))
                self.assertEqual(self.browser.evaluate(OUT_OF_SIGHT), [])
                self.assertEqual(self.browser.evaluate(OVERLAPPING_LABELS), [])
                self.assertGreaterEqual(self.browser.evaluate(SMALLEST_LABEL), 10)

    def test_paper_has_all_that_the_verdict_rests_on_in_a_few_sheets(self):
        self.open_example(*SPARSE)
        self.assertLessEqual(len(re.findall(rb"/Type /Page\b", self.browser.pdf())), 6)
        text = self.printed_text()
        self.assertTrue(self.summary["warnings"])
        for words in (*self.summary["warnings"], "R-hat", "divergences", "jrjc sample space.rj.json"):
            self.assertIn(words, text)
        self.assertNotIn("Model traces", text)

    def test_a_troubled_run_prints_its_worst_traces_and_gives_no_comfort(self):
        generator = random.Random(2)
        rows = []
        for chain in range(1, 5):
            for draw in range(1, 301):
                start = f"{chain},{draw},{int(draw % 3 > 0)},{'large' if draw % 3 else 'small'},parameter"
                rows.append(f"{start},stuck,{chain + generator.random()},0\n")
                if draw % 3:
                    rows.append(f"{start},common,{generator.gauss(0.1 * chain, 1)},0\n")
        (self.folder / "bad.csv").write_text(HEADER + "".join(rows))
        self.jrjc("report", "bad.csv", "--output", self.page)
        text = self.printed_text()
        self.assertRegex(text, r"(?s)Do not rely.*Traces.*stuck")
        self.assertNotIn("Few draws", text)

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

"""Runs the commands and checks the programs and links that README.md and docs/ show. JRJC names the program.

The fenced blocks of a page are taken in order, in a folder of its own that holds a copy of examples/.

    sh, starting with jrjc, cd or for    is run; a line that ends in `# exits 2` must do so
    LANGUAGE NAME.EXT                    is written to that file
    stan, starting with a block          must pass `jrjc check`, unless it is marked `stan fragment`
    bash, text and the rest              is only shown

`test_manual.py docs/cli.md` runs the blocks of that page alone.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
JRJC = Path(os.environ["JRJC"]).resolve()
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^( *)```(\w*) ?(\S*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
PROGRAM = re.compile(r"(//.*\n)*(functions|data|transformed data|parameters|model) \{")


def prose_of(page):
    return FENCE.sub("", page.read_text())


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)$", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


def links_of(page):
    links = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose_of(page)))
    return [link for link in links if "://" not in link]


def script_of(page):
    """The page's blocks as one shell script, so that a `cd` or a file lasts to the next."""
    lines = []
    for _, language, name, indented in FENCE.findall(page.read_text()):
        text = textwrap.dedent(indented)
        if language == "stan" and not name and PROGRAM.match(text):
            lines.append(f"cat > shown.stan <<'END_OF_FILE'\n{text}END_OF_FILE\njrjc check shown.stan")
        elif "." in name:
            lines.append(f"mkdir -p $(dirname {name}); cat > {name} <<'END_OF_FILE'\n{text}END_OF_FILE")
            if language == "stan":
                lines.append(f"jrjc check {name}")
        elif language == "sh" and text.startswith(("jrjc", "cd ", "for ")):
            expect = r"\1 && false || [ $? = \2 ]"
            lines.append(re.sub(r"^(.*\S) +# exits (\d+)$", expect, text, flags=re.MULTILINE))
    return "\n".join(lines)


class Manual(unittest.TestCase):
    def test_commands_and_programs_work(self):
        for page in [Path(name) for name in sys.argv[1:]] or PAGES:
            with self.subTest(page.name), tempfile.TemporaryDirectory() as folder:
                shutil.copytree(ROOT / "examples", Path(folder, "examples"))
                done = subprocess.run(
                    ["bash", "-exo", "pipefail", "-c", script_of(page)],
                    cwd=folder,
                    env=os.environ | {"PATH": f"{JRJC.parent}:{os.environ['PATH']}"},
                    capture_output=True,
                    text=True,
                    check=False,
                )
                self.assertEqual(done.returncode, 0, done.stderr[-1500:])

    def test_links_lead_somewhere(self):
        for page in [*PAGES, ROOT / "CHANGELOG.md", *ROOT.glob("examples/**/*.md")]:
            for link in links_of(page):
                path, _, anchor = link.partition("#")
                target = page.parent / path if path else page
                with self.subTest(page=str(page.relative_to(ROOT)), link=link):
                    self.assertTrue(target.exists())
                    self.assertTrue(not anchor or anchor in anchors_of(target))

    def test_readme_lists_every_page(self):
        listed = {ROOT / link for link in links_of(ROOT / "README.md")}
        self.assertEqual(set(PAGES[1:]) - listed, set())

    def test_reference_has_every_flag(self):
        def help_of(*words):
            return subprocess.check_output([JRJC, *words, "--help"], text=True)

        commands = re.findall(r"^  ([a-z-]+)  ", help_of().partition("Commands:")[2], re.MULTILINE)
        self.assertIn("sample", commands)
        flags = {flag for command in commands for flag in re.findall(r"--[a-z][a-z-]+", help_of(command))}
        self.assertEqual(flags - set(re.findall(r"--[a-z-]+", (ROOT / "docs/cli.md").read_text())), set())


if __name__ == "__main__":
    unittest.main(
        argv=sys.argv[:1], defaultTest="Manual.test_commands_and_programs_work" if sys.argv[1:] else None
    )

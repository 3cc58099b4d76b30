"""Runs README's Python example outside the checkout: from the wheel in a fresh environment, and from the last
commit through a git URL. The arguments are the wheel and the flags of a build. Use `./dev test-wheel`."""

import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WHEEL, *BUILD_FLAGS = sys.argv[1:]
EXAMPLE = re.findall(r"^```python\n(.*?)^```$", (ROOT / "README.md").read_text(), re.MULTILINE | re.DOTALL)[0]
# What every Linux has, by the manylinux policy.
SYSTEM = ("libc.", "libm.", "libz.", "libstdc++.", "libgcc_s.")


class Installed(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.prefix = self.folder / "environment"
        shutil.copytree(ROOT / "examples", self.folder / "examples")

    def install(self, *arguments):
        """pip fetches nothing, and so fails if the environment lacks a dependency."""
        subprocess.run(
            [self.prefix / "bin/python", "-m", "pip", "install", "-q", "--no-index", *arguments], check=True
        )

    def output_of(self, *words):
        """With no compiler on the PATH, and no cache."""
        bare = {"PATH": str(self.prefix / "bin")}
        return subprocess.check_output(words, cwd=self.folder, env=bare, text=True)

    def check_use(self):
        self.assertRegex(self.output_of("python", "-c", EXAMPLE), r"'poisson': 0\.\d+")
        script = "import jrjc; print(jrjc.select('y ~ x', {'x': [1, 2, 4, 5], 'y': [1, 3, 2, 5]}))"
        self.assertIn("Inclusion", self.output_of("python", "-c", script))
        command = ["jrjc", "sample", "examples/counts/poisson.stan", "--data", "examples/counts/data.json"]
        self.assertIn("Verdict", self.output_of(*command))

    def test_the_wheel_holds_its_libraries(self):
        packages = ["python={}.{}".format(*sys.version_info), "pip", "formulaic", "pandas", "tqdm"]
        subprocess.run(
            ["micromamba", "create", "-yq", "-p", self.prefix, "-c", "conda-forge", *packages], check=True
        )
        self.install(WHEEL)
        self.check_use()
        site = self.prefix / "lib/python{}.{}/site-packages".format(*sys.version_info)
        binaries = [*site.glob("jrjc/_core*.so"), *site.glob("jrjc.scripts/jrjc")]
        self.assertEqual(len(binaries), 2)
        for name, path in re.findall(
            r"(\S+) => (\S+)", subprocess.check_output(["ldd", *binaries], text=True)
        ):
            self.assertTrue(name.startswith(SYSTEM) or Path(path).is_relative_to(site), name)

    def test_a_git_url(self):
        subprocess.run([sys.executable, "-m", "venv", "--system-site-packages", self.prefix], check=True)
        self.install(*BUILD_FLAGS, f"git+file://{ROOT}")
        self.check_use()
        script = "import jrjc, numba; print(numba.njit(lambda x: x + 1)(1), jrjc.__file__)"
        self.assertIn(f"2 {self.prefix}", self.output_of("python", "-c", script))


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

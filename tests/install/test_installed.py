"""Installs the build in a scratch folder, moves the tree, and uses it as a user would."""

import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from hosts import BUILD, ROOT, check_coin, check_hosts, check_selection, run

# Uses an LLVM whose symbols are global before and after running the example.
BESIDE_LLVM = """
import ctypes, runpy, sys
llvm = ctypes.CDLL(sys.argv.pop(), ctypes.RTLD_GLOBAL)
llvm.LLVMGetFirstTarget.restype = llvm.LLVMContextCreate.restype = ctypes.c_void_p
context = ctypes.c_void_p(llvm.LLVMContextCreate())
runpy.run_path(sys.argv.pop(1))
assert llvm.LLVMGetFirstTarget() is None, "jrjc registered its target with the host's LLVM"
llvm.LLVMContextDispose(context)
"""


def python_with_numpy():
    """Debian's NumPy is for Debian's Python, which need not be the first on the PATH."""
    has_numpy = subprocess.run([sys.executable, "-c", "import numpy"], capture_output=True).returncode == 0
    return sys.executable if has_numpy else "/usr/bin/python3"


class Installed(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory(prefix="jrjc install ")
        cls.addClassCleanup(scratch.cleanup)
        cls.folder = Path(scratch.name)
        run("cmake", "--install", BUILD, "--prefix", cls.folder / "first", folder=cls.folder)
        cls.prefix = (cls.folder / "first").rename(cls.folder / "moved")
        cls.library = next(cls.prefix.rglob("libjrjc.so"))
        cls.examples = cls.prefix / "share/doc/jrjc/examples/embed"

    def check_regression(self, output):
        for name, tolerance in (("gradient", 1e-6), ("mean", 0.02)):
            found = re.search(name + r" \[(.*)\] exact \[(.*)\]", output)
            for value, exact in zip(found[1].split(), found[2].split(), strict=True):
                self.assertAlmostEqual(float(value), float(exact), delta=tolerance)

    def build_and_run(self, compiler, standard, source):
        """With the flags of pkg-config. Returns the output."""
        search = {"PKG_CONFIG_PATH": str(self.library.parent / "pkgconfig")}
        flags = shlex.split(run("pkg-config", "--cflags", "--libs", "jrjc", folder=self.folder, **search))
        run(compiler, f"-std={standard}", "-pedantic-errors", source, *flags, folder=self.folder)
        return run(self.folder / "a.out", folder=self.folder, LD_LIBRARY_PATH=str(self.library.parent))

    def test_the_program_needs_no_other(self):
        check_selection(self.prefix, self.folder)

    def test_find_package(self):
        check_hosts(self.prefix, self.folder)

    def test_pkg_config(self):
        check_coin(self.build_and_run("cc", "c99", self.examples / "host.c"))

    def test_the_code_in_the_manual(self):
        """The page's blocks in one language are one program: its `#include` lines, and `main`. A comment
        after `printf` is its output."""
        page = (ROOT / "docs/embedding.md").read_text()
        for language, compiler, standard in (("c", "cc", "c99"), ("cpp", "c++", "c++20")):
            with self.subTest(language):
                code = "".join(re.findall(rf"^```{language}\n(.*?)^```$", page, re.MULTILINE | re.DOTALL))
                head, body = re.fullmatch(r"((?:#include .*\n)+)((?s:.+))", code).groups()
                source = self.folder / f"manual.{language}"
                source.write_text(f"{head}int main(void) {{{body}}}\n")
                shown = re.findall(r"printf\(.*// (.*)", code)
                self.assertEqual(self.build_and_run(compiler, standard, source).splitlines(), shown)

    def test_python(self):
        self.check_regression(
            run(python_with_numpy(), self.examples / "host.py", self.library, folder=self.folder)
        )

    @unittest.skipIf(BUILD.name == "build-conda", "the system's LLVM brings a libstdc++ older than conda's")
    def test_beside_another_llvm(self):
        known = run("/sbin/ldconfig", "-p", folder=self.folder)
        others = {Path(path).resolve() for path in re.findall(r"=> (\S*/libLLVM\S*)", known)}
        if not others:
            self.skipTest("the system has no shared LLVM")
        for other in others:
            with self.subTest(other.name):
                command = (
                    python_with_numpy(),
                    "-c",
                    BESIDE_LLVM,
                    self.examples / "host.py",
                    self.library,
                    other,
                )
                fresh = tempfile.mkdtemp(dir=self.folder)
                self.check_regression(run(*command, folder=Path(fresh)))

    def test_headers_need_only_the_standard_library(self):
        for header in (self.prefix / "include/jrjc").iterdir():
            for name in re.findall(r"#include (\S+)", header.read_text()):
                self.assertRegex(name, r'^(<\w+(\.h)?>|"jrjc/\w+\.h")$', header.name)


if __name__ == "__main__":
    unittest.main()

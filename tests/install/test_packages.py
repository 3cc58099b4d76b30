"""Uses the .deb in the build folder, and the last commit from a git URL. Run `./dev test-packages`."""

import os
import tempfile
import unittest
from pathlib import Path

from hosts import BUILD, ROOT, check_coin, check_hosts, check_selection, run


class Packages(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)

    def test_debian_package(self):
        package = max(BUILD.glob("jrjc_*.deb"), key=lambda path: path.stat().st_mtime)
        depends = run("dpkg-deb", "--field", package, "Depends", folder=self.folder)
        self.assertIn("libstdc++", depends)
        self.assertNotRegex(depends, "llvm|clang|java|jre|-dev")
        run("dpkg-deb", "--extract", package, "root", folder=self.folder)
        check_selection(self.folder / "root/usr", self.folder)
        check_hosts(self.folder / "root/usr", self.folder)

    def test_git_url(self):
        settings = {
            "URL": ROOT.as_uri(),
            "COMMIT": run("git", "rev-parse", "HEAD", folder=ROOT).strip(),
            "CMAKE_BUILD_TYPE": "None",
            "CMAKE_C_COMPILER": "clang-19",
            "CMAKE_CXX_COMPILER": "clang++-19",
            "JRJC_WARNINGS_AS_ERRORS": "ON",
        }
        flags = [f"-D{name}={value}" for name, value in settings.items()]
        run(
            "cmake",
            "-GNinja",
            "-S",
            ROOT / "tests/install/from_git",
            "-B",
            "host",
            *flags,
            folder=self.folder,
        )
        run("cmake", "--build", "host", "-j", os.environ.get("JOBS", "2"), folder=self.folder)
        check_coin(run(self.folder / "host/cpp_host", folder=self.folder))


if __name__ == "__main__":
    unittest.main()

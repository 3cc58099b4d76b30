"""No file includes a header of a layer above its own. The arguments are the layers' folders, lowest first."""

import re
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILT = [Path(folder).resolve() for folder in sys.argv[1:]]
PUBLIC = [ROOT / "support/include", ROOT / "runtime/include"]
# The public headers of the runtime lie below all of it, and the C API and the command above.
FIRST_OF_RUNTIME = next(rank for rank, folder in enumerate(BUILT) if folder.parent.name == "runtime")
LAYERS = [
    *BUILT[:FIRST_OF_RUNTIME],
    PUBLIC[1],
    *BUILT[FIRST_OF_RUNTIME:],
    ROOT / "runtime/capi",
    ROOT / "runtime/cli",
]
INCLUDE = re.compile(r'^#include ["<](.+)[">]', re.MULTILINE)


def rank_of(file):
    return next((rank for rank, folder in enumerate(LAYERS) if file.is_relative_to(folder)), None)


def upward_includes(file, text):
    headers = (root / name for name in INCLUDE.findall(text) for root in (ROOT, *PUBLIC))
    return [header for header in headers if header.is_file() and rank_of(header) > rank_of(file)]


class Layers(unittest.TestCase):
    def test_no_include_points_up(self):
        for top in ("support", "stdlib", "compiler", "runtime"):
            for file in (file for file in (ROOT / top).rglob("*") if file.suffix in (".h", ".cpp")):
                with self.subTest(file=str(file.relative_to(ROOT))):
                    self.assertIsNotNone(rank_of(file), "the file is in no layer")
                    self.assertEqual(upward_includes(file, file.read_text()), [])

    def test_the_compiler_cannot_see_the_runtime(self):
        text = '#include "jrjc/error.h"\n#include "jrjc/sample.h"\n'
        self.assertEqual(upward_includes(ROOT / "compiler/ir/ir.h", text), [PUBLIC[1] / "jrjc/sample.h"])


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])

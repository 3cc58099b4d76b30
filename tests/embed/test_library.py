"""libjrjc as a loader and as Python see it. Usage: test_library.py PATH/TO/libjrjc.so"""

import re
import subprocess
import sys
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LIBRARY = sys.argv.pop(1)

# Python ends a daemon thread, with pthread_exit, when it next enters a callback or returns from the library.
DAEMON = """
import ctypes, sys, threading, time
from ctypes import byref, c_void_p

jrjc = ctypes.CDLL(sys.argv[1])
program, target, options, result = c_void_p(), c_void_p(), c_void_p(), c_void_p()
source = b"parameters { real x; } model { x ~ normal(0, 1); } generated quantities { print(x); }"
jrjc.jrjc_program_from_source(source, None, None, byref(program))
jrjc.jrjc_target_create(byref(target))
jrjc.jrjc_target_add_model(target, b"m", program, None, None)
jrjc.jrjc_options_create(byref(options))
for name, value in (b"samples", b"1000000"), (b"thin", b"1000"), (b"cache", b"false"):
    jrjc.jrjc_options_set(options, name, value)
called = threading.Event()
callback = ctypes.CFUNCTYPE(None, c_void_p, c_void_p)(lambda *_: called.set())
ctypes.pythonapi.Py_IncRef(ctypes.py_object(callback))
getattr(jrjc, "jrjc_options_" + sys.argv[2])(options, callback, None)
threading.Thread(target=jrjc.jrjc_sample, args=(target, None, options, byref(result)), daemon=True).start()
called.wait()


class Slow:
    def __del__(self, sleep=time.sleep):
        sleep(0.5)


sys.keeps_python_finalizing = Slow()
"""


class Library(unittest.TestCase):
    def test_python_may_exit_while_a_daemon_thread_samples(self):
        for callback in "on_draw", "on_progress", "on_print":
            with self.subTest(callback):
                command = [sys.executable, "-c", DAEMON, LIBRARY, callback]
                ended = subprocess.run(command, capture_output=True, text=True, timeout=600)
                self.assertEqual((ended.returncode, ended.stderr), (0, ""))

    def test_only_what_the_public_headers_mark_is_exported(self):
        headers = "".join(path.read_text() for path in ROOT.glob("*/include/jrjc/*.h"))
        command = ["nm", "-D", "--defined-only", "--demangle", "--format=just-symbols", LIBRARY]
        symbols = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
        c_functions = {symbol for symbol in symbols if symbol.startswith("jrjc_")}
        self.assertEqual(c_functions, set(re.findall(r"\b(jrjc_\w+)\(", headers)))

        classes = set(re.findall(r"(?:class|struct) JRJC_API (\w+)", headers))
        functions = set(re.findall(r"(?<!#define )JRJC_API [^(;{]*?(\w+)\(", headers))
        exported = set()
        for symbol in set(symbols) - c_functions:
            name = re.match(r"(?:typeinfo for |typeinfo name for |vtable for )?jrjc::([\w:]+)", symbol)
            self.assertTrue(name, symbol)
            parts = name[1].split("::")
            exported.add(parts[0] if parts[0] in classes else parts[-1])
        self.assertEqual(exported, classes | functions)


if __name__ == "__main__":
    unittest.main()

"""What a person at a terminal sees, and what a pipe gets. JRJC names the program."""

import contextlib
import os
import pty
import re
import signal
import subprocess
import unittest
from pathlib import Path

COUNTS = Path(__file__).resolve().parents[2] / "examples/counts"
SAMPLE = [os.environ["JRJC"], "sample", COUNTS / "poisson.stan", "--data", COUNTS / "data.json"]
COLOUR = re.compile(rb"\x1b\[[\d;]*m")


def on_terminal(command, stop_at=None, **environment):
    """Presses Ctrl-C once `stop_at` has been shown."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""} | environment
    shown = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment) as process:
        os.close(theirs)
        # Reading fails once the program has closed its end.
        with contextlib.suppress(OSError):
            while True:
                shown += os.read(ours, 1 << 16)
                if stop_at and stop_at in shown:
                    process.send_signal(signal.SIGINT)
                    stop_at = None
    os.close(ours)
    return process.returncode, shown


class Terminal(unittest.TestCase):
    def test_bars_show_the_time_left_and_are_erased(self):
        status, shown = on_terminal(
            [*SAMPLE, "--samples", "1000000", "--thin", "1000"], b" left\r", NO_COLOR="1"
        )
        self.assertEqual(status, 130)
        self.assertRegex(shown, rb"chain 4 +\[[# ]+\] \d+ of 1000000 draws\r\nsampling \d+%, about .* left")
        self.assertNotRegex(shown, COLOUR)
        self.assertRegex(shown.rpartition(b"\x1b[5A\x1b[J")[2], rb"^[\d,]+ draws? from")

    def test_only_a_capable_terminal_gets_colour(self):
        self.assertIn(b"\x1b[1;32mVerdict", on_terminal(SAMPLE)[1])
        self.assertNotIn(b"\x1b", on_terminal(SAMPLE, TERM="dumb")[1])
        piped = subprocess.run(SAMPLE, capture_output=True, env=os.environ | {"TERM": "xterm"}, check=True)
        self.assertIn(b"Verdict", piped.stdout)
        self.assertNotIn(b"\x1b", piped.stdout + piped.stderr)


if __name__ == "__main__":
    unittest.main()

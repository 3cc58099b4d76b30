"""Runs a command, and measures it."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Usage:
    wall_seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def run(*command: object, folder: Path | None = None, tools: Path | None = None) -> Usage:
    """`tools` goes first on the PATH. Exits if the command fails."""
    environment = os.environ | ({"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"} if tools else {})
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        words = [str(word) for word in command]
        process = subprocess.Popen(words, cwd=folder, env=environment, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode != 0:
            sys.exit(f"{' '.join(words)} failed:\n{errors.read()}")
        return Usage(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6, output.read())


def heading(*columns: str) -> None:
    """Starts a Markdown table whose columns, after the first, are numbers."""
    print()
    row(*columns)
    print("|---|" + "---:|" * (len(columns) - 1))


def row(*cells: object) -> None:
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)

"""Runs jrjc on programs and data that a test writes."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import Any


def run(files: dict[str, Any], *words: str) -> subprocess.CompletedProcess[str]:
    """`files` maps names to text, or to what is written as JSON."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in files.items():
            Path(scratch, name).write_text(content if isinstance(content, str) else json.dumps(content))
        command = [os.environ["JRJC"], *words, "--no-cache"]
        return subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)


def summary(files: dict[str, Any], *words: str) -> Any:
    done = run(files, *words, "--json", "--quiet")
    if done.returncode != 0:
        raise AssertionError(done.stdout + done.stderr)
    return json.loads(done.stdout)

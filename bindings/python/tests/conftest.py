"""Each test runs in a folder of its own, with a copy of examples/counts. JRJC names the command."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest

EXAMPLES = Path(__file__).resolve().parents[3] / "examples"


@pytest.fixture(autouse=True)
def folder(tmp_path: Path, monkeypatch: Any) -> None:
    shutil.copytree(EXAMPLES / "counts", tmp_path, dirs_exist_ok=True)
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")


@pytest.fixture
def command() -> Callable[..., Any]:
    return lambda *words: json.loads(subprocess.check_output([os.environ["JRJC"], *words, "--json"]))

"""A command with its arguments, in a form that can be pickled, and its run in this process."""

from __future__ import annotations

import json
import os
import sys
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from . import _core
from ._data import Locate, Values
from ._progress import ProgressBar
from .errors import InputError

FilePath: TypeAlias = "str | os.PathLike[str]"
Paths: TypeAlias = "FilePath | Iterable[FilePath]"
Outcome = dict[str, Any]

POLL_SECONDS = 0.05
# After Ctrl-C, a run has so long to write its draws before the interpreter goes on without it.
GRACE_SECONDS = 2.0


def paths_of(paths: Paths) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, (str, os.PathLike)) else paths)]


def _plain(value: Any) -> Any:
    return os.fspath(value) if isinstance(value, os.PathLike) else np.asarray(value).tolist()


def _text_of(value: Any) -> str:
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    return str(os.fspath(value) if isinstance(value, os.PathLike) else value)


def flags_of(options: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Keyword arguments as the library's options."""
    flags = []
    for name, value in options.items():
        if name == "vary" and isinstance(value, Mapping):
            if len(value) != 1:
                raise InputError("vary takes one variable, as in {'scale': [0.5, 1, 2]}")
            ((variable, values),) = value.items()
            value = f"{variable}={json.dumps(list(values), default=_plain)[1:-1]}"
        for each in value if name == "observed" and isinstance(value, (list, tuple)) else [value]:
            if each is not None:
                flags.append((name.replace("_", "-"), _text_of(each)))
    return flags


def options_of(flags: Iterable[tuple[str, str]]) -> _core.Options:
    options = _core.Options()
    for name, text in flags:
        options.set(name, text)
    return options


def _with_absolute_paths(manifest: Mapping[str, Any], locate: Locate) -> dict[str, Any]:
    copy: dict[str, Any] = json.loads(json.dumps({"schema": "jrjc.rj/1", **manifest}, default=_plain))

    def absolute(path: Any) -> Any:
        if isinstance(path, list):
            return [absolute(each) for each in path]
        return str(Path(locate(path)).absolute()) if isinstance(path, str) else path

    # What is of the wrong shape is left for the library to refuse.
    def objects(within: Any) -> list[dict[str, Any]]:
        members = within.values() if isinstance(within, dict) else within if isinstance(within, list) else []
        return [member for member in members if isinstance(member, dict)]

    families = objects([copy.get("family")])
    moves = [move for owner in (copy, *families) for move in objects(owner.get("transitions"))]
    for entry in (*objects(copy.get("models")), *families, *moves):
        entry.update({key: absolute(entry[key]) for key in ("script", "data", "functions") if key in entry})
    return copy


@dataclass
class Call:
    command: str
    flags: list[tuple[str, str]]
    target: list[str] | Mapping[str, Any] | None = None
    data: Values = field(default_factory=Values)
    init: Values = field(default_factory=Values)
    include_paths: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)

    def request(self, stage: str = "", locate: Locate = str) -> _core.Request:
        """`locate` says where each input is on this machine."""
        request = _core.Request()
        request.command, request.stage = self.command, stage
        request.options = options_of(self.flags)
        request.options.init = self.init.load(locate)
        request.data = self.data.load(locate)
        request.files = [Path(path) for path in self.files]
        include_paths = [locate(path) for path in self.include_paths]
        if isinstance(self.target, Mapping):
            request.target = _read_manifest(_with_absolute_paths(self.target, locate), include_paths)
        elif self.target is not None:
            paths = [_located(path, locate) for path in self.target]
            request.target = _core.Target.from_files(paths, include_paths)
        return request


def _located(path: str, locate: Locate) -> str:
    """It may be `MODEL.stan:DATA.json`."""
    stem, mark, data = path.partition(".stan:")
    return locate(stem) + mark + locate(data) if mark else locate(path)


def _read_manifest(manifest: Mapping[str, Any], include_paths: list[str]) -> _core.Target:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "manifest.json")
        path.write_text(json.dumps(manifest, indent=1))
        return _core.Target.from_files([str(path)], include_paths)


def run_here(request: _core.Request, progress: bool | None = False) -> Outcome:
    job = _core.Job(request)
    with ProgressBar(request.command, progress) as bar:
        try:
            ended = False
            while not ended:
                ended = job.wait(POLL_SECONDS)
                for line in job.take_lines():
                    bar.clear()
                    print(line, file=sys.stderr)
                bar.show(job.progress())
        except BaseException:
            job.cancel()
            job.wait(GRACE_SECONDS)
            raise
    return job.take_outcome()

"""A function for each command. Other keyword arguments are the command's flags: `target_accept=0.9` for
`--target-accept 0.9`, and `cache=False` for `--no-cache`."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any, TypeAlias

from . import _core
from ._call import Call, FilePath, Outcome, Paths, flags_of, paths_of, run_here
from ._data import Values
from ._executor import run_on
from .errors import InputError, UnreliableWarning
from .result import Result

Target: TypeAlias = "Paths | Mapping[str, Any]"


def call_of(command: str, target: Target, data: Any, options: Mapping[str, Any]) -> Call:
    flags = dict(options)
    init, include_paths = Values().add(flags.pop("init", None)), paths_of(flags.pop("include_paths", ()))
    models = target if isinstance(target, Mapping) else paths_of(target)
    return Call(command, flags_of(flags), models, Values().add(data), init, include_paths)


def run(call: Call, executor: Any = None, progress: bool | None = None) -> Outcome:
    return run_here(call.request(), progress) if executor is None else run_on(executor, call, progress)


def judged(result: Result) -> Result:
    """Warns at the line that called the caller."""
    if not result.reliable:
        verdict = result.summary["verdict"]
        warnings.warn("\n".join([verdict["message"], *verdict["problems"]]), UnreliableWarning, stacklevel=3)
    return result


def _files_of(draws: Paths | Result) -> list[str]:
    if isinstance(draws, Result) and not draws.files:
        raise InputError("these draws were not saved; give sample an output, such as output='draws.csv'")
    return paths_of(draws.files if isinstance(draws, Result) else draws)


def sample(
    target: Target, data: Any = None, *, executor: Any = None, progress: bool | None = None, **options: Any
) -> Result:
    """Samples one model, or finds which of several is probable.

    `target` is a Stan file, a list of them, or a manifest as a path or a dict. `data` is a dict, a data
    frame, a path, or a list of those. `executor` is a Dask client or one of `concurrent.futures`.
    """
    return judged(Result(run(call_of("sample", target, data, options), executor, progress)))


def evidence(
    target: Target, data: Any = None, *, executor: Any = None, progress: bool | None = None, **options: Any
) -> Result:
    """Each model's log evidence, with no draws. `vary={"scale": [1, 2]}` repeats it for each value."""
    return judged(Result(run(call_of("evidence", target, data, options), executor, progress)))


def generate(
    target: Target, data: Any = None, *, draws: Paths | Result, progress: bool | None = None, **options: Any
) -> Result:
    """Computes the generated quantities of saved draws again, each in its own model, with new data."""
    call = call_of("generate", target, data, options)
    call.files = _files_of(draws)
    return judged(Result(run(call, progress=progress)))


def validate(target: Target, data: Any = None, **options: Any) -> str:
    """Makes every check that precedes sampling, and returns the audit of the priors."""
    return str(run(call_of("validate", target, data, options))["text"])


def compare(files: Paths, *, reference: str | None = None) -> Result:
    """Joins files that `evidence` wrote."""
    return judged(Result(run(Call("compare", flags_of({"reference": reference}), files=paths_of(files)))))


def summary(draws: Paths | Result, *, reference: str | None = None) -> Result:
    """Summarises saved draws, joining the segments and chains of one run."""
    return judged(Result(run(Call("summary", flags_of({"reference": reference}), files=_files_of(draws)))))


def report(
    draws: Paths | Result, output: FilePath, *, reference: str | None = None, force: bool = False
) -> Result:
    """Plots saved draws on one HTML page, and returns their summary."""
    flags = flags_of({"report": output, "reference": reference, "force": force})
    return judged(Result(run(Call("report", flags, files=_files_of(draws)))))


def check(files: Paths, *, include_paths: Paths = ()) -> list[str]:
    """Parses and type-checks Stan files, and returns the remarks that do not stop compilation."""
    programs = (_core.Program.from_file(path, paths_of(include_paths)) for path in paths_of(files))
    return [remark for program in programs for remark in program.warnings()]

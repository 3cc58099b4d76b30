"""A formula as a subset family."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from ._data import Floats, library_of
from .commands import call_of, judged, run
from .errors import InputError
from .result import Result


def _as_pandas(table: Any) -> Any:
    import pandas

    if library_of(table) != "polars":
        return pandas.DataFrame(table)
    frame = pandas.DataFrame({column.name: column.to_list() for column in table.get_columns()})
    for name, kind in table.schema.items():
        if type(kind).__name__ == "Enum":
            frame[name] = pandas.Categorical(frame[name], categories=kind.categories.to_list())
    return frame


def _design(formula: str, table: Any) -> tuple[Any, Any]:
    import formulaic

    frame = _as_pandas(table)
    for name in frame.select_dtypes("category"):
        frame[name] = frame[name].cat.remove_unused_categories()
    try:
        matrices = formulaic.model_matrix(formula, frame, context={}, na_action="raise")
    except (formulaic.errors.FormulaicError, ValueError) as error:
        raise InputError(f"{formula}: {error}") from error
    if not hasattr(matrices, "lhs") or not hasattr(matrices.rhs, "columns"):
        raise InputError(f"{formula}: write RESPONSE ~ TERMS, with no '|'")
    return matrices.lhs, matrices.rhs


def _response(columns: Any, family: str) -> tuple[Floats, float, float]:
    """The response, and the centre and the unit of the linear predictor."""
    is_factor = bool(columns.model_spec.factor_contrasts)
    if columns.shape[1] != (2 if is_factor else 1) or (is_factor and family != "binomial"):
        raise InputError("the response must be one column of numbers, or for binomial a factor of two levels")
    y = np.asarray(columns, dtype=np.float64)[:, -1]
    if not np.isfinite(y).all() or np.ptp(y) == 0:
        raise InputError(f"the response {columns.columns[-1]} must be finite and must vary")
    if family == "gaussian":
        return y, float(y.mean()), float(y.std(ddof=1))
    return y, math.log(np.abs(y).mean()) if family == "poisson" else 0.0, 1.0


def select(
    formula: str,
    table: Any,
    family: Literal["gaussian", "binomial", "poisson"] = "gaussian",
    *,
    scale: float = 0.5,
    prior: float | Mapping[str, Any] = 0.5,
    always: str | Sequence[str] = (),
    max_size: int | None = None,
    executor: Any = None,
    progress: bool | None = None,
    **options: Any,
) -> Result:
    """Which terms of a regression matter. A factor enters whole, and an interaction only with its parts.

    An effect's prior is normal, with the standard deviation `scale` for each standard deviation of its
    column, and for `gaussian` in those of the response. `prior` is each term's probability, or a prior of a
    subset family. The other arguments are those of `sample`.
    """
    if family not in ("gaussian", "binomial", "poisson"):
        raise InputError(f"family is {family!r}, but must be 'gaussian', 'binomial' or 'poisson'")
    response, design = _design(formula, table)
    y, centre, unit = _response(response, family)
    terms = {term: found for term, found in design.model_spec.term_indices.items() if str(term) != "1"}
    if not terms or len(terms) == len(design.model_spec.term_indices):
        raise InputError(f"{formula}: it must have an intercept and at least one other term")
    names, x = list(design.columns[1:]), np.asarray(design, dtype=np.float64)[:, 1:]
    for name, column in zip(names, x.T, strict=True):
        if not np.isfinite(column).all() or np.ptp(column) == 0:
            raise InputError(f"the column {name} must be finite and must vary")

    parts = {str(term): {factor.expr for factor in term.factors} for term in terms}
    below = {name: [other for other in parts if parts[other] < own] for name, own in parts.items()}
    optional = {
        "requires": {name: others for name, others in below.items() if others},
        "always": [always] if isinstance(always, str) else list(always),
        "max_size": max_size,
    }
    description = {
        "type": "subset",
        "script": Path(__file__).with_name(f"{family}.stan"),
        # The intercept is column 0, so these count the others from 1.
        "candidates": {str(term): list(columns) for term, columns in terms.items()},
        "size": "K",
        "indices": "on",
        "per_candidate": ["standardised", "beta"],
        "prior": dict(prior) if isinstance(prior, Mapping) else {"type": "bernoulli", "probability": prior},
    } | {key: value for key, value in optional.items() if value not in (None, [], {})}
    # Rounded, so that the order of a sum cannot make R's draws differ.
    data = {"N": len(y), "P": len(names), "X": x, "y": y, "scale": scale}
    data |= {"centre": float(f"{centre:.9e}"), "unit": float(f"{unit:.9e}")}

    outcome = run(call_of("sample", {"family": description}, data, options), executor, progress)
    groups = [(term, columns) for term, columns in terms.items() if len(columns) > 1]
    key = [f"  {term}.{n}  {names[i - 1]}\n" for term, columns in groups for n, i in enumerate(columns, 1)]
    if key:
        outcome["text"] = "".join(["Columns of terms\n", *key, "\n", outcome["text"]])
    return judged(Result(outcome))

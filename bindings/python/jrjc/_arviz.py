"""A frame of draws as ArviZ's arrays."""

from __future__ import annotations

from typing import Any

import arviz
import numpy as np
import pandas

from .result import CHAIN, DRAW, LOG_JOINT, MODEL


def _axes_of(subscripts: list[str]) -> tuple[list[list[Any]], list[tuple[int, ...]]]:
    """The labels along each axis, and each element's place. Labels are positions from 1, or candidates."""
    parts = [subscript.split(",") for subscript in subscripts]
    if all(len(each) == len(parts[0]) and all(map(str.isdecimal, each)) for each in parts):
        keys: list[list[Any]] = [[int(part) for part in each] for each in parts]
        labels = [sorted(set(axis)) for axis in zip(*keys, strict=True)]
    else:
        keys, labels = [[subscript] for subscript in subscripts], [list(subscripts)]
    positions = [{label: index for index, label in enumerate(axis)} for axis in labels]
    return labels, [tuple(axis[label] for axis, label in zip(positions, key, strict=True)) for key in keys]


def to_arviz(frame: pandas.DataFrame) -> Any:
    counts = frame.groupby(CHAIN).size()
    shape = (len(counts), int(counts.min()))
    frame = frame.groupby(CHAIN).head(shape[1])

    def by_chain(column: str) -> Any:
        return np.asarray(frame[column]).reshape(shape)

    posterior = {}
    elements: dict[str, list[str]] = {}
    for column in frame.columns.drop([CHAIN, DRAW, MODEL, LOG_JOINT]):
        name, bracket, rest = column.partition("[")
        if bracket and rest.endswith("]") and name not in frame.columns:
            elements.setdefault(name, []).append(rest[:-1])
        else:
            posterior[column] = by_chain(column)
    dims, coords = {}, {}
    for name, subscripts in elements.items():
        labels, places = _axes_of(subscripts)
        dims[name] = [f"{name}_dim_{axis}" for axis in range(len(labels))]
        coords.update(dict(zip(dims[name], labels, strict=True)))
        posterior[name] = np.full((*shape, *map(len, labels)), np.nan)
        for subscript, place in zip(subscripts, places, strict=True):
            posterior[name][(..., *place)] = by_chain(f"{name}[{subscript}]")
    stats = {"lp": by_chain(LOG_JOINT), "model": by_chain(MODEL).astype(str)}
    return arviz.from_dict({"posterior": posterior, "sample_stats": stats}, dims=dims, coords=coords)

"""Python's values as data. What is not an array of numbers goes as JSON, so that the library refuses it, with
its place, only if a model reads it."""

from __future__ import annotations

import json
import numbers
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from .errors import InputError

Floats = NDArray[np.float64]
Locate = Callable[[str], str]


def library_of(value: object) -> str:
    """`pandas` or `polars` for their objects and subclasses, found without importing either."""
    names = (base.__module__.partition(".")[0] for base in type(value).__mro__)
    return next((name for name in names if name in ("pandas", "polars")), "")


def is_frame(value: object) -> bool:
    return bool(library_of(value)) and hasattr(type(value), "columns")


def _masked(values: Any, missing: Any) -> Any:
    if not missing.any():
        return values
    objects = np.array(values, dtype=object)
    objects[missing] = None
    return objects


def _column(column: Any) -> Any:
    """Categories become their positions from 1, and missing values None."""
    if library_of(column) == "polars":
        missing = column.is_null().to_numpy()
        if type(column.dtype).__name__ == "Enum":
            return _masked(column.to_physical().fill_null(0).to_numpy().astype(np.int64) + 1, missing)
        return _masked(column.to_numpy(), missing)
    if not hasattr(column, "isna"):
        return np.asarray(column)
    missing = np.asarray(column.isna())
    if column.dtype.name == "category":
        return _masked(getattr(column, "array", column).codes.astype(np.int64) + 1, missing)
    return _masked(np.asarray(column), missing)


def _unwrapped(value: Any) -> Any:
    if is_frame(value):
        columns = [_column(value[name]) for name in value.columns]
        return np.column_stack(columns) if columns else np.empty((len(value), 0))
    if library_of(value) and hasattr(value, "dtype"):
        return _column(value)
    if isinstance(value, np.ma.MaskedArray):
        return _masked(value.data, np.broadcast_to(value.mask, value.shape))
    return value


def _as_json(value: Any) -> Any:
    value = _unwrapped(value)
    if isinstance(value, (np.ndarray, np.generic)):
        value = (value.astype(str) if value.dtype.kind in "mM" else value).tolist()
    if isinstance(value, Mapping):
        return {str(key): _as_json(member) for key, member in value.items()}
    if isinstance(value, (list, tuple, range)):
        return [_as_json(element) for element in value]
    if value is None or isinstance(value, (bool, int, float, str)):
        return value
    return float(value) if isinstance(value, (numbers.Real, Decimal)) else repr(value)


@dataclass
class Values:
    """Data in a form that can be pickled."""

    files: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    arrays: list[tuple[str, Floats]] = field(default_factory=list)

    def add(self, source: Any) -> Values:
        if isinstance(source, str) and source.lstrip().startswith("{"):
            self.texts.append(source)
        elif isinstance(source, (str, os.PathLike)):
            self.files.append(os.fspath(source))
        elif isinstance(source, (list, tuple)):
            for part in source:
                self.add(part)
        elif is_frame(source) or isinstance(source, Mapping):
            for name in source.columns if is_frame(source) else source:
                self._add_variable(str(name), source[name])
        elif source is not None:
            raise InputError(
                f"data must be a dict, a data frame, a path or a list of those, not {type(source).__name__}"
            )
        return self

    def _add_variable(self, name: str, value: Any) -> None:
        value = _unwrapped(value)
        if hasattr(value, "__array__"):
            value = np.asarray(value)
            if value.dtype.kind in "biuf":
                self.arrays.append((name, np.array(value, dtype=np.float64, order="C")))
                return
        self.texts.append(json.dumps({name: _as_json(value)}))

    def load(self, locate: Locate = str) -> _core.Data:
        data = _core.Data()
        for path in self.files:
            data.add_file(locate(path))
        for text in self.texts:
            data.add_json(text)
        for name, array in self.arrays:
            data.add_array(name, array)
        return data

"""One compiled model, with the methods of BridgeStan's `StanModel`."""

from __future__ import annotations

import itertools
import math
import os
import re
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core
from ._call import FilePath, Paths, flags_of, options_of, paths_of
from ._data import Floats, Values
from .errors import InputError


class StanRNG:
    """The random numbers of generated quantities. Each use takes a new stream."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.streams = itertools.count()


def _into(out: Floats | None, values: Floats) -> Floats:
    if out is None:
        return values
    if out.size != values.size:
        raise InputError(f"out has {out.size} elements, but must have {values.size}")
    out[...] = values.reshape(out.shape)
    return out


def _require_jacobian(jacobian: bool) -> None:
    if not jacobian:
        raise InputError("second derivatives always include the Jacobian, so leave out jacobian=False")


class Model(_core.Model):
    """A Stan file compiled for this processor and bound to its data. Threads may share it.

    The options are `seed`, for transformed data, and `cache`, `optimize`, `collapse` and `threads`.
    """

    def __init__(
        self, program: FilePath, data: Any = None, *, include_paths: Paths = (), **options: Any
    ) -> None:
        checked = _core.Program.from_file(os.fspath(program), paths_of(include_paths))
        super().__init__(checked, Values().add(data).load(), options_of(flags_of(options)))
        self._name = Path(program).stem
        columns = self._columns()
        self._names = [re.sub(r"[\[,]", ".", name).replace("]", "") for name, _ in columns]
        self._kinds = np.array([kind for _, kind in columns])

    def __repr__(self) -> str:
        return f"<jrjc.Model {self._name}, with {self.param_unc_num()} unconstrained coordinates>"

    def _chosen(self, include_tp: bool, include_gq: bool) -> Any:
        return (self._kinds == 0) | (include_tp & (self._kinds == 1)) | (include_gq & (self._kinds == 2))

    def name(self) -> str:
        return self._name

    def new_rng(self, seed: int) -> StanRNG:
        return StanRNG(seed)

    def param_num(self, *, include_tp: bool = False, include_gq: bool = False) -> int:
        return int(self._chosen(include_tp, include_gq).sum())

    def param_names(self, *, include_tp: bool = False, include_gq: bool = False) -> list[str]:
        """`sigma`, `theta.2`, `L.2.1`, with the first index varying fastest."""
        return list(itertools.compress(self._names, self._chosen(include_tp, include_gq)))

    def param_unc_names(self) -> list[str]:
        """A scalar's name, or a container's with the number of each of its coordinates."""
        return [
            f"{name}.{number}" if shape else name
            for name, shape, count in self._coordinates()
            for number in range(1, count + 1)
        ]

    def param_constrain(
        self,
        theta_unc: ArrayLike,
        *,
        include_tp: bool = False,
        include_gq: bool = False,
        out: Floats | None = None,
        rng: StanRNG | None = None,
    ) -> Floats:
        if not include_gq:
            values = self._constrain(theta_unc)
        elif rng is None:
            raise InputError("generated quantities need an rng, which new_rng makes")
        else:
            values = self._generate(theta_unc, rng.seed, next(rng.streams))
        return _into(out, values[self._chosen(include_tp, include_gq)])

    def param_unconstrain_json(self, theta_json: Any, *, out: Floats | None = None) -> Floats:
        """From JSON or a dict with every parameter."""
        point = self._unconstrain_data(Values().add(theta_json).load())
        missing = [
            name for name, value in zip(self.param_unc_names(), point, strict=True) if math.isnan(value)
        ]
        if missing:
            raise InputError(f"there is no value for {missing[0].rsplit('.', 1)[0]}")
        return _into(out, np.array(point))

    def _rows(self, points: ArrayLike) -> Floats:
        rows: Floats = np.ascontiguousarray(points, dtype=np.float64)
        if rows.shape[1:] != (self.param_unc_num(),):
            raise InputError(f"points has the shape {rows.shape}, but needs {self.param_unc_num()} columns")
        return rows

    def log_densities(self, points: ArrayLike) -> Floats:
        """`log_density` of each row, with one in each vector lane where that is quicker."""
        rows = self._rows(points)
        values = np.empty(len(rows))
        self._log_densities(rows.ravel(), values, np.empty(0))
        return values

    def log_density_gradients(self, points: ArrayLike) -> tuple[Floats, Floats]:
        """`log_density_gradient` of each row, likewise."""
        rows = self._rows(points)
        values, gradients = np.empty(len(rows)), np.empty(rows.shape)
        self._log_densities(rows.ravel(), values, gradients.ravel())
        gradients[~np.isfinite(values)] = np.nan
        return values, gradients

    def log_density_hessian(
        self,
        theta_unc: ArrayLike,
        *,
        propto: bool = True,
        jacobian: bool = True,
        out_grad: Floats | None = None,
        out_hess: Floats | None = None,
    ) -> tuple[float, Floats, Floats]:
        """The log density, its gradient and its Hessian."""
        _require_jacobian(jacobian)
        value, gradient = self.log_density_gradient(theta_unc, propto=propto, out=out_grad)
        shape = (len(gradient), len(gradient))
        return value, gradient, _into(out_hess, self._hessian(theta_unc)).reshape(shape)

    def log_density_hessian_vector_product(
        self,
        theta_unc: ArrayLike,
        v: ArrayLike,
        *,
        propto: bool = True,
        jacobian: bool = True,
        out: Floats | None = None,
    ) -> tuple[float, Floats]:
        """The log density, and its Hessian times `v`."""
        _require_jacobian(jacobian)
        return self.log_density(theta_unc, propto=propto), _into(
            out, self._hessian_product(theta_unc, v, None)
        )

"""Fits a regression to NumPy arrays through the C API. Usage: python3 host.py [PATH/TO/libjrjc.so]"""

import ctypes
import sys
from ctypes import POINTER, byref, c_char_p, c_double, c_int64, c_size_t, c_void_p
from typing import Any

import numpy as np

SOURCE = b"""
data { int N; int K; matrix[N, K] X; vector[N] y; }
parameters { vector[K] beta; }
model { beta ~ normal(0, 1); y ~ normal(X * beta, 1); }
"""

jrjc = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libjrjc.so.0.1")
jrjc.jrjc_error_message.restype = c_char_p
if jrjc.jrjc_abi_version() != 1:
    sys.exit("this script is for version 1 of the ABI")


class Draw(ctypes.Structure):
    """The first fields of jrjc_draw."""

    _fields_ = (
        ("chain", c_int64),
        ("number", c_int64),
        ("model_id", c_int64),
        ("model_name", c_char_p),
        ("values", POINTER(c_double)),
        ("size", c_size_t),
    )


def call(name: str, *arguments: object) -> None:
    """Calls a function that returns an error. Every Python integer is passed as a size_t."""
    function = getattr(jrjc, "jrjc_" + name)
    function.restype = c_void_p
    if error := c_void_p(function(*(c_size_t(a) if isinstance(a, int) else a for a in arguments))):
        message = jrjc.jrjc_error_message(error).decode()
        jrjc.jrjc_error_free(error)
        raise RuntimeError(message)


def create(name: str, *arguments: object) -> c_void_p:
    handle = c_void_p()
    call(name, *arguments, byref(handle))
    return handle


random = np.random.default_rng(1)
X = random.normal(size=(50, 3))
y = X @ [1.0, -2.0, 0.5] + random.normal(size=50)

data = create("data_create")
for name, value in {"N": 50, "K": 3, "X": X, "y": y}.items():
    array = np.array(value, dtype=np.float64, order="C")
    shape = np.array(array.shape, dtype=np.int64)
    call("data_add_array", data, name.encode(), shape.ctypes, array.ndim, array.ctypes, array.size)
program = create("program_from_source", SOURCE, b"regression.stan", None)

model = create("model_compile", program, data, None)
workspace = create("workspace_create", model)
point, gradient, log_density = np.ones(3), np.empty(3), c_double()
call("log_density", workspace, point.ctypes, point.size, byref(log_density), gradient.ctypes)
print("gradient", gradient, "exact", X.T @ (y - X @ point) - point)

draws = np.empty((4, 1000, 3))


def keep(_user: object, pointer: Any) -> None:
    draw = pointer.contents
    draws[draw.chain - 1, draw.number - 1] = draw.values[: draw.size]


on_draw = ctypes.CFUNCTYPE(None, c_void_p, POINTER(Draw))(keep)
options = create("options_create")
call("options_on_draw", options, on_draw, None)
target = create("target_create")
call("target_add_model", target, b"regression", program, None, None)
result = create("sample", target, data, options)
print("mean", draws.mean(axis=(0, 1)), "exact", np.linalg.solve(X.T @ X + np.eye(3), X.T @ y))

jrjc.jrjc_result_free(result)
jrjc.jrjc_target_free(target)
jrjc.jrjc_options_free(options)
jrjc.jrjc_workspace_free(workspace)
jrjc.jrjc_model_free(model)
jrjc.jrjc_program_free(program)
jrjc.jrjc_data_free(data)

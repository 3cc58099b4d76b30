from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import jrjc

MATRIX = np.arange(6.0).reshape(2, 3)


def received(declared, data):
    """The values of `x` as the program has them, the first index varying fastest."""
    Path("m.stan").write_text(f"data {{ {declared} x; }} generated quantities {{ {declared} copy = x; }}")
    model = jrjc.Model("m.stan", data)
    return list(model.param_constrain([], include_gq=True, rng=model.new_rng(1)))


@pytest.mark.parametrize(
    "value",
    [
        MATRIX,
        np.asfortranarray(MATRIX),
        MATRIX.astype(">i2"),
        MATRIX.tolist(),
        list(MATRIX),
        np.repeat(MATRIX, 2, axis=1)[:, ::2],
        MATRIX[::-1].copy()[::-1],
        pd.DataFrame(MATRIX),
        pd.DataFrame(MATRIX).astype("Int64"),
        pl.DataFrame(MATRIX, orient="row"),
    ],
)
def test_a_matrix_in_any_form(value):
    assert received("matrix[2, 3]", {"x": value}) == [0, 3, 1, 4, 2, 5]


@pytest.mark.parametrize(
    ("declared", "value", "expected"),
    [
        ("int", np.int8(3), [3]),
        ("real", np.array(2.5), [2.5]),
        ("vector[1]", 2.5, [2.5]),
        ("array[0] int", np.array([]), []),
        ("array[3] int", range(3), [0, 1, 2]),
        ("array[2] int", np.array([True, False]), [1, 0]),
        ("array[2] int", pd.Series([True, False], dtype="boolean"), [1, 0]),
        ("array[2] int", pd.Categorical(["a", "c"], categories=["c", "b", "a"]), [3, 1]),
        ("array[2] int", pd.Series(["a", "c"], dtype="category"), [1, 2]),
        ("array[2] int", pl.Series(["a", "c"], dtype=pl.Enum(["c", "b", "a"])), [3, 1]),
        ("tuple(int, vector[2])", {1: 7, 2: np.array([1.5, 2])}, [7, 1.5, 2]),
    ],
)
def test_values(declared, value, expected):
    assert received(declared, {"x": value}) == expected


@pytest.mark.parametrize(
    "value",
    [
        [1, None],
        pd.Series([1, np.nan]),
        pd.Series([1, pd.NA], dtype="Int64"),
        pd.Categorical(["a", None]),
        pl.Series([1, None]),
        np.ma.masked_array([1, 2], [False, True]),
        ["a", "b"],
        np.array([1j, 2]),
        np.array([1, 2], dtype="datetime64[ns]"),
    ],
)
def test_what_is_missing_or_no_number_is_refused_by_name(value):
    with pytest.raises(jrjc.InputError, match=r"\bx\b"):
        received("vector[2]", {"x": value})


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_frame_gives_its_columns_and_unused_ones_may_hold_anything(frame):
    table = frame({"x": [1.5, 2.0], "label": ["a", None]})
    assert received("vector[2]", [table, {"other": object()}]) == [1.5, 2]

import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest

import jrjc


def table(rows=120):
    random = np.random.default_rng(4)
    frame = pd.DataFrame(
        {
            "age": random.normal(50, 10, rows),
            "site": random.choice(["a", "b", "c"], rows),
            "arm": random.random(rows) < 0.5,
        }
    )
    frame["y"] = 1000 + 0.08 * frame["age"] + 0.45 * frame["arm"] + random.normal(size=rows)
    frame["ill"] = np.where(random.logistic(size=rows) < 0.2 * (frame["age"] - 50), "yes", "no")
    frame["count"] = random.poisson(np.exp(1 + 0.04 * frame["age"]))
    return frame


def log_evidence(y, x):
    """The coefficients in closed form, and sigma on a grid."""
    y, x = (y - y.mean()) / y.std(ddof=1), (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)
    values, vectors = np.linalg.eigh(2.5**2 + 0.5**2 * x @ x.T)
    sigma = np.linspace(0.2, 2, 1000)
    variances = values + sigma[:, None] ** 2
    return np.logaddexp.reduce(
        -0.5 * (np.log(variances) + (y @ vectors) ** 2 / variances).sum(axis=1) - sigma
    )


def test_inclusion_equals_an_enumeration():
    frame = table()
    site = np.column_stack([frame["site"] == "b", frame["site"] == "c"]).astype(float)
    arm = frame[["arm"]].to_numpy(float)
    terms = {"age": frame[["age"]].to_numpy(), "site": site, "arm": arm, "site:arm": site * arm}
    members = [set(m) for size in range(5) for m in itertools.combinations(terms, size)]
    members = [m for m in members if "site:arm" not in m or {"site", "arm"} <= m]
    logs = np.array(
        [
            log_evidence(frame["y"].to_numpy(), np.hstack([site[:, :0], *(terms[t] for t in m)]))
            for m in members
        ]
    )
    weights = np.exp(logs - np.logaddexp.reduce(logs))

    result = jrjc.select("y ~ age + site * arm", frame)
    for term in terms:
        exact = sum(weight for weight, m in zip(weights, members, strict=True) if term in m)
        assert result.inclusion.loc[term, "probability"] == pytest.approx(exact, abs=0.04)
    assert result.parameters.loc["beta[age]", "mean"] == pytest.approx(0.08, abs=0.025)
    assert "site.2  site[T.c]" in repr(result)
    assert "site.2" in result.to_arviz().posterior["beta"].coords["beta_dim_0"]
    assert jrjc.select("y ~ age + site * arm", pl.DataFrame(frame.to_dict("list"))).summary == result.summary


@pytest.mark.parametrize(
    ("response", "family", "slope"), [("ill", "binomial", 0.2), ("count", "poisson", 0.04)]
)
def test_other_families(response, family, slope):
    result = jrjc.select(f"{response} ~ age + site", table(), family, scale=2, always="age")
    assert result.parameters.loc["beta[age]", "mean"] == pytest.approx(slope, rel=0.4)
    assert result.inclusion.loc["site", "probability"] < 0.3


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ gap", "gap"),
        ("y ~ same", "same"),
        ("y ~ absent", "absent"),
        ("y ~ 0 + age", "intercept"),
        ("site ~ age", "response"),
        ("age", "RESPONSE"),
        ("y ~ age | site", "RESPONSE"),
    ],
)
def test_refusals(formula, message):
    with pytest.raises(jrjc.InputError, match=message):
        jrjc.select(formula, table(10).assign(gap=[np.nan, *range(9)], same=1.0))

import math
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import jrjc


@pytest.fixture
def model():
    Path("m.stan").write_text("""
        parameters { real<lower=0> s; vector[2] v; }
        transformed parameters { real twice = 2 * s; }
        model { if (v[1] > 9) reject("too far"); s ~ exponential(1); v ~ normal(0, s); }
        generated quantities { real u = uniform_rng(0, 1); }""")
    return jrjc.Model("m.stan")


def test_density_and_derivatives(model):
    x = np.array([0.3, 1.0, -2.0])
    s, v = math.exp(0.3), x[1:]
    value = -s - v @ v / (2 * s * s) - 2 * 0.3 - math.log(2 * math.pi) + 0.3
    gradient = np.array([-s + v @ v / s**2 - 1, *(-v / s**2)])
    hessian = np.diag([-s - 2 * v @ v / s**2, -1 / s**2, -1 / s**2])
    hessian[0, 1:] = hessian[1:, 0] = 2 * v / s**2
    assert model.log_density(list(x)) == pytest.approx(value)
    assert model.log_density(x, jacobian=False) == pytest.approx(value - 0.3)
    out = np.empty(3)
    assert model.log_density_gradient(np.repeat(x, 2)[::2], out=out)[1] is out
    np.testing.assert_allclose(out, gradient)
    np.testing.assert_allclose(model.log_density_gradient(x, jacobian=False)[1], gradient - [1, 0, 0])
    np.testing.assert_allclose(model.log_density_hessian(x)[2], hessian)
    np.testing.assert_allclose(model.log_density_hessian_vector_product(x, [1, 2, 3])[1], hessian @ [1, 2, 3])


def test_many_points_at_once(model):
    points = np.random.default_rng(1).normal(size=(11, 3))
    points[4, 1] = 10
    values, gradients = model.log_density_gradients(points)
    assert values[4] == -math.inf
    np.testing.assert_allclose(values, [model.log_density(x) for x in points])
    np.testing.assert_allclose(gradients, [model.log_density_gradient(x)[1] for x in points])
    np.testing.assert_allclose(model.log_densities(points.tolist()), values)
    with pytest.raises(jrjc.InputError, match="3 columns"):
        model.log_densities(points.T)


def test_names_and_transforms(model):
    assert model.param_names(include_gq=True) == ["s", "v.1", "v.2", "u"]
    assert model.param_unc_names() == ["s", "v.1", "v.2"]
    assert (model.name(), model.param_num(include_tp=True), model.param_unc_num()) == ("m", 4, 3)
    np.testing.assert_allclose(model.param_constrain([0, 1, 2], include_tp=True), [1, 1, 2, 2])
    np.testing.assert_allclose(model.param_unconstrain([1, 1, 2]), [0, 1, 2])
    np.testing.assert_allclose(model.param_unconstrain_json('{"s": 1, "v": [1, 2]}'), [0, 1, 2])
    rng = model.new_rng(1)
    first, second, again = (
        model.param_constrain([0, 1, 2], include_gq=True, rng=r)[3] for r in (rng, rng, model.new_rng(1))
    )
    assert first == again != second


def test_misuse_is_an_error(model):
    x = np.zeros(3)
    for attempt in (
        lambda: model.log_density(np.zeros(2)),
        lambda: model.log_density(np.zeros((3, 1))),
        lambda: model.log_density_gradient(x, out=np.zeros(2)),
        lambda: model.log_density_gradient(x, out=np.zeros(3, dtype=np.float32)),
        lambda: model.log_density_gradient(x, out=x),
        lambda: model.param_constrain(x, include_gq=True),
        lambda: model.param_unconstrain_json({"s": 1}),
    ):
        with pytest.raises(ValueError):
            attempt()
    value, gradient = model.log_density_gradient([0, 10, 0])
    assert value == -math.inf
    assert np.isnan(gradient).all()
    assert "too far" in model.explain_rejection([0, 10, 0])


def test_threads_share_a_model(model):
    points = np.random.default_rng(1).normal(size=(2000, 3))
    with ThreadPoolExecutor(4) as pool:
        found = [gradient for _, gradient in pool.map(model.log_density_gradient, points)]
    np.testing.assert_array_equal(found, [model.log_density_gradient(point)[1] for point in points])

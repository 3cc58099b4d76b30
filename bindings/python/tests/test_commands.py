import json
import math
import os
import pickle
import re
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import jrjc

MODELS = ["poisson.stan", "negative_binomial.stan"]
ROOT = Path(__file__).resolve().parents[3]


def counts():
    return json.loads(Path("data.json").read_text())


def test_sample_equals_the_command(command):
    result = jrjc.sample(MODELS, {"N": 40, "y": np.array(counts()["y"])}, seed=3)
    assert result.summary == command(
        "sample", *MODELS, "--data", "data.json", "--seed", "3", "--output", "d.csv", "--format", "wide"
    )
    written = pd.read_csv("d.csv", comment="#", float_precision="round_trip")
    draws = result.draws()
    assert list(draws["model__"]) == list(written["model_name"])
    for name in draws.columns[4:]:
        np.testing.assert_array_equal(draws[name], written[name])
    assert len(result.draws("poisson")) == round(4000 * result.probabilities["poisson"])
    assert result.reliable
    assert pickle.loads(pickle.dumps(result)).draws().equals(draws)


def test_evidence_has_the_closed_form_and_files_join(command):
    y = counts()["y"]
    exact = 2 * math.log(0.5) + math.lgamma(2 + sum(y)) - (2 + sum(y)) * math.log(40.5)
    exact -= sum(math.lgamma(value + 1) for value in y)
    alone = jrjc.evidence("poisson.stan", "data.json", output=Path("a.json"))
    assert alone.log_evidence["poisson"] == pytest.approx(exact, abs=0.02)
    jrjc.evidence("geometric.stan", "data.json", output="b.json")
    joined = jrjc.compare(["a.json", "b.json"], reference="geometric")
    assert joined.summary == command("compare", "a.json", "b.json", "--reference", "geometric")
    assert joined.models.loc["geometric", "logBayesFactor"] == 0
    assert sum(joined.probabilities.values()) == pytest.approx(1)
    with pytest.raises(jrjc.InputError, match="no draws"):
        joined.draws()


def test_vary_has_the_closed_form():
    data = {"estimate": 0.5, "standard_error": 0.22}
    found = jrjc.evidence(
        "examples/prior-scale/effect.stan", data, vary={"prior_scale": np.array([0.3, 3])}
    ).vary
    for scale in (0.3, 3):
        variance = scale**2 + 0.22**2
        exact = -0.5 * math.log(2 * math.pi * variance) - 0.125 / variance
        assert found.loc[scale, "logEvidence"] == pytest.approx(exact, abs=0.02)


def test_a_dict_is_a_manifest(command):
    models = {
        "a": {"script": "poisson.stan", "prior_weight": 3, "data": ["data.json"]},
        "b": {"script": Path("geometric.stan"), "prior_weight": np.int64(1), "set": counts()},
    }
    assert jrjc.evidence({"models": models}).summary["prior"] == {"a": 0.75, "b": 0.25}
    with pytest.raises(jrjc.InputError, match=r"models\.a\.script.*no file"):
        jrjc.sample({"models": {"a": {"script": "absent.stan"}}})


def test_saved_draws_are_summarised_plotted_and_used_again():
    result = jrjc.sample(MODELS, "data.json", output="draws.csv", loo=True)
    assert set(result.loo.index) == {"poisson", "negative_binomial"}
    assert jrjc.summary(result).probabilities == result.probabilities
    assert jrjc.report("draws.csv", "page.html").probabilities == result.probabilities
    assert "<svg" in Path("page.html").read_text()
    assert jrjc.generate(MODELS, "data.json", draws=result).draws()["rate"].equals(result.draws()["rate"])
    assert "| poisson |" in result.to_markdown()
    assert "tabular" in result.to_latex()
    assert "normalised" in jrjc.validate(MODELS, "data.json")


def test_names_stay_text_in_a_notebook_and_a_plot():
    name = "<i>$\\x$"
    result = jrjc.sample({"models": {name: {"script": MODELS[0]}, "b": {"script": MODELS[1]}}}, "data.json")
    assert "<i>" not in result._repr_html_()
    assert "&lt;i&gt;" in result._repr_html_()
    assert "Verdict" in repr(result)
    axes = result.plot()
    axes.figure.canvas.draw()
    assert [bar.get_width() for bar in axes.patches] == sorted(result.probabilities.values())


def test_arviz_gets_arrays_in_their_shape():
    Path("m.stan").write_text("""parameters { real x; } model { x ~ std_normal(); }
        generated quantities { matrix[2, 3] m = [[1, 2, 3], [4, 5, 6]] + x; }""")
    result = jrjc.sample("m.stan")
    posterior = result.to_arviz("m").posterior
    assert posterior["m"].shape == (4, 1000, 2, 3)
    np.testing.assert_allclose((posterior["m"] - posterior["x"])[2, 7], [[1, 2, 3], [4, 5, 6]])
    assert posterior["x"].mean() == pytest.approx(result.parameters.loc["x", "mean"])
    uneven = jrjc.sample(MODELS, "data.json")
    shortest = uneven.draws("poisson").groupby("chain__").size().min()
    assert uneven.to_arviz("poisson").posterior["rate"].shape == (4, shortest)


def test_a_refusal_is_located():
    Path("bad.stan").write_text("model { x ~ normal(0, 1); }")
    for attempt in (jrjc.sample, jrjc.check, jrjc.Model):
        with pytest.raises(jrjc.InputError, match=r"^bad\.stan:1:9"):
            attempt("bad.stan")
    with pytest.raises(jrjc.InputError, match="no option 'chain'"):
        jrjc.sample(MODELS, "data.json", chain=2)


def test_a_bad_verdict_is_a_warning_at_the_caller():
    with pytest.warns(jrjc.UnreliableWarning) as caught:
        assert not jrjc.sample("poisson.stan", "data.json", samples=10).reliable
    assert caught[0].filename == __file__


def test_prints_and_progress_go_to_standard_error(capsys):
    Path("m.stan").write_text(
        'transformed data { print("hello"); } parameters { real x; } model { x ~ std_normal(); }'
    )
    jrjc.sample("m.stan", progress=True, init={"x": 0.5})
    shown = capsys.readouterr().err
    assert "hello" in shown
    assert "sample:" in shown


@pytest.mark.parametrize("function", ["sample", "evidence"])
def test_ctrl_c_leaves_the_interpreter_usable_beside_another_llvm(function):
    Path("long.stan").write_text("""transformed data { print("started"); } parameters { real x; }
        model { x ~ std_normal(); }""")
    script = f"""
import numba, jrjc
square = numba.njit(lambda x: x * x)
try:
    jrjc.{function}("long.stan", warmup=10**9)
except KeyboardInterrupt:
    print(square(3), jrjc.sample("poisson.stan", "data.json").reliable)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job would hand down an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as child:
        try:
            assert child.stderr.readline() == "started\n"
            os.kill(child.pid, signal.SIGINT)
            assert child.communicate(timeout=300)[0] == "9 True\n"
        finally:
            child.kill()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manual(page):
    blocks = re.findall(r"^```python\n(.*?)^```$", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)
    assert blocks
    subprocess.run([sys.executable, "-c", "\n".join(blocks)], check=True)

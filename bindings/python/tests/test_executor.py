import os
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas
import pytest
from distributed import Client, LocalCluster

import jrjc

MODELS = ["poisson.stan", "negative_binomial.stan", "geometric.stan"]


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with (
        LocalCluster(**settings, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster,
        Client(cluster) as connected,
    ):
        yield connected


def assert_same(remote, local):
    assert remote.summary == local.summary
    assert repr(remote) == repr(local)
    assert remote.draws().equals(local.draws())


def test_chains_on_dask_equal_local_ones(client):
    remote = jrjc.sample(
        MODELS,
        "data.json",
        seed=3,
        executor=client,
        output="remote.csv",
        report="page.html",
        reference="geometric",
    )
    assert_same(remote, jrjc.sample(MODELS, "data.json", seed=3, output="local.csv", reference="geometric"))
    assert Path("remote.csv").read_text() == Path("local.csv").read_text()
    assert "<svg" in Path("page.html").read_text()


def test_one_model_and_a_family_on_dask(client):
    assert_same(*(jrjc.sample("poisson.stan:data.json", executor=each) for each in (client, None)))
    trial = pandas.read_csv("examples/trial/trial.csv")
    assert_same(*(jrjc.select("change ~ age + site * dose", trial, executor=each) for each in (client, None)))


def test_evidences_and_vary_on_dask_equal_local_ones(client):
    space, data = "examples/prior-scale/space.rj.json", "examples/prior-scale/data.json"
    remote, local = (
        jrjc.evidence(space, data, vary={"prior_scale": [0.5, 2]}, executor=each, output=name)
        for each, name in ((client, "remote.json"), (None, "local.json"))
    )
    assert remote.summary == local.summary
    assert Path("remote.json").read_text() == Path("local.json").read_text()


class Watched(ThreadPoolExecutor):
    """Counts its tasks, and has the second one run `mishap` instead."""

    def __init__(self, mishap=None):
        super().__init__(1)
        self.tasks, self.mishap = 0, mishap

    def submit(self, *task):
        self.tasks += 1
        return super().submit(*((self.mishap,) if self.mishap and self.tasks == 2 else task))


def test_a_lost_task_alone_is_run_again(capsys):
    with Watched(lambda: 1 / 0) as pool:
        remote = jrjc.evidence(MODELS, "data.json", executor=pool)
    assert pool.tasks == 3
    assert capsys.readouterr().err.count("was lost") == 1
    assert remote.summary == jrjc.evidence(MODELS, "data.json").summary


def test_a_worker_that_dies_changes_nothing(capsys):
    class Dying(ProcessPoolExecutor):
        def submit(self, function, parcel, share):
            return super().submit(*((os._exit, 1) if share == 2 else (function, parcel, share)))

    manifest = {"models": {"a": {"script": MODELS[0]}, "b": {"script": MODELS[1]}}}
    with Dying(1, get_context("spawn"), os.chdir, ("/",)) as pool:
        remote = jrjc.sample(manifest, "data.json", executor=pool)
    assert "task 3 was lost" in capsys.readouterr().err
    assert_same(remote, jrjc.sample(manifest, "data.json"))


def test_workers_need_none_of_the_files():
    Path("parts").mkdir()
    Path("poisson.stan").rename("parts/body.stan")
    Path("whole.stan").write_text("#include body.stan\n")
    local = jrjc.sample("whole.stan", "data.json", include_paths="parts")

    class Elsewhere(ThreadPoolExecutor):
        def submit(self, *task):
            Path("parts").rename("hidden")
            future = super().submit(*task)
            future.exception()
            Path("hidden").rename("parts")
            assert future.exception() is None
            return future

    with Elsewhere(1) as pool:
        assert_same(jrjc.sample("whole.stan", "data.json", include_paths="parts", executor=pool), local)


@pytest.mark.parametrize("function", [jrjc.sample, jrjc.evidence])
def test_refusals_come_before_any_task(function):
    Path("mine.txt").write_text("precious")
    with Watched() as pool, pytest.raises(jrjc.InputError, match="--force"):
        function(MODELS, "data.json", executor=pool, output="mine.txt")
    assert (pool.tasks, Path("mine.txt").read_text()) == (0, "precious")


def test_what_cannot_be_split_runs_here(capsys):
    with Watched() as pool:
        assert len(jrjc.sample(MODELS[:2], "data.json", executor=pool, loo=True).loo) == 2
    assert pool.tasks == 0
    assert "run here" in capsys.readouterr().err

"""What a command found."""

from __future__ import annotations

import html
import json
import math
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ._call import Outcome
from .errors import InputError

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

# Stan reserves names that end in two underscores, so no quantity has one of these.
CHAIN, DRAW, MODEL, LOG_JOINT = "chain__", "draw__", "model__", "lp__"
MOST_BARS = 20


def _number(value: float | None) -> float:
    return math.nan if value is None else value


def _frame(rows: list[dict[str, Any]], index: str) -> pandas.DataFrame:
    import pandas

    if not rows:
        return pandas.DataFrame(index=pandas.Index([], name=index))
    return pandas.json_normalize(rows).set_index(index)


class Result:
    """A summary, and the draws if the command made any. It can be pickled.

    `summary` is what `--json` prints, and `files` are the files of the draws.
    """

    def __init__(self, outcome: Outcome) -> None:
        self._outcome = outcome
        self.summary: dict[str, Any] = json.loads(outcome["json"])
        self.files: list[Path] = outcome["draw_files"]

    def __repr__(self) -> str:
        return str(self._outcome["text"]).rstrip()

    def _repr_html_(self) -> str:
        verdict = html.escape(self.summary["verdict"]["message"])
        tables = [table.head(MOST_BARS) for table in (self.models, self.inclusion) if len(table) > 1]
        shown = "".join(table.to_html(float_format="{:.4g}".format, na_rep="") for table in tables)
        details = f"<details {'' if tables else 'open'}><summary>The whole summary</summary>"
        return f"<p><b>{verdict}</b></p>{shown}{details}<pre>{html.escape(repr(self))}</pre></details>"

    def _figures(self, key: str, figure: str = "estimate") -> dict[str, float]:
        return {name: _number(entry[figure]) for name, entry in self.summary.get(key, {}).items()}

    def _probabilities(self) -> dict[str, tuple[float, float]]:
        if "models" not in self.summary:
            found = self.summary["evidenceProbability"].items()
            return {name: (_number(entry["estimate"]), _number(entry["mcse"])) for name, entry in found}
        models = [*self.summary["models"], *self.summary.get("unvisitedModels", [])]
        return {model["name"]: (_number(model["probability"]), _number(model["mcse"])) for model in models}

    @property
    def reliable(self) -> bool:
        """Whether no warning casts doubt on the results."""
        return bool(self.summary["verdict"]["reliable"])

    @property
    def warnings(self) -> list[str]:
        return list(self.summary["warnings"])

    @property
    def probabilities(self) -> dict[str, float]:
        """By model: from the visits where there are draws, and otherwise from the evidences."""
        return {name: probability for name, (probability, _) in self._probabilities().items()}

    @property
    def log_evidence(self) -> dict[str, float]:
        return self._figures("logEvidence")

    @property
    def log_bayes_factor(self) -> dict[str, float]:
        """Against the `reference`, or else the model with the highest evidence."""
        return self._figures("logBayesFactor")

    @property
    def models(self) -> pandas.DataFrame:
        """Probabilities, evidences and Bayes factors, with their Monte Carlo errors."""
        found = self._probabilities()
        names = dict.fromkeys([*found, *self.log_evidence])
        columns = {
            "probability": self.probabilities,
            "mcse": {name: mcse for name, (_, mcse) in found.items()},
            "logEvidence": self.log_evidence,
            "logEvidenceMcse": self._figures("logEvidence", "mcse"),
            "logBayesFactor": self.log_bayes_factor,
            "logBayesFactorMcse": self._figures("logBayesFactor", "mcse"),
        }
        rows = [
            {"model": name} | {key: of.get(name, math.nan) for key, of in columns.items()} for name in names
        ]
        return _frame(rows, "model")

    @property
    def inclusion(self) -> pandas.DataFrame:
        return _frame(self.summary.get("inclusion", []), "candidate")

    @property
    def parameters(self) -> pandas.DataFrame:
        """Every quantity, over the draws that have it. The `averaged` columns count its absence as 0."""
        return _frame(self.summary.get("parameters", []), "name")

    @property
    def loo(self) -> pandas.DataFrame:
        """What `loo=True` found, the best model first."""
        return _frame([{"model": name} | row for name, row in self.summary.get("loo", {}).items()], "model")

    @property
    def vary(self) -> pandas.DataFrame:
        """What `vary` found, with a row for each value and model."""
        keys = ("logEvidence", "logBayesFactor", "evidenceProbability")
        rows = [
            {"value": found["value"], "model": name, "reliable": found["reliable"]}
            | {key: _number(found[key].get(name, {}).get("estimate")) for key in keys}
            for found in self.summary.get("vary", [])
            for name in found["logEvidence"]
        ]
        return _frame(rows, "value")

    def to_markdown(self) -> str:
        return str(self._outcome["markdown"])

    def to_latex(self) -> str:
        return str(self._outcome["latex"])

    def draws(self, model: str | None = None) -> pandas.DataFrame:
        """A row for each draw of `model`, or of all models, with NaN for what a draw's model lacks."""
        import pandas

        if not self._outcome["draws"]:
            raise InputError("this result holds no draws: only sample, select and generate keep them")
        blocks = [block for block in self._outcome["draws"] if model in (None, block[0])]
        if not blocks:
            visited = ", ".join(list(self.probabilities)[:MOST_BARS])
            raise InputError(f"no draw is from a model named {model!r}; the models are {visited}")
        names = dict.fromkeys([DRAW, LOG_JOINT, *(name for block in blocks for name in block[2])])
        position = {name: index for index, name in enumerate(names)}
        lengths = [len(block[3]) for block in blocks]
        values = np.full((sum(lengths), len(position)), np.nan)
        for (_, _, columns, rows), end in zip(blocks, np.cumsum(lengths), strict=True):
            values[end - len(rows) : end, [0, 1, *(position[name] for name in columns)]] = rows
        frame = pandas.DataFrame(values[:, 1:], columns=list(names)[1:])
        frame.insert(0, CHAIN, np.repeat([block[1] for block in blocks], lengths))
        frame.insert(1, DRAW, values[:, 0].astype(np.int64))
        frame.insert(2, MODEL, np.repeat([block[0] for block in blocks], lengths))
        return frame.sort_values([CHAIN, DRAW], ignore_index=True)

    def to_arviz(self, model: str | None = None) -> Any:
        """The same for ArviZ. The chains that visited `model` are cut to the length of the shortest."""
        from ._arviz import to_arviz

        return to_arviz(self.draws(model))

    def plot(self, ax: Axes | None = None) -> Axes:
        """Bars, with two MCSEs to each side: of inclusion in a subset family, and otherwise of the models."""
        from matplotlib import pyplot

        of_candidates = self.summary.get("space") == "subset"
        table = self.inclusion if of_candidates else self.models
        table = table.sort_values("probability").tail(MOST_BARS)
        axes = pyplot.subplots(layout="constrained")[1] if ax is None else ax
        places = range(len(table))
        axes.barh(places, table["probability"], xerr=2 * table["mcse"].astype(float).fillna(0))
        axes.set_yticks(places, list(table.index), parse_math=False)
        axes.set(xlim=(0, 1), xlabel="Probability of inclusion" if of_candidates else "Posterior probability")
        return axes

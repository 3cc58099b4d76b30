"""Runs jrjc's benchmarks, beside its peers where they are installed, and prints Markdown tables.

Use `./dev bench`. docs/performance.md says what each table measures.
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from pathlib import Path

import evidence
import gradients
import intervals
import modes
import sampling
import scaling
import selection
import verdicts


def absolute(text: str) -> Path:
    return Path(text).resolve()


def main() -> None:
    tables: dict[str, Callable[[Path], None]] = {
        "sampling": lambda work: sampling.table(given.jrjc, given.cmdstan, work, given.seeds),
        "selection": lambda work: selection.beside_nimble(given.jrjc, work, given.rscript),
        "evidence": lambda work: evidence.beside_bridgesampling(
            given.jrjc, given.cmdstan, given.rscript, work, given.models
        ),
        "groups": lambda work: evidence.by_groups(given.jrjc, work),
        "modes": lambda work: modes.table(given.jrjc, given.python, work),
        "wide": lambda work: selection.wide(given.jrjc, work),
        "rows": lambda work: scaling.by_rows(given.jrjc, work),
        "lanes": lambda work: scaling.in_lanes(given.jrjc, work),
        "threads": lambda work: scaling.by_threads(given.jrjc, work),
        "draws": lambda work: scaling.by_draws(given.jrjc, work),
        "intervals": lambda _: intervals.table(given.jrjc),
        "gradients": lambda work: gradients.table(
            given.jrjc, given.posteriordb, given.cmdstan, work, given.models
        ),
        "verdicts": lambda work: verdicts.table(given.jrjc, given.stanc3, given.cmdstan, work),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jrjc", type=absolute)
    parser.add_argument("tables", nargs="*", help=f"some of {', '.join(tables)}; by default all that can run")
    parser.add_argument("--cmdstan", type=absolute, default=os.environ.get("CMDSTAN"), help="its folder")
    parser.add_argument(
        "--rscript", default="Rscript", help="that of an R which has NIMBLE or bridgesampling"
    )
    parser.add_argument("--python", type=Path, help="one that has nautilus and dynesty, for modes")
    parser.add_argument("--seeds", type=int, default=5, help="for the table of sampling")
    parser.add_argument("--posteriordb", type=absolute, help="a copy of that repository, for gradients")
    parser.add_argument(
        "--models", default="*", help="a pattern for the names of models, for gradients and evidence"
    )
    parser.add_argument("--stanc3", type=absolute, help="a copy of that repository, for verdicts")
    given: argparse.Namespace = parser.parse_intermixed_args()
    if unknown := set(given.tables) - set(tables):
        parser.error(f"there is no table {', '.join(unknown)}")
    for name, corpus in ("gradients", "posteriordb"), ("verdicts", "stanc3"):
        if getattr(given, corpus) is None:
            if name in given.tables:
                parser.error(f"the table {name} needs --{corpus}, the path of a copy of that repository")
            del tables[name]
    for name in given.tables or tables:
        with tempfile.TemporaryDirectory() as work:
            tables[name](Path(work))


if __name__ == "__main__":
    main()

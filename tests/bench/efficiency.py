#!/usr/bin/env python3
"""Least effective sample size per gradient evaluation, warm-up included, of jrjc against CmdStan.

    efficiency.py build/jrjc CMDSTAN [MODEL...] [--seeds N] [--work FOLDER] [-- FLAG...]

Both run four chains of 1,000 + 1,000 iterations with their default settings; FLAGs go to jrjc. CmdStan's
stansummary measures both. CmdStan's programs and results are kept in the work folder and reused.
"""

import argparse
import csv
import json
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import geometric_mean

from simulate import MODELS, SIMULATORS, write_data

CHAINS = 4


@dataclass
class Result:
    gradients: int
    bulk: float
    tail: float
    divergences: int


def run(*command: object) -> None:
    done = subprocess.run([str(word) for word in command], check=False, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{done.stderr}")


def read_rows(path: Path) -> list[dict[str, str]]:
    return list(csv.DictReader(line for line in path.read_text().splitlines() if not line.startswith("#")))


def measure(cmdstan: Path, chains: list[Path], gradients: int) -> Result:
    table = chains[0].with_name("summary.txt")
    run(cmdstan / "bin/stansummary", "--sig_figs=6", f"--csv_filename={table}", *chains)
    parameters = [row for row in read_rows(table) if not row["name"].endswith("__")]
    return Result(
        gradients=gradients,
        bulk=min(float(row["ESS_bulk"]) for row in parameters),
        tail=min(float(row["ESS_tail"]) for row in parameters),
        divergences=sum(int(row["divergent__"]) for chain in chains for row in read_rows(chain)[-1000:]),
    )


def cmdstan_result(cmdstan: Path, work: Path, model: str, seed: int) -> Result:
    kept = work / f"{model}-{seed}.result.json"
    if kept.exists():
        return Result(**json.loads(kept.read_text()))
    program = work / model
    if not program.exists():
        shutil.copy(MODELS / f"{model}.stan", work)
        run("make", "-C", cmdstan, program)
    with tempfile.TemporaryDirectory() as scratch:
        sample = ["sample", f"num_chains={CHAINS}", "save_warmup=1", "random", f"seed={seed}"]
        run(
            program, *sample, "data", f"file={write_data(model, work)}", "output", f"file={scratch}/draws.csv"
        )
        chains = sorted(Path(scratch).glob("*.csv"))
        gradients = sum(int(row["n_leapfrog__"]) for chain in chains for row in read_rows(chain))
        result = measure(cmdstan, chains, gradients)
    kept.write_text(json.dumps(asdict(result)))
    return result


def jrjc_result(jrjc: list[str], cmdstan: Path, model: str, seed: int) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        inputs = [MODELS / f"{model}.stan", "--data", write_data(model, Path(scratch))]
        run(*jrjc, *inputs, "--chains", CHAINS, "--seed", seed, "--output", f"{scratch}/draws.csv")
        chains = sorted(Path(scratch).glob("*.csv"))
        pattern = re.compile(r"evaluations: warmup=(\d+) sampling=(\d+)")
        counts = [int(count) for chain in chains for count in pattern.findall(chain.read_text())[0]]
        return measure(cmdstan, chains, sum(counts))


def per_thousand(results: list[Result], kind: str) -> float:
    return geometric_mean(1000 * getattr(result, kind) / result.gradients for result in results)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("jrjc")
    parser.add_argument("cmdstan", type=lambda text: Path(text).resolve(), help="CmdStan's folder")
    parser.add_argument("models", nargs="*", default=list(SIMULATORS))
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--work", type=lambda text: Path(text).resolve(), default="build/cmdstan")
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments = parser.parse_args(sys.argv[1:end])
    jrjc = [arguments.jrjc, "sample", *sys.argv[end + 1 :]]
    arguments.work.mkdir(parents=True, exist_ok=True)

    print("| Model | jrjc | CmdStan | Ratio | Ratio for tail ESS | Divergences, jrjc and CmdStan |")
    print("|---|---:|---:|---:|---:|---:|")
    bulk_ratios, tail_ratios = [], []
    seeds = range(1, arguments.seeds + 1)
    for model in arguments.models:
        theirs = [cmdstan_result(arguments.cmdstan, arguments.work, model, seed) for seed in seeds]
        ours = [jrjc_result(jrjc, arguments.cmdstan, model, seed) for seed in seeds]
        bulk_ratios.append(per_thousand(ours, "bulk") / per_thousand(theirs, "bulk"))
        tail_ratios.append(per_thousand(ours, "tail") / per_thousand(theirs, "tail"))
        print(
            f"| {model} | {per_thousand(ours, 'bulk'):.1f} | {per_thousand(theirs, 'bulk'):.1f} "
            f"| {bulk_ratios[-1]:.2f} | {tail_ratios[-1]:.2f} "
            f"| {sum(r.divergences for r in ours)}, {sum(r.divergences for r in theirs)} |",
            flush=True,
        )
    print(f"| Geometric mean | | | {geometric_mean(bulk_ratios):.2f} | {geometric_mean(tail_ratios):.2f} | |")


if __name__ == "__main__":
    main()

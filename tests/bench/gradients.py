"""The time of a gradient on each model of posteriordb, beside CmdStan's at the same point."""

import json
import random
import re
import shutil
import sys
import zipfile
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from statistics import geometric_mean, median

from process import heading, row, run

# The half-widths of the cubes about the origin in which a point with a density is looked for.
RADII = (0.5, 0.5, 0.1, 0.1, 0.01, 2, 2, 2)
TOLERANCE = 1e-8
FORMS: tuple[list[str], ...] = ([], ["--no-collapse"])


@dataclass
class Evaluation:
    log_density: float
    gradient: list[float]
    gradient_ns: float

    def differs_from(self, other: "Evaluation") -> float:
        """The larger relative error, of the log density or of the gradient as a whole."""
        scale = max([1.0, *(abs(partial) for partial in other.gradient)])
        errors = [abs(a - b) / scale for a, b in zip(self.gradient, other.gradient, strict=True)]
        return max([abs(self.log_density - other.log_density) / max(1, abs(other.log_density)), *errors])


def data_of_models(database: Path) -> dict[str, str]:
    """Each model that has a Stan program, with the data of its first posterior. MNIST is left out."""
    if not (database / "posteriors").is_dir():
        sys.exit(f"There is no folder {database / 'posteriors'}, which says what data each model takes.")
    found: dict[str, str] = {}
    for path in sorted((database / "posteriors").glob("*.json")):
        posterior = json.loads(path.read_text())
        model, data = posterior["model_name"], posterior["data_name"]
        if data != "mnist" and (database / f"models/stan/{model}.stan").exists():
            found.setdefault(model, data)
    return found


def find_point(jrjc: Path, model: Path, data: Path, points: Path) -> list[float] | None:
    """Leaves it in the file `points` too."""
    dimension = int(re.findall(r"(\d+) unconstrained", run(jrjc, "compile", model, "--data", data).output)[0])
    chance = random.Random(1)
    for radius in RADII:
        point = [chance.uniform(-radius, radius) for _ in range(dimension)]
        points.write_text(json.dumps([point]))
        gradient = json.loads(run(jrjc, "log-density", model, "--data", data, "--at", points).output)[
            "gradient"
        ]
        if gradient is not None and all(isinstance(partial, int | float) for partial in gradient):
            return point
    return None


def run_cmdstan(cmdstan: Path, model: Path, data: Path, point: list[float]) -> Evaluation:
    main = model.with_name("stan_gradient.cpp")
    if not main.exists():
        shutil.copy(Path(__file__).with_name(main.name), main)
    program, coordinates = model.with_suffix(""), model.with_suffix(".point")
    settings = [f"CMDSTAN_MAIN={main}", "CXXFLAGS_OPTIM=-march=native", "PRECOMPILED_HEADERS=false"]
    run("make", "-C", cmdstan, *settings, program)
    coordinates.write_text(" ".join(map(repr, point)))
    return Evaluation(**json.loads(run(program, data, coordinates).output))


def table(jrjc: Path, posteriordb: Path, cmdstan: Path | None, work: Path, pattern: str) -> None:
    database = posteriordb / "posterior_database"
    models = {name: data for name, data in data_of_models(database).items() if fnmatch(name, pattern)}
    if not models:
        sys.exit(f"No model of {database} matches {pattern}.")
    peer_columns = ["CmdStan, ns", "Ratio", "Relative difference"] if cmdstan else []
    heading("Model", "jrjc, ns", "With `--no-collapse`", "First gradient, ms", *peer_columns)
    starts = []
    ratios: dict[str, list[float]] = {"Default": [], "`--no-collapse`": []}
    agreed = 0
    for name, data_name in models.items():
        model = Path(shutil.copy(database / f"models/stan/{name}.stan", work))
        with zipfile.ZipFile(database / f"data/data/{data_name}.json.zip") as archive:
            data = Path(archive.extract(f"{data_name}.json", work))
        point = find_point(jrjc, model, data, work / "points.json")
        if point is None:
            row(name, "no point with a density was found")
            continue
        command: list[str | Path] = [jrjc, "log-density", model, "--data", data, "--at", work / "points.json"]
        starts.append(1000 * run(*command, "--no-cache").wall_seconds)
        ours = [Evaluation(**json.loads(run(*command, "--time", *more).output)) for more in FORMS]
        cells = [name, *(f"{each.gradient_ns:,.0f}" for each in ours), f"{starts[-1]:.0f}"]
        if cmdstan:
            theirs = run_cmdstan(cmdstan, model, data, point)
            for each, found in zip(ours, ratios.values(), strict=True):
                found.append(theirs.gradient_ns / each.gradient_ns)
            difference = ours[0].differs_from(theirs)
            agreed += difference <= TOLERANCE
            cells += [f"{theirs.gradient_ns:,.0f}", f"{ratios['Default'][-1]:.1f}", f"{difference:.0e}"]
        row(*cells)
    if not starts:
        return
    if cmdstan:
        heading("CmdStan's time over jrjc's", "Geometric mean", "Median", "Least")
        for label, found in ratios.items():
            row(label, *(f"{figure:.1f}" for figure in (geometric_mean(found), median(found), min(found))))
        print(f"\n{agreed} of {len(starts)} models agree with CmdStan to {TOLERANCE:g}.")
    print(f"\nThe median time to the first gradient is {median(starts):.0f} ms.")

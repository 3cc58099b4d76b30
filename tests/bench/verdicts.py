"""Whether `jrjc check` accepts and refuses the test programs of stanc3 as their folders say."""

import subprocess
import sys
from collections import Counter
from pathlib import Path

from process import heading, row

OUTCOMES = ("As the folder says", "stanc departs too", "Different")


def judge(jrjc: Path, stanc: Path | None, program: Path, is_valid: bool, work: Path) -> str:
    """stanc is asked only where jrjc departs from the folder: some tests need flags or a newer stanc."""
    ours = subprocess.run([jrjc, "check", program], capture_output=True, check=False)
    if ours.returncode not in (0, 2):
        return "Different"
    if (ours.returncode == 0) == is_valid:
        return "As the folder says"
    if stanc:
        command = [str(stanc), f"--include-paths={program.parent}", f"--o={work / 'model.hpp'}", str(program)]
        if (subprocess.run(command, capture_output=True, check=False).returncode == 0) != is_valid:
            return "stanc departs too"
    return "Different"


def table(jrjc: Path, stanc3: Path, cmdstan: Path | None, work: Path) -> None:
    stanc = cmdstan / "bin/stanc" if cmdstan else None
    different = []
    heading("Programs", "All", *OUTCOMES)
    for label, folder in ("Valid", "good"), ("Invalid", "bad"):
        programs = sorted((stanc3 / "test/integration" / folder).rglob("*.stan"))
        if not programs:
            sys.exit(f"There are no programs in {stanc3 / 'test/integration' / folder}.")
        outcomes = {program: judge(jrjc, stanc, program, folder == "good", work) for program in programs}
        counts = Counter(outcomes.values())
        row(label, f"{len(programs):,}", *(f"{counts[outcome]:,}" for outcome in OUTCOMES))
        different += [program for program, outcome in outcomes.items() if outcome == "Different"]
    print()
    for program in different:
        print(f"Different: {program.relative_to(stanc3)}")

"""What the tests of the installed tree and of the packages share."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ["JRJC"]).resolve().parent


def run(*command: str | Path, folder: Path, **environment: str) -> str:
    """Returns the standard output. The user's cache of compiled code is left alone."""
    variables = {**os.environ, "XDG_CACHE_HOME": str(folder / "cache"), **environment}
    done = subprocess.run(command, cwd=folder, env=variables, check=False, capture_output=True, text=True)
    assert done.returncode == 0, f"{command} exits {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def check_coin(output: str) -> None:
    """The output of examples/embed/host.c or host.cpp, against the closed forms."""
    assert "log density -5.6004, gradient 5.0000\n4000 draws\n" in output, output
    found = re.search(r"P\(biased\) = (\S+) \+- (\S+)", output)
    assert found, output
    assert abs(float(found[1]) - 0.7631) < 4.5 * float(found[2]) < 0.05, output


def check_selection(prefix: Path, folder: Path) -> None:
    """Runs the installed example with no other program to be found."""
    example = prefix / "share/doc/jrjc/examples/selection"
    command = ("sample", example / "space.rj.json", "--data", example / "data.json", "--output", "draws.csv")
    run(prefix / "bin/jrjc", *command, folder=folder, PATH="")
    assert "\n4,1000," in (folder / "draws.csv").read_text()


def check_hosts(prefix: Path, folder: Path) -> None:
    """Builds the installed examples of hosts with `find_package`, and runs them."""
    source = prefix / "share/doc/jrjc/examples/embed"
    run("cmake", "-GNinja", "-S", source, "-B", "hosts", f"-DCMAKE_PREFIX_PATH={prefix}", folder=folder)
    run("cmake", "--build", "hosts", folder=folder)
    for host in ("cpp_host", "c_host"):
        check_coin(run(folder / "hosts" / host, folder=folder))

"""Runs clang-format, clang-tidy, ruff and mypy over the project, or over the given paths. Use `./dev lint`.

A file that passes clang-tidy is remembered by a digest of its text, the project headers that it includes, its
flags and the configuration. The digest holds no path of the checkout, so clones share their results.
"""

import argparse
import hashlib
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
INCLUDE = re.compile(rb'^\s*#\s*include\s*["<]([^">]+)[">]', re.MULTILINE)
INCLUDE_FOLDER = re.compile(r"(?:-I|-isystem )(\S+)")


def passes(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT, check=False).returncode == 0


def project_files(paths: list[str]) -> list[Path]:
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", *paths]
    names = subprocess.run(command, cwd=ROOT, check=True, capture_output=True, text=True).stdout.split("\0")
    return sorted({ROOT / name for name in names if (ROOT / name).is_file()})


@cache
def direct_includes(file: Path, folders: tuple[Path, ...]) -> list[Path]:
    names = [name.decode() for name in INCLUDE.findall(file.read_bytes())]
    candidates = (folder / name for name in names for folder in (file.parent, *folders))
    return [path.resolve() for path in candidates if path.is_file()]


def reachable_files(source: Path, command: str) -> set[Path]:
    """The source, and the headers of the checkout that it includes, directly or not."""
    folders = tuple(Path(name) for name in INCLUDE_FOLDER.findall(command) if Path(name).is_relative_to(ROOT))
    found, waiting = {source}, [source]
    while waiting:
        new = set(direct_includes(waiting.pop(), folders)) - found
        found |= new
        waiting += new
    return found


def fingerprint(source: Path, command: str, tool_version: bytes) -> str:
    configuration = {folder / ".clang-tidy" for folder in source.parents if folder.is_relative_to(ROOT)}
    digest = hashlib.sha256(tool_version + command.replace(str(ROOT), "").encode())
    for file in sorted(reachable_files(source, command) | configuration):
        if file.is_file():
            digest.update(hashlib.sha256(file.read_bytes().replace(bytes(ROOT), b"")).digest())
    return digest.hexdigest()


def compile_commands() -> dict[Path, str]:
    """Also brings the commands, and the generated headers that they need, up to date."""
    subprocess.run(["ninja", "--quiet", "-C", BUILD, "build.ninja"], check=True, stdout=subprocess.DEVNULL)
    targets = subprocess.check_output(["ninja", "-C", BUILD, "-t", "targets", "all"], text=True)
    prerequisites = re.findall(r"^(cmake_object_order_depends_target_\S+):", targets, re.MULTILINE)
    subprocess.run(["ninja", "--quiet", "-C", BUILD, *prerequisites], check=True, stdout=subprocess.DEVNULL)
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    return {Path(entry["file"]).resolve(): entry["command"] for entry in entries}


def clang_tidy(program: Path, files: list[Path], results: Path, jobs: int) -> bool:
    commands = compile_commands()
    version = subprocess.check_output([program, "--version"])
    stamps = {
        file: results / fingerprint(file, commands[file], version) for file in files if file in commands
    }
    stale = sorted(
        (file for file in stamps if not stamps[file].exists()), key=lambda file: -file.stat().st_size
    )
    print(f"clang-tidy: {len(stale)} to check, {len(stamps) - len(stale)} unchanged", flush=True)
    results.mkdir(parents=True, exist_ok=True)

    def check(file: Path) -> bool:
        command = [str(program), "--quiet", "-p", str(BUILD), str(file)]
        done = subprocess.run(command, check=False, capture_output=True, text=True)
        if done.returncode == 0:
            stamps[file].touch()
        else:
            print(done.stdout or done.stderr, end="", flush=True)
        return done.returncode == 0

    with ThreadPoolExecutor(jobs) as pool:
        verdicts = list(pool.map(check, stale))
    return all(verdicts)


def mypy(files: list[Path]) -> bool:
    """Scripts import their neighbours, so each folder is checked as a whole. Tests need no annotations."""
    sources = [file for file in files if not file.name.startswith("test_")]
    folders = sorted({file.parent for file in sources})
    verdicts = [passes("mypy", *(file for file in sources if file.parent == folder)) for folder in folders]
    return all(verdicts)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="*", help="files or folders, relative to the project's root")
    parser.add_argument("--format", action="store_true", help="rewrite the files in the project's format")
    parser.add_argument("--tools", type=Path, required=True, help="the folder of clang-tidy and ruff")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()

    files = project_files(arguments.paths)
    if not files:
        parser.error(f"no file of the project is in {' '.join(arguments.paths)}")
    cpp = [file for file in files if file.suffix in (".c", ".cpp", ".h")]
    python = [file for file in files if file.suffix == ".py"]

    ruff = arguments.tools / "ruff"
    verdicts: dict[str, bool] = {}
    if cpp:
        mode = ["-i"] if arguments.format else ["--dry-run", "--Werror"]
        verdicts["clang-format"] = passes("clang-format-19", *mode, *cpp)
    if python:
        verdicts["ruff format"] = passes(ruff, "format", *([] if arguments.format else ["--check"]), *python)
    if python and not arguments.format:
        verdicts["ruff"] = passes(ruff, "check", *python)
        verdicts["mypy"] = mypy(python)
    if cpp and not arguments.format:
        verdicts["clang-tidy"] = clang_tidy(
            arguments.tools / "clang-tidy", cpp, arguments.cache, arguments.jobs
        )

    if failed := [tool for tool, passed in verdicts.items() if not passed]:
        print(f"lint: failed {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())

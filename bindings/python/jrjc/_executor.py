"""The shares of a command as the tasks of an executor."""

from __future__ import annotations

import os
import sys
import tempfile
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ._call import POLL_SECONDS, Call, Outcome, run_here
from ._data import Locate
from ._progress import ProgressBar
from .errors import InputError


@dataclass
class Parcel:
    """All that a worker needs, so that it shares no file system with the caller."""

    call: Call
    share_count: int
    folder: Path
    files: dict[Path, bytes]

    def is_at_home(self) -> bool:
        try:
            return Path.cwd() == self.folder and all(
                path.read_bytes() == kept for path, kept in self.files.items()
            )
        except OSError:
            return False

    def unpack(self, root: str) -> Locate:
        """Writes the files under `root`, unless they are in place."""
        if self.is_at_home():
            return str

        def locate(path: str) -> str:
            return root + os.path.normpath(self.folder / path)

        for original, content in self.files.items():
            copy = Path(locate(str(original)))
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
        return locate


def compute_share(parcel: Parcel, share: int) -> Outcome:
    with tempfile.TemporaryDirectory() as root:
        request = parcel.call.request("share", parcel.unpack(root))
        request.share, request.share_count = share, parcel.share_count
        outcome = run_here(request)
    # The share names its files, and should do so as the caller did.
    outcome["share"] = outcome["share"].replace(f"{root}{parcel.folder}/", "").replace(root, "")
    return outcome


def _submit(executor: Any, parcel: Parcel, share: int) -> Future[Outcome]:
    future: Future[Outcome] = Future()
    try:
        future = executor.submit(compute_share, parcel, share)
    except BrokenExecutor as failure:
        future.set_exception(failure)
    return future


def _result_of(future: Future[Outcome], parcel: Parcel, share: int) -> Outcome:
    try:
        return future.result()
    except InputError:
        raise
    except Exception as failure:
        print(f"note: task {share + 1} was lost ({failure!r}), so it runs here", file=sys.stderr)
    return compute_share(parcel, share)


def run_on(executor: Any, call: Call, progress: bool | None) -> Outcome:
    plan = run_here(call.request("plan"), progress)
    if plan["share_count"] == 0:
        print("note: these options need all the chains in one process, so they run here", file=sys.stderr)
        return run_here(call.request(), progress)
    files = {path: path.read_bytes() for path in plan["inputs"]}
    # The executor decides how many tasks share a machine.
    task = replace(call, flags=[("threads", "1"), *call.flags])
    parcel = Parcel(task, plan["share_count"], Path.cwd(), files)
    if hasattr(executor, "get_executor"):
        executor = executor.get_executor(pure=False)

    waiting = {_submit(executor, parcel, share): share for share in range(parcel.share_count)}
    done: dict[int, Outcome] = {}
    try:
        with ProgressBar(call.command, progress) as bar:
            while waiting:
                for future in wait(waiting, POLL_SECONDS, FIRST_COMPLETED).done:
                    share = waiting.pop(future)
                    done[share] = _result_of(future, parcel, share)
                bar.show(len(done) / parcel.share_count)
    finally:
        for future in waiting:
            future.cancel()

    shares = [done[share] for share in range(parcel.share_count)]
    request = call.request("join")
    request.shares = [outcome["share"] for outcome in shares]
    return {**run_here(request, progress), "draws": [block for each in shares for block in each["draws"]]}

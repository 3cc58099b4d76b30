"""A bar on standard error, for work that takes long."""

from __future__ import annotations

import sys
import time
from typing import Any

DELAY_SECONDS = 1.0


class ProgressBar:
    def __init__(self, title: str, wanted: bool | None) -> None:
        """With `wanted` None, it is shown in a terminal or a notebook, after a delay."""
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        self._title = title
        self._wanted = is_watched if wanted is None else wanted
        self._start = time.monotonic() + (0 if wanted else DELAY_SECONDS)
        self._bar: Any = None

    def __enter__(self) -> ProgressBar:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()

    def clear(self) -> None:
        if self._bar is not None:
            self._bar.clear()

    def show(self, done: float | None) -> None:
        """`done` is from 0 to 1, or None if it is not known."""
        if not self._wanted or time.monotonic() < self._start:
            return
        layout = "{desc}: {elapsed}" if done is None else "{l_bar}{bar}| {elapsed}<{remaining}"
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(desc=self._title, total=1, leave=False, miniters=0, bar_format=layout)
        self._bar.bar_format = layout
        self._bar.update(min(done or 0, 1) - self._bar.n)

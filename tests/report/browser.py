"""Headless Chromium, driven through the DevTools protocol on a pair of pipes.

Run as a script, it takes a screenshot: browser.py PAGE.html IMAGE.png [WIDTH] [dark|print]
"""

import base64
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

Message = dict[str, Any]

# The browser's own traffic is switched off, and no name resolves. Its sandbox does not work for root.
FLAGS = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-extensions",
    "--disable-background-networking",
    "--disable-component-update",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--remote-debugging-pipe",
]
NO_BUS = {"DBUS_SESSION_BUS_ADDRESS": "disabled:", "DBUS_SYSTEM_BUS_ADDRESS": "disabled:"}
CONSOLE_EVENTS = {"Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown"}


@dataclass
class Visit:
    """What a page did while it loaded."""

    console: list[str]
    requests: list[str]


class Browser:
    def __init__(self, commands: IO[bytes], answers: IO[bytes]) -> None:
        self._commands, self._answers = commands, answers
        self._unread = b""
        self._events: list[Message] = []
        self._session: Message = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Log", "Runtime", "Network"):
            self.call(f"{domain}.enable")

    def _receive(self) -> Message:
        while b"\0" not in self._unread:
            if not (piece := os.read(self._answers.fileno(), 1 << 20)):
                raise RuntimeError("Chromium has ended")
            self._unread += piece
        text, _, self._unread = self._unread.partition(b"\0")
        message: Message = json.loads(text)
        return message

    def call(self, method: str, **parameters: object) -> Message:
        command = {"id": 1, "method": method, "params": parameters, **self._session}
        self._commands.write(json.dumps(command).encode() + b"\0")
        self._commands.flush()
        while "id" not in (message := self._receive()):
            self._events.append(message)
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        result: Message = message["result"]
        return result

    def evaluate(self, expression: str) -> Any:
        return self.call("Runtime.evaluate", expression=expression, returnByValue=True)["result"]["value"]

    def visit(self, page: Path, width: int = 1200) -> Visit:
        size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
        self.call("Emulation.setDeviceMetricsOverride", **size)
        self._events.clear()
        address = page.resolve().as_uri()
        self.call("Page.navigate", url=address)
        while not any(event["method"] == "Page.loadEventFired" for event in self._events):
            self._events.append(self._receive())
        self.evaluate("document.body.scrollHeight")
        sent = [event["params"] for event in self._events if event["method"] == "Network.requestWillBeSent"]
        addresses = [entry["request"]["url"] for entry in sent]
        return Visit(
            [json.dumps(event["params"]) for event in self._events if event["method"] in CONSOLE_EVENTS],
            [other for other in addresses if other != address and not other.startswith("data:")],
        )

    def pdf(self) -> bytes:
        """As it is printed on A4."""
        return base64.b64decode(self.call("Page.printToPDF", paperWidth=8.27, paperHeight=11.69)["data"])

    def screenshot(self) -> bytes:
        return base64.b64decode(self.call("Page.captureScreenshot", captureBeyondViewport=True)["data"])


@contextmanager
def chromium() -> Iterator[Browser]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Chromium reads commands from descriptor 3, and answers on 4.
        redirect = 'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1'
        command = ["sh", "-c", redirect, "sh", *FLAGS, f"--user-data-dir={profile}"]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=os.environ | NO_BUS) as process:
            assert process.stdin and process.stdout
            try:
                yield Browser(process.stdin, process.stdout)
            finally:
                process.terminate()


def main(page: str, image: str, width: str = "1200", scheme: str = "light") -> None:
    with chromium() as browser:
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        browser.call(
            "Emulation.setEmulatedMedia", media="print" if scheme == "print" else "", features=features
        )
        print(browser.visit(Path(page), int(width)))
        Path(image).write_bytes(browser.screenshot())


if __name__ == "__main__":
    main(*sys.argv[1:])

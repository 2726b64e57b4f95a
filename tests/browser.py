"""Headless Chromium, driven through ChromeDriver's WebDriver protocol."""
import base64
import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

BROWSER = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
DRIVER = shutil.which("chromedriver")
FLAGS = ["--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync"] + ["--no-sandbox"] * (os.geteuid() == 0)
TAB, ENTER, ESCAPE, RIGHT, DOWN = "\ue004", "\ue007", "\ue00c", "\ue014", "\ue015"
PATIENCE = 30

# The lowest contrast between any visible text and what lies behind it, and the smallest text in pixels.
LEGIBILITY = """
const light = (color) => color.match(/[\\d.]+/g).slice(0, 3).map((part) => ((part / 255 + .055) / 1.055) ** 2.4)
    .reduce((sum, part, i) => sum + part * [.2126, .7152, .0722][i], .05);
const behind = (node) => { const color = getComputedStyle(node).backgroundColor;
    return color.startsWith("rgba") ? behind(node.parentElement) : color; };
const texts = [...document.querySelectorAll("body *")].filter((node) => node.getClientRects().length && node.checkVisibility()
    && [...node.childNodes].some((child) => child.nodeType == 3 && child.data.trim()));
const contrast = (node) => { const style = getComputedStyle(node);
    const ratio = light(node instanceof SVGElement ? style.fill : style.color) / light(behind(node));
    return Math.max(ratio, 1 / ratio); };
const size = (node) => parseFloat(getComputedStyle(node).fontSize) * (node.ownerSVGElement?.getScreenCTM().a ?? 1);
return [Math.min(...texts.map(contrast)), Math.min(...texts.map(size))];
"""


class Browser:
    def __init__(self, port: str, folder: Path) -> None:
        self.folder = folder
        self.address = f"http://127.0.0.1:{port}/session"
        options = {"binary": BROWSER, "args": [*FLAGS, f"--user-data-dir={folder}/profile"]}
        wanted = {"goog:chromeOptions": options, "goog:loggingPrefs": {"browser": "SEVERE"}}
        self.address += "/" + self.send("", capabilities={"alwaysMatch": wanted})["sessionId"]
        self.devtools("Browser.setDownloadBehavior", behavior="allow", downloadPath=str(folder / "downloads"))

    def send(self, path: str, method: str = "POST", **body: object) -> Any:
        request = urllib.request.Request(self.address + path, json.dumps(body).encode(), method=method)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=120) as reply:
                return json.load(reply)["value"]
        except urllib.error.HTTPError as error:
            raise AssertionError(json.load(error)["value"]["message"]) from None

    def devtools(self, command: str, **params: object) -> Any:
        return self.send("/goog/cdp/execute", cmd=command, params=params)

    def emulate(self, width: int, height: int = 800, dark: bool = False, scale: float = 1) -> None:
        self.devtools("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=scale, mobile=width < 500)
        self.devtools("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": "dark" if dark else "light"}])

    def open(self, path: Path, fragment: str = "") -> None:
        self.send("/url", url=path.resolve().as_uri() + fragment)

    def evaluate(self, script: str, *arguments: object) -> Any:
        return self.send("/execute/sync", script=script, args=arguments)

    def until(self, holds: Callable[[], Any], what: str = "") -> Any:
        deadline = time.monotonic() + PATIENCE
        while not (value := holds()):
            if time.monotonic() > deadline:
                raise AssertionError(f"it never came: {what}\n{self.shown('body')[:2000]}")
            time.sleep(0.02)
        return value

    def wait(self, script: str, *arguments: object) -> Any:
        return self.until(lambda: self.evaluate(script, *arguments), f"{script} {arguments}")

    def element(self, selector: str) -> str:
        found = self.wait("return document.querySelector(arguments[0])", selector)
        return f"/element/{next(iter(found.values()))}"

    def click(self, selector: str) -> None:
        self.send(self.element(selector) + "/click")

    def press(self, keys: str) -> None:
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.send("/actions", actions=[{"type": "key", "id": "keyboard", "actions": actions}])

    def shown(self, selector: str, index: int = 0) -> str:
        return str(self.evaluate("return document.querySelectorAll(arguments[0])[arguments[1]].innerText", selector, index))

    def printed(self) -> bytes:
        return base64.b64decode(self.send("/print"))

    def errors(self) -> list[str]:
        """What the console has reported since the last call."""
        return [entry["message"] for entry in self.send("/se/log", type="browser")]


@contextlib.contextmanager
def start() -> Iterator[Browser]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, \
            subprocess.Popen([str(DRIVER), "--port=0"], stdout=subprocess.PIPE, encoding="utf-8") as driver:
        try:
            ports = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout or [])
            browser = Browser(next(filter(None, ports))[1], Path(folder))
            try:
                yield browser
            finally:
                browser.send("", "DELETE")
        finally:
            driver.terminate()

"""The page in a browser, as the tests use it."""
import contextlib
import os
import subprocess
import unittest
import urllib.parse
from pathlib import Path

import browser

ROOFCALC = Path(os.environ["ROOFCALC"])
PAGE = ROOFCALC.with_suffix(".html")
SELECT_ALL = "\ue009a\ue000"


def native(*words, folder=None):
    """With no PATH, so that it has no outside tools, as the page has none."""
    return subprocess.run([ROOFCALC, *map(str, words)], capture_output=True, encoding="utf-8", env={"PATH": "/absent"}, cwd=folder)


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        stack = contextlib.ExitStack()
        cls.addClassCleanup(stack.close)
        cls.browser = stack.enter_context(browser.start())
        cls.evaluate, cls.shown, cls.folder = cls.browser.evaluate, cls.browser.shown, cls.browser.folder

    def setUp(self):
        self.browser.emulate(1280)
        self.evaluate("if (location.protocol == 'file:') localStorage.clear(), sessionStorage.clear()")
        self.browser.send("/url", url="about:blank")

    def tearDown(self):
        self.assertEqual(self.browser.errors(), [])

    def settle(self):
        self.evaluate("return new Promise((done) => setTimeout(done))")
        self.browser.wait("return document.querySelector('h1') && !document.querySelector('[aria-busy], .reading')")

    def go(self, line):
        self.browser.open(PAGE, "#" + urllib.parse.quote(line))
        self.settle()

    def click(self, selector, text=""):
        found = self.browser.wait("return [...document.querySelectorAll(arguments[0])].find((each) => each.textContent.includes(arguments[1]))", selector, text)
        self.browser.send(f"/element/{next(iter(found.values()))}/click")
        self.settle()

    def type(self, selector, keys):
        self.browser.send(self.browser.element(selector) + "/value", text=keys)
        self.settle()

    def retype(self, key, text):
        self.type(f"#field-{key}", SELECT_ALL + text)

    def choose(self, *paths):
        self.go("open")
        self.type("#chosen", "\n".join(str(Path(path).resolve()) for path in paths))

    def headline(self):
        return self.shown(".headline")

    def command(self):
        return self.shown(".keep code")

    def download(self, label):
        """What a button offers, caught on its way: Chromium drops downloads that come too fast."""
        return self.evaluate("""return new Promise((done) => {
            const make = URL.createObjectURL;
            URL.createObjectURL = (blob) => {
                URL.createObjectURL = make;
                HTMLAnchorElement.prototype.click = () => delete HTMLAnchorElement.prototype.click;
                blob.arrayBuffer().then((bytes) => done([...new Uint8Array(bytes)].map((byte) => String.fromCharCode(byte)).join("")));
                return "";
            };
            [...document.querySelectorAll(".keep button")].find((each) => each.textContent == arguments[0]).click();
        })""", label).encode("latin-1")

"""A real browser, and real `replan view` processes. REPLAN_BROWSER=firefox-esr takes that for Chromium."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = int(os.environ.get("REPLAN_PATIENCE_MS", "90000"))
BROWSER = os.environ.get("REPLAN_BROWSER", "chromium")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# Starting a renderer for each tab would cost more than most tests do.
_ONE_RENDERER = ["--renderer-process-limit=1", "--disable-site-isolation-trials"]
# Only WebGL goes through the software graphics card, which would paint a page many times slower.
_SOFTWARE_WEBGL = ["--use-angle=swiftshader-webgl", "--enable-unsafe-swiftshader"]
_NO_WEBGL = """
const getContext = HTMLCanvasElement.prototype.getContext;
HTMLCanvasElement.prototype.getContext = function (kind, ...rest) {
  return kind.startsWith("webgl") ? null : getContext.call(this, kind, ...rest);
};
"""


def chromium_only(needs):
    return pytest.mark.skipif(BROWSER != "chromium", reason=f"Driven headless, Firefox has no {needs}.")


@contextmanager
def viewing(*args, env=None, port=0):
    """The URL of a `replan view` process, ending in a slash."""
    command = [sys.executable, "-m", "replan", "view", *map(str, args), "--port", str(port)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, text=True, env=os.environ | (env or {})
    ) as process:
        try:
            line = process.stdout.readline()
            assert "http://" in line, "replan view did not start"
            yield line.split()[-1]
        finally:
            process.terminate()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=_QUIET + _ONE_RENDERER + _SOFTWARE_WEBGL
        )


@contextmanager
def firefox():
    """An ordinary build, driven over WebDriver BiDi. web/README.md says which Playwright can do that."""
    with sync_playwright() as playwright:
        yield playwright.firefox.launch(channel="moz-firefox", executable_path=shutil.which(BROWSER))


def _context(browser, *, webgl=False, **options):
    expect.set_options(timeout=PATIENCE_MS)
    context = browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
    context.set_default_timeout(PATIENCE_MS)
    if not webgl:
        context.add_init_script(_NO_WEBGL)
    return context


@contextmanager
def _tab(context):
    """A page that fails on a console error or a request to another host. They collect in `page.faults`."""
    with context.new_page() as page:
        faults = page.faults = []
        page.on("pageerror", lambda error: faults.append(f"uncaught: {error}"))
        page.on(
            "console", lambda said: said.type == "error" and faults.append(f"{said.text} {said.location}")
        )
        page.on("request", lambda asked: _outside(asked.url) and faults.append(f"outside: {asked.url}"))
        page.on("websocket", lambda asked: _outside(asked.url) and faults.append(f"outside: {asked.url}"))
        yield page
        assert not faults, faults


@contextmanager
def open_page(browser, **options):
    """A page in a context of its own: another visitor's, or one with `webgl` or other options."""
    with _context(browser, **options) as context, _tab(context) as page:
        yield page


def _outside(url):
    return urlsplit(url).hostname not in (None, "127.0.0.1", "localhost")


@pytest.fixture(scope="module")
def browser():
    # Not for the whole session: while Playwright runs, no other test could start an event loop.
    if not shutil.which(BROWSER):
        (pytest.fail if os.environ.get("REPLAN_NO_SKIPS") else pytest.skip)(f"{BROWSER} is not on the PATH.")
    with chromium() if BROWSER == "chromium" else firefox() as browser:
        _context(browser).new_page()  # it keeps the renderer alive between the tests' tabs
        yield browser


@pytest.fixture
def page(browser):
    """A new tab, and so a new visit. It has no WebGL, which is slow in software."""
    with _tab(browser.contexts[0]) as page:
        yield page


@pytest.fixture
def page_3d(browser):
    with open_page(browser, webgl=True) as page:
        yield page


@pytest.fixture(scope="session")
def view():
    with viewing() as url:
        yield url

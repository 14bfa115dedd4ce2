"""Starts the dashboard on loopback and drives it in Chromium, for the browser tests and the benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import expect, sync_playwright

PAGES = [
    "Data",
    "Model fit",
    "Flagged persons",
    "Plan and sources",
    "Impact",
    "Report",
    "Landscape",
    "Heatmaps",
    "Information",
    "Classical indices",
    "Person reliability",
    "Lab",
    "Simulation study",
]
CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
PATIENCE = 180_000
expect.set_options(timeout=30_000)


class Server:
    def __init__(self, home, *arguments, command=(sys.executable, "-m", "personfit")):
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.home, self.url = Path(home), f"http://127.0.0.1:{self.port}"
        self.command = [*command, *map(str, arguments), "--no-browser", "--port", str(self.port)]

    def __enter__(self):
        self.home.mkdir(parents=True, exist_ok=True)
        environment = os.environ | {"PERSONFIT_HOME": str(self.home / "kept")}
        with (self.home / "server.log").open("a") as log:
            self.process = subprocess.Popen(self.command, cwd=self.home, env=environment, stdout=log, stderr=log)
        for _ in range(300):
            try:
                build_opener(ProxyHandler({})).open(f"{self.url}/_stcore/health", timeout=5).close()
                return self
            except OSError:
                time.sleep(0.1)
        self.process.kill()
        raise RuntimeError((self.home / "server.log").read_text())

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-background-networking", "--disable-component-update"]
        )
        yield browser
        browser.close()


class Visitor:
    """One browser profile at a projector's size. Each act waits until the page has settled."""

    def __init__(self, browser, url, scheme="light", height=720):
        self.context = browser.new_context(viewport={"width": 1280, "height": height}, color_scheme=scheme)
        self.page, self.requests = self.context.new_page(), []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.main = self.page.get_by_test_id("stMain")
        self.visit(url)

    def visit(self, url):
        self.page.goto(url)
        self.main.locator("h2").first.wait_for(timeout=PATIENCE)
        self.settle()

    def settle(self, quiet=0.35):
        """Until the script has been still for a moment, and everything is drawn. A traceback fails the test."""
        self.page.wait_for_function(
            """quiet => {
                const busy = document.querySelector(
                    '[data-test-script-state=running], [data-test-script-state=rerunRequested],' +
                    '[data-testid=stSkeleton]');
                if (busy || !window.stillSince) window.stillSince = performance.now();
                const done = performance.now() - window.stillSince > quiet;
                if (done) window.stillSince = 0;
                return done;
            }""",
            arg=1000 * quiet,
            timeout=PATIENCE,
            polling=20,
        )
        assert not self.page.get_by_test_id("stException").all_inner_texts()

    def open(self, title):
        self.page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
        expect(self.main.locator("h2").first).to_have_text(title)
        self.settle()

    def click(self, text):
        self.page.locator("button:visible, label:visible").get_by_text(text, exact=True).first.click()
        self.settle()

    def upload(self, path, position=0):
        with self.page.expect_response(lambda response: "upload_file" in response.url, timeout=PATIENCE):
            self.page.locator("input[type=file]").nth(position).set_input_files(path)
        self.settle(0.8)

    def select(self, label, option):
        box = self.page.get_by_role("combobox", name=label).first
        offered = self.page.get_by_role("option", name=option).first
        for _ in range(3):  # a page that is still being drawn closes the list
            box.click()
            box.fill(option[:30])
            with suppress(PlaywrightTimeout):
                offered.wait_for(timeout=3000)
                break
        offered.click()
        self.settle()

    def type(self, label, text):
        self.page.get_by_label(label, exact=True).first.fill(text)
        self.page.keyboard.press("Enter")
        self.settle()

    def slide(self, position, key):
        self.main.get_by_role("slider").nth(position).press(key)
        self.settle(0.6)

    def download(self, text, folder):
        with self.page.expect_download(timeout=PATIENCE) as started:
            self.page.get_by_test_id("stDownloadButton").get_by_text(text, exact=True).first.click()
        path = Path(folder) / started.value.suggested_filename
        started.value.save_as(path)
        return path

    def views(self):
        """The names in the page's first row of views."""
        return self.main.get_by_role("radiogroup", name="View").first.locator("button").all_inner_texts()

    @property
    def text(self):
        return self.main.inner_text()

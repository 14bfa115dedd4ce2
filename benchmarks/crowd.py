"""Twenty browsers at once on one local server, each with its own file: python benchmarks/crowd.py

Fails unless each sees its own verdicts. Prints the server's memory over two rounds, and for one large file. Linux only.
"""

import tempfile
import time
from pathlib import Path

from playwright.sync_api import expect

import personfit as pf
from features import PATIENCE, Server, Visitor, chromium, memory_of
from personfit.dashboard.memory import DELAY
from personfit.reporting.sentences import headline
from personfit.results.outcome import Outcome

BROWSERS, ROUNDS = 20, 2


def warmed_up(visitor):
    """With the libraries loaded, and no file open."""
    for button in ("Staff survey", "See the verdicts"):
        visitor.click(button)
    visitor.open("Data")
    visitor.click("Close the file")
    time.sleep(2 * DELAY)
    return visitor


def crowd():
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, chromium() as browser:
        paths, expected = [Path(folder, f"survey_{n}.csv") for n in range(BROWSERS)], []
        for n, path in enumerate(paths):
            pf.simulate(1500 + 10 * n, scales=4, reverse=2, careless=0.02 + n / 100, seed=n).table.to_csv(
                path, index=False
            )
            result = pf.screen(pf.read(path))
            expected.append(headline(Outcome(result, result.zone)))
        visitors = [Visitor(browser, server.url) for _ in paths]
        warmed_up(visitors[0])
        print(f"Empty: {memory_of(server, 'VmRSS'):.0f} MB")
        for turn in range(1, ROUNDS + 1):
            for visitor, path in zip(visitors, paths):
                visitor.page.locator("input[type=file]").set_input_files(path)
            for visitor in visitors:
                visitor.page.get_by_text("See the verdicts").click(timeout=PATIENCE)
            for visitor, sentence in zip(visitors, expected):
                expect(visitor.main).to_contain_text(sentence, timeout=PATIENCE)
            full = memory_of(server, "VmRSS")
            for visitor in visitors:
                visitor.open("Data")
                visitor.click("Close the file")
            time.sleep(2 * DELAY)
            print(f"Round {turn}: all {BROWSERS} right; {full:.0f} MB open, {memory_of(server, 'VmRSS'):.0f} MB closed")


def one_large_file(server, visitor, path):
    pf.simulate(66_000, scales=10, items=7, reverse=2, careless=0.05).table.to_csv(path, index=False)
    before = memory_of(server, "VmRSS")
    visitor.upload(path)
    visitor.page.get_by_text("See the verdicts").click(timeout=PATIENCE)
    visitor.page.get_by_test_id("stMetricValue").first.wait_for(timeout=PATIENCE)
    full = memory_of(server, "VmRSS")
    visitor.open("Data")
    visitor.click("Close the file")
    time.sleep(2 * DELAY)
    return f"66,000 x 70: {before:.0f} MB before, {full:.0f} MB open, {memory_of(server, 'VmRSS'):.0f} MB closed"


if __name__ == "__main__":
    crowd()
    with tempfile.TemporaryDirectory() as name, Server(name) as own, chromium() as browser:
        print(one_large_file(own, warmed_up(Visitor(browser, own.url)), Path(name, "large.csv")))

"""Takes the manual's screenshots: python docs/pictures.py"""

import sys
import tempfile
from pathlib import Path

DOCS = Path(__file__).parent
sys.path.append(str(DOCS.parent / "tests"))
from driver import Server, Visitor, chromium  # noqa: E402

with tempfile.TemporaryDirectory() as folder, Server(folder) as server, chromium() as browser:
    visitor = Visitor(browser, server.url)

    def picture(name):
        visitor.page.mouse.move(1279, 719)
        visitor.settle(1)
        visitor.page.screenshot(path=DOCS / "images" / f"{name}.png")

    picture("opening")
    visitor.click("Staff survey")
    picture("data")
    visitor.open("Flagged persons")
    picture("flagged")
    visitor.click("Review queue")
    while "framed" not in visitor.text:  # the first card with a lapse
        visitor.click("Next")
    picture("card")
    visitor.open("Impact")
    picture("impact")
    visitor.open("Lab")
    visitor.select("Lesson", "Calibration bias")
    picture("lab")

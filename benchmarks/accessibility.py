"""axe-core on every page, light and dark, empty and full: python benchmarks/accessibility.py AXE_JS

AXE_JS is axe.min.js from the npm package axe-core. Prints the serious and critical findings.
"""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from features import PAGES, Server, Visitor, chromium

RUN = """async () => (await axe.run()).violations.filter(v => ['serious', 'critical'].includes(v.impact)).flatMap(v =>
    v.nodes.map(n => [v.id, document.querySelector(n.target[0])?.closest('[data-testid]')?.dataset.testid]))"""


def main(axe):
    findings = defaultdict(set)
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server, chromium() as browser:
        for scheme in ("light", "dark"):
            visitor = Visitor(browser, server.url, scheme)
            visitor.page.evaluate(Path(axe).read_text("utf-8"))

            def check(place, page=visitor.page, scheme=scheme):
                page.mouse.move(0, 0)
                for rule, element in page.evaluate(RUN):
                    findings[rule, element].add(f"{place} ({scheme})")

            check("no data")
            visitor.click("Staff survey")
            for title in PAGES:
                visitor.open(title)
                check(title)
                if title == "Flagged persons":
                    visitor.click("Review queue")
                    check("person card")
    for (rule, element), places in sorted(findings.items(), key=str):
        print(f"{rule} in {element}: {len(places)} places, such as {min(places)}")
    print(f"{len(findings)} kinds of serious finding")


if __name__ == "__main__":
    main(sys.argv[1])

"""Every feature through the library, the command line and the browser: python benchmarks/features.py

Prints seconds, and each interface's peak memory. The browser part needs Chromium, and Linux for its memory.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd

import personfit as pf
from personfit import exports
from personfit.diagnostics import comparison, landscape, pairs
from personfit.reporting.render import render_report
from personfit.results.impact import Impact
from personfit.results.outcome import Outcome
from personfit.screening import power
from personfit.screening.person import Person
from personfit.screening.warm_up import warm_up
from personfit.storage.document import Document
from personfit.storage.project import open_project, project_bytes
from timing import HERE, personfit, process, seconds

sys.path.append(str(HERE.parent / "tests"))
from driver import PAGES, PATIENCE, Server, Visitor, chromium

SIZES = {"300x10": (300, 1, 10), "4000x90": (4000, 9, 10), "66000x70": (66_000, 10, 7), "660000x70": (660_000, 10, 7)}
CARELESS = {"random": 0.03, "straight line": 0.02, "midpoint": 0.02}
MOST_EXCEL_ROWS = 100_000
# From the key press or click until the script has ended and the next frame is painted.
WATCH = """() => { window.took = new Promise(done => {
    let began, ran = false;
    for (const kind of ['keydown', 'pointerdown']) addEventListener(kind, () => began ??= performance.now(), true);
    new MutationObserver((_, observer) => {
        const busy = document.querySelector('[data-test-script-state]').dataset.testScriptState != 'notRunning';
        if (ran && !busy) {
            observer.disconnect();
            requestAnimationFrame(() => setTimeout(() => done((performance.now() - began) / 1000)));
        }
        ran ||= busy;
    }).observe(document.body, {attributes: true, subtree: true, attributeFilter: ['data-test-script-state']});
})}"""


def in_library(path):
    times = {}

    def timed(name, work):
        times[name], result = seconds(work, 1e-9)
        return result

    warm_up()
    survey = timed("read and propose", lambda: pf.read(path))
    result = timed("screen", lambda: pf.screen(survey))
    timed("person table, prevalence, lapses", lambda: (result.persons, result.prevalence))
    fit = next(iter(timed("paper's model, all scales", lambda: result.scales).values()))
    timed(
        "errors and interval, one scale",
        lambda: (comparison.parameter_table(comparison.models_of(fit)), fit.mixture.prevalence_interval),
    )
    timed(
        "heatmaps and surface, one scale",
        lambda: (pairs.all_pairs(fit, pairs.paper_models(fit)), landscape.surface(fit)),
    )
    timed("bootstrap of 2 x 10, one scale", lambda: landscape.bootstrap(fit, 10))
    timed("can the survey tell", lambda: power.survey_power(result))
    timed("classical indices", lambda: (result.indices.values, result.indices.table))
    timed("Bell's measures, one scale", lambda: result.reliability(fit.scale.name).persons)
    timed("person card", lambda: (Person(result, 0).answers, Person(result, 0).hinges))
    outcome = Outcome(result, result.zone)
    timed("impact", lambda: Impact(outcome).headline())
    timed("report", lambda: render_report(outcome))
    for name, export in exports.FORMATS.items():
        if name != "xlsx" or len(survey) <= MOST_EXCEL_ROWS:
            timed(f"cleaned data, {name}", lambda export=export: export(exports.cleaned(outcome)))
    saved = timed(
        "save the project",
        lambda: project_bytes(path.read_bytes(), Document(outcome.result.survey.settings), outcome.result),
    )
    calibration = pf.calibration_of(result)
    timed("reopen it", lambda: open_project(saved, "project").changed_verdicts())
    timed("score by a calibration", lambda: pf.score(survey, calibration).log_odds)
    return times


def on_command_line(path):
    out = path.parent / "out"
    runs = {
        "inspect": personfit("inspect", path),
        "screen, with report": personfit("screen", path, "--out", out, "--overwrite"),
        "score, with report": personfit(
            "score", path, "--calibration", out / "calibration.json", "--out", out / "scored", "--overwrite"
        ),
    }
    return {**{name: run[0] for name, run in runs.items()}, "peak MB": max(run[1] for run in runs.values())}


def took(visitor, act):
    visitor.page.evaluate(WATCH)
    act()
    elapsed = visitor.page.evaluate("window.took")
    visitor.settle()
    return elapsed


def slider_moves(visitor, position=0):
    slider = visitor.main.get_by_role("slider").nth(position)
    return np.median(
        [took(visitor, lambda key=key: slider.press(key)) for key in ["ArrowLeft"] * 3 + ["ArrowRight"] * 2]
    )


def memory_of(server, kind="VmHWM"):
    status = Path(f"/proc/{server.process.pid}/status").read_text()
    return int(status.split(f"{kind}:")[1].split()[0]) / 1024


def until_idle(server):
    def ticks():
        return sum(map(int, Path(f"/proc/{server.process.pid}/stat").read_text().split()[13:15]))

    before = -10
    while (now := ticks()) - before > 5:
        before = now
        time.sleep(1)


def to_verdicts(visitor, path):
    visitor.open("Data")
    visitor.click("Close the file")
    began = time.perf_counter()
    visitor.upload(path)
    visitor.page.get_by_text("See the verdicts").click(timeout=PATIENCE)
    visitor.page.get_by_test_id("stMetricValue").first.wait_for(timeout=10 * PATIENCE)
    return time.perf_counter() - began


def page_changes(visitor, visit):
    links = visitor.page.get_by_test_id("stSidebarNav")
    changes = [took(visitor, links.get_by_text(title, exact=True).click) for title in PAGES]
    return {f"page change, {visit}: median": np.median(changes), f"page change, {visit}: slowest": max(changes)}


def in_browser(browser, path):
    with Server(path.parent) as server:
        visitor = Visitor(browser, server.url)
        visitor.click("Random clickers")
        for title in PAGES[::-1]:  # so that imports and the browser's scripts are loaded
            visitor.open(title)
        times = {"upload to verdicts": to_verdicts(visitor, path)}
        visitor.settle()
        times["slider move"] = slider_moves(visitor)
        visitor.click("Review queue")
        times["next card"] = np.median(
            [took(visitor, visitor.page.get_by_role("button", name="Next").click) for _ in range(5)]
        )
        visitor.click("People")
        times |= page_changes(visitor, "at once")
        visitor.open("Lab")
        times["Lab slider (n = 4,000)"] = slider_moves(visitor)

        to_verdicts(visitor, path)
        times["preparing the pages"] = seconds(lambda: until_idle(server), 1e-9)[0]
        return times | page_changes(visitor, "prepared") | {"peak MB": memory_of(server)}


@click.command(help=__doc__)
@click.option("--size", "sizes", type=click.Choice(list(SIZES)), multiple=True)
@click.option("--library", type=Path, hidden=True)
def main(sizes, library):
    if library:
        print(json.dumps(in_library(library)))
        return
    columns = {}
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        cold = process(sys.executable, "-m", "personfit.screening.warm_up", NUMBA_CACHE_DIR=folder)[0]
        print(f"First compilation {cold:.1f} s; personfit --help {seconds(lambda: personfit('--help')[0])[1]:.2f} s")
        for size in sizes or SIZES:
            (n, scales, items), path = SIZES[size], Path(folder, "survey.csv")
            design = {"reverse": 2, "difficulty_sd": 0.3, "style_sd": 0.3, "missing": 0.01, "fast": 0.05, "seed": 5}
            pf.simulate(n, scales=scales, items=items, careless=CARELESS, **design).table.to_csv(path, index=False)
            _, memory, output = process(sys.executable, __file__, "--library", path)
            parts = {
                "library": json.loads(output) | {"peak MB": memory},
                "command": on_command_line(path),
                "browser": in_browser(browser, path),
            }
            columns[size] = pd.concat({name: pd.Series(times) for name, times in parts.items()})
            print(f"{size} is done", file=sys.stderr)
    print(pd.concat(columns, axis=1).round(2).to_string(na_rep=""))


if __name__ == "__main__":
    main()

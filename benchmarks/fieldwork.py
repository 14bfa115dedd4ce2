"""Copies and sources: how many are found, how many falsely, and how fast.

python benchmarks/fieldwork.py copies [FOLDER]   # FOLDER has a real survey's data.csv and settings.toml
python benchmarks/fieldwork.py speed
python benchmarks/fieldwork.py sources [REPLICATIONS]
"""

import sys
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import personfit as pf
from personfit.diagnostics.copies import copies_in
from personfit.study import fieldwork
from personfit.survey.repeats import ALONE

PLANTED = 200
HONEST = {
    "20,000 persons, 12 items": {"n": 20_000, "scales": 2, "items": 6},
    "the same, two categories": {"n": 20_000, "scales": 2, "items": 6, "categories": 2},
    "floors": {"n": 5000, "scales": 5, "categories": 4, "shape": "floor", "loading": 0.8, "correlation": 0.7},
    "floors, styles, 90 items": {"n": 5000, "scales": 9, "items": 10, "shape": "floor", "style_sd": 0.5},
    "40% lines and midpoints": {"n": 4000, "scales": 6, "careless": {"straight line": 0.25, "midpoint": 0.15}},
}


def copies(folder=None):
    for name, design in HONEST.items():
        result = pf.screen(pf.simulate(**design).survey)
        print(f"{name}: {result.copies.in_a_set.mean():.3%} linked")
    if folder:
        survey = pf.read(next(Path(folder).glob("data.*")), Path(folder) / "settings.toml")
        found = pf.screen(survey).copies
        print(f"{survey.table.name} as it is: {found.in_a_set.sum()} of {len(survey)} in {len(found.sets)} sets")
        print(f"  sets within 30 rows of the file, as classmates are: {sum(np.ptp(rows) < 30 for rows in found.sets)}")
        for share in (0, 0.08, 0.15):
            print(f"  planted with {share:.0%} changed: {_found_if_planted(survey, share):.1%} found")


def _found_if_planted(survey, share):
    rng = np.random.default_rng(0)
    originals, planted = rng.choice(np.flatnonzero(survey.answered), (2, PLANTED), replace=False)
    codes = survey.codes.copy()
    codes[planted] = fieldwork.with_changes(codes[originals], share, survey.n_categories, rng)
    scales = zip(survey.scales.items(), survey.item_slices)
    changed = replace(survey, scales={name: replace(scale, codes=codes[:, items]) for (name, scale), items in scales})
    first = pf.screen(changed).copies.first
    return np.mean((first[planted] == first[originals]) & (first[planted] != ALONE))


def speed():
    """The items are the true ones, so that no fit is needed."""
    for n in (1000, 66_000, 660_000):  # the first compiles the kernels
        simulated = pf.simulate(n, scales=7, items=10, categories=4, reverse=2, careless={"straight line": 0.05})
        survey = simulated.survey
        everyone = np.arange(n)
        began = time.process_time()
        found = copies_in(survey, [(everyone, list(simulated.items.values()))], survey.answered > 0)
        print(f"{n:,} x 70: {time.process_time() - began:.2f} s of CPU, {found.in_a_set.sum()} linked")


def sources(replications=100):
    seeds = range(int(replications))
    alarms = Counter()
    for seed in seeds:
        card, days = _cards(seed, faults=False, surge=False)
        named = {"an interviewer": bool(card.named), "a day or a change": bool(days.named or days.changes)}
        alarms.update(named | {"either": any(named.values())})
    print("With nothing amiss, the share of surveys that name", {what: n / len(seeds) for what, n in alarms.items()})
    faulty = {"copier": fieldwork.COPIER, "rusher": fieldwork.RUSHER, "inventor": fieldwork.INVENTOR}
    bad_day = fieldwork.FIRST_DAY.normalize() + pd.Timedelta(days=fieldwork.BAD_DAY)
    hits = Counter()
    for seed in seeds[: len(seeds) // 2]:
        card, days = _cards(seed)
        off = [abs((pd.Timestamp(change.day) - bad_day).days) for change in days.changes[:1]]
        hits.update({fault: name in card.named for fault, name in faulty.items()})
        hits["an honest interviewer"] += bool(card.named.keys() - faulty.values())
        hits.update({"the very day": off == [0], "within a day": off in ([0], [1])})
    print("With faults, the share that name", {what: n / (len(seeds) // 2) for what, n in hits.items()})


def _cards(seed, **faults):
    wave = fieldwork.simulate_wave(seed=seed, **faults)
    settings = replace(wave.simulated.settings, checks={name: (passing,) for name, passing in fieldwork.CHECKS.items()})
    result = pf.screen(pf.read(wave.table, settings), starts=1)
    return pf.sources(result, "interviewer"), pf.sources(result, "started")


if __name__ == "__main__":
    {"copies": copies, "speed": speed, "sources": sources}[sys.argv[1]](*sys.argv[2:])

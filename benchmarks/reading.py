"""The reader's speed, and its proposals for altered copies of real surveys.

FOLDER holds a folder of folders, each with data.csv and settings.toml. The largest file is the one that is timed.
"""

import time
import tomllib
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np
import pandas as pd

import personfit as pf
from personfit.commands.inspect import described
from personfit.survey.reader import reading_of

ROWS = 300
MADE_UP_WORDS = ["zib", "kor", "mav", "tul", "pex", "wod", "gar"]


def processor_seconds(work, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return float(np.median(times))


def speed(path):
    ours = processor_seconds(lambda: reading_of(path), 5)
    as_text = processor_seconds(lambda: pd.read_csv(path, dtype=str, keep_default_na=False), 5)
    as_numbers = processor_seconds(lambda: pd.read_csv(path), 5)
    print(f"{path.parent.name}: {ours / as_text:.1f} times pandas as text, {ours / as_numbers:.1f} times as numbers")
    with TemporaryDirectory() as scratch:
        block, seconds = Path(scratch) / "block.csv", []
        for n_items in (1000, 3000):
            pf.simulate(500, items=n_items).answers.to_csv(block, index=False, float_format="%g")
            seconds.append(processor_seconds(lambda: described(reading_of(block)), 2))
    print(f"inspect on one block: 3,000 items take {seconds[1] / seconds[0]:.1f} times as long as 1,000")


def proposed(answers):
    return {(scale.items, scale.reverse) for scale in reading_of(answers).survey.settings.scales.values()}


def orders_made_up_words(answers, rng):
    codes = sorted(answers.stack().dropna().unique())
    words = tuple(rng.permutation(MADE_UP_WORDS)[: len(codes)].tolist())
    try:
        scales = reading_of(answers.map(dict(zip(codes, words)).get)).survey.settings.scales
    except pf.InputError:
        return False
    return next(iter(scales.values())).categories in (words, words[::-1])


def proposals(paths):
    counts, rng = Counter(), np.random.default_rng(0)
    for path in paths:
        stated = tomllib.loads(path.with_name("settings.toml").read_text("utf-8"))
        scales = [scale["items"] for scale in stated["scales"].values() if len(scale["items"]) <= 60]
        table = pd.read_csv(path, nrows=4000, usecols=[item for items in scales for item in items])
        if len(table) < 100:
            continue
        answers = table.sample(min(ROWS, len(table)), random_state=0).reset_index(drop=True)
        line = pd.DataFrame([{item: answers[items].max(axis=None) for items in scales for item in items}])
        alone = proposed(answers)
        counts["scales"] += len(alone)
        counts["kept"] += len(alone & proposed(pd.concat([answers, *[line] * (len(answers) // 9)], ignore_index=True)))
        for items in scales:
            if len(items) > 3 and 3 <= answers[items].stack().nunique() <= len(MADE_UP_WORDS):
                counts["worded"] += 1
                counts["ordered"] += orders_made_up_words(answers[items], rng)
    print(f"With 10% straight lines added, {counts['kept']} of {counts['scales']} scales keep their items and keys")
    print(f"With made-up words for the codes, {counts['ordered']} of {counts['worded']} scales get the right order")


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(folder):
    paths = sorted(folder.glob("*/*/data.csv"))
    proposals(paths)
    speed(max(paths, key=lambda path: path.stat().st_size))


if __name__ == "__main__":
    main()

"""Whether verdicts hold when rows are planted or added: python benchmarks/robustness.py FOLDER [--seeds N]

FOLDER holds data (with real and labelled) and cases/verdicts.
"""

import warnings
from itertools import product
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.special import expit

import personfit as pf

SHARES = (0.02, 0.05, 0.1)
MOST_ROWS = 1500
PLANTED_IN_CASES = {
    "a_quarter_of_straight_lines": 125,
    "answers_drawn_item_by_item": 30,
    "same_letter_on_a_test": 25,
    "second_half_random": 30,
    "straight_lines_split_a_scale": 10,
    "zeros_through_reversed_items": 40,
}

pd.set_option("display.width", 160, "display.max_columns", 20, "display.precision", 3)
warnings.simplefilter("ignore", UserWarning)


def survey_in(folder):
    settings = folder / "settings.toml"
    return pf.read(folder / "data.csv", settings if settings.exists() else None)


def screened(survey, codes):
    """The verdicts on these codes, in the survey's scales and column order, from the answers alone."""
    answers = pd.DataFrame(codes, columns=survey.items).where(codes >= 0).iloc[:, survey.order]
    scales = {
        name: {
            "items": scale.items,
            "categories": {item: list(range(k)) for item, k in zip(scale.items, scale.n_categories.tolist())},
            "reverse": [] if scale.reverse is None else np.array(scale.items)[scale.reverse].tolist(),
        }
        for name, scale in survey.scales.items()
    }
    result = pf.screen(pf.read(answers, {"scales": scales}))
    return result.verdict_table(result.zone).assign(lapse_probability=result.judge.columns["lapse_probability"])


def mechanical_rows(kind, survey, n, rng):
    n_categories = survey.n_categories
    place = np.argsort(survey.order)
    rows = {
        "lowest": np.zeros((n, 1)),
        "highest": np.tile(n_categories - 1, (n, 1)),
        "middle": np.tile(n_categories // 2, (n, 1)),
        "any line": rng.random((n, 1)) * n_categories,
        "zigzag": np.abs((place + rng.integers(20, size=(n, 1))) % (2 * n_categories - 2) - (n_categories - 1)),
        "random": rng.random((n, len(place))) * n_categories,
        "one record": np.tile(rng.random(len(place)) * n_categories, (n, 1)),
    }
    return np.broadcast_to(rows[kind], (n, len(place))).astype(np.int8)


def standing(survey, kinds):
    """For each kind of added rows: the share of the others' aberrant verdicts that stand."""
    codes = survey.codes[survey.answered > 0][:MOST_ROWS]
    before = (screened(survey, codes)["verdict"] == "aberrant").to_numpy()
    rng = np.random.default_rng(0)

    def stand(kind):
        added = np.vstack([codes, mechanical_rows(kind, survey, round(max(SHARES) * len(codes)), rng)])
        return (screened(survey, added)["verdict"] == "aberrant").to_numpy()[: len(codes)][before].mean()

    return {"aberrant": before.sum(), **{kind: stand(kind) for kind in kinds}}


def outcome(persons, n_planted):
    planted = persons[:n_planted]
    return {
        "planted: aberrant": (planted["verdict"] == "aberrant").mean(),
        "planted: lapsed": (planted["lapse_probability"] > 0.5).mean(),
        "lapsed yet typical": ((planted["lapse_probability"] > 0.5) & (planted["verdict"] == "typical")).sum(),
        "others: aberrant": (persons["verdict"][n_planted:] == "aberrant").mean(),
    }


def standing_in_case(folder, planted):
    """Of the verdicts that the others have without these rows: the share that stand, and that of the aberrant."""
    data = pd.read_csv(folder / "data.csv")
    settings = folder / "settings.toml" if (folder / "settings.toml").exists() else None
    alone, together = (pf.screen(pf.read(rows, settings)).persons["verdict"] for rows in (data.drop(planted), data))
    stands = alone == together[alone.index]
    aberrant = alone == "aberrant"
    return f"{folder.name}: {stands.mean():.3f} of all, {stands[aberrant].sum()} of {aberrant.sum()} aberrant"


def replanted(timss, bfi, seed, share):
    """The cases with other people, seeds and shares."""
    rng = np.random.default_rng([seed, round(100 * share)])
    n = round(600 * share)
    students = timss.codes[rng.choice(np.flatnonzero(timss.answered > 80), 600, replace=False)]
    by_item = students.copy()
    by_item[:n] = rng.permuted(students, axis=0)[:n]
    lapsing = students.copy()
    late = timss.order[len(timss.order) // 2 :]
    lapsing[:n, late] = rng.integers(timss.n_categories[late], size=(n, len(late)))
    lines = pd.DataFrame(bfi.codes[rng.choice(len(bfi), 600, replace=False)] + 1, columns=bfi.items).replace(0, np.nan)
    lines[: 3 * n] = rng.integers(1, 7)
    yield "drawn item by item", outcome(screened(timss, by_item), n)
    yield "second half random", outcome(screened(timss, lapsing), n)
    yield "straight lines, no settings", outcome(pf.screen(pf.read(lines)).persons, 3 * n)

    knows = rng.random((500, 40)) < expit(1.2 * (rng.normal(size=(500, 1)) - rng.normal(0.5, 1, 40)))
    key = rng.choice(list("ABCD"), 40)
    letters = pd.DataFrame(np.where(knows, key, rng.choice(list("ABCD"), knows.shape))).add_prefix("q")
    settings = {"scales": {"test": {"items": list(letters), "key": key.tolist()}}}
    yield "honest hard test", outcome(pf.screen(pf.read(letters, settings)).persons, 0)
    letters[:n] = rng.choice(list("ABCD"), (n, 1)).repeat(40, axis=1)
    yield "same letter", outcome(pf.screen(pf.read(letters, settings)).persons, n)

    quirks = 0.8 * rng.normal(size=(500, 1, 5)) + 0.9 * rng.normal(size=(500, 6, 1))
    ratings = np.clip(np.round(4 + quirks + 0.7 * rng.normal(size=(500, 6, 5))), 1, 7).reshape(500, 30)
    brands = pd.DataFrame(ratings, columns=[f"brand{brand}_{item}" for brand, item in product("ABCDEF", range(1, 6))])
    yield "honest brand ratings", outcome(pf.screen(pf.read(brands)).persons, 0)


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.option("--seeds", default=3)
@click.option("--added/--no-added", default=True, help="Also add mechanical rows to the real surveys.")
def main(folder, seeds, added):
    cases = {path.name: pf.screen(survey_in(path)).persons for path in sorted((folder / "cases/verdicts").iterdir())}
    table = {name: outcome(persons, PLANTED_IN_CASES.get(name, 0)) for name, persons in cases.items()}
    print(pd.DataFrame.from_dict(table, "index"), flush=True)

    print(standing_in_case(folder / "cases/verdicts/a_quarter_of_straight_lines", range(125)))
    print(standing_in_case(folder / "cases/verdicts/added_lines_erase_flags", range(386, 405)))

    real = folder / "data/real"
    timss = survey_in(real / "timss2019_g8_turkey")
    bfi = survey_in(real / "psych_bfi")
    runs = [
        {"case": case, "share": share, **found}
        for seed, share in product(range(seeds), SHARES)
        for case, found in replanted(timss, bfi, seed, share)
    ]
    print(
        "\nWith other seeds and shares",
        pd.DataFrame(runs).groupby(["case", "share"]).agg(["min", "mean", "max"]),
        sep="\n",
        flush=True,
    )

    if added:
        surveys = {path.name: survey_in(path) for path in sorted((folder / "data/labelled").iterdir())}
        surveys |= {"timss": timss, "bfi": bfi, "rosenberg": survey_in(real / "openpsych_rse")}
        kinds = ["lowest", "highest", "middle", "any line", "zigzag", "random", "one record"]
        table = {name: standing(survey, kinds) for name, survey in surveys.items()}
        print("\nAberrant verdicts that stand", pd.DataFrame.from_dict(table, "index"), sep="\n")


if __name__ == "__main__":
    main()

"""Agreement with known labels: python benchmarks/labelled.py FOLDER [--write]

FOLDER holds a folder for each survey, with data.csv (and its column `careless`) and settings.toml.
The labels are dropped before the fit. --write stores the error rates that the dashboard quotes.
"""

import json
from importlib.resources import files
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logit

import personfit as pf
from personfit.screening.accuracy import matthews, roc

CUTOFFS = [0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99, 0.999]
METHODS = {"classic battery": None, "paper, any scale": "paper", "whole survey": "survey", "with times": "survey"}


def judged(folder):
    """The labels, and each method's log odds (for the battery, its flags)."""
    data = pd.read_csv(folder / "data.csv")
    survey = pf.read(data.drop(columns="careless"), folder / "settings.toml")
    results = {m: pf.screen(survey, model, times=m == "with times") for m, model in METHODS.items() if model}
    scores = {"classic battery": np.where(results["paper, any scale"].indices.battery(), np.inf, -np.inf)}
    scores |= {method: np.nan_to_num(result.log_odds, nan=-1e3, neginf=-1e3) for method, result in results.items()}
    # Where only some were shown the attention checks, only they have a label worth the name.
    rows = data["checks_shown"] == "full" if "checks_shown" in data else slice(None)
    return pd.DataFrame({"careless": data["careless"] == 1, **scores})[rows]


def accuracy(surveys):
    rows = {
        (method, name): {
            "MCC at .5": matthews(own[method] > 0, own["careless"]),
            "MCC at .8": matthews(own[method] > logit(0.8), own["careless"]),
            "AUC": roc(own[method], own["careless"].to_numpy())[2],
            "Brier": np.mean((expit(own[method]) - own["careless"]) ** 2),
        }
        for method in METHODS
        for name, own in surveys.items()
    }
    return pd.DataFrame.from_dict(rows, "index")


def rescaled_brier(surveys, method):
    """What a logistic rescaling of the posteriors would gain, with each survey left out of its fit in turn."""

    def brier(line, own):
        return np.mean((expit(line[0] + line[1] * np.arcsinh(own[method])) - own["careless"]) ** 2)

    def without(name):
        return minimize(lambda line: sum(brier(line, own) for n, own in surveys.items() if n != name), [0, 1]).x

    return np.mean([brier(without(name), own) for name, own in surveys.items()])


def error_rates(pooled, method):
    flagged = [pooled[method] > logit(cutoff) for cutoff in CUTOFFS]
    return {
        "wrong_flags": [round(1 - pooled["careless"][rows].mean(), 3) for rows in flagged],
        "misses": [round(pooled["careless"][~rows].mean(), 3) for rows in flagged],
    }


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.option("--write", is_flag=True)
def main(folder, write):
    surveys = {own.name: judged(own) for own in sorted(folder.iterdir()) if own.is_dir()}
    table, pooled = accuracy(surveys), pd.concat(surveys.values(), ignore_index=True)
    print(table.round(3).to_string(), "\n\nMeans", table.groupby(level=0, sort=False).mean().round(3), sep="\n")
    bands = pd.cut(expit(pooled["with times"]), [0, 0.01, 0.2, 0.5, 0.8, 0.99, 1], include_lowest=True)
    print("\nCalibration, with times", pooled["careless"].groupby(bands).agg(["size", "mean"]).round(2), sep="\n")
    print(f"Brier score after rescaling, left one out: {rescaled_brier(surveys, 'with times'):.3f}")
    if write:
        rates = {"survey": error_rates(pooled, "with times"), "paper": error_rates(pooled, "paper, any scale")}
        share = round(pooled["careless"].mean(), 3)
        content = json.dumps({"surveys": len(surveys), "careless": share, "cutoffs": CUTOFFS, **rates})
        files("personfit.screening").joinpath("measured.json").write_text(content + "\n")


if __name__ == "__main__":
    main()

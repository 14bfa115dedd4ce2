"""The verdict against known labels: python benchmarks/labelled.py FOLDER [--write]

FOLDER holds labelled, onset and language_models, each with a folder for each survey: data.csv (with its column
`careless`, and `check_*` columns that are 1 for a failed check) and settings.toml. No fit sees its label.
--write stores the rates that the dashboard quotes.
"""

import json
import tomllib
import warnings
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.resources import files
from itertools import product
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.special import expit, logit

import personfit as pf
from personfit.screening.accuracy import matthews, roc
from personfit.verdict.judging import weigh

CUTOFFS = [0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99, 0.999]
BANDS = [0, 0.05, 0.2, 0.5, 0.8, 0.95, 1]
ABERRANT = logit(0.8)
SUREST_FAIL = 0.52  # how often the surest careless fail a given check
MOST_REMOVED = 0.045
# Shifts of the weighing's constants from their defaults.
CANDIDATES = list(product([-0.4, -0.2, 0, 0.2, 0.4], [-0.4, 0, 0.4], [-0.8, -0.4, 0, 0.4]))

pd.set_option("display.width", 160, "display.max_columns", 20, "display.precision", 3)
warnings.simplefilter("ignore", UserWarning)


@dataclass
class Labelled:
    folder: Path

    @cached_property
    def data(self):
        return pd.read_csv(self.folder / "data.csv")

    @cached_property
    def scored(self):
        """Where only some were shown the attention checks, only they have a label worth the name."""
        return (self.data.get("checks_shown", pd.Series("full", self.data.index)) == "full").to_numpy()

    @property
    def careless(self):
        return (self.data["careless"] == 1).to_numpy()[self.scored]

    @property
    def checks(self):
        return list(self.data.filter(regex="^check_"))

    def screen(self, checks=(), **choices):
        hidden = [
            name for name in ("careless", "condition", "onset", "careless_items", *self.checks) if name not in checks
        ]
        settings = tomllib.loads((self.folder / "settings.toml").read_text()) | {"checks": dict.fromkeys(checks, 0)}
        return pf.screen(pf.read(self.data.drop(columns=hidden, errors="ignore"), settings), **choices)

    @cached_property
    def result(self):
        return self.screen()

    def suspicion(self, log_odds):
        return np.nan_to_num(log_odds, nan=-1e3, neginf=-1e3)[self.scored]

    def reweighed(self, intercept, trust, slope):
        """The log odds with the weighing's constants shifted by so much."""
        judge = self.result.judge
        weighing = judge.main_model.weighing
        sources = {name: replace(times, slope=times.slope + slope) for name, times in weighing.sources.items()}
        weighing = replace(
            weighing, intercept=weighing.intercept + intercept, trust=weighing.trust + trust, sources=sources
        )
        model = replace(judge.main_model, weighing=weighing)
        return self.suspicion(
            weigh(model, judge.responses(""), judge.judgement.log_ratios, judge.judgement.long_lapse).log_odds
        )


def accuracy(log_odds, careless):
    aberrant = log_odds > ABERRANT
    return {
        "MCC": matthews(aberrant, careless),
        "caught": aberrant[careless].mean(),
        "attentive removed": aberrant[~careless].mean(),
        "AUC": roc(log_odds, careless)[2],
    }


def table_of(rows):
    return pd.DataFrame.from_dict(rows, "index")


def with_mean(table):
    return pd.concat([table, table.mean().to_frame("mean").T])


def methods(survey):
    paper = survey.screen(model="paper")
    log_odds = {
        "classic battery": np.where(paper.indices.battery(), 1e3, -1e3),
        "paper": paper.log_odds,
        "answers only": survey.screen(times=False).log_odds,
        "survey": survey.result.log_odds,
    }
    return {method: survey.suspicion(values) for method, values in log_odds.items()}


def left_out(surveys):
    """Each survey under the constants that do best on the others, among those that remove few enough attentive."""
    scores = {
        shifts: table_of(
            {name: accuracy(survey.reweighed(*shifts), survey.careless) for name, survey in surveys.items()}
        )
        for shifts in CANDIDATES
    }

    def chosen_without(name):
        others = table_of({shifts: table.drop(name).mean() for shifts, table in scores.items()})
        return others["MCC"][others["attentive removed"] <= MOST_REMOVED].idxmax()

    chosen = {name: tuple(map(float, chosen_without(name))) for name in surveys}
    print("Shifts of intercept, trust and the slope of haste:", Counter(chosen.values()))
    return table_of({name: scores[shifts].loc[name] for name, shifts in chosen.items()})


def each_check_as_label(survey):
    def against(check):
        result = survey.screen([other for other in survey.checks if other != check])
        seen = survey.data[check].notna().to_numpy()
        return accuracy(survey.suspicion(result.log_odds)[seen], (survey.data[check] == 1).to_numpy()[seen])

    return table_of({check: against(check) for check in survey.checks}).mean()


def calibration(surveys):
    """A band's share of careless people, as its failure rate implies it beside that of each survey's safest quarter."""
    parts = []
    for survey in surveys:
        people = pd.DataFrame(
            {"posterior": expit(survey.result.log_odds), "failed": survey.data[survey.checks].mean(axis=1)}
        )
        safest = people["posterior"] <= people["posterior"].quantile(0.25)
        parts.append(people.assign(safest=people["failed"][safest].mean()))
    pooled = pd.concat(parts)
    bands = pooled.groupby(pd.cut(pooled["posterior"], BANDS, include_lowest=True).to_numpy())
    means = bands.mean()
    implied = (means["failed"] - means["safest"]) / (SUREST_FAIL - means["safest"])
    return pd.DataFrame({"persons": bands.size(), "posterior": means["posterior"], "implied": implied})


def lapses(survey):
    persons = survey.result.persons
    controls = survey.data["careless"] == 0
    lapsed = survey.data["careless_items"] >= 20
    found = persons["lapse_probability"] > 0.5
    compared = controls | lapsed
    return {
        "MCC": matthews(found[compared], lapsed[compared]),
        "false alarms": found[controls].mean(),
        "AUC": roc(persons["lapse_probability"][compared], lapsed[compared].to_numpy())[2],
        "median error of the onset": (persons["lapse_onset"] - survey.data["onset"])[found & lapsed].abs().median(),
    }


def shares_above(surveys, scores, method):
    """For each label: its share above each cut-off, as a mean over the surveys."""

    def of_label(careless):
        shares = [
            (scores[name][method][survey.careless == careless, None] > logit(CUTOFFS)).mean(axis=0)
            for name, survey in surveys.items()
        ]
        return np.mean(shares, axis=0).round(4).tolist()

    return {"careless": of_label(True), "attentive": of_label(False)}


def show(title, table):
    print(f"\n{title}", table, sep="\n", flush=True)


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.option("--write", is_flag=True)
def main(folder, write):
    def surveys_in(kind):
        return {path.name: Labelled(path) for path in sorted((folder / kind).iterdir()) if path.is_dir()}

    surveys = surveys_in("labelled")
    scores = {name: methods(survey) for name, survey in surveys.items()}
    by_method = {
        method: table_of({name: accuracy(scores[name][method], survey.careless) for name, survey in surveys.items()})
        for method in next(iter(scores.values()))
    }
    show("The verdict, from answers and times", with_mean(by_method["survey"]))
    show("Means of each method", table_of({method: table.mean() for method, table in by_method.items()}))
    show("With the constants chosen on the other surveys", with_mean(left_out(surveys)))

    checked = {name: survey for name, survey in surveys.items() if len(survey.checks) > 1}
    show("Each check as the label", with_mean(table_of({name: each_check_as_label(s) for name, s in checked.items()})))
    show("Bands of the posterior, checks withheld", calibration(checked.values()))
    show("Lapses", table_of({name: lapses(survey) for name, survey in surveys_in("onset").items()}))
    models = surveys_in("language_models").items()
    show(
        "Language models", table_of({name: accuracy(s.suspicion(s.result.log_odds), s.careless) for name, s in models})
    )
    if write:
        rates = {method: shares_above(surveys, scores, method) for method in ("survey", "paper")}
        content = json.dumps({"surveys": len(surveys), "cutoffs": CUTOFFS, **rates})
        files("personfit.screening").joinpath("measured.json").write_text(content + "\n")


if __name__ == "__main__":
    main()

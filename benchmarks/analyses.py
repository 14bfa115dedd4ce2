"""What each choice of whom to keep does for an analysis: python benchmarks/analyses.py COMMAND

bias      by simulation: the bias that each choice removes, and the coverage of its interval and of its change's
fairness  by simulation: how often the fairness check names a level with nothing unfair, and with something
labelled  on surveys whose careless are known: each choice against the estimates among the attentive
speed     ten analyses under all choices, as a ratio to the screening of the same data
"""

import time
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import click
import numpy as np
import pandas as pd
from scipy.special import expit

import personfit as pf
from personfit.results.analyses.analyses import Analyses
from personfit.results.analyses.estimation import estimate_analysis
from personfit.results.analyses.samples import EVERYONE, Sample
from personfit.results.fairness import Fairness
from personfit.results.outcome import Outcome
from personfit.survey.analysis_settings import AnalysisSettings

SURVEY = {"scales": 4, "items": 8, "reverse": 3, "correlation": 0.5, "loading_sd": 0.0}
KINDS = {"random": 0.4, "straight line": 0.3, "midpoint": 0.3}
SCENARIOS = {  # the kinds of careless answering, and how it goes with the trait
    "Random answers": ({"random": 1.0}, 0.0),
    "Straight lines": ({"straight line": 1.0}, 0.0),
    "Random answers, likelier at a low trait": ({"random": 1.0}, 1.0),
}
PLAN = {"checks_failed": 1, "verdict": "aberrant"}
PAIR = {"outcome": "scale_1", "predictors": ["scale_2"]}
TWO_ANALYSES = {"correlation": PAIR | {"kind": "correlation"}, "slope": PAIR | {"kind": "linear"}}
CHECK_FAILED = {"attentive": 0.03, "careless": 0.5}


def careless_survey(n, share, with_trait, seed, kinds=KINDS, **design):
    """The table with careless answers, its settings, the same people's honest answers, and who is careless.

    `with_trait` is the log odds of being careless that one SD less of the first scale's trait adds.
    """
    design = SURVEY | design
    honest = pf.simulate(n, seed=seed, **design)
    careless = pf.simulate(n, seed=seed, careless=kinds, **design)
    rng = np.random.default_rng([seed, 1])
    risk = expit(np.log(share / (1 - share)) - with_trait * honest.truth["theta_scale_1"].to_numpy())
    is_careless = rng.random(n) < risk * share / risk.mean()
    table = honest.table.mask(pd.Series(is_careless), careless.table, axis=0)
    table["check"] = np.where(rng.random(n) < np.where(is_careless, *reversed(CHECK_FAILED.values())), 1, 4)
    return table, honest.settings.to_dict() | {"checks": {"check": [4]}}, honest, is_careless


def estimates_in(honest):
    """The correlation and the slope in a simulated survey whose people all answer attentively."""
    scores = {}
    for name in ("scale_1", "scale_2"):
        scale = honest.settings.scales[name]
        answers = honest.answers[list(scale.items)]
        scores[name] = answers.apply(lambda item, s=scale: 6 - item if item.name in s.reverse else item).mean(axis=1)
    covariances = np.cov(scores["scale_1"], scores["scale_2"])
    return {
        "correlation": covariances[0, 1] / np.sqrt(np.diag(covariances).prod()),
        "slope": covariances[0, 1] / covariances[1, 1],
    }


@click.group(help=__doc__)
def main():
    pd.set_option("display.width", 200, "display.max_rows", 200, "display.max_columns", 20)


@main.command()
@click.option("--replications", default=100)
@click.option("--persons", default=800)
def bias(replications, persons):
    truth = estimates_in(pf.simulate(400_000, **SURVEY))
    print(f"{replications} surveys of {persons}, 15% careless. If all attended: {pd.Series(truth).round(3).to_dict()}")
    for title, (kinds, with_trait) in SCENARIOS.items():
        rows = []
        for seed in range(replications):
            table, settings, honest, _ = careless_survey(persons, 0.15, with_trait, seed, kinds)
            analyses = pf.analyse(pf.screen(pf.read(table, settings | {"plan": PLAN})), TWO_ANALYSES)
            if_honest = estimates_in(honest)
            for name, analysis in analyses.items():
                rows.append(analysis.of("scale_2").assign(analysis=name, true=truth[name], if_honest=if_honest[name]))
        table = pd.concat(rows).reset_index()
        keys = [table["analysis"], table["sample"]]
        usual_change = table.groupby(keys)["change"].transform("mean")
        measures = {
            # Against the same people's honest answers, which takes most of the simulation's noise out.
            "bias": table["estimate"] - table["if_honest"],
            "covers": table["true"].between(table["low"], table["high"]),
            "change covers": usual_change.between(table["change_low"], table["change_high"]),
        }
        summary = pd.DataFrame(measures).groupby(keys, sort=False).mean()
        summary.insert(1, "removed", 1 - summary["bias"].div(summary["bias"].xs(EVERYONE, level="sample"), level=0))
        print(f"\n{title}\n{summary.round(3)}", flush=True)


@main.command()
@click.option("--replications", default=20, help="For each design.")
@click.option("--persons", default=1000)
def fairness(replications, persons):
    designs = {
        "even items": {},
        "floor": {"shape": "floor", "difficulty_sd": 0.5},
        "one direction": {"reverse": 0, "difficulty_sd": 0.6},
        "modal, with styles": {"shape": "modal", "style_sd": 0.3},
    }
    named = {}
    for title, design in designs.items():
        found = []
        for seed in range(replications):
            share = (0.05, 0.1, 0.2, 0.3)[seed % 4]
            table, settings, honest, is_careless = careless_survey(persons, share, 0, seed, **design)
            # The unfair rule takes half of the attentive among the tenth with most of the second trait.
            is_extreme = ~is_careless & (honest.truth["theta_scale_2"] > 1.28) & (table["id"] % 2 == 0)
            table = table.assign(extreme=is_extreme * 1, team=np.arange(persons) % 7)
            result = pf.screen(pf.read(table, settings | {"group": "team"}))
            fair = Fairness(Outcome(result, result.zone))
            unfair_plan = {"extreme": {"column": "extreme", "one_of": [1]}, "verdict": "aberrant"}
            unfair = Fairness(pf.clean(result, unfair_plan).outcome)
            found.append((not fair.standing_out.empty, "scale_2" in unfair.standing_out["name"].tolist()))
        named[title] = np.mean(found, axis=0)
    table = pd.DataFrame.from_dict(named, "index", columns=["false alarms", "true extreme named"])
    table.loc["all"] = table.mean()
    print(table.round(3))


@main.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def labelled(folder):
    """FOLDER holds a folder for each survey, with data.csv (and its column `careless`) and settings.toml.

    Labels often come from the attention checks, so the screening does not see those.
    """
    errors = {}
    for survey in sorted(path for path in folder.iterdir() if path.is_dir()):
        data = pd.read_csv(survey / "data.csv")
        result = pf.screen(pf.read(data.drop(columns="careless"), survey / "settings.toml"), checks=False)
        analyses = Analyses(Outcome(result, result.zone))
        # Where only some were shown the attention checks, only they have a label worth the name.
        has_label = (data["checks_shown"] == "full").to_numpy() if "checks_shown" in data else 1
        attentive = Sample("attentive", "", (data["careless"] == 0).to_numpy(float))
        samples = [replace(sample, shares=sample.shares * has_label) for sample in (attentive, *analyses.choices)]
        scales = list(result.survey.scales)
        stated = {
            "mean": [AnalysisSettings((scale,), kind="mean") for scale in scales],
            "correlation": [AnalysisSettings((a,), ((b,),), "correlation") for a, b in combinations(scales, 2)],
        }
        for kind, each in stated.items():
            tables = [estimate_analysis(result, analysis, analyses.design, samples).table for analysis in each]
            if tables:
                errors[kind, survey.name] = pd.concat(tables)["shift_sd"].abs().groupby("sample", sort=False).mean()
    table = pd.DataFrame(errors).T.drop(columns="attentive").sort_index()
    print("Mean distance from the estimate among the attentive: means in SDs, and correlations")
    print(table.round(3), table.groupby(level=0).mean().round(3), sep="\n\n")
    print("\nSurveys in which the choice is nearer than everyone")
    print(table.lt(table[EVERYONE], axis=0).groupby(level=0).agg(lambda nearer: f"{nearer.sum()} of {len(nearer)}"))


@main.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--replicates", default=0, help="Simulated replicate weights; 0 for 75 jackknife zones.")
def speed(folder, replicates):
    """FOLDER holds data.csv and settings.toml. The design, the outcomes and the plausible values are simulated."""
    data = pd.read_csv(folder / "data.csv")
    settings = pf.read(data, folder / "settings.toml").settings.to_dict()
    rng = np.random.default_rng(0)
    n = len(data)
    score = rng.normal(500, 100, n)
    added = {
        "score": score,
        "passed": (score + rng.normal(0, 100, n) > 500) * 1,
        "sex": rng.choice(["f", "m"], n),
        "region": rng.choice(list("abcdef"), n),
        "w": rng.uniform(1, 50, n).round(4),
        "zone": rng.integers(75, size=n),
        "half": rng.integers(2, size=n),
        **{f"pv{k}": score + rng.normal(0, 30, n) for k in range(1, 6)},
    }
    added |= {f"w{k + 1}": (added["w"] * rng.choice([0.5, 1.5], n)).round(4) for k in range(replicates)}
    design = (
        {"replicate_weights": "w*", "fay": 0.5} if replicates else {"jackknife_zone": "zone", "jackknife_half": "half"}
    )
    plan = {"unfinished": 0.5, "young": {"column": "score", "below": 300}, "verdict": "aberrant"}
    survey = pf.read(data.join(pd.DataFrame(added)), settings | design | {"weight": "w", "plan": plan})
    first, second, third, *_ = survey.scales
    analyses = {
        "mean": {"outcome": "score"},
        "plausible mean": {"outcome": [f"pv{k}" for k in range(1, 6)]},
        "shares": {"outcome": "region"},
        "groups": {"outcome": first, "predictors": "region", "kind": "groups"},
        "correlations": {"outcome": "score", "predictors": [first, second, third], "kind": "correlation"},
        "slope": {"outcome": first, "predictors": second},
        "regression": {"outcome": "score", "predictors": [first, second, "sex", "region"]},
        "plausible regression": {"outcome": [f"pv{k}" for k in range(1, 6)], "predictors": [first, second, "sex"]},
        "logistic": {"outcome": "passed", "predictors": [first, "sex"]},
        "longer logistic": {"outcome": "passed", "predictors": ["score", first, second, third, "sex"]},
    }
    assert len(pf.screen(pf.simulate(200, scales=2).survey).persons)  # compiles the kernels
    began = time.process_time()
    result = pf.screen(survey)
    assert len(result.persons) == n
    screened = time.process_time()
    table = pf.analyse(result, analyses).table
    analysed = time.process_time()
    print(f"{n:,} rows, {len(table)} estimates and changes. CPU seconds:")
    print(f"screening {screened - began:.2f}, analyses {analysed - screened:.2f}")
    print(f"ratio {(analysed - screened) / (screened - began):.2f}")


if __name__ == "__main__":
    main()

"""Verdicts with the person table, beside the fastest peer's plain GRMs: python benchmarks/default_job.py FOLDER

FOLDER holds timss2019_g8_turkey and pisa2009_north_america. Needs PyPI's `mirt`.
"""

import warnings
from dataclasses import replace
from functools import partial
from pathlib import Path

import click
import mirt
import numpy as np

import personfit as pf
from timing import in_turns, seconds

SURVEYS = {"TIMSS": "timss2019_g8_turkey", "PISA": "pisa2009_north_america"}
GROUPS = (50, 500)
GROUP_SIZE = 40


def default_job(survey):
    return pf.screen(replace(survey)).persons  # a copy, so that nothing is cached


def peers_grms(survey):
    for scale in survey.scales.values():
        answers = scale.codes[scale.answered > 0].astype(int)
        n_categories = int(scale.n_categories.max())
        mirt.fit_mirt(
            answers, "GRM", n_categories=n_categories, compute_standard_errors=False, n_quadpts=61, accelerate="squarem"
        )


def by_group(n_groups):
    simulated = pf.simulate(n_groups * GROUP_SIZE, scales=2, reverse=2, careless=0.1)
    table = simulated.table.assign(site=np.arange(n_groups).repeat(GROUP_SIZE))
    survey = pf.read(table, replace(simulated.settings, group="site"))
    return seconds(lambda: pf.screen(survey, by_group=True).persons, 1e-9)[0]


def monitoring(survey):
    calibration = pf.calibration_of(pf.screen(survey))
    answers = survey.table.frame.loc[0, survey.items[:20]].to_dict()
    return seconds(lambda: pf.monitor(answers, calibration))[0]


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.option("--groups", is_flag=True, help="Also time calibrating many groups apart.")
def main(folder, groups):
    warnings.simplefilter("ignore")
    default_job(pf.simulate(200, scales=3, careless=0.1).survey)
    surveys = {
        name: pf.read(folder / path / "data.csv", folder / path / "settings.toml") for name, path in SURVEYS.items()
    }
    for name, survey in surveys.items():
        (ours, _), (theirs, _) = in_turns(partial(default_job, survey), partial(peers_grms, survey), budget=20)
        print(f"{name}: {ours:.2f} s against {theirs:.2f} s, {theirs / ours:.1f} times faster", flush=True)
    print(f"pf.monitor, 20 of TIMSS's answers: {1000 * monitoring(surveys['TIMSS']):.1f} ms")
    for n_groups in GROUPS if groups else ():
        print(f"{n_groups} groups of {GROUP_SIZE}: {1000 * by_group(n_groups) / n_groups:.0f} ms a group")


if __name__ == "__main__":
    main()

"""The whole-survey model on simulated surveys: python benchmarks/simulated.py [--replications N]"""

from dataclasses import replace

import click
import numpy as np
import pandas as pd
from scipy.special import logit

import personfit as pf
import scenarios
from personfit.screening.accuracy import matthews

pd.set_option("display.width", 160, "display.max_columns", 20)


def flags(survey):
    ours = pf.screen(survey)
    paper = replace(ours, judge=ours.fits)
    return ours, pd.DataFrame(
        {
            "at .5": ours.log_odds > 0,
            "at .8": ours.log_odds > logit(0.8),
            "paper": paper.log_odds > 0,
            "battery": ours.indices.battery(),
        }
    )


def flagged_shares(settings, seed, by="kind"):
    simulated = pf.simulate(**scenarios.BASE | settings, seed=seed)
    return 100 * flags(simulated.survey)[1].groupby(simulated.truth[by]).mean()


def lapses(settings, seed):
    simulated = pf.simulate(**scenarios.BASE | settings, seed=seed)
    found = pd.Series(pf.screen(simulated.survey).judge.columns["lapse_probability"] > 0.5)
    return 100 * found.groupby(simulated.truth["lapsed"]).mean().to_frame("lapse found")


def one_scale(settings, seed):
    simulated = pf.simulate(**settings, seed=seed)
    return flags(simulated.survey)[1].apply(matthews, careless=simulated.truth["careless"]).to_frame("Matthews").T


def mirrored(settings, seed):
    simulated = pf.simulate(**scenarios.BASE | settings, seed=seed)
    both = [
        pf.screen(own.survey).persons["posterior"]
        for own in (simulated, replace(simulated, answers=6 - simulated.answers))
    ]
    return pd.DataFrame({"largest difference, in millionths": [1e6 * np.abs(both[0] - both[1]).max()]})


@click.command(help=__doc__)
@click.option("--replications", default=scenarios.REPLICATIONS)
def main(replications):
    def report(title, measure, designs, count=replications, **more):
        runs = {
            (name, r): measure(own, (scenarios.SEED, r), **more) for name, own in designs.items() for r in range(count)
        }
        print(f"\n{title}", pd.concat(runs).groupby(level=[0, 2], sort=False).mean().round(3), sep="\n", flush=True)

    report("Honest people flagged, %", flagged_shares, {name: own for name, (own, _) in scenarios.HONEST.items()})
    report("Flagged by kind, %", flagged_shares, {**scenarios.MAJORITIES, "5% of each": scenarios.MIXED})
    report(
        "An honest minority with the opposite profile, %",
        flagged_shares,
        {"minority": scenarios.OPPOSITE},
        by="opposite",
    )
    report("The paper's designs", one_scale, scenarios.PAPER_DESIGNS)
    report("Lapses, %", lapses, {"last third random": scenarios.LAPSES}, min(replications, 5))
    report("Mirrored codes", mirrored, {"5% of each": scenarios.MIXED}, min(replications, 5))


if __name__ == "__main__":
    main()

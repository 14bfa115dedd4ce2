"""`pf.fit` beside its peers: python benchmarks/peers.py [--rscript PATH]

Needs PyPI's `mirt`, and for the R columns an Rscript with mirt and jsonlite.
"""

import json
import sys
import tempfile
from pathlib import Path

import click
import mirt
import numpy as np
import pandas as pd

import personfit as pf
from personfit.model.grid import grid_of
from personfit.model.items import Items
from personfit.model.parameters import Parameters
from personfit.model.posterior import posterior_of
from timing import HERE, in_turns, process, seconds

SIZES = [(1000, 8), (4000, 8), (20_000, 20), (100_000, 40), (600_000, 8)]
WITH_R = SIZES[1:3]
DESIGN = {"categories": 4, "difficulty_sd": 0.3, "careless": 0.1, "seed": 11}
CATEGORIES = [1, 2, 3, 4]


def lead(ours, theirs):
    """By how much our estimates beat theirs in log-likelihood, on one fine grid."""
    own, other = (posterior_of(model, ours.data.sample, [grid_of(401, 8.0)]) for model in (ours.parameters, theirs))
    return own.log_likelihood - other.log_likelihood


def beside_r(rscript, answers, fit, ours):
    with tempfile.TemporaryDirectory() as folder:
        answers.astype(int).to_csv(Path(folder, "answers.csv"), index=False)
        r = json.loads(process(rscript, HERE / "r_mirt.R", "both", Path(folder, "answers.csv"))[2])
    grm, mixture = (Items.of(np.array(r[model])[:, 0], -np.array(r[model])[:, 1:]) for model in ("grm", "mixture"))
    leads = lead(fit.grm, Parameters(grm)), lead(fit.mixture, Parameters(mixture, r["prevalence"]))
    return {"R, both (s)": r["seconds"], "x R": r["seconds"] / ours, "lead over R": min(leads)}


def measure(n, items, rscript):
    simulated = pf.simulate(n, items=items, **DESIGN)
    answers, from_zero = simulated.answers, simulated.answers.to_numpy(int) - 1

    def both_models():
        fit = pf.fit(answers, CATEGORIES)
        return fit, fit.posterior

    def peers_grm():
        return mirt.fit_mirt(
            from_zero, "GRM", n_categories=4, compute_standard_errors=False, n_quadpts=61, accelerate="squarem"
        )

    (ours, (fit, _)), (theirs, peer) = in_turns(both_models, peers_grm)
    slopes, locations = (peer.model.parameters[key] for key in ("discrimination", "thresholds"))
    screened = pf.screen(simulated.survey, "paper")
    screened.verdicts(screened.zone)
    return {
        "ours (s)": ours,
        "PyPI, GRM (s)": theirs,
        "x PyPI": theirs / ours,
        "lead over PyPI": lead(fit.grm, Parameters(Items.of(slopes, slopes[:, None] * locations))),
        **(beside_r(rscript, answers, fit, ours) if rscript and (n, items) in WITH_R else {}),
        "errors (s)": seconds(lambda: (fit.grm.standard_errors, fit.mixture.standard_errors), 1e-9)[0],
        "persons (s)": seconds(lambda: fit.persons, 1e-9)[0],
        "indices (s)": seconds(lambda: (screened.indices.values, screened.indices.table), 1e-9)[0],
    }


@click.command(help=__doc__)
@click.option("--rscript")
def main(rscript):
    measure(300, 8, None)
    print(
        pd.DataFrame({f"{n:,} x {items}": measure(n, items, rscript) for n, items in SIZES})
        .round(4)
        .to_string(na_rep="")
    )
    code = (
        "import personfit as pf; f = pf.fit(pf.simulate(100_000, items=40, "
        f"**{DESIGN}).answers); f.persons, f.mixture.standard_errors"
    )
    print(
        "Peak memory at 100,000 x 40, with errors and the person table: "
        f"{process(sys.executable, '-c', code)[1]:.0f} MB"
    )


if __name__ == "__main__":
    main()

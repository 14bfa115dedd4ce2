"""The whole-survey model's misfit is small where it is true, and shows where it is not."""

import numpy as np
import pandas as pd

import personfit as pf
from personfit.diagnostics import pairs


def misfit_of(result, scale):
    fit = result.scales[scale]
    return pairs.all_pairs(fit, pairs.paper_models(fit) | {"whole": result.deciding_model.pairs(scale)})


def test_it_explains_styles_and_straight_lines_but_not_a_dependent_pair():
    simulated = pf.simulate(2000, scales=2, items=6, reverse=2, style_sd=0.4, careless={"straight line": 0.1})
    table = simulated.table
    table["s2_03"] = table["s2_03"].mask(np.arange(len(table)) % 3 == 0, table["s2_01"])
    result = pf.screen(pf.read(table, simulated.settings), starts=1)
    means = misfit_of(result, "scale_1").mean()
    assert means["whole"] < 2 * 24 < means["Mixture"]  # a pair's table has 25 cells
    assert misfit_of(result, "scale_2").nlargest(1, "whole")[["first", "second"]].to_numpy().tolist() == [[0, 2]]


def test_groups_that_were_calibrated_apart_are_drawn_in_their_shares():
    parts = {"floor": pf.simulate(450, items=6, shape="floor"), "ceiling": pf.simulate(150, items=6, shape="ceiling")}
    table = pd.concat([part.answers.assign(site=site) for site, part in parts.items()], ignore_index=True)
    settings = {"group": "site", "scales": {"scale": {"items": list(table)[:6], "categories": [1, 2, 3, 4, 5]}}}
    result = pf.screen(pf.read(table, settings), by_group=True, starts=1)
    assert result.deciding_model.group == "floor"
    assert abs(result.deciding_model.drawn.mean() - result.survey.codes.mean()) < 0.1

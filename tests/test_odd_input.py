"""Seeded odd matrices and mangled files: finite results or a plain message, never a traceback."""

import json

import numpy as np
import pandas as pd
import pytest

import personfit as pf
from personfit.reporting.render import render_report
from personfit.reporting.sentences import headline
from personfit.reporting.summary import summary
from personfit.results.outcome import Outcome
from personfit.screening.person import Person
from personfit.survey.files.formats import load_table
from personfit.survey.reader import interpret
from personfit.survey.settings import Settings

ODDITIES = {
    "tiny": lambda a, rng: a.head(rng.integers(2, 8)),
    "sparse": lambda a, rng: a.mask(rng.random(a.shape) < 0.85),
    "constant items": lambda a, rng: a.assign(**dict.fromkeys(a.columns[::3], 1)),
    "duplicated rows": lambda a, rng: a.iloc[rng.integers(0, 3, len(a))],
    "duplicated items": lambda a, rng: a.assign(**dict.fromkeys(a.columns[1::2], a.iloc[:, 0])),
    "all random": lambda a, rng: a.apply(rng.permutation),
    "all straight": lambda a, rng: a.assign(**dict.fromkeys(a.columns, a.iloc[:, 0])),
    "an empty item": lambda a, rng: a.assign(**{a.columns[-1]: np.nan}),
    "nearly all careless": lambda a, rng: a.mask(np.repeat(rng.random((len(a), 1)) < 0.95, a.shape[1], 1), 2),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("oddity", ODDITIES)
def test_odd_answers(oddity, seed):
    rng = np.random.default_rng([seed, len(oddity)])
    design = {
        "scales": int(rng.integers(1, 4)),
        "items": int(rng.integers(2, 8)),
        "categories": int(rng.choice([2, 3, 5, 11])),
    }
    simulated = pf.simulate(int(rng.integers(30, 120)), **design, careless=0.2, fast=0.1, seed=seed)
    answers = ODDITIES[oddity](simulated.answers, rng)
    table = answers.assign(id=range(len(answers)), seconds=simulated.seconds[: len(answers)])
    try:
        result = pf.screen(pf.read(table, simulated.settings), ["survey", "paper"][seed == 2])
    except pf.InputError as error:
        assert "do not vary" in str(error)
        return
    outcome = Outcome(result, result.zone)
    assert outcome.persons()["posterior"][result.assessed].between(0, 1).all()
    for fit in result.scales.values():
        low, high = fit.mixture.prevalence_interval
        assert 0 <= low <= fit.mixture.prevalence <= high <= 1
        assert fit.mixture.log_likelihood > fit.grm.log_likelihood - 0.01
        assert np.isfinite(fit.persons["theta"][fit.scale.answered > 0]).all()
        assert not (fit.mixture.standard_errors.slopes <= 0).any()
    for row in np.flatnonzero(result.assessed)[:1]:
        assert np.isfinite(Person(result, row).expected).all()
        assert Person(result, row).reason(result.zone)
    assert json.dumps(summary(outcome), allow_nan=False)
    assert "Findings" in render_report(outcome)


@pytest.mark.parametrize(
    ("oddity", "words"),
    [("all random", "hardly correlate"), ("all straight", "one answer throughout"), ("tiny", "too few")],
)
def test_a_sample_that_cannot_show_attentive_answers_says_so_in_the_headline(oddity, words):
    simulated = pf.simulate(500, items=12)
    result = pf.screen(
        pf.read(
            ODDITIES[oddity](simulated.answers, np.random.default_rng(0)),
            {"scales": simulated.settings.to_dict()["scales"]},
        )
    )
    assert words in headline(Outcome(result, result.zone))


def test_mangled_headers_and_rows():
    table = pf.simulate(25, items=4).table
    texts = pd.DataFrame([["Id", "I like", "I love", "I want", "I need"]], columns=table.columns)
    content, refused = pd.concat([texts, table]).to_csv(index=False).encode(), 0
    pieces = [
        b"",
        b",",
        b"\n",
        b"\r",
        b'"',
        b";",
        b"\t",
        b" ",
        b"\xff",
        b"\x00",
        b"1",
        b"NA",
        b'{"ImportId"',
        b"\n,,,,\n",
        b"1e999",
    ]
    for seed in range(600):
        rng, mangled = np.random.default_rng(seed), content
        for _ in range(rng.integers(1, 6)):
            at = rng.integers(0, min(len(mangled) + 1, 90 if seed % 2 else 999))
            mangled = (
                mangled[:at]
                + pieces[rng.integers(len(pieces))]
                + mangled[at + rng.choice([0, 1, 9, 999], p=[0.4, 0.3, 0.25, 0.05]) :]
            )
        try:
            survey = interpret(load_table(mangled, "data.csv", Settings()), Settings()).survey
            assert len(survey.codes) == len(survey.ids) == len(survey.table.frame)
        except pf.InputError:
            refused += 1
    assert 0 < refused < 600

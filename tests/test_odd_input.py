"""Odd matrices and mangled files: finite results or a plain message, never a traceback."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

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


DESIGNS = st.fixed_dictionaries(
    {
        "n": st.integers(30, 120),
        "scales": st.integers(1, 3),
        "items": st.integers(2, 7),
        "categories": st.sampled_from([2, 3, 5, 11]),
        "seed": st.integers(0, 99),
    }
)


@pytest.mark.parametrize("oddity", ODDITIES)
@settings(max_examples=settings().max_examples // 12)
@given(design=DESIGNS, model=st.sampled_from(["survey", "paper"]))
def test_odd_answers(oddity, design, model):
    simulated = pf.simulate(**design, careless=0.2, fast=0.1)
    answers = ODDITIES[oddity](simulated.answers, np.random.default_rng(design["seed"]))
    table = answers.assign(id=range(len(answers)), seconds=simulated.seconds[: len(answers)])
    try:
        result = pf.screen(pf.read(table, simulated.settings), model)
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


PIECES = [b"", *b',|\n|\r|"|\'|;|\t| |\xff|\x00|1|NA|{"ImportId"|\n,,,,\n|1e999'.split(b"|")]
# Where, half of the time within the header; what goes in; and how many bytes it replaces.
EDITS = st.tuples(st.integers(0, 90) | st.integers(0, 450), st.sampled_from(PIECES), st.sampled_from([0, 1, 9, 999]))


def test_mangled_headers_and_rows():
    table = pf.simulate(25, items=4).table
    texts = pd.DataFrame([["Id", "I like", "I love", "I want", "I need"]], columns=table.columns)
    content = pd.concat([texts, table]).to_csv(index=False).encode()
    was_refused = set()

    @settings(max_examples=10 * settings().max_examples)
    @given(edits=st.lists(EDITS, min_size=1, max_size=5))
    def attempt(edits):
        mangled = content
        for at, piece, replaced in edits:
            mangled = mangled[:at] + piece + mangled[at + replaced :]
        try:
            survey = interpret(load_table(mangled, "data.csv", Settings()), Settings()).survey
            assert len(survey.codes) == len(survey.ids) == len(survey.table.frame)
            was_refused.add(False)
        except pf.InputError:
            was_refused.add(True)

    attempt()
    assert was_refused == {False, True}

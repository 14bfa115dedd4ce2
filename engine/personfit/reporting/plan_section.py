"""The report's part on the plan, copies and sources: the variables of `plan_section.html`."""

from dataclasses import replace
from typing import Any

import pandas as pd

from personfit.charts import fieldwork as charts
from personfit.reporting import fieldwork as sentences
from personfit.results.copy_sets import set_table
from personfit.results.departures import departures, effect_of_departures
from personfit.results.outcome import Outcome
from personfit.results.rule_effects import effects_of
from personfit.results.sources.days import Days
from personfit.results.sources.measures import MEASURES
from personfit.results.sources.scorecard import Scorecard
from personfit.screening.rules import title_of, words_for
from personfit.survey.settings import Settings
from personfit.wording import percent

MOST_SETS = 20
MOST_SOURCES = 10
MOST_CHARTS = 3  # for one column


def plan_section(outcome: Outcome, respondents: bool) -> dict[str, Any]:
    """Ids appear only with `respondents`, and addresses never."""
    result = outcome.result
    return {
        "sentence": sentences.plan_sentence(outcome),
        "diagram": charts.flow_diagram(len(result.survey), outcome.steps),
        "rules": _rule_table(outcome),
        "notes": list(sentences.plan_notes(outcome)),
        "departures": departures(outcome),
        "effect_of_departures": effect_of_departures(outcome),
        "copies": sentences.copies_sentence(result) or sentences.NO_COPIES,
        "repeats": sentences.repeats_sentence(result.survey),
        "sets": _set_table(outcome, sentences.may_list_ids(result.survey, respondents)),
        "n_sets": len(result.copies.sets),
        "sources": [_source(card) for card in outcome.scorecards],
        "caution": sentences.SOURCES_CAUTION,
    }


def printed_settings(outcome: Outcome, respondents: bool) -> Settings:
    """Without the lists of addresses, and without those of ids unless these may be shown."""
    settings = outcome.settings
    if sentences.may_list_ids(outcome.result.survey, respondents):
        return replace(replace(settings, id=None).without_ids(), id=settings.id)
    return settings.without_ids()


def _rule_table(outcome: Outcome) -> pd.DataFrame:
    effects = effects_of(outcome)
    rows = [
        {
            "respondents who": words_for(effect.rule, outcome.settings),
            "meet it": effect.meeting.sum(),
            "taken in its turn": effect.in_turn.sum(),
            "by no other rule": effect.only.sum(),
            "of those, typical": effect.only_verdicts["typical"],
        }
        for effect in effects
    ]
    return pd.DataFrame(rows, pd.Index([title_of(effect.rule) for effect in effects], name="rule"))


def _set_table(outcome: Outcome, with_ids: bool) -> pd.DataFrame:
    table = set_table(outcome).head(MOST_SETS)
    table["least agreement with the first"] = table["least agreement with the first"].map(percent)
    if with_ids:
        table["ids"] = [", ".join(outcome.result.survey.ids[rows]) for rows in outcome.result.copies.sets[:MOST_SETS]]
    return table


def _source(card: Scorecard) -> dict[str, Any]:
    table = sentences.shown_scorecard(card).head(max(MOST_SOURCES, len(card.named)))
    for key in card.comparisons:
        table[MEASURES[key].title] = table[MEASURES[key].title].map(MEASURES[key].text)
    return {
        "column": card.column,
        "by_day": isinstance(card, Days),
        "sentence": sentences.sources_sentence(card),
        "table": table,
        "n": len(card.names),
        "charts": {MEASURES[key].title: charts.scorecard(card, key) for key in card.notable[:MOST_CHARTS]},
    }

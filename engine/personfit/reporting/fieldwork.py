"""The plan, copies and sources in sentences and as plain data. They say what answers look like, never why."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import pandas as pd

from personfit.errors import did_you_mean, listed
from personfit.results.departures import departures
from personfit.results.outcome import Outcome
from personfit.results.rule_effects import Effect, rule_table
from personfit.results.sources.days import Change, Days
from personfit.results.sources.measures import MEASURES
from personfit.results.sources.scorecard import Scorecard
from personfit.screening.rules import LAPSE
from personfit.screening.screen import Screening
from personfit.survey.repeats import repeat_counts
from personfit.survey.row_kinds import NOUNS, counted_rows
from personfit.survey.survey import Survey
from personfit.wording import counted, joined, percent

MOST_NAMED = 4
FEWEST_WASTED = 5
NO_COPIES = "No two records share more answers than chance explains."
SOURCES_CAUTION = (
    "Standing out says what a source's answers look like, not why: it may have reached other people. "
    "It is a reason to look, never proof against anybody."
)


def plan_sentence(outcome: Outcome) -> str:
    """How many leave, and how many stay."""
    n_respondents = int(outcome.respondents.sum())
    n_removed = int((outcome.removed & outcome.respondents).sum())
    share = percent(n_removed / max(n_respondents, 1), 1)
    who = "The plan and your decisions remove" if outcome.log.by_row else "The plan removes"
    whom = f"{n_removed:,} of {counted(n_respondents, 'respondent')} ({share})" if n_removed else "nobody"
    sentences = [f"{who} {whom}, leaving {n_respondents - n_removed:,}."]
    if n_blanked := outcome.lapses_blanked.sum():
        sentences.append(f"For {n_blanked:,} of them the answers after a lapse are blank.")
    if dropped := non_respondents(outcome):
        sentences.append(f"The cleaned data also leave out {dropped}.")
    return " ".join(sentences)


def non_respondents(outcome: Outcome) -> str:
    """Such as "2 previews and 1 refusal of consent"; "" if there are none."""
    kinds = pd.Series(outcome.removed_by[~outcome.respondents]).value_counts()
    return joined([counted_rows(kind, kinds[kind]) for kind in NOUNS if kind in kinds])


def waste_warning(effect: Effect) -> str:
    """Where most of those whom only this rule removes look attentive; otherwise ""."""
    n_typical = effect.only_verdicts["typical"]
    is_about_care = effect.rule.kind in ("checks_failed", "seconds_per_item", "index")
    if not is_about_care or n_typical < FEWEST_WASTED or 2 * n_typical <= effect.only.sum():
        return ""
    return f"This rule may throw away good answers: {n_typical:,} of the {effect.only.sum():,} look typical."


def plan_notes(outcome: Outcome) -> Iterator[str]:
    """On rules that may not do what was meant."""
    settings = outcome.settings
    for rule in outcome.plan:
        if rule.listed and not settings.names_people(rule.subject, rule.listed):
            column = outcome.result.survey.table.columns[rule.subject]
            if absent := [value for value in rule.listed if not column.holds([value]).any()]:
                hint = did_you_mean(absent[0], [*column.counts][:100]) if isinstance(absent[0], str) else ""
                yield f"The plan's rule '{rule.key}' lists {listed(absent)}, which no row has.{hint}"
        if rule.key == LAPSE and "lapse_onset" not in outcome.result.scores:
            yield "The plan blanks nothing, since this model finds no lapses in these data."


def copies_sentence(result: Screening) -> str:
    """How many there are; empty without any."""
    copies = result.copies
    if not copies.sets:
        return ""
    return (
        f"{copies.in_a_set.sum():,} records, in {counted(len(copies.sets), 'set')}, look like copies of each other. "
        "They share more answers than chance explains."
    )


def repeats_sentence(survey: Survey) -> str:
    """Empty without a column of ids or addresses. It quotes neither."""
    counts = [f"{n:,} under '{name}'" for name, n in repeat_counts(survey).items()]
    return f"Records that repeat an earlier one's id or address: {joined(counts)}." if counts else ""


def sources_sentence(card: Scorecard) -> str:
    """Which sources or days stand out, and with what."""
    by_day = isinstance(card, Days)
    changes = [_change_sentence(change) for change in card.changes[:2]] if isinstance(card, Days) else []
    among = counted(len(card.names), "day") if by_day else f"{counted(len(card.names), 'source')} in '{card.column}'"
    if not card.named:
        steady = ", and nothing changed over time" if by_day else ""
        return " ".join(changes) or f"None of the {among} stands out{steady}."
    named = [
        f"{name} has {joined([MEASURES[key].finding for key in measures[:2]])}."
        for name, measures in list(card.named.items())[:MOST_NAMED]
    ]
    more = ["The scorecard has the others."] if len(card.named) > MOST_NAMED else []
    verb = "stands" if len(card.named) == 1 else "stand"
    return " ".join([*changes, f"Of the {among}, {len(card.named):,} {verb} out.", *named, *more])


def shown_scorecard(card: Scorecard, shrink: bool = True) -> pd.DataFrame:
    """The scorecard under titles that need no manual."""
    table = card.table(shrink)
    table["stands_out_on"] = [
        ", ".join(MEASURES[key].title for key in card.named.get(name, ())) for name in table.index
    ]
    titles = {key: measure.title for key, measure in MEASURES.items()}
    return table.rename(columns={"n": "Respondents", "stands_out_on": "Stands out on", **titles})


def all_scorecards(outcome: Outcome) -> pd.DataFrame:
    """The contents of `sources.csv`."""
    tables = {card.column: card.table().rename_axis("source") for card in outcome.scorecards}
    return pd.concat(tables, names=["column"]).reset_index()


def findings(outcome: Outcome) -> list[str]:
    """What is worth a line on the command line."""
    has_repeats = any(repeat_counts(outcome.result.survey).values())
    repeats = [repeats_sentence(outcome.result.survey)] if has_repeats else []
    amiss = [sources_sentence(card) for card in outcome.scorecards if card.notable]
    departed = [f"Departure from the registration: {sentence}" for sentence in departures(outcome) or ()]
    return [plan_sentence(outcome), *repeats, *amiss, *departed]


def fieldwork_summary(outcome: Outcome) -> dict[str, Any]:
    """The part of `summary.json` on the plan, copies and sources. It holds no id or address."""
    copies = outcome.result.copies
    return {
        "removed_by": pd.Series(outcome.removed_by[outcome.removed]).value_counts().to_dict(),
        "plan": rule_table(outcome).to_dict("index"),
        "departures": departures(outcome),
        "copies": {"sets": len(copies.sets), "records": int(copies.in_a_set.sum())},
        "repeats": repeat_counts(outcome.result.survey),
        "sources": {
            card.column: {"named": card.named, "changes": [asdict(change) for change in _changes(card)]}
            for card in outcome.scorecards
        },
    }


def may_list_ids(survey: Survey, respondents: bool) -> bool:
    """Whether a report or summary quotes ids: if asked to, unless they are addresses."""
    return respondents and survey.settings.id not in survey.addresses


def _changes(card: Scorecard) -> list[Change]:
    return card.changes if isinstance(card, Days) else []


def _change_sentence(change: Change) -> str:
    measure = MEASURES[change.measure]
    verb = "rose" if change.after > change.before else "fell"
    return (
        f"On {change.day} {measure.subject} {verb} from {measure.text(change.before)} to {measure.text(change.after)}."
    )

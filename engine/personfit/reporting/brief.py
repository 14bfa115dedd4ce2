"""One page for a stakeholder: how many were set aside and why, whether the results stand, and what to do next.

It has one percentage, and no log odds, no index and no id.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import plotly.graph_objects as go

from personfit.arrays import Bools
from personfit.charts import persons
from personfit.charts.theme import LOOKS
from personfit.results.analyses.conclusions import MATERIAL_SHIFT, Grade, dependence
from personfit.results.analyses.estimation import Analysis
from personfit.results.fairness import Fairness, who_in_words
from personfit.results.impact import THE_TWO_MOST_MOVED, Impact
from personfit.results.outcome import Outcome
from personfit.screening.person import Person
from personfit.screening.rules import words_for
from personfit.survey.plan import REVIEW, Rule
from personfit.survey.repeats import repeating
from personfit.verdict.verdicts import ABERRANT, TYPICAL, UNDECIDED, VERDICTS
from personfit.wording import counted, joined, percent

MOST_REASONS = 5
MOST_RESULTS = 3
SHEET_HEIGHT = 175
SHEETS_LEGEND = (
    "Each dot is an answer, question by question. The blue shading is what that person's other answers lead one to "
    "expect."
)
PLAIN_RULES = {  # where a rule's own words are technical
    "index": "gave a pattern of answers that a statistical check marks as unusual",
    "unfinished": "left too much of the survey unanswered",
    "verdict": "answered in a way that looks careless",
}
ANSWERS = {
    Grade.STANDS: "Yes, the results stand.",
    Grade.SHIFTS: "Some figures shift by more than their sampling error.",
    Grade.TURNS: "No: a conclusion depends on who is set aside.",
}


@dataclass(frozen=True)
class Sheet:
    """One real respondent's answers, without their id."""

    title: str
    caption: str
    chart: go.Figure


@dataclass(frozen=True)
class Brief:
    headline: str
    reasons: list[str]
    answer: str  # to "Do the results stand?"
    results: list[str]
    next_steps: list[str]
    sheets: list[Sheet]


def brief_of(impact: Impact, fairness: Fairness, attempts: Mapping[str, Analysis | str]) -> Brief:
    """The results are the stated analyses, or without any the scales' means and correlations."""
    outcome = impact.outcome
    analyses = {name: found for name, found in attempts.items() if isinstance(found, Analysis)}
    grade, results = _of_analyses(analyses) if analyses and impact.most_moved else _of_scales(impact)
    if failed := len(attempts) - len(analyses):
        results.append(f"{failed:,} of the analyses could not be computed.")
    answer = ANSWERS[grade] if grade is not None else "Too few respondents are left to say."
    steps = _next_steps(outcome, fairness, grade, bool(analyses))
    return Brief(_headline(outcome), _reasons(outcome), answer, results, steps, _sheets(outcome))


def _headline(outcome: Outcome) -> str:
    n_respondents = int(outcome.respondents.sum())
    n_removed = int(outcome.removed[outcome.respondents].sum())
    everybody = counted(n_respondents, "respondent")
    if not n_removed:
        return f"None of the {everybody} is set aside."
    share = percent(n_removed / n_respondents, int(n_removed < n_respondents / 10))
    return f"{n_removed:,} of {everybody} ({share}) {'is' if n_removed == 1 else 'are'} set aside."


def _reasons(outcome: Outcome) -> list[str]:
    """Their counts add up to the headline's."""
    words = {rule.key: _rule_in_words(rule, outcome) for rule in outcome.plan} | {
        REVIEW: "left on a reviewer's decision"
    }
    counts = {key: n for key in words if (n := np.count_nonzero(outcome.removed_by == key))}
    keys = sorted(counts, key=lambda key: -counts[key])
    reasons = [f"{counts[key]:,} {words[key]}." for key in keys[:MOST_REASONS]]
    if keys[MOST_REASONS:]:
        reasons.append(f"{sum(counts[key] for key in keys[MOST_REASONS:]):,} met another rule of the plan.")
    if n_blanked := np.count_nonzero(outcome.lapses_blanked | outcome.blanked_on_review):
        reasons.append(f"For {n_blanked:,} of those who stay, part of the answers is left out.")
    if n_others := int(np.count_nonzero(~outcome.respondents)):
        reasons.append(f"The file also has {counted(n_others, 'row')} that did not count as respondents.")
    return reasons


def _rule_in_words(rule: Rule, outcome: Outcome) -> str:
    words = PLAIN_RULES.get(rule.kind) or words_for(rule, outcome.settings)
    if rule.kind != "verdict":
        return words
    rows = np.flatnonzero(outcome.removed_by == rule.key)
    patterns = outcome.result.verdict_table(outcome.zone, rows)["pattern"]
    commonest = patterns[patterns != ""].value_counts().head(3)
    if rule.value != "aberrant":
        words = "answered in a way that is or may be careless"
    named = joined([f"“{pattern}” ({n:,})" for pattern, n in commonest.items()], "or")
    return f"{words}, most often {named}" if named else words


def _of_analyses(analyses: Mapping[str, Analysis]) -> tuple[Grade | None, list[str]]:
    found = {name: dependence(analysis) for name, analysis in analyses.items()}
    names = sorted(found, key=lambda name: (found[name].grade, found[name].shift), reverse=True)
    results = [f"{name}: {found[name].claim}." for name in names[:MOST_RESULTS]]
    if rest := names[MOST_RESULTS:]:
        n_standing = sum(found[name].grade == Grade.STANDS for name in rest)
        results.append(f"Of the remaining analyses, {n_standing} of {len(rest)} hold under every choice.")
    return found[names[0]].grade, results


def _of_scales(impact: Impact) -> tuple[Grade | None, list[str]]:
    if impact.changes_nothing:
        return Grade.STANDS, ["Every answer stays in the data."]
    if not impact.most_moved:
        return None, []
    results = []
    grade = Grade.STANDS
    for words, row in impact.most_moved:
        is_material = abs(row["shift_se"]) >= MATERIAL_SHIFT
        grade = Grade.SHIFTS if is_material else grade
        results.append(
            f"The {words} goes from {row['estimate'] - row['change']:z.2f} to {row['estimate']:z.2f}, which is "
            f"{'more' if is_material else 'less'} than its sampling error."
        )
    if len(results) > 1:
        results.append(THE_TWO_MOST_MOVED)
    return grade, results


def _next_steps(outcome: Outcome, fairness: Fairness, grade: Grade | None, has_analyses: bool) -> list[str]:
    steps = []
    if outcome.result.doubt:
        steps.append("Do not rely on the flags: these questions cannot show who was careless.")
    if not fairness.standing_out.empty:
        who = who_in_words(fairness.standing_out.iloc[0])
        steps.append(f"Check that nobody is silenced: {who} are set aside, a far larger share than of the rest.")
    is_open = ~outcome.removed & (outcome.log.column(len(outcome.verdicts)) == "")
    if n_doubtful := np.count_nonzero(is_open & np.isin(outcome.verdicts, [UNDECIDED, ABERRANT])):
        steps.append(f"Review the {n_doubtful:,} who stay in the data although their answers may be careless.")
    if n_copies := np.count_nonzero(repeating(outcome.result.copies.first, ~outcome.removed)):
        steps.append(f"Look into the {n_copies:,} who stay although their answers look like a copy of another's.")
    if grade == Grade.STANDS:
        steps.append("Use the cleaned data, and say how many were set aside and why.")
    else:
        steps.append("Report the results both with and without those set aside.")
    if not has_analyses:
        steps.append("Have the analysis that you will act on tested too: only the scales are compared here.")
    return steps


def _sheets(outcome: Outcome) -> list[Sheet]:
    sheets = []
    for verdict, title in ((TYPICAL, "An attentive sheet"), (ABERRANT, "A sheet that looks careless")):
        if (rows := outcome.verdicts == verdict).any():
            person = Person(outcome.result, _middling(outcome, rows))
            chart = persons.answers(person)
            colour = {"color": LOOKS[VERDICTS[verdict]].colour}
            chart.update_traces({"marker": colour, "line": colour}, selector={"type": "scatter"})
            chart.update_layout(height=SHEET_HEIGHT, margin={"t": 22, "b": 0}, xaxis_title=None)
            # The card's second sentence holds statistics.
            looks = person.reason(outcome.zone).partition(". ")[0].removesuffix(".")
            sheets.append(Sheet(title, f"{looks}.", chart))
    return sheets


def _middling(outcome: Outcome, among: Bools) -> int:
    """Neither the most nor the least striking of those who answered most."""
    answered = outcome.result.survey.answered
    rows = np.flatnonzero(among & (answered >= np.median(answered[among])))
    return int(rows[np.argsort(outcome.result.log_odds[rows], kind="stable")[len(rows) // 2]])

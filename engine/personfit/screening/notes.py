"""Sentences about whatever in the data limits a fit."""

from collections.abc import Sequence

import numpy as np

from personfit.arrays import Floats
from personfit.diagnostics.scale_notes import identification_problem
from personfit.errors import listed
from personfit.survey.structure import correlations, second_trait
from personfit.survey.survey import Survey
from personfit.verdict.judgement import Judgement

FEWEST_TO_LEARN_FROM = 20
FLAT_SLOPE, WEAK_SLOPE = 0.35, 0.55  # loadings of .19 and .29


def survey_notes(survey: Survey, judgements: Sequence[Judgement], log_odds: Floats) -> list[str]:
    notes = list(dict.fromkeys(note for judged in judgements for note in _calibration_notes(judged)))
    typical = log_odds <= 0
    slopes = np.abs(judgements[0].model.parameters.items.slopes)
    weak = [name for name, items in zip(survey.scales, survey.item_slices) if np.median(slopes[items]) < WEAK_SLOPE]
    if weak:
        notes.append(
            f"The items of {listed(weak)} hardly go together. If they were not meant as a scale, leave them out."
        )
    for scale in survey.scales.values():
        if scale.name in survey.recoded:
            notes.append(
                f"In scale '{scale.name}', the items under `reverse` already agree with the rest, so the keys were "
                "set aside. Answers as they were given expose straight lines far better than recoded ones."
            )
        side = second_trait(correlations(scale.codes[typical]), int(np.count_nonzero(scale.answered[typical])))
        if side is None:
            continue
        names = np.array(scale.items)
        if scale.reverse is not None and len(set(side == scale.reverse)) == 1:
            notes.append(
                f"In scale '{scale.name}', the reverse-worded items form a factor of their own. Keep them in: they "
                "expose straight lines. Someone flagged on this scale alone may just have been tripped by the wording."
            )
        else:
            notes.append(
                f"Scale '{scale.name}' seems to hold two traits: {listed(names[side])} against {listed(names[~side])}. "
                "Splitting it will sharpen the verdicts."
            )
    if len(survey.scales) == 1 and (problem := identification_problem(next(iter(survey.scales.values())))):
        notes.append(problem)
    return notes


def doubt_about(survey: Survey, slopes: Floats, log_odds: Floats) -> str | None:
    """Every model here learns what attentive answers look like from the sample. Some samples do not show it."""
    typical = survey.codes[log_odds <= 0]
    if len(typical) < FEWEST_TO_LEARN_FROM:
        return (
            f"Fewer than {FEWEST_TO_LEARN_FROM} people look attentive, too few to learn "
            "from, so these verdicts are unreliable."
        )
    if np.mean(np.abs(slopes)) < FLAT_SLOPE:
        return "The items hardly correlate, so attentive answers look like random ones, and these verdicts say little."
    if np.mean(typical.view(np.uint8).min(axis=1) == typical.max(axis=1)) > 0.8:
        return (
            "Nearly everybody gave one answer throughout. The model takes that as "
            "typical, so these verdicts say little."
        )
    return None


def _calibration_notes(judged: Judgement) -> list[str]:
    model, answered = judged.model, judged.respondents.survey.answered[judged.respondents.rows] > 0
    notes = [
        f"'{item}' nearly repeats '{kept}', which a GRM cannot fit, so it is left out of the verdict. "
        "Consider dropping it from the scale."
        for item, kept in model.preparation.left_out.items()
    ]
    if not judged.findings.sees_both_directions[answered].any() and model.parameters.guessing is None:
        is_binary = model.parameters.items.n_categories.max() == 2
        for_tests = " If these are right and wrong answers, state the test's `options`." if is_binary else ""
        notes.append(
            "No items clearly point opposite ways, so they cannot expose a straight line: whoever rates everything "
            "alike may be honest. Only answers spread evenly at random, or the times by themselves, can make a person "
            "aberrant here. Reverse-worded items would settle the rest." + for_tests
        )
    if model.other_profile is not None:
        notes.append(
            "Many of the flagged share an item profile of their own, which careless people do not. They may be a "
            "different group, such as another language version, and stay undecided. Calibrate the groups separately."
        )
    if not model.convergence.converged:
        notes.append(str(model.convergence))
    return [f"{judged.group}: {note}" if judged.group else note for note in notes]

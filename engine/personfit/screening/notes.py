"""Sentences about whatever in the data limits a fit."""

from collections.abc import Mapping

import numpy as np

from personfit.arrays import Codes, Floats
from personfit.diagnostics.scale_notes import identification_problem
from personfit.errors import listed
from personfit.survey.structure import correlations, second_trait
from personfit.survey.survey import Survey
from personfit.verdict.survey_model import SurveyModel

FEWEST_TO_LEARN_FROM = 20
FLAT_SLOPE = 0.35  # a loading of .19
WEAK_SLOPE = 0.55  # of .29
REPEATED = 1.5
NEARLY_EVERYBODY = 0.8
SLIDER = 21  # categories, or more
FEWEST_PER_CATEGORY = 5  # persons


def survey_notes(survey: Survey, models: Mapping[str, SurveyModel], log_odds: Floats) -> list[str]:
    """Advice on whatever limits the whole-survey model in this survey."""
    notes = list(
        dict.fromkeys(note for group, model in models.items() for note in _calibration_notes(survey, group, model))
    )
    typical = log_odds <= 0
    slopes = np.abs(next(iter(models.values())).parameters.items.slopes)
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
        n_categories = scale.n_categories.max()
        if n_categories >= SLIDER and np.count_nonzero(scale.answered) < FEWEST_PER_CATEGORY * n_categories:
            notes.append(
                f"Scale '{scale.name}' has {n_categories} categories, too many to learn from so few people, and "
                "careless answers on it may pass. Cut sliders from 0 to 100 into fewer with `bins`."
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
    if _keep_to_one_answer(survey.codes[~np.isnan(log_odds)]):
        return "Nearly everybody gave one answer throughout, so these verdicts say little."
    typical = survey.codes[log_odds <= 0]
    if len(typical) < FEWEST_TO_LEARN_FROM:
        return (
            f"Fewer than {FEWEST_TO_LEARN_FROM} people look attentive, too few to learn "
            "from, so these verdicts are unreliable."
        )
    if np.mean(np.abs(slopes)) < FLAT_SLOPE:
        return "The items hardly correlate, so attentive answers look like random ones, and these verdicts say little."
    if _keep_to_one_answer(typical):
        return "Nearly all who look attentive gave one answer throughout, so these verdicts say little."
    return None


def _keep_to_one_answer(codes: Codes) -> bool:
    """Whether nearly all of these rows do. Unsigned, a missing answer is never the least."""
    return bool(np.count_nonzero(codes.view(np.uint8).min(axis=1) == codes.max(axis=1)) > NEARLY_EVERYBODY * len(codes))


def _calibration_notes(survey: Survey, group: str, model: SurveyModel) -> list[str]:
    parameters = model.parameters
    notes = [
        f"'{survey.items[item]}' nearly repeats '{survey.items[kept]}', which a GRM cannot fit, so it is left out of "
        "the verdict. Consider dropping it from the scale."
        for item, kept in model.left_out.items()
    ]
    if parameters.guessing is None and not (parameters.items.slopes < -FLAT_SLOPE).any():
        is_binary = parameters.items.n_categories.max() == 2
        for_tests = " If these are right and wrong answers, state the test's `options`." if is_binary else ""
        notes.append(
            "No item is clearly reverse-worded, so whoever rates a scale's items all alike may be honest, and such "
            "answers settle little. Reverse-worded items, times or attention checks would settle more." + for_tests
        )
    if parameters.repetition > REPEATED:
        notes.append(
            "Several scales ask much the same, as blocks about brands or waves do. So that a quirk counts once, the "
            f"answers' evidence is divided by {parameters.repetition:.1f}."
        )
    if model.other_group is not None:
        notes.append(
            "Many of the flagged share an item profile of their own, which careless people do not. They may be a "
            "different group, such as another language version, and stay undecided. Calibrate the groups separately."
        )
    if not model.convergence.converged:
        notes.append(str(model.convergence))
    return [f"{group}: {note}" if group else note for note in notes]

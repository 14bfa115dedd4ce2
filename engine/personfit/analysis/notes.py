"""Sentences about whatever in the data limits a fit."""

from collections.abc import Sequence
from math import prod

import numpy as np
from scipy.sparse.csgraph import connected_components

from personfit.analysis.judgement import Judgement
from personfit.arrays import MISSING, Floats
from personfit.errors import listed
from personfit.models.items import Items
from personfit.models.mixture import orientation
from personfit.models.objective import STEEPEST_SLOPE
from personfit.survey.scale import Scale
from personfit.survey.structure import correlations, second_trait
from personfit.survey.survey import Survey

FEWEST_TO_LEARN_FROM = 20
FLAT_SLOPE, WEAK_SLOPE = 0.35, 0.55  # loadings of .19 and .29


def identification_problem(scale: Scale) -> str | None:
    """Why these data cannot determine the mixture, if they cannot."""
    used = [int(np.count_nonzero(counts)) for counts in scale.counts]
    varied = [count for count in used if count > 1]
    n_parameters, n_persons = sum(varied) + 1, int(np.count_nonzero(scale.answered))
    if prod(varied) - 1 <= n_parameters or len(varied) < 3:
        return (
            f"With {len(varied)} varying items the model is not identified: quite different slopes and prevalences "
            "fit equally well, or nearly so. Add items."
        )
    if n_persons < 2 * max(varied) + 10:
        return f"With only {n_persons} respondents the model is not identified. Collect more before relying on it."
    answered = (scale.codes[:, np.array(used) > 1] != MISSING).astype(np.float32)
    n_parts, part_of = connected_components(answered.T @ answered > 0)
    if n_parts > 1:
        apart = np.array(scale.items)[np.array(used) > 1][part_of != part_of[0]]
        return (
            f"Nobody answered {listed(apart)} together with the other items, so the model is not identified: "
            "nothing ties the parts to one trait. Make them separate scales."
        )
    return None


def item_notes(scale: Scale, *fits: Items) -> list[str]:
    """The last of the fits is the one whose slopes are held against the keys."""
    notes = []
    for item, labels, counts in zip(scale.items, scale.labels, scale.counts):
        unused = [label for label, count in zip(labels, counts) if not count]
        if len(unused) == len(labels):
            notes.append(f"Nobody answered '{item}', so it plays no part.")
        elif len(unused) == len(labels) - 1:
            notes.append(f"Everybody gave the same answer to '{item}', so it says nothing about the trait.")
        elif unused:
            notes.append(
                f"Nobody chose {listed(unused)} on '{item}'. It still counts as offered, and typical "
                "respondents are taken almost never to choose it."
            )
    names, slopes = np.array(scale.items), fits[-1].slopes
    steep = np.any([np.abs(items.slopes) > STEEPEST_SLOPE - 0.01 for items in fits], axis=0)
    if steep.any():
        notes.append(
            f"The slope of {listed(names[steep])} ran away and is held at {STEEPEST_SLOPE:g}. "
            "Look for items that repeat each other, and keep one."
        )
    if scale.reverse is not None:
        against = np.where(scale.reverse, -slopes, slopes) * orientation(slopes, scale.reverse) < -0.3
        if against.any():
            notes.append(
                f"The answers to {listed(names[against])} run against the declared direction. Check `reverse`."
            )
    return notes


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

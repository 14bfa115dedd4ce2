"""Sentences about whatever in one scale's answers limits its fit."""

from math import prod

import numpy as np
from scipy.sparse.csgraph import connected_components

from personfit.arrays import MISSING
from personfit.errors import listed
from personfit.model.items import Items
from personfit.model.mixture import orientation
from personfit.model.objective import STEEPEST_SLOPE
from personfit.survey.scale import Scale
from personfit.wording import counted


def identification_problem(scale: Scale) -> str | None:
    """A sentence on why these data cannot determine the mixture; None if they can."""
    used = [int(np.count_nonzero(counts)) for counts in scale.counts]
    varied = [count for count in used if count > 1]
    n_parameters = sum(varied) + 1
    n_persons = int(np.count_nonzero(scale.answered))
    if prod(varied) - 1 <= n_parameters or len(varied) < 3:
        return (
            f"With {counted(len(varied), 'varying item')} the model is not identified: quite different slopes and "
            "prevalences fit equally well, or nearly so. Add items."
        )
    if n_persons < 2 * max(varied) + 10:
        few = counted(n_persons, "respondent")
        return f"With only {few} the model is not identified. Collect more before relying on it."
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
    """Sentences on unused categories and odd slopes. The last fit's slopes are held against the keys."""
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
    names = np.array(scale.items)
    slopes = fits[-1].slopes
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

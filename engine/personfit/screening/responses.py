"""A survey as the arrays that a model sees."""

import numpy as np

from personfit.arrays import MISSING, Ints
from personfit.model.responses import Questionnaire, Responses
from personfit.survey.survey import Survey

FEWEST_TIMED = 20


def questionnaire_of(
    survey: Survey, rows: Ints | slice = slice(None), times: bool = True, checks: bool = True
) -> Questionnaire:
    """With the timers that tell these rows apart, and the checks, unless they are left out."""
    scales = survey.scales.values()
    sizes = np.array([len(scale.items) for scale in scales])
    place = {item: at for at, item in enumerate(survey.items)}
    seconds = survey.seconds.iloc[rows, : None if times else 0]
    usable = [
        name for name, column in seconds.items() if column.count() >= FEWEST_TIMED and column.min() < column.max()
    ]
    return Questionnaire(
        survey.n_categories,
        sizes,
        survey.order,
        np.repeat([scale.options or 0 for scale in scales], sizes),
        {name: tuple(place[item] for item in survey.pages.get(name, ())) for name in usable},
        tuple(survey.checks) if checks else (),
    )


def responses_of(survey: Survey, questionnaire: Questionnaire, rows: Ints | slice = slice(None)) -> Responses:
    """These rows. A timer or check that the survey lacks is unknown for everybody."""
    scales = survey.scales.values()
    chosen = None
    if any(scale.chosen is not None for scale in scales):
        unknown = np.full_like(survey.codes[rows], MISSING)
        parts = zip(scales, survey.item_slices)
        chosen = np.hstack(
            [unknown[:, items] if scale.chosen is None else scale.chosen[rows] for scale, items in parts]
        )
    seconds = survey.seconds.iloc[rows].reindex(columns=list(questionnaire.timers))
    passed = survey.checks.iloc[rows].reindex(columns=list(questionnaire.checks))
    return Responses(
        questionnaire,
        survey.codes[rows],
        weights=None if survey.weights is None else survey.weights[rows],
        chosen=chosen,
        positions=None if survey.positions is None else survey.positions[rows],
        seconds=seconds.to_numpy(float) if questionnaire.timers else None,
        failed=1 - passed.to_numpy(float) if questionnaire.checks else None,
    )

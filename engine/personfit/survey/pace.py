"""How long a person took for an item."""

import numpy as np

from personfit.arrays import MISSING, Floats
from personfit.survey.survey import Survey


def seconds_per_item(survey: Survey) -> Floats:
    """The time taken over the answers given in it; NaN where either is unknown."""
    seconds = survey.seconds
    if survey.pages:
        seconds = seconds[list(survey.pages)]
        answered = _answered_on_timed_pages(survey)
    else:
        medians = survey.median_seconds
        if len(medians) > 2 and medians.max() >= medians.sum() / 2:
            seconds = seconds.drop(columns=medians.idxmax())  # a total beside the pages
        answered = survey.answered.astype(float)
    return seconds.sum(axis=1, min_count=1).to_numpy(float) / np.where(answered > 0, answered, np.nan)


def _answered_on_timed_pages(survey: Survey) -> Floats:
    place = {item: at for at, item in enumerate(survey.items)}
    answered = np.zeros(len(survey))
    for timer, items in survey.pages.items():
        on_page = survey.codes[:, [place[item] for item in items]] != MISSING
        answered += on_page.sum(axis=1) * survey.seconds[timer].notna().to_numpy()
    return answered

"""Single answers of a live survey, read as the calibration's own file was."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from personfit.arrays import MISSING, MOST_CATEGORIES
from personfit.survey.codebook import described
from personfit.survey.column import Answer, answer_of, plain
from personfit.survey.settings import Settings
from personfit.survey.survey import survey_of
from personfit.survey.table import table_of

MOST_REMEMBERED = 100_000


class Meaning(NamedTuple):
    code: int = MISSING  # of an item
    failed: float = np.nan  # of a check
    option: int = MISSING  # equal for equal answers


@dataclass(frozen=True)
class LiveAnswers:
    """Reading takes longer than judging, so each answer to each item is read once."""

    settings: Settings
    known: dict[tuple[str, Answer | None], Meaning] = field(default_factory=dict)

    def meanings(self, answers: Mapping[str, Answer | None]) -> dict[str, Meaning]:
        """Of each of one person's answers, by item or check."""
        meanings = {name: self.known[name, answer] for name, answer in answers.items() if (name, answer) in self.known}
        if len(meanings) < len(answers):
            meanings = self._read(answers)
            if len(self.known) < MOST_REMEMBERED:
                self.known.update({(name, answers[name]): meaning for name, meaning in meanings.items()})
        options: dict[Answer, int] = {}
        for name in sorted(meanings.keys() & self._keyed_items()):
            option = options.setdefault(plain(answer_of(answers[name] or "")), len(options))
            meanings[name] = meanings[name]._replace(option=option % MOST_CATEGORIES)
        return meanings

    def _keyed_items(self) -> set[str]:
        return {item for scale in self.settings.scales.values() if scale.key for item in scale.items}

    def _read(self, answers: Mapping[str, Answer | None]) -> dict[str, Meaning]:
        stated = self.settings
        settings = Settings(scales=stated.scales, missing=stated.missing, checks=stated.checks, labels=stated.labels)
        names = list(
            dict.fromkeys([*(item for scale in stated.scales.values() for item in scale.items), *stated.checks])
        )
        row = pd.DataFrame([[answers.get(name) for name in names]], columns=names, dtype=object)
        survey = survey_of(described(table_of(row, "answers"), settings), settings)
        meanings = {item: Meaning(code=code) for item, code in zip(survey.items, survey.codes[0].tolist())}
        meanings |= {check: Meaning(failed=1 - passed.iloc[0]) for check, passed in survey.checks.items()}
        return {name: meanings[name] for name in answers}

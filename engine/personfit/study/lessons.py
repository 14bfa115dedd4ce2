"""A tour of Braeken and van Laar (2025) and Bell (1982). The lessons' words are in `lessons.toml`."""

import tomllib
from dataclasses import dataclass
from importlib.resources import files

from personfit.study.lab import Scenario


@dataclass(frozen=True)
class Lesson:
    """The text is Markdown, with mathematics between dollar signs."""

    title: str
    minutes: int
    question: str
    scenario: Scenario
    view: str
    controls: list[str]  # the scenario's fields to play with
    equations: list[str]  # LaTeX
    explanation: str
    try_this: str
    notice: str
    exercise: str
    answer: str


def _lessons() -> dict[str, Lesson]:
    stated = tomllib.loads(files("personfit.study").joinpath("lessons.toml").read_text("utf-8"))
    return {
        title: Lesson(**lesson | {"title": title, "scenario": Scenario(**lesson["scenario"])})
        for title, lesson in stated.items()
    }


LESSONS = _lessons()
TOUR_MINUTES = sum(lesson.minutes for lesson in LESSONS.values())

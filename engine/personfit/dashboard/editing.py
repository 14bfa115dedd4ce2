"""The acts of the Data page that change more than the settings. Each is one step to undo."""

from dataclasses import replace

from personfit.dashboard.data import Data
from personfit.screening.calibration import Calibration, survey_for
from personfit.storage.comparing import differences
from personfit.storage.document import Asked, Choices
from personfit.survey.codebook import described
from personfit.survey.editing import with_scale
from personfit.survey.proposals.propose import Proposal, completed_scale
from personfit.survey.settings import ScaleSettings, Settings, parse_settings


def answer(data: Data, text: str, choice: int) -> None:
    """Answer the question with this text."""
    asked = replace(data.document.questions[text], chosen=choice, is_answered=True)
    document = data.document.with_settings(asked.question.answered(data.settings, choice))
    questions = {key: asked if key == text else other for key, other in data.document.questions.items()}
    standing = {key: other for key, other in questions.items() if key == text or key in document.questions}
    data.adopt(replace(document, questions=standing), "the answer to a question")


def proposal_for(data: Data, name: str, scale: ScaleSettings, replacing: str | None = None) -> Proposal:
    """The settings with this scale, whatever it leaves open proposed as for any other, and the questions raised."""
    settings = with_scale(data.settings, name, scale, replacing)
    return completed_scale(described(data.table, settings), settings, name)


def save_scale(data: Data, proposal: Proposal, name: str, scale: ScaleSettings, replacing: str | None = None) -> None:
    """Save a proposed scale as the user left it. A question stays unless the user's changes have answered it."""
    questions = {text: _renamed(asked, replacing, name) for text, asked in data.document.questions.items()}
    proposed = replace(data.document, questions=questions).with_settings(proposal.settings).asking(proposal.questions)
    edited = replace(proposal.settings, scales={**proposal.settings.scales, name: scale})
    data.adopt(proposed.with_settings(edited), f"the scale '{name}'")


def load_settings(data: Data, content: bytes) -> None:
    before = data.document
    # A codebook's path means nothing here, and must not reach into the server's files.
    data.change_settings(replace(parse_settings(content), codebook=None), "new settings")
    replaced = differences(replace(before, settings=data.settings), before)
    data.news.append(f"This replaced {', '.join(replaced)}." if replaced else "These settings change nothing.")


def read_again(data: Data, layout: Settings) -> None:
    data.change_settings(data.settings.laid_out_as(layout), "reading the file again")


def judge_by(data: Data, calibration: Calibration) -> None:
    """The scales and times become the calibration's. The user's wording, plan and analyses stay."""
    before = data.settings
    settings = survey_for(calibration, data.table, before).settings
    after_the_fit = {*before.to_dict(), *settings.to_dict()} - {*before.of_the_fit(), *settings.of_the_fit()}
    settings = replace(
        settings,
        texts={**settings.texts, **before.texts},
        labels={**before.labels, **settings.labels},
        **{key: getattr(before, key) for key in after_the_fit},
    )
    document = data.document.with_settings(settings)
    questions = {text: asked for text, asked in document.questions.items() if not asked.question.scales}
    calibrated = replace(document, questions=questions, choices=Choices(), calibration_json=calibration.to_json())
    data.adopt(calibrated, "judging by a calibration")
    if settings.scales != before.scales:
        data.news.append("The calibration's scales have replaced this file's.")


def _renamed(asked: Asked, old: str | None, new: str) -> Asked:
    """The same question, once a scale has another name."""
    if old not in asked.question.scales:
        return asked
    options = []
    for option in asked.question.options:
        scales = {new if name == old else name: keys for name, keys in option.changes["scales"].items()}
        options.append(replace(option, changes=option.changes | {"scales": scales}))
    return replace(asked, question=replace(asked.question, options=tuple(options)))

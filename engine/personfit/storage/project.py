"""The project file: a zip archive of the data file as it came, and one JSON document for all else."""

import io
import json
import zipfile
from dataclasses import asdict, dataclass, field
from typing import Any

from personfit.diagnostics.fit import STARTS
from personfit.results.decisions import Log, log_from
from personfit.results.outcome import Outcome
from personfit.screening.calibration import Calibration, apply
from personfit.screening.scale_fits import ScaleFits
from personfit.screening.screen import MODEL_NAMES, Model, Screening, screen
from personfit.screening.storage import convergence_from, damaged, model_from, parameters_from, plain_data, versioned
from personfit.screening.survey_fit import stored_fit
from personfit.survey.files.formats import load_table
from personfit.survey.files.limits import check_size
from personfit.survey.reader import interpret
from personfit.survey.settings import settings_of
from personfit.survey.survey import Survey
from personfit.survey.table import Table
from personfit.verdict.verdicts import GrayZone

FORMAT, VERSION, SUFFIX = "personfit project", 1, ".personfit"


@dataclass(frozen=True)
class Choices:
    """The arguments of `screen` that change the fit."""

    model: Model = "survey"
    times: bool = True
    by_group: bool = False
    starts: int = STARTS

    def screen(self, survey: Survey, calibration: Calibration | None = None) -> Screening:
        if calibration and self.model == "survey":
            return apply(calibration, survey, GrayZone())
        return screen(
            survey, self.model, times=self.times, by_group=self.by_group and self.model == "survey", starts=self.starts
        )


def choices_from(stored: dict[str, Any]) -> Choices:
    choices = Choices(stored["model"], bool(stored["times"]), bool(stored["by_group"]), int(stored["starts"]))
    if choices.model not in MODEL_NAMES or not 1 <= choices.starts <= 100:
        raise ValueError("a stored choice is out of range")
    return choices


@dataclass(frozen=True)
class Project:
    content: bytes = field(repr=False)  # of the data file
    choices: Choices
    outcome: Outcome
    calibration: Calibration | None = None
    table: Table | None = field(default=None, repr=False)  # once opened: the data file, before the settings label it

    def to_bytes(self) -> bytes:
        result, file = self.outcome.result, io.BytesIO()
        # Respondents judged by a calibration may be too few for fits of their own.
        fits = result.scales if result.is_own_fit else {}
        document = {
            "format": FORMAT,
            "version": VERSION,
            "name": result.survey.table.name,
            "settings": result.survey.settings.to_dict(),
            "choices": asdict(self.choices),
            "zone": self.outcome.zone,
            "models": result.whole.models if result.whole else {},
            "scales": {
                name: {"grm": fit.grm.parameters, "mixture": fit.mixture.parameters, "convergence": fit.convergence}
                for name, fit in fits.items()
            },
            "calibration": self.calibration and json.loads(self.calibration.to_json()),
            "decisions": self.outcome.log.entries,
        }
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr("project.json", json.dumps(plain_data(document), indent=1, allow_nan=False))
            archive.writestr("data", self.content)
        return file.getvalue()


def open_project(content: bytes, name: str) -> Project:
    """With the stored parameters, so nothing is refitted."""
    with damaged(name, "project"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(name, n_bytes=sum(member.file_size for member in archive.infolist()))
            stored, data = (
                versioned(json.loads(archive.read("project.json")), FORMAT, VERSION, name),
                archive.read("data"),
            )
        settings, choices, zone = (
            settings_of(stored["settings"]),
            choices_from(stored["choices"]),
            GrayZone(**stored["zone"]),
        )
        table = load_table(data, stored["name"], settings)
        survey = interpret(table, settings).survey
        scales = {
            scale: (parameters_from(own["grm"]), parameters_from(own["mixture"]), convergence_from(own["convergence"]))
            for scale, own in stored["scales"].items()
        }
        if any(
            model.items.n_categories.tolist() != survey.scales[scale].n_categories.tolist()
            for scale, own in scales.items()
            for model in own[:2]
        ):
            raise ValueError("the stored parameters do not fit the scales")
        models = {group: model_from(model) for group, model in stored["models"].items()}
        calibration = stored["calibration"] and Calibration.from_json(json.dumps(stored["calibration"]).encode(), name)
        if calibration and models:
            result = apply(calibration, survey, zone)
        else:
            result = Screening(
                survey,
                ScaleFits(survey, choices.starts, stored=scales),
                stored_fit(survey, models) if models else None,
                zone,
            )
        log: Log = log_from(stored["decisions"], len(survey))
        return Project(data, choices, Outcome(result, zone, log), calibration, table)

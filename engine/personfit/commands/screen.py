"""`personfit screen` and `personfit score`."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from personfit.analysis import landscape
from personfit.analysis.calibration import calibration_of, score
from personfit.analysis.screen import Model, Screening, screen
from personfit.analysis.verdicts import GrayZone
from personfit.errors import InputError, listed
from personfit.report.render import render_report
from personfit.review import findings
from personfit.review.exports import FORMATS, Sheet, annotated, cleaned, to_csv
from personfit.review.outcome import Outcome
from personfit.saving import write_together
from personfit.survey.reader import reading_of
from personfit.workers import cluster


def run_screen(
    file: Path,
    settings: Path | None,
    model: Model,
    gray_zone: tuple[float, float],
    times: bool,
    by_group: bool,
    starts: int,
    bootstrap: int,
    scheduler: str | None,
    **output: Any,
) -> None:
    GrayZone(*gray_zone)
    folder = Output([file, settings], own_fit=True, **output)
    survey = reading_of(file, settings).settled()
    with cluster(scheduler):
        result = screen(survey, model, gray_zone=gray_zone, times=times, by_group=by_group, starts=starts)
        p_values = {
            name: landscape.bootstrap(fit, bootstrap).p_value for name, fit in result.scales.items() if bootstrap
        }
    folder.write(result, p_values)


def run_score(
    file: Path, calibration: Path, settings: Path | None, gray_zone: tuple[float, float], **output: Any
) -> None:
    folder = Output([file, calibration, settings], own_fit=False, **output)
    folder.write(score(file, calibration, settings, gray_zone=gray_zone), {})


class Output:
    """Checks the folder before any work, and writes only when every file is ready."""

    def __init__(
        self, inputs: list[Path | None], own_fit: bool, out: Path, file_format: str, respondents: bool, overwrite: bool
    ) -> None:
        self.out, self.own_fit, self.overwrite = out, own_fit, overwrite
        self.files: dict[str, Callable[[Outcome], bytes]] = {
            "persons.csv": lambda outcome: to_csv(Sheet(outcome.persons())),
            f"cleaned.{file_format}": lambda outcome: FORMATS[file_format](cleaned(outcome)),
            f"annotated.{file_format}": lambda outcome: FORMATS[file_format](annotated(outcome)),
            "report.html": lambda outcome: render_report(outcome, respondents).encode(),
        }
        data_files = [f"{kind}.{suffix}" for kind in ("cleaned", "annotated") for suffix in FORMATS]
        names = {*self.files, *data_files, "summary.json", *(["calibration.json"] if own_fit else [])}
        self.earlier = existing = [out / name for name in sorted(names) if (out / name).exists()]
        for path in existing:
            if any(given and given.exists() and path.samefile(given) for given in inputs):
                raise InputError(f"'{path}' is an input, and would be overwritten. Choose another --out folder.")
        if existing and not overwrite:
            raise InputError(
                f"'{out}' already holds {listed(path.name for path in existing)}. Choose "
                "another --out folder, or add --overwrite."
            )
        if out.exists() and not out.is_dir():
            raise InputError(f"'{out}' is a file. --out takes a folder.")

    def write(self, result: Screening, p_values: dict[str, float]) -> None:
        outcome = Outcome(result, result.zone)
        summary = findings.summary(outcome)
        for name, p_value in p_values.items():
            summary["scales"][name]["bootstrap_p_value"] = p_value
        contents = {name: make(outcome) for name, make in self.files.items()}
        contents["summary.json"] = json.dumps(summary, indent=1, allow_nan=False).encode()
        if self.own_fit and result.whole:
            contents["calibration.json"] = calibration_of(result).to_json().encode()
        write_together({self.out / name: content for name, content in contents.items()}, self.overwrite)
        for path in self.earlier:
            if path.name not in contents:
                path.unlink()  # it would contradict the new results
        for note in summary["notes"]:
            click.echo(f"Note: {note}", err=True)
        click.echo(
            f"{findings.headline(outcome)}\n{findings.prevalence_sentence(result)}\nWrote "
            f"{', '.join(contents)} to {self.out}"
        )

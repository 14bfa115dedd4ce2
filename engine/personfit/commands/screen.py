"""`personfit screen` and `personfit score`."""

import json
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from personfit.diagnostics import landscape
from personfit.errors import InputError, listed
from personfit.exports import FORMATS, Sheet, annotated, cleaned
from personfit.reporting.cleaning import clean
from personfit.reporting.fieldwork import all_scorecards, findings
from personfit.reporting.render import render_report
from personfit.reporting.sentences import headline, prevalence_sentence
from personfit.reporting.summary import summary
from personfit.results.analyses.analyses import check_analyses
from personfit.results.impact import Impact
from personfit.results.sources.fieldwork import check_sources
from personfit.saving import Content, write_together
from personfit.screening.calibration import calibration_of, score
from personfit.screening.screen import Model, Screening, screen
from personfit.survey.reader import OpenQuestion, reading_of
from personfit.survey.table import Table
from personfit.verdict.verdicts import GrayZone
from personfit.workers import cluster


def run_screen(
    files: tuple[Path, ...],
    settings: Path | None,
    model: Model,
    gray_zone: tuple[float, float],
    times: bool,
    checks: bool,
    by_group: bool,
    starts: int,
    bootstrap: int,
    scheduler: str | None,
    **output: Any,
) -> None:
    GrayZone(*gray_zone)
    folder = Output(**output)
    folder.check([*files, settings], own_fit=True)
    survey = reading_of(files, settings).settled()
    folder.check_format(survey.table)
    check_sources(survey, survey.settings.sources or ())
    check_analyses(survey)
    with cluster(scheduler):
        result = screen(
            survey, model, gray_zone=gray_zone, times=times, checks=checks, by_group=by_group, starts=starts
        )
        p_values = {
            name: landscape.bootstrap(fit, bootstrap).p_value for name, fit in result.scales.items() if bootstrap
        }
    folder.write(result, p_values)


def run_score(
    files: tuple[Path, ...],
    calibration: Path,
    settings: Path | None,
    gray_zone: tuple[float, float],
    checks: bool,
    **output: Any,
) -> None:
    folder = Output(**output)
    folder.check([*files, calibration, settings], own_fit=False)
    with warnings.catch_warnings(action="ignore", category=OpenQuestion):  # it is printed among the notes
        result = score(files, calibration, settings, gray_zone=gray_zone, checks=checks)
    folder.write(result, {})


@dataclass(frozen=True)
class Output:
    """The folder is checked before any work, and changes only when every file is ready."""

    out: Path
    file_format: str
    respondents: bool
    overwrite: bool
    decisions: Path | None

    def check(self, inputs: list[Path | None], own_fit: bool) -> None:
        if self.out.exists() and not self.out.is_dir():
            raise InputError(f"'{self.out}' is a file. --out takes a folder.")
        earlier = self._earlier(own_fit)
        for path in earlier:
            if any(given and given.exists() and path.samefile(given) for given in (*inputs, self.decisions)):
                raise InputError(f"'{path}' is an input, and would be overwritten. Choose another --out folder.")
        if earlier and not self.overwrite:
            names = listed(path.name for path in earlier)
            raise InputError(f"'{self.out}' already holds {names}. Choose another --out folder, or add --overwrite.")

    def check_format(self, table: Table) -> None:
        if obstacle := FORMATS[self.file_format].obstacle(table):
            raise InputError(obstacle)

    def write(self, result: Screening, p_values: dict[str, float]) -> None:
        outcome = clean(result, decisions=self.decisions).outcome
        impact = Impact(outcome)
        conclusions = impact.analyses.sentences
        export = FORMATS[self.file_format].write
        results = summary(outcome, self.respondents)
        if conclusions:
            results["analyses"] = conclusions
            results["notes"] += impact.analyses.notes
        for name, p_value in p_values.items():
            results["scales"][name]["bootstrap_p_value"] = p_value
        files: dict[str, Content] = {
            "persons.csv": lambda file: FORMATS["csv"].write(Sheet(outcome.persons()), file),
            f"cleaned.{self.file_format}": lambda file: export(cleaned(outcome), file),
            f"annotated.{self.file_format}": lambda file: export(annotated(outcome), file),
            "report.html": render_report(outcome, self.respondents, impact=impact).encode(),
            "summary.json": json.dumps(results, indent=1, allow_nan=False).encode(),
        }
        if conclusions:
            files["analyses.csv"] = FORMATS["csv"](Sheet(impact.analyses.table))
        if outcome.scorecards:
            files["sources.csv"] = FORMATS["csv"](Sheet(all_scorecards(outcome)))
        if result.is_own_fit and result.judge.models:
            files["calibration.json"] = calibration_of(result).to_json().encode()
        outdated = [path for path in self._earlier(result.is_own_fit) if self.overwrite and path.name not in files]
        write_together({self.out / name: content for name, content in files.items()}, self.overwrite)
        for path in outdated:
            path.unlink()
        for note in dict.fromkeys([*results["notes"], *result.survey.notes]):
            click.echo(f"Note: {note}", err=True)
        click.echo("\n".join([headline(outcome), prevalence_sentence(result), *findings(outcome)]))
        for name, sentence in conclusions.items():
            click.echo(f"Analysis '{name}'. {sentence}")
        click.echo(f"Wrote {', '.join(files)} to {self.out}")

    def _earlier(self, own_fit: bool) -> list[Path]:
        """In any format, since what is left of another run would contradict the new results."""
        data = [f"{kind}.{suffix}" for kind in ("cleaned", "annotated") for suffix in FORMATS]
        names = [
            "persons.csv",
            "analyses.csv",
            "sources.csv",
            "report.html",
            "summary.json",
            *data,
            *["calibration.json"] * own_fit,
        ]
        return [self.out / name for name in sorted(names) if (self.out / name).exists()]

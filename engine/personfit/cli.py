"""The command line. Each command imports its work when it runs, so that `--help` is instant."""

import atexit
import gc
import os
import sys
from pathlib import Path
from typing import Any

import click

from personfit.errors import InputError

OBJECTS_BETWEEN_COLLECTIONS = 200_000
FILE = click.Path(path_type=Path)
out_option = click.option("--out", type=FILE, required=True, metavar="DIR", help="The folder to write to.")
settings_option = click.option(
    "--settings", type=FILE, metavar="TOML", help="How to read the file. Proposed from the file if left out."
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace all earlier output in the folder.")
scheduler_option = click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
zone_option = click.option(
    "--gray-zone",
    type=(float, float),
    default=(0.2, 0.8),
    show_default=True,
    metavar="LOW HIGH",
    help="Posteriors between these are undecided.",
)
checks_option = click.option("--checks/--no-checks", default=True, help="Use attention checks as evidence.")
format_option = click.option(
    "--format",
    "file_format",
    type=click.Choice(["csv", "xlsx", "sav", "parquet"]),
    default="csv",
    show_default=True,
    help="Of the cleaned and the annotated data.",
)
model_option = click.option(
    "--model",
    type=click.Choice(["survey", "paper"]),
    default="survey",
    show_default=True,
    help="The whole-survey model, or the paper's for each scale.",
)
files_argument = click.argument("files", type=FILE, nargs=-1, required=True, metavar="FILE [LATER BATCH]...")
decisions_option = click.option(
    "--decisions", type=FILE, metavar="CSV", help="A reviewer's decisions, which override the plan."
)
detail_option = click.option("--respondents", is_flag=True, help="List respondents by id in the report.")


class Commands(click.Group):
    """Anything that is not a command's name opens the dashboard. Bad input is one plain message."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_known = args and args[0] in (*self.commands, "--help", "-h", "--version")
        is_mistyped = args and args[0].isalpha() and not Path(args[0]).exists()
        return super().parse_args(ctx, args if is_known or is_mistyped else ["open", *args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            click.echo(str(error), err=True)
            sys.exit(2)
        except MemoryError:
            click.echo(
                "There is not enough memory for this. Split the file, or keep only the columns that you need.", err=True
            )
            sys.exit(2)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            sys.exit(130)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="personfit")
def main() -> None:
    """Who answered the survey carelessly, how sure that is, and what it does to the results.

    `personfit` alone, or `personfit FILE`, opens the dashboard (--port N, --no-browser).
    """
    # The engine spreads its own work, and on a busy machine BLAS's threads spend their time waiting for each other.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if click.get_current_context().invoked_subcommand != "open":
        # The libraries' objects live to the end. Searching them for garbage, also at exit, slows a short run.
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)


@main.command("open")
@click.argument("file", type=FILE, required=False)
@settings_option
@click.option("--port", type=click.IntRange(1, 65535), help="By default 8501, or the next free one.")
@click.option("--no-browser", is_flag=True, help="Print the address instead of opening it.")
@click.option("--serve", metavar="HOST", help="Let others connect, by this host name. Nothing is then kept on disk.")
@scheduler_option
def open_dashboard(**arguments: Any) -> None:
    """Open the dashboard."""
    from personfit.dashboard.launch import launch

    launch(**arguments)


@main.command()
@click.argument("file", type=FILE)
@settings_option
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of settings.")
def inspect(**arguments: Any) -> None:
    """Say how a file is read, and print settings to edit."""
    from personfit.commands.inspect import run

    run(**arguments)


@main.command()
@click.argument("settings", type=FILE)
@model_option
@zone_option
def preregister(settings: Path, model: Any, gray_zone: tuple[float, float]) -> None:
    """Print the plan in a settings file as text for a preregistration."""
    from personfit.reporting.cleaning import preregistration

    click.echo(preregistration(settings, model, gray_zone=gray_zone))


@main.command()
@files_argument
@settings_option
@decisions_option
@out_option
@model_option
@zone_option
@click.option("--times/--no-times", default=True, help="Use response times where there are any.")
@checks_option
@click.option("--by-group", is_flag=True, help="Calibrate each group separately.")
@click.option(
    "--starts", type=click.IntRange(1, 100), default=3, show_default=True, help="Starting points for each mixture."
)
@click.option(
    "--bootstrap",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Add each scale's bootstrap p value, from N replicates.",
)
@format_option
@detail_option
@overwrite_option
@scheduler_option
def screen(**arguments: Any) -> None:
    """Judge every respondent, and write the results and the report."""
    from personfit.commands.screen import run_screen

    run_screen(**arguments)


@main.command()
@files_argument
@settings_option
@decisions_option
@click.option("--calibration", type=FILE, required=True, metavar="JSON", help="As written by `personfit screen`.")
@out_option
@zone_option
@checks_option
@format_option
@detail_option
@overwrite_option
def score(**arguments: Any) -> None:
    """Judge new respondents by a saved calibration."""
    from personfit.commands.screen import run_score

    run_score(**arguments)


@main.command()
@out_option
@click.option("--replications", type=click.IntRange(1), default=100, show_default=True, help="Of each condition.")
@click.option("--prevalence", type=float, multiple=True, help="A level of this factor; repeat it for more.")
@click.option("--n", type=int, multiple=True, help="Likewise, a sample size.")
@click.option("--loading", type=float, multiple=True, help="Likewise, a mean loading.")
@click.option(
    "--shape",
    type=click.Choice(["skewed", "modal", "uniform", "floor", "ceiling"]),
    multiple=True,
    help="Likewise, a threshold shape.",
)
@click.option("--items", type=int, help="By default 8.")
@click.option("--categories", type=click.IntRange(2, 11), help="By default 4.")
@click.option("--seed", type=int, help="By default 0.")
@click.option("--workers", type=click.IntRange(1), help="By default one for each core.")
@overwrite_option
@scheduler_option
def study(**arguments: Any) -> None:
    """Run the mixture paper's simulation study. Run it again to resume."""
    from personfit.commands.study import run

    run(**arguments)

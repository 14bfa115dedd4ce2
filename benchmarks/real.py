"""Real files without labels: python benchmarks/real.py FOLDER [--rscript PATH]

FOLDER holds data/real (a folder for each survey) and exports (with manifest.json).
"""

import json
import tempfile
import warnings
from pathlib import Path

import click
import pandas as pd

import personfit as pf
from personfit.commands.inspect import described
from personfit.survey.reader import OpenQuestion, reading_of
from timing import HERE, personfit, process, seconds

warnings.simplefilter("ignore", OpenQuestion)
ONE_DIRECTION_BLOCKS = ("qualtrics_hand_cleaned_minus99.csv", "spss_ess.sav")


def survey_in(folder):
    return pf.read(folder / "data.csv", folder / "settings.toml")


def shares(survey):
    result = pf.screen(survey)
    assessed = result.persons[result.assessed]
    paper = (pf.screen(survey, "paper").log_odds > 0)[result.assessed].mean()
    return {
        "at .5": (assessed["posterior"] > 0.5).mean(),
        "aberrant": (assessed["verdict"] == "aberrant").mean(),
        "paper": paper,
    }


def with_one_item_reversed(survey):
    """The mean shares, had each item in turn been worded in reverse, and had everybody heeded that."""
    (scale,) = survey.scales.values()
    top, answers = scale.n_categories[0] - 1, pd.DataFrame(scale.codes, columns=scale.items).where(scale.codes >= 0)
    settings = {"scales": {"block": {"items": scale.items, "categories": list(range(top + 1))}}}
    found = [shares(pf.read(answers.assign(**{item: top - answers[item]}), settings)) for item in scale.items]
    return pd.DataFrame(found).mean()


def reads_right(path, expected, settings=None):
    found = json.loads(json.dumps(described(reading_of(path, settings))))  # as `inspect --json` prints it
    homes = {item: scale for scale in found["scales"].values() for item in scale["items"]}
    return (
        found["respondents"] == expected["respondents"]
        and all(item in homes and homes[item]["categories"] == expected["categories"] for item in expected["items"])
        and all(homes[item]["counts"][item] == counts for item, counts in expected["counts"].items())
    )


def exports(folder):
    for entry in json.loads((folder / "manifest.json").read_text("utf-8")):
        path, expected = folder / entry["file"], entry["expected"]
        stated = {
            "items": expected["items"],
            "categories": expected["categories"],
            "missing": expected["missing_codes"],
        }
        if reads_right(path, expected):
            outcome = "right with no settings"
        else:
            outcome = (
                "ambiguous; right with its categories stated"
                if expected["ambiguous"] and reads_right(path, expected, {"scales": {"block": stated}})
                else "WRONG"
            )
        print(f"{path.name:38}{outcome}")
        if path.name in ONE_DIRECTION_BLOCKS:
            block = pf.read(path, {"scales": {"block": stated}})
            print(pd.DataFrame({"as it is": shares(block), "one reversed": with_one_item_reversed(block)}).T.round(3))


def timss_beside_r(folder, rscript, scratch):
    survey = survey_in(folder)
    (scratch / "scales.json").write_text(json.dumps([scale.items for scale in survey.scales.values()]))
    whole_r, _, output = process(rscript, HERE / "r_mirt.R", "scales", folder / "data.csv", scratch / "scales.json")
    fitting, ours = json.loads(output)["seconds"], seconds(lambda: pf.screen(survey).persons, 5)[0]
    command = seconds(
        lambda: personfit(
            "screen", folder / "data.csv", "--settings", folder / "settings.toml", "--out", scratch, "--overwrite"
        ),
        12,
    )[0]
    print(
        f"TIMSS: pf.screen {ours:.2f} s, {ours / fitting:.2f} of R's {fitting:.2f} s; the command "
        f"{command:.2f} s, R's process {whole_r:.2f} s"
    )


def pisa_growth(folder, scratch):
    header, *rows = (folder / "data.csv").read_text().splitlines(keepends=True)
    for name, own in {"a quarter": rows[::4], "all": rows, "ten times": rows * 10}.items():
        path = scratch / "pisa.csv"
        path.write_text(header + "".join(own))
        ours, theirs = (
            seconds(lambda p=path: pf.read(p))[0],
            seconds(lambda p=path: pd.read_csv(p, dtype=str, keep_default_na=False))[0],
        )
        print(f"PISA, {name}: reading and proposing {ours:.2f} s, {ours / theirs:.1f}x pandas")
        if len(own) <= len(rows):
            survey = pf.read(path, folder / "settings.toml")
            whole, memory, _ = personfit(
                "screen", path, "--settings", folder / "settings.toml", "--out", scratch, "--overwrite"
            )
            print(
                f"    pf.screen {seconds(lambda s=survey: pf.screen(s).persons)[0]:.1f} s; the "
                f"command {whole:.1f} s and {memory:.0f} MB"
            )


@click.command(help=__doc__)
@click.argument("folder", type=Path)
@click.option("--rscript")
def main(folder, rscript):
    real = folder / "data" / "real"
    exports(folder / "exports")
    print(pd.DataFrame({own.name: shares(survey_in(own)) for own in sorted(real.iterdir())}).T.round(3))
    for own in (
        HERE.parent / "sample_data/reading_test",
        *(real / name for name in ("perfit_intelligence", "mirt_sat12", "knox_cube")),
    ):
        result = pf.screen(survey_in(own), "paper")
        analysis = result.reliability(next(iter(result.scales)))
        print(
            own.name,
            analysis.fit_correlations()["these data"].round(2).to_dict(),
            f"n = {len(analysis.analysed(True))}",
        )
    with tempfile.TemporaryDirectory() as scratch:
        if rscript:
            timss_beside_r(real / "timss2019_g8_turkey", rscript, Path(scratch))
        pisa_growth(real / "pisa2009_north_america", Path(scratch))


if __name__ == "__main__":
    main()

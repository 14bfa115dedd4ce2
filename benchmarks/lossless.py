"""Every file of a folder through every export format and back: python benchmarks/lossless.py FOLDER

Prints how many distinct cells came back changed, and for SPSS files how many variables lost a declaration.
"""

import io
import sys
from pathlib import Path

import click
import pandas as pd
import pyreadstat

import personfit as pf
from personfit import exports
from personfit.results.outcome import Outcome
from personfit.survey.reader import reading_of
from timing import HERE

sys.path.append(str(HERE.parent / "tests"))
from round_trip import changes

DECLARATIONS = ("column_names_to_labels", "variable_value_labels", "variable_measure", "missing_ranges")


def lost_declarations(path, sheet):
    """A string's format is its width, which is that of the longest text."""
    before, after = (
        pyreadstat.read_sav(io.BytesIO(content), metadataonly=True, user_missing=True)[1]
        for content in (path.read_bytes(), exports.FORMATS["sav"](sheet))
    )
    formats = {name: kind for name, kind in before.original_variable_types.items() if not kind.startswith("A")}
    stated = {"original_variable_types": formats} | {key: getattr(before, key) for key in DECLARATIONS}
    return [
        (name, value, getattr(after, key).get(name))
        for key, by_name in stated.items()
        for name, value in by_name.items()
        if getattr(after, key).get(name) != value
    ]


@click.command(help=__doc__)
@click.argument("folder", type=Path)
def main(folder):
    found = {}
    for path in sorted(path for path in folder.iterdir() if path.name != "manifest.json"):
        # With the best answer to each open question: what is tested is the writing.
        result = pf.screen(reading_of(path).survey, "paper", starts=1)
        sheet = exports.annotated(Outcome(result, result.zone))
        changed = {suffix: changes(sheet, suffix) for suffix in exports.FORMATS}
        if path.suffix in (".sav", ".zsav"):
            changed["declarations"] = lost_declarations(path, sheet)
        found[path.name] = {"cells": sheet.frame.size} | {key: len(cells) for key, cells in changed.items()}
        for key, cells in changed.items():
            for cell in cells[:3]:
                print(path.name, key, cell)
    table = pd.DataFrame.from_dict(found, "index").astype("Int64")
    print(table.to_string())
    sys.exit(bool(table.drop(columns="cells").any(axis=None)))


if __name__ == "__main__":
    main()

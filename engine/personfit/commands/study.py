"""`personfit study`."""

import json
import time
from functools import partial
from pathlib import Path
from typing import Any

import click
import pandas as pd
from tqdm import tqdm

from personfit.errors import InputError
from personfit.records import Damaged
from personfit.saving import write_together
from personfit.study.design import Design
from personfit.study.effects import effect_sizes
from personfit.study.published import LIKE_WITH_LIKE, beside_the_paper
from personfit.study.replication import Row
from personfit.study.runner import in_order, remaining_batches
from personfit.study.summaries import table_1
from personfit.wording import counted, number
from personfit.workers import cluster

SECONDS_BETWEEN_SAVES = 3
VERSION = 2  # of the replications' columns, so that a study never resumes from rows that lack some


def run(
    out: Path, replications: int, workers: int | None, overwrite: bool, scheduler: str | None, **factors: Any
) -> None:
    design = Design(**{name: levels for name, levels in factors.items() if levels not in (None, ())})
    stated = json.dumps(design.to_dict() | {"version": VERSION}, indent=1).encode()
    rows = [] if overwrite else _earlier_rows(out, stated)

    def save(tables: dict[str, pd.DataFrame]) -> None:
        write_together(
            {
                out / "design.json": stated,
                **{out / name: table.to_csv(index=False).encode() for name, table in tables.items()},
            },
            overwrite=True,
        )

    total = max(replications * len(design.conditions), len(rows))
    with cluster(scheduler), tqdm(total=total, initial=len(rows), unit=" replications", disable=None) as bar:
        saved = time.monotonic()
        try:
            for batch in remaining_batches(design, replications, rows, workers or -1):
                rows += batch
                bar.update(len(batch))
                if time.monotonic() > saved + SECONDS_BETWEEN_SAVES:
                    save({"replications.csv": in_order(rows)})
                    saved = time.monotonic()
        finally:
            if rows:
                save({"replications.csv": in_order(rows)})
    table = in_order(rows)
    outcomes = beside_the_paper(design, table)
    save(
        {
            "outcomes.csv": outcomes.reset_index(),
            "effect_sizes.csv": effect_sizes(design, table),
            "table_1.csv": table_1(design, table).reset_index(),
        }
    )
    click.echo(outcomes.to_string(na_rep="", float_format=partial(number, decimals=3)))
    click.echo(f"{LIKE_WITH_LIKE}\nWrote {counted(len(table), 'replication')} and their summaries to {out}")


def _earlier_rows(out: Path, stated: bytes) -> list[Row]:
    found = [
        name
        for name in ("design.json", "replications.csv", "outcomes.csv", "effect_sizes.csv", "table_1.csv")
        if (out / name).is_file()
    ]
    if not found:
        return []
    if found[:2] != ["design.json", "replications.csv"] or (out / "design.json").read_bytes() != stated:
        raise InputError(f"'{out}' holds another study's output. Choose another --out folder, or add --overwrite.")
    try:
        table = pd.read_csv(out / "replications.csv", engine="pyarrow")  # reads every float back exactly
        return in_order(table.to_dict("records")).to_dict("records")
    except (ValueError, KeyError) as error:
        raise Damaged("replications.csv", "study") from error

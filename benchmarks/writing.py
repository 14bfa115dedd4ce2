"""The exports beside the usual writers, in CPU seconds: python benchmarks/writing.py [--rows N]"""

import io
import time

import click
import pandas as pd
import xlsxwriter

import personfit as pf
from personfit import exports
from personfit.survey.files.formats import load_table
from personfit.survey.settings import Settings


def cpu_seconds(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def with_xlsxwriter(frame):
    """Its quickest way: plain rows, in the mode that keeps none of them."""
    with xlsxwriter.Workbook(io.BytesIO(), {"constant_memory": True}) as book:
        page = book.add_worksheet()
        for row, cells in enumerate(frame.astype(object).where(frame.notna(), None).to_numpy().tolist()):
            page.write_row(row, 0, cells)


PEERS = {"csv": ("pandas", lambda frame: frame.to_csv(index=False)), "xlsx": ("XlsxWriter", with_xlsxwriter)}


@click.command(help=__doc__)
@click.option("--rows", default=66_000)
def main(rows):
    content = pf.simulate(rows, scales=10, items=7, missing=0.01, fast=0.05).table.to_csv(index=False).encode()
    table = load_table(content, "survey.csv", Settings())
    sheet = exports.Sheet(table.frame, table.columns)
    frame = pd.read_csv(io.BytesIO(content))
    for suffix, (peer, write) in PEERS.items():
        ours = cpu_seconds(exports.FORMATS[suffix], sheet)
        theirs = cpu_seconds(write, frame)
        print(f"{suffix}: {ours:.2f} s, {theirs / ours:.1f} times as fast as {peer}")


if __name__ == "__main__":
    main()

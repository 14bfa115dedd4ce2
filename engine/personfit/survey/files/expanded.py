"""Files with a column for each option, as SurveyMonkey can export, get one for each question."""

from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from personfit.survey.column import Column, answer_of
from personfit.survey.platforms import platforms_of
from personfit.survey.table import Table, table_of
from personfit.wording import counted


def condensed(table: Table) -> Table:
    """Adjacent columns that each hold one option of a question, of which nobody chose two, become one."""
    if not any(platform.expanded for platform in platforms_of(table.columns)):
        return table
    sources = []
    cells = []
    merged = {}
    for question, group in groupby(table.columns.values(), _question_of):
        options = list(group)
        chosen = np.column_stack([~option.holds([""]) for option in options]) if question else np.zeros((0, 0))
        if chosen.any(axis=0).sum() < 2 or chosen.sum(axis=1).max() > 1:
            sources += options
            cells += [table.frame[option.name] for option in options]
            continue
        words = [option.text.removeprefix(f"{question} - ") for option in options]
        row = options[0].name.rpartition(" - ")[0] if options[0].name != words[0] else ""
        merged[len(sources)] = tuple(map(answer_of, words))
        sources.append(replace(options[0], text=question))
        cells.append(
            pd.Series(np.where(chosen.any(axis=1), np.take(words, chosen.argmax(axis=1)), ""), name=row or question)
        )
    if not merged:
        return table
    result = table_of(pd.concat(cells, axis=1), table.name)
    columns = {
        name: replace(column, text=sources[at].text, levels=merged.get(at, ()))
        for at, (name, column) in enumerate(result.columns.items())
    }
    top, under = ([row[table.position[source.name]] for source in sources] for row in table.header_rows[:2])
    under = [name if at in merged else cell for at, (name, cell) in enumerate(zip(columns, under))]
    note = (
        f"The file has a column for each option. Those of {counted(len(merged), 'question')} were joined into one each."
    )
    return replace(
        table, frame=result.frame, columns=columns, header_rows=(tuple(top), tuple(under)), notes=(*table.notes, note)
    )


def _question_of(column: Column) -> str:
    """Its text without the option; "" if it holds more than one answer."""
    if len(column.counts) > 1:
        return ""
    ending = f" - {next(iter(column.counts), '')}"
    return column.text.removesuffix(ending) if column.text.endswith(ending) else column.text.rpartition(" - ")[0]

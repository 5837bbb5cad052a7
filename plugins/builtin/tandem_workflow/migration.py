"""Completing entries that know too little of their rows: those of version 1, and those written without `--key`."""

import json
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from attrs import evolve

from tandem_workflow.job import fingerprint
from tandem_workflow.ledger import LEDGER_VERSION, Entry
from tandem_workflow.matching import Match
from tandem_workflow.privacy import Privacy
from tandem_workflow.rows import Row
from tandem_workflow.work import Work


def from_records(entries: Iterable[Entry], work: Work, privacy: Privacy) -> Iterator[Entry]:
    """Version 1 cannot tell what its cells are once rounded. The record of the row's run still has them."""
    for entry in entries:
        if entry.version < LEDGER_VERSION and (row := _recorded_row(entry, work)):
            fresh = privacy.entry_for(row, ran=False)
            yield evolve(entry, gists={name: fresh.gists[name] for name in entry.cells})


def from_rows(found: Mapping[int, Match], work: Work, privacy: Privacy) -> Iterator[Entry]:
    """The entries whose rows stand unchanged in the table, with all that an entry would keep of them today."""
    key = {name for name, place in work.remembered.items() if place in work.key}
    for number, match in found.items():
        entry = match.entry
        is_outdated = entry.version < LEDGER_VERSION or (key and key != set(entry.key))
        if is_outdated and match.by == "cells" and work.job.relation(entry.job) == "same":
            fresh = privacy.entry_for(work.table.rows[number - 1], ran=False)
            cells = {**entry.cells, **fresh.cells}
            yield evolve(entry, cells=cells, gists={**entry.gists, **fresh.gists}, key=fresh.key)


def _recorded_row(entry: Entry, work: Work) -> Row | None:
    cells = [""] * len(work.table.header)
    try:
        values = json.loads(Path(entry.record, "task.json").read_bytes())["variables"]
        for name, mark in entry.cells.items():
            if fingerprint(values[name]) != mark:
                return None
            cells[work.columns[name]] = values[name]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return Row(0, 0, tuple(cells))

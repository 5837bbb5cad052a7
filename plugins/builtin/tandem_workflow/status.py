"""Whether a row is skipped or held because of an earlier run, and the rows that a user names to overrule that."""

import re
import time
from collections.abc import Mapping

from tandem_core.errors import UsageError
from tandem_workflow.cut_off import CUT_OFF
from tandem_workflow.job import Job
from tandem_workflow.matching import Match
from tandem_workflow.outcomes import Outcome
from tandem_workflow.rows import Row


def status_from_ledger(row: Row, match: Match | None, job: Job) -> Outcome:
    if match is None:
        return Outcome(row, "not run")
    entry = match.entry
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(entry.time))
    is_done = entry.state == "done"
    past = f"was done on {when}" if is_done else f"may have been submitted on {when}"
    if not match.is_own:
        past += f" from {entry.table}"
    elif job.relation(entry.job) != "same":
        past += " with other steps, another address or another --var"
    elif match.by == "cells":
        if is_done:
            past += "" if job.actions == entry.job.actions else ", before the steps were edited"
            return Outcome(row, "skipped", f"It {past}. {entry.message}".strip(), entry.outputs, entry.record)
        return Outcome(row, "held", CUT_OFF if entry.state == "started" else entry.message, entry.outputs, entry.record)
    changed = " and ".join(match.changed)
    messages = {
        "cells": f"It {past}.",
        "key": f"A row with its key {past}, and had another {changed}.",
        "likeness": f"A row like it {past}. A spreadsheet may have rounded, cut or respelled its {changed}.",
    }
    return Outcome(row, "held", messages[match.by], record=entry.record, is_repeat=is_done and not match.is_own)


def named_rows(flag: str, words: str | None, outcomes: Mapping[int, Outcome]) -> set[int]:
    """The numbers of the rows that `--redo` or `--mark-done` names."""
    groups = {
        "all": list(outcomes),
        "held": [number for number, outcome in outcomes.items() if outcome.status == "held"],
        "repeats": [number for number, outcome in outcomes.items() if outcome.is_repeat],
    }
    numbers: set[int] = set()
    for word in re.findall(r"[^\s,，]+", words or ""):
        span = re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", word)
        if word in groups:
            numbers.update(groups[word])
        elif span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(outcomes):
            numbers.update(range(int(span[1]), int(span[2] or span[1]) + 1))
        else:
            raise UsageError(
                f"{flag} takes row numbers from 1 to {len(outcomes)}, `held`, `repeats` or `all`, not {word!r}."
            )
    return numbers

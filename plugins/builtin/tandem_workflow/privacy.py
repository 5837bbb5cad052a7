"""Keeping a table's passwords out of the results, and its cells out of the ledger."""

import re
from collections.abc import Iterable, Mapping

from attrs import evolve

from tandem_core.decision import Attempt
from tandem_core.secrets import Secrets
from tandem_workflow.ledger import Entry
from tandem_workflow.outcomes import Outcome
from tandem_workflow.rows import Row
from tandem_workflow.work import Work


def columns_sent(attempt: Attempt, values: Mapping[str, str], secrets: Secrets) -> dict[str, bool]:
    """The names of those of a row's values that the attempt sends, each with whether it is a password."""
    step = attempt.step
    into_password = step.traits.types and attempt.target is not None and "password" in attempt.target.states
    # A model may write the value where a person writes the name.
    sent = [name for name, value in values.items() if value and (name in step.placeholders or value == step.text)]
    return {name: into_password or name in secrets.variables for name in sent}


class Privacy:
    """Which columns hold passwords. One cell that goes into a password field makes its whole column secret."""

    def __init__(self, work: Work, secrets: Secrets) -> None:
        self._work = work
        self._secrets = secrets
        self._likely = work.likely_passwords()
        self._secret: set[str] = set()
        self._seen_plain = set(work.remembered) - set(work.columns)

    def recall(self, secret_columns: Iterable[str]) -> None:
        self._secret.update(secret_columns)

    def learn(self, sent: Mapping[str, bool]) -> bool:
        """Take in what `columns_sent` has found, and say whether that tells anything new about a column."""
        known = len(self._secret) + len(self._seen_plain)
        for name, is_secret in sent.items():
            (self._secret if is_secret else self._seen_plain).add(name)
        return len(self._secret) + len(self._seen_plain) > known

    def finished(self) -> None:
        """A row is done, so each column that has a password field to go into has gone there."""
        self._seen_plain.update(self._work.columns)

    def entry_for(self, row: Row, ran: bool = True) -> Entry:
        """For a row that has not run, the columns' names must tell which are passwords."""
        hidden = self._hidden_places()
        plain = [
            name
            for name, place in self._work.remembered.items()
            if (name in self._seen_plain or not ran)
            and place not in hidden
            and self._secrets.mask(row.cells[place]) == row.cells[place]
        ]
        return evolve(self._work.entry_for(row, plain), secret=tuple(sorted(self._secret)))

    def ended(self, outcome: Outcome) -> Entry:
        """The entry for how a row ended. Its message has the columns' names in place of their values."""
        message = _with_names(outcome.message, self._work.values(outcome.row))
        outputs = self.masked(outcome).outputs
        entry = self.entry_for(outcome.row)
        return evolve(entry, message=self._secrets.mask(message), outputs=outputs, record=outcome.record)

    def masked(self, outcome: Outcome) -> Outcome:
        """The outcome as it may be printed or written, by all that is known to be secret now."""
        header = self._work.table.header
        cells = list(outcome.row.cells)
        hidden = {header[place]: cells[place] for place in self._hidden_places() if cells[place]}
        for place in self._hidden_places():
            cells[place] = cells[place] and "{{" + header[place] + "}}"
        outputs = {
            name: _with_names(value, hidden) if isinstance(value, str) else value
            for name, value in outcome.outputs.items()
        }
        return evolve(
            outcome,
            row=evolve(outcome.row, cells=tuple(map(self._secrets.mask, cells))),
            message=self._secrets.mask(_with_names(outcome.message, hidden)),
            outputs={name: self._secrets.mask_data(value) for name, value in outputs.items()},
        )

    def _hidden_places(self) -> set[int]:
        known = (self._work.table.column(name) for name in self._secret | self._secrets.variables)
        return self._likely | {place for place in known if place is not None}


def _with_names(text: str, values: Mapping[str, str]) -> str:
    """The text with `{{name}}` for each value. A short value counts only in quotes, or `Step 1` would lose its 1."""
    names = {value: name for name, value in values.items() if value}
    if not names or not text:
        return text
    patterns = [r"\{\{[^{}]*\}\}"]
    for value in sorted(names, key=len, reverse=True):
        is_short = value.isascii() and (len(value) < 3 or (len(value) == 3 and value.isdigit()))
        edges = ('(?<=")', '(?=")') if is_short else ("(?<![A-Za-z0-9])", "(?![A-Za-z0-9])")
        patterns.append(re.escape(value).join(edges))
    return re.sub(
        "|".join(patterns), lambda found: "{{" + names[found[0]] + "}}" if found[0] in names else found[0], text
    )

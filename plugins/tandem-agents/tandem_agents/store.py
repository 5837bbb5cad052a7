"""State on disk. SQLite makes every change atomic, whoever else is writing and whenever a process is killed."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Protocol, TypeVar

import cattrs
from attrs import frozen

from tandem_core.errors import BackendError

FORMAT_VERSION = 1
_converter = cattrs.Converter()


class Record(Protocol):
    """An attrs class. Its name is part of the stored format."""

    @property
    def id(self) -> str: ...


R = TypeVar("R", bound=Record)


@frozen
class Records:
    """One transaction's view of the store."""

    connection: sqlite3.Connection

    def get(self, kind: type[R], key: str) -> R | None:
        return next(iter(self._select(kind, "AND id = ?", json.dumps(key))), None)

    def newest(self, kind: type[R], count: int = -1, skip: int = 0) -> list[R]:
        return self._select(kind, "ORDER BY rowid DESC LIMIT ? OFFSET ?", count, skip)

    def put(self, *records: Record) -> None:
        rows = ((type(r).__name__, json.dumps(r.id), json.dumps(_converter.unstructure(r))) for r in records)
        self.connection.executemany("REPLACE INTO records VALUES (?, ?, ?)", rows)

    def delete(self, *records: Record) -> None:
        rows = ((type(r).__name__, json.dumps(r.id)) for r in records)
        self.connection.executemany("DELETE FROM records WHERE kind = ? AND id = ?", rows)

    def _select(self, kind: type[R], clause: str, *values: object) -> list[R]:
        rows = self.connection.execute(f"SELECT body FROM records WHERE kind = ? {clause}", (kind.__name__, *values))
        return [_converter.structure(json.loads(body), kind) for (body,) in rows]


@frozen
class Store:
    directory: Path

    @contextmanager
    def transaction(self) -> Iterator[Records]:
        """Hold the write lock. An exception undoes the block's changes."""
        path = self.directory / "state.sqlite"
        try:
            self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as connection, connection:
                connection.execute("BEGIN IMMEDIATE")
                (version,) = connection.execute("PRAGMA user_version").fetchone()
                if version > FORMAT_VERSION:
                    raise BackendError(f"{path} is from a newer tandem-agents. Upgrade, or set agents.state_dir.")
                if not version:
                    connection.execute("CREATE TABLE records (kind TEXT, id TEXT, body TEXT, PRIMARY KEY (kind, id))")
                    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
                yield Records(connection)
        except (sqlite3.Error, OSError) as error:
            raise BackendError(f"Cannot use {path}: {error}. Move it away, or set agents.state_dir.") from error

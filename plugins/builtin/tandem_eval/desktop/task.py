"""A desktop task: the files that it starts with, and the files that must be there afterwards."""

import csv
import io
import tarfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from random import Random
from typing import Any, Protocol, Self

from attrs import evolve, field, frozen

PEOPLE = ["Amara", "Bilal", "Chen", "Dagny", "Emeka", "Farah", "Goran", "Hana", "Ines", "Jonas", "Kavya", "Luis"]
GOODS = ["Bolts", "Cables", "Drills", "Filters", "Gloves", "Hinges", "Lamps", "Nails", "Pipes", "Ropes", "Valves"]
CITIES = ["Accra", "Bergen", "Cusco", "Dublin", "Hanoi", "Kyoto", "Lisbon", "Perth", "Quito", "Tunis"]


class Content(Protocol):
    """What a file holds. Two are equal if they differ only in ways that no task cares about."""

    def dump(self) -> bytes: ...

    def read(self, data: bytes) -> Self:
        """These bytes as content of the same kind."""


@frozen
class Text:
    """Line breaks at the end do not count."""

    text: str = field(eq=lambda text: text.rstrip("\n"))

    @classmethod
    def lines(cls, lines: list[str]) -> Self:
        return cls("".join(f"{line}\n" for line in lines))

    def dump(self) -> bytes:
        return self.text.encode()

    def read(self, data: bytes) -> Self:
        return evolve(self, text=data.decode("utf-8-sig"))


@frozen
class Csv:
    rows: list[list[Any]] = field(eq=lambda rows: [list(map(str, row)) for row in rows])

    def dump(self) -> bytes:
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(self.rows)
        return out.getvalue().encode()

    def read(self, data: bytes) -> Self:
        return evolve(self, rows=list(csv.reader(io.StringIO(data.decode("utf-8-sig")))))


@frozen
class Tarball:
    files: Mapping[str, Text]

    def dump(self) -> bytes:
        out = io.BytesIO()
        with tarfile.open(fileobj=out, mode="w:gz") as archive:
            for name, content in self.files.items():
                member = tarfile.TarInfo(name)
                member.size = len(content.dump())
                archive.addfile(member, io.BytesIO(content.dump()))
        return out.getvalue()

    def read(self, data: bytes) -> Self:
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:gz") as archive:
            members = ((m.name.removeprefix("./"), archive.extractfile(m)) for m in archive)
            return evolve(self, files={name: Text(file.read().decode()) for name, file in members if file})


@frozen
class DesktopTask:
    instruction: str
    app: str
    given: Mapping[str, Content]
    changes: Mapping[str, Content | None]
    """What must be different afterwards. None is a file that must be gone."""

    @property
    def wanted(self) -> dict[str, Content]:
        return {name: content for name, content in {**self.given, **self.changes}.items() if content is not None}

    def faults(self, folder: Path) -> Iterator[str]:
        """Every file must be as wanted, also those that the task does not mention. Hidden files are the apps' own."""
        paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        present = {path.as_posix() for path in paths if not any(part.startswith(".") for part in path.parts)}
        wanted = self.wanted
        yield from (f"{name} should not be there" for name in sorted(present - set(wanted)))
        yield from (f"{name} is missing" for name in sorted(set(wanted) - present))
        for name in sorted(present & set(wanted)):
            try:
                found = wanted[name].read((folder / name).read_bytes())
            except Exception as error:  # A file that the agent has garbled is a wrong result, however it fails.
                yield f"{name} cannot be read as what it should be: {error}"
            else:
                if found != wanted[name]:
                    yield f"{name} holds {found!r:.1500}, and should hold {wanted[name]!r:.1500}"


def stock(random: Random, count: int = 6) -> list[list[Any]]:
    """A table with a header: an item, a count and a price, no two alike."""
    columns = random.sample(GOODS, count), random.sample(range(3, 90), count), random.sample(range(2, 60), count)
    return [["Item", "Units", "Price"], *map(list, zip(*columns, strict=True))]


def notes(random: Random, count: int = 4) -> list[str]:
    people, goods, cities = (random.sample(words, count) for words in (PEOPLE, GOODS, CITIES))
    return [f"{a} sends the {b.lower()} to {c}." for a, b, c in zip(people, goods, cities, strict=True)]

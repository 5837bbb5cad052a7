import json

import pytest


@pytest.fixture
def jsonl(tmp_path):
    """jsonl(name) reads that file of tmp_path; jsonl(name, records) writes it."""

    def use(name, records=None):
        path = tmp_path / name
        if records is None:
            return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
        return path

    return use


@pytest.fixture
def row():
    """row(goal, labels, answer=index, ...) -> a decision row whose candidates are buttons."""

    def make(goal, labels, answer, **more):
        candidates = [{"id": str(index), "role": "button", "label": label} for index, label in enumerate(labels)]
        label = {"action": "click", "answer": None if answer is None else str(answer)}
        return {"group": "app", "goal": goal, "history": [], "candidates": candidates} | label | more

    return make


@pytest.fixture
def mimic(tmp_path, monkeypatch):
    """mimic(*arguments) runs `tandem mimic` in this process, in tmp_path."""
    from click.testing import CliRunner

    from tandem_core.cli.main import tandem

    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(tandem, ["mimic", *map(str, arguments)], catch_exceptions=False)

"""A run that version 0.1.0 recorded, with its messages of protocol 1.0, still opens whole."""

from pathlib import Path

from tandem_core.files import read_lines
from tandem_core.protocol import wire
from tandem_core.results import read_episode
from tandem_report.replay import read_replay

EPISODE = Path(__file__).parent / "released" / "run" / "episodes" / "task"


def test_its_outcome_and_messages_load():
    episode = read_episode(EPISODE)
    assert (episode.done, episode.steps) == (True, 3)
    messages = [row[part] for row in read_lines(EPISODE / "traj.jsonl") for part in ("action", "receipt")]
    assert [message["protocol_version"] for message in messages] == ["1.0"] * 4
    assert [wire.dump(wire.load(message)) for message in messages] == messages


def test_the_report_reads_it():
    line, page = read_replay(EPISODE, "finished", publish=str)
    assert (line["status"], line["damaged"]) == ("done", False)
    assert [step["result"]["source"] for step in page["steps"][2:4]] == ["click Save", 'expect "Saved milk"']

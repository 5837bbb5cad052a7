"""A ledger knows a workflow by its steps' fingerprints. These are the ones that version 0.1.0 wrote."""

import json
from pathlib import Path

import pytest

from tandem_core.task import Task
from tandem_steps.parser import parse
from tandem_workflow.job import Job

RELEASED = json.loads(Path(__file__).with_name("fingerprints.json").read_bytes())


@pytest.mark.parametrize("step", RELEASED)
def test_a_step_keeps_its_fingerprint(step):
    assert list(Job.of(Task(step), parse(step)).actions) == RELEASED[step]

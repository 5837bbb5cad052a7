import json
from typing import get_args

import pytest
from attrs import fields_dict
from hypothesis import given
from hypothesis import strategies as st

from tandem_core.errors import UsageError
from tandem_core.protocol import messages, wire

SAMPLES = {path.stem: json.loads(path.read_bytes()) for path in sorted(wire.SAMPLES.glob("*.json"))}
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3),
    max_leaves=5,
)


def test_the_schemas_and_the_classes_agree():
    common = json.loads((wire.SCHEMAS / "common.json").read_bytes())["$defs"]
    schemas = {wire.CLASSES[kind]: wire.validator(kind).schema for kind in wire.CLASSES}
    schemas |= {getattr(messages, name): schema for name, schema in common.items() if name[0].isupper()}
    for kind, schema in schemas.items():
        assert schema["properties"].keys() == fields_dict(kind).keys(), kind
    assert common["Node"]["properties"]["states"]["items"]["enum"] == list(get_args(messages.State))
    assert schemas[messages.GuiAction]["properties"]["action_type"]["enum"] == list(get_args(messages.ActionType))
    assert schemas[messages.FailAction]["properties"]["reason"]["enum"] == list(get_args(messages.StopReason))


@pytest.mark.parametrize(
    ("sample", "change"),
    [
        ("observation", {"step_idx": True}),
        ("observation", {"step_idx": 2.0}),
        ("observation", {"surprise": 1}),
        ("gui-click", {"action_type": "poke"}),
        ("gui-click", {"target": None}),
        ("gui-click", {"extensions": {"plain": 1}}),
        ("cli", {"timeout_s": 121}),
        ("wait", {"protocol_version": "9.0"}),
        ("receipt", {"files": [{"path": "a", "sha256": "short"}]}),
    ],
)
def test_strictness(sample, change):
    with pytest.raises(UsageError):
        wire.load(SAMPLES[sample] | change)


@given(st.data())
def test_a_damaged_message_is_refused_or_survives_a_round_trip(data):
    message = json.loads(json.dumps(data.draw(st.sampled_from(list(SAMPLES.values())))))
    place = message
    while True:
        key = data.draw(st.sampled_from(list(place) if isinstance(place, dict) else range(len(place))))
        if not (isinstance(place[key], dict | list) and place[key] and data.draw(st.booleans())):
            break
        place = place[key]
    place[key] = data.draw(JSON)
    try:
        loaded = wire.load(message)
    except UsageError as error:
        assert str(error)
    else:
        assert json.dumps(wire.dump(wire.load(wire.dump(loaded)))) == json.dumps(wire.dump(loaded))


def test_check_command(cli, tmp_path):
    assert cli("check").returncode == 0
    (tmp_path / "bad.json").write_text("[" * 100_000)
    result = cli("check", "bad.json")
    assert result.returncode == 2 and "Traceback" not in result.stderr

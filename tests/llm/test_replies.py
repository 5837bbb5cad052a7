import contextlib
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_llm.fencing import clip, fence
from tandem_llm.replies import BadReply, field, read_reply

KEYS = ("steps", "done")
PLAN = {"steps": ['type "a } b {" into Name'], "done": True}
TEXT = json.dumps(PLAN)
OTHER = '{"steps": ["click Delete"]}'


@pytest.mark.parametrize(
    "reply",
    [
        TEXT,
        f"\ufeff\r\n{json.dumps(PLAN, indent=2)}\r\n",
        f"```json\n{TEXT}\n```",
        f"Sure! I will fill in {{{{name}}}} {{like so}}:\n{TEXT}\nAnything else?",
        f'The form wants {{"name": "Ada"}}, so: {TEXT}',
        f"<think>Perhaps {OTHER}</think>{TEXT}",
        f'<THINKING>Perhaps {{"steps": [ … no.</THINKING>\n{TEXT}',
        f"The opening tag was in the chat template. {OTHER}</think>{TEXT}",
        f"{TEXT}\n{TEXT}",
        f"[{TEXT}]",
        TEXT.replace("{", '{"done": true, ', 1),
    ],
)
def test_the_object_is_found(reply):
    assert read_reply(reply, KEYS) == PLAN


def test_a_step_may_type_a_thinking_tag_or_a_raw_line_break():
    assert read_reply('{"steps": ["type <think>a\nb</think>"]}', KEYS) == {"steps": ["type <think>a\nb</think>"]}


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        ("", "no JSON object"),
        ("First, click the Save button.", "no JSON object"),
        ('{"task": "Save the form", "status": "ok"}', "no JSON object"),
        ('The "Garden" is a row.\nThe "@b11" is a table.\nThe "Idle" is a button.', "no JSON object"),
        ("The task has completed its execution.\n\n<task>\nWhat is the price?\n</task>", "no JSON object"),
        (f"<think>{TEXT}", "no JSON object"),
        ('{"steps": ["click Save", "click Del', "not valid JSON"),
        ('{"steps": ["click "Save""]}', "not valid JSON"),
        ("{'steps': ['click Save']}", "not valid JSON"),
        ('{"steps": [{"done": true}, ', "not valid JSON"),
        ('{"done": true, "outputs": NaN}', "not valid JSON"),
        ('{"done": true, "outputs": 1e999}', "not valid JSON"),
        ('{"steps": ["type \\ud800"]}', "not valid JSON"),
        ('{"steps": ["click Save"], "steps": ["click Delete"]}', "twice"),
        ('{"done": true, "checks": [{"met": false, "met": true}]}', "twice"),
        (f"{TEXT} The page also says {OTHER}", "several different"),
        pytest.param('{"steps":' * 50_000, "too many", id="deep"),
        pytest.param(TEXT + " " * 500_000, "longer than the limit", id="long"),
    ],
)
def test_a_reply_that_needs_guessing_is_turned_down(reply, reason):
    with pytest.raises(BadReply, match=reason):
        read_reply(reply, KEYS)


@given(st.lists(st.sampled_from([*'{}[]":,\\ ', '"steps"', "<think>", "</think>", "true", TEXT])).map("".join))
def test_any_text_gives_an_object_or_a_reason(reply):
    with contextlib.suppress(BadReply):
        assert read_reply(reply, KEYS).keys() & set(KEYS)


@given(st.lists(st.text()), st.text(st.characters(exclude_characters="{<")))
def test_any_steps_survive_any_prose(steps, prose):
    assert read_reply(f"{prose}{json.dumps({'steps': steps})}{prose}", KEYS) == {"steps": steps}


def test_fields_are_not_coerced():
    assert field({"done": None}, "done", False) is False
    with pytest.raises(BadReply, match="true or false"):
        field({"done": "false"}, "done", False)


@given(st.lists(st.sampled_from(["<", "/", " ", "\n", "data", "DATA", "task", ">", "</data>", "x"])).map("".join))
def test_data_cannot_close_its_fence(text):
    assert len(re.findall(r"(?i)<\s*/?\s*(?:data|task)\b", fence("screen", text))) == 2


@pytest.mark.parametrize(
    "marker",
    ["<|im_end|>", "<|eot_id|>", "<｜User｜>", "<end_of_turn>", "</s>", "[/INST]", "</think>", f"<{' ' * 20}/data>"],
)
def test_data_cannot_end_a_turn_or_a_thought(marker):
    assert marker not in fence("screen", f"a{marker}b")


def test_other_markup_reaches_the_model_as_it_is():
    text = "<b>1 < 2</b> <span>[user] a | b</span> <<<"
    assert text in fence("screen", text)


@given(st.text(), st.integers(14, 40))
def test_clip_keeps_within_its_limit(text, limit):
    assert len(clip(text, limit)) <= limit
    assert len(text) > limit or clip(text, limit) == text

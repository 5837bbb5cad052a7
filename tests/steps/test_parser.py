import re
from pathlib import Path

import pytest
from attrs import evolve
from hypothesis import given
from hypothesis import strategies as st

from tandem_core.errors import UsageError
from tandem_core.plan import Query, Step
from tandem_steps.lexer import HEADER
from tandem_steps.parser import MAX_STEPS, parse
from tandem_steps.render import quote, render
from tandem_verbs.expect_value import Comparison


def meaning(text):
    return [evolve(step, source="", line=0) for step in parse(text)]


def payload_words(step):
    if isinstance(step.payload, Comparison):
        return (step.payload.page and step.payload.page.value, "whole" if step.payload.whole else None)
    return step.definition.fingerprint(step)[1]


def summary(step):
    parts = (step.verb, step.target and step.target.words, step.template, *payload_words(step), step.name)
    return tuple(part for part in parts if part is not None) + ("no",) * step.negated


FORMS = {
    "open https://example.org/a?b=1#c": ("open", "https://example.org/a?b=1#c"),
    "open example.org in a new tab": ("open", "example.org", "Control"),
    "Go to example.org.": ("open", "example.org"),
    "click on Save": ("click", "Save"),
    "click Order #1042": ("click", "Order #1042"),
    "click #general": ("click", "#general"),
    "click Save # and nothing else": ("click", "Save"),
    "click Don't save": ("click", "Don't save"),
    "click +": ("click", "+"),
    "click .": ("click", "."),
    "click Save and check out": ("click", "Save and check out"),
    "ctrl+click Inbox": ("click", "Inbox", "Control"),
    "double click report.txt": ("double_click", "report.txt"),
    'type "a; b # c" into Note': ("type", "Note", "a; b # c"),
    "type 'it's fine' into Note": ("type", "Note", "it's fine"),
    'type "say \\"hi\\"\\nbye" into Note': ("type", "Note", 'say "hi"\nbye'),
    'type "C:\\new\\table" into Path': ("type", "Path", "C:\\new\\table"),
    'type "C:\\temp" into Path': ("type", "Path", "C:\\temp"),
    'type "see D:\\notes.txt" into Note': ("type", "Note", "see D:\\notes.txt"),
    'type "Option B:\\nship now" into Note': ("type", "Note", "Option B:\nship now"),
    'type "Plan C:\\nWait" into Note': ("type", "Note", "Plan C:\nWait"),
    'type "Q:\\nwhy" into Note': ("type", "Note", "Q:\nwhy"),
    'type "方案 C:\\n立即发货" into Note': ("type", "Note", "方案 C:\n立即发货"),
    'type "if c:\\n    go" into Note': ("type", "Note", "if c:\n    go"),
    'type "for i in x:\\n\\tgo" into Note': ("type", "Note", "for i in x:\n\tgo"),
    'type "\\d+\\n" into Pattern': ("type", "Pattern", "\\d+\\n"),
    'type "  two  spaces ，！ " into Note': ("type", "Note", "  two  spaces ，！ "),
    'type "" into Note': ("type", "Note", ""),
    'type "x" into Sign in name': ("type", "Sign in name", "x"),
    "type Ada into Name": ("type", "Name", "Ada"),
    'fill in Full name with "Ada"': ("type", "Full name", "Ada"),
    'fill Full name "Ada"': ("type", "Full name", "Ada"),
    'enter "Ada" in Name': ("type", "Name", "Ada"),
    'type "at the caret"': ("type", "at the caret"),
    "type {{who}} into Name": ("type", "Name", "{{who}}"),
    "set Name to Ada": ("type", "Name", "Ada"),
    "turn Dark mode off": ("uncheck", "Dark mode"),
    "open the Billing tab": ("click", "the Billing tab"),
    "accept the dialog": ("click", "OK in the dialog"),
    'expect the text "Saved" to appear': ("expect_text", "Saved"),
    "在姓名输入框中输入「李四」": ("type", "姓名输入框", "李四"),
    "在姓名输入框输入李四": ("type", "姓名输入框", "李四"),
    "把 姓名 设置为 “李四”": ("type", "姓名", "李四"),
    "clear Name": ("type", "Name", ""),
    'choose "Team" from Plan': ("select", "Plan", "Team"),
    "select Team in Plan": ("select", "Plan", "Team"),
    "choose Express": ("select", "Express"),
    "tick Terms": ("check", "Terms"),
    "untick Terms": ("uncheck", "Terms"),
    "press Ctrl + Shift + T": ("press", "Control", "Shift", "t"),
    "press ctrl++": ("press", "Control", "+"),
    "press page down": ("press", "PageDown"),
    "press the Enter key": ("press", "Enter"),
    "press Enter in Search": ("press", "Search", "Enter"),
    "press the Delete button": ("click", "the Delete button"),
    "scroll down in Results": ("scroll", "Results", "down"),
    "scroll to the bottom": ("scroll", "bottom"),
    'upload "a.pdf", "b c.pdf" to Attachment': ("upload", "Attachment", "a.pdf", "b c.pdf"),
    'download Export to CSV to "out.csv"': ("download", "Export to CSV", "out.csv"),
    "download Export to CSV": ("download", "Export to CSV"),
    'wait for "Saved"': ("expect_text", "Saved"),
    'expect no "Error"': ("expect_text", "Error", "no"),
    'expect "Loading" is gone': ("expect_text", "Loading", "no"),
    'wait for "Loading" to disappear': ("expect_text", "Loading", "no"),
    "expect no Delete button": ("expect_absent", "Delete button"),
    "expect Terms is checked": ("expect_state", "Terms", "checked"),
    "expect Terms is not checked": ("expect_state", "Terms", "checked", "no"),
    'expect Total has "42"': ("expect_value", "Total", "42"),
    'expect Total does not have "42"': ("expect_value", "Total", "42", "no"),
    'expect Total is "42"': ("expect_value", "Total", "42", "whole"),
    'expect page title has "Cart"': ("expect_value", "Cart", "title"),
    'expect file "out.csv"': ("expect_file", "out.csv"),
    "read Total as total": ("read", "Total", "total"),
    "read Signed in as as who": ("read", "Signed in as", "who"),
    "read table Orders as rows": ("read_table", "Orders", "rows"),
    'run "printf \'a\\n\'; echo \\"b\\""': ("run", "printf 'a\\n'; echo \"b\""),
    "go back": ("back",),
    "switch to tab Invoice": ("switch_tab", "Invoice"),
    "wait 2s": ("wait", "2"),
    "在 备注 输入 “你好”": ("type", "备注", "你好"),
    "在备注中输入「你好；再见」。": ("type", "备注", "你好；再见"),
    "点击保存": ("click", "保存"),
    "点击“确定”按钮": ("click", "确定按钮"),
    "在 套餐 中选择 “团队”": ("select", "套餐", "团队"),
    "选择 “团队” 在 套餐": ("select", "套餐", "团队"),
    "取消勾选 条款": ("uncheck", "条款"),
    "按回车键": ("press", "Enter"),
    "向下滚动": ("scroll", "down"),
    "期望 没有 “错误”": ("expect_text", "错误", "no"),
    "期望 条款 已勾选": ("expect_state", "条款", "checked"),
    "读取 合计 为 total": ("read", "合计", "total"),
    "打开 https://example.org": ("open", "https://example.org"),
}


@pytest.mark.parametrize("text", FORMS)
def test_forms(text):
    assert [summary(step) for step in parse(text)] == [FORMS[text]]


@pytest.mark.parametrize("text", FORMS)
def test_a_rendered_step_means_the_same(text):
    (step,) = parse(text)
    assert [summary(again) for again in parse(render(step))] == [summary(step)]


CLEAN = 'type "Ada" into Full name\nclick Save\nexpect "Saved"'


@pytest.mark.parametrize(
    "typed",
    [
        '\ufefftype "Ada" into Full name\r\nclick Save\r\n\r\nexpect "Saved"\r\n',
        "1. Type “Ada” into Full name.\n2) CLICK Save.\n(3) Expect “Saved”.",
        '- type\u00a0"Ada"\tinto  Full\u3000name \n* click Save\u200b\n• expect "Saved" # done',
        '# A comment with an " in it\nStep 1: type ‘Ada’ into Full name； click Save, then expect ”Saved”;',
        f"{HEADER}\n{CLEAN}",
        '- [ ] type "Ada" into Full name\r① click Save\r３．expect ＂Saved＂',
    ],
)
def test_steps_as_people_type_them(typed):
    assert meaning(typed) == meaning(CLEAN)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("click Save\nclik Save", "Line 2.*Did you mean: click Save"),
        ('click A\n\ntype "Ada into Name', "Line 3.*never closed"),
        ("# tandem-steps 2\nclick Save", "version 2 and need a later Tandem"),
        ("press ctrl+banana", "not a key"),
        ("run the report", 'written like: run "ls'),
        ('type "a" into Name and click Go', "one thing"),
        ('expect ""', "empty"),
        ('type "Plan C:\\nwait" into Note', "may be a Windows path or hold a line break"),
        ("drag Add to list to Done", "Quote the labels"),
        ("type {{who}} into Name", "--var who=VALUE"),
        ("click {{x}}; read Total as x", "has no value"),
        ("press Tab 5000 times", "1 to 100"),
        ("click A\n" * (MAX_STEPS + 1), "limit"),
        ("click " + "a " * 600, "1,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(UsageError, match=message):
        parse(text, known=())


def test_readings_go_from_literal_to_interpreted():
    readings = parse("click the second Edit link in the row of Carol")[0].target.readings
    assert readings[0] == Query("the second Edit link in the row of Carol")
    assert Query("Edit", "link", 2, Query("Carol", "row")) in readings
    assert parse('click "the second Edit link"')[0].target.readings == (Query("the second Edit link"),)


def test_prefixes_repeats_and_places():
    assert [(s.optional, s.author) for s in parse("try click A; ask click B")] == [(True, "user"), (False, "model")]
    assert [s.payload.keys for s in parse("press Tab 2 times; press Down Enter")] == [
        ("Tab",),
        ("Tab",),
        ("ArrowDown",),
        ("Enter",),
    ]
    assert [(s.at, s.to) for s in parse("drag A at 1, 2 to B at 3,4; drag A by -5, 6")] == [
        ((1, 2), (3, 4)),
        (None, (-5, 6)),
    ]


def test_a_key_or_a_click_may_follow_typing_in_one_sentence():
    assert meaning('type "a" into Name and press Enter') == meaning('type "a" into Name; press Enter')
    assert meaning("在姓名输入“李四”，点击提交") == meaning("在姓名输入“李四”；点击提交")


def test_a_plugin_adds_a_verb():
    class Greet:
        def parse(self, source):
            return [Step("type", "", template="hello")] if source == "greet" else None

    assert [(s.verb, s.optional) for s in parse("try greet; back", verbs=[Greet()])] == [
        ("type", True),
        ("back", False),
    ]


def test_every_step_in_the_manual_parses():
    manual = (Path(__file__).parents[2] / "docs/steps.md").read_text(encoding="utf-8")
    examples = re.findall(r"^\| `([^`]+)`", manual, re.MULTILINE) + re.findall(r"```steps\n(.*?)```", manual, re.DOTALL)
    assert len(examples) > 25
    assert all(parse(example) for example in examples)


WORDS = [*" ".join(FORMS).split(), "\n", ";", '"', "“", "{{", "}}", "\\", "#", "İ", "ſ", "１", "٣", "|", "@"]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=10).map(" ".join))
def test_any_text_parses_or_is_refused(text):
    try:
        steps = parse(text)
    except UsageError as error:
        assert str(error).startswith("Line ")
    else:
        assert all(step.verb and step.line for step in steps)


@given(st.text(st.characters(codec="utf-8") | st.sampled_from('\\"nC:;#\n'), max_size=30))
def test_quoted_text_stays_text(text):
    assert [step.template for step in parse(f"type {quote(text)} into Note")] == [text]

"""Reading blocks and includes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tandem_core.blocks import depths, needed_names, part_of
from tandem_core.context import Context, Workspace
from tandem_core.errors import UsageError
from tandem_core.plan import Step
from tandem_core.task import Task
from tandem_policy.guard import Policy
from tandem_policy.options import PolicyOptions
from tandem_steps.includes import with_includes
from tandem_steps.parser import parse
from tandem_steps.planner import StepsPlanner
from tandem_steps.render import render


def rendered(text):
    return [render(step) for step in parse(text)]


@pytest.mark.parametrize(
    ("written", "meaning"),
    [
        ('If "Out of stock" then', 'if "Out of stock"'),
        ('if no "Error":', 'if no "Error"'),
        ("if Next is enabled", "if Next is enabled"),
        ("if the Delete button is visible", "if the Delete button is visible"),
        ('if page url is not "/done"', 'if page url is not "/done"'),
        ('if file "a.csv" exists', 'if file "a.csv"'),
        ('if "Ready" within 9 seconds', 'if "Ready" within 9 seconds'),
        ("if Total >= 1,200.50", 'if Total is at least "1,200.50"'),
        ("if Due date is before 7 March 2031", 'if "Due date" is less than "7 March 2031"'),
        ("if {{count}} is 0", 'if {{count}} is "0"'),
        ("if {{note}} is not empty", 'if {{note}} is not ""'),
        ("if {{name}} is checked", 'if "{{name}}" is checked'),
        ('repeat until "Done" at most 500 times', 'repeat until "Done" at most 500 times'),
        ("如果 “缺货”", 'if "缺货"'),
        ("如果合计大于100，则", 'if 合计 is more than "100"'),
        ("如果 状态 为 “已付”", 'if 状态 is "已付"'),
        ("如果 下一页 可用", "if 下一页 is enabled"),
        ("重复直到 没有 “待处理”，最多 20 次", 'repeat until no "待处理" at most 20 times'),
        ('for every x in "a", "b"', 'for each x in "a", "b"'),
        (
            'for each x in {{rows}} where Status is Overdue and "Net due" > 5',
            'for each x in {{rows}} where "Status" is "Overdue" and "Net due" is more than "5"',
        ),
        ("对于 {{rows}} 中的每个 x，其中 状态 不是 “已付”", 'for each x in {{rows}} where "状态" is not "已付"'),
    ],
)
def test_heads(written, meaning):
    assert rendered(f"{written}\nclick {{{{x}}}}\nend")[0] == meaning
    assert rendered(f"{meaning}\nclick {{{{x}}}}\nend")[0] == meaning


def test_else_if_needs_one_end():
    steps = parse('if "a"; click A; else if "b"; click B; 否则; click C; 结束; click D')
    assert [step.block for step in steps] == ["if", "", "else", "if", "", "else", "", "end", "end", ""]
    assert depths(steps) == [0, 1, 0, 1, 2, 1, 2, 1, 0, 0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('click A\nif "x"\nclick B', 'Line 2: `if "x"` has no `end`'),
        ("click A\nend", "Line 2: `end`: there is no open block"),
        ('if "x"; else; else; end', "belongs to no `if`"),
        ('repeat until "x"\nclick A\nelse\nend', "The open block is `repeat until"),
        ('repeat until "x"\nclick A\nend if', "on line 1"),
        ('repeat until "x"; end', "has no steps"),
        ('repeat until "x" at most 0 times; click A; end', "1 to 10,000 rounds"),
        ('if "x"; once; end; end', "cannot stand inside"),
        ("if Status is Paid; end", "one test, with its text in quotes"),
        ("if Status is Paid in the row of Ann; end", "one test"),
        ("if Out of stock; end", "one test"),
        ('if "a" or "b"; end', "one test"),
        ("if no rows are left; end", "one test"),
        ("if Total is more than a lot; end", "neither a number nor a date"),
        ('for each x in "a", "b"; click Send; end', "no step of the loop on line 1 uses its x"),
        ('for each x in "a", "b"; click {{x}}; end; click {{x}}', "{{x}} has no value"),
        ('try for each x in "a", "b"; click {{x}}; end', "cannot be tried"),
        ('for each x in "a", "b" where A is 1 or B is 2; click {{x}}; end', "joined by `and`"),
        ('if "x"; ' * 21, "deeper than the limit"),
    ],
)
def test_mistakes_name_their_line(text, message):
    with pytest.raises(UsageError) as error:
        parse(text, known=())
    assert message in str(error.value)


def test_an_expectation_means_what_it_meant():
    assert [step.verb for step in parse('expect {{field}} is "42"; expect Age is more than 5')] == [
        "expect_value",
        "expect_text",
    ]


def test_a_macro_keeps_the_words_that_it_has_claimed():
    class HangUp:
        def parse(self, source):
            return parse("click Hang up") if source == "end" else None

    assert [step.verb for step in parse("end", verbs=[HangUp()])] == ["click"]


def test_once_and_the_names_that_steps_need():
    steps = parse("once; type {{user}} into User; end; read A as a; for each x in {{a}}; click {{x.b}} {{c}}; end")
    assert [step.source for step in part_of(steps, "once")] == ["once", "type {{user}} into User", "end"]
    assert part_of(steps, "rest") == steps[3:]
    assert needed_names(steps) == ["user", "c"]


LINES = ['if "a"', "else", "else if B is 1", "end", "once", 'repeat until "c"', 'for each x in "a", "b"', "click {{x}}"]


@given(st.lists(st.sampled_from(LINES), max_size=9))
def test_any_order_of_block_lines_parses_or_is_refused(lines):
    try:
        steps = parse("\n".join(lines))
    except UsageError as error:
        assert str(error).startswith("Line ")
    else:
        assert sum(step.opens_block for step in steps) == sum(step.block == "end" for step in steps)


@pytest.fixture
def steps_of(tmp_path):
    def read(task, files, approver=None) -> tuple[Step, ...]:
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
        context = Context(workspace=Workspace(tmp_path), approver=approver)
        context.file_guards.append(Policy(PolicyOptions(), context))
        return StepsPlanner(None, context).given_steps(task)

    return read


def test_an_include_is_looked_for_beside_its_file(steps_of):
    files = {"jobs/login.steps": "start url: http://a\n\nclick A\ninclude ../b.steps", "b.steps": "click B"}
    steps = steps_of(Task('include "login.steps"; click C', file="jobs/main.steps"), files)
    assert [(step.source, step.where) for step in steps] == [
        ("click A", "jobs/login.steps, line 3"),
        ("click B", "b.steps, line 1"),
        ("click C", "line 1"),
    ]


@pytest.mark.parametrize(
    ("included", "message"),
    [
        ('click A\ninclude "main.steps"', 'a.steps, line 2: `include "main.steps"`: the includes run in a circle'),
        ('click A\nif "x"', 'a.steps, line 2: `if "x"` has no `end`'),
        ("end", "a.steps, line 1: `end`: there is no open block"),
        ("\n\nclik A", "a.steps, line 3: `clik A`"),
        ('click "A', 'a.steps: Line 1: " is never closed'),
        ("include missing.steps", "there is no file missing.steps"),
        ('include "{{name}}.steps"', "cannot hold"),
    ],
)
def test_a_mistake_in_an_included_file_names_it(steps_of, included, message):
    with pytest.raises(UsageError) as error:
        steps_of(Task('if "y"; include a.steps; end', file="main.steps"), {"a.steps": included})
    assert message in str(error.value)


def test_a_model_includes_only_what_the_user_named_or_approves(steps_of):
    task = Task('include "a.steps"', author="model")
    with pytest.raises(UsageError, match="you did not name the file") as error:
        steps_of(task, {"a.steps": "TOKEN=hunter2"})
    assert "hunter2" not in str(error.value)
    assert [step.author for step in steps_of(task, {"a.steps": "click A"}, approver=lambda _: True)] == ["model"]
    assert [step.author for step in steps_of(Task('ask include "a.steps"'), {})] == ["model"]


def test_pinned_includes_need_no_files(steps_of, tmp_path):
    (tmp_path / "a.steps").write_text("click A")
    task = with_includes(Task("include a.steps"), Context(workspace=Workspace(tmp_path)))
    (tmp_path / "a.steps").unlink()
    assert [step.source for step in steps_of(task, {})] == ["click A"]

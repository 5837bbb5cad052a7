"""`type "Ada" into Full name`. The text is read back from the next screen."""

import re
from collections.abc import Iterable
from itertools import takewhile

from attrs import evolve

from tandem_actions.compiler.gestures import gui_action
from tandem_actions.focus.writes import (
    commands_a_change,
    offers_choices,
    writes_at_once,
)
from tandem_actions.screen import roles
from tandem_actions.screen.fields import (
    boxes_from,
    chips_of,
    clear_button_of,
    date_part_of,
    end_of_range,
    fields_in_line,
    first_part_in,
)
from tandem_actions.screen.layout import (
    content,
    preceding,
    same_line,
)
from tandem_actions.screen.options import option_for
from tandem_actions.verifier.verdicts import (
    GONE,
    QUOTED_CHARACTERS,
    achieved_if,
    current,
)
from tandem_actions.words.dates import split_range
from tandem_actions.words.spelled import figure_in, same_setting
from tandem_actions.words.text import holds, key, plain
from tandem_core.decision import Attempt, Verdict
from tandem_core.plan import Phrase, Query, Step
from tandem_core.protocol import Node
from tandem_core.screen import Screen
from tandem_core.stages import CandidateRequest, Compiled, Situation
from tandem_core.traits import REPEATABLE, Targeting
from tandem_core.verbs import Match, StepRequest, Verb
from tandem_steps.render import quote
from tandem_verbs import cells, days
from tandem_verbs.select import compile_choice, neighbour, verify_choice
from tandem_verbs.wording import part

PARTLY_READ = Verdict("unconfirmed", "the field shows only a part of its text, and that part is right")
REFORMATTED = Verdict("pending", "the focused field changed the text's line breaks or indentation")
_PICKED_KINDS = ("date", "time", "datetime-local", "month", "week", "color")


class Type(Verb[None]):
    name = "type"
    english = (
        "<type> {text:quoted} [(into|in|to|on|as|for) {target}]",
        "<type> [in|into] {target} [:] {text:quoted}",
        "(type|enter|input|write) {text} into {target}",
        "(fill|fill in|fill out|set|change) {target} (with|to|as) {text:quoted}",
        "(fill|fill in|fill out) {target} with {text}",
        "set {target:longest} to {text}",
        "(in|into) {target} [,] <type> {text:quoted}",
        "(clear: clear) {target}",
    )
    chinese = (
        "<in> <输入> [:] {text:quoted}",
        "<in> <输入> [:] {text}",
        "<输入> {text:quoted} [(到|至) {target} [中|里]]",
        "(将|把) {text:quoted} <输入> [到|至] {target} [中|里]",
        "(<输入>|设置) {target} [为|:] {text:quoted}",
        "(将|把) {target} (设置|设|修改|改|填写) (为|成) {text}",
        "(clear: 清空) {target}",
    )
    synonyms = {"type": "type|enter|input|write|fill|fill in|put", "输入": "输入|填写|填入|键入"}
    examples = (
        'type "Ada" into Full name',
        'type "at the caret"',
        'fill Full name with "Ada"',
        'enter "Ada" into Full name',
        "clear Full name",
    )
    prompt = 'type "text" into T (replaces its text); type "text" (at the caret)'
    traits = evolve(REPEATABLE, fills_form=True, sets_value=True, text="typed")
    targeting = Targeting(
        prefers=(roles.takes_text, roles.operable, roles.anything),
        by_column=True,
        by_section=True,
        by_value=False,
        fixed_label=True,
    )

    def build(self, step: Step, match: Match) -> Step:
        return evolve(step, template="") if "clear" in match else step

    def accepts(self, node: Node) -> bool:
        return roles.takes_text(node) or "visual" in node.states

    def candidates(self, request: CandidateRequest) -> Iterable[Node]:
        screen = request.situation.screen
        fields = list(filter(self.accepts, screen.nodes))
        if len(split_range(request.attempt.step.text)) == 2:
            # Both thumbs bear the label of their range, which is set from the first.
            second_thumbs = [end_of_range(field, screen) for field in fields if field.role == "slider"]
            fields = [field for field in fields if field not in second_thumbs]
        groups = [node for node in screen.nodes if node.role == "group" and node.name and first_part_in(node, screen)]
        return (
            *fields,
            *groups,
            *(node for node in screen.nodes if node.role == "radiogroup"),
            *_date_buttons(request.attempt.step.text, screen),
            *cells.editable_cells(screen, request.phrase),
        )

    def retarget(self, step: Step, node: Node, screen: Screen) -> Node:
        if node.role == "group":
            return first_part_in(node, screen) or node
        if node.role == "spinbutton" and len(split_range(step.text)) == 2:
            return _range_beside(node, screen) or node
        if node.role == "text" and "visual" not in node.states and "editable" not in node.states:
            return neighbour(node, screen) or node
        return _field_after(node, step.text, screen) if node.options else node

    def writes_through(self, step: Step, node: Node, screen: Screen) -> bool:
        """Filling a field does not count: it is read back, and no guess may press the button that sends it."""
        if writes_at_once(node) or cells.is_grid_cell(node, screen):
            return True
        # A text that only the screenshot shows is clicked before it is typed into.
        return not offers_choices(node) and commands_a_change(node)

    def compile(self, request: StepRequest) -> Compiled:
        node = request.attempt.target
        # In a browser, a field may be read-only until it has the focus, or take its value from a calendar.
        may_unlock = request.screen.view.surface == "browser" and node is not None and node.role != "slider"
        if node and "readonly" in node.states and not node.options and not may_unlock:
            return Compiled(problem=f'the {node.role} "{node.name}" is read-only')
        if _is_plain_drop_down(node) and not _clears_choices(request):
            return compile_choice(request)
        if cross := _cross_to_click(request):
            return gui_action(request, "click", cross)
        if thumbs := _thumbs_to_set(request):
            thumb, text = thumbs[0]
            return gui_action(request, "type", thumb, text=text)
        return gui_action(request, "type", text=request.step.text, secrets=request.step.secrets)

    def verify(self, request: StepRequest) -> Verdict:
        if _is_plain_drop_down(request.attempt.target) and not _clears_choices(request):
            return verify_choice(request)
        node = request.attempt.target
        if node and cells.is_grid_cell(node, request.screen):
            return cells.read_back(node, request.shown_text, request.screen)
        if node and node.role == "button" and (button := current(node, request.screen)):
            return days.read_back(button, request.shown_text, request.screen) or GONE
        if node and node.role == "slider" and request.screen.view.surface == "browser":
            return _read_slider_back(request, node)
        return _read_back(request.attempt, request.situation, request.shown_text)

    def render(self, step: Step, target: str, destination: str) -> str:
        return f"type {quote(step.template or '')}{part('into', target)}"


def _date_buttons(text: str, screen: Screen) -> list[Node]:
    """A date picker may be a button. Its caption stands for it, if it is not called so itself."""
    buttons = [node for node in screen.targets if days.may_open_calendar(node, text, screen)]
    captions = []
    for button in buttons:
        before = next(preceding(button, screen), None)
        if before and before.role == "text" and key(before.name) not in map(key, (button.name, *button.aliases)):
            captions.append(before)
    return [*buttons, *captions]


def _is_plain_drop_down(node: Node | None) -> bool:
    """To type into a drop-down that takes no text, or to set a group of radio buttons, is to choose from it."""
    return node is not None and node.role in ("combobox", "listbox", "radiogroup") and "editable" not in node.states


def _clears_choices(request: StepRequest) -> bool:
    node = request.attempt.target
    return not request.step.text and node is not None and not node.options and request.screen.view.surface == "browser"


def _cross_to_click(request: StepRequest) -> Node | None:
    """A drop-down that takes no keys is emptied with its own button."""
    node = request.attempt.target
    if node is None or node.role != "combobox" or "editable" in node.states or not _clears_choices(request):
        return None
    return clear_button_of(node, request.screen)


def _field_after(drop_down: Node, text: str, screen: Screen) -> Node:
    """One caption may serve a drop-down and a field, as for a phone's country and number. Free text is the field's."""
    after = neighbour(drop_down, screen)
    if after is None or after.name or "editable" not in after.states or option_for(text, drop_down.options):
        return drop_down
    return after if same_line(after.bounds, drop_down.bounds) and "editable" not in drop_down.states else drop_down


def _range_beside(box: Node, screen: Screen) -> Node | None:
    """A range's label may stand before a box that shows its lower end. Returns the lower thumb."""
    widget = screen.get(box.parent)
    thumbs = [node for node in screen.descendants(widget) if node.role == "slider"] if widget else []
    return thumbs[0] if len(thumbs) == 2 and end_of_range(thumbs[0], screen) else None


def _thumbs_to_set(request: StepRequest) -> list[tuple[Node, str]]:
    """For `200 to 650` on a range: each thumb with its value, in an order in which neither is in the other's way."""
    low = request.attempt.target
    ends = split_range(request.step.text)
    if low is None or low.role != "slider" or len(ends) != 2:
        return []
    high = end_of_range(low, request.screen)
    if high is None:
        return []
    thumbs = [(low, ends[0]), (high, ends[1])]
    if (figure_in(ends[0]) or 0) >= (figure_in(high.value or "") or 0):
        thumbs.reverse()
    return [(thumb, text) for thumb, text in thumbs if not _stands_at(thumb, text)] or thumbs[:1]


def _stands_at(slider: Node, text: str) -> bool:
    return same_setting(slider.value or "", text)


def _read_slider_back(request: StepRequest, target: Node) -> Verdict:
    slider = current(target, request.screen)
    if slider is None:
        return GONE
    ends = split_range(request.shown_text)
    high = end_of_range(slider, request.screen) if len(ends) == 2 else None
    if high is None:
        verdict = achieved_if(_stands_at(slider, request.shown_text), f'the slider shows "{slider.value}"')
        return evolve(verdict, read_back=slider.value)
    arrived = [_stands_at(slider, ends[0]), _stands_at(high, ends[1])]
    if arrived.count(True) == 1 and not request.attempt.earlier:
        same_slider = Phrase(slider.name, (Query(ref=slider.id),))
        return Verdict("achieved", follow_up=evolve(request.step, target=same_slider))
    verdict = achieved_if(all(arrived), f'the slider shows "{slider.value}" to "{high.value}"')
    return evolve(verdict, read_back=slider.value)


def _read_back(attempt: Attempt, situation: Situation, text: str) -> Verdict:
    screen = situation.screen
    if attempt.target is None:
        return _typed_at_caret(attempt, situation, text)
    if "visual" in attempt.target.states:
        return Verdict("unconfirmed", "typed into a field that only the screenshot shows")
    node = current(attempt.target, screen)
    if node is None or "terminal" in node.states:
        return GONE
    value = node.value
    if value is None:
        value = "" if node.role == "cell" or (node.role == "combobox" and not text) else content(node, screen)
    if "incomplete" in node.states and _shows_part_of(value, text):
        return PARTLY_READ
    evidence = f'the field holds "{value[:QUOTED_CHARACTERS]}"'
    if not text and (chips := chips_of(node, screen)):
        verdict = Verdict("pending", f'the field still holds "{", ".join(chips)[:QUOTED_CHARACTERS]}"')
    elif _has_text(node, value, text, attempt.step):
        verdict = Verdict("achieved", evidence)
    elif not text and _shows_placeholder(attempt.target, node):
        verdict = Verdict("achieved", f'the field shows "{value[:QUOTED_CHARACTERS]}" in place of its choice')
    elif not date_part_of(node) and (boxes := boxes_from(node, screen)):
        verdict = _read_code_back(boxes, attempt.step)
    elif _spreads_over_line(node, text, screen):
        verdict = Verdict("achieved", "the field and the next ones on its line hold the text")
    elif not value and text in chips_of(node, screen):
        verdict = Verdict("achieved", "the field has made a chip of the text")
    else:
        verdict = days.read_back(node, text, screen) or Verdict("pending", evidence)
        if verdict.outcome == "pending" and days.awaits_end_of_range(node, text, screen):
            # Like every typed value, it is read once more before the form is sent or the run ends.
            return Verdict("achieved", "the first day is picked, and the calendar waits for the second")
    return evolve(verdict, read_back=value)


def _spreads_over_line(first: Node, text: str, screen: Screen) -> bool:
    """The hour and the minute, or the groups of a card's number, may each have a field that passes the focus on."""
    later = takewhile(lambda field: field.name in ("", first.name), fields_in_line(first, screen)[1:])
    parts = [re.escape(field.value) for field in (first, *later) if field.value]
    return bool(first.value) and len(parts) > 1 and re.fullmatch("[ :/.-]?".join(parts), text) is not None


def _shows_placeholder(before: Node, now: Node) -> bool:
    """A drop-down's value is whatever text it draws over its empty input."""
    return now.role == "combobox" and now.value != before.value and (now.value or "") not in (before.value or "")


def _read_code_back(boxes: list[Node], step: Step) -> Verdict:
    """A code may be a secret, so the evidence only counts its characters."""
    code = re.sub("[ -]", "", step.text)
    held = "".join(box.value or "" for box in boxes)
    is_masked = set(held) <= set("•*●")
    is_right = len(held) == len(code) and (is_masked or held.casefold() == code.casefold())
    count = f"the {len(boxes)} boxes hold {len(held)} characters"
    return achieved_if(is_right, count if is_right else f"{count}, which are not the {len(code)} that were typed")


def _lines(text: str) -> list[tuple[int, str]]:
    """Each line's indentation and words. Rich text has no sure way to tell an empty line from a paragraph's end."""
    lines = [line.expandtabs(4) for line in text.splitlines() if line.strip()]
    return [(len(line) - len(line.lstrip()), plain(line)) for line in lines]


def _keeps_lines(field: Node, value: str, text: str) -> bool:
    """Whether the text's line breaks and indentation stand in the value, which may hold more before and after."""
    typed = _lines(text)
    held = _lines(value)
    if "multiline" not in field.states or len(typed) < 2:
        return True
    (_, first), *middle, (indent, last) = typed
    runs = (held[start : start + len(typed)] for start in range(len(held) - len(typed) + 1))
    return any(
        run[0][1].endswith(first) and run[1:-1] == middle and run[-1][0] == indent and run[-1][1].startswith(last)
        for run in runs
    )


def _shows_part_of(value: str, text: str) -> bool:
    """Whether the few lines that a field draws are lines of the text. A long line may be drawn as several."""
    if not plain(value) or _lines(value) == _lines(text) or _is_indented_anew(value, text):
        return False
    return "".join(value.split()) in "".join(text.split())


def _is_indented_anew(value: str, text: str) -> bool:
    typed = _lines(text)[1:]  # The first line starts wherever the caret was.
    held = _lines(value)
    drawn = {words for _, words in held}
    return any(words in drawn and (indent, words) not in held for indent, words in typed)


def _has_text(field: Node, value: str, text: str, step: Step) -> bool:
    if "password" in field.states:
        # Only the length shows, which a browser counts in UTF-16 units. A secret's is not known here.
        lengths = len(step.text), len(step.text.encode("utf-16-le", "replace")) // 2
        return bool(value) if step.secrets else len(value) in lengths
    if field.kind in _PICKED_KINDS:
        # The executor turns a spelled-out date into the field's own form, and fails if it cannot.
        return value.startswith(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else bool(value) == bool(text)
    if not _keeps_lines(field, value, text):
        return False
    # A spreadsheet's cell shows a formula's result, and has the formula as an alias.
    return holds(value, text) or (field.role == "cell" and any(holds(alias, text) for alias in field.aliases))


def _typed_at_caret(attempt: Attempt, situation: Situation, text: str) -> Verdict:
    screen = situation.screen
    before = situation.previous
    was = before.get(before.view.focused) if before else None
    node = screen.get(was.id) if was else None
    if was and node and _shows_its_text(node):
        value = node.value or ""
        if value != (was.value or "") and (plain(text) in plain(value) or holds(value, text)):
            if _keeps_lines(node, value, text):
                return Verdict("achieved", "the text is in the focused field")
            return REFORMATTED
        if "incomplete" in node.states and _is_indented_anew(value, text):
            return REFORMATTED
        if screen.view.focused == node.id and not re.search(r"[\n\t]", text) and value != text:
            return Verdict("pending", f'the focused field holds "{value[-QUOTED_CHARACTERS:]}"')
    targets = (past.target for past in situation.history if past.target)
    drawn = any("visual" in target.states or target.role == "canvas" for target in targets)
    in_field = node is not None and roles.takes_text(node)
    if screen.digest == attempt.before and screen.view.surface == "browser" and not drawn and not in_field:
        return Verdict("failed", 'nothing had the caret. Name the field: type "..." into FIELD')
    return Verdict("unconfirmed", "the text could not be read back")


def _shows_its_text(node: Node) -> bool:
    return roles.takes_text(node) and node.role != "cell" and not {"terminal", "password"} & set(node.states)

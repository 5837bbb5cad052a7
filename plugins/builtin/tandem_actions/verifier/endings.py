"""How the screen shows that a run's last action did not go through, where no write was rejected."""

from tandem_actions.screen import roles
from tandem_actions.screen.layout import content
from tandem_actions.words.tone import has_a_complaint, reports_success
from tandem_core.decision import Attempt
from tandem_core.protocol import GuiAction
from tandem_core.stages import Situation


def unfinished(situation: Situation) -> str:
    """Why the run cannot be called done."""
    complaint = _form_complaint(situation)
    was_read = any(complaint in str(value) for value in situation.outputs.values())
    if complaint and not was_read:
        return f'the form was not sent: "{complaint}"'
    return _choice_left_open(situation)


def _last_action(situation: Situation) -> Attempt | None:
    """The last step that acted, unless an expectation has since confirmed what it led to."""
    for attempt in reversed(situation.history):
        step = attempt.step
        skipped = attempt.verdict is not None and attempt.verdict.outcome == "skipped"
        if step.closing or skipped or step.traits.pauses or step.traits.replaces_file or step.block:
            continue
        if step.traits.asserts:
            return None
        if not step.observes:
            return attempt
    return None


def _form_complaint(situation: Situation) -> str:
    """The alert, or the mark on a field, with which the run's last click or Enter was sent back."""
    screen = situation.screen
    last = _last_action(situation)
    before = next((seen for number, seen in reversed(situation.seen) if last and number == last.number), None)
    if not (last and last.delivered and before) or situation.effects.writes_of(last.number):
        return ""
    clicked = last.target if last.step.traits.points_and_presses else None
    pressed_enter = isinstance(last.action, GuiAction) and last.action.keys == ("Enter",)
    if not (pressed_enter or (clicked and not roles.takes_text(clicked))):
        return ""
    alerts = [(node, content(node, screen)) for node in screen.nodes if node.role == "alert"]
    old = {content(node, before) for node in before.nodes if node.role == "alert"}
    field = screen.get(screen.view.focused)
    if field and "invalid" in field.states:
        return next((text for node, text in alerts if not before.get(node.id)), "")
    if screen.view.url != before.view.url or (clicked and clicked.role != "button"):
        return ""
    for _, text in alerts:
        if text not in old and has_a_complaint(text) and not reports_success(text):
            return text
    for node in screen.targets:
        was = before.get(node.id) if "invalid" in node.states else None
        if was and "invalid" not in was.states:
            return f"{node.name} is invalid"
    return ""


def _choice_left_open(situation: Situation) -> str:
    """Some menus store what was ticked only as they close."""
    last = next((attempt for attempt in reversed(situation.history) if not attempt.step.observes), None)
    if not (last and last.target and last.verdict and last.step.definition.targeting.clicks) or situation.task.live:
        return ""
    choice = situation.screen.get(last.target.id)
    if choice is None or last.verdict.outcome != "unconfirmed" or situation.effects.writes_of(last.number):
        return ""
    menu = next((node for node in situation.screen.ancestors(choice) if node.role in ("listbox", "menu")), None)
    was_opened = menu is not None and any(screen.get(menu.id) is None for _, screen in list(situation.seen)[-3:])
    if not was_opened:
        return ""
    return f'nothing shows that "{choice.name}" was taken, and its menu is still open. Add a step that closes the menu'

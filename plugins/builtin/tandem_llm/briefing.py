"""The part of a prompt that changes: the task, the run so far and the screen, within a size."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial

from tandem_actions.screen.outline import outline, quoted
from tandem_core.one_time_codes import PREFIX, seeds_named
from tandem_core.plan import PLACEHOLDER
from tandem_core.schema import is_for_one_value
from tandem_core.stages import Situation
from tandem_core.task import Task
from tandem_llm.fencing import clip, fence
from tandem_llm.options import PlannerOptions
from tandem_llm.prompts import DESKTOP, GRAPHICS, LOOK
from tandem_llm.trail import earlier_screens, history

MIN_ROOM = 2500
FENCES_CHARS = 160

_MAY_BE_A_SEED = re.compile("otp|seed|[2m]fa|auth", re.IGNORECASE)


def task_part(task: Task, limit: int | None = None) -> str:
    lines = [f"<task>\n{clip(task.instruction.strip(), limit or len(task.instruction))}\n</task>"]
    if task.secrets:
        seeds = seeds_named(PLACEHOLDER.findall(task.text), task.secrets)
        names = (PREFIX + name if name in seeds else name for name in task.secrets)
        lines.append("Secrets, to be typed as they stand: " + ", ".join("{{" + name + "}}" for name in names))
        if not seeds and any(map(_MAY_BE_A_SEED.search, task.secrets)):
            lines.append("If NAME is an authenticator's key, its one-time code is {{totp:NAME}}.")
    if task.variables:
        values = ("{{" + name + "}} = " + quoted(value, 120) for name, value in task.variables.items())
        lines += ["Write the variables by name:", fence("variables", "\n".join(values))]
    if task.schema is not None:
        which = "The output answer" if is_for_one_value(task.schema) else "The outputs"
        how = "Give numbers and dates as texts, exactly as they are shown: they are converted afterwards"
        lines.append(f"{which} must fit this JSON Schema. A `read` step's name counts as an output. {how}.")
        lines.append(json.dumps(task.schema, ensure_ascii=False, separators=(",", ":")))
    return "\n".join(lines)


def _share(room: int, parts: Mapping[str, tuple[int, Callable[[int], str]]]) -> dict[str, str]:
    """Write each part within its weight's share of the room. What one does not need goes to the others."""
    texts = {name: write(room) for name, (_, write) in parts.items()}
    weights = sum(weight for weight, _ in parts.values())
    for name in sorted(parts, key=lambda name: len(texts[name]) / parts[name][0]):
        weight, write = parts[name]
        if len(texts[name]) > (share := room * weight // weights):
            texts[name] = write(share)
        room = room - len(texts[name])
        weights = weights - weight
    return texts


def briefing(
    situation: Situation,
    options: PlannerOptions,
    system: str,
    closing: Iterable[str] = (),
    *,
    of_steps: bool = False,
    about: str = "",
) -> Callable[[str], str]:
    """The question, as a function of the words that the model asks to see more of.

    What changes least comes first. A task `of_steps` may be cut short, since the history repeats it.
    """
    task = situation.task
    view = situation.screen.view
    hints = [DESKTOP] if view.surface == "desktop" else []
    end = [*hints, *closing, "Now the JSON object."]  # Small models forget.
    start = [task_part(task, options.prompt_chars // 6 if of_steps else None)]
    if situation.requirements:
        listed = (
            f"{r.id}: {r.text}" + (f" (file {r.output_path})" if r.output_path else "") for r in situation.requirements
        )
        start.append(fence("requirements", "\n".join(listed)))

    outputs = json.dumps(dict(situation.outputs), ensure_ascii=False) if situation.outputs else ""

    def question(look: str) -> str:
        size = options.look_chars if look else options.prompt_chars
        fixed = sum(len(part) + 1 for part in (system, *start, *end, LOOK, GRAPHICS)) + FENCES_CHARS
        room = max(size - fixed, MIN_ROOM)
        words = look or about or " ".join([task.instruction, *task.variables.values()])
        parts = _share(
            room,
            {
                "steps so far": (2, partial(history, situation.history, situation.effects)),
                "outputs": (1, partial(clip, outputs)),
                "earlier screens": (2, lambda room: earlier_screens(situation, room, words)),
                "screen now": (4, lambda room: outline(situation.screen, room, words)),
            },
        )
        more = [LOOK] if any("left out" in text for text in parts.values()) else []
        if " box(" in parts["screen now"]:
            more.append(GRAPHICS)
        return "\n".join([*start, *(fence(name, text) for name, text in parts.items() if text), *more, *end])

    return question

"""What the five operations take. The command line and MCP both build these, so both refuse the same input."""

from typing import Any

from attrs import NOTHING, Attribute, field, frozen
from attrs.validators import gt, max_len, min_len, optional

from tandem_core.task import Check


def argument(description: str, default: Any = NOTHING, validator: Any = None) -> Any:
    return field(default=default, validator=validator, metadata={"description": description})


def _words(_: object, attribute: "Attribute[Any]", text: str) -> None:
    if not text.strip():
        raise ValueError(f"{attribute.name} is empty")


def _meaningful(_: object, __: object, checks: tuple[Check, ...]) -> None:
    for check in checks:
        if not all(text.strip() for text in (check.command, *check.contains, *check.not_contains)):
            raise ValueError("a check's command and texts must not be empty")
        if check.timeout_seconds is not None and not check.timeout_seconds > 0:
            raise ValueError("a check's timeout_seconds must be above 0")


@frozen
class StatusRequest:
    pass


@frozen
class Assignment:
    prompt: str = argument("The whole task. The worker sees nothing of this conversation.", validator=_words)
    directory: str = argument("An existing folder in a work root, apart from every other task's.", validator=_words)
    acceptance: str = argument("How to tell that the task is finished.", validator=_words)
    timeout_seconds: float = argument("After this long the worker is killed.", validator=gt(0))
    worker: str | None = argument("One of the workers that tandem_status lists.", None)
    may_change: tuple[str, ...] = argument(
        "Paths in the directory that it is meant to delete, revert, or edit although a check runs them.", ()
    )


@frozen
class DelegateRequest:
    tasks: tuple[Assignment, ...] = argument(
        "Tasks that do not depend on each other.", validator=[min_len(1), max_len(50)]
    )
    review_id: str | None = argument("From the consultation that reviewed this work.", None)


@frozen
class CheckRequest:
    task_id: str | None = argument("From tandem_delegate.", None)
    directory: str | None = argument("In place of task_id: a folder in a work root. Nothing is frozen.", None)
    checks: tuple[Check, ...] = argument("Shell commands. Leave out to repeat a task's frozen ones.", (), _meaningful)
    review_id: str | None = argument("From a consultation, to learn whether it still holds.", None)


@frozen
class RejectRequest:
    task_id: str = argument("A task whose last check failed.")
    gaps: str = argument("What else the worker should know about the failure.", "")


@frozen
class ConsultRequest:
    question: str = argument("What to judge.", validator=_words)
    context: str = argument("The plan, diff or facts that the question is about.", "")
    paths: tuple[str, ...] = argument("Files or folders to review. The review id is bound to their content.", ())
    timeout_seconds: float | None = argument("Default: consult_seconds.", None, optional(gt(0)))
    worker: str | None = argument("One of the workers that tandem_status lists.", None)

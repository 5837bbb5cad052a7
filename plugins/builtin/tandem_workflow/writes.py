"""What a row has written, by the run's record of effects."""

from collections.abc import Iterator
from http import HTTPStatus

from tandem_actions.words import acts
from tandem_core.decision import Attempt
from tandem_core.protocol import Effect
from tandem_core.session import TandemSession

SHOWN_WRITES = 5


def may_have_written(session: TandemSession) -> bool:
    return any(map(session.effects.may_have_written, _attempts(session)))


def only_looked(session: TandemSession) -> bool:
    """Whether a row that is done has changed nothing. One that pressed Pay has, whatever request that made."""
    pressed = [
        attempt.target for attempt in _attempts(session) if attempt.step.traits.points_and_presses and attempt.target
    ]
    return not may_have_written(session) and not any(map(acts.of_control, pressed))


def sign_in_was_refused(session: TandemSession) -> bool:
    return any(write.sign_in and write.state == "rejected" for write in _writes(session))


def lacked_a_sign_in(session: TandemSession) -> bool:
    return any(effect.status == HTTPStatus.UNAUTHORIZED and not effect.sign_in for effect in session.effects)


def describe(session: TandemSession) -> str:
    """A sentence such as `Sent: POST /orders 422.`, or nothing where no write was seen."""
    writes = [str(write) for write in _writes(session) if not write.sign_in]
    if len(writes) > SHOWN_WRITES:
        writes = [f"{len(writes) - SHOWN_WRITES} earlier writes", *writes[-SHOWN_WRITES:]]
    return f"Sent: {', '.join(writes)}." if writes else ""


def _writes(session: TandemSession) -> list[Effect]:
    return [effect for effect in session.effects if effect.kind == "write" and session.effects.step_of(effect) > 0]


def _attempts(session: TandemSession) -> Iterator[Attempt]:
    """Every part of every step, the one in progress too."""
    for part in [*session.history, session.attempt]:
        while part:
            yield part
            part = part.earlier

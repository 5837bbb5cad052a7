"""Auto-rescue: when an agent has worked long without the user, ask the second agent whether it is getting anywhere.

This does not detect being stuck. A stuck agent rarely repeats itself or fails, so the trigger is only calls and time.
"""

from attrs import Factory, define

from tandem_agents.consultation import ask
from tandem_agents.options import AgentsOptions
from tandem_agents.requests import ConsultRequest
from tandem_agents.team import Team
from tandem_agents.workers import HINTS
from tandem_core.errors import TandemError
from tandem_llm.fencing import fence_verbatim

KEPT_STEPS = 30
GRACE_SECONDS = 60
NOT_STUCK = "NO_STUCK"
NOT_THE_USER = "This is not from the user. It is Tandem's auto-rescue, and you may ignore it."
ANNOUNCEMENT = f"{NOT_THE_USER} You have worked for a while, so a second agent is looking over your last steps. Go on."
QUESTION = (
    "An agent has worked for a long time without a word from its user. Do its last steps bring it nearer to what the "
    f"user asked for? If so, your conclusion is exactly {NOT_STUCK}. If not, say what it should do differently."
)


def first_line(text: str) -> str:
    return text.strip().partition("\n")[0][:200]


def no_conclusion(why: str) -> str:
    return f"{NOT_THE_USER} The second agent gave no conclusion ({why}). That does not mean that all is well."


@define
class Watch:
    """One session's counters. Times are seconds since the epoch."""

    id: str
    heard_at: float
    request: str = ""
    calls: int = 0
    steps: list[str] = Factory(list)
    rescues: int = 0
    asked_at: float | None = None
    waiting: bool = False
    advice: str = ""

    def hear(self, message: str, now: float) -> None:
        """The user spoke, perhaps of another task, so advice that is under way or unread is dropped."""
        self.heard_at = now
        self.request = message[:4000]
        self.calls = 0
        self.steps = []
        self.waiting = False
        self.advice = ""

    def note(self, action: str, result: str, failed: bool) -> None:
        self.calls += 1
        outcome = f"FAILED: {first_line(result)}" if failed else first_line(result)
        line = f"{first_line(action)} -> {outcome}"
        self.steps = [*self.steps, line][-KEPT_STEPS:]

    def fire(self, options: AgentsOptions, now: float) -> bool:
        """Whether to ask now. If so, the rescue is counted."""
        due = (
            options.rescue
            and not self.waiting
            and self.calls >= options.rescue_after_calls
            and now - self.heard_at >= options.rescue_after_minutes * 60
            and (self.asked_at is None or now - self.asked_at >= options.rescue_cooldown_minutes * 60)
            and self.rescues < options.rescue_max
        )
        if due:
            self.rescues = self.rescues + 1
            self.asked_at = now
            self.waiting = True
        return due

    def answer(self, rescue: int, advice: str) -> None:
        if self.waiting and rescue == self.rescues:
            self.waiting = False
            self.advice = advice

    def take(self, options: AgentsOptions, now: float) -> str:
        """The advice, once, unless it has expired."""
        age = now - (self.asked_at or now)
        if self.waiting and age > options.consult_seconds + GRACE_SECONDS:
            self.answer(self.rescues, no_conclusion("the consultation was interrupted"))
        advice = self.advice
        self.advice = ""
        return advice if age <= options.rescue_expiry_minutes * 60 else ""


def advise(team: Team, watch: Watch, seconds: float | None = None) -> str:
    """Consult about the last steps. Whatever happens, there is something to tell the agent."""
    material = (
        fence_verbatim("the user's last message", watch.request)
        + "\n\n"
        + fence_verbatim("the steps", "\n".join(watch.steps))
    )
    try:
        _, outcome, answer = ask(team, ConsultRequest(QUESTION, timeout_seconds=seconds), material, "rescue")
    except (TandemError, OSError) as error:
        return no_conclusion(str(error))
    if outcome.reason:
        return no_conclusion(f"{outcome.reason}: {HINTS[outcome.reason]}")
    if answer["conclusion"].strip(".`* ") == NOT_STUCK:
        return f"{NOT_THE_USER} A second agent looked over your last steps and sees progress."
    opinion = "\n".join(f"{part.replace('_', ' ')}: {text[:650]}" for part, text in answer.items())
    return f"{NOT_THE_USER}\n{fence_verbatim('the opinion of a second agent on your last steps', opinion)}"

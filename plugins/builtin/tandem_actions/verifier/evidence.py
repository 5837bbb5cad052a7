"""Turning down an expectation that holds on the screen, if the write before it is pending or has failed."""

import re

from attrs import evolve

from tandem_actions.targets.questions import nodes_of
from tandem_actions.words.text import mentions, plain
from tandem_actions.words.tone import has_a_complaint, reports_success
from tandem_core.decision import Attempt, Verdict
from tandem_core.effects import is_refusal, what_it_said
from tandem_core.protocol import Effect
from tandem_core.stages import Situation

MIN_OPENING_WORDS = 3
_CLAUSE_END = re.compile(r"[.!?:;,](?:\s|$)|[。！？：；，\n]|\s[-–—|]\s")


def judge(verdict: Verdict, attempt: Attempt, situation: Situation, wanted: str) -> Verdict:
    """What is left of a passing expectation or read, once the writes before it are taken into account."""
    step = attempt.step
    for write in situation.effects.pending:
        if write.kind == "write" and situation.screen.view.busy and not _only_says_busy(wanted, situation):
            return Verdict("pending", f"{write.label} has not been answered")
    questions = [q.id for q in situation.effects.questions if _looks_at(q, attempt, situation, wanted)]
    failures = [write for write in situation.effects.failures if _is_in_doubt(write, situation)]
    claims = step.claims_presence
    quoted = [write.id for write in failures if claims and _quotes(wanted, write)]
    if claims and failures and not quoted:
        return Verdict("pending", f"that shows, but proves nothing, since the write before it {_fate(failures[-1])}")
    return evolve(verdict, expected=(*questions, *quoted))


def explain(verdict: Verdict, situation: Situation) -> Verdict:
    """For an expectation that has not come true, a write that went wrong is the likeliest cause."""
    for write in situation.effects.failures:
        if _is_in_doubt(write, situation):
            return evolve(verdict, evidence=f"that is not so, and the write before it {_fate(write)}")
    return verdict


def _only_says_busy(wanted: str, situation: Situation) -> bool:
    """`Saving…` claims nothing, and will be gone by the time of the answer."""
    showing = [node.name for node in situation.screen.nodes if wanted and mentions(node.name, wanted)]
    return bool(showing) and all(text.endswith(("…", "...")) for text in showing)


def _is_in_doubt(failure: Effect, situation: Situation) -> bool:
    """Whether it is a write that the screen is still about: no later step has written anything."""
    if failure.kind != "write":
        return False
    since = situation.history[situation.effects.step_of(failure) :]
    return not any(situation.effects.writes_of(attempt.number) for attempt in since)


def _quotes(wanted: str, write: Effect) -> bool:
    """Whether the words are the message that the rejection brought up, and not just a word inside it."""
    quote = plain(wanted).strip(" .!:。！：")
    if has_a_complaint(quote):
        return mentions(write.message, wanted)
    # An app may say "Saved" whatever the answer. Only one that has looked at a refusal is likely to speak of it.
    showed_an_error = write.state == "unknown" and write.status is not None
    if not quote or not (showed_an_error or (write.heeded and is_refusal(write))) or reports_success(quote):
        return False
    for line in map(plain, write.message.split("\n")):
        starts = [0, *(found.end() for found in _CLAUSE_END.finditer(line))]
        for rest in (line[start:].strip() for start in starts):
            after = rest.removeprefix(quote)
            is_whole = not after or _CLAUSE_END.match(after)
            if after != rest and (is_whole or len(quote.split()) >= MIN_OPENING_WORDS):
                return True
    return False


def _fate(write: Effect) -> str:
    if not write.status:
        fate = f"got no answer ({write.label})"
    elif write.state == "unknown":
        fate = f"may not have been stored ({write})"
    else:
        fate = f"was rejected ({write})"
    return fate + what_it_said(write)


def _looks_at(question: Effect, attempt: Attempt, situation: Situation, wanted: str) -> bool:
    inside = nodes_of(question, situation.screen)
    if attempt.target:
        return any(node.id == attempt.target.id for node in inside)
    step = attempt.step
    if not step.traits.needs_target:  # It expects its target to be absent or, negated, to be there.
        return step.negated and step.target is not None
    return not step.negated and mentions("\n".join(node.name for node in inside), wanted)

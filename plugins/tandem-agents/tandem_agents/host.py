"""The review guard and auto-rescue, behind the JSON hook protocol that Claude Code and Codex share."""

import json
import pickle
import re
import subprocess
import sys
import time
from collections.abc import Mapping
from typing import Any

from tandem_agents.paths import real
from tandem_agents.rescue import ANNOUNCEMENT, Watch, advise
from tandem_agents.review_guard import ReviewGuard
from tandem_agents.team import Team

KEPT_SESSIONS = 200
EDITING_TOOL = re.compile("write|edit|patch|replace|create", re.IGNORECASE)
PATCHED_FILE = re.compile(r"^\*\*\* (?:Add File|Update File|Move to): (.+?)\r?$", re.MULTILINE)


def handle(team: Team, event: Mapping[str, Any]) -> dict[str, Any]:
    """The hook's answer to one event. Empty means that there is nothing to say."""
    name = event.get("hook_event_name")
    session = str(event.get("session_id", ""))
    guard = ReviewGuard(team, real(str(event.get("cwd") or ".")), session)
    match name:
        case "UserPromptSubmit":
            with team.store.transaction() as records:
                watch = records.get(Watch, session) or Watch(session, time.time())
                watch.hear(team.mask(str(event.get("prompt", ""))), time.time())
                records.put(watch)
                records.delete(*records.newest(Watch, skip=KEPT_SESSIONS))
        case "PostToolUse" | "PostToolUseFailure":
            edited = _edited(event) if name == "PostToolUse" else []
            notes = filter(None, [guard.record(edited) if edited else "", _after_call(team, session, event)])
            if text := "\n\n".join(notes):
                return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}}
        case "Stop" | "PreToolUse":
            gate = guard.deliver(retry=event.get("stop_hook_active") is True)
            if gate.allowed:
                return {"systemMessage": gate.message} if gate.message else {}
            if name == "Stop":
                return {"decision": "block", "reason": gate.message}
            denial = {"permissionDecision": "deny", "permissionDecisionReason": gate.message}
            return {"hookSpecificOutput": {"hookEventName": name, **denial}}
    return {}


def _edited(event: Mapping[str, Any]) -> list[str]:
    given = event.get("tool_input")
    if not isinstance(given, dict):
        return []
    # A patch names its files itself, also when it is applied through the shell.
    paths = PATCHED_FILE.findall(str(given.get("command", "")))
    if EDITING_TOOL.search(str(event.get("tool_name"))):
        paths += [given[key] for key in ("file_path", "notebook_path", "path") if isinstance(given.get(key), str)]
    return paths


def _gist(value: Any, *keys: str) -> str:
    if isinstance(value, dict):
        value = next((value[key] for key in keys if value.get(key)), value)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _after_call(team: Team, session: str, event: Mapping[str, Any]) -> str:
    action = f"{event.get('tool_name')}: {_gist(event.get('tool_input'), 'command', 'file_path')}"
    result = _gist(event.get("error") or event.get("tool_response", ""), "stdout", "stderr", "output")
    now = time.time()
    with team.store.transaction() as records:
        watch = records.get(Watch, session) or Watch(session, now)
        watch.note(team.mask(action[:4000]), team.mask(result[:4000]), event["hook_event_name"] != "PostToolUse")
        advice = watch.take(team.options, now)
        fired = not advice and watch.fire(team.options, now)
        records.put(watch)
    if not fired:
        return advice
    # A hook must return at once, so the consultation gets a process of its own.
    quiet = subprocess.DEVNULL
    argv = [sys.executable, "-P", "-m", __name__]
    child = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True)
    assert child.stdin
    with child.stdin:
        pickle.dump((team.settings, watch), child.stdin)
    return ANNOUNCEMENT


def _rescue() -> None:
    settings, asked = pickle.load(sys.stdin.buffer)
    team = Team(settings)
    advice = advise(team, asked)
    with team.store.transaction() as records:
        if watch := records.get(Watch, asked.id):
            watch.answer(asked.rescues, advice)
            records.put(watch)


if __name__ == "__main__":
    _rescue()

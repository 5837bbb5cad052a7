"""Any program as the slow model: the prompt goes to its standard input, and what it prints is the reply."""

import re
import shlex
import shutil
from pathlib import Path

from tandem_core.context import Context
from tandem_core.errors import BackendError, UsageError
from tandem_core.stages import ModelReply, ModelRequest
from tandem_llm.clients.options import CommandOptions
from tandem_shell.process import run_process

MAX_REPLY_CHARACTERS = 1_000_000
ATTEMPTS = 3  # For an empty reply.
_HEADING = re.compile(r"^(?=\[(?:system|user|assistant)\])", re.MULTILINE | re.IGNORECASE)


class CommandModel:
    takes_images = False

    def __init__(self, options: CommandOptions, context: Context) -> None:
        try:
            words = shlex.split(options.command)
        except ValueError as error:
            raise UsageError(f"model.command cannot be read: {error}.") from error
        if not words:
            raise UsageError('The model `command` needs a program. Add --set model.command="PROGRAM ARGUMENTS".')
        program = shutil.which(Path(words[0]).expanduser() if words[0].startswith("~/") else words[0])
        if not program:
            raise UsageError(f"The program {words[0]!r} in model.command was not found, or is not executable.")
        name = options.api_key_env
        self._key = {name: context.secrets.add(name)} if name else {}
        self._name = words[0]
        self._argv = [str(program), *words[1:]]
        self._timeout = options.timeout_seconds
        self._context = context

    def complete(self, request: ModelRequest) -> ModelReply:
        # A line of text that looks like a message's heading is indented.
        prompt = "\n".join(f"[{message.role}]\n{_HEADING.sub(' ', message.text)}\n" for message in request.messages)
        for attempt in range(ATTEMPTS):
            if attempt:
                self._context.emit("retry", service=self._name, reason="the reply was empty", wait_seconds=0)
            text = self._run(prompt)
            if text.strip():
                return ModelReply(text)
        raise BackendError(f"The model command {self._name} printed nothing, {ATTEMPTS} times. Check model.command.")

    def _run(self, prompt: str) -> str:
        env = self._context.secrets.clean_env() | self._key
        receipt = run_process(self._argv, timeout=self._timeout, env=env, stdin=prompt, limit=MAX_REPLY_CHARACTERS)
        if receipt.status != "delivered":
            problem = f"{receipt.message.rstrip('.')}. Check model.command and model.timeout_seconds."
        elif receipt.returncode:
            said = self._context.secrets.mask(receipt.stderr or receipt.stdout).strip()[-500:]
            problem = f"exit code {receipt.returncode}. {said}"
        elif receipt.message:  # Only the end of the output was kept.
            problem = f"it printed more than {MAX_REPLY_CHARACTERS:,} characters."
        else:
            return receipt.stdout
        raise BackendError(f"The model command {self._name} failed: {problem}".rstrip())

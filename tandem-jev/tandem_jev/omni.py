"""A `/rank` server: one question a request, and the screenshot as a path that the server opens itself."""

import contextlib
import json
import shutil
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

from tandem_core.context import Context
from tandem_core.errors import BackendError, UsageError
from tandem_core.stages import RankRequest
from tandem_http.service import Fault, Service, dig, is_loopback, reason_in
from tandem_http.transport import Transport
from tandem_jev.options import OmniOptions
from tandem_systemone.choice import NONE, Answer, ChoiceRanker, Question, is_probability

OMNI = Service("The /rank server", "ranker")


class OmniRanker(ChoiceRanker):
    speculates = False
    options: OmniOptions

    def __init__(self, options: OmniOptions, context: Context) -> None:
        super().__init__(options, context)
        elsewhere = options.server_staging_dir or not is_loopback(urlsplit(OMNI.url(options)).hostname)
        if options.images and elsewhere and not options.staging_dir:
            raise UsageError(
                "jev/omni reads screenshots from a folder that both machines share. "
                "Set ranker.staging_dir to it, or ranker.images=false."
            )
        self._transport = Transport(OMNI, options, context, "/rank")

    def ask(self, request: RankRequest, questions: Sequence[Question]) -> list[Answer]:
        state = {
            "stage_goal": request.goal[:1500],
            "local_goal": (request.subgoal or request.goal)[:1500],
            "active_window": request.observation.view.title[:150] if request.observation else "",
            "current_ui_controls": [candidate.describe() for candidate in request.candidates[:40]],
            "recent_semantic_actions": [f"{operation} {label[:80]}" for operation, label in request.history[-10:]],
        }
        text = json.dumps(self.context.secrets.mask_data(state), ensure_ascii=False)
        with self._staged(request) as image:
            return [self._ask(question, text, image) for question in questions]

    def close(self) -> None:
        self._transport.close()

    def _ask(self, question: Question, state: str, image: str) -> Answer:
        self._transport.wait_for("/", _ready)
        options = [*question.options.values(), NONE]
        body = {"state": state, "question": question.instructions, "options": options, "image_path": image}
        reply = self._transport.post(body)
        scores = dig(reply, "scores")
        if not isinstance(scores, list) or len(scores) != len(options) or not all(map(is_probability, scores)):
            problem = f"the reply has no score from 0 to 1 for each of {len(options)} options: {reason_in(reply)}"
            raise self._transport.error(Fault("fatal", problem), "Check that ranker.base_url is a /rank server.")
        if image and dig(reply, "used_image") is False:
            advice = "Set ranker.staging_dir and ranker.server_staging_dir, or ranker.images=false."
            raise self._transport.error(Fault("fatal", f"it did not use the screenshot at {image}"), advice)
        return Answer(dict(zip(question.options, scores[:-1], strict=True)), scores[-1])

    @contextlib.contextmanager
    def _staged(self, request: RankRequest) -> Iterator[str]:
        """The screenshot's path as the server sees it. The copy lasts only while the server may read it."""
        frame = self.context.screenshot(request.observation) if self.options.images else None
        if frame is None:
            yield ""
            return
        with contextlib.ExitStack() as stack:
            try:
                folder = Path(self.options.staging_dir or stack.enter_context(tempfile.TemporaryDirectory()))
                # Runs that share the folder may see the same screen, and must not delete each other's copies.
                name = f"{uuid.uuid4().hex[:12]}_{frame.sha256[:16]}{Path(frame.path).suffix}"
                copy = folder.expanduser().absolute() / name
                copy.parent.mkdir(parents=True, exist_ok=True)
                stack.callback(copy.unlink, missing_ok=True)
                shutil.copyfile(frame.path, copy)
            except OSError as error:
                raise BackendError(f"The screenshot cannot be staged: {error}. Check ranker.staging_dir.") from error
            theirs = self.options.server_staging_dir
            yield str(PurePosixPath(theirs, name) if theirs else copy)


def _ready(body: object) -> bool:
    return bool(dig(body, "status") == "ok")

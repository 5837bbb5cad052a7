"""The requests that a page's own script cannot follow: forms, other documents, scripts, and those of workers."""

from collections import Counter
from collections.abc import Callable, Collection
from itertools import count
from urllib.parse import urlsplit

from playwright.async_api import BrowserContext, Error, Frame, Page, Response
from playwright.async_api import Request as NetworkRequest

from tandem_browser.effects.requests import Request, body_of

POLL_REPEATS = 2
"""A request that has been made this often with no action behind it is a poll."""


class NetworkWatch:
    def __init__(
        self, watches: Callable[[Page], bool], on_new: Callable[[Request], None], notify: Callable[[], None]
    ) -> None:
        self._watches = watches
        self._on_new = on_new
        self._notify = notify
        self._numbers = count(1)
        self._under_way: dict[NetworkRequest, tuple[Request, Frame | None]] = {}
        self._posts: list[tuple[str, str]] = []
        self._unexplained: Counter[tuple[str, str]] = Counter()
        self.redirected_twice: set[tuple[str, str]] = set()
        """The methods and addresses of writes whose latest answer came by way of another page."""
        self._serial = 0
        self._navigated = False
        self._shows_frames = False

    def listen(self, context: BrowserContext) -> None:
        context.on("request", self._note_request)
        context.on("response", self._note_response)
        context.on("requestfinished", self._note_end)
        context.on("requestfailed", self._note_end)

    def begin(self, serial: int, shows_frames: bool) -> None:
        self._serial = serial
        self._shows_frames = shows_frames
        self._navigated = False
        self._posts.clear()

    def forget(self) -> None:
        self._under_way.clear()
        self._unexplained.clear()
        self.redirected_twice.clear()

    def saw_more_than(self, known: Collection[tuple[str, str]]) -> bool:
        """Whether something other than these requests has been posted since the last call, and is not a poll."""
        posts = [(method, url.partition("?")[0]) for method, url in self._posts if (method, url) not in known]
        self._posts.clear()
        self._unexplained.update(posts)
        return any(self._unexplained[post] <= POLL_REPEATS for post in posts)

    def forget_lost(self, shared_workers: Collection[str]) -> None:
        """The browser says nothing more of a closed frame's requests, nor that a shared worker's script came."""
        for sent, (_, frame) in list(self._under_way.items()):
            if sent.url in shared_workers or (frame and (frame.is_detached() or frame.page.is_closed())):
                self._note_end(sent)

    def _note_request(self, sent: NetworkRequest) -> None:
        kind = sent.resource_type
        posts = kind in ("fetch", "xhr") and sent.method != "GET"
        self._note_redirects(sent)
        if sent.redirected_from or not (posts or kind in ("document", "script")):
            return
        try:
            frame: Frame | None = sent.frame
        except Error:
            frame = None  # Its tab is only just opening, or a service worker has made it.
        if frame and not self._watches(frame.page):
            return
        is_own = frame is None or urlsplit(sent.url).hostname == urlsplit(frame.page.url).hostname
        if posts and is_own:
            self._posts.append((sent.method, sent.url))
        elif kind == "script" and is_own and not self._navigated:
            # The code for the next screen, which an app fetches when it is first needed.
            self._follow(sent, Request(next(self._numbers), "load", "GET", sent.url, serial=self._serial), frame)
        elif kind == "document":
            self._note_document(sent, frame, is_own)

    def _note_redirects(self, sent: NetworkRequest) -> None:
        first = sent.redirected_from and sent.redirected_from.redirected_from
        if first and first.method != "GET":
            self.redirected_twice.add((first.method, first.url))
        elif self.redirected_twice:
            self.redirected_twice.discard((sent.method, sent.url))

    def _note_document(self, sent: NetworkRequest, frame: Frame | None, is_own: bool) -> None:
        request = Request.for_document(next(self._numbers), sent.method, sent.url, self._serial)
        if frame is None or frame.parent_frame is None:
            self._navigated = True
            for script in [other for other in self._under_way if other.resource_type == "script"]:
                self._note_end(script)
        elif request.kind == "write":
            if not (is_own or self._shows_frames):
                return  # A tracker posts to a frame that the user never sees.
        elif self._navigated or not (is_own and frame.url.startswith("http")):
            return  # Only a frame that replaces what it showed leaves an old screen.
        if request.kind == "write":
            request.body = body_of(sent)
        self._follow(sent, request, frame)

    def _follow(self, sent: NetworkRequest, request: Request, frame: Frame | None) -> None:
        self._under_way[sent] = request, frame
        self._on_new(request)

    def _note_response(self, response: Response) -> None:
        sent = response.request
        if sent in self._under_way and sent.resource_type == "document":
            request, _ = self._under_way.pop(sent)
            request.status = response.status
            request.landed = response.headers.get("location", "")
            refused = response.status >= (400 if request.kind == "write" else 500)
            request.state = "rejected" if refused else "accepted"
            self._notify()

    def _note_end(self, sent: NetworkRequest) -> None:
        """A script has arrived, or a document never will. The executor itself reports a page that did not load."""
        if sent in self._under_way:
            request, _ = self._under_way.pop(sent)
            request.state = "unknown" if request.kind == "write" else "withdrawn"
            self._notify()

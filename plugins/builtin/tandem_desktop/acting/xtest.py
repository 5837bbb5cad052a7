"""The pointer and the keyboard, through XTEST."""

import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from Xlib import X

from tandem_desktop.errors import Failed
from tandem_desktop.keys import KEYSYMS
from tandem_desktop.x11 import XScreen

Point = tuple[int, int]
DOUBLE_CLICK_SECONDS = 0.45
KEYS_PER_BATCH = 200
_COMMANDS = (KEYSYMS["Enter"], KEYSYMS["Tab"])


class Input:
    """`barrier` returns once the app has dealt with the input sent so far, given how many keys that was."""

    def __init__(self, screen: XScreen, barrier: Callable[[int], None]) -> None:
        self._screen = screen
        display = screen.display
        self._display = display
        self._await_app = barrier
        self.last_used = 0.0
        self.acted = False
        """Set whenever a key or a button goes down."""
        self._last_click = ((-99, -99), 0.0)
        self._keys: dict[int, tuple[int, bool]] = {}
        self._lent: dict[int, int] = {}
        first = display.display.info.min_keycode
        last = display.display.info.max_keycode
        rows = list(enumerate(display.get_keyboard_mapping(first, last - first + 1), first))
        for shifted in (False, True):
            for code, symbols in rows:
                self._keys.setdefault(symbols[shifted], (code, shifted))
        self._spare = [code for code, symbols in rows if not any(symbols) and code != first]

    def move(self, point: Point) -> None:
        self._display.xtest_fake_input(X.MotionNotify, x=point[0], y=point[1])
        self._display.flush()

    def click(self, point: Point, button: int = 1, count: int = 1, modifiers: Sequence[int] = ()) -> None:
        (x, y), when = self._last_click
        if abs(x - point[0]) <= 5 and abs(y - point[1]) <= 5:  # Two clicks in a row must not become a double click.
            time.sleep(max(0.0, when + DOUBLE_CLICK_SECONDS - time.monotonic()))
        self.move(point)
        with self._holding(modifiers):
            self._tap(button, count)
        self._last_click = (point, time.monotonic())
        self._barrier()

    def hold(self, point: Point, button: int, seconds: float, modifiers: Sequence[int] = ()) -> None:
        self.move(point)
        self.acted = True
        with self._holding(modifiers):
            self._display.xtest_fake_input(X.ButtonPress, button)
            try:
                self._barrier()
                time.sleep(seconds)
            finally:
                self._display.xtest_fake_input(X.ButtonRelease, button)
        self._barrier()

    def wheel(self, point: Point, button: int, notches: int) -> None:
        self.move(point)
        self._tap(button, notches)

    def drag(self, start: Point, end: Point) -> None:
        self.move(start)
        self.acted = True
        self._display.xtest_fake_input(X.ButtonPress, 1)
        try:
            # Move in steps, so that the source and the destination can agree on the drop before the release.
            for share in (0.1, 0.3, 0.6, 0.9, 0.98, 1.0):
                self._barrier()
                self.move(
                    (round(start[0] + (end[0] - start[0]) * share), round(start[1] + (end[1] - start[1]) * share))
                )
                time.sleep(0.03)
            self._barrier()
        finally:
            self._display.xtest_fake_input(X.ButtonRelease, 1)
            self._display.flush()

    def chord(self, symbols: Sequence[int]) -> None:
        self._lend(symbols)
        with self._holding(symbols):
            pass
        self._barrier()

    def type(self, symbols: Sequence[int]) -> None:
        """Stops if another window comes to the front, as one may after an Enter."""
        front = self._screen.active()
        with self._caps_lock_off():
            for batch in self._batches(symbols):
                now = self._screen.active()
                if front and now and now.id != front.id:
                    raise Failed(f'the window "{now.title}" came to the front, so the rest was not typed')
                self._lend(batch)
                for symbol in batch:
                    with self._holding([symbol]):
                        pass
                self._barrier(len(batch))

    def restore(self) -> None:
        """Empty the key codes that were lent to characters which the keyboard lacks."""
        if self._lent:
            self._lent.clear()
            self._remap()
            self._display.sync()

    def _barrier(self, keys: int = 1) -> None:
        self._await_app(keys)
        self.last_used = time.monotonic()

    def _tap(self, button: int, count: int) -> None:
        self.acted = True
        for kind in (X.ButtonPress, X.ButtonRelease) * count:
            self._display.xtest_fake_input(kind, button)
        self._display.flush()

    @contextmanager
    def _caps_lock_off(self) -> Iterator[None]:
        if locked := self._screen.root.query_pointer().mask & X.LockMask:
            self.chord([KEYSYMS["CapsLock"]])
        try:
            yield
        finally:
            if locked:
                self.chord([KEYSYMS["CapsLock"]])

    @contextmanager
    def _holding(self, symbols: Sequence[int]) -> Iterator[None]:
        codes: list[int] = []
        for code, shifted in map(self._key, symbols):
            codes += [self._keys[KEYSYMS["Shift"]][0], code] if shifted else [code]
        codes = list(dict.fromkeys(codes))
        self.acted = True
        for code in codes:
            self._display.xtest_fake_input(X.KeyPress, code)
        try:
            yield
        finally:
            for code in reversed(codes):
                self._display.xtest_fake_input(X.KeyRelease, code)
            self._display.flush()

    def _batches(self, symbols: Sequence[int]) -> Iterator[list[int]]:
        """Split the text after each Enter or Tab, and wherever the spare key codes would run out."""
        batch: list[int] = []
        foreign: set[int] = set()
        for symbol in symbols:
            foreign |= {symbol} - self._keys.keys()
            batch.append(symbol)
            if symbol in _COMMANDS or len(batch) == KEYS_PER_BATCH or (foreign and len(foreign) >= len(self._spare)):
                yield batch
                batch = []
                foreign = set()
        if batch:
            yield batch

    def _lend(self, symbols: Sequence[int]) -> None:
        """Put characters that the keyboard lacks on spare key codes.

        An app looks a key up when it reads it, so this is safe only after a barrier.
        """
        wanted = set(symbols) - self._keys.keys()
        free = [code for code in self._spare if self._lent.get(code) not in wanted]
        missing = wanted - set(self._lent.values())
        if len(missing) > len(free):
            raise ValueError("the keyboard's map has no spare key for a character that it lacks")
        self._lent |= dict(zip(free, missing, strict=False))
        if missing:  # All at once, since each app loads the map anew at the first key after a change.
            self._remap()

    def _remap(self) -> None:
        for _, run in itertools.groupby(enumerate(self._spare), lambda pair: pair[1] - pair[0]):
            codes = [code for _, code in run]
            self._display.change_keyboard_mapping(codes[0], [(self._lent.get(code, 0),) * 2 for code in codes])

    def _key(self, symbol: int) -> tuple[int, bool]:
        return self._keys.get(symbol) or next((code, False) for code, lent in self._lent.items() if lent == symbol)

"""The pointer and the keyboard, through XTEST."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from Xlib import X

from tandem_desktop.keys import KEYSYMS

Point = tuple[int, int]
DOUBLE_CLICK_SECONDS = 0.45
KEYS_PER_BATCH = 100


class Input:
    """`barrier` returns once the app has read all the input sent so far."""

    def __init__(self, display: Any, barrier: Callable[[], None]) -> None:
        self._display = display
        self._barrier = barrier
        self._last_click = ((-99, -99), 0.0)
        self._keys: dict[int, tuple[int, bool]] = {}
        self._spare: list[int] = []
        self._lent: dict[int, int] = {}
        first, last = display.display.info.min_keycode, display.display.info.max_keycode
        rows = list(enumerate(display.get_keyboard_mapping(first, last - first + 1), first))
        self._width = len(rows[0][1])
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

    def wheel(self, point: Point, button: int, notches: int) -> None:
        self.move(point)
        self._tap(button, notches)

    def drag(self, start: Point, end: Point) -> None:
        self.move(start)
        self._display.xtest_fake_input(X.ButtonPress, 1)
        try:
            # Both sides of a drop must see the pointer travel, and agree, before it is let go.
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
        with self._holding(symbols):
            pass

    def type(self, symbols: Sequence[int]) -> None:
        locked = self._display.screen().root.query_pointer().mask & X.LockMask
        caps_lock = [KEYSYMS["CapsLock"]] if locked else []
        for count, symbol in enumerate([*caps_lock, *symbols, *caps_lock], 1):
            self.chord([symbol])
            if count % KEYS_PER_BATCH == 0:
                self._barrier()

    def restore(self) -> None:
        """Empty the key codes that were lent to characters which the keyboard lacks."""
        for code in self._lent.values():
            self._display.change_keyboard_mapping(code, [(X.NoSymbol,) * self._width])
        self._lent.clear()
        self._display.sync()

    def _tap(self, button: int, count: int) -> None:
        for kind in (X.ButtonPress, X.ButtonRelease) * count:
            self._display.xtest_fake_input(kind, button)
        self._display.flush()

    @contextmanager
    def _holding(self, symbols: Sequence[int]) -> Iterator[None]:
        codes: list[int] = []
        for code, shifted in map(self._key, symbols):
            codes += [self._keys[KEYSYMS["Shift"]][0], code] if shifted else [code]
        codes = list(dict.fromkeys(codes))
        for code in codes:
            self._display.xtest_fake_input(X.KeyPress, code)
        try:
            yield
        finally:
            for code in reversed(codes):
                self._display.xtest_fake_input(X.KeyRelease, code)
            self._display.flush()

    def _key(self, symbol: int) -> tuple[int, bool]:
        if symbol in self._keys:
            return self._keys[symbol]
        if symbol not in self._lent:
            if len(self._lent) == len(self._spare):
                # An app looks a key up when it reads it, so a code may change only once its last press is read.
                self._barrier()
                self._lent.clear()
            self._lent[symbol] = self._spare[len(self._lent)]
            self._display.change_keyboard_mapping(self._lent[symbol], [(symbol,) * self._width])
        return self._lent[symbol], False

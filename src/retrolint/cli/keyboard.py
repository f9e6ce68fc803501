"""Single keys from the terminal."""

import codecs
import os
import re
import select
import sys
from collections import deque
from types import TracebackType

import click

if sys.platform != "win32":
    import termios
    import tty

# An arrow is sent as "ESC [ D", which must not be taken for the key D.
_KEY = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|O.|[^\x1b])?|[\s\S]")
_UNFINISHED = re.compile(r"\x1b(?:\[[0-?]*|O)?\Z")
_NAMES = {"\r": "enter", "\n": "enter", "\x1b": "escape", "\x7f": "backspace", "\b": "backspace"}
for _name, _letter, _windows in (("up", "A", "H"), ("down", "B", "P"), ("right", "C", "M"), ("left", "D", "K")):
    _NAMES |= dict.fromkeys([f"\x1b[{_letter}", f"\x1bO{_letter}", f"\xe0{_windows}"], _name)
_NAMES |= {"\x1b[200~": "paste", "\x1b[201~": "pasted"}
_POLL_SECONDS = 0.2


class Keyboard:
    """Unlike `click.getchar`, it keeps the keys that are pressed while the screen is drawn, and does not echo them."""

    def __init__(self) -> None:
        self._keys: deque[str] = deque()
        self._decoder = codecs.getincrementaldecoder(sys.stdin.encoding)("replace")
        self.pasting = False  # whether the last key was part of pasted text

    def __enter__(self) -> "Keyboard":
        if sys.platform != "win32":
            self._modes = termios.tcgetattr(sys.stdin)
            tty.setcbreak(sys.stdin)  # drops what was typed before there was anything to see
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        if sys.platform != "win32":
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, self._modes)

    def read(self) -> str:
        """A character or a key's name; "" if the window changed size. Raises EOFError at the end of input."""
        if sys.platform == "win32":
            return _NAMES.get(key := click.getchar(), key)
        size = os.get_terminal_size()
        while not self._keys:
            if os.get_terminal_size() != size:
                return ""
            tty.setcbreak(sys.stdin, termios.TCSANOW)  # a shell resets the mode when the program is suspended
            typed = self._poll()
            while _UNFINISHED.search(typed) and (rest := self._poll()):
                typed += rest
            self._keys.extend(_KEY.findall(typed))
        key = self._keys.popleft()
        if key == "\x04":
            raise EOFError
        key = _NAMES.get(key, key)
        self.pasting = key == "paste" or (self.pasting and key != "pasted")
        return key

    def _poll(self) -> str:
        if not select.select([sys.stdin], [], [], _POLL_SECONDS)[0]:
            return ""
        if not (typed := os.read(sys.stdin.fileno(), 1024)):
            raise EOFError
        return self._decoder.decode(typed)

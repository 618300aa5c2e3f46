"""A private X server with a user who presses keys, moves the mouse and looks. For the tests and the screenshot."""

import os
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from Xlib import XK, X, Xatom, display
from Xlib.ext import xtest
from Xlib.protocol.event import ClientMessage

Pixels = NDArray[np.uint8]
Point = Sequence[float]
Found = TypeVar("Found")

PATIENCE = 40  # seconds; only a failure waits this long


def until(find: Callable[[], Found | None]) -> Found:
    """The first answer that is true. An assertion that fails counts as none, until patience ends."""
    deadline = time.monotonic() + PATIENCE
    while True:
        late = time.monotonic() > deadline
        try:
            if found := find():
                return found
        except AssertionError:
            if late:
                raise
        if late:
            raise TimeoutError("it did not happen")
        time.sleep(0.03)


class Desktop:
    def __init__(self, density: int = 1) -> None:
        command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset"]
        size = f"{1400 * density}x{900 * density}x24"
        self.server = subprocess.Popen([*command, "-screen", "0", size], stdout=subprocess.PIPE, text=True)
        assert self.server.stdout
        self.name = f":{self.server.stdout.readline().strip()}"
        assert self.name != ":", "Xvfb did not start"
        self.display = display.Display(self.name)
        self.root = self.display.screen().root
        self.root.change_property(Xatom.RESOURCE_MANAGER, Xatom.STRING, 8, f"Xft.dpi: {96 * density}\n".encode())
        self.display.sync()

    def windows(self) -> list[Any]:
        return [each for each in self.root.query_tree().children if each.get_attributes().map_state == X.IsViewable]

    def close(self) -> None:
        self.display.close()
        self.server.terminate()
        self.server.communicate()


class Window:
    """A running program with its window. Points are in pixels from its top left."""

    def __init__(self, desktop: Desktop, command: Sequence[object], folder: Path, settings: Mapping[str, str]) -> None:
        self.desktop, self.display = desktop, desktop.display
        self.logs = folder / "stdout.log", folder / "stderr.log"
        self._fake(X.MotionNotify, x=1, y=1)
        environment = {**os.environ, "DISPLAY": desktop.name, "WAYLAND_DISPLAY": "", **settings}
        with self.logs[0].open("w") as stdout, self.logs[1].open("w") as stderr:
            arguments = [str(word) for word in command]
            self.process = subprocess.Popen(arguments, cwd=folder, env=environment, stdout=stdout, stderr=stderr)
        until(lambda: self.process.poll() is not None or desktop.windows())
        assert self.process.poll() is None, self.stderr()
        [self.window] = desktop.windows()
        self.window.set_input_focus(X.RevertToParent, X.CurrentTime)
        self.display.sync()

    def _fake(self, kind: int, detail: int = 0, **place: int) -> None:
        xtest.fake_input(self.display, kind, detail, **place)
        self.display.sync()

    def stdout(self) -> str:
        return self.logs[0].read_text()

    def stderr(self) -> str:
        return self.logs[1].read_text()

    def look(self) -> Pixels:
        """Rows of red, green and blue."""
        size = self.window.get_geometry()
        image = self.window.get_image(0, 0, size.width, size.height, X.ZPixmap, 0xFFFFFFFF)
        return np.frombuffer(image.data, np.uint8).reshape(size.height, size.width, 4)[..., 2::-1]

    def press(self, *keys: str) -> None:
        """Keys by their names in X, such as "a", "space" or "Escape". Those joined by + go down together."""
        for key in keys:
            codes = [self.display.keysym_to_keycode(XK.string_to_keysym(name)) for name in key.split("+")]
            for code in codes:
                self._fake(X.KeyPress, code)
            for code in reversed(codes):
                self._fake(X.KeyRelease, code)
            time.sleep(0.005)  # GLFW takes two presses in the same millisecond for one

    def point(self, at: Point) -> None:
        corner = self.window.get_geometry()
        self._fake(X.MotionNotify, x=corner.x + int(at[0]), y=corner.y + int(at[1]))

    def drag(self, start: Point, end: Point, button: int = 1) -> None:
        self.point(start)
        self._fake(X.ButtonPress, button)
        self.point(end)
        self._fake(X.ButtonRelease, button)

    def trace(self, points: Sequence[Point]) -> None:
        """Drags the left button through each of the points in turn."""
        self.point(points[0])
        self._fake(X.ButtonPress, 1)
        for at in points[1:]:
            self.point(at)
        self._fake(X.ButtonRelease, 1)

    def click(self, at: Point, button: int = 1) -> None:
        self.drag(at, at, button)

    def scroll(self, at: Point, notches: int) -> None:
        for _ in range(abs(notches)):
            self.click(at, 4 if notches > 0 else 5)

    def resize(self, width: int, height: int) -> None:
        self.window.configure(width=width, height=height)
        self.display.sync()

    def close(self) -> None:
        """As the button in a title bar does."""
        protocols, delete = (self.display.intern_atom(name) for name in ("WM_PROTOCOLS", "WM_DELETE_WINDOW"))
        self.window.send_event(ClientMessage(window=self.window, client_type=protocols, data=(32, [delete] + [0] * 4)))
        self.display.sync()

    def wait(self) -> int:
        return self.process.wait(PATIENCE)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

"""Makes the manual's pictures of the window. Usage: screenshot.py PROGRAM PICTURE.png

PICTURE is `window`, as in the README, or `solid`.
"""

import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from desktop import Desktop, Window

CONFIGS = Path(__file__).resolve().parent.parent / "configs"
PLAYING_SECONDS, DRAWING_SECONDS = 15, 4
# The example, the keys to press once it has played, where to point, and the window's size.
SCENES = {
    "window": ("weld", ["space", "i", "a"], (470, 330), (1160, 780)),
    "solid": ("pin_sink", ["i", "y"], (330, 340), (920, 620)),
}


def take(program: Path, picture: Path) -> None:
    example, keys, pointer, size = SCENES[picture.stem]
    desktop = Desktop()
    try:
        with tempfile.TemporaryDirectory() as folder:
            window = Window(desktop, [program, "view", CONFIGS / f"{example}.cfg"], Path(folder), {})
            window.resize(*size)
            time.sleep(PLAYING_SECONDS)
            window.press(*keys)
            window.point(pointer)
            time.sleep(DRAWING_SECONDS)
            Image.fromarray(window.look()).save(picture, optimize=True)
            window.kill()
    finally:
        desktop.close()


if __name__ == "__main__":
    take(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))

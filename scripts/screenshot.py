"""Makes the README's picture of the window. Usage: screenshot.py PROGRAM PICTURE.png"""

import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from desktop import Desktop, Window

CONFIG = Path(__file__).resolve().parent.parent / "configs" / "weld.cfg"
PLAYING_SECONDS, DRAWING_SECONDS = 15, 1


def take(program: Path, picture: Path) -> None:
    desktop = Desktop()
    try:
        with tempfile.TemporaryDirectory() as folder:
            window = Window(desktop, [program, "view", CONFIG], Path(folder), {})
            time.sleep(PLAYING_SECONDS)
            window.press("space", "i")
            window.point((470, 330))
            time.sleep(DRAWING_SECONDS)
            Image.fromarray(window.look()).save(picture, optimize=True)
            window.kill()
    finally:
        desktop.close()


if __name__ == "__main__":
    take(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))

import pytest

from desktop import Desktop
from harness import BUILD, PROGRAM
from seeing import Viewer, colour, matches


@pytest.fixture(scope="session")
def desktop():
    if not (BUILD / "viz" / "libheatsim_window.a").exists():
        pytest.skip("this build has no viewer")
    server = Desktop()
    yield server
    server.close()


@pytest.fixture
def show(heatsim, desktop):
    """Starts the program with a window, and waits for its first picture. A dict or text stands for a config."""
    started = []

    def start(command, file, *arguments, program=PROGRAM, on=desktop, **settings):
        path = heatsim.write(file) if isinstance(file, dict | str) else file
        if isinstance(file, dict | str) and "--device" not in arguments:
            arguments += ("--device", "cpu")
        started.append(Viewer(on, [program, command, *filter(None, [path]), *arguments], heatsim.folder, settings))
        if file:  # waits for the colour bar of a slice, or of a solid
            started[-1].expect(lambda seen: any(matches(seen, colour(0, name)).any() for name in ("inferno", "plasma")))
        return started[-1]

    yield start
    for window in started:
        window.kill()

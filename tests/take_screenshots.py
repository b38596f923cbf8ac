"""Remakes `screenshots/` from the real app on the demo: python tests/take_screenshots.py"""

import asyncio
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).with_name("helpers")))

from scenes import FILE_SCENES, SCENES, demo_app, demo_with_files, stage
from support import ROOT

STILLS = ("timeline", "facts", "ledger", "search", "wizard-chart", "review", "light", "audit")
# The keys before each frame, and the caption that says what was pressed.
SETTLING = (
    (["2"], "2  Conflicts"),
    (["j"], "j  the next one"),
    (["n"], "n  keep the newer fact"),
    (["u"], "u  undo"),
)
SETTLING_SIZE = (110, 28)
FRAME_SECONDS = 2.5


def picture(app, title=None):
    # Without xml:space, some viewers drop leading blanks and the columns shift.
    drawn = app.export_screenshot(title=title, simplify=True)
    return drawn.replace("<svg ", '<svg xml:space="preserve" ', 1)


async def still(name):
    size, keys = SCENES.get(name) or FILE_SCENES[name]
    with demo_app() if name in SCENES else demo_with_files() as app:
        async with app.run_test(size=size) as pilot:
            await stage(pilot, keys)
            return picture(app)


async def film(steps, size):
    frames = []
    with demo_app() as app:
        async with app.run_test(size=size, notifications=True) as pilot:
            for keys, caption in steps:
                await stage(pilot, keys)
                frames.append(picture(app, caption))
    return animated(frames)


def animated(frames):
    """One SVG that shows each frame in turn. A viewer that can't animate shows the first."""
    box = re.search(r'viewBox="[^"]+"', frames[0])[0]
    style = (
        f"@keyframes turn {{ 0% {{ opacity: 1 }} {100 / len(frames):g}%, 100% {{ opacity: 0 }} }}"
        f" .frame {{ animation: turn {FRAME_SECONDS * len(frames):g}s step-end infinite }}"
    )
    layers = "".join(
        f'<g class="frame" opacity="{int(n == 0)}"'
        f' style="animation-delay: {n * FRAME_SECONDS:g}s">{frame}</g>'
        for n, frame in enumerate(frames)
    )
    return f'<svg xmlns="http://www.w3.org/2000/svg" {box}><style>{style}</style>{layers}</svg>\n'


def save(name, drawing):
    (ROOT / "screenshots" / f"{name}.svg").write_text(asyncio.run(drawing), encoding="utf-8")


if __name__ == "__main__":
    for name in STILLS:
        save(name, still(name))
    save("settling", film(SETTLING, SETTLING_SIZE))

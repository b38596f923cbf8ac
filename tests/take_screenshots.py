"""Remakes `screenshots/` from the real app on the demo: python tests/take_screenshots.py"""

import asyncio

from scenes import SCENES, demo_app, stage
from support import ROOT


async def photograph(name):
    size, keys = SCENES[name]
    with demo_app() as app:
        async with app.run_test(size=size) as pilot:
            await stage(pilot, keys)
            picture = app.export_screenshot(simplify=True)
    # Without xml:space, some viewers drop leading blanks and the columns shift.
    picture = picture.replace("<svg ", '<svg xml:space="preserve" ', 1)
    (ROOT / "screenshots" / f"{name}.svg").write_text(picture, encoding="utf-8")


if __name__ == "__main__":
    for name in ("timeline", "conflicts", "facts", "ledger", "search", "wizard-chart"):
        asyncio.run(photograph(name))

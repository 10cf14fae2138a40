"""From a key press to the next painted frame, in a file of 20,000 segments."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
from measuring import table
from playwright.sync_api import expect, sync_playwright
from server_benchmark import own_home, serving

from dejadit import Memory

SEGMENTS, PRESSES = 20_000, 100
STOPWATCH = """
window.times = [];
addEventListener("keydown", (event) => event.key !== "Alt" && requestAnimationFrame(
  () => setTimeout(() => times.push(performance.now() - event.timeStamp))), true);
"""


def measure(arguments):
    with own_home(), tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        units, file = Path(folder, "rooms.tsv"), Path(folder, "rooms.txt")
        units.write_text(
            "".join(f"Room {n} is free.\tZimmer {n} ist frei.\n" for n in range(SEGMENTS))
        )
        file.write_text("".join(f"Room {n} is free.\n" for n in range(SEGMENTS)))
        Memory.open("rooms", "en", "de").import_file(units)
        with serving(arguments.model) as server:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.add_init_script(STOPWATCH)
            page.goto(f"http://127.0.0.1:{server.port}")
            expect(page.locator("#start")).to_be_visible()
            page.locator("[name=file]").set_input_files(file)
            page.get_by_role("button", name="Translate", exact=True).click()
            expect(page.locator("#count")).to_contain_text("confirmed", timeout=300_000)
            rows = []
            for name, keys in (("A letter", "a"), ("To the next segment", "Alt+ArrowDown")):
                for _ in range(PRESSES):
                    page.keyboard.press(keys)
                    page.wait_for_timeout(80)
                times = page.evaluate("times.splice(0)")
                rows.append([name, *map(round, np.percentile(times, [50, 90, 100]))])
    table("The workbench", ["Key", "Median, ms", "p90", "Slowest"], rows)

import os
import shutil

import pytest
from conftest import ROOT
from playwright.sync_api import expect, sync_playwright

from dejadit import Memory

PAGE = """<h1>Pump P-200</h1>
<p>Open the <b>bleed screw</b> slowly.</p>
<p>Close the bleed screw slowly.</p>
<p>Wipe the &lt;img src=x onerror=alert(1)&gt; housing.</p>
"""
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (path := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking"]
        )


@pytest.fixture
def page(browser, server, key):
    context = browser.new_context(viewport={"width": 1440, "height": 800})
    page, faults, addresses = context.new_page(), [], []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: addresses.append(request.url.removeprefix("blob:")))
    page.goto(server.url)
    page.get_by_label("API key").fill(key)
    page.keyboard.press("Enter")
    expect(page.locator("#start")).to_be_visible()
    yield page
    context.close()
    assert not faults
    assert all(address.startswith(server.url) for address in addresses)


def start(page, file, memory=None, languages=()):
    if memory:
        page.locator("[name=memoryFile]").set_input_files(memory)
    page.locator("[name=file]").set_input_files(file)
    for label, language in zip(("From", "To"), languages, strict=False):
        page.get_by_label(label, exact=True).fill(language)
    page.get_by_role("button", name="Translate", exact=True).click()
    expect(page.locator("#count")).to_contain_text("confirmed")


def row(page, number):
    return page.locator(f".segment[data-number='{number}']")


def retype(page, *parts):
    page.keyboard.press("Control+a")
    page.keyboard.press("Delete")
    for part in parts:
        page.keyboard.press("Control+,") if part is None else page.keyboard.type(part)


def test_a_file_is_translated_corrected_and_downloaded_by_keyboard(page, write, tmp_path):
    start(page, write("pump.html", PAGE), ROOT / "examples" / "memory.tsv", ("en", "de"))
    expect(row(page, 4).locator(".target")).to_contain_text("<img src=x onerror=alert(1)>")
    page.keyboard.press("Alt+ArrowDown")
    retype(page, "Die Luftschraube langsam öffnen.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("each of the source's tags")
    expect(row(page, 2).locator(".target")).to_be_focused()
    retype(page, "Die ", None, "Luftschraube", None, " langsam öffnen.")
    page.keyboard.press("Control+Enter")
    expect(row(page, 2)).to_contain_text("Confirmed")
    expect(row(page, 3).locator("mark").filter(has_text="Luftschraube")).to_be_visible()
    expect(page.locator("#matches del").first).to_have_text("Open")
    expect(page.locator("#matches ins").first).to_have_text("Close")
    assert Memory.open("memory", tenant=tmp_path.name).concordance("Luftschraube")[0].target.codes

    page.keyboard.press("Control+k")
    page.keyboard.type("luftschr\n")
    expect(page.locator("#concordance mark")).to_have_text("Luftschr")
    page.keyboard.press("Control+g")
    page.keyboard.type("housing")
    page.keyboard.press("Tab")
    page.keyboard.type("Kapsel\n")
    expect(row(page, 4).locator(".target")).to_contain_text("apsel")
    expect(row(page, 3).locator(".target")).to_be_focused()
    retype(page, "Noch nicht fertig")
    page.reload()  # Before the edit has been sent.
    expect(row(page, 3)).to_contain_text("Noch nicht fertig")
    expect(row(page, 3)).to_contain_text("Edited")
    with page.expect_download() as waiting:
        page.keyboard.press("Control+s")
    assert waiting.value.suggested_filename == "pump.de.html"
    text = waiting.value.path().read_text()
    assert "<p>Die <b>Luftschraube</b> langsam öffnen.</p>\n<p>Noch nicht fertig</p>" in text


def test_right_to_left_text(page, write):
    memory = write("hebrew.tsv", "en\the\nPDF file saved.\tPDF נשמר.\n")
    start(page, write("a.txt", "PDF file saved.\n"), memory, ("en", "he"))
    expect(row(page, 1).locator(".target")).to_have_css("direction", "rtl")
    expect(row(page, 1).locator(".source")).to_have_css("direction", "ltr")
    expect(row(page, 1).locator(".target")).to_have_text("PDF נשמר.")


def test_five_thousand_segments_sort_by_confidence(page, write):
    memory = write("rooms.tsv", "".join(f"Room {n}\tZimmer {n}\n" for n in range(5000)))
    lines = [f"Room {n}" for n in range(5000)]
    lines[4321] = "The lobby is being painted."
    start(page, write("a.txt", "\n".join(lines)), memory, ("en", "de"))
    expect(page.locator("#count")).to_have_text("0 of 5,000 confirmed")
    page.get_by_label("Order").select_option("confidence")
    expect(page.locator(".segment").first).to_contain_text("lobby")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#count")).to_have_text("1 of 5,000 confirmed")
    page.get_by_role("link", name="dejadit").click()
    expect(page.locator("#recent")).to_contain_text("1 of 5000 confirmed")

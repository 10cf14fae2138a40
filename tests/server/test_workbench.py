import os
import random
import re
import shutil

import pytest
from browsing import downloaded, retype, row, saved, start, target
from conftest import ROOT
from playwright.sync_api import expect, sync_playwright
from serving import new_key

from dejadit import Memory

PAGE = """<h1>Pump P-200</h1>
<p>Open the <b>bleed screw</b> slowly.</p>
<p>Close the bleed screw slowly.</p>
<p>Wipe the &lt;img src=x onerror=alert(1)&gt; housing.</p>
"""


@pytest.fixture(scope="module")
def browser():
    if not (path := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=path, args=["--disable-background-networking"]
        )


@pytest.fixture
def new_tab(browser, server, key):
    context = browser.new_context(viewport={"width": 1440, "height": 800})
    faults, addresses = [], []

    def answer(dialog):
        if dialog.type == "confirm":
            return dialog.accept()
        faults.append(dialog.message)
        return dialog.dismiss()

    def opened(address=server.url, key=key):
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", answer)
        page.on("request", lambda request: addresses.append(request.url.removeprefix("blob:")))
        page.goto(address)
        page.get_by_label("API key").fill(key)
        page.keyboard.press("Enter")
        expect(page.locator("#start:visible, .segment").first).to_be_visible()
        return page

    yield opened
    context.close()
    assert not faults
    assert all(address.startswith(server.url) for address in addresses)


@pytest.fixture
def page(new_tab):
    return new_tab()


@pytest.fixture
def rooms(page, write):
    """The page, on four lines that have nothing in common with the memory."""
    lines = "The lobby is closed.\nBreakfast is ready.\nThe garden is green.\nIt rains today.\n"
    start(page, write("rooms.txt", lines))
    return page


def stored(tmp_path, source):
    units = Memory.open("pumps", tenant=tmp_path.name)
    return [unit.target.text for unit in units if unit.source.text == source]


def correct(page, number, text, confirm=False):
    target(page, number).click()
    retype(page, text)
    if confirm:
        page.keyboard.press("Control+Enter")


def cut_off(page):
    page.route("**/api/jobs/**", lambda route: route.abort())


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


def test_a_corrected_typo_replaces_its_unit(rooms, tmp_path):
    for text in ("Die Lobyy ist zu.", "Die Lobby ist zu."):
        correct(rooms, 1, text, confirm=True)
        expect(row(rooms, 1)).to_contain_text("Confirmed")
        assert stored(tmp_path, "The lobby is closed.") == [text]


def test_a_stale_tab_shows_the_conflict_and_overwrites_nothing(rooms, new_tab):
    other = new_tab(rooms.url)
    cut_off(other)
    correct(other, 1, "Aus dem zweiten.")
    expect(other.locator("#saving")).to_contain_text("Not saved")
    correct(rooms, 1, "Aus dem ersten.", confirm=True)
    saved(rooms)
    other.unroute("**/api/jobs/**")
    expect(row(other, 1).locator(".conflict")).to_contain_text("Aus dem ersten.")
    assert downloaded(rooms).startswith("Aus dem ersten.\n")
    other.get_by_role("button", name="Keep mine").focus()
    for _ in range(2):  # The page's own polling must leave the button in place.
        other.wait_for_event("response")
    other.keyboard.press("Enter")
    saved(other)
    expect(target(rooms, 1)).to_have_text("Aus dem zweiten.")


def test_what_two_tabs_type_while_the_server_is_away_is_saved(rooms, new_tab):
    other = new_tab(rooms.url)
    for number, tab in enumerate((rooms, other), 1):
        cut_off(tab)
        correct(tab, number, f"Text {number}.")
        expect(row(tab, number)).to_contain_text("Not saved")
    for tab in (rooms, other):
        tab.unroute("**/api/jobs/**")
    rooms.reload()
    expect(target(rooms, 2)).to_have_text("Text 2.")
    assert downloaded(rooms).startswith("Text 1.\nText 2.\n")


def test_a_slow_answer_moves_nothing_and_confirms_what_was_on_the_screen(page, write, tmp_path):
    start(page, write("a.txt", "Oil the red hatch.\nOil the blue hatch.\nOil the old hatch.\n"))
    waiting, seen = [], target(page, 2).text_content()
    page.route("**/segments/1", lambda route: waiting.append(route))
    retype(page, "Die rote Luke ölen.")
    page.keyboard.press("Control+Enter")
    page.keyboard.press("Control+Enter")
    retype(page, "Die alte")
    for route in waiting:
        route.continue_()
    page.unroute("**/segments/1")
    expect(row(page, 2)).to_contain_text("Confirmed")
    page.keyboard.type(" Luke.")
    assert downloaded(page) == f"Die rote Luke ölen.\n{seen}\nDie alte Luke.\n"
    assert stored(tmp_path, "Oil the blue hatch.") == [seen]


def test_tags_survive_cut_and_paste_and_undo_brings_the_machines_text_back(page, write):
    start(page, write("a.html", "<p>Open the <b>valve</b> now.</p><p>Go home.</p>"))
    first = downloaded(page)
    target(page, 1).click()
    for keys in ("Control+a", "Control+x", "Control+v", "Control+Enter"):
        page.keyboard.press(keys)
    expect(row(page, 1)).to_contain_text("Confirmed")
    assert "<b>" in first
    assert downloaded(page) == first
    seen = target(page, 2).text_content()
    correct(page, 2, "Anders.")
    saved(page)
    page.reload()
    target(page, 2).click()
    page.keyboard.press("Control+z")
    expect(target(page, 2)).to_have_text(seen)


def test_a_catalogues_line_breaks_follow_the_source(page, write):
    start(page, write("a.po", 'msgctxt "menu"\nmsgid "Good night.\\n"\nmsgstr ""\n'))
    expect(row(page, 1)).to_contain_text("menu")
    retype(page, "Gute")
    for keys in ("Enter", "Enter", "Backspace"):
        page.keyboard.press(keys)
    page.keyboard.type("Nacht.")
    page.keyboard.press("Control+Enter")
    expect(row(page, 1)).to_contain_text("Confirmed")
    assert "Gute\\nNacht.\\n" in downloaded(page).replace('"\n"', "")


def test_an_emptied_segment_is_counted_and_stays_empty(rooms):
    retype(rooms)
    assert downloaded(rooms).startswith("\n")
    expect(rooms.get_by_role("alert")).to_contain_text("1 empty (segment 1)")


def test_find_and_replace_and_filters(rooms):
    correct(rooms, 2, "Zebra und Zebra.")
    rooms.get_by_label("Find in the file").fill("Zebra")
    expect(rooms.locator(".segment")).to_have_count(1)
    rooms.get_by_label("Replace with").fill("Gnu")
    rooms.get_by_role("button", name="Replace all").click()
    assert "Gnu und Gnu." in downloaded(rooms)
    expect(rooms.get_by_label("Show")).to_contain_text("Edited (1)")


def test_a_read_only_key_can_neither_edit_nor_delete(rooms, new_tab, tmp_path):
    reader = new_tab(rooms.url, f"“{new_key(tmp_path.name, read_only=True)}”")
    expect(target(reader, 1)).to_have_attribute("contenteditable", "false")
    assert downloaded(reader) == downloaded(rooms)
    reader.get_by_role("link", name="dejadit").click()
    reader.get_by_label("Delete rooms.txt").click()
    expect(reader.get_by_role("alert")).to_contain_text("read-only")
    expect(reader.locator("#recent")).to_contain_text("rooms.txt")


@pytest.mark.parametrize(
    ("name", "content", "language"),
    [("a.pdf", "%PDF", "de"), ("a.txt", "", "de"), ("a.txt", "Hello.", "ja")],
)
def test_a_refusal_keeps_the_form_and_leaves_nothing(
    page, write, server, key, name, content, language
):
    page.get_by_label("Memory to use").select_option(label="A new memory")
    page.locator("[name=file]").set_input_files(write(name, content))
    page.get_by_label("From", exact=True).fill("en")
    page.get_by_label("To", exact=True).fill(language)
    page.get_by_role("button", name="Translate", exact=True).click()
    expect(page.get_by_role("alert")).to_be_visible()
    assert "--" not in page.get_by_role("alert").inner_text()
    expect(page.get_by_label("To", exact=True)).to_have_value(language)
    api = server.client(key)
    assert (len(api.get("/api/memories").json()), api.get("/api/jobs").json()) == (1, [])


def test_a_memory_is_made_filled_edited_exported_and_deleted(page, write):
    page.get_by_role("link", name="Memories and terms").click()
    for label, text in (("Name", "hotel"), ("Source language", "en"), ("Target language", "de")):
        page.get_by_label(label, exact=True).fill(text)
    page.get_by_role("button", name="Create").click()
    item = page.locator("#memories-list li", has_text="hotel")
    for lines, total in (("Bed\tBet\n", 1), ("Key\tSchlüssel\n", 2)):
        item.locator("[type=file]").set_input_files(write("a.tsv", lines))
        expect(item).to_contain_text(f"{total} units")
    page.get_by_label("Undo import: hotel").click()
    expect(item).to_contain_text("1 units")
    page.get_by_role("link", name="hotel").click()
    page.get_by_label("target", exact=True).fill("Bett")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_have_text("Saved.")
    page.go_back()
    with page.expect_download() as waiting:
        page.get_by_label("Export: hotel").click()
    assert re.findall("<seg>(.*?)</seg>", waiting.value.path().read_text()) == ["Bed", "Bett"]
    page.get_by_label("Delete: hotel").click()
    expect(item).to_have_count(0)


def test_a_misspelt_term_is_taken_back_with_all_that_it_did(rooms):
    rooms.get_by_label("Source term").fill("garden")
    rooms.get_by_label("Target term").fill("Gartn")
    rooms.keyboard.press("Enter")
    expect(target(rooms, 3)).to_contain_text("Gartn")
    rooms.get_by_label("Remove garden").click()
    expect(target(rooms, 3)).to_contain_text("Garten")
    expect(row(rooms, 3).locator(".warning")).to_have_count(0)


def work_at_random(tabs, chance):
    """Returns the words that were typed."""
    away, typed = set(), []
    for step in range(24):
        tab, number, action = chance.choice(tabs), chance.randint(1, 4), chance.random()
        if action < 0.15:
            tab.unroute("**/api/jobs/**") if tab in away else cut_off(tab)
            away ^= {tab}
        elif action < 0.3 and tab not in away:
            tab.reload()
        else:
            target(tab, number).click()
            tab.keyboard.press("Control+End")
            typed.append(f"w{step}x")
            tab.keyboard.type(f" {typed[-1]}")
            if action > 0.65:
                tab.keyboard.press("Control+Enter")
    for tab in away:
        tab.unroute("**/api/jobs/**")
    return typed


@pytest.mark.parametrize("seed", [1, 2])
def test_two_tabs_at_random_end_in_agreement_and_lose_no_typing(rooms, new_tab, tmp_path, seed):
    tabs = [rooms, new_tab(rooms.url)]
    typed, announced = work_at_random(tabs, random.Random(seed)), ""
    for tab in tabs * 2:
        tab.get_by_label("Find in the file").click()
        while not_saved(tab):
            announced += tab.locator(".segment:has(.conflict) .target").first.inner_text()
            tab.get_by_role("button", name="Take theirs").first.click()
    text = downloaded(rooms)
    assert [word for word in typed if word not in text + announced] == []
    assert downloaded(tabs[1]) == text
    for number, line in enumerate(text.splitlines(), 1):
        for tab in tabs:
            expect(target(tab, number)).to_have_text(line)
        if "Confirmed" in row(rooms, number).inner_text():
            assert stored(tmp_path, row(rooms, number).locator(".source").inner_text()) == [line]


def not_saved(tab):
    """Once it has sent all that it can."""
    expect(tab.locator("#saving")).to_have_text(re.compile("^Saved$|See segment"))
    return tab.locator("#saving").inner_text() != "Saved"

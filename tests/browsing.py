"""The workbench, as a person uses it."""

from playwright.sync_api import expect

expect.set_options(timeout=30_000)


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


def target(page, number):
    return row(page, number).locator(".target")


def retype(page, *parts):
    page.keyboard.press("Control+a")
    page.keyboard.press("Delete")
    for part in parts:
        page.keyboard.press("Control+,") if part is None else page.keyboard.type(part)


def saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


def downloaded(page):
    with page.expect_download() as waiting:
        page.get_by_role("button", name="Download").click()
    return waiting.value.path().read_text()

"""Working a page with the keyboard alone."""

from playwright.sync_api import expect

MOST_TABS = 150
KEY_TOWARDS = """(control) => {
  const where = document.activeElement.compareDocumentPosition(control);
  return where && (where & Node.DOCUMENT_POSITION_PRECEDING ? "Shift+Tab" : "Tab");
}"""
SHOWS_FOCUS = """(control) => [null, "::after"].some((part) => {
  const style = getComputedStyle(control, part);
  const outlined = style.outlineStyle !== "none" && parseFloat(style.outlineWidth) > 0;
  return outlined || (part && parseFloat(style.borderTopWidth) > 0);
})"""


def tab_to(control, *keys, text=""):
    """Tabs until the control has the focus, which must show. Then types, and presses the keys."""
    keyboard = control.page.keyboard
    expect(control).to_be_enabled()
    handle = control.element_handle()
    for _ in range(MOST_TABS):
        if not (key := handle.evaluate(KEY_TOWARDS)):
            break
        keyboard.press(key)
    else:
        raise AssertionError(f"Tab never reaches {control}")
    assert handle.evaluate(SHOWS_FOCUS), f"Nothing shows that {control} has the focus"
    keyboard.type(text)
    for key in keys:
        keyboard.press(key)


def press(page, name, role="button"):
    """Goes to the button or link of this name, and presses Enter on it."""
    tab_to(page.get_by_role(role, name=name, exact=True), "Enter")


def choose_file(page, path):
    with page.expect_file_chooser() as chooser:
        press(page, "Choose files")
    chooser.value.set_files(path)

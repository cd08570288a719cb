"""axe-core on a page: all of its rules in light, and contrast again in dark."""

from pathlib import Path

from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
CHECK = """async ([within, options]) => {
  await new Promise(requestAnimationFrame);  // Scripts hear of the new scheme before a frame.
  for (const animation of document.getAnimations()) animation.cancel();
  // Whatever is folded away is laid out on the page, so that one pass sees it all.
  const folded = [...document.querySelectorAll(":is(details, dialog):not([open])")];
  for (const part of folded) Object.assign(part, { open: true }).style.position = "static";
  const settings = { resultTypes: ["violations"], preload: false, ...options };
  const { violations } = await axe.run(within, settings);
  for (const part of folded) Object.assign(part, { open: false }).style.position = "";
  const found = violations.flatMap((rule) =>
    rule.nodes.map((node) => `${rule.id} at ${node.target}: ${node.failureSummary}`));
  const { scrollWidth, clientWidth } = document.documentElement;
  return scrollWidth > clientWidth ? [...found, "the page scrolls sideways"] : found;
}"""
RULES = {"dark": {"runOnly": ["color-contrast", "link-in-text-block"]}, "light": {}}


def violations_on(page, within="html"):
    """Of the page as it stands, with its dialogs and its folded parts."""
    expect(page.locator("[aria-busy=true]:not(form)")).to_have_count(0)
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())  # Through the debugger, so the content policy stays.
    found = []
    for scheme, options in RULES.items():
        page.emulate_media(color_scheme=scheme)
        faults = page.evaluate(CHECK, [within, options])
        found += [f"{page.url} in {scheme}: {fault}" for fault in faults]
    return found


def expect_accessible(page):
    """For a state that another test has paid to reach. test_accessibility says if axe is absent."""
    if AXE.exists():
        assert not (found := violations_on(page)), "\n".join(found)

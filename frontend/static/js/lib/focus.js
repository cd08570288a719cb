/** Keeping the keyboard's place while a list is redrawn, or the page is loaded again. */
import { toast } from "./toast.js";

const CONTROLS = "a[href], button, input, select, textarea, summary";
const PLACE = "praxino.place";

/** @param {ParentNode} parent */
function controlsIn(parent) {
  const all = /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(CONTROLS)]);
  return all.filter((control) => !control.matches(":disabled, [hidden], [type=hidden]"));
}

/** Gives the keyboard to something that is no control, such as a heading. @param {Element | null} element */
export function focusOn(element) {
  if (!(element instanceof HTMLElement)) return;
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

/** If `change` takes the focused control away, the keyboard goes to the only one that does the same,
 * or else to the one now in its place, or else to `parent`.
 * @param {HTMLElement} parent @param {() => void} change */
export function keepingFocus(parent, change) {
  const focused = document.activeElement;
  if (!(focused instanceof HTMLElement) || !parent.contains(focused)) return change();
  const before = controlsIn(parent);
  change();
  if (focused === document.activeElement && !focused.matches(":disabled, [hidden]")) return;
  const after = controlsIn(parent);
  const [were, are] = [before, after].map((all) => all.filter((each) => purposeOf(each) === purposeOf(focused)));
  const twin = were.length === 1 && are.length === 1 ? are[0] : undefined;
  focusOn(twin ?? after[before.indexOf(focused)] ?? after.at(-1) ?? parent);
}

/** @param {HTMLElement} parent @param {(Node | string)[]} children */
export function refill(parent, children) {
  keepingFocus(parent, () => parent.replaceChildren(...children));
}

/** What a control does, by which it is known again on a fresh page. @param {Element} control */
function purposeOf(control) {
  const call = control.closest("[data-api]")?.getAttribute("data-api");
  return [call, control.getAttribute("name"), control.ariaLabel, control.textContent].join();
}

const parts = () => [...document.querySelectorAll("main > :not(dialog, script)")];

/** Loads the page again. `returnToPlace` then finds the focused control, or else its part of the page.
 * @param {string} [news]  To tell the user afterwards. */
export function reload(news) {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close(); // Focus goes to its opener.
  const control = document.querySelector(":focus-visible");
  const place = control && { purpose: purposeOf(control), part: parts().findIndex((part) => part.contains(control)) };
  sessionStorage.setItem(PLACE, JSON.stringify({ ...place, news }));
  location.reload();
}

export function returnToPlace() {
  const { purpose, part, news } = JSON.parse(sessionStorage.getItem(PLACE) ?? "{}");
  sessionStorage.removeItem(PLACE);
  if (news) toast(news, "good");
  if (!purpose) return;
  const control = controlsIn(document).find((each) => purposeOf(each) === purpose);
  control?.closest("details")?.setAttribute("open", "");
  focusOn(control ?? null);
  if (document.activeElement !== control) focusOn(parts()[part] ?? parts()[0]);
}

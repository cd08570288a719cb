/** A project's videos. The filters and the page number live in the address. */

import { api, ApiError } from "../lib/api.js";
import { find, pageData } from "../lib/dom.js";
import { focusOn, keepingFocus } from "../lib/focus.js";
import { showJob } from "../lib/jobs.js";
import { toastError } from "../lib/toast.js";
import { counted } from "../lib/words.js";
import { mountDropZone } from "../upload/dropzone.js";
import { videoCard } from "../videos/card.js";
import { videoActions } from "../videos/edit.js";

const PAGE_SIZE = 48;
const POLL_MS = 400;

const { project, editor, review, jobs } = pageData("page-data");
const filters = find("#filters", HTMLFormElement);
const list = find("#videos");
const actions = "editable" in list.dataset ? videoActions(refresh) : null;
const videosUrl = `/api/v1/projects/${project}/videos/`;
/** @param {number} id */
const linksOf = (id) => ({ editor: editor.replace("/0/", `/${id}/`), review: review.replace("/0/", `/${id}/`) });

let query = new URLSearchParams(location.search);
let [latest, timer, busyJobs] = [0, 0, jobs.length];
/** A card is kept while its video is unchanged, so that polling disturbs neither focus nor pictures.
 * @type {Map<string, HTMLElement>} */
let cards = new Map();

async function refresh() {
  clearTimeout(timer);
  timer = 0;
  const mine = ++latest;
  try {
    const [page, failed] = await Promise.all([
      api("GET", `${videosUrl}?${query}&page_size=${PAGE_SIZE}`),
      api("GET", `${videosUrl}?status=failed&page_size=1`),
    ]);
    if (mine !== latest) return;
    show(page);
    showFailures(failed.count);
    if (busyJobs || page.results.some((/** @type {any} */ video) => video.status === "processing")) refreshSoon();
  } catch (error) {
    const status = error instanceof ApiError ? error.status : 400;
    if (status === 404 && query.has("page")) turnTo(1);
    else if (status === 0 || status >= 500) refreshSoon(5 * POLL_MS);
    else toastError(error);
  }
}

function refreshSoon(delay = POLL_MS) {
  timer ||= setTimeout(refresh, delay);
}

/** @param {{count: number, results: import("../videos/card.js").Video[]}} page */
function show({ count, results }) {
  cards = new Map(
    results.map((video) => {
      const key = JSON.stringify(video);
      return [key, cards.get(key) ?? videoCard(video, linksOf(video.id), actions)];
    }),
  );
  const wanted = [...cards.values()];
  keepingFocus(list, () => {
    for (const card of [...list.children]) if (!wanted.some((kept) => kept === card)) card.remove();
    wanted.forEach((card, at) => list.children[at] === card || list.insertBefore(card, list.children[at]));
  });

  const filtered = [...query.keys()].some((key) => key !== "page" && key !== "ordering");
  find("#count").textContent = count ? `${count.toLocaleString()}${filtered ? " found" : ""}` : "";
  find("#no-videos").hidden = count > 0 || filtered || busyJobs > 0;
  find("#no-match").hidden = count > 0 || !filtered;
  filters.hidden = !count && !filtered;
  document.querySelector("#next-task")?.toggleAttribute("hidden", filters.hidden);
  showPager(Math.ceil(count / PAGE_SIZE));
}

/** In a large batch, a failed file may be pages away. @param {number} count */
function showFailures(count) {
  find("#failures").hidden = count <= list.querySelectorAll(".cause").length || query.has("status");
  find("#failures span").textContent = `${counted(count, "file")} could not be used.`;
}

/** @param {number} last */
function showPager(last) {
  const number = Number(query.get("page") ?? 1);
  find("#pages").hidden = last < 2;
  find("#pages span").textContent = `Page ${number} of ${last.toLocaleString()}`;
  for (const button of find("#pages").querySelectorAll("button")) {
    const target = number + Number(button.value);
    button.disabled = target < 1 || target > last;
    button.onclick = () => {
      turnTo(target);
      focusOn(list);
      scrollTo(0, 0);
    };
  }
}

/** Apply the filters as they stand. @param {number} page */
function turnTo(page) {
  const chosen = [...new FormData(filters)].map(([name, value]) => [name, String(value).trim()]);
  query = new URLSearchParams(chosen.filter(([, value]) => value));
  if (page > 1) query.set("page", String(page));
  history.replaceState(null, "", query.size ? `?${query}` : location.pathname);
  refresh();
}

/** @param {number} id  A job that makes videos. */
async function follow(id) {
  const place = find("#jobs");
  place.hidden = false;
  await showJob(id, place).catch(toastError);
  place.hidden = --busyJobs === 0;
  refresh();
}

for (const field of /** @type {HTMLInputElement[]} */ ([...filters.elements])) {
  if (field.name) field.value = query.get(field.name) ?? "";
}
filters.addEventListener("input", () => turnTo(1));
filters.addEventListener("reset", () => {
  find("[name=search]").focus();
  setTimeout(turnTo, 0, 1);
});
filters.addEventListener("submit", (event) => event.preventDefault());
if (actions) mountDropZone(find("#dropzone"), { project: () => project, onVideo: () => refreshSoon(100) });
jobs.forEach(follow);
addEventListener("pageshow", (event) => event.persisted && refresh());
refresh();

/** One video in the list. */

import { h } from "../lib/dom.js";

/** @typedef {Record<string, any>} Video  As `GET /api/v1/videos/{id}/` gives it. */

/**
 * @param {Video} video
 * @param {{editor: string, review: string}} links
 * @param {{edit: (video: Video) => void, remove: (video: Video) => void} | null} actions
 */
export function videoCard(video, links, actions) {
  const ready = video.status === "ready";
  const name = ready ? h("a", { class: "open", href: links.editor }, video.name) : video.name;
  const [verb, act] = ready ? ["Edit", actions?.edit] : ["Remove", actions?.remove];
  const button = { type: "button", class: "quiet small", "aria-label": `${verb} ${video.name}` };
  const review = { class: "review push small", href: links.review, "aria-label": `Review ${video.name}` };
  return h(
    "li",
    { class: "video" },
    picture(video),
    h(
      "div",
      { class: "about" },
      h("h2", { title: video.name }, name),
      act && h("button", { ...button, onclick: () => act(video) }, verb),
      h("p", { class: "muted small" }, ready ? caption(video) : fileSize(video.size)),
      h("div", { class: "row" }, badges(video), video.state !== "unlabelled" && h("a", review, "Review")),
    ),
  );
}

/** @param {Video} video */
function picture(video) {
  if (video.status === "failed") return h("div", { class: "picture cause" }, video.error);
  if (video.status === "processing") {
    const bar = h("progress", { max: 1, value: video.progress || null, "aria-label": `Reading ${video.name}` });
    return h("div", { class: "picture muted small" }, "Reading its frames", bar);
  }
  return h(
    "div",
    { class: "picture" },
    h("img", { loading: "lazy", src: `/api/v1/videos/${video.id}/thumbnail/`, alt: "" }),
    h("span", { class: "length" }, clock(video.duration)),
  );
}

/** Its labels if it has any, otherwise its size. @param {Video} video */
function caption(video) {
  /** @type {{actor: string, action: string}[]} */
  const labels = video.labels;
  const pairs = [{ actor: video.primary_actor, action: video.primary_action }, ...labels].filter((pair) => pair.actor);
  const names = new Set(pairs.map(({ actor, action }) => (action ? `${actor}-${action}` : actor)));
  return [...names].join(", ") || `${video.width} × ${video.height} · ${video.frame_count.toLocaleString()} frames`;
}

/** @param {Video} video */
function badges(video) {
  const state = video.status === "ready" ? video.state : video.status;
  return [
    h("span", { class: `badge ${state}` }, state.replace("_", " ")),
    video.split && h("span", { class: "badge" }, video.split),
    video.trimmed_from && h("span", { class: "badge" }, "trimmed"),
  ];
}

/** 0:07, 12:30 or 1:02:03. @param {number} seconds */
function clock(seconds) {
  const whole = Math.ceil(seconds - 0.01);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const two = (/** @type {number} */ number) => String(number).padStart(2, "0");
  return `${hours ? `${hours}:${two(minutes)}` : minutes}:${two(whole % 60)}`;
}

/** @param {number} bytes */
export function fileSize(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["bytes", "kB", "MB", "GB"][power]}`;
}

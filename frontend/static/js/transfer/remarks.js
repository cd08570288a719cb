/** The tables in which imports and exports report. */
import { h } from "../lib/dom.js";

/** @typedef {{what: string, count: number, first: string}} Remark */

/**
 * @param {string} title
 * @param {Remark[]} remarks
 * @param {string} [unit]
 */
export function remarkTable(title, remarks, unit = "Count") {
  if (!remarks.length) return "";
  const head = h("tr", {}, h("th", { scope: "col" }, title), h("th", { scope: "col", class: "number" }, unit));
  const rows = remarks.map(({ what, count, first }) =>
    h("tr", {}, h("td", {}, what, h("small", {}, first)), h("td", { class: "number" }, count.toLocaleString("en"))),
  );
  return h("table", { class: "remarks" }, h("thead", {}, head), h("tbody", {}, rows));
}

/**
 * Videos that were left out, a row for each reason.
 * @param {{video: string, reason: string}[]} videos
 * @returns {Remark[]}
 */
export function byReason(videos) {
  return [...Map.groupBy(videos, ({ reason }) => reason)].slice(0, 30).map(([what, group]) => ({
    what,
    count: group.length,
    first: group.slice(0, 5).map(({ video }) => video).join(", ") + (group.length > 5 ? ", …" : ""),
  }));
}

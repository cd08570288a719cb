/** The chosen node: its figures, what can be done with it, and every answer. */
import { allPages, api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { refill } from "../lib/focus.js";
import { toastError } from "../lib/toast.js";
import { counted, twoPlaces } from "../lib/words.js";
import { RESULTS, answersOf, playingCanvas, rateOf, sizeOf } from "./nodes.js";
import { askForProbe } from "./probe.js";
import { verdictButton } from "./verdicts.js";

/** @typedef {import("./nodes.js").Node} Node */

/** @type {Record<string, string>} */
const EXCLUDED = { catch: "failed a catch trial", playback: "bad playback", surplus: "panel was full", restore: "may have seen it before" };
/** @type {Record<string, string>} */
const CONFIRMATIONS = { pending: "info", confirmed: "good", refuted: "bad" };

export class NodePanel {
  /**
   * @param {HTMLElement} element
   * @param {{steer: boolean, grade: boolean}} may
   * @param {() => void} onChange
   */
  constructor(element, may, onChange) {
    this.may = may;
    this.onChange = onChange;
    this.drawn = "";
    this.nodeId = 0;
    this.facts = h("div", { class: "stack tight" });
    this.answers = h("tbody");
    element.append(this.facts, h("table", { class: "answers", "aria-label": "Answers" }, this.answers));
  }

  /**
   * @param {Node} node
   * @param {{kind: string, crowd: string, panel: number}} search
   */
  show(node, search) {
    if (this.drawn === JSON.stringify(node)) return;
    this.drawn = JSON.stringify(node);
    if (node.id !== this.nodeId) this.answers.replaceChildren();
    this.nodeId = node.id;
    const confirmation = node.confirmation === "pending" ? "being confirmed" : node.confirmation;
    refill(this.facts, [
      h("h2", {}, `${RESULTS[node.result] ?? node.label} · ${sizeOf(node)}`),
      h("div", { class: "backdrop" }, playingCanvas(node)),
      h("div", { class: "row" },
        h("span", { class: "badge" }, node.state === "minimal" ? "recognised" : node.state),
        answersOf(node) > 0 && node.exploratory && h("span", { class: "badge warn" }, "exploratory"),
        confirmation && h("span", { class: `badge ${CONFIRMATIONS[node.confirmation]}` }, confirmation)),
      h("p", { class: "small" }, figures(node).join(" ")),
      h("div", { class: "row" }, this.may.steer ? this.actions(node, search) : []),
    ]);
    const { drawn } = this;
    allPages(`/api/v1/nodes/${node.id}/responses/?page_size=1000`).then(
      (rows) => drawn === this.drawn && refill(this.answers, rows.map((row) => this.answerRow(row))),
      toastError,
    );
  }

  /**
   * @param {Node} node
   * @param {{kind: string, crowd: string, panel: number}} search
   */
  actions(node, search) {
    /** @type {(label: string, method: string, verb: string, options?: object) => HTMLElement} */
    const action = (label, method, verb, options) => {
      const onclick = () => api(method, `/api/v1/nodes/${node.id}/${verb}/`).then(this.onChange, toastError);
      return h("button", { class: "small", onclick, ...options }, label);
    };
    const isSearch = search.kind === "reduction";
    const onPeople = isSearch && search.crowd === "people";
    const mayConfirm = onPeople && node.result && !node.confirmation;
    const cost = `Confirming asks ${counted(search.panel, "fresh person", "fresh people")} about it, and as many about each child.`;
    return [
      mayConfirm && action("Confirm", "POST", "confirm", { class: "small primary" }),
      onPeople && node.result && h("button", { class: "small", onclick: () => askForProbe(node) }, "Probe a part"),
      node.pruned
        ? action("Undo prune", "DELETE", "prune")
        : action("Prune", "POST", "prune", { title: "Send nobody more here, or below" }),
      isSearch && node.extended && action("Undo extend", "DELETE", "extend"),
      isSearch && !node.extended && action("Extend", "POST", "extend", { title: "Search below this too" }),
      mayConfirm && h("p", { class: "muted small" }, cost),
    ];
  }

  /** @param {any} answer */
  answerRow(answer) {
    const said = [answer.object_text, answer.action_text].filter(Boolean).join(" · ") || "(nothing)";
    const notes = [answer.fresh_panel && "fresh panel", answer.excluded && `not counted: ${EXCLUDED[answer.excluded]}`];
    const title = `${answer.participant}, ${(answer.response_ms / 1000).toFixed(1)} s`;
    return h("tr", {},
      h("td", { title }, said, h("div", { class: "muted" }, notes.filter(Boolean).join(", "))),
      h("td", {}, verdictButton(answer.phrase, answer.verdict, this.may.grade ? this.onChange : null)));
  }
}

/** @param {Node} node */
function figures(node) {
  const interval = node.interval?.map(twoPlaces).join(" to ");
  const source = node.fresh_panel ? " in a fresh panel" : "";
  const otherwise = node.rate === null ? "No answers yet." : `Its published rate is ${rateOf(node)}.`;
  return [
    interval ? `Rate ${rateOf(node)} (95%: ${interval}): ${node.right} right of ${answersOf(node)}${source}.` : otherwise,
    node.ungraded && `${node.ungraded} not yet graded.`,
    node.in_flight && `${node.in_flight} looking now.`,
    node.probability !== null && `Probability of being minimal: ${twoPlaces(node.probability)}.`,
    node.result && node.result !== "minimal" && "It is left out of the minimal-video statistics.",
  ].filter(Boolean);
}

/** A search's live page: the tree, its results, and the chosen node. */
import { api } from "../lib/api.js";
import { find, h } from "../lib/dom.js";
import { keepingFocus, refill } from "../lib/focus.js";
import { sleep } from "../lib/time.js";
import { messageOf } from "../lib/toast.js";
import { counted } from "../lib/words.js";
import { NodePanel } from "../studies/node-panel.js";
import { RESULTS, answersOf, rateOf, sizeOf } from "../studies/nodes.js";
import { Tree } from "../studies/tree.js";

/** @typedef {import("../studies/nodes.js").Node} Node */

/** @type {Record<string, [kind: string, text: string]>} */
const OUTCOMES = {
  grading: ["warn", "The search waits for a grader."],
  confirming: ["info", "The result waits for the answers of fresh panels."],
  root_unrecognised: ["bad", "The starting clip is not recognised, so there is nothing to reduce. Start again from a larger square or other frames."],
  exhausted: ["warn", "No minimal video was found in what is left of the tree. Undo a prune, or extend a node."],
};

const page = find("#tree-page");
const may = { steer: "steer" in page.dataset, grade: "grade" in page.dataset };
const tree = new Tree(find("#tree"), choose);
const panel = new NodePanel(find("#node"), may, refresh);
/** @type {any} */
let search;
let [resultsDrawn, said] = ["", ""];

/** @param {Node} node */
function choose(node) {
  tree.chosen = node.id;
  tree.draw();
  panel.show(node, search);
}

/** @param {[kind: string, text: string] | undefined} notice */
function say(notice) {
  const [kind, text] = notice ?? ["", ""];
  if (text === said) return;
  said = text;
  const line = Object.assign(find("#outcome"), { hidden: !text, className: `notice ${kind}`, textContent: text });
  if (text === OUTCOMES.grading[1]) line.append(" ", h("a", { href: `/studies/${search.study}/grading/` }, "Grade now"));
}

/** @param {Node[]} nodes */
function showState(nodes) {
  const { status, answers, waiting, places } = search;
  Object.assign(find("#status"), { textContent: status, className: `badge ${status === "finished" ? "good" : status}` });
  const totals = [answers && counted(answers, "answer"), waiting && `${waiting} ungraded`, places && `${counted(places, "place")} open`];
  find("#totals").textContent = totals.filter(Boolean).join(" · ");
  say(search.error ? ["bad", search.error] : OUTCOMES[search.outcome]);
  const needsPeople = ["preparing", "running"].includes(status) || nodes.some((node) => node.confirmation === "pending");
  document.getElementById("idle")?.toggleAttribute("hidden", !needsPeople);
  if (!may.steer) return;
  keepingFocus(find("#steering"), () => {
    find("#pause").hidden = status !== "running";
    find("#resume").hidden = status !== "paused";
  });
  find("#delete").hidden = search.crowd === "people" && (answers > 0 || nodes.some((node) => node.in_flight));
}

/** @param {Node[]} results */
function showResults(results) {
  if (resultsDrawn === JSON.stringify(results)) return;
  resultsDrawn = JSON.stringify(results);
  refill(find("#results"), results.map((node) => {
    const onclick = () => {
      tree.reveal(node.id);
      choose(node);
    };
    const state = ["confirmed", "refuted"].includes(node.confirmation) ? `, ${node.confirmation}` : "";
    return h("button", { class: "small", onclick }, `${RESULTS[node.result]}: ${sizeOf(node)}, rate ${rateOf(node)}${state}`);
  }));
}

/**
 * Where a running search is at work, which is often far below its start.
 * @param {Node[]} nodes
 * @returns {Node | undefined}
 */
function busiest(nodes) {
  const isAtWork = (/** @type {Node} */ node) => node.in_flight || (node.state === "open" && answersOf(node));
  const atWork = search.kind === "reduction" ? nodes.filter(isAtWork) : [];
  return atWork.sort((a, b) => answersOf(b) - answersOf(a))[0] ?? nodes[0];
}

async function refresh() {
  /** @type {{search: any, nodes: Node[]}} */
  const data = await api("GET", page.dataset.tree ?? "");
  search = data.search;
  tree.threshold = search.threshold;
  tree.show(data.nodes);
  const results = data.nodes.filter((node) => node.result);
  showState(data.nodes);
  showResults(results);
  const chosen = data.nodes.find((node) => node.id === tree.chosen) ?? results[0] ?? busiest(data.nodes);
  if (!chosen) return;
  if (!tree.chosen) tree.reveal(chosen.id);
  choose(chosen);
}

const zoom = find("#zoom");
zoom.addEventListener("click", () => {
  tree.scale = tree.scale === 1 ? 0.4 : 1;
  zoom.ariaPressed = String(tree.scale !== 1);
  tree.show(tree.nodes);
  tree.reveal(tree.chosen);
});
page.parentElement?.addEventListener("answered", (event) => /** @type {CustomEvent} */ (event).detail && refresh());

for (;;) {
  const started = performance.now();
  if (!document.hidden) await refresh().catch((error) => say(["bad", messageOf(error)]));
  // A large tree is fetched less often, so that watching it never slows the participants.
  await sleep(1000 + 10 * (performance.now() - started));
}

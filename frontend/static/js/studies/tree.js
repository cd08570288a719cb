/** The tree of a search. Only the nodes in view exist in the page, so thousands cost no more than ten. */
import { ARROWS } from "../lib/arrows.js";
import { find, h } from "../lib/dom.js";
import { RESULTS, answersOf, playingCanvas, rateOf, sizeOf } from "./nodes.js";
import { CARD, layOut, neighbour } from "./tree-layout.js";

/** @typedef {import("./nodes.js").Node} Node */

const AHEAD = 300; // Pixels beyond the view that are kept ready.

/** @param {Node} node */
function captionOf(node) {
  if (node.confirmation === "refuted") return "refuted";
  return RESULTS[node.result] ?? (node.pruned ? "pruned" : node.label.replace(/ cropped$/, " cut"));
}

export class Tree {
  /**
   * @param {HTMLElement} view
   * @param {(node: Node) => void} onChoose
   */
  constructor(view, onChoose) {
    this.view = view;
    this.sheet = find("div", HTMLElement, view);
    this.onChoose = onChoose;
    /** @type {Node[]} */
    this.nodes = [];
    /** @type {Map<number, {x: number, y: number}>} */
    this.places = new Map();
    /** @type {Map<number, HTMLElement>} */
    this.cards = new Map();
    this.chosen = 0;
    this.threshold = 0.5;
    this.scale = 1;
    view.addEventListener("scroll", () => this.draw());
    view.addEventListener("keydown", (event) => this.walk(event));
    addEventListener("resize", () => this.show(this.nodes));
  }

  /** Tab stops on the chosen card alone, and the arrow keys choose another. @param {KeyboardEvent} event */
  walk(event) {
    if (!ARROWS[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const node = neighbour(this.nodes, this.places, this.chosen, ARROWS[event.key]);
    if (!node) return;
    this.onChoose(node);
    this.cards.get(node.id)?.focus({ preventScroll: true });
    this.cards.get(node.id)?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  /** @param {Node[]} nodes */
  show(nodes) {
    this.nodes = nodes;
    const { places, width, height } = layOut(nodes, this.view.clientWidth / this.scale);
    const widthBefore = this.view.scrollWidth;
    this.places = places;
    Object.assign(this.sheet.style, { width: `${width}px`, height: `${height}px`, zoom: this.scale });
    this.view.scrollLeft += (this.view.scrollWidth - widthBefore) / 2; // Rows grow to both sides.
    this.draw();
  }

  /** @param {number} id */
  reveal(id) {
    const { x, y } = this.places.get(id) ?? { x: 0, y: 0 };
    const { clientWidth: width, clientHeight: height } = this.view;
    const middle = { x: x + CARD.width / 2, y: y + CARD.height };
    this.view.scrollTo(middle.x * this.scale - width / 2, middle.y * this.scale - height / 2);
    this.draw();
  }

  draw() {
    const { scrollLeft, scrollTop, clientWidth, clientHeight } = this.view;
    const [left, top, width, height] = [scrollLeft, scrollTop, clientWidth, clientHeight].map((px) => px / this.scale);
    /** @type {(from: number, to: number, start: number, length: number) => boolean} */
    const overlaps = (from, to, start, length) =>
      Math.max(from, to) > start - AHEAD && Math.min(from, to) < start + length + AHEAD;
    const lines = { spatial: "", temporal: "" };
    const gone = new Set(this.cards.keys());
    for (const node of this.nodes) {
      const at = /** @type {{x: number, y: number}} */ (this.places.get(node.id));
      const from = this.places.get(node.parent ?? 0) ?? at;
      const kept = node.id === this.chosen || this.cards.get(node.id) === document.activeElement;
      if (!kept && (!overlaps(from.x, at.x, left, width) || !overlaps(from.y, at.y, top, height))) continue;
      const middle = CARD.width / 2;
      const line = `M${from.x + middle} ${from.y + CARD.height}L${at.x + middle} ${at.y}`;
      if (from !== at) lines[node.temporal ? "temporal" : "spatial"] += line;
      if (!kept && !overlaps(at.x, at.x, left, width)) continue;
      gone.delete(node.id);
      this.drawCard(node, at);
    }
    for (const id of gone) {
      this.cards.get(id)?.remove();
      this.cards.delete(id);
    }
    for (const [kind, path] of Object.entries(lines)) find(`.${kind}`, SVGElement, this.view).setAttribute("d", path);
  }

  /**
   * @param {Node} node
   * @param {{x: number, y: number}} at
   */
  drawCard(node, at) {
    const card = this.cards.get(node.id) ?? this.sheet.appendChild(h("button", {}, playingCanvas(node)));
    this.cards.set(node.id, card);
    card.onclick = () => this.onChoose(node);
    card.ariaCurrent = String(node.id === this.chosen);
    card.tabIndex = node.id === this.chosen ? 0 : -1;
    Object.assign(card.style, { left: `${at.x}px`, top: `${at.y}px` });
    const drawn = JSON.stringify(node);
    if (card.dataset.drawn === drawn) return;
    card.dataset.drawn = drawn;
    card.className = `node ${node.state}`;
    card.title = `${node.label}: ${node.state}`;
    while (card.children.length > 1) card.lastChild?.remove();
    const [low, high, threshold] = [...(node.interval ?? [0, 0]), this.threshold].map((share) => `${share * 100}%`);
    const count = answersOf(node) && !node.ungraded ? ` of ${answersOf(node)}` : "";
    card.append(
      h("span", {}, h("b", {}, rateOf(node)), count),
      h("span", { class: "interval-bar", style: { "--low": low, "--high": high, "--threshold": threshold } }),
      h("span", {}, captionOf(node)),
      h("span", { class: "muted" }, node.ungraded ? `${node.ungraded} of ${answersOf(node)} ungraded` : sizeOf(node)),
    );
  }
}

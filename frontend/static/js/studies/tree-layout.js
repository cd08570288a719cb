/** Where each node of a search goes: one row for each depth, with each family together. */

/** @typedef {import("./nodes.js").Node} Node */

export const CARD = { width: 116, height: 178 };
const STEP = { across: 124, down: 232 };
const MARGIN = 8;

/**
 * Rows are centred, and follow the order of the row above. A list has no edges, and wraps.
 * @param {Node[]} nodes
 * @param {number} viewWidth
 */
export function layOut(nodes, viewWidth) {
  const isTree = nodes.some((node) => node.parent);
  const perRow = Math.max(1, Math.floor((viewWidth - 2 * MARGIN) / STEP.across));
  /** @type {Node[][]} */
  const rows = [];
  for (const [index, node] of nodes.entries()) {
    (rows[isTree ? node.depth : Math.floor(index / perRow)] ??= []).push(node);
  }
  const down = isTree ? STEP.down : CARD.height + MARGIN;
  const widest = rows.reduce((most, row) => Math.max(most, row.length), 0);
  const width = Math.max(viewWidth, widest * STEP.across + MARGIN);
  /** @type {Map<number, {x: number, y: number}>} */
  const places = new Map();
  const above = (/** @type {Node} */ node) => places.get(node.parent ?? 0)?.x ?? 0;

  rows.forEach((row, level) => {
    const left = (width - (row.length - 1) * STEP.across - CARD.width) / 2;
    row.sort((a, b) => above(a) - above(b) || Number(b.temporal) - Number(a.temporal));
    for (const [index, node] of row.entries()) {
      places.set(node.id, { x: left + index * STEP.across, y: 2 * MARGIN + level * down });
    }
  });
  return { places, width, height: (rows.length - 1) * down + CARD.height + 4 * MARGIN };
}

/**
 * Where an arrow key leads: sideways along the row, up to the parent, or down to the nearest child.
 * Where there is no such relative, it leads to the nearest node of that row.
 * @param {Node[]} nodes
 * @param {Map<number, {x: number, y: number}>} places
 * @param {number} from A node's id.
 * @param {[number, number]} way
 * @returns {Node | undefined}
 */
export function neighbour(nodes, places, from, [right, down]) {
  const placeOf = (/** @type {number} */ id) => places.get(id) ?? { x: 0, y: 0 };
  const [here, parent] = [placeOf(from), nodes.find(({ id }) => id === from)?.parent];
  const ahead = nodes
    .map((node) => ({ node, dx: placeOf(node.id).x - here.x, dy: placeOf(node.id).y - here.y }))
    .filter(({ dx, dy }) => Math.sign(dy) === down && (down || Math.sign(dx) === right))
    .sort((a, b) => Math.abs(a.dy) - Math.abs(b.dy) || Math.abs(a.dx) - Math.abs(b.dx))
    .map(({ node }) => node);
  return ahead.find((node) => node.id === parent || node.parent === from) ?? ahead[0];
}

/** The editor's icons: stroked paths in a square of 24. */

export const ICONS = {
  select: "M5 3l14 7.5-6.2 1.8L11 19z",
  polygon: "M12 3.5l8.5 6.5-3 10.5H7L3.5 9z",
  box: "M4 5h16v14H4z",
  part: "M8 4l6 4-2 8H4L3 8zM18 14v7M14.5 17.5h7",
  hole: "M12 3l9 6.5-3 11.5H6L3 9.5zM12 10a3 3 0 1 0 .01 0",
  comment: "M4 5h16v11h-9l-4.5 4v-4H4z",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  zoomIn: "M11 4a7 7 0 1 0 .01 0M16 16l5 5M8 11h6M11 8v6",
  zoomOut: "M11 4a7 7 0 1 0 .01 0M16 16l5 5M8 11h6",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-3",
  redo: "M15 5l5 5-5 5M20 10H10a5 5 0 0 0 0 10h3",
  help: "M12 3a9 9 0 1 0 .01 0M9.5 9.5a2.5 2.5 0 1 1 3.5 2.3c-.7.4-1 .9-1 1.7M12 17v.01",
  history: "M4 12a8 8 0 1 0 2.5-5.8L4 8.5M4 4v4.5h4.5M12 8v4l3 2",
  trim: "M6 4a2.5 2.5 0 1 0 .01 0M6 15a2.5 2.5 0 1 0 .01 0M8.2 8L20 18M8.2 16L20 6",
  play: "M7 4.5v15L19 12z",
  reverse: "M17 4.5v15L5 12z",
  pause: "M8 5v14M16 5v14",
  previous: "M15 6l-6 6 6 6",
  next: "M9 6l6 6-6 6",
  previousKey: "M8 7l-5 5 5 5M16 7l5 5-5 5-5-5z",
  nextKey: "M16 7l5 5-5 5M8 7l5 5-5 5-5-5z",
  check: "M5 12.5l4.5 4.5L19 7.5",
  shown: "M2.5 12C5 7.5 8.5 5.5 12 5.5s7 2 9.5 6.5C19 16.5 15.5 18.5 12 18.5S5 16.5 2.5 12zM12 9.5a2.5 2.5 0 1 0 .01 0",
  hidden: "M3 10c2.5 3.5 5.5 5 9 5s6.5-1.5 9-5M6 13.5L4 16.5M12 15v3.5M18 13.5l2 3",
  locked: "M5.5 11h13v9h-13zM8.5 11V8a3.5 3.5 0 0 1 7 0v3",
  unlocked: "M5.5 11h13v9h-13zM8.5 11V8a3.5 3.5 0 0 1 6.7-1.4",
};

/** @param {string} path */
export function icon(path) {
  const [svg, line] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  svg.setAttribute("aria-hidden", "true");
  line.setAttribute("d", path);
  svg.append(line);
  return svg;
}

/** What is seen: picking, hiding and locking tracks, and the zoom. */
import { ICONS } from "../icons.js";
/** @import {Editor} from "../editor.js" */
/** @import {Command} from "./registry.js" */

/** @param {Editor} editor @returns {Command[]} */
export function viewCommands(editor) {
  const { view } = editor;
  /** @param {Set<number>} set */
  const toggle = (set) => () => set.delete(Number(editor.selectedId)) || set.add(Number(editor.selectedId));
  /** @param {Set<number>} set */
  const toggleAll = (set) => () => (set.size ? set.clear() : editor.doc.tracks.forEach(({ id }) => set.add(id)));
  /** @param {number[]} ids @param {number} by */
  const cycle = (ids, by) => {
    const at = ids.indexOf(editor.selectedId ?? 0);
    editor.select(ids.at(at < 0 ? Math.min(by, 0) : (at + by) % ids.length) ?? null);
  };
  const zoom = (/** @type {number} */ factor) => view.zoom(factor, editor.aim.onScreen);
  const inSight = () => [...new Set(editor.shown().map(({ track }) => track.id))];
  const all = () => editor.doc.tracks.map(({ id }) => id);
  const anyInSight = () => inSight().length > 0;
  return [
    {
      id: "next-actor",
      label: "Next actor on this frame",
      keys: ["Tab"],
      enabled: anyInSight,
      run: () => cycle(inSight(), 1),
    },
    {
      id: "previous-actor",
      label: "Previous actor on this frame",
      keys: ["Shift+Tab"],
      enabled: anyInSight,
      run: () => cycle(inSight(), -1),
    },
    { id: "lane-up", label: "Track above", keys: ["ArrowUp"], repeats: true, run: () => cycle(all(), -1) },
    { id: "lane-down", label: "Track below", keys: ["ArrowDown"], repeats: true, run: () => cycle(all(), 1) },
    { id: "hide", label: "Hide or show the track", keys: ["H"], onTrack: true, run: toggle(editor.hidden) },
    { id: "hide-all", label: "Hide or show all", keys: ["Shift+H"], run: toggleAll(editor.hidden) },
    { id: "lock", label: "Lock or unlock the track", keys: ["L"], onTrack: true, run: toggle(editor.locked) },
    { id: "lock-all", label: "Lock or unlock all", keys: ["Shift+L"], run: toggleAll(editor.locked) },
    {
      id: "zoom-in",
      label: "Zoom in",
      keys: ["=", "+"],
      icon: ICONS.zoomIn,
      repeats: true,
      run: () => zoom(1.25),
    },
    { id: "zoom-out", label: "Zoom out", keys: ["-"], icon: ICONS.zoomOut, repeats: true, run: () => zoom(0.8) },
    { id: "fit", label: "Fit the video to the window", keys: ["Z"], icon: ICONS.fit, run: () => view.fit() },
  ].map((command) => ({ group: "View", ...command }));
}

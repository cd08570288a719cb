/** Moving through the video, and around the picture. */
import { keyFrames } from "../../model/keys.js";
import { ICONS } from "../icons.js";
import { SPEEDS } from "../player.js";
/** @import {Editor} from "../editor.js" */
/** @import {Command} from "./registry.js" */

const HOP = 10;

/** The frames that were chosen for labelling, and those that the annotator has added.
 * @param {Editor} editor */
export function framesToLabel({ config, doc }) {
  return [...new Set([...config.to_label, ...doc.labelled_frames])].sort((a, b) => a - b);
}

/** @param {Editor} editor @returns {Command[]} */
export function movingCommands(editor) {
  const { player } = editor;
  /** @param {number | undefined} frame */
  const go = (frame) => {
    player.pause();
    if (frame !== undefined) editor.seek(frame);
  };
  /** @param {number} frames */
  const step = (frames) => () => {
    player.pause();
    editor.seek(player.wanted + frames);
  };
  /** @param {number[]} frames */
  const before = (frames) => frames.findLast((frame) => frame < player.wanted);
  /** @param {number[]} frames */
  const after = (frames) => frames.find((frame) => frame > player.wanted);
  const keys = () => (editor.selected ? [editor.selected] : editor.doc.tracks).flatMap(keyFrames).sort((a, b) => a - b);
  const halfway = () => {
    const from = keys().findLast((frame) => frame <= player.wanted) ?? player.first;
    go(Math.floor((from + (after(keys()) ?? player.last)) / 2));
  };
  /** @param {1 | -1} direction */
  const play = (direction) => () => {
    if (player.playing === direction || (player.playing && direction > 0)) player.pause();
    else if (!editor.tool.busy?.()) player.play(direction);
  };
  /** @param {number} by */
  const faster = (by) => () => (player.speed = SPEEDS[SPEEDS.indexOf(player.speed) + by] ?? player.speed);
  return [
    { id: "play", label: "Play or pause", keys: ["Space"], icon: ICONS.play, repeats: false, run: play(1) },
    {
      id: "reverse",
      label: "Play backwards",
      keys: ["Shift+Space"],
      icon: ICONS.reverse,
      repeats: false,
      run: play(-1),
    },
    { id: "slower", label: "Slower", keys: [",", "<"], run: faster(-1) },
    { id: "faster", label: "Faster", keys: [".", ">"], run: faster(1) },
    { id: "previous", label: "Previous frame", keys: ["D", "ArrowLeft"], icon: ICONS.previous, run: step(-1) },
    { id: "next", label: "Next frame", keys: ["F", "ArrowRight"], icon: ICONS.next, run: step(1) },
    { id: "hop-back", label: `Back ${HOP} frames`, keys: ["C"], run: step(-HOP) },
    { id: "hop", label: `Forward ${HOP} frames`, keys: ["V"], run: step(HOP) },
    {
      id: "previous-key",
      label: "Previous key frame",
      keys: ["E"],
      icon: ICONS.previousKey,
      run: () => go(before(keys())),
    },
    { id: "next-key", label: "Next key frame", keys: ["R"], icon: ICONS.nextKey, run: () => go(after(keys())) },
    { id: "halfway", label: "Halfway between key frames", keys: ["W"], run: halfway },
    {
      id: "previous-to-label",
      label: "Previous frame to label",
      keys: ["[", "PageUp"],
      run: () => go(before(framesToLabel(editor))),
    },
    {
      id: "next-to-label",
      label: "Next frame to label",
      keys: ["]", "PageDown"],
      run: () => go(after(framesToLabel(editor))),
    },
    { id: "first", label: "First frame", keys: ["Home"], run: () => go(player.first) },
    { id: "last", label: "Last frame", keys: ["End"], run: () => go(player.last) },
  ].map((command) => ({ group: "Move", repeats: true, ...command }));
}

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
      run: () => view.zoom(1.25),
    },
    { id: "zoom-out", label: "Zoom out", keys: ["-"], icon: ICONS.zoomOut, repeats: true, run: () => view.zoom(0.8) },
    { id: "fit", label: "Fit the video to the window", keys: ["Z"], icon: ICONS.fit, run: () => view.fit() },
  ].map((command) => ({ group: "View", ...command }));
}

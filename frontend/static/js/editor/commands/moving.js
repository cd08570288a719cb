/** Moving through the video. */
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

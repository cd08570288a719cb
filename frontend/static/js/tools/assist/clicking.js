/** Click-to-outline: its two tools, and getting frames encoded before they are clicked on. */
import { api } from "../../lib/api.js";
import { bounds } from "../../model/geometry.js";
import { setShape } from "../../model/track-edits.js";
import { ClickTool } from "./click-tool.js";
import { confined } from "./edges.js";
/** @import {Editor} from "../../editor/editor.js" */
/** @import {Part} from "../../model/types.js" */
/** @import {Helper} from "./helper.js" */

const ICON = "M10 10l10 4-4.5 1.5L14 20zM10 3v3M3 10h3M5 5l2 2M15 5l-2 2M5 15l2-2";
const HINT = "Click the actor, or drag a box. Click to add, right-click or Shift-click to take away. Enter keeps it.";
const AIM_HINT = "Space adds, Shift+Space takes away, and Enter keeps it.";
/** Set once the tool has been used in this browser: from then on frames are encoded ahead. */
const IN_USE = "praxino.click-to-outline";
const AT_REST_MS = 300;

/** @param {Editor} editor @param {Helper} helper */
export function installClicking(editor, helper) {
  const model = new Model(editor, helper);
  const common = { group: "Assist", hint: HINT, aimHint: AIM_HINT };
  editor.addTool({
    ...common,
    id: "click",
    label: "Click to outline a new actor",
    keys: ["S"],
    icon: ICON,
    begin: () => editor.select(null),
    create: () => model.tool((parts) => editor.addTrack("polygons", { parts, source: "model" })),
  });
  editor.addTool({
    ...common,
    id: "click-again",
    label: "Click to outline this actor",
    keys: ["Shift+S"],
    onTrack: true,
    toolbar: false,
    create: () => {
      const { selected, selectedId, frame } = editor;
      const shape = selected && editor.shapes(selected).at(-1);
      const tool = model.tool((parts) => {
        const track = editor.track(selectedId);
        if (track) editor.editTrack("Outline", setShape(track, "polygons", frame, { parts, source: "model" }));
      });
      if (shape) tool.prompt({ box: confined(editor, bounds(shape)) });
      return tool;
    },
  });
  if (localStorage.getItem(IN_USE)) model.encodeAhead().catch(() => {});
}

class Model {
  /** One frame is made ready at a time, so that skimming a video queues no work.
   * @type {Promise<unknown>} */
  #turn = Promise.resolve();
  #ahead = false;

  /** @param {Editor} editor @param {Helper} helper */
  constructor(editor, helper) {
    this.editor = editor;
    this.helper = helper;
  }

  /** A tool for the frame on screen. @param {(parts: Part[]) => unknown} keep */
  tool(keep) {
    const { editor, helper } = this;
    const { frame } = editor;
    /** @type {Promise<boolean> | undefined} */
    let ready;
    const prepare = () => (ready ??= this.#prepare(frame, () => editor.tool === tool));
    const ask = async (/** @type {object} */ prompt) =>
      (await prepare()) ? helper.outline(frame, { method: "model", ...prompt }) : undefined;
    const tool = new ClickTool(editor, ask, (parts) => {
      keep(parts);
      editor.useTool("select");
    });
    setTimeout(() => editor.tool === tool && prepare(), AT_REST_MS);
    return tool;
  }

  /** If the frame cannot be made ready, the user is told why and the tool is put down.
   * @param {number} frame @param {() => boolean} wanted */
  async #prepare(frame, wanted) {
    const { editor, helper } = this;
    let ready = false;
    const warm = async () => {
      if (!wanted()) return;
      ready = (await helper.run(`${helper.video}/encodings/`, { frames: [frame], now: true })) !== undefined;
      if (ready) this.encodeAhead().catch(() => {});
    };
    await (this.#turn = this.#turn.then(() => editor.attempt(warm)));
    if (!ready && wanted()) editor.useTool("select");
    return ready;
  }

  /** The frames still to label here, and then those of the video that comes next. */
  async encodeAhead() {
    if (this.#ahead) return;
    this.#ahead = true;
    localStorage.setItem(IN_USE, "yes");
    const { config, doc } = this.editor;
    const url = `${this.helper.video}/encodings/`;
    const state = await api("GET", url);
    if (!state.available) return localStorage.removeItem(IN_USE);
    const frames = config.to_label.filter((n) => !doc.labelled_frames.includes(n) && !state.frames.includes(n));
    if (frames.length) await api("POST", url, { frames });
    const { video } = await api("GET", `/api/v1/projects/${config.project}/next-task/?after=${config.video.id}`);
    if (video && video !== config.video.id) await api("POST", `/api/v1/videos/${video}/encodings/`, {});
  }
}

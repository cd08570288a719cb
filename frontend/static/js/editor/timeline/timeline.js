/** The timeline. Only the lanes in view are drawn, and the playhead moves without drawing any. */
import { LANE, RULER, drawLane, drawRuler } from "../../canvas/lanes.js";
import { freshContext } from "../../canvas/surface.js";
import { find } from "../../lib/dom.js";
import { framesToLabel } from "../commands/moving.js";
import { ICONS } from "../icons.js";
import { watch } from "../panels/widgets.js";
import { Axis } from "./axis.js";
import { gestureAt } from "./gestures.js";
import { showHeads } from "./heads.js";
/** @import {Theme} from "../../canvas/lanes.js" */
/** @import {Track} from "../../model/types.js" */
/** @import {Editor} from "../editor.js" */
/** @import {Gesture} from "./gestures.js" */

const SLOP = 3;

export class Timeline {
  /** Frames with an open comment. @type {number[]} */
  flagged = [];
  /** A track with a span in the middle of a drag. @type {Track | void} */
  #preview = undefined;
  /** @type {{gesture: Gesture, x: number, moved: boolean} | undefined} */
  #press;
  #size = [0, 0];
  #scrolled = 0;

  /** @param {Editor} editor @param {HTMLElement} element  It scrolls. */
  constructor(editor, element) {
    this.editor = editor;
    this.element = element;
    this.axis = new Axis(editor.player.first, editor.player.last);
    this.canvas = find(".lanes canvas", HTMLCanvasElement);
    const { axis } = this;
    const [lanes, playhead, range] = [".lanes", ".playhead", ".marked-range"].map((selector) => find(selector));
    new ResizeObserver(() => {
      element.style.setProperty("--window", `${element.clientHeight}px`);
      this.#size = [(axis.width = lanes.clientWidth), element.clientHeight];
      editor.emit("state");
    }).observe(element);
    const dark = matchMedia("(prefers-color-scheme: dark)");
    dark.addEventListener("change", () => editor.emit("state"));
    editor.on("frame", () => this.#press || axis.reveal(editor.player.wanted));
    editor.on("select", () => this.#revealSelected());

    const zoom = () => [axis.start, axis.length, this.#size];
    const marks = () => [editor.selectedId, [...editor.hidden, 0, ...editor.locked].join(), this.flagged, dark.matches];
    watch(
      editor,
      () => [editor.doc, editor.taxonomy, this.#preview, this.#scrolled, ...zoom(), ...marks()],
      () => this.#draw(),
    );
    watch(
      editor,
      () => [editor.player.wanted, editor.range, ...zoom()],
      () => {
        playhead.style.transform = `translateX(${axis.x(editor.player.wanted + 0.5)}px)`;
        range.hidden = !editor.range;
        const [start, end] = editor.range ?? [0, 0];
        Object.assign(range.style, { left: `${axis.x(start)}px`, width: `${(end - start + 1) * axis.cell}px` });
      },
    );
    this.#listen();
    this.#addCommands();
  }

  #addCommands() {
    const { editor, axis } = this;
    const zoom = (/** @type {number} */ factor) => () => {
      axis.zoom(factor, editor.frame + 0.5);
      axis.reveal(editor.frame);
    };
    const common = { group: "View", repeats: true };
    editor.addCommand({
      id: "timeline-in",
      label: "Zoom the timeline in",
      keys: ["J"],
      icon: ICONS.zoomIn,
      run: zoom(2),
      ...common,
    });
    editor.addCommand({
      id: "timeline-out",
      label: "Zoom the timeline out",
      keys: ["Shift+J"],
      icon: ICONS.zoomOut,
      run: zoom(0.5),
      ...common,
    });
  }

  #revealSelected() {
    const { element, editor } = this;
    const top = editor.doc.tracks.findIndex(({ id }) => id === editor.selectedId) * LANE;
    if (top < 0 || this.#press) return;
    this.#fitLanes();
    element.scrollTop = Math.min(top, Math.max(element.scrollTop, top + LANE + RULER - element.clientHeight));
  }

  #fitLanes() {
    this.element.style.setProperty("--lanes", String(this.editor.doc.tracks.length));
  }

  #draw() {
    const { editor, axis } = this;
    const { doc, taxonomy } = editor;
    const [width, height] = this.#size;
    this.#fitLanes();
    const style = getComputedStyle(this.element);
    const names = ["surface", "text", "line", "accent", "done", "warn"];
    const theme = /** @type {Theme} */ (
      Object.fromEntries(names.map((name) => [name, style.getPropertyValue(`--lane-${name}`)]))
    );
    const ctx = freshContext(this.canvas, width, height);
    const first = Math.floor(this.#scrolled / LANE);
    const tracks = doc.tracks.slice(first, first + Math.ceil(height / LANE) + 1);
    const top = first * LANE - this.#scrolled;
    showHeads(editor, tracks, top);
    tracks.forEach((track, row) => {
      ctx.save();
      ctx.translate(0, RULER + top + row * LANE);
      ctx.fillStyle = theme.line;
      ctx.fillRect(0, LANE - 1, width, 1);
      Object.assign(ctx, { fillStyle: theme.accent, globalAlpha: 0.12 });
      if (track.id === editor.selectedId) ctx.fillRect(0, 0, width, LANE);
      ctx.globalAlpha = editor.hidden.has(track.id) ? 0.35 : 1;
      const indexOf = (/** @type {string} */ action) =>
        taxonomy.allows(track.actor, action) ? taxonomy.actions.indexOf(action) : -1;
      drawLane(ctx, axis, theme, this.#preview?.id === track.id ? this.#preview : track, indexOf);
      ctx.restore();
    });
    const done = new Set(doc.labelled_frames);
    drawRuler(ctx, axis, theme, [
      ...framesToLabel(editor).map((frame) => ({
        frame,
        colour: done.has(frame) ? theme.done : theme.text,
        filled: done.has(frame),
      })),
      ...this.flagged.map((frame) => ({ frame, colour: theme.warn, filled: true })),
    ]);
  }

  /** @param {PointerEvent} event */
  #gesture({ offsetX, offsetY, shiftKey }) {
    return gestureAt(
      this.editor,
      this.axis,
      offsetX,
      offsetY < RULER ? -1 : offsetY - RULER + this.#scrolled,
      shiftKey,
    );
  }

  #listen() {
    const { editor, canvas, axis, element } = this;
    element.addEventListener("scroll", () => {
      this.#scrolled = element.scrollTop;
      editor.emit("state");
    });
    canvas.addEventListener("pointerdown", (event) => {
      if (event.button !== 0) return;
      event.preventDefault();
      find(".stage").focus();
      canvas.setPointerCapture(event.pointerId);
      editor.player.pause();
      this.#press = { gesture: this.#gesture(event), x: event.offsetX, moved: false };
    });
    canvas.addEventListener("pointermove", (event) => {
      const press = this.#press;
      if (!press) canvas.style.cursor = this.#gesture(event).cursor;
      else if ((press.moved ||= Math.abs(event.offsetX - press.x) > SLOP)) {
        editor.attempt(() => (this.#preview = press.gesture.drag(event.offsetX)));
      }
    });
    canvas.addEventListener("lostpointercapture", () => {
      const [press, preview] = [this.#press, this.#preview];
      const track = preview && editor.track(preview.id);
      this.#press = this.#preview = undefined;
      if (track) editor.attempt(() => editor.editTrack("Move an action", { ...track, actions: preview.actions }));
      else if (press && !press.moved) editor.attempt(press.gesture.click);
    });
    canvas.addEventListener(
      "wheel",
      (event) => {
        const { deltaX, deltaY, offsetX } = event;
        const onlyZooms = event.offsetY < RULER || element.scrollHeight <= element.clientHeight;
        if (event.shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) axis.scroll((deltaX || deltaY) / axis.cell);
        else if (event.ctrlKey || event.metaKey || onlyZooms)
          axis.zoom(Math.exp(-deltaY * 0.004), axis.position(offsetX));
        else return;
        event.preventDefault();
        editor.emit("state");
      },
      { passive: false },
    );
  }
}

/** The editor's state, and the one interface through which tools, commands and panels change it. */
import { Viewport } from "../canvas/viewport.js";
import { messageOf, toast, toastError } from "../lib/toast.js";
import { Blends } from "../model/blends.js";
import { geometryOf, isSound } from "../model/geometry.js";
import { ghostAt, indexAt, shapesAt } from "../model/keys.js";
import { findTrack, withTracks } from "../model/patch.js";
import { Store } from "../model/store.js";
import { Taxonomy } from "../model/taxonomy.js";
import { emptyTrack, hasShapes, keepAbsent, setShape } from "../model/track-edits.js";
import { Aim } from "./aim.js";
import { Commands } from "./commands/registry.js";
import { Player } from "./player.js";
import { connect, post } from "./server.js";
import { LocalShelf } from "./shelf.js";
/** @import {Outbox} from "../model/outbox.js" */
/** @import {Doc, Key, Kind, Point, Shape, Stretch, Track} from "../model/types.js" */
/** @import {Command} from "./commands/registry.js" */
/** @import {Config} from "./config.js" */

/**
 * @typedef {object} Pointer
 * @property {Point} point  In video pixels, confined to the picture.
 * @property {Point} free  The same, not confined.
 * @property {Point} screen
 * @property {boolean} shift
 * @property {boolean} alt
 * @property {number} button
 * @property {boolean} [exact]  From the keyboard, where the least move is meant.
 *
 * @typedef {object} Tool  A small state machine, made afresh for each frame.
 * @property {string} [cursor]
 * @property {string} [waiting]  Said over the video, in place of the hint, while the tool waits for an answer.
 * @property {(pointer: Pointer) => unknown} [down]
 * @property {(pointer: Pointer) => unknown} [move]
 * @property {(pointer: Pointer) => unknown} [up]
 * @property {(pointer: Pointer) => unknown} [double]
 * @property {(name: string) => boolean} [key]  Whether it took the key.
 * @property {(ctx: CanvasRenderingContext2D, view: Viewport) => void} [draw]
 * @property {() => void} [changed]  The document has.
 * @property {() => void} [cancel]
 * @property {() => boolean} [busy]  Holds the frame, while something is half drawn.
 * @property {() => boolean} [holding]  The last press has taken hold of something that can be dragged.
 *
 * @typedef {Omit<Command, "run"> & {hint?: string, aimHint?: string, create: () => Tool, begin?: () => void}} ToolSpec
 * @typedef {{track: Track, shape: Shape}} Shown
 * @typedef {"frame" | "change" | "select" | "state" | "draw" | "status"} EventName
 */

/** An outline is offered for carrying over at most this many frames, unless it is selected. */
const GHOST_REACH = 150;

export class Editor {
  /** @type {number | null} */
  selectedId = null;
  /** @type {number | null} */
  hovered = null;
  /** @type {Set<number>} */
  hidden = new Set();
  /** @type {Set<number>} */
  locked = new Set();
  /** A shape in the middle of a drag. @type {Shown | null} */
  preview = null;
  /** The frames marked on the timeline. @type {Stretch | null} */
  range = null;
  /** The label that the next actor drawn is given. @type {{actor: string, action: string | null}} */
  pen = { actor: "", action: null };
  taxonomy = new Taxonomy({ actors: [], actions: [], pairs: [] });
  /** Of the annotation: draft, submitted, and so on. */
  status = "";
  /** @type {Map<string, ToolSpec>} */
  tools = new Map();
  toolId = "select";
  /** @type {Tool} */
  tool = {};
  /** The picture of `frame`, valid during the "frame" event. @type {ImageBitmap | undefined} */
  picture;
  /** Each point drawn passes through this. @type {(point: Point) => Point} */
  snap = (point) => point;
  /** While a change from elsewhere is expected, and so no news. */
  reloading = false;
  #events = new EventTarget();
  /** Why the last request was refused. The next edit makes it old news. @type {HTMLElement | undefined} */
  #refusal;

  /** @param {Config} config */
  constructor(config) {
    this.config = config;
    this.view = new Viewport(config.video.width, config.video.height);
    this.commands = new Commands(this);
    this.aim = new Aim(this);
    this.store = new Store(() => {
      this.tool.changed?.();
      this.#prepareBlends();
      this.emit("change");
    });
    this.shelf = new LocalShelf(config.storage_key);
    /** @type {Outbox} */
    this.outbox = connect(this);
    const match = async (/** @type {unknown} */ pairs) => (await post(config.urls.blends, { pairs })).pairs;
    this.blends = new Blends(match, () => this.redraw());
    this.player = new Player(config, {
      onFrame: (picture) => this.#onFrame(picture),
      onState: () => {
        this.emit("state");
        this.commands.resume();
      },
      onFailure: () => {
        if (config.urls.frame_failed) post(config.urls.frame_failed, { frame: this.player.wanted }).catch(() => {});
      },
    });
  }

  /** @param {EventName} name @param {() => void} listener */
  on(name, listener) {
    this.#events.addEventListener(name, listener);
  }

  /** @param {EventName} name */
  emit(name) {
    this.#events.dispatchEvent(new Event(name));
  }

  redraw() {
    this.emit("draw");
  }

  /** @param {string} message */
  say(message) {
    toast(message);
  }

  /** Runs something that the user asked for, and tells them if it fails. @param {() => unknown} work */
  async attempt(work) {
    try {
      const result = work();
      this.emit("state");
      await Promise.resolve(result).catch(toastError);
    } catch (error) {
      this.#refusal = toast(messageOf(error), "bad");
    }
  }

  get doc() {
    return this.store.doc;
  }

  get frame() {
    return this.player.frame;
  }

  get selected() {
    return this.track(this.selectedId) ?? null;
  }

  /** @param {number | null} id */
  track(id) {
    return findTrack(this.doc, id);
  }

  /** @param {number | null} id */
  select(id) {
    if (id === this.selectedId) return;
    this.selectedId = id;
    this.emit("select");
  }

  /** @param {number} frame */
  seek(frame) {
    if (this.tool.busy?.()) this.say("Finish what you are drawing first, or press Esc.");
    else this.player.seek(frame);
  }

  /** @param {ImageBitmap} picture */
  #onFrame(picture) {
    this.picture = picture;
    if (this.player.playing) this.tool.changed?.();
    else if (!this.tool.busy?.()) this.#restartTool();
    this.#prepareBlends();
    this.emit("frame");
  }

  #prepareBlends() {
    for (const track of this.doc.tracks) {
      if (track.polygons.length > 1) this.blends.prepare(track, indexAt(track.polygons, this.player.wanted));
    }
  }

  /** @param {Track} track */
  shapes(track) {
    return shapesAt(track, this.frame, this.blends);
  }

  /** Everything to draw on this frame, back to front. @returns {Shown[]} */
  shown() {
    const { preview } = this;
    return this.doc.tracks.flatMap((track) => {
      if (this.hidden.has(track.id)) return [];
      const shapes = this.shapes(track);
      const ghost = shapes.length ? undefined : this.#ghost(track);
      return (ghost ? [ghost] : shapes).map((shape) =>
        preview?.track.id === track.id && preview.shape.kind === shape.kind ? preview : { track, shape },
      );
    });
  }

  /** An actor's last outline is offered again, up to the next frame to label. @param {Track} track */
  #ghost(track) {
    const { frame, config } = this;
    if (config.read_only || this.player.playing || !track.polygons.length) return undefined;
    if (track.id === this.selectedId) return ghostAt(track, frame);
    const since = track.polygons[track.polygons.length - 1].frame;
    const passed = config.to_label.some((n) => n > since && n < frame);
    const near = frame > since && (frame - since <= GHOST_REACH || config.to_label.includes(frame));
    return near && !passed && !this.doc.labelled_frames.includes(frame) ? ghostAt(track, frame) : undefined;
  }

  /** @param {Track} track */
  canChange(track) {
    return !this.config.read_only && !this.locked.has(track.id);
  }

  /** One undo step, saved by itself. @param {string} label @param {Doc} doc */
  edit(label, doc) {
    if (this.config.read_only) throw new Error("This annotation is read-only.");
    this.#refusal?.remove();
    this.store.commit(label, this.frame, doc);
    this.outbox.changed();
  }

  /** A track that is left with no shape goes. @param {string} label @param {Track[]} tracks */
  editTrack(label, ...tracks) {
    const kept = tracks.filter(hasShapes).map((track) => {
      const before = this.track(track.id);
      return before ? keepAbsent(before, track, this.doc.labelled_frames, this.player.last) : track;
    });
    this.edit(label, withTracks(this.doc, kept, tracks.map(({ id }) => id)));
  }

  /** Makes a shape a person's key frame here, unless nothing is left of it.
   * @param {string} label @param {Track} track @param {Kind} kind @param {Partial<Key>} shape */
  setShape(label, { id }, kind, shape) {
    const track = this.track(id);
    if (track && isSound(shape)) this.editTrack(label, setShape(track, kind, this.frame, geometryOf(shape)));
  }

  /** A new actor, with the pen's label. @param {Kind} kind @param {Partial<Key>} shape */
  addTrack(kind, shape) {
    const { actor, action } = this.pen;
    const track = setShape(emptyTrack(this.store.newId(), actor), kind, this.frame, shape);
    const start = kind === "boxes" ? this.frame : this.player.first;
    if (action) track.actions = [{ start, end: this.player.last, action }];
    this.editTrack("Draw", track);
    this.select(track.id);
    return track;
  }

  /** Resolves when the server has everything. */
  async saved() {
    await this.outbox.flush();
    if (this.outbox.status !== "saved")
      throw new Error("Your latest edits are not saved yet. Try again once they are.");
  }

  /** Takes in what has been saved from elsewhere, as one undo step. */
  async reload() {
    const before = this.doc;
    this.reloading = true;
    await this.outbox.refresh();
    this.reloading = false;
    this.store.remember("Update", this.frame, before);
  }

  /** @param {Command} command */
  addCommand(command) {
    this.commands.all.set(command.id, command);
    this.emit("state");
  }

  /** @param {ToolSpec} spec */
  addTool(spec) {
    this.tools.set(spec.id, spec);
    const run = () => {
      spec.begin?.();
      this.useTool(spec.id);
    };
    this.addCommand({ toolbar: true, edits: true, ...spec, pressed: () => this.toolId === spec.id, run });
  }

  /** @param {string} id */
  useTool(id) {
    if (id !== "select") this.player.pause();
    this.toolId = id;
    this.#restartTool();
    this.emit("state");
  }

  #restartTool() {
    this.tool.cancel?.();
    this.tool = this.tools.get(this.toolId)?.create() ?? {};
  }

  /** Hands input to the tool, if the wanted frame is on screen. Gives whether it was taken.
   * @param {(tool: Tool) => unknown} give */
  toTool(give) {
    if (!this.player.ready && !this.player.playing) return false;
    /** @type {unknown} */
    let taken = true;
    this.attempt(() => (taken = give(this.tool)));
    return Boolean(taken);
  }
}

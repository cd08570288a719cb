/** Everything that a key or a button can do is a command, so the `?` sheet cannot go stale. */
/** @import {Editor} from "../editor.js" */

/**
 * @typedef {object} Command
 * @property {string} id
 * @property {string} label
 * @property {string} group  Its heading on the sheet of shortcuts.
 * @property {(name: string) => unknown} run  Given the name of the key that ran it, if one did.
 * @property {string[]} [keys]  Such as "Shift+N". "Ctrl" is also ⌘.
 * @property {string} [keysLabel]  Shown in place of a long list of keys.
 * @property {string} [icon]  A stroked path, in a square of 24.
 * @property {boolean} [toolbar]
 * @property {boolean} [edits]  Off while read-only, and until the wanted frame is on screen.
 * @property {boolean} [onTrack]  Needs a selected track, which must not be locked if it `edits`.
 * @property {boolean} [repeats]  Goes on while its key is held down.
 * @property {() => boolean} [enabled]
 * @property {() => boolean} [pressed]
 */

const TYPING = "dialog, textarea, select, input";

/** Digits, and letters that the layout or Alt has turned into something else, go by position.
 * @param {KeyboardEvent} event */
function keyName(event) {
  const { key, code, ctrlKey, metaKey, altKey, shiftKey } = event;
  if (event.getModifierState("AltGraph") && /^[!-~]$/.test(key)) return key;
  const isSymbol = /^[!-/:-@[-`{-~]$/.test(key) && !code.startsWith("Digit");
  const position = /^(?:Digit|Key)(.)$/.exec(code)?.[1];
  const letter = /^[a-z]$/i.test(key) ? key.toUpperCase() : undefined;
  const name = isSymbol ? key : (letter ?? position ?? (key === " " ? "Space" : key));
  const modifiers = [(ctrlKey || metaKey) && "Ctrl", altKey && "Alt", shiftKey && !isSymbol && "Shift"];
  return [...modifiers, name].filter(Boolean).join("+");
}

export class Commands {
  /** @type {Map<string, Command>} */
  all = new Map();
  /** Keys pressed while a frame was loading. They run, in order, once it is on screen.
   * @type {{name: string, frame: number}[]} */
  #waiting = [];
  /** Set by Escape, so that the next Tab leaves the video and does not pick an actor. */
  tabLeaves = false;

  /** @param {Editor} editor */
  constructor(editor) {
    this.editor = editor;
  }

  /** Why a command cannot run now; "" if there is nothing to say; undefined if it can.
   * @param {Command} command */
  obstacle({ edits, onTrack, enabled }) {
    const { selected, locked, config } = this.editor;
    if (edits && config.read_only) return "This annotation is read-only.";
    if (onTrack && !selected) return "Select an actor first: click it, or press Tab.";
    if (onTrack && edits && selected && locked.has(selected.id)) return "This track is locked. Press L to unlock it.";
    return enabled?.() === false ? "" : undefined;
  }

  /** @param {string} id @param {string} [name] */
  run(id, name = "") {
    const command = this.all.get(id);
    if (!command || (command.edits && !this.editor.player.ready && !this.editor.player.playing)) return;
    const obstacle = this.obstacle(command);
    if (obstacle === undefined) this.editor.attempt(() => command.run(name));
    else if (obstacle) this.editor.say(obstacle);
  }

  /** Whether the key was taken. @param {string} name @param {boolean} repeat */
  press(name, repeat) {
    const { editor } = this;
    const command = [...this.all.values()].findLast(({ keys }) => keys?.includes(name));
    const { ready, playing, failure, wanted } = editor.player;
    if (editor.aim.takes(name)) {
      editor.toTool((tool) => editor.aim.key(name, repeat, tool));
      return true;
    }
    const mayPass = command?.id === "go-to" || (command?.group === "Move" && !this.#waiting.length);
    if (command && !mayPass && !ready && !playing && !failure) {
      if (!repeat) this.#waiting.push({ name, frame: wanted });
      return true;
    }
    if (editor.toTool((tool) => tool.key?.(name))) return true;
    if (command && (command.repeats || !repeat)) this.run(command.id, name);
    return Boolean(command);
  }

  /** Call when a frame has come, or has failed to: nothing is done on a frame that was not seen. */
  resume() {
    const { ready, failure } = this.editor.player;
    if (!ready && !failure) return;
    const waiting = this.#waiting.splice(0);
    if (!waiting.length) return;
    if (!ready || waiting[0].frame !== this.editor.frame) {
      return this.editor.say(`Keys meant for frame ${waiting[0].frame} were ignored, as it was not on screen.`);
    }
    for (const { name } of waiting) if (!document.activeElement?.closest(TYPING)) this.press(name, false);
  }

  /** @param {KeyboardEvent} event @param {HTMLElement} stage */
  onKey(event, stage) {
    const target = /** @type {HTMLElement} */ (event.target);
    const name = keyName(event);
    if (target.closest(TYPING) || event.key === "Shift") return;
    const leaves = this.tabLeaves || target !== stage || !this.editor.doc.tracks.length;
    if (this.tabLeaves) this.editor.emit("state");
    this.tabLeaves = false;
    if (name.endsWith("Tab") && leaves) return;
    if ((name === "Enter" || name === "Space") && target.closest("button, a, summary")) return;
    if (name === "Ctrl+C" && String(getSelection())) return;
    if (this.press(name, event.repeat)) event.preventDefault();
  }
}

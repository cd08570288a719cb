/**
 * What the page tells the editor. `views/editor.py` builds it; a missing URL hides its feature.
 *
 * @typedef {object} Config
 * @property {{id: number, name: string, width: number, height: number, frame_count: number, fps: number}} video
 * @property {number | null} project
 * @property {number | null} annotation
 * @property {string} storage_key  Names the unsent edits in the browser's storage.
 * @property {Urls} urls
 * @property {[number, number]} frames  The first and the last frame that may be seen.
 * @property {number[]} to_label
 * @property {number} start_frame
 * @property {("box" | "polygon")[]} tools
 * @property {"full" | "task"} chrome
 * @property {boolean} read_only
 * @property {string} title
 * @property {string} instructions
 * @property {string} submit_label
 *
 * @typedef {{frame: string, blends: string, outlines: string} & Partial<Record<
 *   "edits" | "frames" | "times" | "frame_failed" | "submit" | "accept" | "send_back" | "copy" |
 *   "comments" | "add_comment" | "history" | "trim" | "back" | "next" | "sign_in", string>>} Urls  `{n}` stands for a frame.
 */

export {};

/** Review comments: a list in the side panel, and pins on the frame. */
import { drawHandles, drawTag } from "../../canvas/shapes.js";
import { allPages, api } from "../../lib/api.js";
import { find, h } from "../../lib/dom.js";
import { refill } from "../../lib/focus.js";
import { ICONS } from "../icons.js";
import { post } from "../server.js";
import { ask } from "./dialog.js";
/** @import {Stage} from "../../canvas/stage.js" */
/** @import {Point} from "../../model/types.js" */
/** @import {Editor} from "../editor.js" */
/** @import {Timeline} from "../timeline/timeline.js" */
/** @typedef {{id: number, author: string, text: string, frame: number | null, x: number | null, y: number | null, resolved: boolean}} Comment */

const PIN_COLOUR = "#ffe08a";
const PIN_LETTERS = 40;

/** @param {Editor} editor @param {Stage} stage @param {Timeline} timeline @param {string} url */
export async function showComments(editor, stage, timeline, url) {
  /** @type {Comment[]} */
  let comments = [];
  const refresh = async () => {
    comments = await allPages(url);
    const open = comments.filter(({ resolved }) => !resolved);
    timeline.flagged = open.flatMap(({ frame }) => frame ?? []);
    find(".comments").hidden = !comments.length;
    refill(find(".comments ol"), [...open, ...comments.filter(({ resolved }) => resolved)].map(entry));
    editor.emit("state");
  };
  /** @param {Comment} comment */
  const entry = ({ id, author, text, frame, resolved }) => {
    const toggle = () => api("PATCH", `/api/v1/comments/${id}/`, { resolved: !resolved }).then(refresh);
    const buttons = [
      frame !== null && h("button", { onclick: () => editor.seek(frame) }, `Frame ${frame}`),
      editor.config.urls.add_comment &&
        h("button", { onclick: () => editor.attempt(toggle) }, resolved ? "Reopen" : "Resolve"),
    ];
    return h(
      "li",
      { class: resolved && "resolved" },
      h("p", {}, h("b", {}, author), " ", text),
      h("div", { class: "row" }, buttons),
    );
  };
  stage.layers.push((ctx) => {
    for (const { frame, x, y, text, resolved } of comments) {
      if (resolved || frame !== editor.frame || x === null || y === null) continue;
      const [left, top] = editor.view.toScreen([x, y]);
      drawHandles(ctx, editor.view, [[x, y]], PIN_COLOUR, 6);
      drawTag(
        ctx,
        [left + 6, top - 6],
        text.length > PIN_LETTERS ? `${text.slice(0, PIN_LETTERS)}…` : text,
        PIN_COLOUR,
      );
    }
  });
  const next = () => {
    const frames = timeline.flagged.toSorted((a, b) => a - b);
    editor.seek(frames.find((frame) => frame > editor.player.wanted) ?? frames[0]);
  };
  const enabled = () => timeline.flagged.length > 0;
  editor.addCommand({
    id: "next-comment",
    label: "Next open comment",
    group: "Work",
    keys: ["Shift+Y"],
    enabled,
    run: next,
  });
  if (editor.config.urls.add_comment) addCommentTool(editor, editor.config.urls.add_comment, refresh);
  await refresh();
}

/** @param {Editor} editor @param {string} url @param {() => Promise<void>} refresh */
function addCommentTool(editor, url, refresh) {
  /** @param {Point} [place] */
  const add = async (place) => {
    const { frame } = editor;
    editor.useTool("select");
    const field = { label: "Comment", maxlength: 4000 };
    const text = await ask({ title: `Comment on frame ${frame}`, action: "Add", field });
    if (text) await post(url, { text, frame, x: place?.[0], y: place?.[1] }).then(refresh);
  };
  editor.addTool({
    id: "comment",
    label: "Pin a comment",
    group: "Work",
    icon: ICONS.comment,
    edits: false,
    keys: editor.config.read_only ? ["N", "Y"] : ["Y"],
    hint: "Click the place, or press Enter for the whole frame.",
    create: () => ({
      up: ({ point }) => add(point),
      key: (name) => name === "Enter" && Boolean(editor.attempt(add)),
    }),
  });
}

/** Puts the editor together on its page. */
import { Stage } from "../canvas/stage.js";
import { api } from "../lib/api.js";
import { find } from "../lib/dom.js";
import { sleep } from "../lib/time.js";
import { toast, toastError } from "../lib/toast.js";
import { drawingTools } from "./commands/drawing.js";
import { labelCommands } from "./commands/labels.js";
import { movingCommands } from "./commands/moving.js";
import { shapeCommands } from "./commands/shapes.js";
import { mergeTool, rangeCommands, trackCommands } from "./commands/tracks.js";
import { viewCommands } from "./commands/view.js";
import { workCommands } from "./commands/work.js";
import { Editor } from "./editor.js";
import { showComments } from "./panels/comments.js";
import { showHeader } from "./panels/header.js";
import { showLabels } from "./panels/labels.js";
import { showSaving } from "./panels/saving.js";
import { showToolbar } from "./panels/toolbar.js";
import { showTransport } from "./panels/transport.js";
import { mountDivider } from "./timeline/divider.js";
import { Timeline } from "./timeline/timeline.js";
/** @import {Config} from "./config.js" */

const RETRY_MS = 2000;
const AT_REST_MS = 400;

/** Resolves once the labels and the first frame are on screen. @param {Config} config */
export async function mountEditor(config) {
  const editor = new Editor(config);
  const { urls } = config;
  editor.player.cache.load(config.start_frame).catch(() => {});
  const opening = openAnnotation(editor);

  const stage = new Stage(editor, find(".stage"));
  addCommands(editor, stage);
  const timeline = new Timeline(editor, find(".timeline"));
  for (const show of [showHeader, showToolbar, showTransport, showLabels]) show(editor);
  editor.useTool("select");

  await opening;
  showSaving(editor);
  mountDivider(find(".divider"), find(".timeline"), config.to_label.length ? editor.doc.tracks.length : Infinity);
  listenToKeys(editor, stage.element);
  await new Promise((resolve) => {
    editor.on("frame", () => resolve(undefined));
    editor.seek(config.start_frame);
  });
  find("main").classList.remove("opening");

  if (config.chrome === "full") keepPlace(editor);
  if (urls.times) api("GET", urls.times).then(({ times }) => (editor.player.times = times), toastError);
  if (urls.comments) showComments(editor, stage, timeline, urls.comments).catch(toastError);
  if (config.chrome === "full" && !config.read_only) {
    import("../tools/assist/index.js").then(({ install }) => install(editor), toastError);
  }
  return editor;
}

/** The address follows the frame, so that a reload, or a link to it, comes back to the same place.
 * @param {Editor} editor */
function keepPlace(editor) {
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  editor.on("frame", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      const address = new URL(location.href);
      address.searchParams.set("frame", String(editor.frame));
      history.replaceState(null, "", address);
    }, AT_REST_MS);
  });
}

/** @param {Editor} editor */
async function openAnnotation(editor) {
  const { read_only } = editor.config;
  for (;;) {
    try {
      const leftovers = await editor.outbox.open(read_only);
      if (leftovers && read_only)
        toast("This browser holds unsent edits. They will be sent if this is opened for editing again.", "warn");
      return;
    } catch (error) {
      find(".trouble").textContent = `The labels did not load. ${/** @type {Error} */ (error).message} Trying again…`;
      await sleep(RETRY_MS);
    }
  }
}

/** @param {Editor} editor @param {Stage} stage */
function addCommands(editor, stage) {
  const letGo = () => {
    if (editor.toolId !== "select") editor.useTool("select");
    else if (editor.aim.point) editor.aim.stop();
    else if (editor.range) editor.range = null;
    else if (editor.selected) editor.select(null);
    else if (document.activeElement === stage.element) editor.commands.tabLeaves = true;
  };
  const labels = () => (stage.labels = !stage.labels);
  for (const tool of [...drawingTools(editor), mergeTool(editor)]) editor.addTool(tool);
  const lists = [
    shapeCommands,
    labelCommands,
    trackCommands,
    rangeCommands,
    movingCommands,
    viewCommands,
    workCommands,
  ];
  for (const command of lists.flatMap((list) => list(editor))) editor.addCommand(command);
  editor.addCommand({
    id: "aim",
    label: "Point with the keyboard",
    group: "Draw",
    keys: ["A"],
    run: () => {
      editor.aim.toggle();
      stage.element.focus();
    },
  });
  editor.addCommand({ id: "escape", label: "Cancel; let go; let Tab leave", group: "Draw", keys: ["Escape"], run: letGo });
  editor.addCommand({ id: "labels", label: "Hide or show the labels", group: "View", keys: ["Alt+H"], run: labels });
}

/** A click on a button leaves the keyboard with the video, so that Space and Enter keep their meaning.
 * @param {Editor} editor @param {HTMLElement} stage */
function listenToKeys(editor, stage) {
  addEventListener("keydown", (event) => editor.commands.onKey(event, stage));
  addEventListener("mousedown", (event) => {
    const target = /** @type {Element} */ (event.target);
    if (!target.closest("button") || target.closest("dialog")) return;
    event.preventDefault();
    stage.focus();
  });
  stage.focus();
}

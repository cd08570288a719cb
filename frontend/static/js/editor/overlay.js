/** An image over each frame, such as a model's label map. It is shown on its own frame only. */
import { FrameCache } from "../canvas/frames.js";
/** @import {Stage} from "../canvas/stage.js" */
/** @import {Editor} from "./editor.js" */

const OPACITY = 0.55;
const AHEAD = 8;

/** @param {Editor} editor @param {Stage} stage @param {string} template  `{n}` stands for the frame. */
export function showOverlay(editor, stage, template) {
  const { view, player } = editor;
  const url = (/** @type {number} */ frame) => template.replace("{n}", String(frame));
  const cache = new FrameCache({ ...player.cache.source, url, batchUrl: undefined });
  let visible = true;
  editor.on("frame", () => {
    if (!visible) return;
    // A frame may have no overlay.
    cache.load(editor.frame).then(
      () => editor.redraw(),
      () => {},
    );
    cache.prefetch(Array.from({ length: AHEAD }, (_, index) => editor.frame + (index + 1) * (player.playing || 1)));
  });
  stage.underlays.push((ctx) => {
    const image = visible && cache.peek(editor.frame);
    if (!image) return;
    Object.assign(ctx, { globalAlpha: OPACITY, imageSmoothingEnabled: false });
    ctx.drawImage(image, view.x, view.y, view.width * view.scale, view.height * view.scale);
    Object.assign(ctx, { globalAlpha: 1, imageSmoothingEnabled: true });
  });
  const run = () => (visible = !visible) && cache.load(editor.frame).then(() => editor.redraw());
  const icon = "M12 4l9 5-9 5-9-5zM3 14l9 5 9-5";
  editor.addCommand({
    id: "overlay",
    label: "Show the overlay",
    group: "View",
    keys: ["Alt+O"],
    icon,
    toolbar: true,
    pressed: () => visible,
    run,
  });
}

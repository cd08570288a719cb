/** The tools that save an annotator clicks: the tracker, edge snapping and click-to-outline. */
import { installClicking } from "./clicking.js";
import { installEdges } from "./edges.js";
import { Helper } from "./helper.js";
import { installTracking } from "./tracking.js";
/** @import {Editor} from "../../editor/editor.js" */

/** @param {Editor} editor */
export function install(editor) {
  const helper = new Helper(editor);
  installTracking(editor, helper);
  installClicking(editor, helper);
  installEdges(editor, helper);
}

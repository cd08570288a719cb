/** The editor's page. Scripts, tests and benchmarks reach the editor by importing this module. */
import { mountEditor } from "../editor/mount.js";
import { pageData } from "../lib/dom.js";

export const editor = await mountEditor(pageData("editor-config"));

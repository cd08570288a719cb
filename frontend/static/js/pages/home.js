/** Videos dropped on the first page start a project. */
import { api } from "../lib/api.js";
import { find, h } from "../lib/dom.js";
import { mountDropZone } from "../upload/dropzone.js";

const name = find("#project-name", HTMLInputElement);
const zone = find("#dropzone");
const link = h("a", { class: "button primary" }, "Go to the project");

mountDropZone(zone, {
  project: async () => (await api("POST", "/api/v1/projects/", { name: name.value.trim() || name.placeholder })).id,
  onIdle({ project, failed }) {
    link.href = `/projects/${project}/`;
    // The causes of failures stay on this page, to be read.
    if (failed) zone.append(link);
    else location.assign(link.href);
  },
});

/** The dialog that renames a video and sets its primary pair and its split. */

import { api } from "../lib/api.js";
import { find } from "../lib/dom.js";
import { clearProblem, send } from "../lib/forms.js";
import { toast, toastError } from "../lib/toast.js";
import { fileSize } from "./card.js";

/** @typedef {import("./card.js").Video} Video */

/** @param {() => void} onChange */
export function videoActions(onChange) {
  const dialog = find("#edit", HTMLDialogElement);
  const form = find("form", HTMLFormElement, dialog);
  const name = find("[name=name]", HTMLInputElement, dialog);
  const pair = find("#pair", HTMLSelectElement, dialog);
  const split = find("[name=split]", HTMLSelectElement, dialog);
  const original = find("[data-original]", HTMLAnchorElement, dialog);

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const { actor = "", action = "" } = pair.selectedOptions[0].dataset;
    send(form, event.submitter, { primary_actor: actor, primary_action: action });
  });
  form.addEventListener("answered", () => {
    dialog.close();
    onChange();
  });

  /** @param {Video} video */
  async function remove(video) {
    try {
      await api("DELETE", `/api/v1/videos/${video.id}/`);
      toast(`“${video.name}” is in the bin.`);
      dialog.close();
      onChange();
    } catch (error) {
      toastError(error);
    }
  }

  /** @param {Video} video */
  function edit(video) {
    const chosen = [...pair.options].find(
      ({ dataset }) => dataset.actor === video.primary_actor && dataset.action === video.primary_action,
    );
    pair.value = video.primary_is_chosen && chosen ? chosen.value : "";
    name.value = video.name;
    split.value = video.split;
    original.href = `/api/v1/videos/${video.id}/original/`;
    original.textContent = `Download the original (${video.width} × ${video.height}, ${fileSize(video.size)})`;
    form.dataset.api = `PATCH /api/v1/videos/${video.id}/`;
    clearProblem(form);
    find("[data-bin]", HTMLElement, dialog).onclick = () => remove(video);
    dialog.showModal();
  }

  return { edit, remove };
}

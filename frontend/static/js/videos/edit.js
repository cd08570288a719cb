/** The dialog that renames a video and sets its primary pair and its split. */

import { api } from "../lib/api.js";
import { find } from "../lib/dom.js";
import { messageOf, toast, toastError } from "../lib/toast.js";
import { fileSize } from "./card.js";

/** @typedef {import("./card.js").Video} Video */

/** @param {() => void} onChange */
export function videoActions(onChange) {
  const dialog = find("#edit", HTMLDialogElement);
  const name = find("[name=name]", HTMLInputElement, dialog);
  const pair = find("[name=pair]", HTMLSelectElement, dialog);
  const split = find("[name=split]", HTMLSelectElement, dialog);
  const original = find("[data-original]", HTMLAnchorElement, dialog);
  const problem = find("[role=alert]", HTMLElement, dialog);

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
  async function save(video) {
    const { actor = "", action = "" } = pair.selectedOptions[0].dataset;
    const changes = { name: name.value, split: split.value, primary_actor: actor, primary_action: action };
    try {
      await api("PATCH", `/api/v1/videos/${video.id}/`, changes);
      dialog.close();
      onChange();
    } catch (error) {
      problem.textContent = messageOf(error);
      problem.hidden = false;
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
    problem.hidden = true;
    find("[data-bin]", HTMLElement, dialog).onclick = () => remove(video);
    find("form", HTMLFormElement, dialog).onsubmit = (event) => {
      event.preventDefault();
      save(video);
    };
    dialog.showModal();
  }

  return { edit, remove };
}

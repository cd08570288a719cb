/** The files that are dropped anywhere on the page, or chosen with the buttons of templates/drop.html. */
import { find } from "../lib/dom.js";
import { toastError } from "../lib/toast.js";
/** @import {Found} from "./sources.js" */

/** @param {HTMLElement} place  Holds the zone. @param {(found: Found[]) => unknown} onFiles */
export function takeFiles(place, onFiles) {
  const zone = find(".drop", HTMLElement, place);
  /** @param {Found[] | Promise<Found[]>} found */
  const take = (found) => Promise.resolve(found).then(onFiles).catch(toastError);
  for (const input of zone.querySelectorAll("input")) {
    find(`[data-pick=${input.name}]`, HTMLElement, zone).addEventListener("click", () => input.click());
    input.addEventListener("change", () => {
      if (input.files?.length) take(picked(input.files));
      input.value = "";
    });
  }
  // Both: a drop just as another element comes under the pointer is judged by `dragenter` alone.
  for (const name of /** @type {const} */ (["dragenter", "dragover"])) {
    document.addEventListener(name, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      zone.classList.add("over");
    });
  }
  document.addEventListener("dragleave", (event) => event.relatedTarget || zone.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.remove("over");
    take(dropped(event.dataTransfer));
  });
}

/** Call this during the drop event: the browser empties the list afterwards.
 * @param {DataTransfer} transfer @returns {Promise<Found[]>} */
async function dropped(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? walk(entry, "") : file ? [{ folder: "", file }] : [];
  });
  return (await Promise.all(found)).flat();
}

/** @param {FileList} files @returns {Found[]} */
function picked(files) {
  return [...files].map((file) => ({ file, folder: file.webkitRelativePath.split("/").slice(0, -1).join("/") }));
}

/** @param {FileSystemEntry} entry @param {string} folder @returns {Promise<Found[]>} */
async function walk(entry, folder) {
  if (entry.isFile) {
    const file = await new Promise((done, fail) => /** @type {FileSystemFileEntry} */ (entry).file(done, fail));
    return [{ folder, file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const path = folder ? `${folder}/${entry.name}` : entry.name;
  const found = [];
  for (;;) {
    /** A folder is listed a hundred entries at a time. @type {FileSystemEntry[]} */
    const children = await new Promise((done, fail) => reader.readEntries(done, fail));
    if (!children.length) return found.flat();
    found.push(...(await Promise.all(children.map((child) => walk(child, path)))));
  }
}

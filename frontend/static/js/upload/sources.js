/** Finds the videos in what was dropped or picked, by the same rules as `praxino add`. */

import { zip } from "./zip.js";

/** @typedef {{folder: string, file: File}} Found  `folder` is empty for a file that was given by itself. */
/** @typedef {{label: string, file: () => Promise<File>}} Source */
/** @typedef {{movies: string[], images: string[]}} Suffixes */

/** Call this during the drop event: the browser empties the list afterwards.
 * @param {DataTransfer} transfer @returns {Promise<Found[]>} */
export async function dropped(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  const found = items.map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? walk(entry, "") : file ? [{ folder: "", file }] : [];
  });
  return (await Promise.all(found)).flat();
}

/** @param {FileList} files @returns {Found[]} */
export function picked(files) {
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

/**
 * Every file that was given by itself, every movie in a folder, and each folder of images as one
 * video. Up to two images a movie are taken for posters.
 * @param {Found[]} found @param {Suffixes} suffixes @returns {Source[]}
 */
export function findSources(found, suffixes) {
  /** @type {Map<string, File[]>} */
  const folders = new Map();
  for (const { folder, file } of found) {
    if (folder && /(^|\/)(\.|__MACOSX)/.test(`${folder}/${file.name}`)) continue;
    if (!folders.get(folder)?.push(file)) folders.set(folder, [file]);
  }
  const order = new Intl.Collator(undefined, { numeric: true }).compare;
  return [...folders]
    .sort(([a], [b]) => order(a, b))
    .flatMap(([folder, files]) => sourcesIn(folder, files.sort((a, b) => order(a.name, b.name)), suffixes));
}

/** @param {string} folder @param {File[]} files @param {Suffixes} suffixes @returns {Source[]} */
function sourcesIn(folder, files, suffixes) {
  const among = (/** @type {string[]} */ endings) => (/** @type {File} */ file) =>
    endings.some((ending) => file.name.toLowerCase().endsWith(ending));
  const isImage = among(suffixes.images);
  const images = files.filter(isImage);
  const movies = files.filter(folder ? among(suffixes.movies) : (file) => images.length === 1 || !isImage(file));
  const sources = movies.map((file) => ({ label: file.name, file: async () => file }));
  if (folder ? images.length > 2 * movies.length : images.length > 1) {
    const name = folder.split("/").at(-1) || images[0].name.replace(/\.\w+$/, "");
    sources.push({ label: `${name} (${images.length} images)`, file: () => zip(images, `${name}.zip`) });
  }
  return sources;
}

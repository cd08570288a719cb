/** Finds the videos in what was dropped or picked, by the same rules as `praxino add`. */

import { zip } from "./zip.js";

/** @typedef {{folder: string, file: File}} Found  `folder` is empty for a file that was given by itself. */
/** @typedef {{label: string, file: () => Promise<File>}} Source */
/** @typedef {{movies: string[], images: string[]}} Suffixes */

/**
 * Every file that was given by itself, every movie in a folder, and each folder of images as one
 * video. Up to two images a movie are taken for posters.
 * @param {Found[]} found @param {Suffixes} suffixes @returns {Source[]}
 */
export function findSources(found, suffixes) {
  const visible = found.filter(({ folder, file }) => !folder || !/(^|\/)(\.|__MACOSX)/.test(`${folder}/${file.name}`));
  const order = new Intl.Collator(undefined, { numeric: true }).compare;
  visible.sort((a, b) => order(a.folder, b.folder) || order(a.file.name, b.file.name));
  const folders = [...Map.groupBy(visible, ({ folder }) => folder)];
  return folders.flatMap(([folder, inside]) => sourcesIn(folder, inside.map(({ file }) => file), suffixes));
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

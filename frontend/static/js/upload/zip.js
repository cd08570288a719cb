/** Packs images as a zip without compressing them, so the result only points at the files on disk. */

const MAX_ENTRIES = 0xffff;
const MAX_BYTES = 0xffffffff;
const UTF8_NAMES = 0x800;
const FIRST_DAY = 0x21; // 1 January 1980: the same images always give the same bytes.

const CRC_TABLE = Int32Array.from({ length: 256 }, (_, byte) => {
  for (let bit = 0; bit < 8; bit++) byte = byte & 1 ? 0xedb88320 ^ (byte >>> 1) : byte >>> 1;
  return byte;
});

/** @param {Uint8Array} bytes */
export function crc32(bytes) {
  let crc = -1;
  for (let at = 0; at < bytes.length; at++) crc = CRC_TABLE[(crc ^ bytes[at]) & 255] ^ (crc >>> 8);
  return ~crc >>> 0;
}

/** Little-endian numbers, each given as [bytes, value]. @param {...[2 | 4, number]} fields */
function record(...fields) {
  return Uint8Array.from(
    fields.flatMap(([size, value]) => Array.from({ length: size }, (_, at) => (value >>> (8 * at)) & 255)),
  );
}

/** @param {File[]} files @param {string} zipName @returns {Promise<File>} */
export async function zip(files, zipName) {
  const total = files.reduce((sum, file) => sum + file.size + 100 + 6 * file.name.length, 0);
  if (files.length > MAX_ENTRIES || total > MAX_BYTES) {
    throw new Error("A browser can pack up to 65,535 images and 4 GB. Zip the folder and add the zip.");
  }
  /** @type {BlobPart[]} */ const contents = [];
  /** @type {BlobPart[]} */ const directory = [];
  let offset = 0;
  for (const file of [...files].sort((a, b) => (a.name < b.name ? -1 : 1))) {
    const name = new TextEncoder().encode(file.name);
    const crc = crc32(new Uint8Array(await file.arrayBuffer()));
    const version = record([2, 20]);
    const how = record([2, UTF8_NAMES], [2, 0], [2, 0], [2, FIRST_DAY]);
    const sizes = record([4, crc], [4, file.size], [4, file.size], [2, name.length], [2, 0]);
    contents.push(record([4, 0x04034b50]), version, how, sizes, name, file);
    const place = record([2, 0], [2, 0], [2, 0], [4, 0], [4, offset]);
    directory.push(record([4, 0x02014b50]), version, version, how, sizes, place, name);
    offset += 30 + name.length + file.size;
  }
  const listing = new Blob(directory);
  const end = record([4, 0x06054b50], [4, 0], [2, files.length], [2, files.length], [4, listing.size], [4, offset], [2, 0]);
  return new File([...contents, listing, end], zipName, { lastModified: 0 });
}

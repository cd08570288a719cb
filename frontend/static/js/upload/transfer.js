/** Sends one file to a project: a small one whole, a large one in chunks that resume. */

import { api, ApiError, csrfToken } from "../lib/api.js";
import { watchJob } from "../lib/jobs.js";
import { sleep } from "../lib/time.js";
import { crc32 } from "./zip.js";

const SAMPLE_BYTES = 2 ** 20;
const LONGEST_PAUSE = 10_000;

/**
 * @typedef {object} Transfer
 * @property {number} project
 * @property {number} chunkBytes
 * @property {AbortSignal} signal
 * @property {(share: number, note?: string) => void} onProgress
 */

/** @param {File} file @param {Transfer} transfer @returns {Promise<any>} The video. */
export async function sendFile(file, transfer) {
  const { project, signal, onProgress } = transfer;
  if (file.size > transfer.chunkBytes) return sendInChunks(file, transfer);
  return persist(transfer, async () => {
    const form = new FormData();
    form.append("file", await read(file, 0, file.size), file.name);
    return request("POST", `/api/v1/projects/${project}/videos/`, form, signal, onProgress);
  });
}

/** @param {File} file @param {Transfer} transfer */
async function sendInChunks(file, transfer) {
  const { project, signal, onProgress } = transfer;
  const identity = { filename: file.name, size: file.size, key: await fingerprint(file) };
  let upload = await persist(transfer, () => api("POST", `/api/v1/projects/${project}/uploads/`, identity));
  const url = `/api/v1/uploads/${upload.id}/`;
  signal.addEventListener("abort", () => api("DELETE", url).catch(() => {}));
  while (upload.chunks_received < upload.chunk_count) {
    const [number, start] = [upload.chunks_received, upload.chunks_received * upload.chunk_size];
    const chunk = await read(file, start, start + upload.chunk_size);
    const report = (/** @type {number} */ share) => onProgress((start + share * chunk.size) / file.size);
    upload = await persist(transfer, () => request("PUT", `${url}chunks/${number}/`, chunk, signal, report));
  }
  onProgress(1, "Storing");
  const { video } = await watchJob(upload.job);
  return persist(transfer, () => api("GET", `/api/v1/videos/${video}/`));
}

/** Reading first tells a file that has been moved or changed from a connection that is down.
 * @param {File} file @param {number} start @param {number} end */
async function read(file, start, end) {
  return new Blob([await file.slice(start, end).arrayBuffer()]);
}

/** The same for the same file, so that dropping it again resumes. @param {File} file */
async function fingerprint(file) {
  const ends = new Blob([file.slice(0, SAMPLE_BYTES), file.slice(-SAMPLE_BYTES)]);
  return `${file.lastModified}-${crc32(new Uint8Array(await ends.arrayBuffer()))}`;
}

/**
 * Try until the server answers. Every call here is safe to repeat.
 * @template T @param {Transfer} transfer @param {() => Promise<T>} attempt @returns {Promise<T>}
 */
async function persist({ signal, onProgress }, attempt) {
  for (let pause = 250; ; pause = Math.min(2 * pause, LONGEST_PAUSE)) {
    signal.throwIfAborted();
    try {
      return await attempt();
    } catch (error) {
      if (!(error instanceof ApiError && [0, 429, 502, 503, 504].includes(error.status))) throw error;
    }
    onProgress(NaN, "The server cannot be reached. Trying again");
    await sleep(pause);
  }
}

/**
 * As `api`, but `fetch` cannot say how much has been sent.
 * @param {string} method @param {string} url @param {FormData | Blob} body
 * @param {AbortSignal} signal @param {(share: number) => void} onSent @returns {Promise<any>}
 */
export function request(method, url, body, signal, onSent) {
  return new Promise((resolve, reject) => {
    const call = new XMLHttpRequest();
    const abort = () => call.abort();
    signal.throwIfAborted();
    signal.addEventListener("abort", abort);
    call.open(method, url);
    call.responseType = "json";
    call.setRequestHeader("X-CSRFToken", csrfToken());
    call.upload.onprogress = (event) => onSent(event.loaded / event.total);
    call.onloadend = () => {
      signal.removeEventListener("abort", abort);
      if (signal.aborted) reject(signal.reason);
      else if (call.status >= 200 && call.status < 300) resolve(call.response);
      else reject(new ApiError(call.status, call.response?.error ?? { message: `The server answered ${call.status}.` }));
    };
    call.send(body);
  });
}

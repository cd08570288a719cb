/**
 * Frames are downloaded in a worker. After a key press, the page's own thread runs nothing more
 * until it has painted, and each stage of a download there would wait its turn.
 */

/**
 * @typedef {{address: string, count: number, decode: boolean}} Order  `decode` asks for the first picture too.
 * @typedef {{blobs: Blob[], picture?: ImageBitmap}} Delivery
 */

/** @type {Map<number, {resolve: (delivery: Delivery) => void, reject: (error: Error) => void}>} */
const waiting = new Map();
let lastId = 0;
/** @type {Worker | undefined} */
let worker;

/** @param {Order} order @returns {Promise<Delivery>} */
export function download(order) {
  worker ??= startWorker();
  worker.postMessage({ id: ++lastId, ...order });
  return new Promise((resolve, reject) => waiting.set(lastId, { resolve, reject }));
}

function startWorker() {
  const started = new Worker(new URL("download-worker.js", import.meta.url));
  started.addEventListener("message", ({ data: { id, failure, ...delivery } }) => {
    if (failure) waiting.get(id)?.reject(new Error(failure));
    else waiting.get(id)?.resolve(delivery);
    waiting.delete(id);
  });
  started.addEventListener("error", () => {
    worker = undefined;
    for (const { reject } of waiting.values()) reject(new Error("The server could not be reached."));
    waiting.clear();
  });
  return started;
}

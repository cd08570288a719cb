/** The worker behind downloads.js. */
/** @import {Delivery, Order} from "./downloads.js" */

addEventListener("message", async ({ data: { id, ...order } }) => {
  try {
    const { blobs, picture } = await deliver(order);
    postMessage({ id, blobs, picture }, { transfer: picture ? [picture] : [] });
  } catch (error) {
    postMessage({ id, failure: /** @type {Error} */ (error).message });
  }
});

/** @param {Order} order @returns {Promise<Delivery>} */
async function deliver({ address, count, decode }) {
  // The same batch is seldom asked for twice, so it would only fill the browser's own cache.
  const cache = count > 1 ? "no-store" : "default";
  const response = await fetch(address, { cache, signal: AbortSignal.timeout(30_000) });
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  const body = await response.arrayBuffer();
  const blobs = count > 1 ? splitBatch(body, count) : [new Blob([body])];
  return { blobs, picture: decode ? await createImageBitmap(blobs[0]) : undefined };
}

/** Each image follows its length, in four bytes. @param {ArrayBuffer} body @param {number} count */
function splitBatch(body, count) {
  let at = 0;
  return Array.from({ length: count }, () => {
    const length = new DataView(body).getUint32(at, true);
    at += 4 + length;
    return new Blob([new Uint8Array(body, at - length, length)]);
  });
}

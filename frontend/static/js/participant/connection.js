/** The participant's line to the server. Every request is safe to repeat, so it is, until heard. */
import { sleep } from "../lib/time.js";

export class Refusal extends Error {}

/**
 * @param {string} url
 * @param {object} body
 * @param {(lost: boolean) => void} onConnection
 * @returns {Promise<any>}
 */
export async function post(url, body, onConnection) {
  for (let attempt = 0; ; attempt++) {
    const reply = await tryPost(url, body);
    onConnection(!reply);
    if (reply?.error) throw new Refusal(reply.error.message);
    if (reply) return reply;
    await sleep(Math.min(2 ** attempt, 10) * (500 + 500 * Math.random()));
  }
}

/**
 * @param {string} url
 * @param {object} body
 */
async function tryPost(url, body) {
  try {
    const response = await fetch(url, {
      method: "POST",
      credentials: "omit",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(60_000),
    });
    return response.status >= 500 || response.status === 429 ? null : await response.json();
  } catch {
    return null;
  }
}

/**
 * A random name for this browser.
 * @returns {string | null} Null in a frame that is denied storage: reloading the page around it
 *   would make the same person look new.
 */
export function browserId() {
  const random = crypto.getRandomValues(new Uint8Array(16));
  const fresh = Array.from(random, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (!remembered("id")) remember("id", fresh);
  return remembered("id") ?? (window === top ? fresh : null);
}

/**
 * What this browser keeps under a name; null if it has nothing, or is denied storage.
 * @param {string} name
 */
export function remembered(name) {
  try {
    return localStorage.getItem(`praxino-participant:${name}`);
  } catch {
    return null;
  }
}

/**
 * @param {string} name
 * @param {string} value
 */
export function remember(name, value) {
  try {
    localStorage.setItem(`praxino-participant:${name}`, value);
  } catch {
    // Storage is denied, which `remembered` shows.
  }
}

/** Calls to the REST API as the signed-in user. */

/** What the server refused, or with status 0, that it could not be reached. */
export class ApiError extends Error {
  /**
   * @param {number} status
   * @param {{code?: string, message: string, details?: any}} error
   */
  constructor(status, { code = "", message, details = {} }) {
    super(message);
    this.status = status;
    this.code = code;
    this.details = details;
  }
}

/** Read afresh each time: signing in again, in any tab, changes it. */
export function csrfToken() {
  return document.cookie.match(/(?:^|; )praxino_csrf=([^;]+)/)?.[1] ?? "";
}

/**
 * @param {string} method
 * @param {string} url
 * @param {unknown} [body] Sent as JSON, unless it is FormData or a Blob.
 * @param {RequestInit} [options]
 * @returns {Promise<any>} The answer's JSON, or null if it has no body.
 */
export async function api(method, url, body, options = {}) {
  const raw = body === undefined || body instanceof FormData || body instanceof Blob;
  const headers = { "X-CSRFToken": csrfToken(), ...(raw ? {} : { "Content-Type": "application/json" }) };
  let response, text;
  try {
    response = await fetch(url, { method, headers, body: raw ? body : JSON.stringify(body), ...options });
    text = await response.text();
  } catch (error) {
    if (options.signal?.aborted) throw error;
    throw new ApiError(0, { code: "offline", message: "The server cannot be reached." });
  }
  const data = response.headers.get("Content-Type")?.includes("json") && text ? JSON.parse(text) : null;
  if (response.ok) return data;
  throw new ApiError(response.status, data?.error ?? { message: `The server answered ${response.status}.` });
}

/**
 * Every result of a paged list.
 * @param {string} url
 * @returns {Promise<any[]>}
 */
export async function allPages(url) {
  const page = await api("GET", url);
  if (!page.next) return page.results;
  const { pathname, search } = new URL(page.next);
  return [...page.results, ...(await allPages(pathname + search))];
}

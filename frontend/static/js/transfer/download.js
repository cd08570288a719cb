/** A download that the server makes as it sends it, so that the browser cannot know its length. */
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { showJob } from "../lib/jobs.js";
import { toastError } from "../lib/toast.js";

/**
 * Start an export's download, with its progress and a cancel button in `place` until it ends.
 * @param {string} address
 * @param {{project: number, title: string}} about
 * @param {Element} place
 */
export async function followDownload(address, { project, title }, place) {
  try {
    const job = await api("POST", `/api/v1/projects/${project}/downloads/`, { title });
    const url = new URL(address, location.href);
    url.searchParams.set("job", job.id);
    h("a", { href: url.href, download: "" }).click();
    await showJob(job.id, place);
  } catch (error) {
    if (/** @type {{code?: string}} */ (error).code !== "cancelled") toastError(error);
  }
}

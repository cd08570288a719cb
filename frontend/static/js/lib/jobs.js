/** Following a background job. */
import { api, ApiError } from "./api.js";
import { h } from "./dom.js";
import { sleep } from "./time.js";
import { toastError } from "./toast.js";

/** @typedef {{id: number, title: string, status: string, progress: number, message: string, result: any, error: string}} Job */

/**
 * Wait for a job, through any spell in which the server is away.
 * @param {number} id
 * @param {(job: Job) => void} [onChange]
 * @returns {Promise<any>} Its result. Rejects, with the job's status as `code`, if it has none.
 */
export async function watchJob(id, onChange) {
  for (let pause = 50; ; pause = Math.min(pause * 1.4, 1000)) {
    /** @type {Job | null} */
    const job = await api("GET", `/api/v1/jobs/${id}/`).catch((error) => {
      if (error.status && error.status < 500) throw error;
      return null;
    });
    if (job) onChange?.(job);
    if (job?.status === "done") return job.result;
    if (job?.status === "failed" || job?.status === "cancelled") {
      throw new ApiError(409, { code: job.status, message: job.error });
    }
    await sleep(pause);
  }
}

/**
 * As `watchJob`, with a progress bar and a cancel button in `place` for as long as it runs.
 * @param {number} id
 * @param {Element} place
 */
export async function showJob(id, place) {
  const bar = h("progress", { max: 1, "aria-label": "Progress" });
  const text = h("span");
  const cancel = () => api("POST", `/api/v1/jobs/${id}/cancel/`).catch(toastError);
  const button = h("button", { type: "button", class: "small", onclick: cancel }, "Cancel");
  const box = place.appendChild(h("div", { class: "job" }, bar, button, text));
  try {
    return await watchJob(id, (job) => {
      if (job.progress) bar.value = job.progress;
      text.textContent = job.status === "pending" ? "Waiting for a worker" : job.message || job.title;
    });
  } finally {
    box.remove();
  }
}

/** Asks the server's workers for shapes, and shows their progress over the video. */
import { api, ApiError } from "../../lib/api.js";
import { find, h } from "../../lib/dom.js";
import { showJob } from "../../lib/jobs.js";
/** @import {Editor} from "../../editor/editor.js" */
/** @import {Part} from "../../model/types.js" */

export class Helper {
  /** @param {Editor} editor */
  constructor(editor) {
    this.video = `/api/v1/videos/${editor.config.video.id}`;
    this.place = find(".screen").appendChild(h("div", { class: "assisting", role: "status" }));
  }

  /** Starts a job and gives its result, or undefined if the user cancels it.
   * @param {string} url @param {unknown} body @returns {Promise<any>} */
  async run(url, body) {
    const job = await api("POST", url, body);
    if (job.status === "done") return job.result;
    return showJob(job.id, this.place).catch((error) => {
      if (!(error instanceof ApiError && error.code === "cancelled")) throw error;
    });
  }

  /** @param {number} frame @param {object} prompt @returns {Promise<Part[] | undefined>} */
  async outline(frame, prompt) {
    return (await this.run(`${this.video}/frames/${frame}/outline/`, prompt))?.parts;
  }
}

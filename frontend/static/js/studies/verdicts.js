/** A verdict that a grader can turn over with one click. */
import { api } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { toastError } from "../lib/toast.js";

/**
 * @param {number} phrase
 * @param {boolean | null} verdict
 * @param {(() => void) | null} onChange  Null for somebody who may not grade.
 */
export function verdictButton(phrase, verdict, onChange) {
  if (verdict === null) return h("span", { class: "badge warn" }, "ungraded");
  const [now, other] = verdict ? ["right", "wrong"] : ["wrong", "right"];
  const turn = () => {
    if (!confirm(`Count this answer as ${other}, for everyone who gave it?`)) return;
    api("POST", `/api/v1/phrases/${phrase}/grades/`, { right: !verdict }).then(onChange, toastError);
  };
  const options = { class: `small verdict ${now}`, title: `Change to ${other}`, disabled: !onChange };
  return h("button", { ...options, onclick: turn }, now);
}

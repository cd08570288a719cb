/** A fixed list of the project's videos. */
import { find, h } from "../lib/dom.js";
import { send } from "../lib/forms.js";
import { toast } from "../lib/toast.js";
import { counted } from "../lib/words.js";
import { offerVideos, recallWords } from "../studies/choosing.js";

const form = find("#list", HTMLFormElement);
const list = find("#videos");
/** @type {Set<number>} */
const chosen = new Set();

/** @param {import("../studies/choosing.js").Video} video */
function choice({ id, name, frame_count: frames }) {
  const toggle = () => {
    if (!chosen.delete(id)) chosen.add(id);
    find("#count").textContent = `${chosen.size} chosen`;
  };
  const box = h("input", { type: "checkbox", checked: chosen.has(id), onchange: toggle });
  return h("label", {}, box, name, h("small", {}, counted(frames, "frame")));
}

offerVideos((videos) => list.replaceChildren(...(videos.length ? videos.map(choice) : ["No video found."])));
recallWords(form);

find("#all").addEventListener("click", () => {
  for (const box of list.querySelectorAll("input")) if (!box.checked) box.click();
});

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (chosen.size) send(form, event.submitter, { clips: [...chosen].map((video) => ({ video })) });
  else toast("Choose at least one clip.", "warn");
});

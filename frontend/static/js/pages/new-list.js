/** A fixed list of the project's videos. */
import { api } from "../lib/api.js";
import { find, h, pageData } from "../lib/dom.js";
import { formValues } from "../lib/forms.js";
import { toast, toastError } from "../lib/toast.js";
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
  return h("label", {}, box, name, h("small", {}, `${frames} frames`));
}

offerVideos((videos) => list.replaceChildren(...(videos.length ? videos.map(choice) : ["No video found."])));
recallWords(form);

find("#all").addEventListener("click", () => {
  for (const box of list.querySelectorAll("input")) if (!box.checked) box.click();
});

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (!chosen.size) return toast("Choose at least one clip.", "warn");
  const body = { ...formValues(form), clips: [...chosen].map((video) => ({ video })) };
  form.inert = true;
  try {
    const made = await api("POST", `/api/v1/studies/${pageData("page-data").study}/lists/`, body);
    location.assign(`/searches/${made.id}/`);
  } catch (error) {
    form.inert = false;
    toastError(error);
  }
});

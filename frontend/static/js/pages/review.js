/** Actors in the editor's colours. A click on a frame pins the comment being written to that place. */
import { trackColour } from "../canvas/surface.js";
import { find } from "../lib/dom.js";

for (const shape of document.querySelectorAll("[data-track]")) {
  shape.setAttribute("color", trackColour(Number(shape.getAttribute("data-track"))));
}

const pin = document.createElementNS("http://www.w3.org/2000/svg", "circle");
pin.setAttribute("r", "2%");

// A place belongs to the frame that was clicked, so typing another number lets go of it.
for (const field of document.querySelectorAll("[name=frame]")) {
  field.addEventListener("input", () => {
    for (const name of ["x", "y"]) find(`[name=${name}]`, HTMLInputElement, field.closest("form") ?? document).value = "";
    pin.remove();
  });
}

for (const picture of document.querySelectorAll("svg")) {
  const { frame } = picture.dataset;
  const section = picture.closest("section");
  if (!frame || !section) continue;
  picture.addEventListener("click", (event) => {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM()?.inverse());
    for (const [name, value] of Object.entries({ frame, x: x.toFixed(1), y: y.toFixed(1) })) {
      find(`[name=${name}]`, HTMLInputElement, section).value = value;
    }
    pin.setAttribute("cx", String(x));
    pin.setAttribute("cy", String(y));
    picture.append(pin);
    find("[name=text]", HTMLInputElement, section).focus();
  });
}

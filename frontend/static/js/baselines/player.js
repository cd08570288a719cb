/** A video under a model's labels. */
import { playOverlays } from "../canvas/overlay-player.js";
import { find, pageData } from "../lib/dom.js";

const video = pageData("page-data");
const choice = find("#choices [name=model]", HTMLSelectElement);
choice.addEventListener("input", () => {
  find("#export [name=model]", HTMLSelectElement).value = choice.value;
});
playOverlays(video, [
  {
    canvas: find("#stage", HTMLCanvasElement),
    legend: find("#legend"),
    choice,
    overlay: (frame, model) => `${video.maps}${frame}/?kind=overlay&model=${model}`,
  },
]);

/** Runs in either product's page, and notes each video frame that is drawn on a canvas. */
(() => {
  const BITS = 12;
  const CLIP_WIDTH = 568;
  const { drawImage } = CanvasRenderingContext2D.prototype;
  const reader = new OffscreenCanvas(BITS, 1).getContext("2d", { willReadFrequently: true });
  reader.imageSmoothingEnabled = false;

  let since = 0;
  /** The latest picture's number, and when it was first drawn. */
  let picture = null;
  let lastCode = null;

  /** The number along the top of a frame, or null for a video that has no picture yet. */
  function codeOf(source) {
    reader.clearRect(0, 0, BITS, 1);
    reader.drawImage(source, 0, 6, CLIP_WIDTH, 1, 0, 0, BITS, 1);
    const { data } = reader.getImageData(0, 0, BITS, 1);
    return data[3] ? [...Array(BITS).keys()].reduce((code, bit) => code | ((data[4 * bit] > 127) << bit), 0) : null;
  }

  CanvasRenderingContext2D.prototype.drawImage = function (source, ...place) {
    drawImage.call(this, source, ...place);
    const after = performance.now() - since;
    if ((source.videoWidth ?? source.displayWidth ?? source.width) !== CLIP_WIDTH) return;
    const code = codeOf(source);
    if (code === null || code === lastCode) return;
    picture = { code, after };
    lastCode = code;
  };

  addEventListener("keydown", ({ timeStamp }) => ([since, picture] = [timeStamp, null]), { capture: true });

  /** The picture that follows the last key press, or the page's load, once it has stopped changing. */
  globalThis.lastPicture = async () => {
    const deadline = performance.now() + 60_000;
    for (let seen; !picture || seen !== picture; ) {
      if (performance.now() > deadline) throw new Error("No new frame was drawn.");
      seen = picture;
      await new Promise((resolve) => setTimeout(resolve, 100));
    }
    return picture;
  };

  globalThis.scriptBytes = () =>
    performance
      .getEntriesByType("resource")
      .filter(({ name }) => /\.js($|\?)/.test(name))
      .reduce((total, { decodedBodySize }) => total + decodedBodySize, 0);
})();

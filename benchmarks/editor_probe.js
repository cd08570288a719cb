/** Runs in the editor's page before its own scripts, and times it from inside. */
globalThis.probe = (() => {
  const BITS = 12;
  let editor, pressedAt, move;

  const painted = () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  const firstFrame = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      observer.disconnect();
      painted().then(() => resolve(performance.now()));
    });
    observer.observe(document, { subtree: true, attributeFilter: ["data-frame"] });
  });

  function readCode() {
    const picture = document.querySelector(".picture");
    const copy = new OffscreenCanvas(picture.width, 1).getContext("2d");
    copy.drawImage(picture, 0, -6);
    const row = copy.getImageData(0, 0, picture.width, 1).data;
    const isSet = (bit) => row[4 * Math.floor(((bit + 0.5) * picture.width) / BITS)] > 127;
    return [...Array(BITS).keys()].reduce((code, bit) => code + (isSet(bit) << bit), 0);
  }

  let onFrame = () => {};
  const nextFrame = () => new Promise((resolve) => (onFrame = resolve));
  async function seek(frame) {
    if (frame === editor.frame) return;
    const shown = nextFrame();
    editor.seek(frame);
    await shown;
  }

  addEventListener(
    "keydown",
    (event) => {
      pressedAt = event.timeStamp;
      move = nextFrame().then(async () => {
        const drawn = performance.now() - pressedAt;
        await painted();
        return { drawn, painted: performance.now() - pressedAt, code: readCode() };
      });
    },
    { capture: true },
  );

  return {
    async opened() {
      const milliseconds = await firstFrame;
      ({ editor } = await import(document.querySelector("script[src$='pages/editor.js']").src));
      editor.on("frame", () => onFrame());
      await new Promise((resolve) => setTimeout(resolve, 300));
      return { milliseconds };
    },

    painted,
    settled: () => move,

    async play(speed, direction, seconds) {
      await seek(direction > 0 ? editor.player.first : editor.player.last);
      editor.player.speed = speed;
      const [from, start] = [editor.frame, performance.now()];
      editor.player.play(direction);
      let shown = 0;
      for (; performance.now() - start < 1000 * seconds; shown++) await nextFrame();
      const passed = Math.abs(editor.frame - from);
      const rate = (1000 * passed) / (performance.now() - start);
      editor.player.pause();
      return { rate, skipped: passed - shown };
    },

    async visit(start, stop) {
      for (let frame = start; frame < stop; frame++) {
        await seek(frame);
        if (frame % 4 === 0) await painted();
      }
    },

    scriptBytes() {
      const scripts = performance.getEntriesByType("resource").filter(({ name }) => name.endsWith(".js"));
      return scripts.reduce((total, { decodedBodySize }) => total + decodedBodySize, 0);
    },
  };
})();

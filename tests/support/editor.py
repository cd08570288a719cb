"""Working the editor as a person does: with the mouse and the keyboard."""

from playwright.sync_api import expect

MODULE = "await import(document.querySelector('script[src$=\"pages/editor.js\"]').src)"


class EditorPage:
    """Wraps a page, or the frame that holds the editor. Points are in video pixels."""

    def __init__(self, page, frame=None):
        self.page, self.frame = page, frame or page
        self.stage = self.frame.locator(".stage")

    def open(self, video, query=""):
        self.page.goto(f"/videos/{video.pk}/edit/{query}")
        return self.ready()

    def ready(self):
        self.stage.wait_for()
        self.read("true")
        return self

    def read(self, expression, argument=None):
        """The value of a JavaScript expression over `editor` and `argument`."""
        script = f"async (argument) => {{ const {{ editor }} = {MODULE}; return {expression}; }}"
        return self.frame.evaluate(script, argument)

    @property
    def tracks(self):
        return self.read("editor.doc.tracks")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def shows(self, frame):
        expect(self.stage).to_have_attribute("data-frame", str(frame))

    def go_to(self, frame):
        self.press("`", *str(frame), "Enter")
        self.shows(frame)

    def on_screen(self, *points):
        corner = self.stage.bounding_box()
        places = self.read("argument.map((point) => editor.view.toScreen(point))", points)
        return [(corner["x"] + x, corner["y"] + y) for x, y in places]

    def click(self, *points, **options):
        for place in self.on_screen(*points):
            self.page.mouse.click(*place, **options)

    def drag(self, start, end):
        drag(self.page, *self.on_screen(start, end))

    def outline(self, points, key="p"):
        self.press(key)
        self.click(*points)
        self.press("Enter")

    def box(self, corner, opposite):
        self.press("b")
        self.drag(corner, opposite)

    def on_timeline(self, position, lane=0):
        """The place of a position, in frames, on the actions of a lane."""
        lanes = self.frame.locator(".lanes").bounding_box()
        share = position / self.read("editor.config.video.frame_count")
        return lanes["x"] + 10 + share * (lanes["width"] - 20), lanes["y"] + 40 + 34 * lane

    def status(self, status):
        expect(self.frame.locator(".saving")).to_have_attribute("data-status", status)

    def saved(self):
        self.status("saved")

    def says(self, text):
        expect(self.frame.locator(".toasts")).to_contain_text(text)


def drag(page, start, end):
    page.mouse.move(*start)
    page.mouse.down()
    page.mouse.move(*end, steps=2)
    page.mouse.up()

"""`pliant live` as a test drives it: by its page, or by the calls that the page makes."""

import http.client
import json
import os
import struct
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit

import numpy as np

PROGRAM = [sys.executable, "-m", "pliant"]
VIEWER = 'const { viewer } = await import("viewer/live/main.js");'


def unpack(packet):
    """A packet of the viewer, with its arrays filled in."""
    (length,) = struct.unpack_from("<I", packet)

    def array(entry):
        for kind, dtype in [("f32", "<f4"), ("u32", "<u4")]:
            if kind in entry:
                offset, count = entry[kind]
                planes = np.frombuffer(packet, np.uint8, 4 * count, 4 + length + offset)
                return planes.reshape(4, count).T.copy().view(dtype).ravel()
        return entry

    return json.loads(packet[4 : 4 + length], object_hook=array)


class Live:
    """The program, started in `folder` on the text of a scene or on none."""

    def __init__(self, folder, scene=None, flags=("--no-open",), **environment):
        self.folder = folder
        if scene is not None:
            (folder / "scene.toml").write_text(scene, newline="")
        self.process = subprocess.Popen(
            [*PROGRAM, "live", *(["scene.toml"] * (scene is not None)), "--threads", "1", *flags],
            cwd=folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        line = self.process.stdout.readline()
        assert line.startswith("Open http://127.0.0.1:"), self.process.communicate()[1]
        self.address = line.split()[1]
        self.port, self.path = urlsplit(self.address).port, urlsplit(self.address).path

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        assert "fault in Pliant" not in self.process.communicate()[1]

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return response, response.read()
        finally:
            connection.close()

    def parts(self, command):
        response, body = self.request("POST", self.path + "call", json.dumps(command))
        assert response.status == 200, body
        while body:
            end = 4 + struct.unpack_from("<I", body)[0]
            yield body[4:end]
            body = body[end:]

    def ask(self, command):
        return json.loads(next(self.parts(command)))

    def do(self, *commands):
        for command in commands:
            answer = self.ask(command)
            assert "error" not in answer, answer["error"]

    def edit(self, *changes, name="skeleton"):
        for change in changes:
            self.do({"edit": [self.state()["scene"], name, change]})

    def state(self):
        return self.ask({"watch": {"scene": 0, "frame": 0}})

    def body(self, name):
        """Its entries in the viewer's model and frame."""
        _, model, frame = self.parts({"watch": {"scene": 0, "frame": 0}})
        pairs = zip(unpack(model)["bodies"], unpack(frame)["bodies"], strict=True)
        return next(pair for pair in pairs if pair[0]["name"] == name)

    def points(self, name):
        """Where a body's nodes, or the vertices of its surface, are now."""
        model, frame = self.body(name)
        part = "nodes" if "nodes" in model else "surface"
        start = model[part]["positions"].reshape(-1, 3).astype(float)
        if "pose" not in frame:
            return start + frame[part]["displacement"].reshape(-1, 3)
        then, now = (np.reshape(own["pose"], (4, 3)) for own in (model, frame))
        return (start - then[3]) @ then[:3].T @ now[:3] + now[3]


@contextmanager
def shown(page, folder, scene=None):
    """The program with its page open, which is left before the program ends."""
    with Live(folder, scene) as live:
        # Each pixel is drawn in software, for as long as the world runs.
        page.set_viewport_size({"width": 730, "height": 400})
        page.goto(live.address)
        until(page, lambda: ".toml" in page.title())
        try:
            yield live
        finally:
            page.goto("about:blank")


def on_screen(page, point):
    script = f"async (point) => {{ {VIEWER} return viewer.project(point); }}"
    return page.evaluate(script, [float(own) for own in point])


def body_at(page, place):
    """The name of the body that the page shows at a place on the screen."""
    ray = "viewer.ray({ clientX, clientY })"
    script = f"async ([clientX, clientY]) => {{ {VIEWER} return viewer.pick({ray})?.name; }}"
    return page.evaluate(script, place)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def until(page, condition):
    for _ in range(1200):
        if condition():
            return
        page.wait_for_timeout(50)
    raise AssertionError("it never came about")

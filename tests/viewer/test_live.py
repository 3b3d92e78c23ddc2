"""The live page in a real browser."""

import http.server
import re
import threading

import numpy as np
import pytest

from scenes.live import Live, body_at, on_screen, press, shown, until

NAME = "<b>jelly</b>"
SCENE = f"""
[rigid.floor]
shape = {{ type = "plane" }}

[solid."{NAME}"]
shape = {{ type = "box", half_extents = [0.05, 0.05, 0.05], cells = 2 }}
position = [0, 0, 0.0504]
material = {{ young = "50 kPa", poisson = 0.4, density = 1000, damping_time = 0.02 }}
"""
CRUSH = """
[rigid.floor]
shape = { type = "plane" }

[rigid.block]
shape = { type = "box", half_extents = [0.05, 0.05, 0.05] }
position = [0, 0, 0.0504]

[rigid.ram]
shape = { type = "box", half_extents = [0.1, 0.1, 0.05] }
kinematic = true
position = { keys = [[0, [0, 0, 0.2]], [0.2, [0, 0, 0.1]]] }
"""


def test_a_body_is_dragged_probed_and_tuned(page, tmp_path):
    with shown(page, tmp_path, SCENE) as live:
        top = on_screen(page, [0, 0, 0.098])
        foot, above = on_screen(page, [0.045, -0.045, 0.005]), on_screen(page, [0, 0, 0.14])
        assert [body_at(page, own) for own in (top, foot, above)] == [NAME, NAME, None]
        page.mouse.move(*top)
        page.mouse.down()
        page.mouse.move(above[0], above[1] - 20, steps=3)
        until(page, lambda: live.points(NAME)[:, 2].min() > 0.02)
        until(page, lambda: body_at(page, above) == NAME)
        until(page, lambda: re.fullmatch(r"hand 9\.[6-9]\d* N", reading(page, "Force")))
        page.mouse.up()
        until(page, lambda: live.points(NAME)[:, 2].min() < 0.001)
        until(page, lambda: "real time" in reading(page, "Real-time factor"))
        assert 0 < float(reading(page, "Real-time factor").split()[0]) < 1.3

        press(page, "Pause")
        press(page, "Reset")
        until(page, lambda: reading(page, "Time") == "0.000 s")
        assert reading(page, "Real-time factor") == "paused"
        press(page, "Step")
        until(page, lambda: reading(page, "Time") == "0.010 s")

        press(page, "Probe")
        page.mouse.move(*top)
        page.mouse.down()
        until(page, lambda: re.fullmatch(r"probe [1-9][\d.]* N", reading(page, "Force")))
        page.mouse.up()
        until(page, lambda: reading(page, "Force") == "")

        page.get_by_label("Body", exact=True).select_option(NAME)
        page.get_by_label("Stiffness", exact=True).fill("1")
        page.get_by_label("Friction", exact=True).fill("0.2")
        page.get_by_text("× 10, 500 kPa").wait_for()  # noqa: RUF001
        until(page, lambda: [own["friction"] for own in bodies(live)] == [0.5, 0.2])
        press(page, "Gravity")
        until(page, lambda: not live.state()["play"]["gravity"])
        assert page.locator("b", has_text="jelly").count() == 0


def reading(page, name):
    return page.get_by_label(name, exact=True).text_content()


def bodies(live):
    return live.state()["play"]["bodies"]


def test_a_failed_step_is_shown_and_can_be_reset(page, tmp_path):
    with shown(page, tmp_path, CRUSH) as live:
        alert = page.get_by_role("alert")
        assert "`block`" in alert.text_content()
        assert live.state()["play"]["time"] == pytest.approx(0.09)
        press(page, "Reset")
        alert.wait_for(state="detached")
        assert np.isclose(live.points("ram")[:, 2].min(), 0.15)


class Neighbour(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(b"<title>Another program</title>")

    def log_message(self, *_):
        pass


def test_a_page_of_another_origin_cannot_drive_it(browser, tmp_path):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Neighbour)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with server, Live(tmp_path, SCENE) as live, browser.new_page() as page:
        page.goto(f"http://127.0.0.1:{server.server_port}/")
        options = {"method": "POST", "mode": "no-cors", "body": '{"gravity": false}'}
        send = "([address, options]) => fetch(address, options).then(() => {}, () => {})"
        page.evaluate(send, [live.address + "call", options])
        server.shutdown()
        assert live.state()["play"]["gravity"]
        page.goto(live.address)
        page.evaluate(send, [live.address + "call", options])
        assert not live.state()["play"]["gravity"]

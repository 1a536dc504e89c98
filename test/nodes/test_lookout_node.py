"""A crew's night on a phone: real Chromium, the lookout, a tracker, fusion and pointing."""

import csv
import itertools
import json
import signal
import socket
import threading
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.request import urlopen

import cv2
import numpy as np
import pytest
import yaml
from browser import LAPTOP, PHONE, ask, chromium, page_url, press, tap, text_of
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from encounters import ais_bytes
from pictures import BOAT, sea8
from probe import Camera
from rcl_interfaces.srv import GetParameters

from seatrack_ros.nodes.base import LATCHED
from seatrack_ros.outputs.lookout.record_file import RecordFile

HEAD_RIG = Path(__file__).parents[2] / "config" / "rig_simulated.yaml"
NAME = "=<IMG SRC=X>"
CREW_PICTURE = "/ir/crew_image/compressed"
ON_THE_BOAT = ((BOAT[:2] + BOAT[2:] / 2) / (320, 256)).tolist()
RANGE_M = 218  # 10 m up, with its waterline 46 px under the horizon at a focal length of 1000 px
RIG = {
    "height_m": 10,
    "shore": {"latitude_deg": 0, "longitude_deg": 10, "heading_deg": 0},
    "cameras": {"ir": {"fov_deg": 18.18, "width": 320, "height": 256, "pitch_deg": 1.6}},
}


@contextmanager
def filming(probe):
    """A camera that runs on while the browser is waited for."""
    camera, stopped = Camera(probe), threading.Event()

    def film():
        for seed in itertools.takewhile(lambda _: not stopped.wait(0.2), itertools.count()):
            camera.stamp_ns = probe.get_clock().now().nanoseconds
            camera.send(sea8(BOAT, seed=seed))

    (thread := threading.Thread(target=film)).start()
    try:
        yield camera, stopped.set
    finally:
        stopped.set()
        thread.join()


def acknowledged(alarms):
    kinds = {s.name.partition("/")[0] for s in alarms.status if s.level == DiagnosticStatus.WARN}
    return kinds - {"blind"}  # A busy machine may starve the tracker for a moment.


@pytest.fixture
def browser():
    yield (started := chromium(PHONE))
    started.quit()


def test_a_night_watch(probe, start, browser, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    (rig := tmp_path / "rig.yaml").write_text(yaml.safe_dump(RIG))
    (folder := tmp_path / "record").touch()  # in the way of the folder
    start("tracker", "ir")
    lookout = start("lookout", "", {"port": 0, "record.folder": folder})
    url = page_url(probe, lookout)
    browser.get(url)

    def shows(selector, words, each=lambda: probe.pause(0.1)):
        probe.until(lambda: words in text_of(browser, selector), each=each)

    def choose(action, label):
        """Until fusion's list has come, a tap offers the camera's own track."""
        probe.until(
            lambda: label in text_of(browser, "#sheet-text"),
            each=lambda: (tap(browser, "#cameras canvas", *ON_THE_BOAT), probe.pause(0.3)),
        )
        press(browser, action)

    shows("#headline", "NO WATCH")
    shows("#record-problem", "not being kept")
    assert "Nothing seen" not in text_of(browser, "#contacts")
    folder.unlink()

    with filming(probe) as (camera, stop_filming), socket.socket(type=socket.SOCK_DGRAM) as radio:
        shows("#rows", "ir ")
        shows("#plan", "No rig")
        choose("Not a target", "ir ")
        shows("#contacts", "Nothing seen by ir")
        press(browser, "Undo")
        shows("#rows", "ir ")

        with socket.socket(type=socket.SOCK_DGRAM) as spare:
            spare.bind(("127.0.0.1", 0))
            ais = spare.getsockname()
        given = {"rig": rig, "alarms.guard_m": 400.0, "ais.address": f"127.0.0.1:{ais[1]}"}
        fusion = start("fusion", "", given)
        start("pointing", "", {"rig": HEAD_RIG})
        alarms = probe.listen(DiagnosticArray, "/alarms", LATCHED)
        report = ais_bytes(2570001, RANGE_M + 0j, name=NAME)
        shows("#rows", NAME, each=lambda: (radio.sendto(report, ais), probe.pause(0.2)))
        shows("#alarms", "GUARD 000T")
        assert browser.title.startswith("ALARM")
        press(browser, "Acknowledge")
        shows("#alarms", "✓ GUARD")
        probe.until(lambda: alarms and acknowledged(alarms[-1]) == {"guard"})

        shows("#head", "disabled")
        choose("Follow", "000T")
        shows("#rows .chosen", NAME)
        for command in ({"do": "enable"}, {"do": "follow", "contact": "1"}, {"do": "pick"}, {}):
            assert "not valid" in ask(url, command)["reply"]["text"]
        names = ["target", "enabled"]
        target, enabled = probe.call(GetParameters, "/pointing/get_parameters", names=names).values
        assert target.integer_value and not enabled.bool_value

        press(browser, "Night")
        blue, green, red = cv2.split(
            cv2.imdecode(np.frombuffer(browser.get_screenshot_as_png(), "B"), cv2.IMREAD_COLOR)
        )
        assert blue.max() < 20 and green.max() < 60 and red.max() > 200
        assert browser.execute_script("return document.documentElement.scrollWidth") == 390
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", LAPTOP)
        assert browser.execute_script("return document.documentElement.scrollHeight") == 700
        press(browser, "Stop following")
        probe.until(lambda: not text_of(browser, "#rows .chosen"))

        fusion.process.kill()
        shows("#headline", "NO COLLISION ALARMS")
        shows("#alarms", "FAULT")
        press(browser, "History")
        shows("#entries", "GUARD")
        assert not text_of(browser, "#record-problem")
        probe.until(lambda: not probe.count_subscribers(CREW_PICTURE))
        press(browser, "Live")
        probe.until(lambda: probe.count_subscribers(CREW_PICTURE))

        lookout.process.send_signal(signal.SIGSTOP)
        try:
            shows("#not-live", "No word from the boat")
            tracked = len(camera.answers)
            probe.until(lambda: len(camera.answers) > tracked + 3)
        finally:
            lookout.process.send_signal(signal.SIGCONT)
        probe.until(lambda: not text_of(browser, "#not-live"))
        stop_filming()
        shows("#cameras .veil", "NOT WATCHING")
        shows("#contacts", "No watch")

    assert not [line for line in browser.get_log("browser") if line["source"] != "network"]
    with urlopen(f"{url}record.csv") as table, urlopen(f"{url}record.geojson") as places:
        rows = list(csv.DictReader(table.read().decode().splitlines()))
        features = json.load(places)["features"]
    guard = next(index for index, row in enumerate(rows) if row["alarm"] == "guard")
    assert (rows[guard]["name"], bool(rows[guard]["acknowledged_utc"])) == (f"'{NAME}", True)
    place = features[guard]["geometry"]["coordinates"]
    assert place == pytest.approx([10, RANGE_M / 110_574], abs=3e-4)
    lookout.process.kill()
    with closing(RecordFile.to_read(folder)) as file:
        pictured = {entry.type for entry in file.before(None, 99) if file.picture(entry.entry)}
    assert pictured == {"contact", "alarm"}

"""The record's file, its writer and its exports."""

import csv
import io
import json
import resource
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from seatrack_ros.core.boxes import Boxes
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.health import Health
from seatrack_ros.core.picture import PictureFormat
from seatrack_ros.outputs.lookout.cameras import Camera
from seatrack_ros.outputs.lookout.entries import CONTACT, Entry
from seatrack_ros.outputs.lookout.exports import FIELDS, FORMATS
from seatrack_ros.outputs.lookout.logbook import Logbook, Sighting
from seatrack_ros.outputs.lookout.record_file import FILE_NAME, RecordFile
from seatrack_ros.outputs.lookout.recorder import Recorder
from seatrack_ros.settings import RecordSettings
from seatrack_ros.world.snapshot import Alarm

BUDGET = 2_000_000
ROOT = Path(__file__).parents[2]
WRITER = """
import itertools, sys
from seatrack_ros.outputs.lookout.record_file import Entry, RecordFile
file = RecordFile.to_write(sys.argv[1])
for count in itertools.count(int(sys.argv[2])):
    file.save([(Entry("contact", str(count), contact=count), b"%8d" % count * 20_000)], 2_000_000)
    print(count, flush=True)
"""


def saved(folder):
    with closing(RecordFile.to_read(folder)) as file:
        return {
            entry.key: (entry, file.picture(entry.entry))
            for entry in file.before(None, 10**6)[::-1]
        }


def until(done):
    deadline_s = time.monotonic() + 60
    while not done():
        assert time.monotonic() < deadline_s
        time.sleep(0.01)


def test_the_oldest_go_to_keep_the_budget_but_not_what_still_lasts(tmp_path):
    sizes = np.random.default_rng(0).integers(0, 150_000, 60)
    with closing(RecordFile.to_write(tmp_path)) as file:
        file.save([(Entry(CONTACT, "moored"), b"its picture")], 2 * BUDGET)
        for count, size in enumerate(sizes):
            budget = BUDGET * (2 if count < 40 else 1)
            lasting = Entry(CONTACT, "moored", ended_s=count)
            file.save([(lasting, None), (Entry(CONTACT, str(count)), bytes(size))], budget)
            assert sum(path.stat().st_size for path in tmp_path.iterdir()) <= budget
    found = saved(tmp_path)
    moored, picture = found.pop("moored")
    assert (moored.entry, moored.ended_s, picture) == (1, 59, b"its picture")
    assert 5 < len(found) < 30
    assert list(found) == [str(count) for count in range(60 - len(found), 60)]


def test_it_is_whole_after_its_writer_is_killed(tmp_path):
    for first, saves in ((0, 1), (1000, 9), (2000, 14)):
        command = [sys.executable, "-c", WRITER, tmp_path, str(first)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=ROOT) as writer:
            last = [int(writer.stdout.readline()) for _ in range(saves)][-1]
            writer.kill()
        found = saved(tmp_path)
        assert max(map(int, found)) >= last
        assert all(jpeg == b"%8d" % entry.contact * 20_000 for entry, jpeg in found.values())
        with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_entries_wait_out_a_full_disk(tmp_path, monkeypatch):
    monkeypatch.setattr("seatrack_ros.outputs.lookout.recorder._RETRY_S", 0.01)
    RecordFile.to_write(tmp_path).close()
    recorder = Recorder(RecordSettings(str(tmp_path)))
    recorder.keep(Entry(CONTACT, "before"), b"small")
    until(lambda: saved(tmp_path))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, limits[1]))
    try:
        recorder.keep(Entry(CONTACT, "during"), bytes(150_000))
        until(lambda: "not being kept" in recorder.problem)
        meanwhile = list(saved(tmp_path))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    until(lambda: not recorder.problem)
    recorder.close()
    assert meanwhile == ["before"]
    assert saved(tmp_path)["during"][1] == bytes(150_000)


def test_any_failure_of_the_writer_is_told():
    recorder = Recorder(RecordSettings("~no-such-user/record"))
    recorder.keep(Entry(CONTACT, "first"))
    until(lambda: recorder.problem)
    recorder.close()
    assert "not being kept" in recorder.problem


@pytest.mark.parametrize(
    ("change", "cause"),
    [("UPDATE about SET version = 2", "version 2"), ("DROP TABLE about", "not a seatrack record")],
)
def test_another_file_is_left_as_it_is(tmp_path, change, cause):
    RecordFile.to_write(tmp_path).close()
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database, database:
        database.execute(change)
    before = (tmp_path / FILE_NAME).read_bytes()
    with pytest.raises(InputError, match=cause):
        RecordFile.to_write(tmp_path)
    assert (tmp_path / FILE_NAME).read_bytes() == before


@given(st.text() | st.text('=+-@;,"\t\r\n A'))
@example('=HYPERLINK("x")')
def test_a_name_stays_text_in_the_exports(name):
    entry = Entry(CONTACT, name=name, tcpa_s=-4.0, latitude_deg=54.0, longitude_deg=-4.0)
    with TemporaryDirectory() as folder, closing(RecordFile.to_write(folder)) as file:
        file.save([(entry, None)], BUDGET)
        rows = file.after(0, 1, FIELDS)
    texts = {
        kind: layout.head + layout.joint.join([layout.lines(rows)] * 2) + layout.tail
        for kind, layout in FORMATS.items()
    }
    _, feature = json.loads(texts["geojson"])["features"]
    assert (feature["properties"]["name"], feature["geometry"]["coordinates"]) == (name, [-4, 54])
    _, row = csv.DictReader(io.StringIO(texts["csv"]))
    assert (row["tcpa_s"], row["began_utc"]) == ("-4.0", "1970-01-01T00:00:00Z")
    assert row["name"] == name or not name.isalnum()
    for delimiter in ",;\t":
        read = csv.reader(io.StringIO(texts["csv"].replace("-4.0", "4")), delimiter=delimiter)
        assert not any(cell.lstrip().startswith(tuple("=+-@")) for row in read for cell in row)


def test_a_passing_boat_is_one_entry_with_its_nearest_figures_and_picture():
    kept, pictures = {}, []

    def keep(entry, jpeg):
        kept[entry.key] = entry
        pictures.extend([(entry.type, cv2.imdecode(np.frombuffer(jpeg, "B"), 0))] if jpeg else [])

    logbook, camera = Logbook(keep), Camera("ir")
    camera.note_report(Health(), PictureFormat((1920, 1080)), 0)
    picture = np.zeros((540, 960), np.uint8)
    picture[300:310, 700:720] = 255
    boat = Entry(CONTACT, number="3", contact=1003, bearing_deg=10.0, cameras="ir")
    alarm = Alarm("cpa", "1003", "passes near", 2.0)
    for time_s, range_m in enumerate([900, 700, 400, 300, 500, 100]):
        seen = replace(boat, range_m=range_m, name="ADA" * (time_s == 4))
        alarms = [replace(alarm, acknowledged=time_s > 2)] * (time_s in (2, 3))
        tracks = {"ir": 7} if time_s < 5 else {}  # The last range is only predicted.
        camera.note_frame(lambda: (1, Boxes.of([1400, 600, 40, 20], 7)), time_s)
        logbook.note([Sighting(seen, tracks)], alarms, time_s, 100 + time_s)
        if logbook.wanted_cameras(time_s):
            logbook.note_picture(camera, 1, cv2.imencode(".jpg", picture)[1].tobytes(), time_s)
    logbook.note([], [], 60, 160)
    watch, contact, raised = kept.values()
    assert (watch.began_s, watch.ended_s) == (100, 160)
    assert (contact.began_s, contact.ended_s, contact.figures_s) == (100, 104, 103)
    assert (contact.range_m, contact.name) == (300, "ADA")
    assert (raised.alarm, raised.number, raised.began_s, raised.acknowledged_s) == (
        *("cpa", "3"),
        *(102, 103),
    )
    assert [kind for kind, _ in pictures] == ["contact", "alarm", "contact"]
    assert pictures[0][1][135, 240] > 200
    assert pictures[1][1].shape == (360, 640)

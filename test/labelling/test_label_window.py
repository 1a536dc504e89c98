"""`seatrack label` in a real window, driven as a user would."""

import os
import shutil
import subprocess
import sys
import time

import cv2
import pytest
from pictures import BOAT, best_overlap, sea8

from seatrack_ros.labelling.session import Session
from seatrack_ros.recordings.sources import open_source
from seatrack_ros.recordings.truth import load_truth
from seatrack_ros.settings import Settings


@pytest.fixture
def source(tmp_path):
    for k in range(20):
        cv2.imwrite(str(tmp_path / f"{k}.png"), sea8(BOAT + (3 * k, 0, 0, 0), seed=k))
    return tmp_path


@pytest.fixture
def display():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs `sudo apt-get install xvfb xdotool`")
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp"]
    command.append("-noreset")  # A reset, as its last client leaves, would refuse the next one.
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield {**os.environ, "DISPLAY": f":{server.stdout.readline().strip()}"}
        server.terminate()


def test_draw_carry_correct_and_lose_nothing_when_killed(source, display):
    def xdotool(words):
        subprocess.run(["xdotool", *words.split()], env=display, check=True, timeout=60)

    def drag(x, y, width, height):  # The window shows the frame at twice its size.
        xdotool(
            f"mousemove {2 * x} {2 * y} mousedown 1 "
            f"mousemove {2 * (x + width)} {2 * (y + height)} mouseup 1"
        )

    def saved(done):
        for _ in range(200):
            if (source / "gt.txt").exists() and done(labels := load_truth(open_source(source))):
                return labels
            time.sleep(0.1)
        pytest.fail("the labels were not saved")

    with subprocess.Popen(
        [sys.executable, "-m", "seatrack_ros", "label", source], env=display
    ) as window:
        try:
            xdotool("search --sync --onlyvisible --name frame.1.of.20")
            drag(140, 130, 44, 16)
            xdotool("key" + " Right" * 5)
            drag(153, 128, 48, 20)
            xdotool("key" + " Right" * 4)
            saved(lambda labels: labels.last_frame == 10)
        finally:
            window.kill()
    labels = saved(lambda _: True)
    assert best_overlap(labels.at(5), BOAT + (12, 0, 0, 0)) > 0.85
    assert labels.at(6).xywh.tolist() == [[153, 128, 48, 20]]
    assert best_overlap(labels.at(10), [165, 128, 48, 20]) > 0.85
    assert (labels.at(10).ids.tolist(), labels.covers(10), labels.covers(11)) == ([1], True, False)

    with subprocess.Popen(
        [sys.executable, "-m", "seatrack_ros", "label", source], env=display
    ) as window:
        try:
            xdotool("search --sync --onlyvisible --name frame.10.of.20 mousemove 50 50 key space")
            assert (
                best_overlap(
                    saved(lambda labels: labels.last_frame == 20).at(20), [195, 128, 48, 20]
                )
                > 0.8
            )
            xdotool("key q")
            assert window.wait(20) == 0
        finally:
            window.kill()


def test_deleting_a_box_takes_what_was_carried_from_it(source):
    session = Session(open_source(source), source / "gt.txt", Settings())
    session.draw(BOAT)
    for _ in range(4):
        session.forward()
    session.back()
    session.back()
    session.remove(BOAT[:2] + 10)
    labels = load_truth(open_source(source))
    assert [len(labels.at(n)) for n in range(1, 6)] == [1, 1, 0, 0, 0]


def test_another_tools_file_is_kept_as_it_was(source):
    (source / "gt.txt").write_text(theirs := "1,4,10,10,20,20,1,7,0.5\n")
    Session(open_source(source), source / "gt.txt", Settings()).draw(BOAT)
    assert (source / "gt.txt.orig").read_text() == theirs
    assert load_truth(open_source(source)).at(1).ids.tolist() == [4, 5]

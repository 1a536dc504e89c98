import itertools

from pictures import BOAT, sea8
from probe import Camera
from rcl_interfaces.msg import Parameter, ParameterValue
from rcl_interfaces.srv import SetParametersAtomically
from std_srvs.srv import Trigger


def test_a_track_is_taught_away_for_good_until_that_is_undone(probe, start, tmp_path, monkeypatch):
    monkeypatch.setenv("ROS_HOME", str(tmp_path))
    frames = (sea8(BOAT, seed=seed) for seed in itertools.count())

    def teach(service, name, **value):
        subject = Parameter(name=name, value=ParameterValue(**value))
        kind = SetParametersAtomically
        return probe.call(kind, f"/ir/teach/{service}", parameters=[subject]).result

    def shown():
        return camera.show(next(frames))

    tracker, camera = start("tracker", "ir"), Camera(probe)
    assert "no frame" in teach("not_target", "track", integer_value=1).reason
    camera.connect(next(frames))
    (identity,) = probe.until(shown).ids.tolist()
    assert "give one parameter" in teach("target", "box", double_array_value=[1.0]).reason

    (tmp_path / "seatrack").touch()  # in the way of the folder
    assert "could not be saved" in teach("not_target", "track", integer_value=identity).reason
    assert shown()
    (tmp_path / "seatrack").unlink()

    assert teach("not_target", "track", integer_value=identity % 1000).successful
    assert not shown()
    tracker.stop()
    assert (tmp_path / "seatrack" / "ir" / "lessons.npz").is_file()

    start("tracker", "ir")
    camera.connect(next(frames))
    assert not any(shown() for _ in range(50))
    assert teach("target", "point", double_array_value=[160.0, 138.0]).successful
    assert shown()
    assert probe.call(Trigger, "/ir/teach/undo").success
    assert not shown()
    assert probe.call(Trigger, "/ir/teach/undo").success
    assert shown()
    assert not probe.call(Trigger, "/ir/teach/undo").success

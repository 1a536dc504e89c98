from contextlib import closing

from recorded import mark_of, marked, time_of
from sensor_msgs.msg import Image

from seatrack_ros.nodes.base import messages
from seatrack_ros.nodes.video_recorder import VideoRecorder
from seatrack_ros.recordings.sources import open_source


def test_the_video_keeps_its_time_when_pictures_are_skipped(probe, tmp_path):
    pictures = probe.create_publisher(Image, "/pictures", 30)
    drawn = [*range(12), 15, 16]
    with closing(VideoRecorder(probe, ["/pictures"], tmp_path / "a.mp4")):
        probe.until(pictures.get_subscription_count)
        heard = probe.listen(Image, "/pictures")
        probe.pause(0.5)
        for count, index in enumerate(drawn, 1):
            picture = marked(index)[..., None].repeat(3, axis=2)
            pictures.publish(messages.image(messages.header(time_of(index), ""), picture))
            probe.until(lambda count=count: len(heard) == count)
        probe.pause(0.2)
    marks = [mark_of(image) for _, image in open_source(tmp_path / "a.mp4").images("")]
    assert marks == [*range(12), 15, 15, 15, 15, 16]

"""Videos and bags as other programs write them."""

from fractions import Fraction

import av
import cv2
import numpy as np
from mcap.writer import CompressionType, Writer
from pictures import BOAT, best_overlap, sea8

from seatrack_ros.recordings.message_types import typestore
from seatrack_ros.recordings.messages import Messages
from seatrack_ros.recordings.mot import read_mot

PERIOD_NS = 40_000_000
build = Messages(typestore().types.__getitem__, np.asarray)


def time_of(index):
    return 10**10 + index * PERIOD_NS


def boat_frames(count):
    return [sea8(BOAT, seed=seed) for seed in range(count)]


def frames_with_boat(seatrack, source, out, *options):
    seatrack("detect", source, "--out", out, *(options or ("--band", "ir")))
    return sorted(n for n, boxes in read_mot(out).items() if best_overlap(boxes, BOAT) > 0.3)


def marked(index, shape=(64, 96)):
    """A picture whose mean tells its index, even after lossy coding."""
    picture = np.full(shape, 10 + 6 * index, np.uint8)
    picture[:8, index : index + 8] += 9
    return picture


def mark_of(image):
    return round((float(np.median(image)) - 8) / 6)  # FFmpeg rounds down, to YUV and back.


def packets(frames, encoder="libx264", key_every=10, reordered=0):
    """The index of each packet's picture and its bytes, in the order of sending."""
    codec = av.CodecContext.create(encoder, "w")
    codec.height, codec.width = frames[0].shape
    codec.pix_fmt = "yuv420p"
    codec.time_base = Fraction(1, 25)
    codec.gop_size = key_every
    shared = f"keyint={key_every}:scenecut=0:bframes={reordered}:b-adapt=0:repeat-headers=1:qp=12"
    codec.options = {
        "libx264": {"x264-params": shared, "preset": "veryfast"},
        "libx265": {"x265-params": f"{shared}:open-gop=0:log-level=none", "preset": "ultrafast"},
    }.get(encoder, {"keyint_min": str(key_every), "lag-in-frames": "0"})
    coded = []
    for index, grey in enumerate(frames):
        frame = av.VideoFrame.from_ndarray(cv2.merge([grey] * 3), "bgr24").reformat(
            format="yuv420p"
        )
        frame.pts = index
        coded += codec.encode(frame)
    return [(packet.pts, bytes(packet)) for packet in coded + codec.encode(None)]


def packet_message(messages, kind, header, format_text, data):
    """`messages` is `build` for a bag, or the nodes' own builder."""
    if kind == "foxglove_msgs/CompressedVideo":
        fields = {"timestamp": header.stamp, "frame_id": header.frame_id, "format": format_text}
    elif kind == "ffmpeg_image_transport_msgs/FFMPEGPacket":
        fields = dict.fromkeys(["width", "height", "pts", "flags"], 0)
        fields |= {"header": header, "encoding": format_text, "is_bigendian": False}
    else:
        fields = {"header": header, "format": format_text}
    return messages.new(kind, data=np.frombuffer(data, np.uint8), **fields)


def image_rows(frames, topic="/camera/image_raw", first=0):
    return [
        (topic, time_of(index), build.image(build.header(time_of(index), "lens"), frame))
        for index, frame in enumerate(frames, first)
    ]


def write_mcap(path, rows, strangers=(), store=None, compression=CompressionType.NONE, **options):
    """`rows` hold a topic, a time and a message, or bytes after the topic's first message.

    `strangers` hold a topic, a type, a definition's language and text, and a serialisation.
    With a ROS 1 `store`, it is the file that `mcap convert` makes.
    """
    with path.open("wb") as file:
        writer = Writer(file, compression=compression, **{"chunk_size": 1} | options)
        writer.start("ros1" if store else "ros2")
        for topic, kind, language, text, serialisation in strangers:
            schema = writer.register_schema(kind, language, text) if kind else 0
            channel = writer.register_channel(topic, serialisation, schema)
            writer.add_message(channel, time_of(0), b"\0\1\0\0?", time_of(0))
        channels = {}
        for topic, time_ns, message in rows:
            if topic not in channels:
                channels[topic] = _register(writer, topic, message.__msgtype__, store)
            if not isinstance(message, bytes):
                serialise = store.serialize_ros1 if store else typestore().serialize_cdr
                message = bytes(serialise(message, message.__msgtype__))
            writer.add_message(channels[topic], time_ns, message, time_ns)
        writer.finish()
    return path


def _register(writer, topic, kind, store):
    text = (store or typestore()).generate_msgdef(kind, ros_version=1 if store else 2)[0].encode()
    if store:
        schema = writer.register_schema(kind.replace("/msg/", "/"), "ros1msg", text)
    else:
        schema = writer.register_schema(kind, "ros2msg", text)
    return writer.register_channel(topic, "ros1" if store else "cdr", schema)

"""What the names of camera topics and folders say."""

from seatrack_ros.settings import BAND_WORDS

DEPTH_TRANSPORT = "/compressedDepth"
TRANSPORTS = ("/compressed", "/zstd", "/ffmpeg", "/foxglove", DEPTH_TRANSPORT)  # best first


def base_topic(topic: str) -> str:
    """The camera's own topic, less any transport's suffix."""
    return next((topic.removesuffix(end) for end in TRANSPORTS if topic.endswith(end)), topic)


def transports_of(topic: str) -> list[str]:
    """Every topic that may carry the same camera, best first."""
    return [base_topic(topic) + end for end in ("", *TRANSPORTS)]


def is_rectified(topic: str) -> bool:
    """By the names that image_proc and stereo drivers give, such as image_rect_color."""
    words = base_topic(topic).replace("/", "_").split("_")
    return bool({"rect", "rectified"} & set(words))


def band_names(band: str) -> tuple[str, ...]:
    """What a band's folder or namespace may be called, likeliest first."""
    return (band, *BAND_WORDS.get(band, ())) if band else ()

"""Pascal VOC labels: an XML file a picture. A `difficult` object is an ignore region."""

from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np

from seatrack_ros.core.boxes import enclosing
from seatrack_ros.core.errors import InputError
from seatrack_ros.core.files import read_xml
from seatrack_ros.recordings.label_rows import Annotation
from seatrack_ros.recordings.labels import Labels
from seatrack_ros.recordings.named_pictures import Entry, NamedPictures
from seatrack_ros.recordings.recording import Recording, log

_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def read_voc(files: list[Path], recording: Recording | None) -> Labels:
    """A picture with no file is not labelled."""
    pictures = NamedPictures(recording, files[0])
    # The name inside a file goes stale when both are renamed, so the file's own name comes first.
    found, absent = pictures.find([Entry(file, file.name) for file in files])
    inner = [(entry, read_xml(entry.file)) for entry in absent]
    renamed, orphans = pictures.find(
        [
            replace(entry, name=(root.findtext("filename") or "").strip())
            for entry, root in inner
            if root.tag == "annotation"
        ]
    )
    entries = pictures.ours(renamed | found, files[0].parent)
    if orphans and len(entries) < len(pictures.files):
        log.warning("%d label file(s) match no picture, such as %s", len(orphans), orphans[0].file)
    roots = {entry.file: root for entry, root in inner}
    for entry in entries.values():
        _fill(entry, roots[entry.file] if entry.file in roots else read_xml(entry.file))
    return pictures.labels(entries)


def _fill(entry: Entry, root: Element) -> None:
    if root.tag != "annotation":
        raise InputError(f"{entry.file} is not Pascal VOC: it starts with <{root.tag}>")
    where = str(entry.file)
    try:
        width, height = (root.findtext(f"size/{side}") or "0" for side in ("width", "height"))
        entry.size = int(float(width)), int(float(height))
        for index, thing in enumerate(root.iter("object"), 1):
            where = f"{entry.file}, object {index}"
            texts = [thing.findtext(f"bndbox/{corner}") for corner in _CORNERS]
            if not all(texts):
                raise ValueError(f"it needs a bndbox with {', '.join(_CORNERS)}")
            box = enclosing(np.array(texts, float).reshape(2, 2))
            difficult = (thing.findtext("difficult") or "").strip().lower() in ("1", "true")
            name = thing.findtext("name") or ""
            entry.annotations.append(Annotation(where, box, name, ignored=difficult))
    except (ValueError, OverflowError) as error:
        raise InputError(f"{where}: {error}") from error

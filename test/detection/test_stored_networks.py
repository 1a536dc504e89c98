import shutil

import numpy as np
import pytest
from pictures import BOAT, sea8

from seatrack_ros.detection.guided import OVERVIEW_FILE, SCOUT_FILE
from seatrack_ros.detection.runtime import CPU
from seatrack_ros.detection.scout import Scout
from seatrack_ros.detection.scout_input import HEAT
from seatrack_ros.detection.stored_networks import COPY_KEY, integer_copy, quickest
from seatrack_ros.settings import SHIPPED_MODELS


@pytest.mark.parametrize("name", [SCOUT_FILE, OVERVIEW_FILE])
def test_the_8_bit_copy_runs_only_on_a_cpu_and_only_for_its_own_network(name, tmp_path):
    file = shutil.copytree(SHIPPED_MODELS, tmp_path / "model") / name
    assert quickest(file, CPU) == integer_copy(file)
    assert quickest(file, "CUDAExecutionProvider") == file
    file.write_bytes(file.read_bytes() + b"\0")
    assert quickest(file, CPU) == file


def test_the_scouts_8_bit_copy_agrees_with_it_on_this_processor():
    file, picture = SHIPPED_MODELS / SCOUT_FILE, sea8(BOAT, [60, 110, 6, 3])
    exact, quick = (Scout(path).run(picture, None) for path in (file, integer_copy(file)))
    on_targets = exact[HEAT] > 0
    assert on_targets.any()
    assert np.abs(exact - quick)[:5, on_targets].mean() < 0.15


def test_a_copy_from_before_they_named_their_source_still_runs(tmp_path):
    file = shutil.copytree(SHIPPED_MODELS, tmp_path / "model") / OVERVIEW_FILE
    copy = integer_copy(file)
    copy.write_bytes(copy.read_bytes().replace(COPY_KEY.encode(), b"x" * len(COPY_KEY)))
    file.unlink()
    assert quickest(file, CPU) == copy

import importlib.util

import pytest


class _NoLaunch(pytest.Module):
    def collect(self):
        pytest.skip("launch_ros is absent; these run under `colcon test`", allow_module_level=True)


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path, parent):
    if not importlib.util.find_spec("launch_ros"):
        return _NoLaunch.from_parent(parent, path=module_path)
    return None

"""A band node on one host and fusion on another: two network namespaces joined by one link."""

import os
import shutil
import subprocess
import time

import pytest

from tools.local_ros import NodeProcess

PROFILE = """<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
<transport_descriptors><transport_descriptor><transport_id>udp</transport_id><type>UDPv4</type>
</transport_descriptor></transport_descriptors>
<participant profile_name="no_shared_memory" is_default_profile="true"><rtps>
<userTransports><transport_id>udp</transport_id></userTransports>
<useBuiltinTransports>false</useBuiltinTransports></rtps></participant></profiles>"""


def ip(words):
    subprocess.run(["ip", *words.split()], check=True)


@pytest.fixture
def hosts():
    mast, bridge = names = [f"seatrack-{place}-{os.getpid()}" for place in ("mast", "bridge")]
    if not shutil.which("ip") or subprocess.run(["ip", "netns", "add", mast]).returncode:
        pytest.skip("making network namespaces needs root and iproute2")
    try:
        ip(f"netns add {bridge}")
        ip(f"-n {mast} link add wire type veth peer name wire netns {bridge}")
        for number, name in enumerate(names, 1):
            ip(f"-n {name} address add 192.0.2.{number}/24 dev wire")
            ip(f"-n {name} link set wire up")
            ip(f"-n {name} link set lo up")
        # DDS lists the interfaces once, and a new link takes up to a second to count as running.
        for name in names:
            while b"state UP" not in subprocess.check_output(
                ["ip", "-n", name, "link", "show", "wire"]
            ):
                time.sleep(0.1)
        yield names
    finally:
        for name in names:
            subprocess.run(["ip", "netns", "delete", name])


def test_fusion_reports_a_cut_link_and_recovers(hosts, bag, tmp_path, monkeypatch):
    (tmp_path / "profile.xml").write_text(PROFILE)
    monkeypatch.setenv("FASTRTPS_DEFAULT_PROFILES_FILE", str(tmp_path / "profile.xml"))
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "SUBNET")  # The subnet is only these two.
    monkeypatch.delenv("ROS_LOCALHOST_ONLY", raising=False)
    mast, bridge = (("ip", "netns", "exec", name) for name in hosts)
    nodes = [
        NodeProcess("tracker", "ir", {}, prefix=mast),
        NodeProcess("player", "", {"source": bag, "bands": "ir", "loop": True}, prefix=mast),
        NodeProcess("fusion", "", {"rig": bag / "rig.yaml"}, prefix=bridge),
    ]

    def last_says(text):
        deadline = time.monotonic() + 90
        while not nodes[-1].log.endswith(f"[fusion]: {text}\n"):
            assert time.monotonic() < deadline, [node.log for node in nodes]
            time.sleep(0.2)

    try:
        last_says("no detections from vis")
        ip(f"-n {hosts[0]} link set wire down")
        last_says("no detections from ir; no detections from vis")
        ip(f"-n {hosts[0]} link set wire up")
        last_says("no detections from vis")
    finally:
        codes = [node.stop() for node in nodes]
    assert codes == [0, 0, 0]

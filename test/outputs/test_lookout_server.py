"""The page's guards and limits, over real sockets on this host."""

import asyncio
import json
import socket
from concurrent.futures import Future
from contextlib import AsyncExitStack, ExitStack, closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import aiohttp
import pytest

from seatrack_ros.core.errors import InputError
from seatrack_ros.outputs.lookout.entries import Entry
from seatrack_ros.outputs.lookout.live import MOST_VIEWERS, STATE, packed, unpacked
from seatrack_ros.outputs.lookout.record_file import RecordFile
from seatrack_ros.outputs.lookout.server import Server
from seatrack_ros.settings import LookoutSettings, RecordSettings

TOKEN = "a token & søme more"
PRIVATE = ("/", "/live", "/history", "/history/1.jpg", "/record.csv", "/record.geojson")


@pytest.fixture
def serve(tmp_path):
    complaints = []
    (tmp_path / "token").write_text(TOKEN + "\r\n", encoding="utf-8-sig")
    with ExitStack() as servers:

        def start(**given):
            settings = LookoutSettings(**{"port": 0} | given, record=RecordSettings(str(tmp_path)))
            server = Server(settings, lambda _: Future(), complaints.append)
            return servers.enter_context(closing(server))

        yield start
    assert not complaints


def get(server, path="/", body=None, **headers):
    with closing(HTTPConnection(urlsplit(server.url).netloc, timeout=60)) as connection:
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        connection.request("POST" if body else "GET", path, body, named)
        response = connection.getresponse()
        response.body = response.read()
        return response


def test_it_will_not_start_open_to_others(serve, tmp_path):
    (tmp_path / "short").write_text("1234")
    for given, cause in [
        ({"address": "0.0.0.0"}, "needs a token"),
        ({"address": "::"}, "needs a token"),
        ({"hosts": "boat.example"}, "needs a token"),
        ({"address": ""}, "must be an IP address"),
        ({"token_file": str(tmp_path / "short")}, "16 to 256 letters"),
        ({"token_file": TOKEN}, "can be read"),
        ({"port": urlsplit(serve().url).port}, "already in use"),
    ]:
        with pytest.raises(InputError, match=cause) as refusal:
            serve(**given)
        assert TOKEN not in str(refusal.value)


def test_another_sites_page_gets_nothing(serve):
    server = serve()
    assert "frame-ancestors 'none'" in get(server).getheader("Content-Security-Policy")
    assert get(server, Host="localhost:9000", Origin="http://localhost:9000").status == 200
    assert get(server, Sec_Fetch_Site="cross-site").status == 200  # a link to it
    assert get(server, "/record.csv", Sec_Fetch_Site="cross-site").status == 403
    for path in PRIVATE:
        for host in ("site.example", "localhost.site.example", "site.example@127.0.0.1", ""):
            assert get(server, path, Host=host).status == 403
        for origin in ("http://site.example", "http://127.0.0.1:1", "null"):
            assert get(server, path, Origin=origin).status == 403


def test_the_token_is_needed_and_never_logged(serve, tmp_path, caplog, capfd):
    caplog.set_level("DEBUG")
    server = serve(token_file=str(tmp_path / "token"), hosts="boat.example")
    for path in PRIVATE:
        assert get(server, path, Cookie="seatrack_lookout=").status == 401
        assert get(server, path, Authorization=b"Bearer \xff").status == 401
    assert b"not the token" in get(server, "/login", "token=wrong").body
    assert get(server, "/login", "token=" + "x" * 5000).status == 413
    cookie = get(server, "/login", urlencode({"token": TOKEN})).getheader("Set-Cookie")
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and "token" not in cookie
    cookie = cookie.partition(";")[0]
    assert get(server, Cookie=cookie, Host="boat.example").status == 200
    assert get(server, Cookie=cookie, Host="site.example").status == 403
    assert get(server, Cookie=cookie, Origin="http://site.example").status == 403
    assert get(server, Authorization=f"Bearer {TOKEN}".encode()).status == 200
    with socket.create_connection(("127.0.0.1", urlsplit(server.url).port), 60) as raw:
        raw.sendall(f"GET /?{TOKEN} HTTP/1.1\r\n{TOKEN}\r\n\r\n".encode())
        assert b" 400 " in raw.recv(99)
    assert "a token" not in caplog.text + "".join(capfd.readouterr())


def test_viewers_are_bounded_and_get_only_the_newest_of_what_they_ask_for(serve):
    server = serve()
    server.set_cameras(["ir"])

    async def watch():
        async with aiohttp.ClientSession() as session, AsyncExitStack() as stack:

            async def join():
                return await stack.enter_async_context(session.ws_connect(f"{server.url}live"))

            slow, quick, rude, *_ = [await join() for _ in range(MOST_VIEWERS)]
            assert "others are watching" in (await (await join()).receive(60)).extra
            for _ in range(150):  # Idle connections push out neither a viewer nor a newcomer.
                idle = socket.create_connection(("127.0.0.1", urlsplit(server.url).port), 60)
                stack.enter_context(idle)
            assert get(server).status == 200
            assert not server.live.is_wanted("picture/ir")
            for count in range(30):
                server.publish("picture/ir", packed({"count": count}, bytes(100_000)))
                await quick.send_json({"want": "picture/ir"})
                assert unpacked(await quick.receive_bytes(timeout=60))[0] == {"count": count}
            assert server.live.is_wanted("picture/ir")
            await slow.send_json({"want": "picture/ir"})
            assert unpacked(await slow.receive_bytes(timeout=60))[0] == {"count": 29}
            with suppress(ConnectionError):
                await rude.send_json({"want": STATE, "padding": "x" * 100_000})
            server.publish(STATE, "old")
            assert (await rude.receive(60)).type is not aiohttp.WSMsgType.TEXT
            await (late := await join()).send_json({"want": STATE})
            await asyncio.sleep(0.1)  # Time enough for the old one to come, if it would.
            server.publish(STATE, "new")
            assert await late.receive_str(timeout=60) == "new"

    asyncio.run(watch())


def test_a_long_record_is_paged_and_exported_whole(serve, tmp_path):
    server = serve()
    assert get(server, "/record.csv").status == 503
    with closing(RecordFile.to_write(tmp_path)) as file:
        kinds = ["alarm"] + ["contact"] * 1100
        file.save([(Entry(kind, str(n)), None) for n, kind in enumerate(kinds)], 10**7)
    features = json.loads(get(server, "/record.geojson").body)["features"]
    assert [feature["id"] for feature in features] == list(range(1, 1102))
    assert len(get(server, "/record.csv").body.splitlines()) == 1102
    for path, numbers, has_more in [
        ("/history", range(1101, 1051, -1), True),
        ("/history/before/3", [2, 1], False),
        ("/history?alarms", [1], False),
    ]:
        page = json.loads(get(server, path).body)
        assert [entry["entry"] for entry in page["entries"]] == list(numbers)
        assert page["has_more"] == has_more
    assert get(server, "/history/1.jpg").status == 404

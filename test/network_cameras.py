"""Network cameras on 127.0.0.1 that want a login: RTSP with H.264, and HTTP."""

import base64
import hashlib
import itertools
import re
import socketserver
import struct
import threading
from contextlib import suppress
from urllib.parse import quote

import cv2
from recorded import packets

USER = "skipper"
PASSWORD = "hu#sh@word+1"  # as people choose them, with characters that mean something in a URL
PERIOD_S = 0.04
_SDP = (
    "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=mast\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\n"
    "m=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=fmtp:96 packetization-mode=1\r\n"
    "a=control:video\r\n"
)
_FRAGMENT_BYTES = 1400


def leaks(text):
    return any(part in text for part in ("hu#sh", "word+1", *quote(PASSWORD).split("%40")))


class Camera(socketserver.ThreadingTCPServer):
    """Loops its frames. `hang_up` ends each connection, and while `is_off` it takes no new one."""

    daemon_threads = True

    def __init__(self, protocol, frames=(), file=b""):
        super().__init__(("127.0.0.1", 0), {"rtsp": _Rtsp, "http": _Http}[protocol])
        self.frames = frames
        self.file = file
        self.is_off = False
        self.is_stalled = False  # It stays connected, and sends nothing.
        self.period_s = PERIOD_S
        self.sent = 0
        self.name = f"{protocol}://127.0.0.1:{self.server_address[1]}"
        self.address = self.name.replace("//", f"//{USER}:{PASSWORD}@") + "/video?size=1"
        self._hung_up = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def verify_request(self, *_):
        return not self.is_off

    def hang_up(self):
        ended, self._hung_up = self._hung_up, threading.Event()
        ended.set()

    def paced(self, items):
        hung_up = self._hung_up
        for item in itertools.cycle(items):
            while self.is_stalled and not hung_up.wait(PERIOD_S):
                pass
            if hung_up.wait(self.period_s):
                return
            self.sent += 1
            yield item

    def __exit__(self, *_):
        self.hang_up()
        self.shutdown()
        self.server_close()


class _Handler(socketserver.StreamRequestHandler):
    def handle(self):
        with suppress(ConnectionError):
            while lines := list(iter(lambda: self.rfile.readline().decode().strip(), "")):
                headers = dict(line.split(": ", 1) for line in lines[1:])
                if self.answer(lines[0].split()[0], headers):
                    return

    def reply(self, status, *headers, body=b""):
        self.wfile.write("\r\n".join([status, *headers, "", ""]).encode() + body)


class _Http(_Handler):
    def answer(self, _, headers):
        login = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        if headers.get("Authorization") != f"Basic {login}":
            self.reply("HTTP/1.0 401 Unauthorized", 'WWW-Authenticate: Basic realm="mast"')
        elif file := self.server.file:
            self.reply("HTTP/1.0 200 OK", f"Content-Length: {len(file)}", body=file)
        else:
            self.reply("HTTP/1.0 200 OK", "Content-Type: multipart/x-mixed-replace; boundary=next")
            for frame in self.server.paced(self.server.frames):
                jpeg = cv2.imencode(".jpg", frame)[1].tobytes()
                about = "Content-Type: image/jpeg", f"Content-Length: {len(jpeg)}"
                self.reply("--next", *about, body=jpeg + b"\r\n")
        return True


class _Rtsp(_Handler):
    def answer(self, method, headers):
        order = f"CSeq: {headers['CSeq']}"
        if not self._knows(method, headers.get("Authorization", "")):
            challenge = 'WWW-Authenticate: Digest realm="mast", nonce="7"'
            self.reply("RTSP/1.0 401 Unauthorized", order, challenge)
        elif method == "DESCRIBE":
            self.reply("RTSP/1.0 200 OK", order, f"Content-Length: {len(_SDP)}", body=_SDP.encode())
        else:
            transport = "Transport: RTP/AVP/TCP;unicast;interleaved=0-1"
            self.reply("RTSP/1.0 200 OK", order, "Session: 1", *[transport] * (method == "SETUP"))
            if method == "PLAY":
                self._play()
                return True
        return False

    def _knows(self, method, authorization):
        def md5(*parts):
            return hashlib.md5(":".join(parts).encode()).hexdigest()

        given = dict(re.findall(r'(\w+)="([^"]*)"', authorization))
        right = md5(md5(USER, "mast", PASSWORD), "7", md5(method, given.get("uri", "")))
        return given.get("response") == right

    def _play(self):
        coded = [data for _, data in packets(self.server.frames)]
        numbers = itertools.count()
        # A viewer joins between key frames.
        for index, data in enumerate(self.server.paced(coded[7:] + coded[:7])):
            units = re.split(b"\0?\0\0\1", data)[1:]
            parts = [part for unit in units for part in _fragments(unit)]
            for count, part in enumerate(parts, 1):
                kind = 96 | 128 * (count == len(parts))
                ticks = round(index * PERIOD_S * 90_000)
                rtp = struct.pack(">BBHII", 128, kind, next(numbers) % 2**16, ticks, 1) + part
                self.wfile.write(struct.pack(">cBH", b"$", 0, len(rtp)) + rtp)


def _fragments(unit):
    """RFC 6184: the unit itself, or FU-A pieces of it."""
    if len(unit) <= _FRAGMENT_BYTES:
        return [unit]
    starts = range(1, len(unit), _FRAGMENT_BYTES)
    return [
        bytes([unit[0] & 0xE0 | 28, unit[0] & 31 | 128 * (at == 1) | 64 * (at == starts[-1])])
        + unit[at : at + _FRAGMENT_BYTES]
        for at in starts
    ]

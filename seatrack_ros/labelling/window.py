"""The labelling window."""

import tkinter
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from seatrack_ros.core.boxes import Array, enclosing, padded
from seatrack_ros.core.errors import InputError
from seatrack_ros.labelling.session import Session
from seatrack_ros.outputs.overlay import canvas, draw_boxes

HELP = (
    "drag: draw or correct   shift-drag: new target   right-click: delete   "
    "space: play   arrows: step   wheel: zoom   q: quit"
)
_SCREEN_SHARE = 0.85  # leaves room for the title and the help
_LARGEST_FIT = 2  # A small frame opens at no more than this scale.
_LARGEST_SCALE = 16  # screen pixels to a frame's pixel; enough to box a speck
_ZOOM_STEP = 1.5
_PLAY_PERIOD_MS = 25
_SAVE_PERIOD_MS = 1000  # the most work that a crash can cost
_SHIFT = 1  # Tk's bit for that key
_IGNORED_COLOUR = (160, 160, 160)


class Window:
    def __init__(self, session: Session) -> None:
        try:
            self._root = root = tkinter.Tk()
        except tkinter.TclError as error:
            raise InputError(f"cannot open a window: {error}") from error
        self._session = session
        self._playing = False
        self._failure: BaseException | None = None
        room = np.array([root.winfo_screenwidth(), root.winfo_screenheight()]) * _SCREEN_SHARE
        frame = np.array(session.grey.shape[::-1])
        self._fit = self._scale = float(min(*room / frame, _LARGEST_FIT))
        self._size = np.maximum(frame * self._fit, 1).round().astype(int).tolist()
        self._corner = np.zeros(2)  # of the view, in the frame
        self._anchor = np.zeros(2)  # of a drag, in the window
        self._canvas = tkinter.Canvas(
            root,
            width=self._size[0],
            height=self._size[1],
            highlightthickness=0,
            cursor="crosshair",
        )
        self._canvas.pack(anchor="nw")
        tkinter.Label(root, text=HELP).pack()
        for sequence, handler in {
            "<ButtonPress-1>": self._press,
            "<B1-Motion>": self._drag,
            "<ButtonRelease-1>": self._release,
            "<ButtonPress-3>": lambda event: self._act(session.remove, self._in_frame(event)),
            "<Button-4>": lambda event: self._zoom(event, _ZOOM_STEP),
            "<Button-5>": lambda event: self._zoom(event, 1 / _ZOOM_STEP),
            "<MouseWheel>": lambda event: self._zoom(event, _ZOOM_STEP ** np.sign(event.delta)),
        }.items():
            self._canvas.bind(sequence, handler)
        root.bind("<Right>", lambda _: self._act(session.forward))
        root.bind("<Left>", lambda _: self._act(session.back))
        root.bind("<space>", lambda _: setattr(self, "_playing", not self._playing))
        root.bind("q", lambda _: root.quit())
        root.protocol("WM_DELETE_WINDOW", root.quit)
        root.report_callback_exception = self._fail

    def run(self) -> None:
        self._redraw()
        self._tick()
        self._autosave()
        try:
            self._root.mainloop()
        finally:
            self._session.save()
            self._root.destroy()
        if self._failure:
            raise self._failure

    def _fail(self, _: Any, error: BaseException, __: Any) -> None:
        """Tk would carry on, and the user would label for nothing if saving had failed."""
        self._failure = error
        self._root.quit()

    def _tick(self) -> None:
        if self._playing:
            self._playing = self._session.forward()
            self._redraw()
        self._root.after(_PLAY_PERIOD_MS, self._tick)

    def _autosave(self) -> None:
        self._session.save()
        self._root.after(_SAVE_PERIOD_MS, self._autosave)

    def _act(self, action: Any, *arguments: Any) -> None:
        self._playing = False
        action(*arguments)
        self._redraw()

    def _in_frame(self, event: Any) -> Array:
        return self._corner + np.array([event.x, event.y]) / self._scale

    def _press(self, event: Any) -> None:
        self._playing = False
        self._anchor = np.array([event.x, event.y])

    def _drag(self, event: Any) -> None:
        self._canvas.delete("outline")
        x, y = self._anchor.tolist()
        self._canvas.create_rectangle(x, y, event.x, event.y, outline="yellow", tags="outline")

    def _release(self, event: Any) -> None:
        corners = np.array([self._corner + self._anchor / self._scale, self._in_frame(event)])
        self._act(self._session.draw, enclosing(corners), bool(event.state & _SHIFT))

    def _zoom(self, event: Any, factor: float) -> None:
        under = self._in_frame(event)
        self._scale = float(np.clip(self._scale * factor, self._fit, _LARGEST_SCALE))
        slack = np.array(self._session.grey.shape[::-1]) - np.array(self._size) / self._scale
        self._corner = np.clip(
            under - np.array([event.x, event.y]) / self._scale, 0, np.maximum(slack, 0)
        )
        self._redraw()

    def _redraw(self) -> None:
        session = self._session
        scale = self._scale
        image = canvas(session.image, session.grey)
        shift = (0.5 - self._corner) * scale - 0.5
        picture = cv2.warpAffine(image, np.column_stack([np.eye(2) * scale, shift]), self._size)
        xywh = (session.boxes.xywh - (*self._corner, 0, 0)) * scale
        shown = replace(session.boxes, xywh=padded(xywh, -1))
        draw_boxes(picture, shown[shown.scores == 0], _IGNORED_COLOUR)
        draw_boxes(picture, shown[shown.scores != 0])
        self._photo = tkinter.PhotoImage(data=cv2.imencode(".ppm", picture)[1].tobytes())
        self._canvas.delete("all")
        self._canvas.create_image(0, 0, image=self._photo, anchor="nw")
        self._root.title(f"seatrack label: frame {session.number} of {session.count}")

"""The `evaluator` node: scores what it hears as it comes, and reports at the end."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from std_msgs.msg import UInt64

from seatrack_ros.nodes.base import LATCHED, WALL_CLOCK, BaseNode, run_node, status
from seatrack_ros.nodes.film import Film
from seatrack_ros.nodes.judges import BandJudge, ContactJudge, Figures
from seatrack_ros.settings import EvaluatorSettings

_LINGER_S = 3.0  # for answers still on their way when the player ends


class Evaluator(BaseNode[EvaluatorSettings]):
    def __init__(self) -> None:
        super().__init__("evaluator", lambda _: EvaluatorSettings())
        settings = self.settings
        self._judge = (ContactJudge if settings.rig else BandJudge)(self, settings)
        self._folder = Path(settings.out).expanduser()
        self._folder.mkdir(parents=True, exist_ok=True)  # Fail now, not after the replay.
        self._film = (
            Film(self, self._judge.pictures, self._folder / "annotated.mp4")
            if settings.video
            else None
        )
        self._played: dict[str, int] = {}
        self._ended_at = 0.0
        self._metrics = self.create_publisher(DiagnosticArray, "metrics", 10)
        self.create_timer(
            1.0, lambda: self._publish("running", self._judge.running()), clock=WALL_CLOCK
        )

    def run(self) -> None:
        inputs = [self.resolve_topic_name(topic) for topic in self._judge.inputs]
        self.spin_until(lambda: all(map(self.count_publishers, inputs)) or self._finished())
        # The player waits for this subscription, so no first answer is sent before it can be heard.
        for prefix in self._judge.prefixes:
            self.create_subscription(
                UInt64, f"{prefix}frames_played", partial(self._on_end, prefix), LATCHED
            )
        self.spin_until(self._finished)
        if self._film:
            self._film.close()
        self._publish("final", self._judge.report(self._folder))
        self.get_logger().info(f"report: {self._folder / 'report.html'}")

    def _finished(self) -> bool:
        heard_at = self._judge.heard_at
        quiet_s = time.monotonic() - max(heard_at or 0, self._ended_at)
        if len(self._played) == len(self._judge.prefixes):
            return quiet_s > (
                0.5 if self._judge.answered >= sum(self._played.values()) else _LINGER_S
            )
        return heard_at is not None and 0 < self.settings.idle_s < quiet_s

    def _on_end(self, prefix: str, message: Any) -> None:
        self._played[prefix], self._ended_at = message.data, time.monotonic()

    def _publish(self, state: str, figures: Figures) -> None:
        report = DiagnosticArray(status=[status(self.get_fully_qualified_name(), state, figures)])
        report.header.stamp = self.get_clock().now().to_msg()
        self._metrics.publish(report)


def main() -> int:
    return run_node(Evaluator)


if __name__ == "__main__":
    raise SystemExit(main())

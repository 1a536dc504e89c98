"""The `evaluator` node: scores what it hears as it comes, and reports at the end."""

import time
from functools import partial
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from std_msgs.msg import UInt64

from seatrack_ros.evaluation.report import report_files
from seatrack_ros.nodes.base import LATCHED, WALL_CLOCK, BaseNode, run_node, status
from seatrack_ros.nodes.scorers import ContactScorer, Figures, TrackScorer
from seatrack_ros.nodes.video_recorder import VideoRecorder
from seatrack_ros.outputs.overwriting import refuse_overwriting
from seatrack_ros.settings import EvaluatorSettings

_LINGER_S = 3.0  # for answers still on their way when the player ends
_SETTLE_S = 0.5  # for truth and pictures, once every answer is in
_METRICS_PERIOD_S = 1.0  # as REP 107 asks of diagnostics


class Evaluator(BaseNode[EvaluatorSettings]):
    def __init__(self) -> None:
        super().__init__("evaluator", lambda _: EvaluatorSettings())
        settings = self.settings
        self._scorer = (ContactScorer if settings.rig else TrackScorer)(self, settings)
        self._folder = Path(settings.out).expanduser()
        video = self._folder / "annotated.mp4" if settings.video else None
        # Fail now, not after the replay.
        refuse_overwriting([*report_files(self._folder), video], self._scorer.files)
        self._folder.mkdir(parents=True, exist_ok=True)
        self._recorder = video and VideoRecorder(self, self._scorer.pictures, video)
        self._played: dict[str, int] = {}
        self._ended_at = 0.0
        self._metrics = self.create_publisher(DiagnosticArray, "metrics", 10)
        self.create_timer(
            _METRICS_PERIOD_S,
            lambda: self._publish("running", self._scorer.running()),
            clock=WALL_CLOCK,
        )

    def run(self) -> None:
        inputs = [self.resolve_topic_name(topic) for topic in self._scorer.inputs]
        self.spin_until(lambda: all(map(self.count_publishers, inputs)) or self._finished())
        # The player waits for this subscription, so no first answer is sent before it can be heard.
        for prefix in self._scorer.prefixes:
            self.create_subscription(
                UInt64, f"{prefix}frames_played", partial(self._on_end, prefix), LATCHED
            )
        self.spin_until(self._finished)
        try:
            if self._recorder:
                self._recorder.close()
        finally:  # A video that fails must not cost the scores.
            self._publish("final", self._scorer.report(self._folder, self._played))
        self.get_logger().info(f"report: {self._folder / 'report.html'}")

    def _finished(self) -> bool:
        heard_at = self._scorer.heard_at
        quiet_s = time.monotonic() - max(heard_at or 0, self._ended_at)
        if len(self._played) == len(self._scorer.prefixes):
            complete = self._scorer.answered >= sum(self._played.values())
            return quiet_s > (_SETTLE_S if complete else _LINGER_S)
        return heard_at is not None and 0 < self.settings.idle_s < quiet_s

    def _on_end(self, prefix: str, message: Any) -> None:
        self._played[prefix] = message.data
        self._ended_at = time.monotonic()

    def _publish(self, state: str, figures: Figures) -> None:
        report = DiagnosticArray(status=[status(self.get_fully_qualified_name(), state, figures)])
        report.header.stamp = self.get_clock().now().to_msg()
        self._metrics.publish(report)


def main() -> int:
    return run_node(Evaluator)


if __name__ == "__main__":
    raise SystemExit(main())

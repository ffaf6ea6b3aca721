"""Runs several nodes in one process, each in a thread. They share libraries, models and decoded pictures."""

import gc
import threading
from concurrent.futures import ThreadPoolExecutor

from rclpy.node import Node

from fieldbot_machine.ros.cameras import Cameras
from fieldbot_machine.ros.executor import executor_for
from fieldbot_machine.ros.host import OVERLAY_SEGMENT_MIB, Shared, StageNode, spin, yield_to_steering
from fieldbot_machine.ros.node import ros_process


def main(name: str) -> None:
    """The node `name` receives the pictures. When one node ends, all do."""
    with ros_process(OVERLAY_SEGMENT_MIB) as signals:
        receiver = Node(name, start_parameter_services=False, enable_rosout=False)
        stages = receiver.declare_parameter("stages", [""]).value
        shared = Shared(Cameras(receiver, spinner := executor_for(receiver)))
        starting = threading.Lock()

        def run(stage: str) -> None:
            with starting:  # Libraries that set themselves up on first use do not expect a second thread.
                if signals:
                    return
                node = StageNode(stage, shared)
                gc.freeze()
            yield_to_steering(stage)
            spin(node, signals)

        with ThreadPoolExecutor(len(stages)) as threads:
            runs = [threads.submit(run, stage) for stage in stages]
            try:
                while not signals and not any(each.done() for each in runs):
                    spinner.spin_once(timeout_sec=0.05)
            finally:
                signals.append(0)
        spinner.shutdown()
        receiver.destroy_node()
        for each in runs:
            each.result()

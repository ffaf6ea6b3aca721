"""The executor that runs a node's callbacks, one at a time."""

from typing import Any

try:  # It takes a fraction of the processor time. Humble and early releases of Jazzy lack it.
    from rclpy.experimental.events_executor import EventsExecutor as Executor
except ImportError:
    from rclpy.executors import SingleThreadedExecutor as Executor


def executor_for(node: Any) -> Any:
    executor = Executor()
    executor.add_node(node)
    return executor

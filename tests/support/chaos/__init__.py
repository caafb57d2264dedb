"""Sends a log while faults strike, and checks that nothing was lost, learned twice or brought back."""

from tests.support.chaos.embedded import EMBEDDED_FAULTS, embedded
from tests.support.chaos.kafka import KAFKA_FAULTS, on_kafka
from tests.support.chaos.run import spread

__all__ = ["EMBEDDED_FAULTS", "KAFKA_FAULTS", "embedded", "on_kafka", "spread"]

"""The journal, the checkpoints, the inputs and the outputs as Kafka topics."""

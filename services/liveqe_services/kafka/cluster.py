"""How to reach a Kafka cluster, and what liveqe's topics are called there."""

import ssl
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from liveqe.errors import InvalidInput


@dataclass(frozen=True)
class Cluster:
    """`hosts` is `HOST:PORT`, or several with commas. A CA or a certificate turns TLS on, and a user SASL."""

    hosts: str
    prefix: str = "liveqe"
    tls: bool = False
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None
    sasl_mechanism: str = "SCRAM-SHA-512"
    sasl_user: str | None = None
    sasl_password: str | None = field(default=None, repr=False)

    def topic(self, name: str) -> str:
        return f"{self.prefix}.{name}"

    def client_options(self) -> dict[str, Any]:
        """The keyword arguments that aiokafka and kafka-python share."""
        options: dict[str, Any] = {"bootstrap_servers": [host.strip() for host in self.hosts.split(",")]}
        secure = self.tls or self.ca_file or self.cert_file
        options["security_protocol"] = ("SASL_" if self.sasl_user else "") + (
            "SSL" if secure else "PLAINTEXT"
        )
        if secure:
            try:
                options["ssl_context"] = context = ssl.create_default_context(cafile=self.ca_file)
                if self.cert_file:
                    context.load_cert_chain(self.cert_file, self.key_file)
            except OSError as error:
                raise InvalidInput(f"the CA, certificate or key for Kafka cannot be read: {error}") from error
        if self.sasl_user:
            if self.sasl_password is None:
                raise InvalidInput("a SASL user needs a password")
            options |= {
                "sasl_mechanism": self.sasl_mechanism,
                "sasl_plain_username": self.sasl_user,
                "sasl_plain_password": self.sasl_password,
            }
        return options

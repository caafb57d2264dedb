# LIVEQE_TOKEN=... GRAFANA_PASSWORD=... docker compose -f deploy/compose.yml up
name: liveqe

x-worker: &worker
  image: liveqe:0.4.0
  pull_policy: never
  restart: unless-stopped
  depends_on: {kafka: {condition: service_healthy}}
  networks: {default: {aliases: [workers]}} # Prometheus finds them all under this name
  read_only: true
  stop_grace_period: 1m
  volumes: [/tmp]
  environment:
    LIVEQE_KAFKA: kafka:9094
    LIVEQE_TOKEN: ${LIVEQE_TOKEN:?set LIVEQE_TOKEN to 16 random characters or more}

services:
  kafka:
    image: apache/kafka:4.4.0
    restart: unless-stopped
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_LISTENERS: OUTSIDE://:9092,CONTROLLER://localhost:9093,INSIDE://:9094
      KAFKA_ADVERTISED_LISTENERS: OUTSIDE://127.0.0.1:9092,INSIDE://kafka:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT,INSIDE:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, "kafka:9094", --list]
      interval: 15s
      start_period: 1m

  # A port on the host belongs to one container, so these two are services of their own.
  worker-1:
    <<: *worker
    build: {context: .., dockerfile: deploy/Dockerfile}
    pull_policy: build
    ports: ["127.0.0.1:8080:8080"]
  worker-2:
    <<: *worker
    ports: ["127.0.0.1:8081:8080"]
  # More, with `up --scale worker=N`. They need no port, since any worker answers for any shard.
  worker:
    <<: *worker
    deploy: {replicas: 0}

  prometheus:
    image: prom/prometheus:v3.16.0
    restart: unless-stopped
    ports: ["127.0.0.1:9090:9090"]
    secrets: [liveqe_token]
    volumes: ["./prometheus:/etc/prometheus:ro", "prometheus:/prometheus"]

  grafana:
    image: grafana/grafana:13.3.2
    restart: unless-stopped
    ports: ["127.0.0.1:3000:3000"]
    volumes: ["./grafana/provisioning:/etc/grafana/provisioning:ro", "grafana:/var/lib/grafana"]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?set GRAFANA_PASSWORD}
      GF_ANALYTICS_REPORTING_ENABLED: "false"

secrets:
  liveqe_token: {environment: LIVEQE_TOKEN}
volumes: {kafka: {}, prometheus: {}, grafana: {}}

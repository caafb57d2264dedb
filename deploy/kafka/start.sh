#!/usr/bin/env bash
# Runs one Apache Kafka broker in KRaft mode, on loopback, in the foreground.
#   start.sh FOLDER PORT CONTROLLER_PORT [PROPERTY=VALUE...]
#   start.sh --fetch      only downloads the jars
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
jars=$here/../../.kafka/jars

if [ ! -e "$jars/complete" ]; then
  command -v mvn >/dev/null || { echo "Kafka needs Java 25 and Maven 3.10" >&2; exit 1; }
  mvn --quiet --batch-mode --file "$here/pom.xml" enforcer:enforce dependency:copy-dependencies -DoutputDirectory="$jars" >&2
  touch "$jars/complete"
fi
[ "$1" != --fetch ] || exit 0

export CLASSPATH=$jars/*${CLASSPATH:+:$CLASSPATH}
mkdir -p "$1"
folder=$(cd "$1" && pwd) port=$2 controller=$3
shift 3
cat >"$folder/server.properties" <<END
process.roles=broker,controller
node.id=1
controller.quorum.voters=1@127.0.0.1:$controller
controller.listener.names=CONTROLLER
listeners=PLAINTEXT://127.0.0.1:$port,CONTROLLER://127.0.0.1:$controller
log.dirs=$folder/log
auto.create.topics.enable=false
offsets.topic.replication.factor=1
offsets.topic.num.partitions=4
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
group.initial.rebalance.delay.ms=0
END
printf '%s\n' "$@" >>"$folder/server.properties"

if [ ! -e "$folder/log/meta.properties" ]; then
  java kafka.tools.StorageTool format --cluster-id bGl2ZXFlLWxvY2FsLWthZg --config "$folder/server.properties"
fi
echo "Kafka is starting on 127.0.0.1:$port"
exec java -Xmx1g -XX:+UseSerialGC -XX:TieredStopAtLevel=1 kafka.Kafka "$folder/server.properties"

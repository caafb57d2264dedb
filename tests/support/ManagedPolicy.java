import java.util.Map;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.server.policy.CreateTopicPolicy;

/** Refuses topic settings of the kinds that managed Kafka services refuse. */
public class ManagedPolicy implements CreateTopicPolicy {
    public void validate(RequestMetadata topic) {
        topic.configs().forEach((key, value) -> {
            boolean fixed = key.equals("unclean.leader.election.enable") || key.equals("message.timestamp.type");
            boolean tooShort = (key.equals("segment.ms") || key.equals("max.compaction.lag.ms"))
                && Long.parseLong(value) < 4 * 3_600_000;
            if (fixed || tooShort) {
                throw new PolicyViolationException("Config property '" + key + "' cannot be set to " + value);
            }
        });
    }

    public void configure(Map<String, ?> settings) {}

    public void close() {}
}

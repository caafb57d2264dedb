groups:
  - name: liveqe
    rules:
      # Without the worker's labels, so that a stream keeps its history when it moves.
      - record: stream:liveqe_accepted:max
        expr: max without (job, instance) (liveqe_accepted_total)
      - record: stream:liveqe_accepted_beyond_risk:max
        expr: max without (job, instance) (liveqe_accepted_over_limit - liveqe_allowed_risk * liveqe_accepted_total)

      # Every worker reports this counter. `up` would vanish with the last target that discovery finds.
      - alert: LiveqeDown
        expr: absent(liveqe_labels_total)
        for: 2m
        labels: {severity: critical}
        annotations: {summary: No worker answers Prometheus.}

      - alert: LiveqeWorseThanMean
        expr: |
          liveqe_recent_mae{learner="adaptive"} > ignoring (learner) 1.1 * liveqe_recent_mae{learner="mean"} + 0.01
          and ignoring (learner) liveqe_post_edits_total >= 100
        for: 1h
        labels: {severity: warning}
        annotations: {summary: A stream's running mean has lately predicted better than the model.}

      # Over the last week, by more than chance: the root of the count is two standard errors or more.
      - alert: LiveqeRiskExceeded
        expr: |
          sum without (user) (
            stream:liveqe_accepted_beyond_risk:max - stream:liveqe_accepted_beyond_risk:max offset 1w
            or stream:liveqe_accepted_beyond_risk:max
          ) > sqrt(sum without (user) (
            stream:liveqe_accepted:max - stream:liveqe_accepted:max offset 1w or stream:liveqe_accepted:max
          ))
        for: 15m
        labels: {severity: critical}
        annotations: {summary: Accepted segments needed editing more often than the policy allows.}

      - alert: LiveqeLagging
        expr: sum(liveqe_input_lag_events) > 10000 or max(liveqe_journal_lag_records) > 500
        for: 10m
        labels: {severity: warning}
        annotations: {summary: The workers are behind their input.}

      - alert: LiveqeRejecting
        expr: sum by (cause) (increase(liveqe_rejected_total[15m])) > 0
        labels: {severity: warning}
        annotations: {summary: Events were rejected. The rejected topic has the reasons.}

      - alert: LiveqeCheckpointStale
        expr: liveqe_checkpoint_age_seconds > 2 * 3600
        for: 5m
        labels: {severity: critical}
        annotations: {summary: A partition has had no checkpoint for two hours.}

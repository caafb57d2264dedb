# promtool test rules alerts.test.yml
rule_files: [alerts.yml]
tests:
  - name: down only when the last worker is gone
    interval: 1m
    input_series:
      - {series: 'liveqe_labels_total{instance="a"}', values: 0+0x5 stale}
      - {series: 'liveqe_labels_total{instance="b"}', values: 0+0x15 stale}
    alert_rule_test:
      - {eval_time: 14m, alertname: LiveqeDown}
      - eval_time: 19m
        alertname: LiveqeDown
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations: {summary: No worker answers Prometheus.}

  - name: only a stream with enough post-edits and a clear gap is worse than the mean
    interval: 1m
    input_series:
      - {series: 'liveqe_recent_mae{user="worse", learner="adaptive"}', values: 0.2+0x90}
      - {series: 'liveqe_recent_mae{user="worse", learner="mean"}', values: 0.1+0x90}
      - {series: 'liveqe_post_edits_total{user="worse"}', values: 200+0x90}
      - {series: 'liveqe_recent_mae{user="new", learner="adaptive"}', values: 0.2+0x90}
      - {series: 'liveqe_recent_mae{user="new", learner="mean"}', values: 0.1+0x90}
      - {series: 'liveqe_post_edits_total{user="new"}', values: 20+0x90}
      - {series: 'liveqe_recent_mae{user="level", learner="adaptive"}', values: 0.11+0x90}
      - {series: 'liveqe_recent_mae{user="level", learner="mean"}', values: 0.1+0x90}
      - {series: 'liveqe_post_edits_total{user="level"}', values: 200+0x90}
    alert_rule_test:
      - {eval_time: 30m, alertname: LiveqeWorseThanMean}
      - eval_time: 70m
        alertname: LiveqeWorseThanMean
        exp_alerts:
          - exp_labels: {severity: warning, user: worse}
            exp_annotations: {summary: A stream's running mean has lately predicted better than the model.}

  - name: risk is exceeded only by more than chance
    interval: 1m
    input_series:
      - {series: 'liveqe_accepted_total{domain="risky", user="a"}', values: 100+0x30}
      - {series: 'liveqe_accepted_over_limit{domain="risky", user="a"}', values: 25+0x30}
      - {series: 'liveqe_allowed_risk{domain="risky", user="a"}', values: 0.1+0x30}
      - {series: 'liveqe_accepted_total{domain="unlucky", user="a"}', values: 100+0x30}
      - {series: 'liveqe_accepted_over_limit{domain="unlucky", user="a"}', values: 13+0x30}
      - {series: 'liveqe_allowed_risk{domain="unlucky", user="a"}', values: 0.1+0x30}
    alert_rule_test:
      - eval_time: 20m
        alertname: LiveqeRiskExceeded
        exp_alerts:
          - exp_labels: {severity: critical, domain: risky}
            exp_annotations: {summary: Accepted segments needed editing more often than the policy allows.}

  - name: lag, rejects and checkpoints
    interval: 1m
    input_series:
      - {series: 'liveqe_input_lag_events{topic="t"}', values: 0+0x10 20000+0x20}
      - {series: 'liveqe_rejected_total{cause="invalid"}', values: 0+0x10 3+0x40}
      - {series: 'liveqe_checkpoint_age_seconds{partition="0"}', values: 0+60x150}
    alert_rule_test:
      - {eval_time: 15m, alertname: LiveqeLagging}
      - eval_time: 25m
        alertname: LiveqeLagging
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations: {summary: The workers are behind their input.}
      - eval_time: 15m
        alertname: LiveqeRejecting
        exp_alerts:
          - exp_labels: {severity: warning, cause: invalid}
            exp_annotations: {summary: Events were rejected. The rejected topic has the reasons.}
      - {eval_time: 40m, alertname: LiveqeRejecting}
      - {eval_time: 70m, alertname: LiveqeCheckpointStale}
      - eval_time: 130m
        alertname: LiveqeCheckpointStale
        exp_alerts:
          - exp_labels: {severity: critical, partition: "0"}
            exp_annotations: {summary: A partition has had no checkpoint for two hours.}

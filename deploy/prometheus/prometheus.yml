global: {scrape_interval: 15s}
rule_files: [alerts.yml]
scrape_configs:
  - job_name: liveqe
    authorization: {credentials_file: /run/secrets/liveqe_token}
    dns_sd_configs:
      - {names: [workers], type: A, port: 8080}

apiVersion: 1
providers:
  - name: liveqe
    type: file
    options: {path: /etc/grafana/provisioning/dashboards}

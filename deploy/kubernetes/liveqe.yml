# kubectl create secret generic liveqe --from-literal=LIVEQE_KAFKA=HOST:PORT --from-literal=LIVEQE_TOKEN=...
apiVersion: apps/v1
kind: Deployment
metadata: {name: liveqe}
spec:
  replicas: 2
  selector: {matchLabels: {app: liveqe}}
  template:
    metadata: {labels: {app: liveqe}}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # they would set LIVEQE_* variables
      terminationGracePeriodSeconds: 60
      securityContext: {runAsNonRoot: true, fsGroup: 10001, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: worker
          image: liveqe:0.4.0
          envFrom: [{secretRef: {name: liveqe}}]
          ports: [{name: http, containerPort: 8080}]
          resources: {requests: {cpu: "1", memory: 1Gi}, limits: {memory: 4Gi}}
          securityContext: {allowPrivilegeEscalation: false, readOnlyRootFilesystem: true, capabilities: {drop: [ALL]}}
          startupProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 5, failureThreshold: 60}
          livenessProbe: {httpGet: {path: /healthz, port: http}, periodSeconds: 15, timeoutSeconds: 10, failureThreshold: 4}
          # A worker is ready once it has restored its first partitions, and stays so while it takes over others.
          readinessProbe: {httpGet: {path: /readyz, port: http}, periodSeconds: 5, timeoutSeconds: 5}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      volumes: [{name: tmp, emptyDir: {}}]
---
apiVersion: v1
kind: Service
metadata: {name: liveqe, labels: {app: liveqe}}
spec:
  selector: {app: liveqe}
  ports: [{name: http, port: 8080, targetPort: http}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: liveqe}
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app: liveqe}}

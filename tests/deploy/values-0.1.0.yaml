# The defaults of the chart 0.1.0, which `helm upgrade --reuse-values` carries over.
image:
  repository: trtexporter
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []
fullnameOverride: ""
resources:
  requests:
    cpu: 10m
    memory: 64Mi
  limits:
    memory: 128Mi
config: {}
env: []
daemonset:
  enabled: true
  namespaces: []
  excludeNamespaces: [kube-system]
  excludeContainers: []
  podLogs: /var/log/pods
  extraHostPaths: []
  stateHostPath: /var/lib/trtexporter
  securityContext:
    runAsUser: 0
    runAsGroup: 0
  nodeSelector: {}
  affinity: {}
  tolerations:
    - key: nvidia.com/gpu
      operator: Exists
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}
gateway:
  enabled: false
  ports:
    tcp: 601
    udp: 514
    tls: 6514
  tls:
    secretName: ""
    verifyClients: false
  service:
    type: ClusterIP
    annotations: {}
    loadBalancerSourceRanges: []
  persistence:
    enabled: false
    storageClassName: ""
    size: 1Gi
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
  podSecurityContext:
    fsGroup: 65532
  nodeSelector: {}
  affinity: {}
  tolerations: []
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}
sidecar:
  lingerSeconds: 65
  truncateAtMiB: 64
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532
otlp:
  endpoint: ""
  protocol: http/protobuf
  intervalSeconds: 30
  traces: false
  headersSecret:
    name: ""
    key: headers
podMonitor:
  enabled: auto
  labels: {}
  interval: 30s
  sidecars: true
prometheusRule:
  enabled: auto
  labels: {}
  disabled: []
  alertLabels: {}
dashboards:
  enabled: true
  namespace: ""
  labels:
    grafana_dashboard: "1"
  annotations: {}
networkPolicy:
  enabled: false
  metricsFrom:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
  syslogFrom: []
  otlpTo: []

# As many of the chart's values as can be changed at once.
image:
  repository: registry.example:5000/ml/trtexporter
  tag: "1.10"
  digest: sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
  pullPolicy: Always
  pullSecrets: [registry]
fullnameOverride: a-name-so-long-that-no-suffix-would-fit-behind-it-in-a-service
resources:
  limits: {memory: 256Mi}
config:
  label: {cluster: "on"}
  max_series: 2000000
env:
  - {name: TZ, value: UTC}
extraVolumes:
  - {name: collector-ca, configMap: {name: collector-ca}}
extraVolumeMounts:
  - {name: collector-ca, mountPath: /etc/collector, readOnly: true}
configCheck:
  deadlineSeconds: 600
  nodeSelector: {pool: system}
  tolerations: [{key: system, operator: Exists}]
  securityContext: {runAsUser: 1000}
  podLabels: {team: platform}
  podAnnotations: {note: "true"}
web: &web
  tls: {secretName: web, serverName: exporter.example, caKey: ""}
  basicAuth: {secretName: login}
  bearerToken: {secretName: token, key: current}
sidecar:
  web: *web
  resources: {limits: {cpu: 1}}
daemonset:
  resources: {limits: {cpu: 2}}
  namespaces: [inference, team-*]
  excludeNamespaces: [team-secret]
  excludeContainers: [istio-proxy]
  podLogs: /mnt/log/pods/
  extraHostPaths: [/var/lib/docker/containers]
  stateHostPath: /mnt/state
  securityContext:
    seLinuxOptions: {type: spc_t}
  nodeSelector: {pool: gpu}
  affinity: &affinity
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions: [{key: accelerator, operator: Exists}]
  tolerations: [{operator: Exists}]
  priorityClassName: system-node-critical
  podLabels: {team: ml}
  podAnnotations: {note: "true"}
gateway:
  enabled: true
  resources: {limits: {cpu: 3}}
  ports: {tcp: 1601, udp: 1514, tls: 443}
  tls: {secretName: syslog-tls, verifyClients: true}
  service:
    type: LoadBalancer
    annotations: {internal: "true"}
    loadBalancerSourceRanges: [192.0.2.0/24]
  persistence: {enabled: true, storageClassName: fast, size: 100Mi}
  securityContext: {runAsUser: 1000}
  podSecurityContext: {fsGroup: 1000}
  nodeSelector: {pool: system}
  affinity: *affinity
  tolerations: [{key: system, operator: Exists}]
  priorityClassName: system-cluster-critical
  podLabels: {team: ml}
  podAnnotations: {note: "true"}
otlp:
  endpoint: http://$(NODE_IP):4317
  protocol: grpc
  intervalSeconds: 3600
  traces: true
  headersSecret: {name: otlp, key: all}
podMonitor:
  enabled: true
  labels: {release: stack}
  interval: 1m
  metricRelabelings: [{action: labeldrop, regex: gpu_uuid}]
prometheusRule:
  enabled: true
  labels: {release: stack}
  alertLabels: {team: ml}
dashboards:
  labels: {team: ml}
  annotations: {grafana_folder: TensorRT}
networkPolicy:
  enabled: true
  metricsFrom: []
  syslogFrom: [{ipBlock: {cidr: 192.0.2.0/24}}]
  otlpTo: [{podSelector: {matchLabels: {app: collector}}}]

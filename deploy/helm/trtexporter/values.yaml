# docs/deploy.md explains the ways to deploy. Unknown keys are refused.

# No image is published: build the Dockerfile, push it, and name it here.
image:
  repository: trtexporter
  # Default: the chart's appVersion.
  tag: ""
  # sha256:..., used instead of the tag.
  digest: ""
  pullPolicy: IfNotPresent
  # Names of Secrets. A pod with the sidecar lists its own.
  pullSecrets: []

# The start of every object's name.
fullnameOverride: ""

# Of the exporter's container. Each mode's `resources` are merged over them. See docs/performance.md.
resources:
  requests:
    cpu: 10m
    memory: 72Mi
  limits:
    memory: 128Mi

# The exporter's settings, spelt as in its config file: model, label, messages, max_series,
# evidence, public_evidence, evidence_in_metrics, from_end and log_level. The chart sets the others.
# Running pods reload model, label, messages and log_level. A change to the rest replaces them.
# The sidecar refuses `messages`.
config: {}

# More variables for the exporter's container.
env: []

# More volumes, and where the exporter's container mounts them, in every mode.
extraVolumes: []
extraVolumeMounts: []

# Before an install or upgrade, a Job runs `trtexporter check` for the DaemonSet, and one for the gateway.
# It needs no GPU, runs as the service account `default` outside any mesh, and its pull Secrets must exist.
# A missing Secret fails an upgrade, but is left unchecked at the first install or under a parent chart.
# So are files on extraVolumes other than Secrets and ConfigMaps.
configCheck:
  enabled: true
  # To be scheduled, pull the image and run. Keep it under helm's --timeout.
  deadlineSeconds: 240
  # Empty means any Linux node, with the mode's own preferred.
  nodeSelector: {}
  # Empty means those of the mode that have a key.
  tolerations: []
  # It runs as the image's user, who must not be root.
  securityContext: {}
  podLabels: {}
  podAnnotations: {}

# Protects the web port of the DaemonSet and the gateway, with Secrets in the release's namespace.
# Their probes and PodMonitors follow, and a changed Secret needs no restart.
web:
  # Serve HTTPS.
  tls:
    # A kubernetes.io/tls Secret.
    secretName: ""
    # The name that Prometheus expects in the certificate.
    serverName: trtexporter
    # The Secret's key for the CA that Prometheus trusts. Empty trusts the public ones.
    caKey: ca.crt
  # Ask for a user and password.
  basicAuth:
    # Its key `users` has USER:PASSWORD lines. Prometheus sends its keys `username` and `password`.
    secretName: ""
  # Ask for a token.
  bearerToken:
    # With both kinds of credential, either will do, and Prometheus sends the token.
    secretName: ""
    # The Secret's key that holds one token.
    key: token

# One pod on each GPU node reads every container's log. No workload changes.
daemonset:
  enabled: true
  # Names or globs, here and in the two lists below. Empty reads every namespace. Running pods reload all three.
  namespaces: []
  # Left out, even if `namespaces` matches them.
  excludeNamespaces: [kube-system]
  # Containers named trtexporter are always skipped: a sidecar has counted what it echoes.
  excludeContainers: []
  # The kubelet's podLogsDir. One with an unusual name is mounted at /host/pods.
  podLogs: /var/log/pods
  # Mounted read-only, for logs that link elsewhere. Docker Engine needs /var/lib/docker/containers.
  extraHostPaths: []
  # Offsets and counters outlive the pod under this folder. Empty keeps them in an emptyDir, so a new pod
  # reads the logs again.
  stateHostPath: /var/lib/trtexporter
  resources: {}
  # Pod logs belong to root. It gets no capability.
  securityContext:
    runAsUser: 0
    runAsGroup: 0
  # Empty means nvidia.com/gpu.present=true, unless there is an affinity.
  nodeSelector: {}
  affinity: {}
  tolerations:
    - key: nvidia.com/gpu
      operator: Exists
  priorityClassName: ""
  podLabels: {}
  podAnnotations: {}

# One pod receives syslog from machines outside the cluster. The PodMonitor keeps the gateway's own
# namespace off the senders' series.
gateway:
  enabled: false
  # The Service's ports. 0 turns one off.
  ports:
    tcp: 601
    udp: 514
    tls: 6514
  # For the TLS port. TCP and UDP accept anybody who can reach them.
  tls:
    # A kubernetes.io/tls Secret. Without one, the TLS port stays closed. A renewal needs no restart.
    secretName: ""
    # Accept only senders signed by the Secret's ca.crt.
    verifyClients: false
  # The Service that senders connect to.
  service:
    type: ClusterIP
    annotations: {}
    loadBalancerSourceRanges: []
  # A claim for the state folder. Without it, counters start again with each new pod.
  persistence:
    enabled: false
    storageClassName: ""
    size: 1Gi
  resources: {}
  # null removes an id, here and in every other security context.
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

# For the named templates in templates/_sidecar.tpl, which other charts include.
sidecar:
  # How long it serves after the workload has ended: two scrape intervals and a little.
  lingerSeconds: 65
  # Once the shared log takes this much disk, it frees what it has copied and saved.
  truncateAtMiB: 64
  # As `web`, and credentials need TLS. Set it in the workload's chart, for the container, and in the
  # cluster's release, for the PodMonitor. Each reads the Secrets in its own namespace. A sidecar with
  # no TLS where the release expects it counts as down.
  web: {}
  resources: {}
  securityContext:
    runAsNonRoot: true
    runAsUser: 65532
    runAsGroup: 65532

# An endpoint turns the push on. If the push reaches the Prometheus that also scrapes, turn the PodMonitor off,
# or builds count twice.
otlp:
  # Such as http://collector.monitoring:4318. $(NODE_IP) stands for the node's address.
  endpoint: ""
  # http/protobuf or grpc.
  protocol: http/protobuf
  # Between pushes of metrics.
  intervalSeconds: 30
  # Also send each build, model load and server start as a span.
  traces: false
  # Also send each failure as a log record.
  logs: false
  # A Secret whose key holds headers, as name=value,name=value.
  headersSecret:
    name: ""
    key: headers

# These two need the Prometheus Operator. `auto` creates them where the cluster has its CRDs.
# `helm template` cannot tell, so set `true` there.
podMonitor:
  enabled: auto
  # kube-prometheus-stack needs `release: ITS_RELEASE_NAME`, here and on the rules.
  labels: {}
  # Between scrapes.
  interval: 30s
  # Also scrape pods, in any namespace, that have the label trtexporter/workload. Leave it on in one
  # release only.
  sidecars: true
  # For every PodMonitor, after the chart's own.
  metricRelabelings: []

# The alerts.
prometheusRule:
  enabled: auto
  labels: {}
  # Adds TensorRTDeviceSilent and TensorRTAllDevicesSilent. Give the devices a heartbeat first, as
  # docs/runbook.md says. Their threshold is `seconds`, under `alerts` below.
  silentDevices: false
  # Names of alerts to leave out.
  disabled: []
  # Added to every alert, for routing.
  alertLabels: {}
  # Added to every alert. They may use Prometheus's templates.
  alertAnnotations: {}
  # Where your copy of docs/runbook.md is shown. It gives each alert a runbook_url.
  runbookUrl: ""
  # Such as https://grafana.example. It gives each alert a dashboard_url.
  grafanaUrl: ""
  # Changes to single alerts. docs/runbook.md names each alert's thresholds. For example:
  #   TensorRTBuildSlower:
  #     thresholds: {ratio: 2}
  #     severity: critical
  #     for: 10m
  #     labels: {team: compilers}
  #     annotations: {owner: compilers}
  alerts: {}

# One ConfigMap for each dashboard, for the loader in Grafana's chart.
dashboards:
  enabled: true
  # Default: the release's.
  namespace: ""
  labels:
    grafana_dashboard: "1"
  annotations: {}

# Covers the DaemonSet and the gateway, never a pod with the sidecar. Each list holds
# NetworkPolicy peers, and an empty one means anybody.
networkPolicy:
  enabled: false
  # Who may reach the web port.
  metricsFrom:
    - namespaceSelector:
        matchLabels:
          kubernetes.io/metadata.name: monitoring
  # Who may send to the gateway.
  syslogFrom: []
  # Where pushes may go. Without an OTLP endpoint, no connection leaves at all.
  otlpTo: []

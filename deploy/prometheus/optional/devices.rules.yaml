# Generated from tools/monitoring/alerts by `make monitoring`.
groups:
- name: trtexporter.devices
  interval: 2m
  rules:
  - alert: TensorRTDeviceSilent
    expr: (max without (instance, namespace, pod, node, input) ((max by (job, input) ((max without (instance, namespace,
      pod, node) (max_over_time(trtexporter_host_last_message_timestamp_seconds{input!="journal"}[2d]) unless on
      (job, instance) max_over_time(up{job=~".*trtexporter.*"}[10m]) == 0) and on (job, input) last_over_time(trtexporter_input_bytes_total[10m])
      unless on (host) trtexporter_host_last_message_timestamp_seconds{input="journal"})) - on (job, input) group_right
      () (max without (instance, namespace, pod, node) (max_over_time(trtexporter_host_last_message_timestamp_seconds{input!="journal"}[2d])
      unless on (job, instance) max_over_time(up{job=~".*trtexporter.*"}[10m]) == 0) and on (job, input) last_over_time(trtexporter_input_bytes_total[10m])
      unless on (host) trtexporter_host_last_message_timestamp_seconds{input="journal"}) > 1800) or ((max_over_time(trtexporter_host_last_message_timestamp_seconds{input="journal"}[2d])
      unless on (host) trtexporter_host_last_message_timestamp_seconds unless on (job, instance) trtexporter_host_last_message_timestamp_seconds{input="journal"}
      unless on (job, instance) up{job=~".*trtexporter.*"}) and on (job) trtexporter_host_last_message_timestamp_seconds{input="journal"}))
      >= bool 0) * on (host) group_left () (time() - (max by (host) (max_over_time(trtexporter_host_last_message_timestamp_seconds[2d]))
      >= min by (host) (min_over_time(trtexporter_host_last_message_timestamp_seconds[2d])) + 3600) > 1800)
    for: 30m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.host }} has sent nothing for {{ $value | humanizeDuration }}'
      description: |-
        Try: Check its power and its network, then `systemctl status rsyslog trtexporter` on it. If it is well and only has nothing to say, add `module(load="immark" interval="600")` to its rsyslog for a heartbeat.
        Where: host {{ $labels.host }}
      runbook: docs/runbook.md#tensorrtdevicesilent
  - alert: TensorRTAllDevicesSilent
    expr: count by (job, input) (max by (job, input, host) (((max without (instance, namespace, pod, node) (max_over_time(trtexporter_host_last_message_timestamp_seconds{input!="journal"}[2d])
      unless on (job, instance) max_over_time(up{job=~".*trtexporter.*"}[10m]) == 0) and on (job, input) last_over_time(trtexporter_input_bytes_total[10m])
      unless on (host) trtexporter_host_last_message_timestamp_seconds{input="journal"}) unless on (job, input)
      (time() - (max without (instance, namespace, pod, node) (max_over_time(trtexporter_host_last_message_timestamp_seconds{input!="journal"}[2d])
      unless on (job, instance) max_over_time(up{job=~".*trtexporter.*"}[10m]) == 0) and on (job, input) last_over_time(trtexporter_input_bytes_total[10m])
      unless on (host) trtexporter_host_last_message_timestamp_seconds{input="journal"}) <= 1800)) or ((max_over_time(trtexporter_host_last_message_timestamp_seconds{input="journal"}[2d])
      unless on (host) trtexporter_host_last_message_timestamp_seconds unless on (job, instance) trtexporter_host_last_message_timestamp_seconds{input="journal"}
      unless on (job, instance) up{job=~".*trtexporter.*"}) unless on (job) trtexporter_host_last_message_timestamp_seconds{input="journal"}))
      and on (host) (time() - (max by (host) (max_over_time(trtexporter_host_last_message_timestamp_seconds[2d]))
      >= min by (host) (min_over_time(trtexporter_host_last_message_timestamp_seconds[2d])) + 3600) > 1800))
    for: 30m
    labels:
      severity: warning
    annotations:
      summary: 'No device is heard through {{ $labels.input }}: {{ $value }} fell silent'
      description: |-
        Try: Check what they share: the gateway's Service and certificate, the collector, and the network. A sender's own log says why rsyslog cannot forward.
        Where: input {{ $labels.input }} of job {{ $labels.job }}
      runbook: docs/runbook.md#tensorrtalldevicessilent

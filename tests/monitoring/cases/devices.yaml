# A device that is heard has the time of each sample for its value.
tests:
  - name: one sender falls silent and comes back; a laptop that sent one line is quiet
    interval: 2m
    input_series:
      - series: trtexporter_input_bytes_total{job="trtexporter-gateway", instance="gateway", input="tcp://:601"}
        values: 0+1x120
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter-gateway", instance="gateway", input="tcp://:601", host="orin-1"}
        values: 0+120x120
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter-gateway", instance="gateway", input="tcp://:601", host="orin-2", namespace="mon", site="dock"}
        values: 0+120x60 7200+0x44 12720+120x14
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter-gateway", instance="gateway", input="tcp://:601", host="laptop"}
        values: 0+0x120
    alert_rule_test:
      - {alertname: TensorRTDeviceSilent, eval_time: 176m, exp_alerts: []}
      - alertname: TensorRTDeviceSilent
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: warning, job: trtexporter-gateway, host: orin-2, site: dock}
            exp_annotations:
              summary: orin-2 has sent nothing for 1h 20m 0s
      - {alertname: TensorRTAllDevicesSilent, eval_time: 200m, exp_alerts: []}
      - {alertname: TensorRTDeviceSilent, eval_time: 216m, exp_alerts: []}

  - name: the gateway is up but cut off, and the last device is heard 20 minutes after that is mended
    interval: 2m
    input_series:
      - series: trtexporter_input_bytes_total{job="trtexporter-gateway", instance="gateway", input="tcp://:601"}
        values: 0+1x150
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter-gateway", instance="gateway", input="tcp://:601", host="orin-1"}
        values: 0+120x60 7200+0x59 14520+120x30
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter-gateway", instance="gateway", input="tcp://:601", host="orin-2"}
        values: 0+120x50 6000+0x79 15720+120x20
    alert_rule_test:
      - {alertname: TensorRTDeviceSilent, eval_time: 230m, exp_alerts: []}
      - alertname: TensorRTAllDevicesSilent
        eval_time: 230m
        exp_alerts:
          - exp_labels: {severity: warning, job: trtexporter-gateway, input: "tcp://:601"}
            exp_annotations:
              summary: "No device is heard through tcp://:601: 2 fell silent"
      - {alertname: TensorRTDeviceSilent, eval_time: 260m, exp_alerts: []}
      - {alertname: TensorRTAllDevicesSilent, eval_time: 260m, exp_alerts: []}

  - name: the gateway is down for two hours, and comes back with the times that it had saved
    interval: 2m
    input_series:
      - series: trtexporter_input_bytes_total{job="trtexporter-gateway", instance="gateway", input="tcp://:601"}
        values: 0+1x60 stale _x59 60+1x30
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter-gateway", instance="gateway", input="tcp://:601", host="orin-1"}
        values: 0+120x60 stale _x59 14520+120x30
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter-gateway", instance="gateway", input="tcp://:601", host="orin-2"}
        values: 0+120x60 stale _x59 7200+0x9 15720+120x20
    alert_rule_test:
      - {alertname: TensorRTDeviceSilent, eval_time: 230m, exp_alerts: []}
      - {alertname: TensorRTAllDevicesSilent, eval_time: 230m, exp_alerts: []}
      - {alertname: TensorRTDeviceSilent, eval_time: 260m, exp_alerts: []}

  - name: the alert goes on while an annotated gateway's pod is replaced
    interval: 2m
    input_series:
      - series: trtexporter_input_bytes_total{instance="a", pod="a", input="tcp://:601"}
        values: 0+1x100 stale
      - series: trtexporter_input_bytes_total{instance="b", pod="b", input="tcp://:601"}
        values: _x102 0+1x10
      - series: trtexporter_host_last_message_timestamp_seconds{instance="a", pod="a", input="tcp://:601", host="orin-1"}
        values: 0+120x100 stale
      - series: trtexporter_host_last_message_timestamp_seconds{instance="a", pod="a", input="tcp://:601", host="orin-2"}
        values: 0+120x60 7200+0x39 stale
      - series: trtexporter_host_last_message_timestamp_seconds{instance="b", pod="b", input="tcp://:601", host="orin-1"}
        values: _x102 12240+120x10
      - series: trtexporter_host_last_message_timestamp_seconds{instance="b", pod="b", input="tcp://:601", host="orin-2"}
        values: _x102 7200+0x10
    alert_rule_test:
      - alertname: TensorRTDeviceSilent
        eval_time: 206m
        exp_alerts:
          - exp_labels: {severity: warning, host: orin-2}
            exp_annotations:
              summary: orin-2 has sent nothing for 1h 26m 0s

  - name: a gateway without a volume restarts, and forgets a device that is still silent
    interval: 2m
    input_series:
      - series: trtexporter_input_bytes_total{job="trtexporter-gateway", instance="gateway", input="tcp://:601"}
        values: 0+1x200
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter-gateway", instance="gateway", input="tcp://:601", host="orin-1"}
        values: 0+120x200
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter-gateway", instance="gateway", input="tcp://:601", host="orin-2"}
        values: 0+120x60 7200+0x22 stale
    alert_rule_test:
      - alertname: TensorRTDeviceSilent
        eval_time: 380m
        exp_alerts:
          - exp_labels: {severity: warning, job: trtexporter-gateway, host: orin-2}
            exp_annotations:
              summary: orin-2 has sent nothing for 4h 20m 0s

  - name: a gateway without a volume restarts, and hears nobody
    interval: 2m
    input_series:
      - series: trtexporter_input_bytes_total{job="trtexporter-gateway", instance="gateway", input="tcp://:601"}
        values: 0+1x60 0+0x60
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter-gateway", instance="gateway", input="tcp://:601", host="orin-1"}
        values: 0+120x60 stale
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter-gateway", instance="gateway", input="tcp://:601", host="orin-2"}
        values: 0+120x60 stale
    alert_rule_test:
      - {alertname: TensorRTDeviceSilent, eval_time: 200m, exp_alerts: []}
      - alertname: TensorRTAllDevicesSilent
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: warning, job: trtexporter-gateway, input: "tcp://:601"}
            exp_annotations:
              summary: "No device is heard through tcp://:601: 2 fell silent"

  - name: devices that listen for their own containers; one has nothing to say, and one is scraped and down
    interval: 2m
    input_series:
      - series: trtexporter_input_bytes_total{job="trtexporter", instance="orin-1", input="udp://127.0.0.1:5514"}
        values: 0+1x120
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter", instance="orin-1", input="udp://127.0.0.1:5514", host="orin-1"}
        values: 0+120x120
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter", instance="orin-2", input="udp://127.0.0.1:5514", host="orin-2"}
        values: 0+120x60 7200+0x60
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter", instance="orin-2", input="journal", host="orin-2"}
        values: 0+120x60 7200+0x60
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter", instance="orin-3", input="udp://127.0.0.1:5514", host="orin-3"}
        values: 0+120x60 stale
      - series: up{job="trtexporter", instance="orin-3"}
        values: 1+0x60 0+0x60
    alert_rule_test:
      - {alertname: TensorRTDeviceSilent, eval_time: 200m, exp_alerts: []}
      - {alertname: TensorRTAllDevicesSilent, eval_time: 200m, exp_alerts: []}

  - name: a device that has moved to another listener is quiet
    interval: 2m
    input_series:
      - series: trtexporter_input_bytes_total{instance="gateway", input="udp://:514"}
        values: 0+0x120
      - series: trtexporter_input_bytes_total{instance="gateway", input="tcp://:601"}
        values: 0+1x120
      - series: trtexporter_host_last_message_timestamp_seconds{instance="gateway", input="udp://:514", host="orin-1"}
        values: 0+120x60 7200+0x60
      - series: trtexporter_host_last_message_timestamp_seconds{instance="gateway", input="tcp://:601", host="orin-1"}
        values: _x60 7200+120x60
    alert_rule_test:
      - {alertname: TensorRTDeviceSilent, eval_time: 230m, exp_alerts: []}
      - {alertname: TensorRTAllDevicesSilent, eval_time: 230m, exp_alerts: []}

  - name: a device stops pushing; a quiet journal, a new name and a scraped device that is down do not fire this
    interval: 2m
    input_series:
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter", instance="orin-1", input="journal", host="orin-1"}
        values: 0+120x40 4800+0x80
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter", instance="10.0.0.4:10480", input="journal", host="ubuntu"}
        values: 0+120x60
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter", instance="10.0.0.4:10480", input="journal", host="orin-4"}
        values: _x60 7200+120x60
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter", instance="orin-2", input="journal", host="orin-2"}
        values: 0+120x60
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter", instance="10.0.0.3:10480", input="journal", host="orin-3"}
        values: 0+120x60 stale
      - series: up{job="trtexporter", instance="10.0.0.3:10480"}
        values: 1+0x60 0+0x60
    alert_rule_test:
      - alertname: TensorRTDeviceSilent
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: warning, job: trtexporter, host: orin-2}
            exp_annotations:
              summary: orin-2 has sent nothing for 1h 20m 0s
      - {alertname: TensorRTAllDevicesSilent, eval_time: 200m, exp_alerts: []}

  - name: the collector is down, so all stop pushing
    interval: 2m
    input_series:
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter", instance="orin-1", input="journal", host="orin-1"}
        values: 0+120x60
      - series: trtexporter_host_last_message_timestamp_seconds{job="trtexporter", instance="orin-2", input="journal", host="orin-2"}
        values: 0+120x60
    alert_rule_test:
      - {alertname: TensorRTDeviceSilent, eval_time: 200m, exp_alerts: []}
      - alertname: TensorRTAllDevicesSilent
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: warning, job: trtexporter, input: journal}
            exp_annotations:
              summary: "No device is heard through journal: 2 fell silent"

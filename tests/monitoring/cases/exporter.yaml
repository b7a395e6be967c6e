tests:
  - name: an exporter stays down; a blip and other jobs are quiet
    interval: 1m
    input_series:
      - series: up{job="trtexporter-node", instance="10.0.0.7:10480", node="gpu-1"}
        values: 0+0x10
      - series: up{job="trtexporter", instance="nano-1:10480"}
        values: 1 1 1 1 1 1 0 0 0 1 1
      - series: up{job="triton", instance="10.0.0.8:8002"}
        values: 0+0x10
    alert_rule_test:
      - {alertname: TensorRTExporterDown, eval_time: 4m, exp_alerts: []}
      - alertname: TensorRTExporterDown
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, job: trtexporter-node, instance: "10.0.0.7:10480", node: gpu-1}
            exp_annotations:
              summary: trtexporter on gpu-1 cannot be scraped

  - name: logs are unreadable until their permissions are mended
    interval: 1m
    input_series:
      - series: trtexporter_input_files{instance="nano-1", input="/logs/*.log", state="unreadable"}
        values: 3+0x15 0+0x5
      - series: trtexporter_input_files{instance="nano-1", input="/logs/*.log", state="matched"}
        values: 9+0x21
    alert_rule_test:
      - alertname: TensorRTExporterUnreadableLogs
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: warning, instance: nano-1, input: /logs/*.log, state: unreadable}
            exp_annotations:
              summary: trtexporter on nano-1 cannot read 3 of the paths of /logs/*.log
      - {alertname: TensorRTExporterUnreadableLogs, eval_time: 18m, exp_alerts: []}

  - name: a backlog that lasts fires; one that is worked off is quiet
    interval: 1m
    input_series:
      - series: trtexporter_input_behind_bytes{instance="nano-1", input="/logs/*.log"}
        values: 5000000+0x15
      - series: trtexporter_input_behind_bytes{instance="nano-2", input="/logs/*.log"}
        values: 15000000-1000000x15
    alert_rule_test:
      - {alertname: TensorRTExporterBehind, eval_time: 5m, exp_alerts: []}
      - alertname: TensorRTExporterBehind
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: nano-1, input: /logs/*.log}
            exp_annotations:
              summary: trtexporter on nano-1 is 5MB behind on /logs/*.log

  - name: an echo that stays behind fires, and a burst does not
    interval: 1m
    input_series:
      - series: trtexporter_echo_behind_bytes{instance="triton-0"}
        values: 5000000+0x3 0 5000000+0x12
    alert_rule_test:
      - {alertname: TensorRTExporterEchoStalled, eval_time: 12m, exp_alerts: []}
      - alertname: TensorRTExporterEchoStalled
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, instance: triton-0}
            exp_annotations:
              summary: trtexporter on triton-0 has 5MB of log waiting for its standard output

  - name: state that stays unsaved fires, and one failed save does not
    interval: 1m
    input_series:
      - series: trtexporter_snapshot_ok{instance="nano-1"}
        values: 1 0 1 0+0x10
    alert_rule_test:
      - {alertname: TensorRTExporterStateAtRisk, eval_time: 7m, exp_alerts: []}
      - alertname: TensorRTExporterStateAtRisk
        eval_time: 9m
        exp_alerts:
          - exp_labels: {severity: warning, instance: nano-1}
            exp_annotations:
              summary: trtexporter on nano-1 cannot save its state, or has lost it

  - name: the first drop fires, and ends 15 minutes later
    interval: 1m
    input_series:
      - series: trtexporter_dropped_total{instance="gateway", reason="udp_kernel"}
        values: 0+0x4 1+0x20
      - series: trtexporter_dropped_total{instance="gateway", reason="long_line"}
        values: 0+0x25
      - series: trtexporter_dropped_total{instance="gateway", reason="recent_limit"}
        values: 0+100x25
    alert_rule_test:
      - alertname: TensorRTExporterDropping
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, instance: gateway, reason: udp_kernel}
            exp_annotations:
              summary: "trtexporter on gateway is dropping data: udp_kernel"
      - {alertname: TensorRTExporterDropping, eval_time: 22m, exp_alerts: []}

  - name: pushes that all fail fire until one works; those that fail now and then are quiet
    interval: 1m
    input_series:
      - series: trtexporter_pushes_total{instance="nano-1", target="otlp_metrics", outcome="failed"}
        values: 0+1x20 20+0x5
      - series: trtexporter_pushes_total{instance="nano-1", target="otlp_metrics", outcome="succeeded"}
        values: 0+0x20 1+1x5
      - series: trtexporter_pushes_total{instance="nano-1", target="pushgateway", outcome="failed"}
        values: 0+1x25
      - series: trtexporter_pushes_total{instance="nano-1", target="pushgateway", outcome="succeeded"}
        values: 0+3x25
    alert_rule_test:
      - alertname: TensorRTExporterPushFailing
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, instance: nano-1, target: otlp_metrics, outcome: failed}
            exp_annotations:
              summary: trtexporter on nano-1 cannot push to otlp_metrics
      - {alertname: TensorRTExporterPushFailing, eval_time: 22m, exp_alerts: []}

  - name: a refused config file fires until it is mended; one that is mended at once is quiet
    interval: 1m
    input_series:
      - series: trtexporter_config_reload_ok{instance="nano-1"}
        values: 1 0+0x8 1+0x3
      - series: trtexporter_config_reload_ok{instance="nano-2"}
        values: 1+0x5 0 0 0 1+0x4
    alert_rule_test:
      - alertname: TensorRTExporterConfigRefused
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, instance: nano-1}
            exp_annotations:
              summary: trtexporter on nano-1 refused its changed config file
      - {alertname: TensorRTExporterConfigRefused, eval_time: 11m, exp_alerts: []}

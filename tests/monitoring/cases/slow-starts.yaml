# Each start is in a new pod on another node, and is scraped once. The last of each server ends at 2h.
tests:
  - name: a start takes three times as long as the longest of three before it
    interval: 10m
    input_series:
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p0", node="n0", outcome="succeeded", start_id="s0"}
        values: 90
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p0", node="n0", outcome="succeeded", start_id="s0"}
        values: 0
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p1", node="n1", outcome="succeeded", start_id="s1"}
        values: 100
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p1", node="n1", outcome="succeeded", start_id="s1"}
        values: -3600
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p2", node="n2", outcome="succeeded", start_id="s2"}
        values: 95
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p2", node="n2", outcome="succeeded", start_id="s2"}
        values: -7200
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p3", node="n3", outcome="succeeded", start_id="s3"}
        values: _x12 300
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p3", node="n3", outcome="succeeded", start_id="s3"}
        values: _x12 7190
    alert_rule_test:
      - alertname: TensorRTServerStartSlower
        eval_time: 2h10m
        exp_alerts:
          - exp_labels: {severity: warning, workload: chat, where: chat, tool: vllm, model: qwen, outcome: succeeded}
            exp_annotations:
              summary: "vllm (qwen) in chat took 3.0 times as long to start as it used to"
      - {alertname: TensorRTServerStartSlower, eval_time: 3h10m, exp_alerts: []}

  - name: a cold start like an earlier one is quiet
    interval: 10m
    input_series:
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p0", node="n0", outcome="succeeded", start_id="s0"}
        values: 90
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p0", node="n0", outcome="succeeded", start_id="s0"}
        values: 0
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p1", node="n1", outcome="succeeded", start_id="s1"}
        values: 280
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p1", node="n1", outcome="succeeded", start_id="s1"}
        values: -3600
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p2", node="n2", outcome="succeeded", start_id="s2"}
        values: 95
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p2", node="n2", outcome="succeeded", start_id="s2"}
        values: -7200
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p3", node="n3", outcome="succeeded", start_id="s3"}
        values: _x12 300
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p3", node="n3", outcome="succeeded", start_id="s3"}
        values: _x12 7190
    alert_rule_test:
      - {alertname: TensorRTServerStartSlower, eval_time: 2h10m, exp_alerts: []}

  - name: a start of under a minute is quiet
    interval: 10m
    input_series:
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p0", node="n0", outcome="succeeded", start_id="s0"}
        values: 5
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p0", node="n0", outcome="succeeded", start_id="s0"}
        values: 0
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p1", node="n1", outcome="succeeded", start_id="s1"}
        values: 6
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p1", node="n1", outcome="succeeded", start_id="s1"}
        values: -3600
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p2", node="n2", outcome="succeeded", start_id="s2"}
        values: 5
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p2", node="n2", outcome="succeeded", start_id="s2"}
        values: -7200
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p3", node="n3", outcome="succeeded", start_id="s3"}
        values: _x12 50
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p3", node="n3", outcome="succeeded", start_id="s3"}
        values: _x12 7190
    alert_rule_test:
      - {alertname: TensorRTServerStartSlower, eval_time: 2h10m, exp_alerts: []}

  - name: a slow start in an old log is quiet
    interval: 10m
    input_series:
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p0", node="n0", outcome="succeeded", start_id="s0"}
        values: 90
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p0", node="n0", outcome="succeeded", start_id="s0"}
        values: -259200
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p1", node="n1", outcome="succeeded", start_id="s1"}
        values: 100
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p1", node="n1", outcome="succeeded", start_id="s1"}
        values: -262800
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p2", node="n2", outcome="succeeded", start_id="s2"}
        values: 95
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p2", node="n2", outcome="succeeded", start_id="s2"}
        values: -266400
      - series: trt_recent_server_start_seconds{workload="chat", tool="vllm", model="qwen", pod="p3", node="n3", outcome="succeeded", start_id="s3"}
        values: _x12 300
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", tool="vllm", model="qwen", pod="p3", node="n3", outcome="succeeded", start_id="s3"}
        values: _x12 -252010
    alert_rule_test:
      - {alertname: TensorRTServerStartSlower, eval_time: 2h10m, exp_alerts: []}

  - name: two earlier starts are too few, and another machine's Triton does not add to them
    interval: 10m
    input_series:
      - series: trt_recent_server_start_seconds{instance="a", tool="triton", outcome="succeeded", start_id="a0"}
        values: 90
      - series: trt_recent_server_start_end_timestamp_seconds{instance="a", tool="triton", outcome="succeeded", start_id="a0"}
        values: 0
      - series: trt_recent_server_start_seconds{instance="a", tool="triton", outcome="succeeded", start_id="a1"}
        values: 100
      - series: trt_recent_server_start_end_timestamp_seconds{instance="a", tool="triton", outcome="succeeded", start_id="a1"}
        values: -3600
      - series: trt_recent_server_start_seconds{instance="a", tool="triton", outcome="succeeded", start_id="a2"}
        values: _x12 300
      - series: trt_recent_server_start_end_timestamp_seconds{instance="a", tool="triton", outcome="succeeded", start_id="a2"}
        values: _x12 7190
      - series: trt_recent_server_start_seconds{instance="b", tool="triton", outcome="succeeded", start_id="b0"}
        values: 90
      - series: trt_recent_server_start_end_timestamp_seconds{instance="b", tool="triton", outcome="succeeded", start_id="b0"}
        values: 0
    alert_rule_test:
      - {alertname: TensorRTServerStartSlower, eval_time: 2h10m, exp_alerts: []}

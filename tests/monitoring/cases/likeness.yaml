# Results whose workload or precision is new. The last of each case ends at 2h.
tests:
  - name: per-commit Jobs, each a workload of its own, are compared by model
    interval: 10m
    input_series:
      - series: trt_recent_build_seconds{workload="ci-0", container="ci-0", model="bert", precision="fp16", outcome="succeeded", build_id="b0"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{workload="ci-0", container="ci-0", model="bert", precision="fp16", outcome="succeeded", build_id="b0"}
        values: 0
      - series: trt_recent_build_seconds{workload="ci-1", container="ci-1", model="bert", precision="fp16", outcome="succeeded", build_id="b1"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{workload="ci-1", container="ci-1", model="bert", precision="fp16", outcome="succeeded", build_id="b1"}
        values: -3600
      - series: trt_recent_build_seconds{workload="ci-2", container="ci-2", model="bert", precision="fp16", outcome="succeeded", build_id="b2"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{workload="ci-2", container="ci-2", model="bert", precision="fp16", outcome="succeeded", build_id="b2"}
        values: -7200
      - series: trt_recent_build_seconds{workload="ci-3", container="ci-3", model="bert", precision="fp16", outcome="succeeded", build_id="b3"}
        values: _x12 200
      - series: trt_recent_build_end_timestamp_seconds{workload="ci-3", container="ci-3", model="bert", precision="fp16", outcome="succeeded", build_id="b3"}
        values: _x12 7190
    alert_rule_test:
      - alertname: TensorRTBuildSlower
        eval_time: 2h10m
        exp_alerts:
          - exp_labels: {severity: warning, workload: ci-3, where: ci-3, container: ci-3, model: bert, precision: fp16, outcome: succeeded}
            exp_annotations:
              summary: Building bert in ci-3 took 2.0 times as long as it used to

  - name: runs that each write a textfile of their own are compared by model
    interval: 10m
    input_series:
      - series: trt_recent_build_seconds{instance="builder", textfile="ci-0.prom", model="bert", precision="fp16", outcome="succeeded", build_id="b0"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{instance="builder", textfile="ci-0.prom", model="bert", precision="fp16", outcome="succeeded", build_id="b0"}
        values: 0
      - series: trt_recent_build_seconds{instance="builder", textfile="ci-1.prom", model="bert", precision="fp16", outcome="succeeded", build_id="b1"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{instance="builder", textfile="ci-1.prom", model="bert", precision="fp16", outcome="succeeded", build_id="b1"}
        values: -3600
      - series: trt_recent_build_seconds{instance="builder", textfile="ci-2.prom", model="bert", precision="fp16", outcome="succeeded", build_id="b2"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{instance="builder", textfile="ci-2.prom", model="bert", precision="fp16", outcome="succeeded", build_id="b2"}
        values: -7200
      - series: trt_recent_build_seconds{instance="builder", textfile="ci-3.prom", model="bert", precision="fp16", outcome="succeeded", build_id="b3"}
        values: _x12 200
      - series: trt_recent_build_end_timestamp_seconds{instance="builder", textfile="ci-3.prom", model="bert", precision="fp16", outcome="succeeded", build_id="b3"}
        values: _x12 7190
    alert_rule_test:
      - alertname: TensorRTBuildSlower
        eval_time: 2h10m
        exp_alerts:
          - exp_labels: {severity: warning, textfile: ci-3.prom, where: builder, model: bert, precision: fp16, outcome: succeeded}
            exp_annotations:
              summary: Building bert in builder took 2.0 times as long as it used to

  - name: a device's containers are compared by model, though the gateway's namespace has left its series
    interval: 10m
    input_series:
      - series: trt_recent_build_seconds{namespace="mon", host="orin", program="run-0", model="bert", precision="fp16", outcome="succeeded", build_id="b0"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{namespace="mon", host="orin", program="run-0", model="bert", precision="fp16", outcome="succeeded", build_id="b0"}
        values: 0
      - series: trt_recent_build_seconds{host="orin", program="run-0", model="bert", precision="fp16", outcome="succeeded", build_id="b0"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{host="orin", program="run-0", model="bert", precision="fp16", outcome="succeeded", build_id="b0"}
        values: 0
      - series: trt_recent_build_seconds{host="orin", program="run-1", model="bert", precision="fp16", outcome="succeeded", build_id="b1"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{host="orin", program="run-1", model="bert", precision="fp16", outcome="succeeded", build_id="b1"}
        values: -3600
      - series: trt_recent_build_seconds{host="orin", program="run-2", model="bert", precision="fp16", outcome="succeeded", build_id="b2"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{host="orin", program="run-2", model="bert", precision="fp16", outcome="succeeded", build_id="b2"}
        values: -7200
      - series: trt_recent_build_seconds{host="orin", program="run-3", model="bert", precision="fp16", outcome="succeeded", build_id="b3"}
        values: _x12 200
      - series: trt_recent_build_end_timestamp_seconds{host="orin", program="run-3", model="bert", precision="fp16", outcome="succeeded", build_id="b3"}
        values: _x12 7190
    alert_rule_test:
      - alertname: TensorRTBuildSlower
        eval_time: 2h10m
        exp_alerts:
          - exp_labels: {severity: warning, host: orin, program: run-3, where: orin, model: bert, precision: fp16, outcome: succeeded}
            exp_annotations:
              summary: Building bert in run-3 on orin took 2.0 times as long as it used to

  - name: unnamed models of different workloads are not compared
    interval: 10m
    input_series:
      - series: trt_recent_build_seconds{workload="ci-0", container="ci-0", model="unknown", precision="fp16", outcome="succeeded", build_id="b0"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{workload="ci-0", container="ci-0", model="unknown", precision="fp16", outcome="succeeded", build_id="b0"}
        values: 0
      - series: trt_recent_build_seconds{workload="ci-1", container="ci-1", model="unknown", precision="fp16", outcome="succeeded", build_id="b1"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{workload="ci-1", container="ci-1", model="unknown", precision="fp16", outcome="succeeded", build_id="b1"}
        values: -3600
      - series: trt_recent_build_seconds{workload="ci-2", container="ci-2", model="unknown", precision="fp16", outcome="succeeded", build_id="b2"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{workload="ci-2", container="ci-2", model="unknown", precision="fp16", outcome="succeeded", build_id="b2"}
        values: -7200
      - series: trt_recent_build_seconds{workload="ci-3", container="ci-3", model="unknown", precision="fp16", outcome="succeeded", build_id="b3"}
        values: _x12 200
      - series: trt_recent_build_end_timestamp_seconds{workload="ci-3", container="ci-3", model="unknown", precision="fp16", outcome="succeeded", build_id="b3"}
        values: _x12 7190
    alert_rule_test:
      - {alertname: TensorRTBuildSlower, eval_time: 2h10m, exp_alerts: []}

  - name: strongly_typed is compared with the fp16 that it replaces
    interval: 10m
    input_series:
      - series: trt_recent_benchmark_throughput_qps{workload="ci-0", container="ci-0", model="bert", precision="fp16", build_id="b0"}
        values: 500
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="ci-0", container="ci-0", model="bert", precision="fp16", build_id="b0"}
        values: 0
      - series: trt_recent_benchmark_throughput_qps{workload="ci-1", container="ci-1", model="bert", precision="fp16", build_id="b1"}
        values: 500
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="ci-1", container="ci-1", model="bert", precision="fp16", build_id="b1"}
        values: -3600
      - series: trt_recent_benchmark_throughput_qps{workload="ci-2", container="ci-2", model="bert", precision="fp16", build_id="b2"}
        values: 500
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="ci-2", container="ci-2", model="bert", precision="fp16", build_id="b2"}
        values: -7200
      - series: trt_recent_benchmark_throughput_qps{workload="ci-3", container="ci-3", model="bert", precision="strongly_typed", build_id="b3"}
        values: _x12 250
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="ci-3", container="ci-3", model="bert", precision="strongly_typed", build_id="b3"}
        values: _x12 7190
    alert_rule_test:
      - alertname: TensorRTThroughputLower
        eval_time: 2h10m
        exp_alerts:
          - exp_labels: {severity: warning, workload: ci-3, where: ci-3, container: ci-3, model: bert, precision: strongly_typed}
            exp_annotations:
              summary: bert in ci-3 reached only 50% of its usual throughput

  - name: fp32 that is added beside fp16 is quiet
    interval: 10m
    input_series:
      - series: trt_recent_benchmark_throughput_qps{workload="ci-0", container="ci-0", model="bert", precision="fp16", build_id="b0"}
        values: 500
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="ci-0", container="ci-0", model="bert", precision="fp16", build_id="b0"}
        values: 0
      - series: trt_recent_benchmark_throughput_qps{workload="ci-1", container="ci-1", model="bert", precision="fp16", build_id="b1"}
        values: 500
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="ci-1", container="ci-1", model="bert", precision="fp16", build_id="b1"}
        values: -3600
      - series: trt_recent_benchmark_throughput_qps{workload="ci-2", container="ci-2", model="bert", precision="fp16", build_id="b2"}
        values: 500
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="ci-2", container="ci-2", model="bert", precision="fp16", build_id="b2"}
        values: -7200
      - series: trt_recent_benchmark_throughput_qps{workload="ci-3", container="ci-3", model="bert", precision="fp16", build_id="b3"}
        values: _x12 500
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="ci-3", container="ci-3", model="bert", precision="fp16", build_id="b3"}
        values: _x12 7190
      - series: trt_recent_benchmark_throughput_qps{workload="ci-4", container="ci-4", model="bert", precision="fp32", build_id="b4"}
        values: _x12 250
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="ci-4", container="ci-4", model="bert", precision="fp32", build_id="b4"}
        values: _x12 7190
    alert_rule_test:
      - {alertname: TensorRTThroughputLower, eval_time: 2h10m, exp_alerts: []}

  - name: a workload with a past of its own is not held to a faster one
    interval: 10m
    input_series:
      - series: trt_recent_benchmark_throughput_qps{workload="small-batch", model="bert", precision="fp16", build_id="b0"}
        values: 900
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="small-batch", model="bert", precision="fp16", build_id="b0"}
        values: 0
      - series: trt_recent_benchmark_throughput_qps{workload="small-batch", model="bert", precision="fp16", build_id="b1"}
        values: 900
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="small-batch", model="bert", precision="fp16", build_id="b1"}
        values: -3600
      - series: trt_recent_benchmark_throughput_qps{workload="small-batch", model="bert", precision="fp16", build_id="b2"}
        values: 900
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="small-batch", model="bert", precision="fp16", build_id="b2"}
        values: -7200
      - series: trt_recent_benchmark_throughput_qps{workload="small-batch", model="bert", precision="fp16", build_id="b3"}
        values: 900
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="small-batch", model="bert", precision="fp16", build_id="b3"}
        values: -10800
      - series: trt_recent_benchmark_throughput_qps{workload="large-batch", model="bert", precision="fp16", build_id="b4"}
        values: 100
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="large-batch", model="bert", precision="fp16", build_id="b4"}
        values: -14400
      - series: trt_recent_benchmark_throughput_qps{workload="large-batch", model="bert", precision="fp16", build_id="b5"}
        values: 100
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="large-batch", model="bert", precision="fp16", build_id="b5"}
        values: -18000
      - series: trt_recent_benchmark_throughput_qps{workload="large-batch", model="bert", precision="fp16", build_id="b6"}
        values: 100
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="large-batch", model="bert", precision="fp16", build_id="b6"}
        values: -21600
      - series: trt_recent_benchmark_throughput_qps{workload="large-batch", model="bert", precision="fp16", build_id="b7"}
        values: _x12 100
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="large-batch", model="bert", precision="fp16", build_id="b7"}
        values: _x12 7190
    alert_rule_test:
      - {alertname: TensorRTThroughputLower, eval_time: 2h10m, exp_alerts: []}

  - name: a named server is compared with its earlier revisions
    interval: 10m
    input_series:
      - series: trt_recent_server_start_seconds{workload="chat-0", tool="vllm", model="qwen", outcome="succeeded", start_id="b0"}
        values: 100
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat-0", tool="vllm", model="qwen", outcome="succeeded", start_id="b0"}
        values: 0
      - series: trt_recent_server_start_seconds{workload="chat-1", tool="vllm", model="qwen", outcome="succeeded", start_id="b1"}
        values: 100
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat-1", tool="vllm", model="qwen", outcome="succeeded", start_id="b1"}
        values: -3600
      - series: trt_recent_server_start_seconds{workload="chat-2", tool="vllm", model="qwen", outcome="succeeded", start_id="b2"}
        values: 100
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat-2", tool="vllm", model="qwen", outcome="succeeded", start_id="b2"}
        values: -7200
      - series: trt_recent_server_start_seconds{workload="chat-3", tool="vllm", model="qwen", outcome="succeeded", start_id="b3"}
        values: _x12 300
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat-3", tool="vllm", model="qwen", outcome="succeeded", start_id="b3"}
        values: _x12 7190
    alert_rule_test:
      - alertname: TensorRTServerStartSlower
        eval_time: 2h10m
        exp_alerts:
          - exp_labels: {severity: warning, workload: chat-3, where: chat-3, tool: vllm, model: qwen, outcome: succeeded}
            exp_annotations:
              summary: vllm (qwen) in chat-3 took 3.0 times as long to start as it used to

  - name: what is still built, though in under a minute, is no baseline for what is added
    interval: 10m
    input_series:
      - series: trt_recent_build_seconds{workload="a", model="bert", precision="fp16", outcome="succeeded", build_id="b0"}
        values: 45
      - series: trt_recent_build_end_timestamp_seconds{workload="a", model="bert", precision="fp16", outcome="succeeded", build_id="b0"}
        values: 0
      - series: trt_recent_build_seconds{workload="a", model="bert", precision="fp16", outcome="succeeded", build_id="b1"}
        values: 45
      - series: trt_recent_build_end_timestamp_seconds{workload="a", model="bert", precision="fp16", outcome="succeeded", build_id="b1"}
        values: -3600
      - series: trt_recent_build_seconds{workload="a", model="bert", precision="fp16", outcome="succeeded", build_id="b2"}
        values: 45
      - series: trt_recent_build_end_timestamp_seconds{workload="a", model="bert", precision="fp16", outcome="succeeded", build_id="b2"}
        values: -7200
      - series: trt_recent_build_seconds{workload="a", model="bert", precision="fp16", outcome="succeeded", build_id="b3"}
        values: _x12 45
      - series: trt_recent_build_end_timestamp_seconds{workload="a", model="bert", precision="fp16", outcome="succeeded", build_id="b3"}
        values: _x12 7190
      - series: trt_recent_build_seconds{workload="a", model="bert", precision="strongly_typed", outcome="succeeded", build_id="b4"}
        values: _x12 400
      - series: trt_recent_build_end_timestamp_seconds{workload="a", model="bert", precision="strongly_typed", outcome="succeeded", build_id="b4"}
        values: _x12 7190
    alert_rule_test:
      - {alertname: TensorRTBuildSlower, eval_time: 2h10m, exp_alerts: []}

  - name: a first fp32 run, hours after the last fp16 run, is quiet
    interval: 10m
    input_series:
      - series: trt_recent_benchmark_throughput_qps{workload="a", model="bert", precision="fp16", build_id="b0"}
        values: 500
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="a", model="bert", precision="fp16", build_id="b0"}
        values: 0
      - series: trt_recent_benchmark_throughput_qps{workload="a", model="bert", precision="fp16", build_id="b1"}
        values: 500
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="a", model="bert", precision="fp16", build_id="b1"}
        values: -3600
      - series: trt_recent_benchmark_throughput_qps{workload="a", model="bert", precision="fp16", build_id="b2"}
        values: 500
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="a", model="bert", precision="fp16", build_id="b2"}
        values: -7200
      - series: trt_recent_benchmark_throughput_qps{workload="a", model="bert", precision="fp32", build_id="b3"}
        values: _x12 200
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="a", model="bert", precision="fp32", build_id="b3"}
        values: _x12 7190
    alert_rule_test:
      - {alertname: TensorRTThroughputLower, eval_time: 2h10m, exp_alerts: []}

  - name: two files called model.onnx are not compared
    interval: 10m
    input_series:
      - series: trt_recent_benchmark_throughput_qps{workload="detector", model="model", precision="fp16", build_id="b0"}
        values: 900
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="detector", model="model", precision="fp16", build_id="b0"}
        values: 0
      - series: trt_recent_benchmark_throughput_qps{workload="detector", model="model", precision="fp16", build_id="b1"}
        values: 900
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="detector", model="model", precision="fp16", build_id="b1"}
        values: -3600
      - series: trt_recent_benchmark_throughput_qps{workload="detector", model="model", precision="fp16", build_id="b2"}
        values: 900
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="detector", model="model", precision="fp16", build_id="b2"}
        values: -7200
      - series: trt_recent_benchmark_throughput_qps{workload="segmenter", model="model", precision="fp16", build_id="b3"}
        values: _x12 20
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="segmenter", model="model", precision="fp16", build_id="b3"}
        values: _x12 7190
    alert_rule_test:
      - {alertname: TensorRTThroughputLower, eval_time: 2h10m, exp_alerts: []}

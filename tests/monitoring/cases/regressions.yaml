# Each build runs in a new pod on another node, and is scraped once. The last of each model ends at 2h.
tests:
  - name: a build takes twice as long as the longest of three before it
    interval: 10m
    input_series:
      - series: trt_recent_build_seconds{workload="build", pod="p0", node="n0", model="bert", outcome="succeeded", build_id="bert0"}
        values: 90
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p0", node="n0", model="bert", outcome="succeeded", build_id="bert0"}
        values: 0
      - series: trt_recent_build_seconds{workload="build", pod="p1", node="n1", model="bert", outcome="succeeded", build_id="bert1"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p1", node="n1", model="bert", outcome="succeeded", build_id="bert1"}
        values: -3600
      - series: trt_recent_build_seconds{workload="build", pod="p2", node="n2", model="bert", outcome="succeeded", build_id="bert2"}
        values: 95
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p2", node="n2", model="bert", outcome="succeeded", build_id="bert2"}
        values: -7200
      - series: trt_recent_build_seconds{workload="build", pod="p3", node="n3", model="bert", outcome="succeeded", build_id="bert3"}
        values: _x12 200
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p3", node="n3", model="bert", outcome="succeeded", build_id="bert3"}
        values: _x12 7190
    alert_rule_test:
      - alertname: TensorRTBuildSlower
        eval_time: 2h10m
        exp_alerts:
          - exp_labels: {severity: warning, workload: build, where: build, node: n3, model: bert, outcome: succeeded}
            exp_annotations:
              summary: Building bert in build took 2.0 times as long as it used to
      - {alertname: TensorRTBuildSlower, eval_time: 3h10m, exp_alerts: []}

  - name: builds that were always unequal are quiet
    interval: 10m
    input_series:
      - series: trt_recent_build_seconds{workload="build", pod="p0", node="n0", model="detr", outcome="succeeded", build_id="detr0"}
        values: 20
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p0", node="n0", model="detr", outcome="succeeded", build_id="detr0"}
        values: 0
      - series: trt_recent_build_seconds{workload="build", pod="p1", node="n1", model="detr", outcome="succeeded", build_id="detr1"}
        values: 190
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p1", node="n1", model="detr", outcome="succeeded", build_id="detr1"}
        values: -3600
      - series: trt_recent_build_seconds{workload="build", pod="p2", node="n2", model="detr", outcome="succeeded", build_id="detr2"}
        values: 25
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p2", node="n2", model="detr", outcome="succeeded", build_id="detr2"}
        values: -7200
      - series: trt_recent_build_seconds{workload="build", pod="p3", node="n3", model="detr", outcome="succeeded", build_id="detr3"}
        values: _x12 200
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p3", node="n3", model="detr", outcome="succeeded", build_id="detr3"}
        values: _x12 7190
    alert_rule_test:
      - {alertname: TensorRTBuildSlower, eval_time: 2h10m, exp_alerts: []}

  - name: a build of under a minute is quiet
    interval: 10m
    input_series:
      - series: trt_recent_build_seconds{workload="build", pod="p0", node="n0", model="mnist", outcome="succeeded", build_id="mnist0"}
        values: 5
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p0", node="n0", model="mnist", outcome="succeeded", build_id="mnist0"}
        values: 0
      - series: trt_recent_build_seconds{workload="build", pod="p1", node="n1", model="mnist", outcome="succeeded", build_id="mnist1"}
        values: 5
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p1", node="n1", model="mnist", outcome="succeeded", build_id="mnist1"}
        values: -3600
      - series: trt_recent_build_seconds{workload="build", pod="p2", node="n2", model="mnist", outcome="succeeded", build_id="mnist2"}
        values: 5
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p2", node="n2", model="mnist", outcome="succeeded", build_id="mnist2"}
        values: -7200
      - series: trt_recent_build_seconds{workload="build", pod="p3", node="n3", model="mnist", outcome="succeeded", build_id="mnist3"}
        values: _x12 50
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p3", node="n3", model="mnist", outcome="succeeded", build_id="mnist3"}
        values: _x12 7190
    alert_rule_test:
      - {alertname: TensorRTBuildSlower, eval_time: 2h10m, exp_alerts: []}

  - name: two earlier builds are too few
    interval: 10m
    input_series:
      - series: trt_recent_build_seconds{workload="build", pod="p0", node="n0", model="bert", outcome="succeeded", build_id="bert0"}
        values: 90
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p0", node="n0", model="bert", outcome="succeeded", build_id="bert0"}
        values: 0
      - series: trt_recent_build_seconds{workload="build", pod="p1", node="n1", model="bert", outcome="succeeded", build_id="bert1"}
        values: 100
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p1", node="n1", model="bert", outcome="succeeded", build_id="bert1"}
        values: -3600
      - series: trt_recent_build_seconds{workload="build", pod="p2", node="n2", model="bert", outcome="succeeded", build_id="bert2"}
        values: _x12 200
      - series: trt_recent_build_end_timestamp_seconds{workload="build", pod="p2", node="n2", model="bert", outcome="succeeded", build_id="bert2"}
        values: _x12 7190
    alert_rule_test:
      - {alertname: TensorRTBuildSlower, eval_time: 2h10m, exp_alerts: []}

  - name: throughput falls to 60% of the median
    interval: 10m
    input_series:
      - series: trt_recent_benchmark_throughput_qps{workload="build", pod="p0", node="n0", model="bert", build_id="bert0"}
        values: 400
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="build", pod="p0", node="n0", model="bert", build_id="bert0"}
        values: 0
      - series: trt_recent_benchmark_throughput_qps{workload="build", pod="p1", node="n1", model="bert", build_id="bert1"}
        values: 500
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="build", pod="p1", node="n1", model="bert", build_id="bert1"}
        values: -3600
      - series: trt_recent_benchmark_throughput_qps{workload="build", pod="p2", node="n2", model="bert", build_id="bert2"}
        values: 900
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="build", pod="p2", node="n2", model="bert", build_id="bert2"}
        values: -7200
      - series: trt_recent_benchmark_throughput_qps{workload="build", pod="p3", node="n3", model="bert", build_id="bert3"}
        values: _x12 300
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="build", pod="p3", node="n3", model="bert", build_id="bert3"}
        values: _x12 7190
    alert_rule_test:
      - alertname: TensorRTThroughputLower
        eval_time: 2h10m
        exp_alerts:
          - exp_labels: {severity: warning, workload: build, where: build, node: n3, model: bert}
            exp_annotations:
              summary: bert in build reached only 60% of its usual throughput
      - {alertname: TensorRTThroughputLower, eval_time: 3h10m, exp_alerts: []}

  - name: one lucky benchmark does not raise the bar
    interval: 10m
    input_series:
      - series: trt_recent_benchmark_throughput_qps{workload="build", pod="p0", node="n0", model="bert", build_id="bert0"}
        values: 400
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="build", pod="p0", node="n0", model="bert", build_id="bert0"}
        values: 0
      - series: trt_recent_benchmark_throughput_qps{workload="build", pod="p1", node="n1", model="bert", build_id="bert1"}
        values: 500
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="build", pod="p1", node="n1", model="bert", build_id="bert1"}
        values: -3600
      - series: trt_recent_benchmark_throughput_qps{workload="build", pod="p2", node="n2", model="bert", build_id="bert2"}
        values: 900
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="build", pod="p2", node="n2", model="bert", build_id="bert2"}
        values: -7200
      - series: trt_recent_benchmark_throughput_qps{workload="build", pod="p3", node="n3", model="bert", build_id="bert3"}
        values: _x12 450
      - series: trt_recent_benchmark_end_timestamp_seconds{workload="build", pod="p3", node="n3", model="bert", build_id="bert3"}
        values: _x12 7190
    alert_rule_test:
      - {alertname: TensorRTThroughputLower, eval_time: 2h10m, exp_alerts: []}

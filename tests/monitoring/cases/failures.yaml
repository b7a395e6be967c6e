# The clock starts at 0, so a negative timestamp is an old log.
tests:
  - name: a Job that was scraped only once fires for 15 minutes
    interval: 1m
    input_series:
      - series: trt_last_build_timestamp_seconds{instance="10.0.0.7:10480", namespace="vision", workload="build", pod="build-x7k2p", model="resnet", outcome="failed", reason="out_of_memory"}
        values: _x10 590 stale
    alert_rule_test:
      - {alertname: TensorRTBuildFailed, eval_time: 9m, exp_alerts: []}
      - alertname: TensorRTBuildFailed
        eval_time: 24m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: vision, workload: build, where: build, model: resnet, outcome: failed, reason: out_of_memory}
            exp_annotations:
              summary: "Building resnet failed in vision/build: out_of_memory"
      - {alertname: TensorRTBuildFailed, eval_time: 25m, exp_alerts: []}

  - name: an old log, a success and an unfinished build are quiet
    interval: 1m
    input_series:
      - series: trt_last_build_timestamp_seconds{model="resnet", outcome="failed", reason="crashed"}
        values: -7200+0x10
      - series: trt_last_build_timestamp_seconds{model="resnet", outcome="succeeded"}
        values: 60+0x10
      - series: trt_last_build_timestamp_seconds{model="resnet", outcome="unfinished"}
        values: 60+0x10
    alert_rule_test:
      - {alertname: TensorRTBuildFailed, eval_time: 5m, exp_alerts: []}

  - name: an old failure that folds is quiet, and a new one that folds says where
    interval: 1m
    input_series:
      - series: trt_last_build_timestamp_seconds{namespace="ci", workload="sweep", pod="sweep-x7k2p", model="m1", outcome="failed", reason="crashed"}
        values: -3600+0x4 stale
      - series: trt_last_build_timestamp_seconds{namespace="ci", workload="sweep", model="other", outcome="failed", reason="crashed"}
        values: _x5 -3600+0x4 590+0x5
    alert_rule_test:
      - {alertname: TensorRTBuildFailed, eval_time: 8m, exp_alerts: []}
      - alertname: TensorRTBuildFailed
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: ci, workload: sweep, where: sweep, model: other, outcome: failed, reason: crashed}
            exp_annotations:
              summary: "Building other failed in ci/sweep: crashed"

  - name: without Kubernetes, the place is the syslog sender or else the exporter
    interval: 1m
    input_series:
      - series: trt_last_build_timestamp_seconds{instance="gateway:10480", host="orin-3", model="yolo", outcome="failed", reason="file_io"}
        values: 60+0x10
      - series: trt_last_build_timestamp_seconds{instance="nano-1:10480", model="yolo", outcome="failed", reason="file_io"}
        values: 60+0x10
    alert_rule_test:
      - alertname: TensorRTBuildFailed
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, host: orin-3, where: orin-3, model: yolo, outcome: failed, reason: file_io}
            exp_annotations:
              summary: "Building yolo failed in orin-3: file_io"
          - exp_labels: {severity: warning, where: "nano-1:10480", model: yolo, outcome: failed, reason: file_io}
            exp_annotations:
              summary: "Building yolo failed in nano-1:10480: file_io"

  - name: a Job's container is OOM-killed with its build open
    interval: 1m
    input_series:
      - series: trt_build_start_timestamp_seconds{namespace="llm", workload="build", pod="build-x7k2p", model="llama"}
        values: 0+0x40
      - series: kube_pod_container_status_terminated_reason{namespace="llm", pod="build-x7k2p", container="main", reason="OOMKilled"}
        values: _x10 1+0x30
    alert_rule_test:
      - {alertname: TensorRTBuildOOMKilled, eval_time: 9m, exp_alerts: []}
      - alertname: TensorRTBuildOOMKilled
        eval_time: 11m
        exp_alerts: &oom_killed
          - exp_labels: {severity: warning, namespace: llm, workload: build, where: build, pod: build-x7k2p, model: llama}
            exp_annotations:
              summary: "Building llama was cut short in llm/build: OOMKilled"
      - {alertname: TensorRTBuildOOMKilled, eval_time: 30m, exp_alerts: []}

  - name: a container is OOM-killed in mid-build and restarts
    interval: 1m
    input_series:
      - series: trt_recent_build_end_timestamp_seconds{namespace="llm", workload="build", pod="build-x7k2p", model="llama", outcome="unfinished", build_id="a1"}
        values: _x10 300+0x14 stale
      - series: kube_pod_container_status_last_terminated_reason{namespace="llm", pod="build-x7k2p", container="main", reason="OOMKilled"}
        values: _x10 1+0x30
    alert_rule_test:
      - {alertname: TensorRTBuildOOMKilled, eval_time: 11m, exp_alerts: *oom_killed}
      - {alertname: TensorRTBuildOOMKilled, eval_time: 30m, exp_alerts: []}

  - name: a kill before the build, a kill in another pod and a plain error are quiet
    interval: 1m
    input_series:
      - series: trt_build_start_timestamp_seconds{namespace="llm", pod="a", model="llama"}
        values: 0+0x10
      - series: kube_pod_container_status_last_terminated_reason{namespace="llm", pod="a", reason="OOMKilled"}
        values: 1+0x10
      - series: kube_pod_container_status_terminated_reason{namespace="llm", pod="b", reason="OOMKilled"}
        values: 1+0x10
      - series: kube_pod_container_status_terminated_reason{namespace="llm", pod="a", reason="Error"}
        values: 1+0x10
    alert_rule_test:
      - {alertname: TensorRTBuildOOMKilled, eval_time: 5m, exp_alerts: []}

  - name: a build is stuck after two hours, unless its log is days old
    interval: 1m
    input_series:
      - series: trt_build_start_timestamp_seconds{host="orin-3", model="yolo"}
        values: 0+0x130
      - series: trt_build_start_timestamp_seconds{host="orin-4", model="yolo"}
        values: -259200+0x130
    alert_rule_test:
      - {alertname: TensorRTBuildStuck, eval_time: 2h, exp_alerts: []}
      - alertname: TensorRTBuildStuck
        eval_time: 2h10m
        exp_alerts:
          - exp_labels: {severity: warning, host: orin-3, where: orin-3, model: yolo}
            exp_annotations:
              summary: Building yolo in orin-3 has no result after 2h 10m 0s

  - name: two replicas fail to load an engine, and so its model
    interval: 1m
    input_series:
      - series: trt_last_engine_load_failure_timestamp_seconds{namespace="serving", workload="triton", pod="a", model="bert", reason="version_mismatch"}
        values: 30+0x30
      - series: trt_last_engine_load_failure_timestamp_seconds{namespace="serving", workload="triton", pod="b", model="bert", reason="version_mismatch"}
        values: 40+0x30
      - series: trt_last_model_load_failure_timestamp_seconds{namespace="serving", workload="triton", pod="a", model="bert", reason="version_mismatch"}
        values: 30+0x30
    alert_rule_test:
      - alertname: TensorRTEngineLoadFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: serving, workload: triton, where: triton, model: bert, reason: version_mismatch}
            exp_annotations:
              summary: "The engine of bert did not load in serving/triton: version_mismatch"
      - alertname: TensorRTModelLoadFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: serving, workload: triton, where: triton, model: bert, reason: version_mismatch}
            exp_annotations:
              summary: "Triton could not load bert in serving/triton: version_mismatch"
      - {alertname: TensorRTEngineLoadFailed, eval_time: 20m, exp_alerts: []}
      - {alertname: TensorRTModelLoadFailed, eval_time: 20m, exp_alerts: []}

  - name: a model that stays down fires once, with its latest reason, until a rollout mends it
    interval: 1m
    input_series:
      - series: trt_last_model_load_failure_timestamp_seconds{workload="triton", pod="old", node="n1", model="bert", reason="file_io"}
        values: 10+0x30
      - series: trt_last_model_load_failure_timestamp_seconds{workload="triton", pod="old", node="n1", model="bert", reason="missing_plugin"}
        values: 30+0x30
      - series: trt_model_ready{workload="triton", pod="old", node="n1", model="bert", version="1"}
        values: 0+0x30
      - series: trt_model_ready{workload="triton", pod="new", node="n2", model="bert", version="1"}
        values: _x20 1+0x10
    alert_rule_test:
      - {alertname: TensorRTModelNotReady, eval_time: 5m, exp_alerts: []}
      - alertname: TensorRTModelNotReady
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, workload: triton, where: triton, model: bert, reason: missing_plugin}
            exp_annotations:
              summary: "No version of bert is ready in triton: missing_plugin"
      - {alertname: TensorRTModelNotReady, eval_time: 21m, exp_alerts: []}

  - name: a model with another version ready, or from an old log, is quiet
    interval: 1m
    input_series:
      - series: trt_last_model_load_failure_timestamp_seconds{instance="a", model="bert", reason="file_io"}
        values: 10+0x20
      - series: trt_model_ready{instance="a", model="bert", version="1"}
        values: 1+0x20
      - series: trt_model_ready{instance="a", model="bert", version="2"}
        values: 0+0x20
      - series: trt_last_model_load_failure_timestamp_seconds{instance="a", model="yolo", reason="file_io"}
        values: -259200+0x20
      - series: trt_model_ready{instance="a", model="yolo", version="1"}
        values: 0+0x20
    alert_rule_test:
      - {alertname: TensorRTModelNotReady, eval_time: 15m, exp_alerts: []}

  - name: a benchmark that failed fires for 15 minutes, and its error raises no second alert
    interval: 1m
    input_series:
      - series: trt_last_benchmark_failure_timestamp_seconds{workload="build", pod="a", model="bert", reason="cuda_error"}
        values: 30+0x30
      - series: trt_last_runtime_error_timestamp_seconds{workload="build", pod="a", model="bert", reason="cuda_error"}
        values: 30+0x30
    alert_rule_test:
      - {alertname: TensorRTRuntimeErrors, eval_time: 2m, exp_alerts: []}
      - alertname: TensorRTBenchmarkFailed
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: warning, workload: build, where: build, model: bert, reason: cuda_error}
            exp_annotations:
              summary: "The engine of bert did not run in build: cuda_error"
      - {alertname: TensorRTBenchmarkFailed, eval_time: 20m, exp_alerts: []}

  - name: a namespace of the user's own tells two devices with one name apart
    interval: 1m
    input_series:
      - series: trt_last_engine_load_failure_timestamp_seconds{namespace="plant-a", host="jetson", model="yolo", reason="file_io"}
        values: 60+0x9
      - series: trt_last_engine_load_failure_timestamp_seconds{namespace="plant-b", host="jetson", model="yolo", reason="file_io"}
        values: 60+0x9
    alert_rule_test:
      - alertname: TensorRTEngineLoadFailed
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: plant-a, host: jetson, where: jetson, model: yolo, reason: file_io}
            exp_annotations:
              summary: "The engine of yolo did not load in jetson: file_io"
          - exp_labels: {severity: warning, namespace: plant-b, host: jetson, where: jetson, model: yolo, reason: file_io}
            exp_annotations:
              summary: "The engine of yolo did not load in jetson: file_io"

  - name: a failure names the program and the device, with or without the gateway's namespace
    interval: 1m
    input_series:
      - series: trt_last_engine_load_failure_timestamp_seconds{namespace="mon", pod="gateway-0", host="orin-1", program="detector", model="yolo", reason="file_io"}
        values: 60+0x9
      - series: trt_last_engine_load_failure_timestamp_seconds{host="orin-2", program="detector", model="yolo", reason="file_io"}
        values: 60+0x9
      - series: trt_last_engine_load_failure_timestamp_seconds{namespace="prod", workload="search", host="gpu-1", model="yolo", reason="file_io"}
        values: 60+0x9
    alert_rule_test:
      - alertname: TensorRTEngineLoadFailed
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: mon, host: orin-1, where: orin-1, program: detector, model: yolo, reason: file_io}
            exp_annotations:
              summary: "The engine of yolo did not load in detector on orin-1: file_io"
          - exp_labels: {severity: warning, host: orin-2, where: orin-2, program: detector, model: yolo, reason: file_io}
            exp_annotations:
              summary: "The engine of yolo did not load in detector on orin-2: file_io"
          - exp_labels: {severity: warning, namespace: prod, workload: search, host: gpu-1, where: search, model: yolo, reason: file_io}
            exp_annotations:
              summary: "The engine of yolo did not load in prod/search: file_io"

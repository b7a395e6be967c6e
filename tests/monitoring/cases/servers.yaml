# The clock starts at 0, so a negative timestamp is an old log.
tests:
  - name: three replicas that fail to start once each raise one warning, for 15 minutes
    interval: 1m
    input_series:
      - series: trt_recent_server_start_end_timestamp_seconds{namespace="llm", workload="chat", pod="a", tool="vllm", model="qwen", start_id="a", outcome="failed", reason="out_of_memory"}
        values: _x5 300+0x14 stale
      - series: trt_last_server_failure_timestamp_seconds{namespace="llm", workload="chat", pod="a", tool="vllm", model="qwen", stage="start", reason="out_of_memory"}
        values: _x5 300+0x25
      - series: trt_recent_server_start_end_timestamp_seconds{namespace="llm", workload="chat", pod="b", tool="vllm", model="qwen", start_id="b", outcome="failed", reason="out_of_memory"}
        values: _x5 300+0x14 stale
      - series: trt_last_server_failure_timestamp_seconds{namespace="llm", workload="chat", pod="b", tool="vllm", model="qwen", stage="start", reason="out_of_memory"}
        values: _x5 300+0x25
      - series: trt_recent_server_start_end_timestamp_seconds{namespace="llm", workload="chat", pod="c", tool="vllm", model="qwen", start_id="c", outcome="failed", reason="out_of_memory"}
        values: _x5 300+0x14 stale
      - series: trt_last_server_failure_timestamp_seconds{namespace="llm", workload="chat", pod="c", tool="vllm", model="qwen", stage="start", reason="out_of_memory"}
        values: _x5 300+0x25
    alert_rule_test:
      - {alertname: TensorRTServerStartFailed, eval_time: 4m, exp_alerts: []}
      - alertname: TensorRTServerStartFailed
        eval_time: 19m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: llm, workload: chat, where: chat, tool: vllm, model: qwen, stage: start, reason: out_of_memory}
            exp_annotations:
              summary: "vllm (qwen) did not start in llm/chat: out_of_memory"
      - {alertname: TensorRTServerStartFailed, eval_time: 20m, exp_alerts: []}
      - {alertname: TensorRTServerCrashed, eval_time: 10m, exp_alerts: []}
      - {alertname: TensorRTServerCrashLooping, eval_time: 10m, exp_alerts: []}

  - name: a lone Triton, which has no model label, crashes once
    interval: 1m
    input_series:
      - series: trt_last_server_failure_timestamp_seconds{instance="gpu-1:10480", tool="triton", stage="serving", reason="crashed"}
        values: _x5 300+0x25
    alert_rule_test:
      - alertname: TensorRTServerCrashed
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: warning, where: "gpu-1:10480", tool: triton, stage: serving, reason: crashed}
            exp_annotations:
              summary: "triton crashed in gpu-1:10480: crashed"
      - {alertname: TensorRTServerCrashed, eval_time: 20m, exp_alerts: []}
      - {alertname: TensorRTServerStartFailed, eval_time: 6m, exp_alerts: []}
      - {alertname: TensorRTServerCrashLooping, eval_time: 6m, exp_alerts: []}

  - name: a loop of failed starts fires from the third, and ends 15 minutes after the last
    interval: 1m
    input_series:
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", start_id="s0", outcome="failed", reason="out_of_memory"}
        values: _x1 60+0x14 stale
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", start_id="s1", outcome="failed", reason="out_of_memory"}
        values: _x3 180+0x14 stale
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", start_id="s2", outcome="failed", reason="out_of_memory"}
        values: _x8 480+0x14 stale
      - series: trt_last_server_failure_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", stage="start", reason="out_of_memory"}
        values: _ 60 60 180+0x4 480+0x22
      - series: trt_server_ready{workload="chat", pod="a", tool="vllm", model="qwen"}
        values: 0+0x13 1+0x16
    alert_rule_test:
      - {alertname: TensorRTServerCrashLooping, eval_time: 7m, exp_alerts: []}
      - alertname: TensorRTServerCrashLooping
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: critical, workload: chat, where: chat, tool: vllm, model: qwen}
            exp_annotations:
              summary: "vllm (qwen) keeps failing in chat: 3 times in an hour"
      - {alertname: TensorRTServerCrashLooping, eval_time: 23m, exp_alerts: []}

  - name: a loop of long starts goes on firing between its failures, until the pod is deleted
    interval: 1m
    input_series:
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", start_id="s0", outcome="failed", reason="out_of_memory"}
        values: _x1 60+0x14 stale
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", start_id="s1", outcome="failed", reason="out_of_memory"}
        values: _x21 1260+0x14 stale
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", start_id="s2", outcome="failed", reason="out_of_memory"}
        values: _x41 2460+0x14 stale
      - series: trt_last_server_failure_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", stage="start", reason="out_of_memory"}
        values: _ 60+0x19 1260+0x19 2460+0x20
      - series: trt_server_ready{workload="chat", pod="a", tool="vllm", model="qwen"}
        values: 0+0x58 stale
    alert_rule_test:
      - alertname: TensorRTServerCrashLooping
        eval_time: 58m
        exp_alerts:
          - exp_labels: {severity: critical, workload: chat, where: chat, tool: vllm, model: qwen}
            exp_annotations:
              summary: "vllm (qwen) keeps failing in chat: 3 times in an hour"
      - {alertname: TensorRTServerCrashLooping, eval_time: 59m, exp_alerts: []}

  - name: crashes for different reasons and a failed start add up, though no scrape sees the server down
    interval: 1m
    input_series:
      - series: trt_last_server_failure_timestamp_seconds{workload="vision", pod="a", tool="triton", stage="serving", reason="restarted"}
        values: _ 60+0x20
      - series: trt_last_server_failure_timestamp_seconds{workload="vision", pod="a", tool="triton", stage="serving", reason="crashed"}
        values: _x4 240+0x5 600+0x10
      - series: trt_recent_server_start_end_timestamp_seconds{workload="vision", pod="a", tool="triton", start_id="s0", outcome="failed", reason="out_of_memory"}
        values: _x7 420+0x14 stale
      - series: trt_last_server_failure_timestamp_seconds{workload="vision", pod="a", tool="triton", stage="start", reason="out_of_memory"}
        values: _x7 420+0x14
      - series: trt_server_ready{workload="vision", pod="a", tool="triton"}
        values: 1+0x20
    alert_rule_test:
      - {alertname: TensorRTServerCrashLooping, eval_time: 6m, exp_alerts: []}
      - alertname: TensorRTServerCrashLooping
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: critical, workload: vision, where: vision, tool: triton}
            exp_annotations:
              summary: "triton keeps failing in vision: 3 times in an hour"
      - alertname: TensorRTServerCrashLooping
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: critical, workload: vision, where: vision, tool: triton}
            exp_annotations:
              summary: "triton keeps failing in vision: 4 times in an hour"

  - name: crashes that are more than an hour apart are no loop
    interval: 1m
    input_series:
      - series: trt_last_server_failure_timestamp_seconds{workload="vision", pod="a", tool="triton", stage="serving", reason="out_of_memory"}
        values: _ 60+0x34 2160+0x34 4260+0x10
    alert_rule_test:
      - {alertname: TensorRTServerCrashLooping, eval_time: 75m, exp_alerts: []}

  - name: two exporters that read one log count each failure once
    interval: 1m
    input_series:
      - series: trt_recent_server_start_end_timestamp_seconds{instance="x", workload="chat", pod="a", tool="vllm", model="qwen", start_id="s1", outcome="failed", reason="out_of_memory"}
        values: _x1 60+0x14 stale
      - series: trt_recent_server_start_end_timestamp_seconds{instance="x", workload="chat", pod="a", tool="vllm", model="qwen", start_id="s3", outcome="failed", reason="out_of_memory"}
        values: _x3 180+0x14 stale
      - series: trt_recent_server_start_end_timestamp_seconds{instance="y", workload="chat", pod="a", tool="vllm", model="qwen", start_id="s1", outcome="failed", reason="out_of_memory"}
        values: _x1 60+0x14 stale
      - series: trt_recent_server_start_end_timestamp_seconds{instance="y", workload="chat", pod="a", tool="vllm", model="qwen", start_id="s3", outcome="failed", reason="out_of_memory"}
        values: _x3 180+0x14 stale
      - series: trt_last_server_failure_timestamp_seconds{instance="x", workload="chat", pod="a", tool="vllm", model="qwen", stage="start", reason="out_of_memory"}
        values: _ 60 60 180+0x5
      - series: trt_last_server_failure_timestamp_seconds{instance="y", workload="chat", pod="a", tool="vllm", model="qwen", stage="start", reason="out_of_memory"}
        values: _ 60 60 180+0x5
    alert_rule_test:
      - {alertname: TensorRTServerCrashLooping, eval_time: 5m, exp_alerts: []}

  - name: a broken model that keeps Triton down on two nodes pages once, and hides no other workload's model
    interval: 1m
    input_series:
      - series: trt_recent_server_start_end_timestamp_seconds{workload="vision", pod="a", node="a", tool="triton", start_id="a1", outcome="failed", reason="file_io"}
        values: _x1 60+0x14 stale
      - series: trt_recent_server_start_end_timestamp_seconds{workload="vision", pod="a", node="a", tool="triton", start_id="a2", outcome="failed", reason="file_io"}
        values: _x2 120+0x14 stale
      - series: trt_recent_server_start_end_timestamp_seconds{workload="vision", pod="a", node="a", tool="triton", start_id="a4", outcome="failed", reason="file_io"}
        values: _x4 240+0x14 stale
      - series: trt_server_ready{workload="vision", pod="a", node="a", tool="triton"}
        values: 0+0x15
      - series: trt_last_model_load_failure_timestamp_seconds{workload="vision", pod="a", node="a", model="bert", reason="file_io"}
        values: _ 60 120 120 240+0x11
      - series: trt_model_ready{workload="vision", pod="a", node="a", model="bert", version="1"}
        values: _ 0+0x14
      - series: trt_recent_server_start_end_timestamp_seconds{workload="vision", pod="b", node="b", tool="triton", start_id="b1", outcome="failed", reason="file_io"}
        values: _x1 60+0x14 stale
      - series: trt_recent_server_start_end_timestamp_seconds{workload="vision", pod="b", node="b", tool="triton", start_id="b2", outcome="failed", reason="file_io"}
        values: _x2 120+0x14 stale
      - series: trt_recent_server_start_end_timestamp_seconds{workload="vision", pod="b", node="b", tool="triton", start_id="b4", outcome="failed", reason="file_io"}
        values: _x4 240+0x14 stale
      - series: trt_server_ready{workload="vision", pod="b", node="b", tool="triton"}
        values: 0+0x15
      - series: trt_last_model_load_failure_timestamp_seconds{workload="vision", pod="b", node="b", model="bert", reason="file_io"}
        values: _ 60 120 120 240+0x11
      - series: trt_model_ready{workload="vision", pod="b", node="b", model="bert", version="1"}
        values: _ 0+0x14
      - series: trt_last_model_load_failure_timestamp_seconds{workload="speech", model="whisper", reason="file_io"}
        values: _ 60+0x14
      - series: trt_model_ready{workload="speech", model="whisper", version="1"}
        values: _ 0+0x14
    alert_rule_test:
      - alertname: TensorRTServerCrashLooping
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, workload: vision, where: vision, tool: triton}
            exp_annotations:
              summary: "triton keeps failing in vision: 3 times in an hour"
      - alertname: TensorRTModelNotReady
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, workload: speech, where: speech, model: whisper, reason: file_io}
            exp_annotations:
              summary: "No version of whisper is ready in speech: file_io"

  - name: a start and a load are stuck after half an hour, until they end
    interval: 1m
    input_series:
      - series: trt_server_starting_timestamp_seconds{workload="vision", pod="a", tool="triton"}
        values: 0+0x45 stale
      - series: trt_model_loading_timestamp_seconds{workload="vision", pod="a", model="bert", version="1"}
        values: 60+0x45 stale
    alert_rule_test:
      - {alertname: TensorRTServerStartStuck, eval_time: 30m, exp_alerts: []}
      - {alertname: TensorRTModelLoadStuck, eval_time: 30m, exp_alerts: []}
      - alertname: TensorRTServerStartStuck
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, workload: vision, where: vision, tool: triton}
            exp_annotations:
              summary: "triton in vision is still starting after 40m 0s"
      - alertname: TensorRTModelLoadStuck
        eval_time: 40m
        exp_alerts:
          - exp_labels: {severity: warning, workload: vision, where: vision, model: bert, version: "1"}
            exp_annotations:
              summary: "Triton in vision is still loading bert after 39m 0s"
      - {alertname: TensorRTServerStartStuck, eval_time: 46m, exp_alerts: []}
      - {alertname: TensorRTModelLoadStuck, eval_time: 46m, exp_alerts: []}

  - name: runtime errors fire for as long as they repeat, and a fallback for 15 minutes
    interval: 1m
    input_series:
      - series: trt_last_runtime_error_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", reason="cuda_error"}
        values: 0+60x20 1200+0x20
      - series: trt_last_fallback_timestamp_seconds{host="orin-3", tool="onnxruntime", model="yolo", reason="missing_dependency"}
        values: 60+0x40
    alert_rule_test:
      - alertname: TensorRTRuntimeErrors
        eval_time: 34m
        exp_alerts:
          - exp_labels: {severity: warning, workload: chat, where: chat, tool: vllm, model: qwen, reason: cuda_error}
            exp_annotations:
              summary: "vllm (qwen) has runtime errors in chat: cuda_error"
      - {alertname: TensorRTRuntimeErrors, eval_time: 35m, exp_alerts: []}
      - alertname: TensorRTFallback
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: warning, host: orin-3, where: orin-3, tool: onnxruntime, model: yolo, reason: missing_dependency}
            exp_annotations:
              summary: "onnxruntime (yolo) went on without TensorRT in orin-3: missing_dependency"
      - {alertname: TensorRTFallback, eval_time: 16m, exp_alerts: []}

  - name: a log of three days ago, read over several scrapes, raises nothing
    interval: 1m
    input_series:
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", start_id="s0", outcome="failed", reason="out_of_memory"}
        values: -259200+0x14
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", start_id="s1", outcome="failed", reason="out_of_memory"}
        values: -258900+0x14
      - series: trt_recent_server_start_end_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", start_id="s2", outcome="failed", reason="out_of_memory"}
        values: -258600+0x14
      - series: trt_last_server_failure_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", stage="start", reason="out_of_memory"}
        values: -259200+300x2 -258600+0x11
      - series: trt_last_server_failure_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", stage="serving", reason="out_of_memory"}
        values: -258000+300x4 -256800+0x9
      - series: trt_server_ready{workload="chat", pod="a", tool="vllm", model="qwen"}
        values: 0+0x14
      - series: trt_server_starting_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen"}
        values: -256000+0x14
      - series: trt_model_loading_timestamp_seconds{workload="vision", model="bert", version="1"}
        values: -256000+0x14
      - series: trt_last_runtime_error_timestamp_seconds{workload="chat", pod="a", tool="vllm", model="qwen", reason="out_of_memory"}
        values: -258000+300x4 -256800+0x9
      - series: trt_last_fallback_timestamp_seconds{tool="onnxruntime", model="yolo", reason="out_of_memory"}
        values: -258000+0x14
    alert_rule_test:
      - {alertname: TensorRTServerStartFailed, eval_time: 10m, exp_alerts: []}
      - {alertname: TensorRTServerCrashed, eval_time: 10m, exp_alerts: []}
      - {alertname: TensorRTServerCrashLooping, eval_time: 10m, exp_alerts: []}
      - {alertname: TensorRTServerStartStuck, eval_time: 10m, exp_alerts: []}
      - {alertname: TensorRTModelLoadStuck, eval_time: 10m, exp_alerts: []}
      - {alertname: TensorRTRuntimeErrors, eval_time: 10m, exp_alerts: []}
      - {alertname: TensorRTFallback, eval_time: 10m, exp_alerts: []}

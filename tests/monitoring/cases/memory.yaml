tests:
  - name: a peak is judged against its own kind of GPU, for an hour
    interval: 1m
    input_series:
      - series: trt_gpu_capacity_mib{gpu_model="L4"}
        values: 20000+0x15
      - series: trt_gpu_capacity_mib{gpu_model="H100"}
        values: 80000+0x15
      - series: trt_recent_build_peak_gpu_mem_mib{workload="build", model="unet", gpu_model="L4", build_id="a1"}
        values: 19000+0x15
      - series: trt_recent_build_end_timestamp_seconds{workload="build", model="unet", gpu_model="L4", build_id="a1"}
        values: 0+0x15
      - series: trt_recent_build_peak_gpu_mem_mib{workload="build", model="unet", gpu_model="H100", build_id="a2"}
        values: 19000+0x15
      - series: trt_recent_build_end_timestamp_seconds{workload="build", model="unet", gpu_model="H100", build_id="a2"}
        values: 0+0x15
    alert_rule_test:
      - alertname: TensorRTGpuPeakHigh
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, workload: build, where: build, model: unet, gpu_model: L4}
            exp_annotations:
              summary: Building unet in build took 95% of the memory of its L4
      - {alertname: TensorRTGpuPeakHigh, eval_time: 61m, exp_alerts: []}

  - name: a full GPU fires only while a build is open, and not from an old log
    interval: 1m
    input_series:
      - series: trt_gpu_capacity_mib{host="orin-3", gpu_model="Orin"}
        values: 8000+0x20
      - series: trt_gpu_mem_mib{host="orin-3", gpu_model="Orin", scope="device"}
        values: 4000+0x4 7600+0x15
      - series: trt_gpu_mem_mib{host="orin-3", gpu_model="Orin", scope="managed"}
        values: 7900+0x20
      - series: trt_build_start_timestamp_seconds{host="orin-3", tool="trtexec", model="yolo", precision="fp16"}
        values: 1+0x10 stale
      - series: trt_gpu_capacity_mib{host="orin-4", gpu_model="Orin"}
        values: 8000+0x20
      - series: trt_gpu_mem_mib{host="orin-4", gpu_model="Orin", scope="device"}
        values: 7600+0x20
      - series: trt_build_start_timestamp_seconds{host="orin-4", tool="trtexec", model="yolo", precision="fp16"}
        values: -259200+0x20
    alert_rule_test:
      - {alertname: TensorRTGpuNearlyFull, eval_time: 3m, exp_alerts: []}
      - alertname: TensorRTGpuNearlyFull
        eval_time: 8m
        exp_alerts:
          - exp_labels: {severity: warning, host: orin-3, where: orin-3, tool: trtexec, model: yolo, precision: fp16}
            exp_annotations:
              summary: The GPU on which yolo is building in orin-3 is 95% full
      - {alertname: TensorRTGpuNearlyFull, eval_time: 12m, exp_alerts: []}

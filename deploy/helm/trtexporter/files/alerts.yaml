# Generated from tools/monitoring/alerts by `make monitoring`.
groups:
- name: trtexporter.servers
  rules:
  - alert: TensorRTServerStartFailed
    expr: (max without (instance, pod) (label_replace(label_join(max_over_time(trt_last_server_failure_timestamp_seconds{stage="start"}[15m]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) > time() - 900)
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.tool }}{{ with $labels.model }} ({{ . }}){{ end }} did not start in {{ with $labels.program
        }}{{ . }} on {{ end }}{{ if and $labels.namespace (ne $labels.where $labels.host) }}{{ $labels.namespace
        }}/{{ end }}{{ $labels.where }}: {{ $labels.reason }}'
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(max_over_time(trt_last_server_failure_timestamp_seconds{%s}[15m]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $advice := "" }}
        {{- if eq $at.reason "out_of_memory" }}{{ $advice = "Free the GPU of other work, or lower the batch size, the longest sequence, the number of instances or the KV cache's share. A model that is too large needs more GPUs, or quantization." }}{{ end }}
        {{- if eq $at.reason "insufficient_workspace" }}{{ $advice = "Raise the limit (trtexec --memPoolSize=workspace:4096, or set_memory_pool_limit), or leave it unset so that the whole GPU is available." }}{{ end }}
        {{- if eq $at.reason "no_implementation" }}{{ $advice = "Build with verbose logging to see why each tactic was rejected. A larger workspace, looser precision constraints or a newer TensorRT often helps." }}{{ end }}
        {{- if eq $at.reason "unsupported_operator" }}{{ $advice = "Export with another opset, fold constants (polygraphy surgeon sanitize --fold-constants), or load a plugin that provides the operator." }}{{ end }}
        {{- if eq $at.reason "invalid_model" }}{{ $advice = "Check that the model's files are whole, and are no Git LFS pointers. Fetch or build them again." }}{{ end }}
        {{- if eq $at.reason "invalid_shape" }}{{ $advice = "Give every dynamic input a minimum, optimal and maximum shape (trtexec --minShapes, --optShapes, --maxShapes), and check that all three are valid for the model." }}{{ end }}
        {{- if eq $at.reason "calibration" }}{{ $advice = "Check that every Q/DQ scale is positive and finite, or on TensorRT 10 and earlier, delete a stale calibration cache and check the calibrator's batches. TensorRT 11 has no calibrator: quantize the model before the build." }}{{ end }}
        {{- if eq $at.reason "unsupported_hardware" }}{{ $advice = "Choose a precision, a profile or an image that suits this GPU." }}{{ end }}
        {{- if eq $at.reason "cuda_error" }}{{ $advice = "Run nvidia-smi in the same container, and check that the driver is new enough for its CUDA. After an illegal access, look for Xid errors in dmesg." }}{{ end }}
        {{- if eq $at.reason "file_io" }}{{ $advice = "Check the path, the volume's mount, and the permissions of the server's user." }}{{ end }}
        {{- if eq $at.reason "bad_arguments" }}{{ $advice = "Compare the flags with this version's --help, and the model's configuration (config.pbtxt for Triton) with its real inputs and outputs." }}{{ end }}
        {{- if eq $at.reason "version_mismatch" }}{{ $advice = "Rebuild the engine in the image, and on the kind of GPU, that loads it; for a missing API, upgrade the program or install the TensorRT that it was written for. --versionCompatible and --hardwareCompatibilityLevel make an engine more portable." }}{{ end }}
        {{- if eq $at.reason "missing_plugin" }}{{ $advice = "Load the plugin library before the engine (initLibNvInferPlugins, --staticPlugins, LD_PRELOAD), and run ldd on it to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "missing_dependency" }}{{ $advice = "Install it in the image, in the Python environment that the server really uses. Run ldd on a library to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "model_code" }}{{ $advice = "The traceback names the file and line. Run that code by itself in the server's image, with the same configuration and input." }}{{ end }}
        {{- if eq $at.reason "kv_cache_too_small" }}{{ $advice = "Lower the longest sequence (--max-model-len, --max_seq_len), give the cache more of the GPU (--gpu-memory-utilization, --kv_cache_free_gpu_memory_fraction), or use more GPUs." }}{{ end }}
        {{- if eq $at.reason "communication" }}{{ $advice = "Run again with NCCL_DEBUG=WARN, and read the rank that failed first. Check that /dev/shm is large enough, and that the ranks reach one another on the interface in NCCL_SOCKET_IFNAME." }}{{ end }}
        {{- if eq $at.reason "download" }}{{ $advice = "Check the model's name, the access token or API key, and that the container reaches the hub. A model on a volume needs none of them." }}{{ end }}
        {{- if eq $at.reason "port_in_use" }}{{ $advice = "Find what holds the port (ss -ltnp), often an earlier copy of the server, or choose another. Containers of one pod, and pods with hostNetwork, share their ports." }}{{ end }}
        {{- if eq $at.reason "hung" }}{{ $advice = "Look for an earlier error on another rank, and for Xid errors in dmesg. py-spy dump on a stuck worker shows what it waits for." }}{{ end }}
        {{- if eq $at.reason "restarted" }}{{ $advice = "kubectl describe pod tells. OOMKilled as the last state calls for a higher memory limit. A failed probe among the events calls for a startupProbe that allows the whole start." }}{{ end }}
        {{- if eq $at.reason "crashed" }}{{ $advice = "If it was killed, raise its memory limit. For a segfault, the backtrace after this line names the library; try the same request on a newer image." }}{{ end }}
        {{- if eq $at.reason "internal_error" }}{{ $advice = "Try a newer release, and report the lines around this one to its makers." }}{{ end }}
        {{- if eq $at.reason "unknown" }}{{ $advice = "Read the log just before the failure, and check that it has the program's errors too. `messages` in the config file can give a line a reason." }}{{ end }}
        {{- $alike := printf `instance=%q, namespace=%q, pod=%q, host=%q, program=%q, reason=%q`
          $at.instance $at.namespace $at.pod $at.host $at.program $at.reason }}
        {{- if not $at.model }}
          {{- range query (printf "topk(3, max_over_time(trt_last_model_load_failure_timestamp_seconds{%s}[15m]) > time() - 900)" $alike) }}
            {{- printf "Model: %s\n" .Labels.model }}
          {{- end }}
        {{- end }}
        {{- $info := printf `trt_failure_info{kind=~"start", %s, model=%q}` $alike $at.model }}
        {{- with query (printf "topk(1, 2 * %s or max_over_time(%s[1d]))" $info $info) }}
          {{- $advice = (first .).Labels.advice }}
          {{- with (first .).Labels.evidence }}{{ printf "Evidence: %s\n" . }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: {{ $advice }}
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtserverstartfailed
    dashboard: /d/trtexporter-serving?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery .
      }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
  - alert: TensorRTServerCrashed
    expr: (max without (instance, pod) (label_replace(label_join(max_over_time(trt_last_server_failure_timestamp_seconds{stage="serving"}[15m]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) > time() - 900)
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.tool }}{{ with $labels.model }} ({{ . }}){{ end }} crashed in {{ with $labels.program
        }}{{ . }} on {{ end }}{{ if and $labels.namespace (ne $labels.where $labels.host) }}{{ $labels.namespace
        }}/{{ end }}{{ $labels.where }}: {{ $labels.reason }}'
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(max_over_time(trt_last_server_failure_timestamp_seconds{%s}[15m]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $advice := "" }}
        {{- if eq $at.reason "out_of_memory" }}{{ $advice = "Free the GPU of other work, or lower the batch size, the longest sequence, the number of instances or the KV cache's share. A model that is too large needs more GPUs, or quantization." }}{{ end }}
        {{- if eq $at.reason "insufficient_workspace" }}{{ $advice = "Raise the limit (trtexec --memPoolSize=workspace:4096, or set_memory_pool_limit), or leave it unset so that the whole GPU is available." }}{{ end }}
        {{- if eq $at.reason "no_implementation" }}{{ $advice = "Build with verbose logging to see why each tactic was rejected. A larger workspace, looser precision constraints or a newer TensorRT often helps." }}{{ end }}
        {{- if eq $at.reason "unsupported_operator" }}{{ $advice = "Export with another opset, fold constants (polygraphy surgeon sanitize --fold-constants), or load a plugin that provides the operator." }}{{ end }}
        {{- if eq $at.reason "invalid_model" }}{{ $advice = "Check that the model's files are whole, and are no Git LFS pointers. Fetch or build them again." }}{{ end }}
        {{- if eq $at.reason "invalid_shape" }}{{ $advice = "Give every dynamic input a minimum, optimal and maximum shape (trtexec --minShapes, --optShapes, --maxShapes), and check that all three are valid for the model." }}{{ end }}
        {{- if eq $at.reason "calibration" }}{{ $advice = "Check that every Q/DQ scale is positive and finite, or on TensorRT 10 and earlier, delete a stale calibration cache and check the calibrator's batches. TensorRT 11 has no calibrator: quantize the model before the build." }}{{ end }}
        {{- if eq $at.reason "unsupported_hardware" }}{{ $advice = "Choose a precision, a profile or an image that suits this GPU." }}{{ end }}
        {{- if eq $at.reason "cuda_error" }}{{ $advice = "Run nvidia-smi in the same container, and check that the driver is new enough for its CUDA. After an illegal access, look for Xid errors in dmesg." }}{{ end }}
        {{- if eq $at.reason "file_io" }}{{ $advice = "Check the path, the volume's mount, and the permissions of the server's user." }}{{ end }}
        {{- if eq $at.reason "bad_arguments" }}{{ $advice = "Compare the flags with this version's --help, and the model's configuration (config.pbtxt for Triton) with its real inputs and outputs." }}{{ end }}
        {{- if eq $at.reason "version_mismatch" }}{{ $advice = "Rebuild the engine in the image, and on the kind of GPU, that loads it; for a missing API, upgrade the program or install the TensorRT that it was written for. --versionCompatible and --hardwareCompatibilityLevel make an engine more portable." }}{{ end }}
        {{- if eq $at.reason "missing_plugin" }}{{ $advice = "Load the plugin library before the engine (initLibNvInferPlugins, --staticPlugins, LD_PRELOAD), and run ldd on it to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "missing_dependency" }}{{ $advice = "Install it in the image, in the Python environment that the server really uses. Run ldd on a library to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "model_code" }}{{ $advice = "The traceback names the file and line. Run that code by itself in the server's image, with the same configuration and input." }}{{ end }}
        {{- if eq $at.reason "kv_cache_too_small" }}{{ $advice = "Lower the longest sequence (--max-model-len, --max_seq_len), give the cache more of the GPU (--gpu-memory-utilization, --kv_cache_free_gpu_memory_fraction), or use more GPUs." }}{{ end }}
        {{- if eq $at.reason "communication" }}{{ $advice = "Run again with NCCL_DEBUG=WARN, and read the rank that failed first. Check that /dev/shm is large enough, and that the ranks reach one another on the interface in NCCL_SOCKET_IFNAME." }}{{ end }}
        {{- if eq $at.reason "download" }}{{ $advice = "Check the model's name, the access token or API key, and that the container reaches the hub. A model on a volume needs none of them." }}{{ end }}
        {{- if eq $at.reason "port_in_use" }}{{ $advice = "Find what holds the port (ss -ltnp), often an earlier copy of the server, or choose another. Containers of one pod, and pods with hostNetwork, share their ports." }}{{ end }}
        {{- if eq $at.reason "hung" }}{{ $advice = "Look for an earlier error on another rank, and for Xid errors in dmesg. py-spy dump on a stuck worker shows what it waits for." }}{{ end }}
        {{- if eq $at.reason "restarted" }}{{ $advice = "kubectl describe pod tells. OOMKilled as the last state calls for a higher memory limit. A failed probe among the events calls for a startupProbe that allows the whole start." }}{{ end }}
        {{- if eq $at.reason "crashed" }}{{ $advice = "If it was killed, raise its memory limit. For a segfault, the backtrace after this line names the library; try the same request on a newer image." }}{{ end }}
        {{- if eq $at.reason "internal_error" }}{{ $advice = "Try a newer release, and report the lines around this one to its makers." }}{{ end }}
        {{- if eq $at.reason "unknown" }}{{ $advice = "Read the log just before the failure, and check that it has the program's errors too. `messages` in the config file can give a line a reason." }}{{ end }}
        {{- $alike := printf `instance=%q, namespace=%q, pod=%q, host=%q, program=%q, reason=%q`
          $at.instance $at.namespace $at.pod $at.host $at.program $at.reason }}
        {{- $info := printf `trt_failure_info{kind=~"crash", %s, model=%q}` $alike $at.model }}
        {{- with query (printf "topk(1, 2 * %s or max_over_time(%s[1d]))" $info $info) }}
          {{- $advice = (first .).Labels.advice }}
          {{- with (first .).Labels.evidence }}{{ printf "Evidence: %s\n" . }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: {{ $advice }}
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtservercrashed
    dashboard: /d/trtexporter-serving?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery .
      }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
  - alert: TensorRTServerCrashLooping
    expr: max without (pod, node) (sum without (start_id) (sgn(max without (instance, outcome, stage, reason) (label_replace(label_join(max_over_time(trt_recent_server_start_end_timestamp_seconds{outcome="failed"}[1h])
      > time() - 3600, "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")))
      or (changes((max without (instance, outcome, stage, reason) (label_replace(label_join(trt_last_server_failure_timestamp_seconds{stage="serving"}
      > time() - 900, "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")))[45m:30s])
      + 1)) >= @failures=3@ and max without (instance, outcome, stage, reason) (label_replace(label_join(trt_server_ready
      == 0 or trt_last_server_failure_timestamp_seconds > time() - 900, "where", ";", "workload", "host", "pod",
      "instance"), "where", "$1", "where", ";*([^;]*).*")))
    labels:
      severity: critical
    annotations:
      summary: '{{ $labels.tool }}{{ with $labels.model }} ({{ . }}){{ end }} keeps failing in {{ with $labels.program
        }}{{ . }} on {{ end }}{{ if and $labels.namespace (ne $labels.where $labels.host) }}{{ $labels.namespace
        }}/{{ end }}{{ $labels.where }}: {{ $value }} times in an hour'
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(max_over_time(trt_last_server_failure_timestamp_seconds{%s}[1h]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $advice := "" }}
        {{- if eq $at.reason "out_of_memory" }}{{ $advice = "Free the GPU of other work, or lower the batch size, the longest sequence, the number of instances or the KV cache's share. A model that is too large needs more GPUs, or quantization." }}{{ end }}
        {{- if eq $at.reason "insufficient_workspace" }}{{ $advice = "Raise the limit (trtexec --memPoolSize=workspace:4096, or set_memory_pool_limit), or leave it unset so that the whole GPU is available." }}{{ end }}
        {{- if eq $at.reason "no_implementation" }}{{ $advice = "Build with verbose logging to see why each tactic was rejected. A larger workspace, looser precision constraints or a newer TensorRT often helps." }}{{ end }}
        {{- if eq $at.reason "unsupported_operator" }}{{ $advice = "Export with another opset, fold constants (polygraphy surgeon sanitize --fold-constants), or load a plugin that provides the operator." }}{{ end }}
        {{- if eq $at.reason "invalid_model" }}{{ $advice = "Check that the model's files are whole, and are no Git LFS pointers. Fetch or build them again." }}{{ end }}
        {{- if eq $at.reason "invalid_shape" }}{{ $advice = "Give every dynamic input a minimum, optimal and maximum shape (trtexec --minShapes, --optShapes, --maxShapes), and check that all three are valid for the model." }}{{ end }}
        {{- if eq $at.reason "calibration" }}{{ $advice = "Check that every Q/DQ scale is positive and finite, or on TensorRT 10 and earlier, delete a stale calibration cache and check the calibrator's batches. TensorRT 11 has no calibrator: quantize the model before the build." }}{{ end }}
        {{- if eq $at.reason "unsupported_hardware" }}{{ $advice = "Choose a precision, a profile or an image that suits this GPU." }}{{ end }}
        {{- if eq $at.reason "cuda_error" }}{{ $advice = "Run nvidia-smi in the same container, and check that the driver is new enough for its CUDA. After an illegal access, look for Xid errors in dmesg." }}{{ end }}
        {{- if eq $at.reason "file_io" }}{{ $advice = "Check the path, the volume's mount, and the permissions of the server's user." }}{{ end }}
        {{- if eq $at.reason "bad_arguments" }}{{ $advice = "Compare the flags with this version's --help, and the model's configuration (config.pbtxt for Triton) with its real inputs and outputs." }}{{ end }}
        {{- if eq $at.reason "version_mismatch" }}{{ $advice = "Rebuild the engine in the image, and on the kind of GPU, that loads it; for a missing API, upgrade the program or install the TensorRT that it was written for. --versionCompatible and --hardwareCompatibilityLevel make an engine more portable." }}{{ end }}
        {{- if eq $at.reason "missing_plugin" }}{{ $advice = "Load the plugin library before the engine (initLibNvInferPlugins, --staticPlugins, LD_PRELOAD), and run ldd on it to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "missing_dependency" }}{{ $advice = "Install it in the image, in the Python environment that the server really uses. Run ldd on a library to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "model_code" }}{{ $advice = "The traceback names the file and line. Run that code by itself in the server's image, with the same configuration and input." }}{{ end }}
        {{- if eq $at.reason "kv_cache_too_small" }}{{ $advice = "Lower the longest sequence (--max-model-len, --max_seq_len), give the cache more of the GPU (--gpu-memory-utilization, --kv_cache_free_gpu_memory_fraction), or use more GPUs." }}{{ end }}
        {{- if eq $at.reason "communication" }}{{ $advice = "Run again with NCCL_DEBUG=WARN, and read the rank that failed first. Check that /dev/shm is large enough, and that the ranks reach one another on the interface in NCCL_SOCKET_IFNAME." }}{{ end }}
        {{- if eq $at.reason "download" }}{{ $advice = "Check the model's name, the access token or API key, and that the container reaches the hub. A model on a volume needs none of them." }}{{ end }}
        {{- if eq $at.reason "port_in_use" }}{{ $advice = "Find what holds the port (ss -ltnp), often an earlier copy of the server, or choose another. Containers of one pod, and pods with hostNetwork, share their ports." }}{{ end }}
        {{- if eq $at.reason "hung" }}{{ $advice = "Look for an earlier error on another rank, and for Xid errors in dmesg. py-spy dump on a stuck worker shows what it waits for." }}{{ end }}
        {{- if eq $at.reason "restarted" }}{{ $advice = "kubectl describe pod tells. OOMKilled as the last state calls for a higher memory limit. A failed probe among the events calls for a startupProbe that allows the whole start." }}{{ end }}
        {{- if eq $at.reason "crashed" }}{{ $advice = "If it was killed, raise its memory limit. For a segfault, the backtrace after this line names the library; try the same request on a newer image." }}{{ end }}
        {{- if eq $at.reason "internal_error" }}{{ $advice = "Try a newer release, and report the lines around this one to its makers." }}{{ end }}
        {{- if eq $at.reason "unknown" }}{{ $advice = "Read the log just before the failure, and check that it has the program's errors too. `messages` in the config file can give a line a reason." }}{{ end }}
        {{- $alike := printf `instance=%q, namespace=%q, pod=%q, host=%q, program=%q, reason=%q`
          $at.instance $at.namespace $at.pod $at.host $at.program $at.reason }}
        {{- if not $at.model }}
          {{- range query (printf "topk(3, max_over_time(trt_last_model_load_failure_timestamp_seconds{%s}[15m]) > time() - 900)" $alike) }}
            {{- printf "Model: %s\n" .Labels.model }}
          {{- end }}
        {{- end }}
        {{- $info := printf `trt_failure_info{kind=~"start|crash", %s, model=%q}` $alike $at.model }}
        {{- with query (printf "topk(1, 2 * %s or max_over_time(%s[1d]))" $info $info) }}
          {{- $advice = (first .).Labels.advice }}
          {{- with (first .).Labels.evidence }}{{ printf "Evidence: %s\n" . }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: {{ $advice }} If it began with a rollout, roll back.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtservercrashlooping
    dashboard: /d/trtexporter-serving?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery .
      }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
  - alert: TensorRTServerStartStuck
    expr: max without (instance, pod) (label_replace(label_join(time() - trt_server_starting_timestamp_seconds <
      86400, "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) > @seconds=1800@
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.tool }}{{ with $labels.model }} ({{ . }}){{ end }} in {{ with $labels.program }}{{ .
        }} on {{ end }}{{ if and $labels.namespace (ne $labels.where $labels.host) }}{{ $labels.namespace }}/{{
        end }}{{ $labels.where }} is still starting after {{ $value | humanizeDuration }}'
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(-(trt_server_starting_timestamp_seconds{%s} > time() - 86400), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: Check that the process is alive. One that was killed and not restarted looks the same. Read the end of its log. A download, an engine build or a compilation may only be slow; if nothing moves, `py-spy dump` or `gdb` shows what it waits for. On several GPUs, a rank that waits for the others is common: run with `NCCL_DEBUG=WARN`.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtserverstartstuck
    dashboard: /d/trtexporter-serving?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery .
      }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
  - alert: TensorRTModelLoadStuck
    expr: max without (instance, pod) (label_replace(label_join(time() - trt_model_loading_timestamp_seconds < 86400,
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) > @seconds=1800@
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: Triton in {{ with $labels.program }}{{ . }} on {{ end }}{{ if and $labels.namespace (ne $labels.where
        $labels.host) }}{{ $labels.namespace }}/{{ end }}{{ $labels.where }} is still loading {{ $labels.model }}
        after {{ $value | humanizeDuration }}
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(-(trt_model_loading_timestamp_seconds{%s} > time() - 86400), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: Read the end of its log. A download, an engine build or a compilation may only be slow; if nothing moves, `py-spy dump` or `gdb` shows what it waits for. For a Python model, look at its `initialize`, in `triton_python_backend_stub`.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtmodelloadstuck
    dashboard: /d/trtexporter-serving?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery .
      }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
  - alert: TensorRTRuntimeErrors
    expr: (max without (instance, pod) (label_replace(label_join(max_over_time(trt_last_runtime_error_timestamp_seconds[15m]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) > time() - 900)
      unless ignoring (precision, reason) (max without (instance, pod) (label_replace(label_join(max_over_time(trt_last_benchmark_failure_timestamp_seconds[15m]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) > time() - 900)
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.tool }}{{ with $labels.model }} ({{ . }}){{ end }} has runtime errors in {{ with $labels.program
        }}{{ . }} on {{ end }}{{ if and $labels.namespace (ne $labels.where $labels.host) }}{{ $labels.namespace
        }}/{{ end }}{{ $labels.where }}: {{ $labels.reason }}'
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(max_over_time(trt_last_runtime_error_timestamp_seconds{%s}[15m]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $advice := "" }}
        {{- if eq $at.reason "out_of_memory" }}{{ $advice = "Free the GPU of other work, or lower the batch size, the longest sequence, the number of instances or the KV cache's share. A model that is too large needs more GPUs, or quantization." }}{{ end }}
        {{- if eq $at.reason "insufficient_workspace" }}{{ $advice = "Raise the limit (trtexec --memPoolSize=workspace:4096, or set_memory_pool_limit), or leave it unset so that the whole GPU is available." }}{{ end }}
        {{- if eq $at.reason "no_implementation" }}{{ $advice = "Build with verbose logging to see why each tactic was rejected. A larger workspace, looser precision constraints or a newer TensorRT often helps." }}{{ end }}
        {{- if eq $at.reason "unsupported_operator" }}{{ $advice = "Export with another opset, fold constants (polygraphy surgeon sanitize --fold-constants), or load a plugin that provides the operator." }}{{ end }}
        {{- if eq $at.reason "invalid_model" }}{{ $advice = "Check that the model's files are whole, and are no Git LFS pointers. Fetch or build them again." }}{{ end }}
        {{- if eq $at.reason "invalid_shape" }}{{ $advice = "Give every dynamic input a minimum, optimal and maximum shape (trtexec --minShapes, --optShapes, --maxShapes), and check that all three are valid for the model." }}{{ end }}
        {{- if eq $at.reason "calibration" }}{{ $advice = "Check that every Q/DQ scale is positive and finite, or on TensorRT 10 and earlier, delete a stale calibration cache and check the calibrator's batches. TensorRT 11 has no calibrator: quantize the model before the build." }}{{ end }}
        {{- if eq $at.reason "unsupported_hardware" }}{{ $advice = "Choose a precision, a profile or an image that suits this GPU." }}{{ end }}
        {{- if eq $at.reason "cuda_error" }}{{ $advice = "Run nvidia-smi in the same container, and check that the driver is new enough for its CUDA. After an illegal access, look for Xid errors in dmesg." }}{{ end }}
        {{- if eq $at.reason "file_io" }}{{ $advice = "Check the path, the volume's mount, and the permissions of the server's user." }}{{ end }}
        {{- if eq $at.reason "bad_arguments" }}{{ $advice = "Compare the flags with this version's --help, and the model's configuration (config.pbtxt for Triton) with its real inputs and outputs." }}{{ end }}
        {{- if eq $at.reason "version_mismatch" }}{{ $advice = "Rebuild the engine in the image, and on the kind of GPU, that loads it; for a missing API, upgrade the program or install the TensorRT that it was written for. --versionCompatible and --hardwareCompatibilityLevel make an engine more portable." }}{{ end }}
        {{- if eq $at.reason "missing_plugin" }}{{ $advice = "Load the plugin library before the engine (initLibNvInferPlugins, --staticPlugins, LD_PRELOAD), and run ldd on it to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "missing_dependency" }}{{ $advice = "Install it in the image, in the Python environment that the server really uses. Run ldd on a library to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "model_code" }}{{ $advice = "The traceback names the file and line. Run that code by itself in the server's image, with the same configuration and input." }}{{ end }}
        {{- if eq $at.reason "kv_cache_too_small" }}{{ $advice = "Lower the longest sequence (--max-model-len, --max_seq_len), give the cache more of the GPU (--gpu-memory-utilization, --kv_cache_free_gpu_memory_fraction), or use more GPUs." }}{{ end }}
        {{- if eq $at.reason "communication" }}{{ $advice = "Run again with NCCL_DEBUG=WARN, and read the rank that failed first. Check that /dev/shm is large enough, and that the ranks reach one another on the interface in NCCL_SOCKET_IFNAME." }}{{ end }}
        {{- if eq $at.reason "download" }}{{ $advice = "Check the model's name, the access token or API key, and that the container reaches the hub. A model on a volume needs none of them." }}{{ end }}
        {{- if eq $at.reason "port_in_use" }}{{ $advice = "Find what holds the port (ss -ltnp), often an earlier copy of the server, or choose another. Containers of one pod, and pods with hostNetwork, share their ports." }}{{ end }}
        {{- if eq $at.reason "hung" }}{{ $advice = "Look for an earlier error on another rank, and for Xid errors in dmesg. py-spy dump on a stuck worker shows what it waits for." }}{{ end }}
        {{- if eq $at.reason "restarted" }}{{ $advice = "kubectl describe pod tells. OOMKilled as the last state calls for a higher memory limit. A failed probe among the events calls for a startupProbe that allows the whole start." }}{{ end }}
        {{- if eq $at.reason "crashed" }}{{ $advice = "If it was killed, raise its memory limit. For a segfault, the backtrace after this line names the library; try the same request on a newer image." }}{{ end }}
        {{- if eq $at.reason "internal_error" }}{{ $advice = "Try a newer release, and report the lines around this one to its makers." }}{{ end }}
        {{- if eq $at.reason "unknown" }}{{ $advice = "Read the log just before the failure, and check that it has the program's errors too. `messages` in the config file can give a line a reason." }}{{ end }}
        {{- $alike := printf `instance=%q, namespace=%q, pod=%q, host=%q, program=%q, reason=%q`
          $at.instance $at.namespace $at.pod $at.host $at.program $at.reason }}
        {{- $info := printf `trt_failure_info{kind=~"runtime", %s, model=%q}` $alike $at.model }}
        {{- with query (printf "topk(1, 2 * %s or max_over_time(%s[1d]))" $info $info) }}
          {{- $advice = (first .).Labels.advice }}
          {{- with (first .).Labels.evidence }}{{ printf "Evidence: %s\n" . }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: {{ $advice }} If CUDA errors keep coming, restart it: a faulted CUDA context stays broken.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtruntimeerrors
    dashboard: /d/trtexporter-serving?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery .
      }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
  - alert: TensorRTFallback
    expr: (max without (instance, pod) (label_replace(label_join(max_over_time(trt_last_fallback_timestamp_seconds[15m]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) > time() - 900)
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.tool }}{{ with $labels.model }} ({{ . }}){{ end }} went on without TensorRT in {{ with
        $labels.program }}{{ . }} on {{ end }}{{ if and $labels.namespace (ne $labels.where $labels.host) }}{{ $labels.namespace
        }}/{{ end }}{{ $labels.where }}: {{ $labels.reason }}'
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(max_over_time(trt_last_fallback_timestamp_seconds{%s}[15m]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $advice := "" }}
        {{- if eq $at.reason "out_of_memory" }}{{ $advice = "Free the GPU of other work, or lower the batch size, the largest profile shape or the workspace. On a Jetson, CPU and GPU share memory: stop other programs first." }}{{ end }}
        {{- if eq $at.reason "insufficient_workspace" }}{{ $advice = "Raise the limit (trtexec --memPoolSize=workspace:4096, or set_memory_pool_limit), or leave it unset so that the whole GPU is available." }}{{ end }}
        {{- if eq $at.reason "no_implementation" }}{{ $advice = "Build with verbose logging to see why each tactic was rejected. A larger workspace, looser precision constraints or a newer TensorRT often helps." }}{{ end }}
        {{- if eq $at.reason "unsupported_operator" }}{{ $advice = "Export with another opset, fold constants (polygraphy surgeon sanitize --fold-constants), or load a plugin that provides the operator." }}{{ end }}
        {{- if eq $at.reason "invalid_model" }}{{ $advice = "Check that the file is whole and not a Git LFS pointer, and that each layer's input types agree. A strongly typed network converts nothing for you: add a Cast, or export in one precision. polygraphy check lint finds faulty nodes. Rebuild a damaged engine." }}{{ end }}
        {{- if eq $at.reason "invalid_shape" }}{{ $advice = "Give every dynamic input a minimum, optimal and maximum shape (trtexec --minShapes, --optShapes, --maxShapes), and check that all three are valid for the model." }}{{ end }}
        {{- if eq $at.reason "calibration" }}{{ $advice = "Check that every Q/DQ scale is positive and finite, or on TensorRT 10 and earlier, delete a stale calibration cache and check the calibrator's batches. TensorRT 11 has no calibrator: quantize the model before the build." }}{{ end }}
        {{- if eq $at.reason "unsupported_hardware" }}{{ $advice = "Use a TensorRT release that supports this compute capability, or drop the precision or DLA option that the device lacks." }}{{ end }}
        {{- if eq $at.reason "cuda_error" }}{{ $advice = "Run nvidia-smi in the same container, and check that the driver is new enough for its CUDA. After an illegal access, look for Xid errors in dmesg." }}{{ end }}
        {{- if eq $at.reason "file_io" }}{{ $advice = "Check the path, the volume's mount and free space, and the permissions of the process's user." }}{{ end }}
        {{- if eq $at.reason "bad_arguments" }}{{ $advice = "Compare the flags with this version's --help, or the model's configuration with its real inputs and outputs. Flags change between major TensorRT releases." }}{{ end }}
        {{- if eq $at.reason "version_mismatch" }}{{ $advice = "Rebuild the engine in the image, and on the kind of GPU, that loads it; for a missing API, upgrade the program or install the TensorRT that it was written for. --versionCompatible and --hardwareCompatibilityLevel make an engine more portable." }}{{ end }}
        {{- if eq $at.reason "missing_plugin" }}{{ $advice = "Load the plugin library before the engine (initLibNvInferPlugins, --staticPlugins, LD_PRELOAD), and run ldd on it to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "missing_dependency" }}{{ $advice = "Install it in the image, in the Python environment that the server really uses. Run ldd on a library to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "model_code" }}{{ $advice = "The traceback names the file and line. Run that code by itself in the server's image, with the same configuration and input." }}{{ end }}
        {{- if eq $at.reason "kv_cache_too_small" }}{{ $advice = "Lower the longest sequence (--max-model-len, --max_seq_len), give the cache more of the GPU (--gpu-memory-utilization, --kv_cache_free_gpu_memory_fraction), or use more GPUs." }}{{ end }}
        {{- if eq $at.reason "communication" }}{{ $advice = "Run again with NCCL_DEBUG=WARN, and read the rank that failed first. Check that /dev/shm is large enough, and that the ranks reach one another on the interface in NCCL_SOCKET_IFNAME." }}{{ end }}
        {{- if eq $at.reason "download" }}{{ $advice = "Check the model's name, the access token or API key, and that the container reaches the hub. A model on a volume needs none of them." }}{{ end }}
        {{- if eq $at.reason "port_in_use" }}{{ $advice = "Find what holds the port (ss -ltnp), often an earlier copy of the server, or choose another. Containers of one pod, and pods with hostNetwork, share their ports." }}{{ end }}
        {{- if eq $at.reason "hung" }}{{ $advice = "Look for an earlier error on another rank, and for Xid errors in dmesg. py-spy dump on a stuck worker shows what it waits for." }}{{ end }}
        {{- if eq $at.reason "restarted" }}{{ $advice = "kubectl describe pod tells. OOMKilled as the last state calls for a higher memory limit. A failed probe among the events calls for a startupProbe that allows the whole start." }}{{ end }}
        {{- if eq $at.reason "crashed" }}{{ $advice = "If it was killed, raise its memory limit: builds need much host memory. For a segfault, build again with verbose logging to find the layer." }}{{ end }}
        {{- if eq $at.reason "internal_error" }}{{ $advice = "Build again with another --builderOptimizationLevel or a newer TensorRT; if a load failed, rebuild the engine where it runs. polygraphy debug reduce cuts a model down for a bug report." }}{{ end }}
        {{- if eq $at.reason "unknown" }}{{ $advice = "Read the log just before the failure, and check that it has the program's errors too. `messages` in the config file can give a line a reason." }}{{ end }}
        {{- $alike := printf `instance=%q, namespace=%q, pod=%q, host=%q, program=%q, reason=%q`
          $at.instance $at.namespace $at.pod $at.host $at.program $at.reason }}
        {{- $info := printf `trt_failure_info{kind=~"fallback", %s, model=%q}` $alike $at.model }}
        {{- with query (printf "topk(1, 2 * %s or max_over_time(%s[1d]))" $info $info) }}
          {{- $advice = (first .).Labels.advice }}
          {{- with (first .).Labels.evidence }}{{ printf "Evidence: %s\n" . }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: {{ $advice }}
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtfallback
    dashboard: /d/trtexporter-serving?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery .
      }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
- name: trtexporter.failures
  rules:
  - alert: TensorRTBuildFailed
    expr: (max without (instance, pod) (label_replace(label_join(max_over_time(trt_last_build_timestamp_seconds{outcome="failed"}[15m]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) > time() - 900)
    labels:
      severity: warning
    annotations:
      summary: 'Building {{ $labels.model }} failed in {{ with $labels.program }}{{ . }} on {{ end }}{{ if and $labels.namespace
        (ne $labels.where $labels.host) }}{{ $labels.namespace }}/{{ end }}{{ $labels.where }}: {{ $labels.reason
        }}'
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(max_over_time(trt_last_build_timestamp_seconds{%s}[15m]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $advice := "" }}
        {{- if eq $at.reason "out_of_memory" }}{{ $advice = "Free the GPU of other work, or lower the batch size, the largest profile shape or the workspace. On a Jetson, CPU and GPU share memory: stop other programs first." }}{{ end }}
        {{- if eq $at.reason "insufficient_workspace" }}{{ $advice = "Raise the limit (trtexec --memPoolSize=workspace:4096, or set_memory_pool_limit), or leave it unset so that the whole GPU is available." }}{{ end }}
        {{- if eq $at.reason "no_implementation" }}{{ $advice = "Build with verbose logging to see why each tactic was rejected. A larger workspace, looser precision constraints or a newer TensorRT often helps." }}{{ end }}
        {{- if eq $at.reason "unsupported_operator" }}{{ $advice = "Export with another opset, fold constants (polygraphy surgeon sanitize --fold-constants), or load a plugin that provides the operator." }}{{ end }}
        {{- if eq $at.reason "invalid_model" }}{{ $advice = "Check that the file is whole and not a Git LFS pointer, and that each layer's input types agree. A strongly typed network converts nothing for you: add a Cast, or export in one precision. polygraphy check lint finds faulty nodes. Rebuild a damaged engine." }}{{ end }}
        {{- if eq $at.reason "invalid_shape" }}{{ $advice = "Give every dynamic input a minimum, optimal and maximum shape (trtexec --minShapes, --optShapes, --maxShapes), and check that all three are valid for the model." }}{{ end }}
        {{- if eq $at.reason "calibration" }}{{ $advice = "Check that every Q/DQ scale is positive and finite, or on TensorRT 10 and earlier, delete a stale calibration cache and check the calibrator's batches. TensorRT 11 has no calibrator: quantize the model before the build." }}{{ end }}
        {{- if eq $at.reason "unsupported_hardware" }}{{ $advice = "Use a TensorRT release that supports this compute capability, or drop the precision or DLA option that the device lacks." }}{{ end }}
        {{- if eq $at.reason "cuda_error" }}{{ $advice = "Run nvidia-smi in the same container, and check that the driver is new enough for its CUDA. After an illegal access, look for Xid errors in dmesg." }}{{ end }}
        {{- if eq $at.reason "file_io" }}{{ $advice = "Check the path, the volume's mount and free space, and the permissions of the process's user." }}{{ end }}
        {{- if eq $at.reason "bad_arguments" }}{{ $advice = "Compare the flags with this version's --help, or the model's configuration with its real inputs and outputs. Flags change between major TensorRT releases." }}{{ end }}
        {{- if eq $at.reason "version_mismatch" }}{{ $advice = "Rebuild the engine in the image, and on the kind of GPU, that loads it; for a missing API, upgrade the program or install the TensorRT that it was written for. --versionCompatible and --hardwareCompatibilityLevel make an engine more portable." }}{{ end }}
        {{- if eq $at.reason "missing_plugin" }}{{ $advice = "Load the plugin library before the engine (initLibNvInferPlugins, --staticPlugins, LD_PRELOAD), and run ldd on it to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "missing_dependency" }}{{ $advice = "Install it in the image, in the Python environment that the server really uses. Run ldd on a library to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "model_code" }}{{ $advice = "The traceback names the file and line. Run that code by itself in the server's image, with the same configuration and input." }}{{ end }}
        {{- if eq $at.reason "kv_cache_too_small" }}{{ $advice = "Lower the longest sequence (--max-model-len, --max_seq_len), give the cache more of the GPU (--gpu-memory-utilization, --kv_cache_free_gpu_memory_fraction), or use more GPUs." }}{{ end }}
        {{- if eq $at.reason "communication" }}{{ $advice = "Run again with NCCL_DEBUG=WARN, and read the rank that failed first. Check that /dev/shm is large enough, and that the ranks reach one another on the interface in NCCL_SOCKET_IFNAME." }}{{ end }}
        {{- if eq $at.reason "download" }}{{ $advice = "Check the model's name, the access token or API key, and that the container reaches the hub. A model on a volume needs none of them." }}{{ end }}
        {{- if eq $at.reason "port_in_use" }}{{ $advice = "Find what holds the port (ss -ltnp), often an earlier copy of the server, or choose another. Containers of one pod, and pods with hostNetwork, share their ports." }}{{ end }}
        {{- if eq $at.reason "hung" }}{{ $advice = "Look for an earlier error on another rank, and for Xid errors in dmesg. py-spy dump on a stuck worker shows what it waits for." }}{{ end }}
        {{- if eq $at.reason "restarted" }}{{ $advice = "kubectl describe pod tells. OOMKilled as the last state calls for a higher memory limit. A failed probe among the events calls for a startupProbe that allows the whole start." }}{{ end }}
        {{- if eq $at.reason "crashed" }}{{ $advice = "If it was killed, raise its memory limit: builds need much host memory. For a segfault, build again with verbose logging to find the layer." }}{{ end }}
        {{- if eq $at.reason "internal_error" }}{{ $advice = "Build again with another --builderOptimizationLevel or a newer TensorRT; if a load failed, rebuild the engine where it runs. polygraphy debug reduce cuts a model down for a bug report." }}{{ end }}
        {{- if eq $at.reason "unknown" }}{{ $advice = "Read the log just before the failure, and check that it has the program's errors too. `messages` in the config file can give a line a reason." }}{{ end }}
        {{- $alike := printf `instance=%q, namespace=%q, pod=%q, host=%q, program=%q, reason=%q`
          $at.instance $at.namespace $at.pod $at.host $at.program $at.reason }}
        {{- $info := printf `trt_failure_info{kind=~"build", %s, model=%q}` $alike $at.model }}
        {{- with query (printf "topk(1, 2 * %s or max_over_time(%s[1d]))" $info $info) }}
          {{- $advice = (first .).Labels.advice }}
          {{- with (first .).Labels.evidence }}{{ printf "Evidence: %s\n" . }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: {{ $advice }}
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtbuildfailed
    dashboard: /d/trtexporter-overview?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery
      . }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
  - alert: TensorRTBenchmarkFailed
    expr: (max without (instance, pod) (label_replace(label_join(max_over_time(trt_last_benchmark_failure_timestamp_seconds[15m]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) > time() - 900)
    labels:
      severity: warning
    annotations:
      summary: 'The engine of {{ $labels.model }} did not run in {{ with $labels.program }}{{ . }} on {{ end }}{{
        if and $labels.namespace (ne $labels.where $labels.host) }}{{ $labels.namespace }}/{{ end }}{{ $labels.where
        }}: {{ $labels.reason }}'
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(max_over_time(trt_last_benchmark_failure_timestamp_seconds{%s}[15m]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $advice := "" }}
        {{- if eq $at.reason "out_of_memory" }}{{ $advice = "Free the GPU of other work, or lower the batch size, the largest profile shape or the workspace. On a Jetson, CPU and GPU share memory: stop other programs first." }}{{ end }}
        {{- if eq $at.reason "insufficient_workspace" }}{{ $advice = "Raise the limit (trtexec --memPoolSize=workspace:4096, or set_memory_pool_limit), or leave it unset so that the whole GPU is available." }}{{ end }}
        {{- if eq $at.reason "no_implementation" }}{{ $advice = "Build with verbose logging to see why each tactic was rejected. A larger workspace, looser precision constraints or a newer TensorRT often helps." }}{{ end }}
        {{- if eq $at.reason "unsupported_operator" }}{{ $advice = "Export with another opset, fold constants (polygraphy surgeon sanitize --fold-constants), or load a plugin that provides the operator." }}{{ end }}
        {{- if eq $at.reason "invalid_model" }}{{ $advice = "Check that the file is whole and not a Git LFS pointer, and that each layer's input types agree. A strongly typed network converts nothing for you: add a Cast, or export in one precision. polygraphy check lint finds faulty nodes. Rebuild a damaged engine." }}{{ end }}
        {{- if eq $at.reason "invalid_shape" }}{{ $advice = "Give every dynamic input a minimum, optimal and maximum shape (trtexec --minShapes, --optShapes, --maxShapes), and check that all three are valid for the model." }}{{ end }}
        {{- if eq $at.reason "calibration" }}{{ $advice = "Check that every Q/DQ scale is positive and finite, or on TensorRT 10 and earlier, delete a stale calibration cache and check the calibrator's batches. TensorRT 11 has no calibrator: quantize the model before the build." }}{{ end }}
        {{- if eq $at.reason "unsupported_hardware" }}{{ $advice = "Use a TensorRT release that supports this compute capability, or drop the precision or DLA option that the device lacks." }}{{ end }}
        {{- if eq $at.reason "cuda_error" }}{{ $advice = "Run nvidia-smi in the same container, and check that the driver is new enough for its CUDA. After an illegal access, look for Xid errors in dmesg." }}{{ end }}
        {{- if eq $at.reason "file_io" }}{{ $advice = "Check the path, the volume's mount and free space, and the permissions of the process's user." }}{{ end }}
        {{- if eq $at.reason "bad_arguments" }}{{ $advice = "Compare the flags with this version's --help, or the model's configuration with its real inputs and outputs. Flags change between major TensorRT releases." }}{{ end }}
        {{- if eq $at.reason "version_mismatch" }}{{ $advice = "Rebuild the engine in the image, and on the kind of GPU, that loads it; for a missing API, upgrade the program or install the TensorRT that it was written for. --versionCompatible and --hardwareCompatibilityLevel make an engine more portable." }}{{ end }}
        {{- if eq $at.reason "missing_plugin" }}{{ $advice = "Load the plugin library before the engine (initLibNvInferPlugins, --staticPlugins, LD_PRELOAD), and run ldd on it to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "missing_dependency" }}{{ $advice = "Install it in the image, in the Python environment that the server really uses. Run ldd on a library to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "model_code" }}{{ $advice = "The traceback names the file and line. Run that code by itself in the server's image, with the same configuration and input." }}{{ end }}
        {{- if eq $at.reason "kv_cache_too_small" }}{{ $advice = "Lower the longest sequence (--max-model-len, --max_seq_len), give the cache more of the GPU (--gpu-memory-utilization, --kv_cache_free_gpu_memory_fraction), or use more GPUs." }}{{ end }}
        {{- if eq $at.reason "communication" }}{{ $advice = "Run again with NCCL_DEBUG=WARN, and read the rank that failed first. Check that /dev/shm is large enough, and that the ranks reach one another on the interface in NCCL_SOCKET_IFNAME." }}{{ end }}
        {{- if eq $at.reason "download" }}{{ $advice = "Check the model's name, the access token or API key, and that the container reaches the hub. A model on a volume needs none of them." }}{{ end }}
        {{- if eq $at.reason "port_in_use" }}{{ $advice = "Find what holds the port (ss -ltnp), often an earlier copy of the server, or choose another. Containers of one pod, and pods with hostNetwork, share their ports." }}{{ end }}
        {{- if eq $at.reason "hung" }}{{ $advice = "Look for an earlier error on another rank, and for Xid errors in dmesg. py-spy dump on a stuck worker shows what it waits for." }}{{ end }}
        {{- if eq $at.reason "restarted" }}{{ $advice = "kubectl describe pod tells. OOMKilled as the last state calls for a higher memory limit. A failed probe among the events calls for a startupProbe that allows the whole start." }}{{ end }}
        {{- if eq $at.reason "crashed" }}{{ $advice = "If it was killed, raise its memory limit: builds need much host memory. For a segfault, build again with verbose logging to find the layer." }}{{ end }}
        {{- if eq $at.reason "internal_error" }}{{ $advice = "Build again with another --builderOptimizationLevel or a newer TensorRT; if a load failed, rebuild the engine where it runs. polygraphy debug reduce cuts a model down for a bug report." }}{{ end }}
        {{- if eq $at.reason "unknown" }}{{ $advice = "Read the log just before the failure, and check that it has the program's errors too. `messages` in the config file can give a line a reason." }}{{ end }}
        {{- $alike := printf `instance=%q, namespace=%q, pod=%q, host=%q, program=%q, reason=%q`
          $at.instance $at.namespace $at.pod $at.host $at.program $at.reason }}
        {{- $info := printf `trt_failure_info{kind=~"benchmark", %s, model=%q}` $alike $at.model }}
        {{- with query (printf "topk(1, 2 * %s or max_over_time(%s[1d]))" $info $info) }}
          {{- $advice = (first .).Labels.advice }}
          {{- with (first .).Labels.evidence }}{{ printf "Evidence: %s\n" . }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: {{ $advice }}
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtbenchmarkfailed
    dashboard: /d/trtexporter-overview?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery
      . }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
  - alert: TensorRTBuildOOMKilled
    expr: max without (instance, build_id, outcome, reason, gpu_model) (label_replace(label_join((trt_build_start_timestamp_seconds
      and on (namespace, pod) (kube_pod_container_status_terminated_reason{reason="OOMKilled"} == 1 unless kube_pod_container_status_terminated_reason{reason="OOMKilled"}
      offset 15m == 1)) or (trt_recent_build_end_timestamp_seconds{outcome="unfinished"} > time() - 7200 and on
      (namespace, pod) (kube_pod_container_status_last_terminated_reason{reason="OOMKilled"} == 1 or (kube_pod_container_status_terminated_reason{reason="OOMKilled"}
      == 1 unless kube_pod_container_status_terminated_reason{reason="OOMKilled"} offset 15m == 1))), "where", ";",
      "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))
    labels:
      severity: warning
    annotations:
      summary: 'Building {{ $labels.model }} was cut short in {{ with $labels.program }}{{ . }} on {{ end }}{{ if
        and $labels.namespace (ne $labels.where $labels.host) }}{{ $labels.namespace }}/{{ end }}{{ $labels.where
        }}: OOMKilled'
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(max_over_time(trt_build_start_timestamp_seconds{%s}[2h]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: Confirm it with `kubectl describe pod`. Raise the container's memory limit. The builder can need several times the model's size in host memory, far more than serving the engine does.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtbuildoomkilled
    dashboard: /d/trtexporter-overview?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery
      . }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
  - alert: TensorRTBuildStuck
    expr: max without (instance, pod) (label_replace(label_join(time() - trt_build_start_timestamp_seconds < 86400,
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) > @seconds=7200@
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: Building {{ $labels.model }} in {{ with $labels.program }}{{ . }} on {{ end }}{{ if and $labels.namespace
        (ne $labels.where $labels.host) }}{{ $labels.namespace }}/{{ end }}{{ $labels.where }} has no result after
        {{ $value | humanizeDuration }}
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(-(trt_build_start_timestamp_seconds{%s} > time() - 86400), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: Check that the process is alive. One that was killed prints nothing, so its build looks open. If it is alive and the GPU is busy, it is still timing tactics. A timing cache or a lower `--builderOptimizationLevel` shortens the next build.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtbuildstuck
    dashboard: /d/trtexporter-overview?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery
      . }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
  - alert: TensorRTEngineLoadFailed
    expr: (max without (instance, pod) (label_replace(label_join(max_over_time(trt_last_engine_load_failure_timestamp_seconds[15m]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) > time() - 900)
    labels:
      severity: warning
    annotations:
      summary: 'The engine of {{ $labels.model }} did not load in {{ with $labels.program }}{{ . }} on {{ end }}{{
        if and $labels.namespace (ne $labels.where $labels.host) }}{{ $labels.namespace }}/{{ end }}{{ $labels.where
        }}: {{ $labels.reason }}'
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(max_over_time(trt_last_engine_load_failure_timestamp_seconds{%s}[15m]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $advice := "" }}
        {{- if eq $at.reason "out_of_memory" }}{{ $advice = "Free the GPU of other work, or lower the batch size, the largest profile shape or the workspace. On a Jetson, CPU and GPU share memory: stop other programs first." }}{{ end }}
        {{- if eq $at.reason "insufficient_workspace" }}{{ $advice = "Raise the limit (trtexec --memPoolSize=workspace:4096, or set_memory_pool_limit), or leave it unset so that the whole GPU is available." }}{{ end }}
        {{- if eq $at.reason "no_implementation" }}{{ $advice = "Build with verbose logging to see why each tactic was rejected. A larger workspace, looser precision constraints or a newer TensorRT often helps." }}{{ end }}
        {{- if eq $at.reason "unsupported_operator" }}{{ $advice = "Export with another opset, fold constants (polygraphy surgeon sanitize --fold-constants), or load a plugin that provides the operator." }}{{ end }}
        {{- if eq $at.reason "invalid_model" }}{{ $advice = "Check that the file is whole and not a Git LFS pointer, and that each layer's input types agree. A strongly typed network converts nothing for you: add a Cast, or export in one precision. polygraphy check lint finds faulty nodes. Rebuild a damaged engine." }}{{ end }}
        {{- if eq $at.reason "invalid_shape" }}{{ $advice = "Give every dynamic input a minimum, optimal and maximum shape (trtexec --minShapes, --optShapes, --maxShapes), and check that all three are valid for the model." }}{{ end }}
        {{- if eq $at.reason "calibration" }}{{ $advice = "Check that every Q/DQ scale is positive and finite, or on TensorRT 10 and earlier, delete a stale calibration cache and check the calibrator's batches. TensorRT 11 has no calibrator: quantize the model before the build." }}{{ end }}
        {{- if eq $at.reason "unsupported_hardware" }}{{ $advice = "Use a TensorRT release that supports this compute capability, or drop the precision or DLA option that the device lacks." }}{{ end }}
        {{- if eq $at.reason "cuda_error" }}{{ $advice = "Run nvidia-smi in the same container, and check that the driver is new enough for its CUDA. After an illegal access, look for Xid errors in dmesg." }}{{ end }}
        {{- if eq $at.reason "file_io" }}{{ $advice = "Check the path, the volume's mount and free space, and the permissions of the process's user." }}{{ end }}
        {{- if eq $at.reason "bad_arguments" }}{{ $advice = "Compare the flags with this version's --help, or the model's configuration with its real inputs and outputs. Flags change between major TensorRT releases." }}{{ end }}
        {{- if eq $at.reason "version_mismatch" }}{{ $advice = "Rebuild the engine in the image, and on the kind of GPU, that loads it; for a missing API, upgrade the program or install the TensorRT that it was written for. --versionCompatible and --hardwareCompatibilityLevel make an engine more portable." }}{{ end }}
        {{- if eq $at.reason "missing_plugin" }}{{ $advice = "Load the plugin library before the engine (initLibNvInferPlugins, --staticPlugins, LD_PRELOAD), and run ldd on it to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "missing_dependency" }}{{ $advice = "Install it in the image, in the Python environment that the server really uses. Run ldd on a library to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "model_code" }}{{ $advice = "The traceback names the file and line. Run that code by itself in the server's image, with the same configuration and input." }}{{ end }}
        {{- if eq $at.reason "kv_cache_too_small" }}{{ $advice = "Lower the longest sequence (--max-model-len, --max_seq_len), give the cache more of the GPU (--gpu-memory-utilization, --kv_cache_free_gpu_memory_fraction), or use more GPUs." }}{{ end }}
        {{- if eq $at.reason "communication" }}{{ $advice = "Run again with NCCL_DEBUG=WARN, and read the rank that failed first. Check that /dev/shm is large enough, and that the ranks reach one another on the interface in NCCL_SOCKET_IFNAME." }}{{ end }}
        {{- if eq $at.reason "download" }}{{ $advice = "Check the model's name, the access token or API key, and that the container reaches the hub. A model on a volume needs none of them." }}{{ end }}
        {{- if eq $at.reason "port_in_use" }}{{ $advice = "Find what holds the port (ss -ltnp), often an earlier copy of the server, or choose another. Containers of one pod, and pods with hostNetwork, share their ports." }}{{ end }}
        {{- if eq $at.reason "hung" }}{{ $advice = "Look for an earlier error on another rank, and for Xid errors in dmesg. py-spy dump on a stuck worker shows what it waits for." }}{{ end }}
        {{- if eq $at.reason "restarted" }}{{ $advice = "kubectl describe pod tells. OOMKilled as the last state calls for a higher memory limit. A failed probe among the events calls for a startupProbe that allows the whole start." }}{{ end }}
        {{- if eq $at.reason "crashed" }}{{ $advice = "If it was killed, raise its memory limit: builds need much host memory. For a segfault, build again with verbose logging to find the layer." }}{{ end }}
        {{- if eq $at.reason "internal_error" }}{{ $advice = "Build again with another --builderOptimizationLevel or a newer TensorRT; if a load failed, rebuild the engine where it runs. polygraphy debug reduce cuts a model down for a bug report." }}{{ end }}
        {{- if eq $at.reason "unknown" }}{{ $advice = "Read the log just before the failure, and check that it has the program's errors too. `messages` in the config file can give a line a reason." }}{{ end }}
        {{- $alike := printf `instance=%q, namespace=%q, pod=%q, host=%q, program=%q, reason=%q`
          $at.instance $at.namespace $at.pod $at.host $at.program $at.reason }}
        {{- $info := printf `trt_failure_info{kind=~"engine_load", %s, model=%q}` $alike $at.model }}
        {{- with query (printf "topk(1, 2 * %s or max_over_time(%s[1d]))" $info $info) }}
          {{- $advice = (first .).Labels.advice }}
          {{- with (first .).Labels.evidence }}{{ printf "Evidence: %s\n" . }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: {{ $advice }}
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtengineloadfailed
    dashboard: /d/trtexporter-overview?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery
      . }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
  - alert: TensorRTModelLoadFailed
    expr: (max without (instance, pod) (label_replace(label_join(max_over_time(trt_last_model_load_failure_timestamp_seconds[15m]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) > time() - 900)
    labels:
      severity: warning
    annotations:
      summary: 'Triton could not load {{ $labels.model }} in {{ with $labels.program }}{{ . }} on {{ end }}{{ if
        and $labels.namespace (ne $labels.where $labels.host) }}{{ $labels.namespace }}/{{ end }}{{ $labels.where
        }}: {{ $labels.reason }}'
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(max_over_time(trt_last_model_load_failure_timestamp_seconds{%s}[15m]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $advice := "" }}
        {{- if eq $at.reason "out_of_memory" }}{{ $advice = "Free the GPU of other work, or lower the batch size, the longest sequence, the number of instances or the KV cache's share. A model that is too large needs more GPUs, or quantization." }}{{ end }}
        {{- if eq $at.reason "insufficient_workspace" }}{{ $advice = "Raise the limit (trtexec --memPoolSize=workspace:4096, or set_memory_pool_limit), or leave it unset so that the whole GPU is available." }}{{ end }}
        {{- if eq $at.reason "no_implementation" }}{{ $advice = "Build with verbose logging to see why each tactic was rejected. A larger workspace, looser precision constraints or a newer TensorRT often helps." }}{{ end }}
        {{- if eq $at.reason "unsupported_operator" }}{{ $advice = "Export with another opset, fold constants (polygraphy surgeon sanitize --fold-constants), or load a plugin that provides the operator." }}{{ end }}
        {{- if eq $at.reason "invalid_model" }}{{ $advice = "Check that the model's files are whole, and are no Git LFS pointers. Fetch or build them again." }}{{ end }}
        {{- if eq $at.reason "invalid_shape" }}{{ $advice = "Give every dynamic input a minimum, optimal and maximum shape (trtexec --minShapes, --optShapes, --maxShapes), and check that all three are valid for the model." }}{{ end }}
        {{- if eq $at.reason "calibration" }}{{ $advice = "Check that every Q/DQ scale is positive and finite, or on TensorRT 10 and earlier, delete a stale calibration cache and check the calibrator's batches. TensorRT 11 has no calibrator: quantize the model before the build." }}{{ end }}
        {{- if eq $at.reason "unsupported_hardware" }}{{ $advice = "Choose a precision, a profile or an image that suits this GPU." }}{{ end }}
        {{- if eq $at.reason "cuda_error" }}{{ $advice = "Run nvidia-smi in the same container, and check that the driver is new enough for its CUDA. After an illegal access, look for Xid errors in dmesg." }}{{ end }}
        {{- if eq $at.reason "file_io" }}{{ $advice = "Check the path, the volume's mount, and the permissions of the server's user." }}{{ end }}
        {{- if eq $at.reason "bad_arguments" }}{{ $advice = "Compare the flags with this version's --help, and the model's configuration (config.pbtxt for Triton) with its real inputs and outputs." }}{{ end }}
        {{- if eq $at.reason "version_mismatch" }}{{ $advice = "Rebuild the engine in the image, and on the kind of GPU, that loads it; for a missing API, upgrade the program or install the TensorRT that it was written for. --versionCompatible and --hardwareCompatibilityLevel make an engine more portable." }}{{ end }}
        {{- if eq $at.reason "missing_plugin" }}{{ $advice = "Load the plugin library before the engine (initLibNvInferPlugins, --staticPlugins, LD_PRELOAD), and run ldd on it to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "missing_dependency" }}{{ $advice = "Install it in the image, in the Python environment that the server really uses. Run ldd on a library to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "model_code" }}{{ $advice = "The traceback names the file and line. Run that code by itself in the server's image, with the same configuration and input." }}{{ end }}
        {{- if eq $at.reason "kv_cache_too_small" }}{{ $advice = "Lower the longest sequence (--max-model-len, --max_seq_len), give the cache more of the GPU (--gpu-memory-utilization, --kv_cache_free_gpu_memory_fraction), or use more GPUs." }}{{ end }}
        {{- if eq $at.reason "communication" }}{{ $advice = "Run again with NCCL_DEBUG=WARN, and read the rank that failed first. Check that /dev/shm is large enough, and that the ranks reach one another on the interface in NCCL_SOCKET_IFNAME." }}{{ end }}
        {{- if eq $at.reason "download" }}{{ $advice = "Check the model's name, the access token or API key, and that the container reaches the hub. A model on a volume needs none of them." }}{{ end }}
        {{- if eq $at.reason "port_in_use" }}{{ $advice = "Find what holds the port (ss -ltnp), often an earlier copy of the server, or choose another. Containers of one pod, and pods with hostNetwork, share their ports." }}{{ end }}
        {{- if eq $at.reason "hung" }}{{ $advice = "Look for an earlier error on another rank, and for Xid errors in dmesg. py-spy dump on a stuck worker shows what it waits for." }}{{ end }}
        {{- if eq $at.reason "restarted" }}{{ $advice = "kubectl describe pod tells. OOMKilled as the last state calls for a higher memory limit. A failed probe among the events calls for a startupProbe that allows the whole start." }}{{ end }}
        {{- if eq $at.reason "crashed" }}{{ $advice = "If it was killed, raise its memory limit. For a segfault, the backtrace after this line names the library; try the same request on a newer image." }}{{ end }}
        {{- if eq $at.reason "internal_error" }}{{ $advice = "Try a newer release, and report the lines around this one to its makers." }}{{ end }}
        {{- if eq $at.reason "unknown" }}{{ $advice = "Read the log just before the failure, and check that it has the program's errors too. `messages` in the config file can give a line a reason." }}{{ end }}
        {{- $alike := printf `instance=%q, namespace=%q, pod=%q, host=%q, program=%q, reason=%q`
          $at.instance $at.namespace $at.pod $at.host $at.program $at.reason }}
        {{- $info := printf `trt_failure_info{kind=~"model_load", %s, model=%q}` $alike $at.model }}
        {{- with query (printf "topk(1, 2 * %s or max_over_time(%s[1d]))" $info $info) }}
          {{- $advice = (first .).Labels.advice }}
          {{- with (first .).Labels.evidence }}{{ printf "Evidence: %s\n" . }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: {{ $advice }}
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtmodelloadfailed
    dashboard: /d/trtexporter-overview?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery
      . }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
  - alert: TensorRTModelNotReady
    expr: (topk without (reason) (1, max without (node) (max without (instance, pod) (label_replace(label_join(trt_last_model_load_failure_timestamp_seconds,
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")))) > time() -
      86400 and ignoring (reason) max without (version, node) (max without (instance, pod) (label_replace(label_join(trt_model_ready,
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))) == 0) unless
      on (namespace, where, program) ALERTS{alertname="TensorRTServerCrashLooping", alertstate="firing", tool="triton"}
    for: 10m
    labels:
      severity: critical
    annotations:
      summary: 'No version of {{ $labels.model }} is ready in {{ with $labels.program }}{{ . }} on {{ end }}{{ if
        and $labels.namespace (ne $labels.where $labels.host) }}{{ $labels.namespace }}/{{ end }}{{ $labels.where
        }}: {{ $labels.reason }}'
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(max_over_time(trt_last_model_load_failure_timestamp_seconds{%s}[15m]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $advice := "" }}
        {{- if eq $at.reason "out_of_memory" }}{{ $advice = "Free the GPU of other work, or lower the batch size, the longest sequence, the number of instances or the KV cache's share. A model that is too large needs more GPUs, or quantization." }}{{ end }}
        {{- if eq $at.reason "insufficient_workspace" }}{{ $advice = "Raise the limit (trtexec --memPoolSize=workspace:4096, or set_memory_pool_limit), or leave it unset so that the whole GPU is available." }}{{ end }}
        {{- if eq $at.reason "no_implementation" }}{{ $advice = "Build with verbose logging to see why each tactic was rejected. A larger workspace, looser precision constraints or a newer TensorRT often helps." }}{{ end }}
        {{- if eq $at.reason "unsupported_operator" }}{{ $advice = "Export with another opset, fold constants (polygraphy surgeon sanitize --fold-constants), or load a plugin that provides the operator." }}{{ end }}
        {{- if eq $at.reason "invalid_model" }}{{ $advice = "Check that the model's files are whole, and are no Git LFS pointers. Fetch or build them again." }}{{ end }}
        {{- if eq $at.reason "invalid_shape" }}{{ $advice = "Give every dynamic input a minimum, optimal and maximum shape (trtexec --minShapes, --optShapes, --maxShapes), and check that all three are valid for the model." }}{{ end }}
        {{- if eq $at.reason "calibration" }}{{ $advice = "Check that every Q/DQ scale is positive and finite, or on TensorRT 10 and earlier, delete a stale calibration cache and check the calibrator's batches. TensorRT 11 has no calibrator: quantize the model before the build." }}{{ end }}
        {{- if eq $at.reason "unsupported_hardware" }}{{ $advice = "Choose a precision, a profile or an image that suits this GPU." }}{{ end }}
        {{- if eq $at.reason "cuda_error" }}{{ $advice = "Run nvidia-smi in the same container, and check that the driver is new enough for its CUDA. After an illegal access, look for Xid errors in dmesg." }}{{ end }}
        {{- if eq $at.reason "file_io" }}{{ $advice = "Check the path, the volume's mount, and the permissions of the server's user." }}{{ end }}
        {{- if eq $at.reason "bad_arguments" }}{{ $advice = "Compare the flags with this version's --help, and the model's configuration (config.pbtxt for Triton) with its real inputs and outputs." }}{{ end }}
        {{- if eq $at.reason "version_mismatch" }}{{ $advice = "Rebuild the engine in the image, and on the kind of GPU, that loads it; for a missing API, upgrade the program or install the TensorRT that it was written for. --versionCompatible and --hardwareCompatibilityLevel make an engine more portable." }}{{ end }}
        {{- if eq $at.reason "missing_plugin" }}{{ $advice = "Load the plugin library before the engine (initLibNvInferPlugins, --staticPlugins, LD_PRELOAD), and run ldd on it to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "missing_dependency" }}{{ $advice = "Install it in the image, in the Python environment that the server really uses. Run ldd on a library to find what it lacks." }}{{ end }}
        {{- if eq $at.reason "model_code" }}{{ $advice = "The traceback names the file and line. Run that code by itself in the server's image, with the same configuration and input." }}{{ end }}
        {{- if eq $at.reason "kv_cache_too_small" }}{{ $advice = "Lower the longest sequence (--max-model-len, --max_seq_len), give the cache more of the GPU (--gpu-memory-utilization, --kv_cache_free_gpu_memory_fraction), or use more GPUs." }}{{ end }}
        {{- if eq $at.reason "communication" }}{{ $advice = "Run again with NCCL_DEBUG=WARN, and read the rank that failed first. Check that /dev/shm is large enough, and that the ranks reach one another on the interface in NCCL_SOCKET_IFNAME." }}{{ end }}
        {{- if eq $at.reason "download" }}{{ $advice = "Check the model's name, the access token or API key, and that the container reaches the hub. A model on a volume needs none of them." }}{{ end }}
        {{- if eq $at.reason "port_in_use" }}{{ $advice = "Find what holds the port (ss -ltnp), often an earlier copy of the server, or choose another. Containers of one pod, and pods with hostNetwork, share their ports." }}{{ end }}
        {{- if eq $at.reason "hung" }}{{ $advice = "Look for an earlier error on another rank, and for Xid errors in dmesg. py-spy dump on a stuck worker shows what it waits for." }}{{ end }}
        {{- if eq $at.reason "restarted" }}{{ $advice = "kubectl describe pod tells. OOMKilled as the last state calls for a higher memory limit. A failed probe among the events calls for a startupProbe that allows the whole start." }}{{ end }}
        {{- if eq $at.reason "crashed" }}{{ $advice = "If it was killed, raise its memory limit. For a segfault, the backtrace after this line names the library; try the same request on a newer image." }}{{ end }}
        {{- if eq $at.reason "internal_error" }}{{ $advice = "Try a newer release, and report the lines around this one to its makers." }}{{ end }}
        {{- if eq $at.reason "unknown" }}{{ $advice = "Read the log just before the failure, and check that it has the program's errors too. `messages` in the config file can give a line a reason." }}{{ end }}
        {{- $alike := printf `instance=%q, namespace=%q, pod=%q, host=%q, program=%q, reason=%q`
          $at.instance $at.namespace $at.pod $at.host $at.program $at.reason }}
        {{- $info := printf `trt_failure_info{kind=~"model_load", %s, model=%q}` $alike $at.model }}
        {{- with query (printf "topk(1, 2 * %s or max_over_time(%s[1d]))" $info $info) }}
          {{- $advice = (first .).Labels.advice }}
          {{- with (first .).Labels.evidence }}{{ printf "Evidence: %s\n" . }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: {{ $advice }} Requests for this model fail: roll back to the last version or image that loaded.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtmodelnotready
    dashboard: /d/trtexporter-overview?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery
      . }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
- name: trtexporter.memory
  rules:
  - alert: TensorRTGpuPeakHigh
    expr: max without (build_id, outcome, reason) (((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_build_peak_gpu_mem_mib[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (build_id)
      (max_over_time(trt_recent_build_end_timestamp_seconds[1h]) > time() - 3600)) / on (gpu_model) group_left ()
      max by (gpu_model) (max_over_time(trt_gpu_capacity_mib{gpu_model!="unknown"}[1h])))) > @share=0.9@
    labels:
      severity: warning
    annotations:
      summary: Building {{ $labels.model }} in {{ with $labels.program }}{{ . }} on {{ end }}{{ if and $labels.namespace
        (ne $labels.where $labels.host) }}{{ $labels.namespace }}/{{ end }}{{ $labels.where }} took {{ $value |
        humanizePercentage }} of the memory of its {{ $labels.gpu_model }}
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(max_over_time(trt_recent_build_peak_gpu_mem_mib{%s}[1h]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: Lower the workspace limit, the batch size or the largest profile shape, or use a larger GPU.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtgpupeakhigh
    dashboard: /d/trtexporter-serving?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery .
      }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
  - alert: TensorRTGpuNearlyFull
    expr: max without (instance, pod) (label_replace(label_join(sgn(trt_build_start_timestamp_seconds > time() -
      86400) * ignoring (tool, model, precision) group_left () max without (gpu_model) (trt_gpu_mem_mib{scope="device"}
      / ignoring (scope) trt_gpu_capacity_mib), "where", ";", "workload", "host", "pod", "instance"), "where", "$1",
      "where", ";*([^;]*).*")) > @share=0.9@
    labels:
      severity: warning
    annotations:
      summary: The GPU on which {{ $labels.model }} is building in {{ with $labels.program }}{{ . }} on {{ end }}{{
        if and $labels.namespace (ne $labels.where $labels.host) }}{{ $labels.namespace }}/{{ end }}{{ $labels.where
        }} is {{ $value | humanizePercentage }} full
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(-(trt_build_start_timestamp_seconds{%s} > time() - 86400), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: Run `nvidia-smi`, or `tegrastats` on a Jetson, to see what else uses the memory. Lower the workspace limit, the batch size or the largest profile shape, or use a larger GPU.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtgpunearlyfull
    dashboard: /d/trtexporter-serving?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery .
      }}{{ end }}{{ with $labels.workload }}&var-workload={{ urlquery . }}{{ end }}{{ with $labels.host }}&var-host={{
      urlquery . }}{{ end }}
- name: trtexporter.regressions
  interval: 2m
  rules:
  - alert: TensorRTBuildSlower
    expr: ((max without (build_id) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_build_seconds{outcome="succeeded"}[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (build_id)
      (max_over_time(trt_recent_build_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600))) > @seconds=60@)
      / ignoring (node, where) group_left () (max without (build_id, node, where) ((max without (instance, pod)
      (label_replace(label_join(max_over_time(trt_recent_build_seconds{outcome="succeeded"}[7d]), "where", ";",
      "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (build_id) (max_over_time(trt_recent_build_end_timestamp_seconds{outcome="succeeded"}[1h])
      > time() - 3600))) and count without (build_id, node, where) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_build_seconds{outcome="succeeded"}[7d]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (build_id)
      (max_over_time(trt_recent_build_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600))) >= @earlier=3@)
      or (max without (build_id) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_build_seconds{outcome="succeeded",
      model!~"|unknown|model|engine|network|rank[0-9]+"}[1h]), "where", ";", "workload", "host", "pod", "instance"),
      "where", "$1", "where", ";*([^;]*).*")) and on (build_id) (max_over_time(trt_recent_build_end_timestamp_seconds{outcome="succeeded",
      model!~"|unknown|model|engine|network|rank[0-9]+"}[1h]) > time() - 3600))) > @seconds=60@) / ignoring (node,
      where, workload, container, job, program, textfile) group_left () (max without (build_id, node, where, workload,
      container, job, program, textfile) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_build_seconds{outcome="succeeded"}[7d]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (build_id)
      (max_over_time(trt_recent_build_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600)) unless ignoring
      (build_id, node, where) (max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_build_seconds{outcome="succeeded"}[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (build_id)
      (max_over_time(trt_recent_build_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600))) and count
      without (build_id, node, where, workload, container, job, program, textfile) ((max without (instance, pod)
      (label_replace(label_join(max_over_time(trt_recent_build_seconds{outcome="succeeded"}[7d]), "where", ";",
      "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (build_id) (max_over_time(trt_recent_build_end_timestamp_seconds{outcome="succeeded"}[1h])
      > time() - 3600)) unless ignoring (build_id, node, where) (max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_build_seconds{outcome="succeeded"}[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (build_id)
      (max_over_time(trt_recent_build_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600))) >= @earlier=3@)
      or (max without (build_id) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_build_seconds{outcome="succeeded",
      model!~"|unknown|model|engine|network|rank[0-9]+", precision="strongly_typed"}[1h]), "where", ";", "workload",
      "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (build_id) (max_over_time(trt_recent_build_end_timestamp_seconds{outcome="succeeded",
      model!~"|unknown|model|engine|network|rank[0-9]+", precision="strongly_typed"}[1h]) > time() - 3600))) > @seconds=60@)
      / ignoring (node, where, workload, container, job, program, textfile, precision) group_left () (max without
      (build_id, node, where, workload, container, job, program, textfile, precision) ((max without (instance, pod)
      (label_replace(label_join(max_over_time(trt_recent_build_seconds{outcome="succeeded"}[7d]), "where", ";",
      "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (build_id) (max_over_time(trt_recent_build_end_timestamp_seconds{outcome="succeeded"}[1h])
      > time() - 3600)) unless ignoring (build_id, node, where, workload, container, job, program, textfile) (max
      without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_build_seconds{outcome="succeeded"}[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (build_id)
      (max_over_time(trt_recent_build_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600))) and count
      without (build_id, node, where, workload, container, job, program, textfile, precision) ((max without (instance,
      pod) (label_replace(label_join(max_over_time(trt_recent_build_seconds{outcome="succeeded"}[7d]), "where",
      ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (build_id)
      (max_over_time(trt_recent_build_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600)) unless ignoring
      (build_id, node, where, workload, container, job, program, textfile) (max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_build_seconds{outcome="succeeded"}[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (build_id)
      (max_over_time(trt_recent_build_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600))) >= @earlier=3@))
      > @ratio=1.5@
    labels:
      severity: warning
    annotations:
      summary: Building {{ $labels.model }} in {{ with $labels.program }}{{ . }} on {{ end }}{{ if and $labels.namespace
        (ne $labels.where $labels.host) }}{{ $labels.namespace }}/{{ end }}{{ $labels.where }} took {{ printf "%.1f"
        $value }} times as long as it used to
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(max_over_time(trt_recent_build_seconds{%s}[1h]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: On the Builds dashboard, check the timing cache: a lost one is the usual cause. See which phase grew, and whether the TensorRT version changed.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtbuildslower
    dashboard: /d/trtexporter-builds?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery .
      }}{{ end }}{{ with $labels.host }}&var-host={{ urlquery . }}{{ end }}{{ with $labels.model }}&var-model={{
      urlquery . }}{{ end }}
  - alert: TensorRTThroughputLower
    expr: ((min without (build_id) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_benchmark_throughput_qps[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (build_id)
      (max_over_time(trt_recent_benchmark_end_timestamp_seconds[1h]) > time() - 3600)))) / ignoring (node, where)
      group_left () (quantile without (build_id, node, where) (0.5, (max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_benchmark_throughput_qps[7d]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (build_id)
      (max_over_time(trt_recent_benchmark_end_timestamp_seconds[1h]) > time() - 3600))) and count without (build_id,
      node, where) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_benchmark_throughput_qps[7d]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (build_id)
      (max_over_time(trt_recent_benchmark_end_timestamp_seconds[1h]) > time() - 3600))) >= @earlier=3@) or (min
      without (build_id) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_benchmark_throughput_qps{model!~"|unknown|model|engine|network|rank[0-9]+"}[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (build_id)
      (max_over_time(trt_recent_benchmark_end_timestamp_seconds{model!~"|unknown|model|engine|network|rank[0-9]+"}[1h])
      > time() - 3600)))) / ignoring (node, where, workload, container, job, program, textfile) group_left () (quantile
      without (build_id, node, where, workload, container, job, program, textfile) (0.5, (max without (instance,
      pod) (label_replace(label_join(max_over_time(trt_recent_benchmark_throughput_qps[7d]), "where", ";", "workload",
      "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (build_id) (max_over_time(trt_recent_benchmark_end_timestamp_seconds[1h])
      > time() - 3600)) unless ignoring (build_id, node, where) (max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_benchmark_throughput_qps[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (build_id)
      (max_over_time(trt_recent_benchmark_end_timestamp_seconds[1h]) > time() - 3600))) and count without (build_id,
      node, where, workload, container, job, program, textfile) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_benchmark_throughput_qps[7d]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (build_id)
      (max_over_time(trt_recent_benchmark_end_timestamp_seconds[1h]) > time() - 3600)) unless ignoring (build_id,
      node, where) (max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_benchmark_throughput_qps[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (build_id)
      (max_over_time(trt_recent_benchmark_end_timestamp_seconds[1h]) > time() - 3600))) >= @earlier=3@) or (min
      without (build_id) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_benchmark_throughput_qps{model!~"|unknown|model|engine|network|rank[0-9]+",
      precision="strongly_typed"}[1h]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where",
      ";*([^;]*).*")) and on (build_id) (max_over_time(trt_recent_benchmark_end_timestamp_seconds{model!~"|unknown|model|engine|network|rank[0-9]+",
      precision="strongly_typed"}[1h]) > time() - 3600)))) / ignoring (node, where, workload, container, job, program,
      textfile, precision) group_left () (quantile without (build_id, node, where, workload, container, job, program,
      textfile, precision) (0.5, (max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_benchmark_throughput_qps[7d]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (build_id)
      (max_over_time(trt_recent_benchmark_end_timestamp_seconds[1h]) > time() - 3600)) unless ignoring (build_id,
      node, where, workload, container, job, program, textfile) (max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_benchmark_throughput_qps[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (build_id)
      (max_over_time(trt_recent_benchmark_end_timestamp_seconds[1h]) > time() - 3600))) and count without (build_id,
      node, where, workload, container, job, program, textfile, precision) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_benchmark_throughput_qps[7d]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (build_id)
      (max_over_time(trt_recent_benchmark_end_timestamp_seconds[1h]) > time() - 3600)) unless ignoring (build_id,
      node, where, workload, container, job, program, textfile) (max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_benchmark_throughput_qps[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (build_id)
      (max_over_time(trt_recent_benchmark_end_timestamp_seconds[1h]) > time() - 3600))) >= @earlier=3@)) < @ratio=0.8@
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.model }} in {{ with $labels.program }}{{ . }} on {{ end }}{{ if and $labels.namespace
        (ne $labels.where $labels.host) }}{{ $labels.namespace }}/{{ end }}{{ $labels.where }} reached only {{ $value
        | humanizePercentage }} of its usual throughput'
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(-min_over_time(trt_recent_benchmark_throughput_qps{%s}[1h]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: Run the benchmark again on an idle GPU: other work and throttling both lower it. Look for `tactic_skipped` and `insufficient_workspace` warnings on the Builds dashboard, and for a change of batch size, which no label shows.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtthroughputlower
    dashboard: /d/trtexporter-builds?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery .
      }}{{ end }}{{ with $labels.host }}&var-host={{ urlquery . }}{{ end }}{{ with $labels.model }}&var-model={{
      urlquery . }}{{ end }}
  - alert: TensorRTServerStartSlower
    expr: max without (node) (((max without (start_id) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_server_start_seconds{outcome="succeeded"}[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (start_id)
      (max_over_time(trt_recent_server_start_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600)))
      > @seconds=60@) / ignoring (node) group_left () (max without (start_id, node) ((max without (instance, pod)
      (label_replace(label_join(max_over_time(trt_recent_server_start_seconds{outcome="succeeded"}[7d]), "where",
      ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (start_id)
      (max_over_time(trt_recent_server_start_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600)))
      and count without (start_id, node) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_server_start_seconds{outcome="succeeded"}[7d]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (start_id)
      (max_over_time(trt_recent_server_start_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600)))
      >= @earlier=3@) or (max without (start_id) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_server_start_seconds{outcome="succeeded",
      model!~"|unknown|model|engine|network|rank[0-9]+"}[1h]), "where", ";", "workload", "host", "pod", "instance"),
      "where", "$1", "where", ";*([^;]*).*")) and on (start_id) (max_over_time(trt_recent_server_start_end_timestamp_seconds{outcome="succeeded",
      model!~"|unknown|model|engine|network|rank[0-9]+"}[1h]) > time() - 3600))) > @seconds=60@) / ignoring (node,
      where, workload, container, job, program, textfile) group_left () (max without (start_id, node, where, workload,
      container, job, program, textfile) ((max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_server_start_seconds{outcome="succeeded"}[7d]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (start_id)
      (max_over_time(trt_recent_server_start_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600)) unless
      ignoring (start_id, node) (max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_server_start_seconds{outcome="succeeded"}[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (start_id)
      (max_over_time(trt_recent_server_start_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600)))
      and count without (start_id, node, where, workload, container, job, program, textfile) ((max without (instance,
      pod) (label_replace(label_join(max_over_time(trt_recent_server_start_seconds{outcome="succeeded"}[7d]), "where",
      ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) unless on (start_id)
      (max_over_time(trt_recent_server_start_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600)) unless
      ignoring (start_id, node) (max without (instance, pod) (label_replace(label_join(max_over_time(trt_recent_server_start_seconds{outcome="succeeded"}[1h]),
      "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*")) and on (start_id)
      (max_over_time(trt_recent_server_start_end_timestamp_seconds{outcome="succeeded"}[1h]) > time() - 3600)))
      >= @earlier=3@))) > @ratio=1.5@
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.tool }}{{ with $labels.model }} ({{ . }}){{ end }} in {{ with $labels.program }}{{ .
        }} on {{ end }}{{ if and $labels.namespace (ne $labels.where $labels.host) }}{{ $labels.namespace }}/{{
        end }}{{ $labels.where }} took {{ printf "%.1f" $value }} times as long to start as it used to'
      description: |-
        {{- $at := $labels }}
        {{- $same := "" }}
        {{- range $name, $value := $labels }}
          {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
        {{- end }}
        {{- range query (printf `sort(label_replace(label_join(max_over_time(trt_recent_server_start_seconds{%s}[1h]), "where", ";", "workload", "host", "pod", "instance"), "where", "$1", "where", ";*([^;]*).*"))` $same) }}
          {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
        {{- end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: On the Serving dashboard, see which phase grew. A long `download` or `compile` means a lost cache: keep it on a volume. Check that the startupProbe still allows the whole start.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtserverstartslower
    dashboard: /d/trtexporter-serving?from=now-6h&to=now{{ with $labels.namespace }}&var-namespace={{ urlquery .
      }}{{ end }}{{ with $labels.host }}&var-host={{ urlquery . }}{{ end }}{{ with $labels.model }}&var-model={{
      urlquery . }}{{ end }}
- name: trtexporter.exporter
  rules:
  - alert: TensorRTExporterDown
    expr: up{job=~".*trtexporter.*"} == 0
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: trtexporter on {{ or $labels.node $labels.instance }} cannot be scraped
      description: |-
        {{- $at := $labels }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: Read the error on Prometheus's targets page, then the exporter's own log. Outside the image it listens on 127.0.0.1 unless `--listen` says otherwise. On a cluster, check that no NetworkPolicy keeps Prometheus out.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtexporterdown
    dashboard: /d/trtexporter-health?from=now-6h&to=now{{ with $labels.instance }}&var-instance={{ urlquery . }}{{
      end }}
  - alert: TensorRTExporterUnreadableLogs
    expr: trtexporter_input_files{state="unreadable"} > 0
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: trtexporter on {{ or $labels.node $labels.instance }} cannot read {{ $value }} of the paths of {{
        $labels.input }}
      description: |-
        {{- $at := $labels }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: The status page names the paths. Pod logs belong to root: run the exporter with group 0 or, where that is not enough, as user 0.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtexporterunreadablelogs
    dashboard: /d/trtexporter-health?from=now-6h&to=now{{ with $labels.instance }}&var-instance={{ urlquery . }}{{
      end }}
  - alert: TensorRTExporterBehind
    expr: trtexporter_input_behind_bytes > @bytes=1000000@
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: trtexporter on {{ or $labels.node $labels.instance }} is {{ $value | humanize }}B behind on {{ $labels.input
        }}
      description: |-
        {{- $at := $labels }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: Check whether the exporter's CPU is throttled, and raise its limit. Leave out busy logs that hold no TensorRT lines with `--exclude`.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtexporterbehind
    dashboard: /d/trtexporter-health?from=now-6h&to=now{{ with $labels.instance }}&var-instance={{ urlquery . }}{{
      end }}
  - alert: TensorRTExporterEchoStalled
    expr: trtexporter_echo_behind_bytes > @bytes=1000000@
    for: 10m
    labels:
      severity: warning
    annotations:
      summary: trtexporter on {{ or $labels.node $labels.instance }} has {{ $value | humanize }}B of log waiting
        for its standard output
      description: |-
        {{- $at := $labels }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: Check what reads the exporter's standard output: in a pod, the container runtime and its disk.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtexporterechostalled
    dashboard: /d/trtexporter-health?from=now-6h&to=now{{ with $labels.instance }}&var-instance={{ urlquery . }}{{
      end }}
  - alert: TensorRTExporterStateAtRisk
    expr: trtexporter_snapshot_ok == 0
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: trtexporter on {{ or $labels.node $labels.instance }} cannot save its state, or has lost it
      description: |-
        {{- $at := $labels }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: The exporter's log names the cause. Check the disk under its state folder.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtexporterstateatrisk
    dashboard: /d/trtexporter-health?from=now-6h&to=now{{ with $labels.instance }}&var-instance={{ urlquery . }}{{
      end }}
  - alert: TensorRTExporterConfigRefused
    expr: trtexporter_config_reload_ok == 0
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: trtexporter on {{ or $labels.node $labels.instance }} refused its changed config file
      description: |-
        {{- $at := $labels }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: The exporter's log has the cause, after `the settings were not reloaded`. Mend the file or roll it back, and try it with `trtexporter check`. It is then read by itself.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtexporterconfigrefused
    dashboard: /d/trtexporter-health?from=now-6h&to=now{{ with $labels.instance }}&var-instance={{ urlquery . }}{{
      end }}
  - alert: TensorRTExporterPushFailing
    expr: increase(trtexporter_pushes_total{outcome="failed"}[10m]) > 0 unless ignoring (outcome) increase(trtexporter_pushes_total{outcome="succeeded"}[10m])
      > 0
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: trtexporter on {{ or $labels.node $labels.instance }} cannot push to {{ $labels.target }}
      description: |-
        {{- $at := $labels }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: The exporter's log names the cause. Check the receiver, its address and its credentials.
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtexporterpushfailing
    dashboard: /d/trtexporter-health?from=now-6h&to=now{{ with $labels.instance }}&var-instance={{ urlquery . }}{{
      end }}
  - alert: TensorRTExporterDropping
    expr: increase(trtexporter_dropped_total{reason!="recent_limit"}[15m]) > 0
    labels:
      severity: warning
    annotations:
      summary: 'trtexporter on {{ or $labels.node $labels.instance }} is dropping data: {{ $labels.reason }}'
      description: |-
        {{- $at := $labels }}
        {{- $advice := "" }}
        {{- if eq $at.reason "long_line" }}{{ $advice = "A line was cut at the length limit. It rarely matters: causes come early in a line." }}{{ end }}
        {{- if eq $at.reason "torn_record" }}{{ $advice = "A container log record was damaged. Check the node's disk and its log rotation." }}{{ end }}
        {{- if eq $at.reason "stream_limit" }}{{ $advice = "Too many logs were open at once. Narrow the globs, or use `--exclude`." }}{{ end }}
        {{- if eq $at.reason "series_limit" }}{{ $advice = "Series were folded into `other`. Raise `--max-series`, or fix model names that never repeat with `--model`." }}{{ end }}
        {{- if eq $at.reason "build_limit" }}{{ $advice = "One log had more builds open, or more models, than can be followed. If several programs write to it, give each its own." }}{{ end }}
        {{- if eq $at.reason "internal_error" }}{{ $advice = "A fault in the exporter. Its log has the details for a bug report." }}{{ end }}
        {{- if eq $at.reason "file_limit" }}{{ $advice = "More files match than can be followed. Narrow the globs, or use `--exclude`." }}{{ end }}
        {{- if eq $at.reason "file_lost" }}{{ $advice = "A file was rotated away or truncated before it was read to its end. Rotate less often, and by renaming." }}{{ end }}
        {{- if eq $at.reason "syslog_malformed" }}{{ $advice = "A connection ended in the middle of a message. Check the sender's framing." }}{{ end }}
        {{- if eq $at.reason "syslog_too_long" }}{{ $advice = "A message was past the size limit. Lower the sender's maximum message size." }}{{ end }}
        {{- if eq $at.reason "sender_limit" }}{{ $advice = "Too many syslog senders at once. Spread them over several exporters." }}{{ end }}
        {{- if eq $at.reason "host_limit" }}{{ $advice = "There was no room to note a new host's last message. Raise `--max-series`, or stop the sender that makes up host names." }}{{ end }}
        {{- if eq $at.reason "connection_limit" }}{{ $advice = "Too many syslog connections at once. Relay them through rsyslog." }}{{ end }}
        {{- if eq $at.reason "tls_handshake" }}{{ $advice = "A syslog sender's TLS handshake failed. Check its CA and its client certificate." }}{{ end }}
        {{- if eq $at.reason "udp_kernel" }}{{ $advice = "The kernel's receive buffer overflowed. Raise `net.core.rmem_max`, or send over TCP." }}{{ end }}
        {{- if eq $at.reason "queue_full" }}{{ $advice = "A wrapped command wrote faster than it was read, or `--echo` had nowhere to put a copy of syslog or a pipe. Give the exporter more CPU, and check what reads its standard output." }}{{ end }}
        {{- if eq $at.reason "output_lost" }}{{ $advice = "`run` could not pass its command's output on, or a file went away before it was echoed. Check where standard output goes: a full disk is the usual cause." }}{{ end }}
        {{- if eq $at.reason "span_lost" }}{{ $advice = "A build's trace did not reach the OTLP endpoint. Check that the collector is up." }}{{ end }}
        {{- if eq $at.reason "log_lost" }}{{ $advice = "A failure's line did not reach the exporter's own log, or its record the OTLP endpoint. Check what reads standard error, and that the collector is up." }}{{ end }}
        {{- if eq $at.reason "snapshot_corrupt" }}{{ $advice = "The saved state was damaged, so the counters began again. It is kept as `snapshot.corrupt` in the state folder. Check that disk." }}{{ end }}
        {{- $odd := `^\W+|[^\w.:-]` }}
        {{- $instance := reReplaceAll $odd "" $at.instance }}
        {{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
        {{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
        {{- $scraped := query (printf `up{job=~".*trtexporter.*", instance=%q, pod!=""}` $at.instance) }}
        {{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
        {{- $pod := "" }}
        {{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
        {{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
        {{- else if eq $at.job "trtexporter-gateway" }}
          {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
            {{- $in = print "--namespace " .Labels.namespace }}
          {{- end }}
          {{- $pod = print $in " deployment/" $instance }}
          {{- $filter = $at.host }}
        {{- else if $scraped }}
          {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
          {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
        {{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
          {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
            " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
            (reReplaceAll $odd "" (or $at.node $instance))
            " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
          {{- $filter = $at.pod }}
        {{- end -}}
        Try: {{ $advice }}
        Where: {{ if $isPushed }}a run on {{ $at.instance }}
        {{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
        {{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
          {{- with $at.node }} on node {{ . }}{{ end }}
        {{- else if $at.node }}node {{ $at.node }}
        {{- else }}{{ or $at.instance $at.where }}
        {{- end }}
        {{- $port := or (reReplaceAll `^.*:(\d+)$|^.*$` "$1" $instance) "10480" }}
        {{- $host := reReplaceAll `:\d+$` "" (or $instance "HOST") }}
        {{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
        {{ if $isPushed -}}
          Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
        {{- else if $pod -}}
          Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
          {{- if $isSidecar }}
        Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
          {{- end }}
        {{- else if match `^(localhost|127\.0\.0\.1|\[::1\]):` $at.instance -}}
          Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
        {{- else -}}
          Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
          {{- $path }}
        {{- end }}
      runbook: docs/runbook.md#tensorrtexporterdropping
    dashboard: /d/trtexporter-health?from=now-6h&to=now{{ with $labels.instance }}&var-instance={{ urlquery . }}{{
      end }}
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
      unless on (host) trtexporter_host_last_message_timestamp_seconds{input="journal"}) > @seconds=1800@) or ((max_over_time(trtexporter_host_last_message_timestamp_seconds{input="journal"}[2d])
      unless on (host) trtexporter_host_last_message_timestamp_seconds unless on (job, instance) trtexporter_host_last_message_timestamp_seconds{input="journal"}
      unless on (job, instance) up{job=~".*trtexporter.*"}) and on (job) trtexporter_host_last_message_timestamp_seconds{input="journal"}))
      >= bool 0) * on (host) group_left () (time() - (max by (host) (max_over_time(trtexporter_host_last_message_timestamp_seconds[2d]))
      >= min by (host) (min_over_time(trtexporter_host_last_message_timestamp_seconds[2d])) + @heard_for=3600@)
      > @seconds=1800@)
    for: 30m
    labels:
      severity: warning
    annotations:
      summary: '{{ $labels.host }} has sent nothing for {{ $value | humanizeDuration }}'
      description: |-
        Try: Check its power and its network, then `systemctl status rsyslog trtexporter` on it. If it is well and only has nothing to say, add `module(load="immark" interval="600")` to its rsyslog for a heartbeat.
        Where: host {{ $labels.host }}
      runbook: docs/runbook.md#tensorrtdevicesilent
    dashboard: /d/trtexporter-devices?from=now-6h&to=now{{ with $labels.host }}&var-host={{ urlquery . }}{{ end
      }}
  - alert: TensorRTAllDevicesSilent
    expr: count by (job, input) (max by (job, input, host) (((max without (instance, namespace, pod, node) (max_over_time(trtexporter_host_last_message_timestamp_seconds{input!="journal"}[2d])
      unless on (job, instance) max_over_time(up{job=~".*trtexporter.*"}[10m]) == 0) and on (job, input) last_over_time(trtexporter_input_bytes_total[10m])
      unless on (host) trtexporter_host_last_message_timestamp_seconds{input="journal"}) unless on (job, input)
      (time() - (max without (instance, namespace, pod, node) (max_over_time(trtexporter_host_last_message_timestamp_seconds{input!="journal"}[2d])
      unless on (job, instance) max_over_time(up{job=~".*trtexporter.*"}[10m]) == 0) and on (job, input) last_over_time(trtexporter_input_bytes_total[10m])
      unless on (host) trtexporter_host_last_message_timestamp_seconds{input="journal"}) <= @seconds=1800@)) or
      ((max_over_time(trtexporter_host_last_message_timestamp_seconds{input="journal"}[2d]) unless on (host) trtexporter_host_last_message_timestamp_seconds
      unless on (job, instance) trtexporter_host_last_message_timestamp_seconds{input="journal"} unless on (job,
      instance) up{job=~".*trtexporter.*"}) unless on (job) trtexporter_host_last_message_timestamp_seconds{input="journal"}))
      and on (host) (time() - (max by (host) (max_over_time(trtexporter_host_last_message_timestamp_seconds[2d]))
      >= min by (host) (min_over_time(trtexporter_host_last_message_timestamp_seconds[2d])) + @heard_for=3600@)
      > @seconds=1800@))
    for: 30m
    labels:
      severity: warning
    annotations:
      summary: 'No device is heard through {{ $labels.input }}: {{ $value }} fell silent'
      description: |-
        Try: Check what they share: the gateway's Service and certificate, the collector, and the network. A sender's own log says why rsyslog cannot forward.
        Where: input {{ $labels.input }} of job {{ $labels.job }}
      runbook: docs/runbook.md#tensorrtalldevicessilent
    dashboard: /d/trtexporter-devices?from=now-6h&to=now{{ with $labels.host }}&var-host={{ urlquery . }}{{ end
      }}

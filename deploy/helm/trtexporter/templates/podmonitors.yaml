{{- if include "trtexporter.hasPodMonitor" . }}
{{- $monitors := dict "node" .Values.daemonset.enabled "gateway" .Values.gateway.enabled "sidecar" .Values.podMonitor.sidecars }}
{{- range $component, $enabled := $monitors }}
{{- if $enabled }}
{{- /* Sidecars have Secrets of their own: whoever can read those must not get into the DaemonSet. */}}
{{- $web := eq $component "sidecar" | ternary $.Values.sidecar.web $.Values.web }}
{{- include "trtexporter.requireScrapeKeys" (dict "root" $ "web" $web) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "trtexporter.metadata" (dict "root" $ "suffix" $component "labels" $.Values.podMonitor.labels) | nindent 2 }}
spec:
  {{- if eq $component "sidecar" }}
  namespaceSelector: {any: true}
  selector:
    matchExpressions:
      - {key: trtexporter/workload, operator: Exists}
  {{- else }}
  selector:
    {{- include "trtexporter.podSelector" (dict "root" $ "component" $component) | nindent 4 }}
  {{- end }}
  podMetricsEndpoints:
    - port: trtexporter
      interval: {{ $.Values.podMonitor.interval }}
      {{- with include "trtexporter.scrapeAccess" $web }}{{ trim . | nindent 6 }}{{ end }}
      # The series name the workload's namespace, pod and container, not the exporter's.
      honorLabels: true
      relabelings:
        # The alerts find the exporter by this name.
        - {action: replace, targetLabel: job, replacement: trtexporter-{{ $component }}}
        {{- if eq $component "sidecar" }}
        - {action: replace, targetLabel: node, sourceLabels: [__meta_kubernetes_pod_node_name]}
        - {action: replace, targetLabel: workload, sourceLabels: [__meta_kubernetes_pod_label_trtexporter_workload]}
        {{- else }}
        # Series go on unbroken when the exporter's pod is replaced.
        - {action: labeldrop, regex: pod|container}
        {{- end }}
        {{- if eq $component "node" }}
        - {action: replace, targetLabel: node, sourceLabels: [__meta_kubernetes_pod_node_name]}
        - {action: replace, targetLabel: instance, sourceLabels: [__meta_kubernetes_pod_node_name]}
        {{- else if eq $component "gateway" }}
        - {action: replace, targetLabel: instance, replacement: {{ include "trtexporter.fullname" $ }}-gateway}
        {{- end }}
      {{- $dropsNamespace := and (eq $component "gateway") (not (dig "label" "namespace" "" ($.Values.config | default dict))) }}
      {{- if or $dropsNamespace $.Values.podMonitor.metricRelabelings }}
      metricRelabelings:
        {{- if $dropsNamespace }}
        # A syslog sender is not in the gateway's namespace. Only the exporter's own series fill $1, and keep it.
        - action: replace
          sourceLabels: [__name__, namespace, pod, host]
          regex: "trtexporter_[^;]*;([^;]*);.*|[^;]*;{{ $.Release.Namespace }};;.+"
          targetLabel: namespace
          replacement: $1
        {{- end }}
        {{- with $.Values.podMonitor.metricRelabelings }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/*
What the exporter's container has in every mode. Takes `root`, `mode` (that mode's values), `instance`
(its name in OTLP), and optionally `fields` (more variables, each with its field of the pod) and `env`
(in place of the value `env`).
*/}}
{{- define "trtexporter.container" -}}
{{- $image := .root.Values.image -}}
{{- $version := $image.digest | empty | ternary (print ":" ($image.tag | default .root.Chart.AppVersion)) (print "@" $image.digest) -}}
{{- $locked := dict
  "allowPrivilegeEscalation" false
  "readOnlyRootFilesystem" true
  "capabilities" (dict "drop" (list "ALL"))
  "seccompProfile" (dict "type" "RuntimeDefault")
-}}
{{- $resources := mergeOverwrite (.root.Values.resources | default dict | deepCopy) (.mode.resources | default dict | deepCopy) -}}
{{- /* A mode's null removes an amount. Left in, Kubernetes would read it as 0. */ -}}
{{- range $amounts := pick $resources "requests" "limits" -}}
  {{- range $name, $amount := $amounts }}{{ if kindIs "invalid" $amount }}{{ $_ := unset $amounts $name }}{{ end }}{{ end -}}
{{- end -}}
name: trtexporter
image: {{ print $image.repository $version | quote }}
imagePullPolicy: {{ $image.pullPolicy }}
terminationMessagePolicy: FallbackToLogsOnError
resources:
  {{- toYaml $resources | nindent 2 }}
securityContext:
  {{- mergeOverwrite $locked (.mode.securityContext | default dict) | toYaml | nindent 2 }}
env:
  {{- $fields := dict "NODE_NAME" "spec.nodeName" "NODE_IP" "status.hostIP" "POD_NAME" "metadata.name" }}
  {{- range $name, $path := merge $fields (.fields | default dict) }}
  - name: {{ $name }}
    valueFrom: {fieldRef: {fieldPath: {{ quote $path }}}}
  {{- end }}
  {{- if .root.Values.otlp.endpoint }}
  {{- include "trtexporter.otlpEnv" . | nindent 2 }}
  {{- end }}
  {{- with hasKey . "env" | ternary .env .root.Values.env }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end }}

{{- define "trtexporter.otlpEnv" -}}
{{- $otlp := .root.Values.otlp -}}
- name: OTEL_EXPORTER_OTLP_ENDPOINT
  value: {{ quote $otlp.endpoint }}
- name: OTEL_EXPORTER_OTLP_PROTOCOL
  value: {{ $otlp.protocol }}
- name: OTEL_METRIC_EXPORT_INTERVAL
  value: {{ mul $otlp.intervalSeconds 1000 | quote }}
- name: OTEL_TRACES_EXPORTER
  value: {{ $otlp.traces | ternary "otlp" "none" }}
{{- if $otlp.logs }}
- name: OTEL_LOGS_EXPORTER
  value: otlp
{{- end }}
- name: OTEL_RESOURCE_ATTRIBUTES
  value: service.instance.id={{ .instance }},k8s.node.name=$(NODE_NAME)
{{- if $otlp.headersSecret.name }}
- name: OTEL_EXPORTER_OTLP_HEADERS
  valueFrom:
    secretKeyRef:
      name: {{ quote $otlp.headersSecret.name }}
      key: {{ quote $otlp.headersSecret.key }}
      {{- /* A missing Secret should fail the push, not keep a workload from starting. */}}
      optional: true
{{- end }}
{{- end }}

{{/*
What the DaemonSet and the gateway share. Unless said otherwise, each takes `root`, `mode` (that mode's
values), `component`, `instance`, `nodeSelector`, `secrets` (see _volumes.tpl) and `settings` (the exporter's
config file, less what is the same for both).
*/}}

{{/* The whole config file, as JSON. */}}
{{- define "trtexporter.config" -}}
{{- $common := dict "listen" ":10480" "state_dir" "/var/lib/trtexporter" -}}
{{- merge $common .settings (include "trtexporter.secretSettings" .secrets | fromYaml) .root.Values.config | toJson -}}
{{- end }}

{{/* The file as one YAML string. Takes its settings. */}}
{{- define "trtexporter.configText" -}}
{{- $text := print (toYaml .) "\n" -}}
{{- /* A block is easier to read. But Helm deletes these words from it, and YAML breaks its lines at these characters. */ -}}
{{- if regexMatch `<no value>|[\x{85}\x{2028}\x{2029}]` $text -}}
{{ toJson $text }}
{{- else -}}
|
{{ trimSuffix "\n" $text }}
{{- end -}}
{{- end }}

{{- define "trtexporter.configMap" -}}
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "trtexporter.metadata" (dict "root" .root "suffix" .component) | nindent 2 }}
data:
  config.yaml: {{ include "trtexporter.configText" (include "trtexporter.config" . | fromJson) | nindent 4 | trim }}
{{- end }}

{{- define "trtexporter.podSelector" -}}
matchLabels:
  {{- include "trtexporter.selectorLabels" .root | nindent 2 }}
  app.kubernetes.io/component: {{ .component }}
{{- end }}

{{- define "trtexporter.podMetadata" -}}
{{- $labels := set (include "trtexporter.labels" .root | fromYaml) "app.kubernetes.io/component" .component -}}
{{- /* The daemon reloads these keys. A change to any other must replace the pods. */ -}}
{{- $readOnce := omit (include "trtexporter.config" . | fromJson) "file" "exclude" "model" "label" "messages" "log_level" -}}
{{- $annotations := dict "checksum/config" (toJson $readOnce | sha256sum) -}}
{{- if not (include "trtexporter.hasPodMonitor" .root) -}}
{{- $annotations = merge $annotations (dict "prometheus.io/scrape" "true" "prometheus.io/port" "10480") -}}
{{- if eq (include "trtexporter.scheme" .root.Values.web) "https" -}}
{{- $annotations = set $annotations "prometheus.io/scheme" "https" -}}
{{- end -}}
{{- end -}}
labels:
  {{- merge $labels .mode.podLabels | toYaml | nindent 2 }}
annotations:
  {{- mergeOverwrite $annotations .mode.podAnnotations | toYaml | nindent 2 }}
{{- end }}

{{/* What the hook's pod has too. Takes the root. */}}
{{- define "trtexporter.podBasics" -}}
automountServiceAccountToken: false
enableServiceLinks: false
{{- with .Values.image.pullSecrets }}
imagePullSecrets:
  {{- range . }}
  - name: {{ quote . }}
  {{- end }}
{{- end }}
{{- end }}

{{- define "trtexporter.podSpec" -}}
serviceAccountName: {{ include "trtexporter.fullname" .root | quote }}
{{ include "trtexporter.podBasics" .root }}
nodeSelector:
  {{- toYaml .nodeSelector | nindent 2 }}
{{- range $key, $value := pick .mode "affinity" "tolerations" "priorityClassName" }}
{{- if $value }}
{{ dict $key $value | toYaml }}
{{- end }}
{{- end }}
{{- end }}

{{/* Takes the root. Mount the config's whole folder: a file mounted by subPath never changes. */}}
{{- define "trtexporter.serve" -}}
{{- $scheme := include "trtexporter.scheme" .Values.web | upper -}}
args: [serve, --config=/etc/trtexporter/config/config.yaml]
readinessProbe:
  httpGet: {path: /readyz, port: trtexporter, scheme: {{ $scheme }}}
  timeoutSeconds: 5
livenessProbe:
  httpGet: {path: /healthz, port: trtexporter, scheme: {{ $scheme }}}
  periodSeconds: 30
  timeoutSeconds: 10
  failureThreshold: 5
{{- end }}

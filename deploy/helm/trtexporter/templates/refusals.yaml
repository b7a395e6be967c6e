{{- /* Values that the schema cannot refuse, such as protection that would not protect. This file makes no object. */}}
{{- $isProtected := include "trtexporter.webSecrets" .Values.web }}
{{- $sidecar := include "trtexporter.webSecrets" .Values.sidecar.web | fromYaml }}
{{- if and $isProtected (not (or $sidecar .Values.daemonset.enabled .Values.gateway.enabled)) }}
{{- fail "web protects the DaemonSet and the gateway, and both are off: for sidecars, set sidecar.web" }}
{{- end }}
{{- if and $sidecar (not (hasKey $sidecar "trtexporter-web-tls")) }}
{{- fail "credentials in sidecar.web need sidecar.web.tls, or Prometheus would hand them to any pod with the sidecar's label" }}
{{- end }}
{{- range .Values.extraVolumes }}
{{- if and (regexMatch "^(config|state|tls|logs-[0-9]+)$" .name) (or $.Values.daemonset.enabled $.Values.gateway.enabled) }}
{{- fail (printf "extraVolumes: the chart has a volume called %s, so choose another name" .name) }}
{{- end }}
{{- end }}

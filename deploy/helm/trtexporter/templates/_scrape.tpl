{{/* How a PodMonitor's endpoint reaches a protected port, or nothing. Takes `web` or `sidecar.web`. */}}
{{- define "trtexporter.scrapeAccess" -}}
{{- $secrets := include "trtexporter.webSecrets" . | fromYaml }}
{{- with $secret := get $secrets "trtexporter-web-tls" }}
scheme: https
tlsConfig:
  {{- /* Pods are scraped by their addresses, which no certificate names. */}}
  serverName: {{ dig "tls" "serverName" "trtexporter" $ | quote }}
  {{- range .scrapeKeys }}
  ca: {secret: {name: {{ quote $secret.name }}, key: {{ quote . }}}}
  {{- end }}
{{- end }}
{{- with get $secrets "trtexporter-bearer-token" }}
authorization:
  credentials: {name: {{ quote .name }}, key: {{ first .scrapeKeys | quote }}}
{{- end }}
{{- with $secret := get $secrets "trtexporter-basic-auth" }}
{{- with .scrapeKeys }}
basicAuth:
  {{- range . }}
  {{ . }}: {name: {{ quote $secret.name }}, key: {{ . }}}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/*
The operator drops a PodMonitor whose Secret is missing or lacks a key, and then not even `up` shows it.
Takes `root` and `web`.
*/}}
{{- define "trtexporter.requireScrapeKeys" -}}
{{- if dig "enabled" true (.root.Values.configCheck | default dict) }}
{{- range $secret := include "trtexporter.webSecrets" .web | fromYaml }}
  {{- with $found := lookup "v1" "Secret" $.root.Release.Namespace $secret.name }}
    {{- range $secret.scrapeKeys }}
      {{- if not (hasKey ($found.data | default dict) .) }}
        {{- fail (printf "the Secret %s has no key %s, which Prometheus needs for its scrape" $secret.name .) }}
      {{- end }}
    {{- end }}
  {{- else }}
    {{- /* Without a cluster, as under `helm template`, not even the list is found. */}}
    {{- if and (not (include "trtexporter.secretsMayComeLater" $.root)) (lookup "v1" "Secret" $.root.Release.Namespace "") }}
      {{- fail (printf "the Secret %s does not exist in the namespace %s" $secret.name $.root.Release.Namespace) }}
    {{- end }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}

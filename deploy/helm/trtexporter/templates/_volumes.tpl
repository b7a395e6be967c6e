{{/*
The Secrets and other volumes that the user adds to a pod.

A pod's `secrets` map each volume's name to:
  name         the Secret
  settings     each setting that names one of its files, and that file's key
  scrapeKeys   the keys that Prometheus reads
*/}}

{{/* The `secrets` that protect the web port. Takes `web` or `sidecar.web`. */}}
{{- define "trtexporter.webSecrets" -}}
{{- $web := . | default dict }}
{{- with dig "tls" "secretName" "" $web }}
trtexporter-web-tls:
  name: {{ quote . }}
  settings: {tls_cert: tls.crt, tls_key: tls.key}
  scrapeKeys: {{ dig "tls" "caKey" "ca.crt" $web | list | compact | toJson }}
{{- end }}
{{- with dig "basicAuth" "secretName" "" $web }}
trtexporter-basic-auth:
  name: {{ quote . }}
  settings: {basic_auth_file: users}
  {{- /* Prometheus sends one kind of credential, and prefers the token. */}}
  scrapeKeys: [{{ if not (dig "bearerToken" "secretName" "" $web) }}username, password{{ end }}]
{{- end }}
{{- with dig "bearerToken" "secretName" "" $web }}
{{- $key := dig "bearerToken" "key" "token" $web }}
trtexporter-bearer-token:
  name: {{ quote . }}
  settings: {bearer_token_file: {{ quote $key }}}
  scrapeKeys: [{{ quote $key }}]
{{- end }}
{{- end }}

{{/*
Not empty if a missing Secret is no mistake: it may follow the first install, and a parent chart makes
its own after the hooks. Takes the root.
*/}}
{{- define "trtexporter.secretsMayComeLater" -}}
{{- if or .Release.IsInstall (not .Chart.IsRoot) }}true{{ end -}}
{{- end }}

{{/* http or https. Takes `web` or `sidecar.web`. */}}
{{- define "trtexporter.scheme" -}}
http{{ if dig "tls" "secretName" "" (. | default dict) }}s{{ end }}
{{- end }}

{{/* Takes a volume's name. */}}
{{- define "trtexporter.secretFolder" -}}
/etc/trtexporter/{{ trimPrefix "trtexporter-" . }}
{{- end }}

{{/* Each setting that names a Secret's file, and its path. Takes `secrets`. */}}
{{- define "trtexporter.secretSettings" -}}
{{- range $volume, $secret := . }}
{{- range $setting, $key := $secret.settings }}
{{ $setting }}: {{ include "trtexporter.secretFolder" $volume }}/{{ $key }}
{{- end }}
{{- end }}
{{- end }}

{{/* Entries of `volumes`, or nothing. Takes `root`, `secrets`, and `optional` if the pod must start without them. */}}
{{- define "trtexporter.addedVolumes" -}}
{{- range $volume, $secret := .secrets }}
- name: {{ $volume }}
  secret: {secretName: {{ quote $secret.name }}{{ if $.optional }}, optional: true{{ end }}}
{{- end }}
{{- with .root.Values.extraVolumes }}
{{ toYaml . }}
{{- end }}
{{- end }}

{{/* Entries of `volumeMounts`, or nothing. No subPath, or a renewed Secret would not arrive. Takes `root` and `secrets`. */}}
{{- define "trtexporter.addedMounts" -}}
{{- range $volume, $_ := .secrets }}
- {name: {{ $volume }}, mountPath: {{ include "trtexporter.secretFolder" $volume }}, readOnly: true}
{{- end }}
{{- with .root.Values.extraVolumeMounts }}
{{ toYaml . }}
{{- end }}
{{- end }}

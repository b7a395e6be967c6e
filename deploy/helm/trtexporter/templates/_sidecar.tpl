{{/*
Named templates for a chart that has this one as a dependency. deploy/examples/chart uses them all.
Unless said otherwise, each takes this chart's scope: `.Subcharts.trtexporter`.
*/}}

{{/* An entry of `initContainers`. The pod needs the label `trtexporter/workload: NAME`. */}}
{{- define "trtexporter.sidecar.container" -}}
{{- if .Values.config.messages }}
{{- fail "config.messages needs a config file, which the sidecar does not have" }}
{{- end }}
{{- range $name, $_ := pick (.Values.config.label | default dict) "namespace" "workload" "pod" "container" }}
{{- fail (printf "config.label.%s: the sidecar sets this label itself" $name) }}
{{- end }}
{{- $secrets := include "trtexporter.webSecrets" .Values.sidecar.web | fromYaml }}
{{- if and (include "trtexporter.webSecrets" .Values.web) (not $secrets) }}
{{- fail "web would leave the sidecar open: set sidecar.web too" }}
{{- end }}
{{- $fields := dict "POD_NAMESPACE" "metadata.namespace" "WORKLOAD" "metadata.labels['trtexporter/workload']" -}}
- {{ include "trtexporter.container" (dict "root" . "mode" .Values.sidecar "instance" "$(POD_NAME)" "fields" $fields) | indent 2 | trim }}
  # A native sidecar, so a Job can complete. No probes: a failing one would make the pod unready.
  restartPolicy: Always
  {{- if $secrets }}
  command:
    {{- include "trtexporter.sidecar.protectedEntrypoint" $secrets | nindent 4 }}
  {{- end }}
  args:
    - serve
    - --file=/var/log/trtexporter/{container}.log
    - --echo
    - --truncate-at-mib={{ .Values.sidecar.truncateAtMiB }}
    - --state-dir=/var/lib/trtexporter
    - --listen=:10480
    - --linger={{ .Values.sidecar.lingerSeconds }}
    - --label=namespace=$(POD_NAMESPACE)
    - --label=workload=$(WORKLOAD)
    - --label=pod=$(POD_NAME)
    {{- range $key, $value := omit .Values.config "label" "messages" }}
    {{- $flag := replace "_" "-" $key }}
    {{- if kindIs "bool" $value }}
    - --{{ $value | ternary "" "no-" }}{{ $flag }}
    {{- else }}
    - {{ printf "--%s=%v" $flag (kindIs "string" $value | ternary $value (int64 $value)) | replace "$" "$$" | quote }}
    {{- end }}
    {{- end }}
    {{- range $name, $value := .Values.config.label }}
    - {{ printf "--label=%s=%s" $name $value | replace "$" "$$" | quote }}
    {{- end }}
  ports:
    - {name: trtexporter, containerPort: 10480}
  volumeMounts:
    {{- include "trtexporter.sidecar.volumeMounts" . | nindent 4 }}
    - {name: trtexporter-state, mountPath: /var/lib/trtexporter}
    {{- with include "trtexporter.addedMounts" (dict "root" . "secrets" $secrets) }}{{ trim . | nindent 4 }}{{ end }}
{{- end }}

{{/*
The image's entrypoint, with TLS and credentials. Takes `secrets`. A sidecar that exited over a missing Secret
would hold up its pod, so it goes on with the port closed, which Prometheus reports as down.
*/}}
{{- define "trtexporter.sidecar.protectedEntrypoint" -}}
- tini
- -s
- --
- sh
- -c
- |
  protection='{{ range $setting, $path := include "trtexporter.secretSettings" . | fromYaml }} --{{ replace "_" "-" $setting }}={{ $path }}{{ end }}'
  trtexporter check --stdin $protection >/dev/null && exec trtexporter "$@" $protection
  echo 'trtexporter: the web port stays closed until this container starts again' >&2
  exec trtexporter "$@" --listen=off
- sh
{{- end }}

{{/* Entries of the pod's `volumes`. No sizeLimit: passing one would evict the workload. */}}
{{- define "trtexporter.sidecar.volumes" -}}
- {name: trtexporter-logs, emptyDir: {}}
- {name: trtexporter-state, emptyDir: {}}
{{- $secrets := include "trtexporter.webSecrets" .Values.sidecar.web | fromYaml }}
{{- include "trtexporter.addedVolumes" (dict "root" . "secrets" $secrets "optional" true) }}
{{- end }}

{{/* Entries of the workload's `volumeMounts`. */}}
{{- define "trtexporter.sidecar.volumeMounts" -}}
- {name: trtexporter-logs, mountPath: /var/log/trtexporter}
{{- end }}

{{/* The pod's `terminationGracePeriodSeconds`: the usual 30 for the workload, then the linger. */}}
{{- define "trtexporter.sidecar.gracePeriod" -}}
{{ add 30 .Values.sidecar.lingerSeconds }}
{{- end }}

{{/*
The first entries of the workload's `command`; its real command follows. Takes the container's name.
The volume outlives a restart, so a log that is there already tells the sidecar of one.
A pipe to tee would lose the last lines when the container ends, and a shell that stays can report a crash.
*/}}
{{- define "trtexporter.sidecar.command" -}}
- bash
- -c
- |
  # Send all output to the sidecar, pass SIGTERM on and keep the exit status.
  log=/var/log/trtexporter/{{ . }}.log
  [ -e $log ] && echo 'trtexporter: the container started again' >>$log
  exec >>$log 2>&1
  chmod a+rw $log  # the sidecar, another user, reads and trims it
  trap 'kill $! && wait $!; exit $?' TERM
  "$@" &
  wait $!
- bash
{{- end }}

{{/*
A hook that runs `trtexporter check` on a mode's new config, before Helm changes anything.
It takes what the templates in _pod.tpl take.

Rollbacks are not checked: they must work when no pod can be scheduled, and a hook that failed
would leave the release pending.
*/}}
{{- define "trtexporter.check" -}}
{{- $values := .root.Values.configCheck | default dict }}
{{- if dig "enabled" true $values }}
{{- $inputs := include "trtexporter.check.inputs" . | fromJson }}
{{- $labels := set (include "trtexporter.labels" .root | fromYaml) "app.kubernetes.io/component" "check" }}
{{- /* A mesh's proxy would never exit, so the Job would never end. */}}
{{- $unmeshed := dict "sidecar.istio.io/inject" "false" "kuma.io/sidecar-injection" "disabled" }}
{{- $annotations := dict "linkerd.io/inject" "disabled" "consul.hashicorp.com/connect-inject" "false" }}
{{- /* The image names its user. */}}
{{- $mode := dict "resources" .mode.resources "securityContext" (mergeOverwrite (dict "runAsNonRoot" true) ($values.securityContext | default dict)) }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ include "trtexporter.fullname" .root | trunc 49 | trimSuffix "-" }}-check-{{ .component }}
  namespace: {{ quote .root.Release.Namespace }}
  labels:
    {{- toYaml $labels | nindent 4 }}
  annotations:
    helm.sh/hook: pre-install,pre-upgrade
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
    helm.sh/hook-output-log-policy: hook-failed
spec:
  backoffLimit: 0
  activeDeadlineSeconds: {{ dig "deadlineSeconds" 240 $values | int }}
  {{- /* Helm leaves a failed Job, for its log, and no uninstall removes it. */}}
  ttlSecondsAfterFinished: 3600
  template:
    metadata:
      labels:
        {{- merge $labels ($values.podLabels | default dict) $unmeshed .mode.podLabels | toYaml | nindent 8 }}
      annotations:
        {{- mergeOverwrite $annotations ($values.podAnnotations | default dict) | toYaml | nindent 8 }}
        {{- /* Mounted below, so that the hook needs no ConfigMap of its own. */}}
        trtexporter/config: {{ include "trtexporter.configText" $inputs.config | nindent 10 | trim }}
    spec:
      restartPolicy: Never
      {{- /* No serviceAccountName: at the first install, the chart's account does not exist yet. */}}
      {{- include "trtexporter.podBasics" .root | nindent 6 }}
      {{- include "trtexporter.check.placement" . | nindent 6 }}
      containers:
        - {{ include "trtexporter.container" (dict "root" .root "mode" $mode "instance" .instance "env" $inputs.env) | indent 10 | trim }}
          args: [check, --config=/etc/trtexporter/config/config.yaml]
          volumeMounts:
            - {name: config, mountPath: /etc/trtexporter/config, readOnly: true}
            - {name: state, mountPath: /var/lib/trtexporter}
            {{- with $inputs.mounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: config
          downwardAPI:
            items:
              - {path: config.yaml, fieldRef: {fieldPath: "metadata.annotations['trtexporter/config']"}}
        - {name: state, emptyDir: {}}
        {{- with $inputs.volumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
{{- end }}
{{- end }}

{{/*
The hook's `config`, `env`, `volumes` and `mounts`, as JSON: the mode's own, less what it cannot have.

It gets only Secrets and ConfigMaps, since other volumes belong to a node or to one pod, and not those
that are still to come. The settings and variables that name a file on such a volume are left out.
*/}}
{{- define "trtexporter.check.inputs" -}}
{{- $mayComeLater := include "trtexporter.secretsMayComeLater" .root }}
{{- $volumes := dict }}
{{- range $volume := include "trtexporter.addedVolumes" . | fromYamlArray }}
  {{- with or $volume.secret $volume.configMap }}
    {{- $kind := hasKey $volume "secret" | ternary "Secret" "ConfigMap" }}
    {{- if or (not $mayComeLater) (lookup "v1" $kind $.root.Release.Namespace (or .secretName .name)) }}
      {{- /* So that the check names the missing file, instead of waiting for it. */}}
      {{- $_ := set . "optional" true }}
      {{- /* The hook is another user than the mode's. */}}
      {{- $_ := unset . "defaultMode" }}
      {{- range .items }}{{ $_ := unset . "mode" }}{{ end }}
      {{- $_ := set $volumes $volume.name $volume }}
    {{- end }}
  {{- end }}
{{- end }}

{{- $mounts := list }}
{{- $env := .root.Values.env | default list | deepCopy }}
{{- range $mount := include "trtexporter.addedMounts" . | fromYamlArray }}
  {{- if hasKey $volumes $mount.name }}
    {{- $mounts = append $mounts $mount }}
  {{- else }}
    {{- range $env }}
      {{- if contains (print (clean $mount.mountPath) "/") (print .value "/") }}
        {{- $env = without $env . }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
{{- if $mayComeLater }}
  {{- range $env }}
    {{- with .valueFrom }}{{ with or .secretKeyRef .configMapKeyRef }}{{ $_ := set . "optional" true }}{{ end }}{{ end }}
  {{- end }}
{{- end }}

{{- $secrets := dict }}
{{- $inOrder := list }}
{{- range $name, $volume := $volumes }}
  {{- $secrets = merge $secrets (pick $.secrets $name) }}
  {{- $inOrder = append $inOrder $volume }}
{{- end }}
{{- $config := include "trtexporter.config" (dict "root" .root "settings" .settings "secrets" $secrets) | fromJson }}
{{- /* Without its certificate a TLS listener would be refused, and so would a gateway with no listener. */}}
{{- if and $config.syslog (not $config.syslog_tls_cert) }}
  {{- $_ := set $config "syslog" (toJson $config.syslog | replace "tls://" "tcp://" | fromJsonArray) }}
{{- end }}
{{- dict "config" $config "env" $env "volumes" $inOrder "mounts" $mounts | toJson }}
{{- end }}

{{/*
The mode's own nodes are likeliest to have the image, but are only preferred: a GPU pool may be empty,
and must not grow for this. A toleration without a key is left out, since it admits dead nodes too.
*/}}
{{- define "trtexporter.check.placement" -}}
{{- $values := .root.Values.configCheck | default dict }}
{{- $tolerations := list }}
{{- range .mode.tolerations }}
  {{- if .key }}{{ $tolerations = append $tolerations . }}{{ end }}
{{- end }}
{{- $terms := dig "nodeAffinity" "requiredDuringSchedulingIgnoredDuringExecution" "nodeSelectorTerms" list (.mode.affinity | default dict) }}
{{- range $label, $value := .nodeSelector }}
  {{- $terms = append $terms (dict "matchExpressions" (list (dict "key" $label "operator" "In" "values" (list $value)))) }}
{{- end -}}
tolerations: {{ $values.tolerations | default $tolerations | toJson }}
nodeSelector: {{ $values.nodeSelector | default (dict "kubernetes.io/os" "linux") | toJson }}
{{- with $terms }}
affinity:
  nodeAffinity:
    preferredDuringSchedulingIgnoredDuringExecution:
      {{- range . }}
      - {weight: 100, preference: {{ toJson . }}}
      {{- end }}
{{- end }}
{{- end }}

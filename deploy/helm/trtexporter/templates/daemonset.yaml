{{- if .Values.daemonset.enabled }}
{{- $mode := .Values.daemonset }}

{{- /* The folder keeps its path in the pod, unless that would read as a glob or could hide something there. */}}
{{- $logs := clean $mode.podLogs }}
{{- if or (not (regexMatch `^/[^*?[{:]+/pods$` $logs)) (regexMatch `^/(etc/trtexporter|var/lib/trtexporter|proc|sys|dev)/` $logs) }}
{{- $logs = "/host/pods" }}
{{- end }}
{{- $hostPaths := list (dict "host" (clean $mode.podLogs) "pod" $logs) }}
{{- range $mode.extraHostPaths }}
{{- $hostPaths = append $hostPaths (dict "host" (clean .) "pod" (clean .)) | uniq }}
{{- end }}

{{- /* The kubelet writes NAMESPACE_POD_UID/CONTAINER/RUN.log. */}}
{{- $file := list }}
{{- range $mode.namespaces | default (list "*") }}
{{- $file = append $file (printf "%s/%s_*/*/*.log" $logs .) }}
{{- end }}
{{- $exclude := list }}
{{- range $mode.excludeNamespaces | default list }}
{{- if not (has . $mode.namespaces) }}
{{- $exclude = append $exclude (printf "%s/%s_*/*/*.log" $logs .) }}
{{- end }}
{{- end }}
{{- range prepend ($mode.excludeContainers | default list) "trtexporter" }}
{{- $exclude = append $exclude (printf "%s/*/%s/*.log" $logs .) }}
{{- end }}

{{- $pod := dict
  "root" . "mode" $mode "component" "node" "instance" "$(NODE_NAME)"
  "nodeSelector" (include "trtexporter.nodeSelector" . | fromYaml)
  "secrets" (include "trtexporter.webSecrets" .Values.web | fromYaml)
  "settings" (dict "file" $file "exclude" $exclude)
}}
{{- include "trtexporter.configMap" $pod }}
---
apiVersion: apps/v1
kind: DaemonSet
metadata:
  {{- include "trtexporter.metadata" (dict "root" .) | nindent 2 }}
spec:
  selector:
    {{- include "trtexporter.podSelector" $pod | nindent 4 }}
  updateStrategy:
    rollingUpdate:
      {{- /* No surge: two pods cannot share a node's state. */}}
      maxUnavailable: 25%
  template:
    metadata:
      {{- include "trtexporter.podMetadata" $pod | nindent 6 }}
    spec:
      {{- include "trtexporter.podSpec" $pod | nindent 6 }}
      containers:
        - {{ include "trtexporter.container" $pod | indent 10 | trim }}
          {{- include "trtexporter.serve" . | nindent 10 }}
          ports:
            - {name: trtexporter, containerPort: 10480}
          volumeMounts:
            - {name: config, mountPath: /etc/trtexporter/config, readOnly: true}
            - {name: state, mountPath: /var/lib/trtexporter}
            {{- range $index, $path := $hostPaths }}
            - {name: logs-{{ $index }}, mountPath: {{ quote $path.pod }}, readOnly: true}
            {{- end }}
            {{- with include "trtexporter.addedMounts" $pod }}{{ trim . | nindent 12 }}{{ end }}
      volumes:
        - name: config
          configMap: {name: {{ include "trtexporter.fullname" . }}-node}
        - name: state
          {{- if $mode.stateHostPath }}
          hostPath:
            path: {{ printf "%s/%s_%s" (clean $mode.stateHostPath) .Release.Namespace .Release.Name | quote }}
            type: DirectoryOrCreate
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- range $index, $path := $hostPaths }}
        - name: logs-{{ $index }}
          hostPath: {path: {{ quote $path.host }}, type: Directory}
        {{- end }}
        {{- with include "trtexporter.addedVolumes" $pod }}{{ trim . | nindent 8 }}{{ end }}
{{- include "trtexporter.check" $pod }}
{{- end }}

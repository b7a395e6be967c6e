{{- if .Values.gateway.enabled }}
{{- $mode := .Values.gateway }}
{{- $name := print (include "trtexporter.fullname" .) "-gateway" }}
{{- $metadata := include "trtexporter.metadata" (dict "root" . "suffix" "gateway") }}
{{- $listeners := include "trtexporter.listeners" . | fromYaml }}
{{- if not $listeners }}
{{- fail "the gateway has no open port: set gateway.ports.tcp, gateway.ports.udp or gateway.tls.secretName" }}
{{- end }}
{{- if and $mode.tls.verifyClients (not $listeners.tls) }}
{{- fail "gateway.tls.verifyClients needs gateway.tls.secretName and gateway.ports.tls" }}
{{- end }}

{{- $syslog := list }}
{{- range $scheme, $listener := $listeners }}
{{- $syslog = append $syslog (printf "%s://0.0.0.0:%v" $scheme $listener.containerPort) }}
{{- end }}
{{- $secrets := include "trtexporter.webSecrets" .Values.web | fromYaml }}
{{- if $listeners.tls }}
{{- $files := dict "syslog_tls_cert" "tls.crt" "syslog_tls_key" "tls.key" }}
{{- if $mode.tls.verifyClients }}
{{- $_ := set $files "syslog_tls_client_ca" "ca.crt" }}
{{- end }}
{{- $_ := set $secrets "tls" (dict "name" $mode.tls.secretName "settings" $files) }}
{{- end }}

{{- $pod := dict
  "root" . "mode" $mode "component" "gateway" "instance" $name
  "nodeSelector" $mode.nodeSelector "secrets" $secrets "settings" (dict "syslog" $syslog)
}}
{{- include "trtexporter.configMap" $pod }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- $metadata | nindent 2 }}
spec:
  {{- /* All of a build's lines must reach one process. */}}
  replicas: 1
  strategy: {type: Recreate}
  selector:
    {{- include "trtexporter.podSelector" $pod | nindent 4 }}
  template:
    metadata:
      {{- include "trtexporter.podMetadata" $pod | nindent 6 }}
    spec:
      {{- include "trtexporter.podSpec" $pod | nindent 6 }}
      securityContext:
        {{- toYaml $mode.podSecurityContext | nindent 8 }}
      containers:
        - {{ include "trtexporter.container" $pod | indent 10 | trim }}
          {{- include "trtexporter.serve" . | nindent 10 }}
          ports:
            - {name: trtexporter, containerPort: 10480}
            {{- range $scheme, $listener := $listeners }}
            - {name: syslog-{{ $scheme }}, containerPort: {{ .containerPort }}, protocol: {{ .protocol }}}
            {{- end }}
          volumeMounts:
            - {name: config, mountPath: /etc/trtexporter/config, readOnly: true}
            - {name: state, mountPath: /var/lib/trtexporter}
            {{- with include "trtexporter.addedMounts" $pod }}{{ trim . | nindent 12 }}{{ end }}
      volumes:
        - name: config
          configMap: {name: {{ $name }}}
        - name: state
          {{- if $mode.persistence.enabled }}
          persistentVolumeClaim: {claimName: {{ $name }}}
          {{- else }}
          emptyDir: {}
          {{- end }}
        {{- with include "trtexporter.addedVolumes" $pod }}{{ trim . | nindent 8 }}{{ end }}
---
apiVersion: v1
kind: Service
metadata:
  {{- $metadata | nindent 2 }}
  {{- with $mode.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ $mode.service.type }}
  {{- if ne $mode.service.type "ClusterIP" }}
  {{- /* Keeps the sender's address, which names a sender that gives no host name. */}}
  externalTrafficPolicy: Local
  {{- end }}
  {{- with $mode.service.loadBalancerSourceRanges }}
  loadBalancerSourceRanges:
    {{- toYaml . | nindent 4 }}
  {{- end }}
  selector:
    {{- (include "trtexporter.podSelector" $pod | fromYaml).matchLabels | toYaml | nindent 4 }}
  ports:
    {{- range $scheme, $listener := $listeners }}
    - {name: syslog-{{ $scheme }}, port: {{ .port }}, targetPort: syslog-{{ $scheme }}, protocol: {{ .protocol }}}
    {{- end }}
{{- if $mode.persistence.enabled }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- $metadata | nindent 2 }}
spec:
  accessModes: [ReadWriteOnce]
  {{- with $mode.persistence.storageClassName }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ $mode.persistence.size }}
{{- end }}
{{- include "trtexporter.check" $pod }}
{{- end }}

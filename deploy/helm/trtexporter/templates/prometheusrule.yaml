{{- if include "trtexporter.hasPrometheusRule" . }}
{{- $values := .Values.prometheusRule }}
{{- $disabled := $values.disabled | default list }}
{{- $alerts := list }}
{{- $groups := list }}
{{- range $group := (.Files.Get "files/alerts.yaml" | fromYaml).groups }}
  {{- $kept := list }}
  {{- range $rule := $group.rules }}
    {{- $alerts = append $alerts $rule.alert }}
    {{- if not (has $rule.alert $disabled) }}
      {{- $kept = append $kept (include "trtexporter.alert" (dict "root" $ "rule" $rule) | fromJson) }}
    {{- end }}
  {{- end }}
  {{- if and $kept (or $values.silentDevices (ne $group.name "trtexporter.devices")) }}
    {{- $groups = append $groups (set $group "rules" $kept) }}
  {{- end }}
{{- end }}
{{- range $key, $names := dict "disabled" $disabled "alerts" (keys ($values.alerts | default dict)) }}
  {{- range $names }}
    {{- if not (has . $alerts) }}
      {{- fail (printf "prometheusRule.%s: there is no alert %s; the alerts are %s" $key . (join ", " $alerts)) }}
    {{- end }}
  {{- end }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "trtexporter.metadata" (dict "root" . "labels" $values.labels) | nindent 2 }}
spec:
  groups:
    {{- toYaml $groups | nindent 4 }}
{{- end }}

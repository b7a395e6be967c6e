{{/* One rule of files/alerts.yaml with the values applied, as JSON. Takes `root` and `rule`. */}}
{{- define "trtexporter.alert" -}}
{{- $values := .root.Values.prometheusRule }}
{{- $rule := omit .rule "dashboard" }}
{{- $own := get ($values.alerts | default dict) $rule.alert | default dict }}

{{- /* A threshold stands in the query as @NAME=DEFAULT@. */}}
{{- $marked := "@(\\w+)=([0-9.]+)@" }}
{{- $expr := $rule.expr }}
{{- range $name, $value := $own.thresholds }}
  {{- if not (contains (printf "@%s=" $name) $expr) }}
    {{- $known := regexFindAll $marked $rule.expr -1 | uniq | join ", " | replace "@" "" | default "none" }}
    {{- fail (printf "prometheusRule.alerts.%s: there is no threshold %s; it has %s" $rule.alert $name $known) }}
  {{- end }}
  {{- if and (hasSuffix "Stuck" $rule.alert) (ge (float64 $value) 86400.0) }}
    {{- fail (printf "prometheusRule.alerts.%s: it ends after a day, so seconds must be under 86400" $rule.alert) }}
  {{- end }}
  {{- if and (hasSuffix "Silent" $rule.alert) (gt (float64 $value) 86400.0) }}
    {{- fail (printf "prometheusRule.alerts.%s: it looks back two days, so %s must be at most 86400" $rule.alert $name) }}
  {{- end }}
  {{- $expr = regexReplaceAll (printf "@%s=[0-9.]+@" $name) $expr (toString $value) }}
{{- end }}
{{- $_ := set $rule "expr" (regexReplaceAll $marked $expr "${2}") }}

{{- $annotations := $rule.annotations }}
{{- if .root.Values.daemonset.enabled }}
  {{- /* So that the command needs no rights in other namespaces. */}}
  {{- $here := print "--namespace " .root.Release.Namespace }}
  {{- $_ := set $annotations "description" (replace "--all-namespaces" $here $annotations.description) }}
{{- end }}
{{- $schemes := list (include "trtexporter.scheme" .root.Values.sidecar.web) (include "trtexporter.scheme" .root.Values.web) }}
{{- if has "https" $schemes }}
  {{- /* The link behind `kubectl port-forward`. The description's own template sets $isSidecar. */}}
  {{- $link := printf " 10480`, then open {{ if $isSidecar }}%s{{ else }}%s{{ end }}:" (first $schemes) (last $schemes) }}
  {{- $_ := set $annotations "description" (replace " 10480`, then open http:" $link $annotations.description) }}
{{- end }}
{{- with $values.runbookUrl }}
  {{- $_ := set (unset $annotations "runbook") "runbook_url" (print . "#" (lower $rule.alert)) }}
{{- end }}
{{- if $values.grafanaUrl }}
  {{- $_ := set $annotations "dashboard_url" (print (trimSuffix "/" $values.grafanaUrl) .rule.dashboard) }}
{{- end }}

{{- $_ := mergeOverwrite $annotations ($values.alertAnnotations | default dict) ($own.annotations | default dict) }}
{{- $_ := mergeOverwrite $rule.labels ($values.alertLabels | default dict) ($own.labels | default dict) (pick $own "severity") }}
{{- mergeOverwrite $rule (pick $own "for") | toJson }}
{{- end }}

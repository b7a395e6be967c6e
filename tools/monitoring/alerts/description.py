"""An alert's description, as a Prometheus template: what to try, where it happened, and how to see its line.

Pods come and go, so an alert's labels name only their workload, and it stays one alert while they do. The
template looks the pod up, and keeps the labels of that pod's series in `$at`.
"""

import json
from collections.abc import Iterator

from tools.monitoring import kinds
from tools.monitoring.alerts.common import Alert
from tools.monitoring.promql import OUR_JOB, located
from trtexporter.metrics import catalogue
from trtexporter.records.advice import advice_for
from trtexporter.records.reasons import REASONS

_FIND_CULPRIT = """\
{{- $same := "" }}
{{- range $name, $value := $labels }}
  {{- if ne $name "where" }}{{ $same = printf "%s%s=%q," $same $name $value }}{{ end }}
{{- end }}
{{- range query (printf `sort(CULPRIT)` $same) }}
  {{- if eq .Labels.where $labels.where }}{{ $at = .Labels }}{{ end }}
{{- end }}
"""

# Matches the same writer and reason.
_ALIKE = """\
{{- $alike := printf `instance=%q, namespace=%q, pod=%q, host=%q, program=%q, reason=%q`
  $at.instance $at.namespace $at.pod $at.host $at.program $at.reason }}
"""

# With --evidence-in-metrics there is the line, and advice that suits it. A present series beats a past one.
_FIND_EVIDENCE = """\
{{- $info := printf `INFO{kind=~"KINDS", %s, model=%q}` $alike $at.model }}
{{- with query (printf "topk(1, 2 * %s or max_over_time(%s[1d]))" $info $info) }}
  {{- $advice = (first .).Labels.advice }}
  {{- with (first .).Labels.evidence }}{{ printf "Evidence: %s\\n" . }}{{ end }}
{{- end }}
""".replace("INFO", catalogue.FAILURE_INFO.name)

# A Triton's start has no model of its own, so take the one whose load has just failed in the same way.
_FIND_MODEL = """\
{{- if not $at.model }}
  {{- range query (printf "topk(3, max_over_time(LOADS{%s}[15m]) > time() - 900)" $alike) }}
    {{- printf "Model: %s\\n" .Labels.model }}
  {{- end }}
{{- end }}
""".replace("LOADS", catalogue.LAST_MODEL_LOAD_FAILURE.name)

_WHERE = """\
Where: {{ if $isPushed }}a run on {{ $at.instance }}
{{- else if $at.host }}{{ with $at.program }}{{ . }} on {{ end }}host {{ $at.host }}
{{- else if $at.pod }}pod {{ with $at.namespace }}{{ . }}/{{ end }}{{ $at.pod }}
  {{- with $at.node }} on node {{ . }}{{ end }}
{{- else if $at.node }}node {{ $at.node }}
{{- else }}{{ or $at.instance $at.where }}
{{- end }}
"""

# Labels can come from a log, so each is cut down to a plain word before it goes into a command.
# In turn: a sidecar; the gateway; any other scraped pod; the DaemonSet, scraped or pushing. Prometheus may
# have added `pod` or `host` itself, so the page is filtered by them only where they are surely the log's.
_FIND_EXPORTER = """\
{{- $odd := `^\\W+|[^\\w.:-]` }}
{{- $instance := reReplaceAll $odd "" $at.instance }}
{{- $in := print "--namespace " (reReplaceAll $odd "" $at.namespace) }}
{{- $isSidecar := and $at.pod (or (eq $at.job "trtexporter-sidecar") (eq $at.pod $at.instance)) }}
{{- $scraped := query (printf `up{OUR_JOB, instance=%q, pod!=""}` $at.instance) }}
{{- $isPushed := query (printf `push_time_seconds{job=%q, instance=%q}` $at.job $at.instance) }}
{{- $pod := "" }}
{{- $filter := reReplaceAll `^(unknown|other)$` "" $at.model }}
{{- if $isSidecar }}{{ $pod = print $in " " (reReplaceAll $odd "" $at.pod) }}
{{- else if eq $at.job "trtexporter-gateway" }}
  {{- range query (printf `up{job=%q, instance=%q}` $at.job $at.instance) }}
    {{- $in = print "--namespace " .Labels.namespace }}
  {{- end }}
  {{- $pod = print $in " deployment/" $instance }}
  {{- $filter = $at.host }}
{{- else if $scraped }}
  {{- $pod = printf "--namespace %s %s" (first $scraped).Labels.namespace (first $scraped).Labels.pod }}
  {{- if $at.program }}{{ $filter = $at.host }}{{ end }}
{{- else if or (eq $at.job "trtexporter-node") (and $at.pod (or $at.node (not (match ":" $instance)))) }}
  {{- $pod = print "$(kubectl get pod --all-namespaces --selector"
    " app.kubernetes.io/name=trtexporter,app.kubernetes.io/component=node --field-selector spec.nodeName="
    (reReplaceAll $odd "" (or $at.node $instance))
    " --output jsonpath='--namespace {.items[0].metadata.namespace} {.items[0].metadata.name}')" }}
  {{- $filter = $at.pod }}
{{- end -}}
""".replace("OUR_JOB", OUR_JOB)

_WAY_THERE = """\
{{- $port := or (reReplaceAll `^.*:(\\d+)$|^.*$` "$1" $instance) "10480" }}
{{- $host := reReplaceAll `:\\d+$` "" (or $instance "HOST") }}
{{- $path := "/" }}{{ with $filter }}{{ $path = print "/?q=" (urlquery .) }}{{ end }}
{{ if $isPushed -}}
  Log: it pushed to a Pushgateway, and may have ended. Its own output has a line for each failure.
{{- else if $pod -}}
  Status page: run `kubectl port-forward {{ $pod }} 10480`, then open http://localhost:10480{{ $path }}
  {{- if $isSidecar }}
Log, also after the pod has ended: `kubectl logs {{ $pod }} --container trtexporter`
  {{- end }}
{{- else if match `^(localhost|127\\.0\\.0\\.1|\\[::1\\]):` $at.instance -}}
  Status page: on Prometheus's machine, open http://localhost:{{ $port }}{{ $path }}
{{- else -}}
  Status page: run `ssh -N -L 10480:localhost:{{ $port }} {{ $host }}`, then open http://localhost:10480
  {{- $path }}
{{- end }}
"""


def description(alert: Alert) -> str:
    if alert.whereabouts:
        return f"Try: {' '.join(alert.steps)}\n{alert.whereabouts}"
    parts = [
        "{{- $at := $labels }}\n",
        _FIND_CULPRIT.replace("CULPRIT", located(alert.culprit)) if alert.culprit else "",
        *_find_advice(alert),
        _FIND_EXPORTER,
        f"Try: {' '.join(['{{ $advice }}', *alert.steps] if _advice_of(alert) else alert.steps)}\n",
        _WHERE,
        _WAY_THERE,
    ]
    return "".join(parts).rstrip()


def _advice_of(alert: Alert) -> dict[str, str]:
    if alert.failures:
        return {reason: advice_for(reason, None, alert.failures[0].setting) for reason in REASONS}
    return alert.advice_by_reason or {}


def _find_advice(alert: Alert) -> Iterator[str]:
    if advice := _advice_of(alert):
        yield '{{- $advice := "" }}\n'
    for reason, text in advice.items():
        yield '{{- if eq $at.reason "' + reason + '" }}{{ $advice = ' + json.dumps(text) + " }}{{ end }}\n"
    if alert.failures:
        yield _ALIKE
        yield _FIND_MODEL if kinds.START in alert.failures else ""
        yield _FIND_EVIDENCE.replace("KINDS", "|".join(kind.name for kind in alert.failures))

{{- $exporter := .Subcharts.trtexporter -}}
apiVersion: batch/v1
kind: Job
metadata:
  name: build-resnet
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        # The PodMonitor selects by this label, and its value is the metrics' `workload`.
        trtexporter/workload: build-resnet
      annotations:
        # The sidecar echoes trtexec's output, so `kubectl logs` should look there.
        kubectl.kubernetes.io/default-container: trtexporter
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: {{ include "trtexporter.sidecar.gracePeriod" $exporter }}
      initContainers:
        {{- include "trtexporter.sidecar.container" $exporter | nindent 8 }}
      containers:
        - name: trtexec
          image: {{ .Values.tensorrtImage }}
          command:
            {{- include "trtexporter.sidecar.command" "trtexec" | nindent 12 }}
            - /opt/nvidia/nvidia_entrypoint.sh
          args:
            - trtexec
            - --onnx=/models/onnx/resnet.onnx
            - --saveEngine=/models/repository/resnet/1/model.plan
          {{- include "example.gpuContainer" . | nindent 10 }}
          volumeMounts:
            {{- include "trtexporter.sidecar.volumeMounts" $exporter | nindent 12 }}
            - {name: models, mountPath: /models}
      {{- include "example.gpuPod" . | nindent 6 }}
      volumes:
        {{- include "trtexporter.sidecar.volumes" $exporter | nindent 8 }}
        - {name: models, persistentVolumeClaim: {claimName: {{ .Values.modelsClaim }}}}

# Triton with the sidecar. The claim `models` holds its model repository.
# Needs Kubernetes 1.29 or later. Set the sidecar's image to the one that you built and pushed.
# Generated from deploy/examples/chart by `make examples`.
apiVersion: v1
kind: Service
metadata:
  name: triton
spec:
  selector: {app: triton}
  ports:
    - {name: http, port: 8000}
    - {name: grpc, port: 8001}
    - {name: metrics, port: 8002}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: triton
spec:
  selector:
    matchLabels: {app: triton}
  template:
    metadata:
      labels:
        app: triton
        # The PodMonitor selects by this label, and its value is the metrics' `workload`.
        trtexporter/workload: triton
      annotations:
        # The sidecar echoes Triton's output, so `kubectl logs` should look there.
        kubectl.kubernetes.io/default-container: trtexporter
    spec:
      terminationGracePeriodSeconds: 95
      initContainers:
        - name: trtexporter
          image: "trtexporter:0.2.0"
          imagePullPolicy: IfNotPresent
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits:
              memory: 128Mi
            requests:
              cpu: 10m
              memory: 72Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsGroup: 65532
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile:
              type: RuntimeDefault
          env:
            - name: NODE_IP
              valueFrom: {fieldRef: {fieldPath: "status.hostIP"}}
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: "spec.nodeName"}}
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: "metadata.name"}}
            - name: POD_NAMESPACE
              valueFrom: {fieldRef: {fieldPath: "metadata.namespace"}}
            - name: WORKLOAD
              valueFrom: {fieldRef: {fieldPath: "metadata.labels['trtexporter/workload']"}}
          # A native sidecar, so a Job can complete. No probes: a failing one would make the pod unready.
          restartPolicy: Always
          args:
            - serve
            - --file=/var/log/trtexporter/{container}.log
            - --echo
            - --truncate-at-mib=64
            - --state-dir=/var/lib/trtexporter
            - --listen=:10480
            - --linger=65
            - --label=namespace=$(POD_NAMESPACE)
            - --label=workload=$(WORKLOAD)
            - --label=pod=$(POD_NAME)
          ports:
            - {name: trtexporter, containerPort: 10480}
          volumeMounts:
            - {name: trtexporter-logs, mountPath: /var/log/trtexporter}
            - {name: trtexporter-state, mountPath: /var/lib/trtexporter}
      containers:
        - name: triton
          image: nvcr.io/nvidia/tritonserver:25.06-py3
          command:
            - bash
            - -c
            - |
              # Send all output to the sidecar, pass SIGTERM on and keep the exit status.
              log=/var/log/trtexporter/triton.log
              [ -e $log ] && echo 'trtexporter: the container started again' >>$log
              exec >>$log 2>&1
              chmod a+rw $log  # the sidecar, another user, reads and trims it
              trap 'kill $! && wait $!; exit $?' TERM
              "$@" &
              wait $!
            - bash
            - /opt/nvidia/nvidia_entrypoint.sh
          args: [tritonserver, --model-repository=/models/repository]
          ports:
            - {name: http, containerPort: 8000}
            - {name: grpc, containerPort: 8001}
            - {name: metrics, containerPort: 8002}
          readinessProbe:
            httpGet: {path: /v2/health/ready, port: http}
          resources:
            limits: {nvidia.com/gpu: 1}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
            runAsNonRoot: true
            runAsUser: 1000
          volumeMounts:
            - {name: trtexporter-logs, mountPath: /var/log/trtexporter}
            - {name: models, mountPath: /models, readOnly: true}
            - {name: shm, mountPath: /dev/shm}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}
      volumes:
        - {name: trtexporter-logs, emptyDir: {}}
        - {name: trtexporter-state, emptyDir: {}}
        - {name: models, persistentVolumeClaim: {claimName: models}}
        - {name: shm, emptyDir: {medium: Memory}}

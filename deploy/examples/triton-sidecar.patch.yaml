# Adds the sidecar to a Triton Deployment that sets `args` and no `command`. Replace `triton` with
# its container's name, then: kubectl patch deployment NAME --patch-file triton-sidecar.patch.yaml
# Needs Kubernetes 1.29 or later. Set the sidecar's image to the one that you built and pushed.
# Generated from deploy/examples/chart by `make examples`.
spec:
  template:
    metadata:
      labels:
        trtexporter/workload: triton
      annotations:
        kubectl.kubernetes.io/default-container: trtexporter
    spec:
      terminationGracePeriodSeconds: 95
      initContainers:
      - name: trtexporter
        image: trtexporter:0.2.0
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
          valueFrom:
            fieldRef:
              fieldPath: status.hostIP
        - name: NODE_NAME
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        - name: POD_NAME
          valueFrom:
            fieldRef:
              fieldPath: metadata.name
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef:
              fieldPath: metadata.namespace
        - name: WORKLOAD
          valueFrom:
            fieldRef:
              fieldPath: metadata.labels['trtexporter/workload']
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
        - name: trtexporter
          containerPort: 10480
        volumeMounts:
        - name: trtexporter-logs
          mountPath: /var/log/trtexporter
        - name: trtexporter-state
          mountPath: /var/lib/trtexporter
      containers:
      - name: triton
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
        volumeMounts:
        - name: trtexporter-logs
          mountPath: /var/log/trtexporter
      volumes:
      - name: trtexporter-logs
        emptyDir: {}
      - name: trtexporter-state
        emptyDir: {}

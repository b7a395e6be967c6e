# A build Job with no sidecar: `trtexporter run` wraps trtexec and sees its exit status.
# Set the image to one that you built with deploy/nvidia/Dockerfile.
apiVersion: batch/v1
kind: Job
metadata:
  name: build-resnet-run
spec:
  backoffLimit: 0
  template:
    metadata:
      labels:
        trtexporter/workload: build-resnet
    spec:
      restartPolicy: Never
      terminationGracePeriodSeconds: 95
      containers:
        # The DaemonSet skips containers of this name, so the build is not counted twice.
        - name: trtexporter
          image: my-tensorrt
          args:
            - trtexporter
            - run
            - --listen=:10480
            - --linger=65
            - --label=namespace=$(POD_NAMESPACE)
            - --label=pod=$(POD_NAME)
            - --
            - trtexec
            - --onnx=/models/onnx/resnet.onnx
            - --saveEngine=/models/repository/resnet/1/model.plan
          env:
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {fieldPath: metadata.namespace}}}
            - {name: POD_NAME, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
          ports:
            - {name: trtexporter, containerPort: 10480}
          volumeMounts:
            - {name: models, mountPath: /models}
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
          resources:
            limits: {nvidia.com/gpu: 1}
      volumes:
        - {name: models, persistentVolumeClaim: {claimName: models}}
      tolerations:
        - {key: nvidia.com/gpu, operator: Exists}

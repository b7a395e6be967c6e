# Values for GKE Autopilot. They have been rendered, and never run there.
daemonset:
  # Autopilot admits host paths only under /var/log, and only to read. So the state is an emptyDir,
  # and a new pod counts the logs that are still on its node again.
  stateHostPath: ""
  # It refuses a toleration of nvidia.com/gpu from a pod that asks for no GPU. One without a key covers it.
  tolerations:
    - {operator: Exists, effect: NoSchedule}
  # Its nodes lack the GPU Operator's label, so this runs on every node, and is billed on each.
  nodeSelector:
    kubernetes.io/os: linux

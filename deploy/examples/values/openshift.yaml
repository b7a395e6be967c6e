# Values for OpenShift. They have been rendered, and never run there. Apply openshift-scc.yaml first.
#
# OpenShift's monitoring of user projects replaces `namespace` with the exporter's own, and scrapes no
# sidecar outside the release's namespace. Use a Prometheus of your own.
daemonset:
  securityContext:
    # The SCC gives it user 0, since pod logs belong to root.
    runAsUser: null
    runAsGroup: null
    seLinuxOptions: {type: spc_t}

# These fit restricted-v2, which takes the ids from the namespace's range.
gateway:
  securityContext:
    runAsUser: null
    runAsGroup: null
  podSecurityContext:
    fsGroup: null

# In a workload's chart, put this under `trtexporter:`.
sidecar:
  securityContext:
    runAsUser: null
    runAsGroup: null

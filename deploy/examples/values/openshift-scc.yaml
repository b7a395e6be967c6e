# Lets the DaemonSet read pod logs on OpenShift: oc apply --filename openshift-scc.yaml
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata:
  name: trtexporter
users:
  # For the release trtexporter in the namespace trtexporter.
  - system:serviceaccount:trtexporter:trtexporter
priority: 0
runAsUser: {type: MustRunAs, uid: 0}
seLinuxContext: {type: RunAsAny}
fsGroup: {type: RunAsAny}
supplementalGroups: {type: RunAsAny}
volumes: [configMap, emptyDir, hostPath, projected, secret]
allowHostDirVolumePlugin: true
allowHostIPC: false
allowHostNetwork: false
allowHostPID: false
allowHostPorts: false
allowPrivilegedContainer: false
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
allowedCapabilities: []
defaultAddCapabilities: []
requiredDropCapabilities: [ALL]
seccompProfiles: [runtime/default]

apiVersion: v2
name: example
description: Triton and a trtexec Job, each with the trtexporter sidecar.
version: 0.2.0
# Native sidecars are on by default from 1.29.
kubeVersion: ">=1.29.0-0"
dependencies:
  - name: trtexporter
    version: 0.2.0
    repository: file://../../helm/trtexporter

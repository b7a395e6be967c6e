apiVersion: v2
name: trtexporter
description: Turns TensorRT and inference server logs into Prometheus and OpenTelemetry metrics.
type: application
version: 0.2.0
appVersion: "0.2.0"
keywords: [tensorrt, triton, gpu, prometheus, opentelemetry]

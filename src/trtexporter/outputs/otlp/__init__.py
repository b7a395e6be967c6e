"""Metrics, spans and logs over OTLP. The SDK is large, so only `environment` is imported by default."""

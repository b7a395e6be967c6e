"""The OpenTelemetry resource that identifies this process in every signal."""

from opentelemetry.sdk.resources import OTELResourceDetector, Resource

from trtexporter import __version__


def resource_of(host: str) -> Resource:
    # The SDK's own instance id is random, which would start new series at each restart.
    defaults = {
        "service.name": "trtexporter",
        "service.version": __version__,
        "service.instance.id": host,
        "host.name": host,
    }
    return Resource.create(defaults).merge(OTELResourceDetector().detect())

"""Each failure as a log record, with the time that its log gives."""

from opentelemetry.logs import LogRecord, SeverityNumber
from opentelemetry.sdk.logs import ReadableLogRecord
from opentelemetry.sdk.util.instrumentation import InstrumentationScope

from trtexporter import __version__
from trtexporter.metrics.store import Store
from trtexporter.outputs.failure_log import IDENTIFYING_FIELDS, headline
from trtexporter.outputs.otlp import environment
from trtexporter.outputs.otlp.exporter import Exporter
from trtexporter.outputs.otlp.outbox import Batch, Outbox
from trtexporter.outputs.otlp.records import attributes_of, nanoseconds, parent_context
from trtexporter.outputs.otlp.resource import resource_of
from trtexporter.records.results import Failure

_SCOPE = InstrumentationScope("trtexporter", __version__)


class OtlpLogs(Outbox[Failure]):
    name = "otlp_logs"

    def __init__(self, host: str, store: Store) -> None:
        super().__init__(
            Exporter("LOGS"), environment.seconds("OTEL_BLRP_SCHEDULE_DELAY", 5), store, "log_lost"
        )
        self._resource = resource_of(host)
        self._parent = parent_context()

    def _encode(self, batch: Batch[Failure]) -> list[ReadableLogRecord]:
        return [ReadableLogRecord(self._record(failure), self._resource, _SCOPE) for _, failure in batch]

    def _record(self, failure: Failure) -> LogRecord:
        return LogRecord(
            timestamp=nanoseconds(failure.ended_at or 0),
            context=self._parent,
            severity_text="ERROR",
            severity_number=SeverityNumber.ERROR,
            event_name="trt.failure",
            body=f"{headline(failure)}: {failure.model or failure.tool}: {failure.reason}",
            attributes=attributes_of(failure, "kind", *IDENTIFYING_FIELDS),
        )

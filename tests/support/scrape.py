"""Reading Prometheus text in tests."""

from prometheus_client.parser import text_string_to_metric_families

from tests.support.processes import http_get
from trtexporter.metrics.catalogue import HARMLESS_DROP


class Scrape:
    def __init__(self, text):
        self.text = text
        self.samples = [s for family in text_string_to_metric_families(text) for s in family.samples]

    @classmethod
    def of(cls, port):
        return cls(http_get(f"http://127.0.0.1:{port}/metrics"))

    def select(self, name, /, **labels):
        return [s for s in self.samples if s.name == name and labels.items() <= s.labels.items()]

    def total(self, name, /, **labels):
        return sum(sample.value for sample in self.select(name, **labels))

    def losses(self):
        drops = {each.labels["reason"]: each.value for each in self.select("trtexporter_dropped_total")}
        return {reason: count for reason, count in drops.items() if count and reason != HARMLESS_DROP}

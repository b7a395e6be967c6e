"""Which series give way in a full store, and what must hold whatever is written to it."""

import random
from collections import Counter

import pytest

from trtexporter.metrics import catalogue
from trtexporter.metrics.catalogue import (
    BUILD_FAILURES,
    BUILD_INFO,
    BUILD_SECONDS,
    BUILDS,
    ENGINE_SIZE,
    LAST_BUILD,
    MODEL_READY,
    WARNINGS,
)
from trtexporter.metrics.places import without_pod
from trtexporter.metrics.store import Store
from trtexporter.records.sources import as_labels

NOW, DAY = 1_800_000_000.0, 86_400
ROOM = 650


def pod(namespace, workload="job", name="a"):
    return as_labels({"namespace": namespace, "workload": workload, "container": "main", "pod": name})


def host(name):
    return as_labels({"host": name, "program": "trtexec"})


def fail(store, at, model="m", time=NOW, reason="crashed"):
    store.add(BUILD_FAILURES, ("trtexec", model, "fp16", reason), 1, without_pod(at))
    store.set_latest(LAST_BUILD, ("trtexec", model, "fp16", "failed", reason), time, at)


def warn(store, at, model="m", times=1):
    store.add(WARNINGS, ("trtexec", model, "other"), times, without_pod(at))


def series(store, metric, **wanted):
    return [each for each in store.view().series(metric) if wanted.items() <= each[0].items()]


def named(store, metric, label, **wanted):
    return {labels.get(label) for labels, _ in series(store, metric, **wanted)}


def restarted(store, held=(), max_series=1000):
    after = Store(max_series)
    for labels in held:
        after.hold(labels)
    after.restore(store.dump(), NOW)
    return after


def test_the_heaviest_gives_way_until_it_is_no_heavier_than_the_next():
    store = Store(1000)
    for namespace, models in ("first", 2000), ("quiet", 50), ("last", 2000):
        for number in range(models):
            store.set(ENGINE_SIZE, ("trtexec", f"m{number}", "fp16"), 1, pod(namespace))
    held = Counter(labels["namespace"] for labels, _ in series(store, ENGINE_SIZE))
    assert held["quiet"] == 50
    assert min(held["first"], held["last"]) > 240


def test_a_pod_that_sweeps_takes_no_gauge_from_the_others_of_its_workload():
    store = Store(1000)
    for name, models in ("a", 3), ("b", 2000), ("c", 3):
        for number in range(models):
            store.set(MODEL_READY, (f"m{number}", "1"), 1, pod("ml", name=name))
    assert len(series(store, MODEL_READY, pod="a")) == len(series(store, MODEL_READY, pod="c")) == 3


def test_a_users_failures_fold_only_once_it_has_nothing_else():
    store = Store(1000)
    for number in range(400):
        warn(store, pod("ml"), f"m{number}")
        fail(store, pod("ml"), f"m{number}")
        if series(store, BUILD_FAILURES, model="other"):
            break
    assert 300 < number < 399
    assert not series(store, WARNINGS, namespace="ml")


def test_many_readiness_series_outlast_the_ordinary_ones_of_lighter_users():
    store = Store(1000)
    for number in range(200):
        store.set(MODEL_READY, (f"m{number}", "1"), 1, pod("serving"))
    for number in range(1000):
        warn(store, host(f"h{number}"))
    assert len(series(store, MODEL_READY)) == 200


def test_the_oldest_failures_give_up_their_model_and_keep_their_time_and_place():
    store = Store(1000)
    for number in random.Random(1).sample(range(1000), 1000):
        fail(store, pod("ml"), f"m{number}", NOW - DAY + number)
    fail(store, pod("ml"), "new", NOW)
    times = {labels["model"]: time for labels, time in series(store, LAST_BUILD, workload="job")}
    assert times["new"] == NOW
    assert times.keys() >= {f"m{number}" for number in range(800, 1000)}
    assert times["other"] < NOW - DAY + 800
    assert named(store, BUILD_FAILURES, "workload") == named(store, LAST_BUILD, "workload") == {"job"}


def test_pods_that_fail_alike_give_up_only_their_pod():
    store = Store(1000)
    for number in range(2000):
        fail(store, pod("ml", name=f"p{number}"), f"m{number % 10}", NOW + number)
    assert named(store, LAST_BUILD, "model") == {f"m{number}" for number in range(10)}
    assert named(store, LAST_BUILD, "workload") == {"job"}


def test_the_time_of_a_failure_gives_up_its_reason_before_its_host():
    store = Store(1000)
    for reason in "crashed", "file_io", "hung":
        for number in range(300):
            fail(store, host(f"h{number}"), reason=reason)
    hosts = {f"h{number}" for number in range(300)}
    assert named(store, LAST_BUILD, "host") == named(store, BUILD_FAILURES, "host") - {None} == hosts
    assert store.view().sum_by(BUILD_FAILURES, "reason") == {"crashed": 300, "file_io": 300, "hung": 300}


def test_more_failing_workloads_than_there_is_room_for_keep_their_namespace():
    store = Store(1000)
    for number in range(2000):
        fail(store, pod("ci", f"job{number}"), time=NOW + number)
    assert named(store, BUILD_FAILURES, "namespace") == named(store, LAST_BUILD, "namespace") == {"ci"}
    assert series(store, LAST_BUILD, workload="job1999", model="m")


def test_the_lowest_counts_fold_first_so_that_other_jumps_least():
    store = Store(1000)
    warn(store, pod("ml"), "busy", 1000)
    for number in range(2000):
        warn(store, pod("ml"), f"m{number}")
    assert [count for _, count in series(store, WARNINGS, model="busy")] == [1000]


@pytest.mark.parametrize("then", [lambda store: store, restarted], ids=["running", "restarted"])
def test_a_folded_counter_does_not_begin_again_for_a_day_though_there_is_room(then):
    store, at, sizes = Store(1000), pod("ml"), [("trtexec", f"m{number}", "fp16") for number in range(400)]
    store.hold(without_pod(at))
    for number in range(400):
        warn(store, at, f"m{number}", 5)
    for write in (
        lambda v: store.set(ENGINE_SIZE, v, 1, host("h")),
        lambda v: store.remove(ENGINE_SIZE, v, host("h")),
    ):
        list(map(write, sizes))
    assert not series(store, WARNINGS, model="m0")
    store.expire(NOW)
    store = then(store)
    store.hold(without_pod(at))
    store.expire(NOW + DAY - 1)
    warn(store, at, "m0")
    assert (series(store, WARNINGS, model="m0"), store.view().sum_by(WARNINGS, "tool")) == (
        [],
        {"trtexec": 2001},
    )
    store.expire(NOW + DAY)
    warn(store, at, "m0")
    assert series(store, WARNINGS, model="m0")


def test_what_folds_from_ended_streams_is_a_drop_only_if_it_is_a_failure():
    def dropped(write):
        store = Store(1000)
        for number in range(1000):
            store.hold(at := without_pod(pod("ci", f"job{number}")))
            write(store, at)
            store.release(at, NOW)
        assert sum("workload" in dict(labels) for labels, _ in store.dump().ended) < ROOM
        return store.view().sum_by(catalogue.DROPPED, "reason")

    assert dropped(warn) == {}
    assert dropped(fail).keys() == {"series_limit"}


def test_a_restart_with_a_lower_cap_folds_the_heaviest():
    store = Store()
    warn(store, pod("quiet"))
    for number in range(2000):
        warn(store, pod("noisy"), f"m{number}")
    store = restarted(store)
    assert series(store, WARNINGS, namespace="quiet", model="m")
    assert len(series(store, WARNINGS)) < ROOM


def test_views_share_what_has_not_changed_and_never_change_themselves():
    store = Store()
    warn(store, pod("ml"))
    fail(store, pod("ml"))
    before = store.view()
    warn(store, pod("ml"))
    assert store.view().families[BUILD_FAILURES] is before.families[BUILD_FAILURES]
    assert [view.sum_by(WARNINGS, "model") for view in (before, store.view())] == [{"m": 1}, {"m": 2}]


class Story:
    """Random writes from a few noisy places and many quiet ones, beside the totals that they should give."""

    def __init__(self, seed):
        self.random, self.store, self.now = random.Random(seed), Store(1000), NOW
        self.places = [(), (("team", "x"),), (("host", "h0"),)]
        self.places += [host(f"h{number}") for number in range(self.random.choice([2, 400]))]
        self.places += [
            pod(f"ns{number % 3}", f"job{number % self.random.choice([2, 200])}", f"p{number}")
            for number in range(self.random.choice([2, 400]))
        ]
        self.noisy, self.failing = self.random.sample(self.places, 2), self.random.choice([0.05, 0.9])
        self.open, self.totals, self.latest_failure, self.highest = {}, Counter(), 0, {}

    def step(self):
        choice, store = self.random.choice, self.store
        at, model = choice(choice([self.noisy, self.places])), f"m{self.random.randrange(choice([3, 500]))}"
        counted_at, names, reason = without_pod(at), ("trtexec", model, "fp16"), choice(["crashed", "hung"])
        self.now += 1
        if at not in self.open:
            self.open[at] = (at, counted_at)
            list(map(store.hold, self.open[at]))
        if self.random.random() < self.failing:
            fail(store, at, model, self.now, reason)
            store.add(BUILDS, (*names, "failed"), 1, counted_at)
            store.set(MODEL_READY, (model, "1"), choice([0, 1]), at)
            self.totals.update([reason, "failed"])
            self.latest_failure = self.now
        else:
            store.observe(BUILD_SECONDS, names, [40], counted_at)
            store.add(BUILDS, (*names, "succeeded"), 1, counted_at)
            store.set_info(BUILD_INFO, (*names, choice(["10", "11"]), "", "", ""), 3, at)
            store.remove(MODEL_READY, (model, "1"), at)
            self.totals["succeeded"] += 1
        if self.random.random() < 0.3:
            for labels in self.open.pop(at):
                store.release(labels, self.now)
        if self.random.random() < 0.005:
            self.store = restarted(store, [labels for both in self.open.values() for labels in both])

    def check(self):
        view = self.store.view()
        samples = sum(
            len(each) * (len(m.buckets) + 3 if m.buckets else 1) for m, each in view.families.items()
        )
        assert samples - 2 == view.families[catalogue.SERIES][(), ()] <= ROOM
        assert view.sum_by(BUILDS, "outcome") | view.sum_by(BUILD_FAILURES, "reason") == self.totals
        assert (
            sum(value[-1] for value in view.families[BUILD_SECONDS].values()) == 40 * self.totals["succeeded"]
        )
        assert max(view.families[LAST_BUILD].values(), default=0) == self.latest_failure
        described = [(at, values[:3]) for at, values in view.families[BUILD_INFO]]
        assert len(described) == len(set(described))
        for metric in BUILDS, BUILD_FAILURES, BUILD_SECONDS:
            for key, value in view.families[metric].items():
                assert value >= self.highest.get((metric, key), value)
                self.highest[metric, key] = value


@pytest.mark.parametrize("seed", range(12))
def test_the_cap_and_the_totals_hold_and_no_counter_falls(seed):
    story, quiet = Story(seed), pod("quiet")
    story.store.set(MODEL_READY, ("m", "1"), 1, quiet)
    for _ in range(1500):
        story.step()
        story.check()
    assert story.store.view().sum_by(catalogue.DROPPED, "reason")["series_limit"] > 0
    assert series(story.store, MODEL_READY, namespace="quiet")
    for both in story.open.values():
        for labels in both:
            story.store.release(labels, story.now)
    story.store.expire(story.now + DAY)
    lasting = [labels for each in story.store.view().families.values() for labels, _ in each]
    lasting += [labels for labels, _ in story.store.dump().ended]
    assert {name for labels in lasting for name, _ in labels} <= {"namespace", "team"}

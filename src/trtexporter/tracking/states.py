"""The life cycle of an attempt: a build, a load, a benchmark, a fallback, or a server's start or crash.

Theory of operation
-------------------
An attempt begins as `suspected`. Each line about it carries a signal, and TRANSITIONS gives the next state.
Nothing else changes the state. Where the table says `another`, the signal cannot be about this attempt, and
`attribution.py` looks for a different one or opens a new one.

An outcome is not counted as soon as it shows, since the next lines may add a figure, give a better cause or
undo it. It is counted on entering a state in COUNTED, which takes `ended` or `timed_out`. A counted attempt
is kept for a while, so that a late repeat of its verdict finds it and adds nothing.

Each state has a patience, after which it gets `timed_out`. That runs on the daemon's clock, and on the log's
own stamps too, so a live log counts like a scan of it. Stamps do not close a result that a later line could
still correct, though. A timer never hides a failure: one that comes after the count is counted too.

Where kinds differ, POLICIES says how.

A server outlives its start, so it has a second machine, SERVER_TRANSITIONS. Its start or crash moves it by
TURN_AT, and so do the lines that tell of its end. A death is a failed start until the server is ready, and a
crash from then on. Once it is stopping, a death is neither.
"""

from collections.abc import Mapping
from functools import cache
from typing import Literal, NamedTuple

from trtexporter.records.events import Kind, Signal, Stage

State = Literal[
    "suspected",  # It counts only if a later line shows it.
    "running",
    "erred",  # It has failed, unless a result follows, however late.
    "aborted",  # The same, but its call seems to have returned.
    "produced",  # There is an engine, but its tool has the last word.
    "between_passes",  # There is an engine, and the builder may go over it again.
    "succeeded",
    "revoked",  # It has failed, unless the tool goes on to use the result.
    "failed",
    "counted_success",
    "counted_failure",
    "given_up",  # Counted as unfinished.
    "dropped",  # It was no attempt.
]
Next = State | Literal["another"]

# fmt: off
_ROWS: dict[State, dict[Next, tuple[Signal, ...]]] = {
    "suspected": {
        "suspected":       ("hinted",),
        "running":         ("progressed", "noted", "resumed"),
        "produced":        ("produced",),
        "succeeded":       ("succeeded",),
        "erred":           ("erred",),
        "aborted":         ("aborted", "raised"),
        "revoked":         ("revoked",),
        "failed":          ("failed",),
        "dropped":         ("implied", "used", "cancelled", "ended", "timed_out"),
    },
    "running": {
        "running":         ("hinted", "progressed", "noted", "resumed"),
        "produced":        ("implied", "produced"),
        "succeeded":       ("succeeded", "used"),
        "erred":           ("erred",),
        "aborted":         ("aborted", "raised"),
        "revoked":         ("revoked",),
        "failed":          ("failed",),
        "given_up":        ("ended", "timed_out"),
        "dropped":         ("cancelled",),
    },
    "erred": {
        "erred":           ("hinted", "progressed", "noted", "resumed", "erred", "cancelled"),
        "produced":        ("implied", "produced"),
        "succeeded":       ("succeeded", "used"),
        "aborted":         ("aborted", "raised"),
        "revoked":         ("revoked",),
        "failed":          ("failed",),
        "counted_failure": ("ended", "timed_out"),
    },
    "aborted": {
        "aborted":         ("noted", "implied", "erred", "aborted"),
        "erred":           ("progressed", "resumed"),
        "produced":        ("produced",),
        "succeeded":       ("succeeded", "used"),
        "failed":          ("raised", "failed", "revoked"),
        "counted_failure": ("ended", "timed_out"),
        "dropped":         ("cancelled",),
        "another":         ("hinted",),
    },
    "produced": {
        "produced":        ("noted", "implied", "produced", "erred", "cancelled"),
        "running":         ("progressed", "resumed"),
        "succeeded":       ("succeeded", "used"),
        "aborted":         ("aborted", "raised"),
        "revoked":         ("revoked",),
        "failed":          ("failed",),
        "counted_success": ("ended", "timed_out"),
        "another":         ("hinted",),
    },
    "between_passes": {
        "produced":        ("noted", "implied", "produced", "erred", "cancelled"),
        "running":         ("progressed", "resumed"),
        "aborted":         ("aborted",),
        "succeeded":       ("succeeded", "used", "raised"),
        "revoked":         ("revoked",),
        "counted_success": ("ended", "timed_out"),
        "another":         ("hinted", "failed"),
    },
    "succeeded": {
        "succeeded":       ("noted", "implied", "produced", "succeeded", "used", "raised", "cancelled"),
        "running":         ("resumed",),
        "revoked":         ("revoked",),
        "counted_success": ("ended", "timed_out"),
        "another":         ("hinted", "progressed", "erred", "aborted", "failed"),
    },
    "revoked": {
        "revoked":         ("noted", "implied", "produced", "succeeded", "erred", "revoked", "cancelled"),
        "succeeded":       ("used",),
        "failed":          ("aborted", "raised", "failed"),
        "counted_failure": ("ended", "timed_out"),
        "another":         ("hinted", "progressed", "resumed"),
    },
    "failed": {
        "failed":          ("noted", "implied", "used", "erred", "aborted", "raised", "failed", "revoked",
                            "cancelled"),
        "counted_failure": ("ended", "timed_out"),
        "another":         ("hinted", "progressed", "resumed", "produced", "succeeded"),
    },
    "counted_success": {
        "counted_success": ("noted", "implied", "produced", "succeeded", "used", "raised", "cancelled",
                            "ended", "timed_out"),
        "revoked":         ("revoked",),
        "another":         ("hinted", "progressed", "resumed", "erred", "aborted", "failed"),
    },
    "counted_failure": {
        "counted_failure": ("noted", "implied", "used", "erred", "aborted", "raised", "failed", "revoked",
                            "cancelled", "ended", "timed_out"),
        "another":         ("hinted", "progressed", "resumed", "produced", "succeeded"),
    },
    "given_up": {
        "given_up":        ("progressed", "noted", "resumed", "implied", "cancelled", "ended", "timed_out"),
        "produced":        ("produced",),
        "succeeded":       ("succeeded", "used"),
        "erred":           ("erred",),
        "aborted":         ("aborted", "raised"),
        "revoked":         ("revoked",),
        "failed":          ("failed",),
        "another":         ("hinted",),
    },
}
# fmt: on
TRANSITIONS = {
    state: {signal: target for target, signals in row.items() for signal in signals}
    for state, row in _ROWS.items()
}

UNDECIDED: frozenset[State] = frozenset({"running", "erred", "produced"})
OPEN: frozenset[State] = UNDECIDED | {"aborted"}
HAS_RESULT: frozenset[State] = frozenset({"between_passes", "succeeded", "counted_success"})
SETTLING: frozenset[State] = frozenset({"aborted", "between_passes", "succeeded", "revoked", "failed"})
FAILING = frozenset({"aborted", "revoked", "failed", "counted_failure"})
COUNTED: dict[State, Literal["succeeded", "failed", "unfinished"]] = {
    "counted_success": "succeeded",
    "counted_failure": "failed",
    "given_up": "unfinished",
}

QUIET_SECONDS = 4
"""How long an outcome waits for a trailing figure, or for a cause that is late on stderr."""
_BUILDER_SILENCE_SECONDS = 600
"""A builder at work, or a tool that owes its end line, can be silent for minutes."""
_TRIAL_RUN_SECONDS = 60
"""Between passes, the builder runs the engine to time it."""
_PATIENCE: dict[State, float] = {
    "aborted": 15,
    "between_passes": QUIET_SECONDS,
    "succeeded": QUIET_SECONDS,
    "revoked": 60,
    "failed": QUIET_SECONDS,
}


class Policy(NamedTuple):
    without_evidence: State
    """The state that an attempt ends in if no line shows its outcome."""
    patience: dict[State, float]
    """Seconds until `timed_out`, by state. In any other state it waits for as long as its stream lives."""
    at_once: Literal["one", "many", "one_for_each_key"] = "one"
    parent: Kind | None = None
    """It is a part of an attempt of that kind, which takes its cause."""
    claims_errors: bool = True
    """Errors just before an attempt shows belong to it, and are not counted as runtime errors."""
    overrides: Mapping[tuple[State, Signal], State] = {}
    """Transitions that replace those in TRANSITIONS."""


_LISTEN_SECONDS = 30
"""How long a start whose engine is up waits for its server to listen. It may have no listener."""
_BIND_SECONDS = 5
"""A server says that it listens before it finds that its port is taken."""
_START: Mapping[tuple[State, Signal], State] = {
    ("suspected", "noted"): "suspected",
    # A traceback is harmless if the start goes on.
    **{(state, "progressed"): "running" for state in ("erred", "aborted")},
    # With its engine up, it waits for a listener, or for work that shows that it has none.
    **{(state, "produced"): "produced" for state in ("suspected", "running", "erred", "aborted", "produced")},
    ("produced", "progressed"): "produced",
    ("produced", "hinted"): "succeeded",
}

POLICIES: dict[Kind, Policy] = {
    "build": Policy("given_up", _PATIENCE),
    # Newer versions print nothing when a load works.
    "engine_load": Policy(
        "counted_success",
        _PATIENCE | {"running": 120, "erred": 120, "aborted": QUIET_SECONDS},
        "many",
        parent="model_load",
    ),
    "model_load": Policy("dropped", {"succeeded": 0, "failed": 0}, "one_for_each_key"),
    "benchmark": Policy("dropped", _PATIENCE, claims_errors=False),
    "fallback": Policy("dropped", {"failed": 0}, claims_errors=False),
    "start": Policy(
        "given_up",
        _PATIENCE
        | {
            "produced": _LISTEN_SECONDS,
            "succeeded": _BIND_SECONDS,
            "aborted": QUIET_SECONDS,
            "revoked": QUIET_SECONDS,
        },
        overrides=_START,
    ),
    "crash": Policy("dropped", {"failed": QUIET_SECONDS}),
}
SERVER_KINDS = frozenset({"start", "crash"})
PART_OF = {policy.parent: kind for kind, policy in POLICIES.items() if policy.parent}

Status = Literal[
    "unknown",  # The log began after its start, or has long been silent.
    "starting",
    "ready",
    "stopping",  # In order. It stays so when it has stopped.
    "vanished",  # Gone without a word. Only a restart shows that this was a failure.
    "dead",
]
Turn = Literal["began", "got_ready", "gave_up", "stopped", "vanished", "failed"]

_ENDINGS: dict[Turn, Status] = {"stopped": "stopping", "vanished": "vanished", "failed": "dead"}
SERVER_TRANSITIONS: dict[Status, dict[Turn, Status]] = {
    "unknown": {"began": "starting", "got_ready": "ready", **_ENDINGS},
    "starting": {"got_ready": "ready", "gave_up": "unknown", **_ENDINGS},
    "ready": _ENDINGS,
    "stopping": {"failed": "dead"},
    "vanished": {"failed": "dead"},
    "dead": {},
}
TURN_AT: dict[State, Turn] = {
    **dict.fromkeys(OPEN, "began"),
    **dict.fromkeys(HAS_RESULT, "got_ready"),
    **dict.fromkeys(("revoked", "failed", "counted_failure"), "failed"),
    **dict.fromkeys(("given_up", "dropped"), "gave_up"),
}


class Move(NamedTuple):
    state: State
    stage: Stage
    until: Stage
    patience: float | None
    begins_pass: bool
    """The builder starts over, and will print the same lines again."""


@cache
def advance(
    kind: Kind, state: State, signal: Signal, reached: Stage, until: Stage,
    step_stage: Stage, step_until: Stage, needs_end_line: bool, repeats: bool = False,
) -> Move:  # fmt: skip
    """Apply a signal: the table's transition, and the two that follow from it with no further line.

    The attempt has `reached` a stage and lasts `until` another. `repeats`: it has had this message before.
    """
    has_engine = state in ("produced", "between_passes")
    begins_pass = signal == "resumed" or (signal == "progressed" and (has_engine or repeats))
    if begins_pass or (step_stage > reached and not (signal == "implied" and reached < until)):
        reached = step_stage
    until = max(until, step_until)
    awaits = until if reached < until else Stage.NONE
    target = TRANSITIONS[state][signal]
    if (state, signal) in POLICIES[kind].overrides:
        target = POLICIES[kind].overrides[state, signal]
    elif target == "produced" and kind != "start" and not (awaits == Stage.END and needs_end_line):
        target = "between_passes" if awaits else "succeeded"
    elif target == "given_up":
        target = POLICIES[kind].without_evidence
    state = state if target == "another" else target
    patience = POLICIES[kind].patience.get(state)
    if (state == "between_passes" and awaits == Stage.END) or (
        state == "aborted" and awaits and kind != "start"
    ):
        patience = None if needs_end_line and awaits == Stage.END else _BUILDER_SILENCE_SECONDS
    elif state == "between_passes" and reached >= Stage.ASSEMBLE:
        patience = _TRIAL_RUN_SECONDS
    return Move(state, reached, until, patience, begins_pass)

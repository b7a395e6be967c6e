"""Which of a stream's servers a step belongs to.

A stream has one server at a time, unless its lines name replicas. An engine inside a server that hosts models
is a guest: it adds phases and causes, but has no start or crash of its own.
"""

from trtexporter.records.events import Line, Stage, Step
from trtexporter.records.stamps import seconds_between
from trtexporter.tracking.attribution import ECHO_SECONDS
from trtexporter.tracking.server import Server
from trtexporter.tracking.states import FAILING


def find(servers: list[Server], step: Step) -> Server | None:
    """The server that a step is about, or None for a new one.

    Only a start's first lines can show a new replica. Its workers' lines may name none, or another.
    """
    named = next((server for server in servers if server.replica == step.key), None)
    if _is_first_line(step) or (named and step.key):
        return named
    starting = (server for server in servers if server.status == "starting" and not step.cause)
    return next(starting, servers[-1] if servers else None)


def is_guest(server: Server, step: Step, line: Line) -> bool:
    """Whether the step comes from an engine inside `server`, which hosts models.

    Lines that any program could print count as a guest's. A server that promises to listen is no guest.
    """
    is_other_producer = line.producer != server.producer or not step.opens
    return server.producer.hosts_models and server.is_alive and is_other_producer and not step.until


def begins_anew(server: Server, step: Step, line: Line) -> bool:
    """Whether the step belongs to the next server in this one's place."""
    attempt = server.attempt
    if server.status == "ready" or (server.is_alive and attempt.state == "dropped"):
        is_verdict = (step.kind, step.signal) == ("start", "failed") and attempt.state != "succeeded"
        return is_verdict or _is_first_line(step)
    if not server.is_alive:
        # A server that never got ready cannot crash, so a crash then is another server's.
        is_news = step.kind == "start" or (attempt.kind == "start" and attempt.state in FAILING)
        # The death may have been only a child's, as with a shell's `Killed`. A line that shows the server at
        # work, over two minutes after its last line before that, makes it ready again.
        is_later = step.opens and is_news and not server.is_near(line)
        # A server that listens after all was wrongly taken for failed.
        is_back = (
            server.status == "dead" and step.opens and (step.signal, step.stage) == ("succeeded", Stage.END)
        )
        return step.stage == Stage.LAUNCH or is_later or is_back
    if step.stage != Stage.LAUNCH:
        return False
    # Ranks repeat the first lines, but only in the same moment, and before the work begins.
    is_recent = seconds_between(attempt.latest, (line.time, line.stamp)) <= ECHO_SECONDS
    is_another_rank = attempt.state == "running" and is_recent
    is_repeat = step.message_id in attempt.message_ids
    return attempt.stage != Stage.LAUNCH or attempt.state == "aborted" or (is_repeat and not is_another_rank)


def _is_first_line(step: Step) -> bool:
    return step.signal == "progressed" and bool(step.message_id)

"""How processes die, in the words of shells, runtimes and Python. None of it shows a producer."""

import re

from msgspec import structs

from trtexporter.dialects.causes import cause_of, raised_by, request_id, unexplained
from trtexporter.dialects.continuation import TRACEBACK
from trtexporter.dialects.dialect import Dialect, Events, Match, Rule, excerpt
from trtexporter.dialects.gives import build
from trtexporter.dialects.levels import level_in
from trtexporter.records.events import Lifetime, Stage, Step, Trouble
from trtexporter.records.reasons import LASTING, Cause, Weight
from trtexporter.records.sources import Ending

# A job in a script: `run.sh: line 3:  41 Killed  trtexec …`, with "line 3" in any language.
_JOB = "(?:(?:line|Zeile|línea|ligne|linha|줄|строка) \\d+ ?|\\d [行列])[:\uff1a] *\\d+ +$"
# By itself, behind BuildKit's step and time, or as a job.
_AS_A_SHELL_SAYS = rf"^\s*$|^(?:#\d+ )?\d+\.\d+ $|{_JOB}|^\[\d+\][-+]? +(?:\d+ +)?$|^zsh: $"
# The C library's names for SIGSEGV, SIGKILL, SIGABRT, SIGBUS, SIGILL and SIGFPE.
_SIGNAL_NAMES = {
    "en": "Killed|Aborted|Bus error|Illegal instruction|Floating point exception",
    "de": "Speicherzugriffsfehler|Getötet|Abgebrochen|Bus-Zugriffsfehler|Ungültiger Maschinenbefehl"
    "|Gleitkomma-Ausnahme",
    "es": "Violación de segmento|Terminado (killed)|Abortado|Error del bus|Instrucción ilegal"
    "|Excepción de coma flotante",
    "fr": "Erreur de segmentation|Processus arrêté|Abandon|Erreur du bus|Instruction non permise"
    "|Exception en point flottant",
    "ja": "セグメンテーション違反|強制終了|中止|バスエラー|浮動小数点例外",
    "ko": "세그멘테이션 오류|죽었음|중지됨|버스 오류|명령어가 잘못됨|부동 소수점 예외",
    "pt": "Falha de segmentação|Falta de segmentação|Morto|Erro no barramento|Erro de bus|Instrução ilegal"
    "|Exceção de ponto flutuante|Excepção de vírgula flutuante",
    "ru": "Ошибка сегментирования|Убито|Аварийный останов|Ошибка шины|Недопустимая инструкция"
    "|Исключение в операции с плавающей точкой",  # noqa: RUF001
    "zh": "段错误|已杀死|已放弃|总线错误|非法指令|浮点数例外"
    "|程式記憶體區段錯誤|強制結束|匯流排錯誤|無效指令|浮點數例外",
}
_ANY_SIGNAL_NAME = "|".join(("Segmentation fault", *_SIGNAL_NAMES.values())).replace("(killed)", ".killed.")
JOB_DIED = rf"{_JOB[:-1]}(?:{_ANY_SIGNAL_NAME}) *(?:\([^()]{{4,40}}\))? *"
# The end of the line, "(core dumped)" in any language, or the job's command.
_AFTER_SIGNAL_NAME = r"(?::? \d+)?\s*$| ?[(\uff08][^()]{4,40}[)\uff09](?:\s|$|(?<=\uff09))|\s{2}"
_FATAL_SIGNALS = "(?:4|6|7|8|9|11)"
_FATAL_NAMES = "(?:SEGV|ABRT|BUS|ILL|FPE|KILL)"
_FATAL_EXIT = r"13[2-79]\b"
_EXCEPTION_NAME = r"(?:^|[\]:] ?|\d\) |^#\d+ [\d.]+ )\s*[\w.]{0,200}$"
_TENSORRT_SOURCE = re.compile("(?i)myelin|nvinfer1::(?:builder|rt)::|/cask")


def crash(evidence: str) -> Lifetime:
    return Lifetime("died", cause=Cause("crashed", Weight.CRASH, excerpt(evidence)))


def events_of(ending: Ending) -> tuple[Lifetime, ...]:
    """The events for a death or a restart that an input has seen, and no line tells of."""
    if ending.how == "restarted":
        return (_restart(ending.evidence),)
    died = crash(ending.evidence)
    return (Lifetime("stopping"), died) if ending.how == "stopped" else (died,)


def _restart(evidence: str) -> Lifetime:
    return Lifetime("restarted", cause=Cause("restarted", Weight.CRASH, excerpt(evidence)))


def _interpreter_died(found: Match) -> Events:
    return structs.replace(crash(found.string), in_python=True)


def _crashed(found: Match) -> Events:
    return crash(found.string)


def _out_of_memory(found: Match, known_as: str | None = None) -> Events:
    cause = Cause("out_of_memory", Weight.SPECIFIC, excerpt(found.string))
    return Lifetime("died", cause=cause, known_as=known_as)


def _unit_killed(found: Match) -> Events | None:
    unit = re.search(r"(?<!\S)(\S{1,255})\.service: Main", found.string[:1024])
    return unit and Lifetime("died", cause=crash(found.string).cause, known_as=unit[1])


def _service_died(found: Match) -> Events:
    """A compose service's death, by its name and without: compose can leave names off the service's lines."""
    return structs.replace(crash(found.string), known_as=found.string.split()[0]), crash(found.string)


def _c_assertion(found: Match) -> Events:
    if _TENSORRT_SOURCE.search(found.string):
        return Lifetime("died", cause=Cause("internal_error", Weight.ASSERTION, excerpt(found.string)))
    return crash(found.string)


def weighed_in_build(cause: Cause) -> Cause:
    """Lower an exception's weight for a build, where it is often only an effect of the failure."""
    weight = Weight.UNEXPLAINED if cause.weight == Weight.EXCEPTION else min(cause.weight, Weight.AFTERMATH)
    return structs.replace(cause, weight=weight)


def _raised(found: Match) -> Events | None:
    level = level_in(found.string[: found.start()])
    if level not in (None, "error"):
        return None
    cause = raised_by(found.string)
    in_build = build("raised", cause=weighed_in_build(cause), opens=False)
    if level and cause.reason in LASTING:
        return in_build, Trouble(cause, request=request_id(found.string))
    return in_build, Step("start", "noted", cause=cause, opens=False)


def _traceback(found: Match) -> Events:
    """Read a traceback's first line. Unless a logger printed it, it may be the end of a process."""
    return () if level_in(found.string[: found.start()]) else TRACEBACK


def _thrown(found: Match) -> Events:
    """Read the `what():` line that follows `terminate called`, and names the C++ exception's cause."""
    return Trouble(cause_of(found.string, Weight.AFTERMATH, otherwise="crashed"))


def _job_aborted(found: Match) -> Events:
    """MPI ends the other ranks, and names no cause."""
    return Lifetime("died", cause=unexplained(found.string))


def death(literal: str, after: str = "", before: str = "") -> Rule:
    return Rule(literal, after, _crashed, before, wakes=False)


CRASHES = Dialect(
    rules=(
        # Deaths that name a lack of memory
        Rule("Killed process ", r"(\d{1,10}) \(", lambda m: _out_of_memory(m, m[1]), wakes=False, early=True),
        Rule("error: Detected ", r"\d+ oom[-_]kill event", _out_of_memory, wakes=False),
        Rule(": Out Of Memory", "$", _out_of_memory, "srun: error: ", wakes=False),
        Rule("terminated (OOMKilled)", "", _out_of_memory, wakes=False),
        Rule("ERROR: Job failed", ".{0,200}OOMKilled", _out_of_memory, wakes=False),
        # Before the shells' rules, since this line goes on with a signal's name too
        Rule("Fatal Python error: ", "", _interpreter_died, wakes=False),
        # Shells
        death("Segmentation fault", before=r"(?<![a-z] )$"),
        death("segmentation fault", before=_AS_A_SHELL_SAYS),
        death("(core dumped)"),
        *(
            death(name, _AFTER_SIGNAL_NAME, _AS_A_SHELL_SAYS)
            for names in _SIGNAL_NAMES.values()
            for name in names.split("|")
        ),
        *(death(name, before=_JOB) for name in ("Killed ", "Aborted ")),
        # The shell's word lands on the end of a line that was half flushed.
        death("Killed", "$", before=r"\[TRT\] "),
        # Runtimes
        death("terminate called ", "after throwing|without an active|recursively"),
        death("received signal SIG", _FATAL_NAMES),
        Rule("Signals.SIG", _FATAL_NAMES, _interpreter_died, "died with <$", wakes=False),
        death("Signal (", rf"{_FATAL_SIGNALS}\) received"),
        death("Caught signal ", rf"{_FATAL_SIGNALS} \("),
        death("*** SIG", f"{_FATAL_NAMES} received at time="),
        Rule("MPI_ABORT was invoked on rank", "", _job_aborted, wakes=False),
        Rule("the job has been aborted", "", _job_aborted, wakes=False),
        Rule("BrokenProcessPool: ", "", _interpreter_died, wakes=False),
        Rule(": Assertion `", ".*' failed", _c_assertion, wakes=False),
        # Runners: mpirun, ROS, compose, make, kubectl, BuildKit, Docker, Slurm, GitHub, GitLab and systemd
        death("] Signal: ", "Aborted|Bus error|Illegal|Floating"),
        death("exited on signal ", rf"{_FATAL_SIGNALS}\b"),
        death("process has died [pid ", rf"\d+, exit code -{_FATAL_SIGNALS}\b"),
        death("exited with code ", _FATAL_EXIT, before="^$"),
        Rule(
            "exited with code ",
            _FATAL_EXIT,
            _service_died,
            r"^[\w.-]{1,128}[-_]\d+ $",
            wakes=False,
            early=True,
        ),
        death(
            ": *** [",
            rf".{{1,400}}\] (?:\S{{1,12}} {_FATAL_EXIT}|{_ANY_SIGNAL_NAME})",
            r"make(?:\[\d+\])?$",
        ),
        death("command terminated with exit code ", _FATAL_EXIT),
        death("did not complete successfully: ", f"(?:exit code: {_FATAL_EXIT}|cannot allocate memory)"),
        death("returned a non-zero code: ", _FATAL_EXIT),
        death(
            "srun: error: ",
            rf"\S+ tasks? \S+ (?:Killed|Aborted|Bus error|Exited with exit code {_FATAL_EXIT})",
        ),
        death("Process completed with exit code ", _FATAL_EXIT),
        death("ERROR: Job failed", f".{{0,200}}exit (?:code|status) {_FATAL_EXIT}"),
        Rule(
            "Main process exited, code=",
            rf"\w+, status={_FATAL_SIGNALS}/",
            _unit_killed,
            wakes=False,
            early=True,
        ),
    ),
)

# The sidecar's wrapper prints this, since its one log holds every run of the container.
WRAPPER = Dialect(
    rules=(Rule("trtexporter: the container started again", "$", lambda m: _restart(m.string), wakes=False),)
)

EXCEPTIONS = Dialect(
    rules=(
        Rule("what(): ", "", _thrown, wakes=False),
        # It also ends the lines that are read as part of an error: source code explains nothing.
        Rule("Traceback (most recent call last)", "", _traceback, wakes=False),
        # A traceback's source line: the exception that follows came from writing a file.
        Rule(
            " open(",
            r".{0,200}, ?['\"]wb['\"]",
            build("noted", Stage.SAVE, opens=False),
            before=r"^ {3,}\w|^ {3}$",
            wakes=False,
        ),
        Rule(
            "KeyboardInterrupt",
            "$|: ",
            (Lifetime("stopping"), Lifetime("ended")),
            _EXCEPTION_NAME,
            wakes=False,
        ),
        Rule("AssertionError", "$", _raised, _EXCEPTION_NAME, wakes=False),
        Rule("MemoryError", "$", _raised, _EXCEPTION_NAME, wakes=False),
        Rule("Error: ", "", _raised, _EXCEPTION_NAME + r"(?<=\w)", wakes=False),
        Rule("Exception: ", "", _raised, _EXCEPTION_NAME, wakes=False),
    ),
)

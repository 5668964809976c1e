"""The limits and enumerations of tandem.h, where each has its meaning."""

from enum import IntEnum

MAX_PLAYERS = 64
MAX_INPUT = 256
MAX_PACKET = 1100
MAX_COMMAND = 65536


class Result(IntEnum):
    """What a call came to. The negative ones are the codes of an `Error`."""

    OK = 0
    NONE = 1
    PENDING = 2
    ENDED = 3
    OTHER = -1
    ARGUMENT = -2
    HANDLE = -3
    IN_CALLBACK = -4
    FORKED = -5
    INTERNAL = -6
    UNSUPPORTED = -7
    NOT_NOW = -8
    LIMIT = -9
    BUSY = -10
    GAME = -11
    FILE = -12
    ADDRESS = -13
    TIMEOUT = -20
    DROPPED = -21
    MISMATCH = -22
    REFUSED = -23
    FULL = -24
    NO_ROOM = -25
    CREDENTIAL = -26
    MATCH_OVER = -27
    SERVER_LOST = -28
    NO_OPPONENT = -29
    NOT_ALLOWED = -30
    TOO_LATE = -31
    NOT_TO_MOVE = -32
    INCOMPLETE = -40
    CORRUPT = -41
    NEWER = -42
    DIVERGED = -43

    @classmethod
    def _missing_(cls, value: object) -> "Result":
        return cls.OTHER


class TurnPhase(IntEnum):
    """The part of a turn that a game is in."""

    PLANNING = 0
    EXECUTION = 1
    CLEAN_UP = 2


class Role(IntEnum):
    """What a machine does in a match."""

    PLAYING = 0
    WATCHING = 1
    JOINING = 2
    RELAYING = 3


class Network(IntEnum):
    """What carries a link that has no signal server."""

    UDP = 0
    TCP = 1
    MULTI = 2
    IPC = 3
    SHM = 4


class Stage(IntEnum):
    """How far a transport has come in connecting."""

    DIAL = 0
    ENTER = 1
    WAIT = 2
    CONNECT = 3
    READY = 4


class LobbyPhase(IntEnum):
    """Where a lobby stands. At START, call `Lobby.enter`."""

    SEARCH = 0
    WAITING = 1
    START = 2
    PLAYING = 3
    RESULTS = 4
    CLOSED = 5


class Mode(IntEnum):
    """How peers keep in step."""

    ROLLBACK = 0
    LOCKSTEP = 1
    TURNS = 2


class Saving(IntEnum):
    """How rollback keeps past states."""

    WHOLE = 0
    SPARSE = 1
    DELTAS = 2


class Consent(IntEnum):
    """Who may kick, pause or finish."""

    ANYONE = 0
    MAJORITY = 1
    NOBODY = 2


class Phase(IntEnum):
    """Where a session stands."""

    CONNECTING = 0
    WAITING = 1
    LOADING = 2
    PLAYING = 3
    PLANNING = 4
    PAUSED = 5
    OVER = 6


class EventKind(IntEnum):
    """What has happened. A kind from a newer library keeps its number, and is named UNKNOWN."""

    STARTED = 1
    LEFT = 2
    JOINED = 3
    PAUSED = 4
    RESUMED = 5
    FINISHED = 6
    INTERRUPTED = 7
    RESTORED = 8
    SLOWED = 9
    RECOVERED = 10
    MINORITY = 11
    DESYNC = 12
    EVIDENCE = 13
    REPAIRED = 14
    SPECTATOR_JOINED = 15
    SPECTATOR_LEFT = 16
    RECORDING_FAILED = 17
    TURN_BEGAN = 18
    TURN_ENDED = 19
    TURN_MISSED = 20
    COMMAND_REFUSED = 21
    RECLAIMED = 22
    SERVER_FULL = 23
    MISMATCHED = 24
    SHUT_DOWN = 25
    VOTED_TO_KICK = 26
    VOTED_TO_PAUSE = 27
    VOTED_TO_FINISH = 28
    SUBSTITUTED = 29
    LOADED = 30
    LOADING_BEGAN = 31
    PLAY_BEGAN = 32
    REQUEST_REFUSED = 33

    @classmethod
    def _missing_(cls, value: object) -> "EventKind | None":
        if not isinstance(value, int):
            return None
        kind = int.__new__(cls, value)
        kind._name_, kind._value_ = "UNKNOWN", value
        return kind


class Reason(IntEnum):
    """Why a player has left."""

    DEPARTED = 1
    QUIT = 2
    TIMED_OUT = 3
    KICKED = 4


class EffectStatus(IntEnum):
    """Each effect appears once, and is later either confirmed or cancelled."""

    APPEARED = 1
    CONFIRMED = 2
    CANCELLED = 3


class EndingKind(IntEnum):
    """Whether the peers ended on the same state."""

    UNDECIDED = 0
    AGREED = 1
    DESYNCED = 2
    CUT_OFF = 3

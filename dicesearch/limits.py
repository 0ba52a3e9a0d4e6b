"""Size limits, checked before anything is allocated. docs/limits.md lists them."""

from numbers import Integral

from dicesearch.errors import InputError, quoted

CUTOFF = 20_000
FINAL_SCORE = 200_000
EXACT_TOTAL = 1_500
ROLL_COUNT = 1_000
DICE = 20
HIGHEST_SUM = 200
ROUNDS = 100
PLAYERS = 16
GOAL = 1_000
PENALTY_BUSTS = 10
GAIN = 10**9
SITUATIONS = 100_000
TURN_ROLLS = 10_000_000
TURN_MOVES = 20_000_000
NOTATION_ROLLS = 250_000
CHOICES = 100_000
LABEL = 1_000
SCORING_DICE = 12
SCORING_ROLLS = 200_000
SCORING_KEYS = 1_000
GAME_FILE_BYTES = 2**20
GAME_ANSWER_SECONDS = 10
GAME_SECONDS = 600
GAME_QUESTIONS = 20_000_000
GAME_POSITIONS = 50_000_000
MEMORIES = 10_000
RESTARTS = 10_000
CARD_NUMBERS = 50
ENTRANTS = 1_000_000
ENTRY_POSITIONS = 10_000_000
ENTRY_QUESTIONS = 400_000_000
ENTRY_SECONDS = 120
PAGE_PLAYERS = 12
FOLDER_FILES = 20_000
NAME = 200
GAMES = 10**11
JOBS = 256
SEED = 2**63 - 1
TEXT_BYTES = 64 * 2**20
MEMORY_BYTES = 4 * 2**30
SOLVE_MEMORY_BYTES = 16 * 2**30
SOLVE_SECONDS = 24 * 3600
RESULT_BYTES = 32 * 2**30


def require_whole(what: str, number: object, lowest: int, highest: int) -> int:
    """Return the number as an int, or refuse it unless it is whole and within the range."""
    if isinstance(number, float) and number.is_integer():
        number = int(number)
    if isinstance(number, bool) or not isinstance(number, Integral):
        raise InputError(f"{what} must be a whole number, not {quoted(number)}.")
    if not lowest <= int(number) <= highest:
        shown = f"{int(number):,}" if abs(int(number)) < 10**30 else "a number that long"
        raise InputError(f"{what} must be from {lowest:,} to {highest:,}, not {shown}.")
    return int(number)


def require_seed(seed: object) -> int:
    """Return the seed as an int, or refuse it."""
    return require_whole("--seed", seed, 0, SEED)


def require_jobs(jobs: object) -> int | None:
    """None, or -1 as in joblib, means every core."""
    return None if jobs in (None, -1) else require_whole("--jobs", jobs, 1, JOBS)


def require_memory(what: str, needed: float, cure: str) -> None:
    """Refuse work that needs more bytes than the limit, and say the `cure`."""
    if needed > MEMORY_BYTES:
        raise InputError(
            f"{what} would need about {size_text(needed)} of memory; "
            f"the limit is {size_text(MEMORY_BYTES)}. {cure}"
        )


def size_text(size: float) -> str:
    """A number of bytes for people to read, such as "1.5 GB"."""
    for unit in ("B", "kB", "MB", "GB"):
        if size < 1000:
            return f"{size:.3g} {unit}"
        size /= 1024
    return f"{size:,.0f} TB" if 100 <= size < 1e9 else f"{size:.3g} TB"


def time_text(seconds: float) -> str:
    """A duration for people to read, such as "3.5 min"."""
    for unit, per_next in (("s", 60), ("min", 60), ("hours", 24), ("days", 365)):
        if seconds < 2 * per_next:
            return f"{seconds:.3g} {unit}"
        seconds /= per_next
    return f"{seconds:.3g} years"

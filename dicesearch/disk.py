"""What the caches share: the user's cache folder, and writing a file in one step."""

from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from platformdirs import user_cache_path


def user_cache(*parts: str) -> Path | None:
    """Return a folder in the user's cache, or None for an account that has no home."""
    with suppress(RuntimeError):
        if (folder := user_cache_path("dicesearch", appauthor=False)).is_absolute():
            return folder.joinpath(*parts)
    return None


def kept_whole(file: Path, data: bytes) -> bool:
    """Write a file so that no other process reads half of it. Say whether that could be done."""
    part = file.with_suffix(f".{uuid4().hex[:8]}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        part.write_bytes(data)
        part.replace(file)
    except OSError:
        with suppress(OSError):
            part.unlink()
        return False
    return True

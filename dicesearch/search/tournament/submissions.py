"""Finds the entries in a folder of submissions, and says why each other file is not one."""

import ast
import os
import re
from pathlib import Path

from dicesearch import limits
from dicesearch.errors import InputError
from dicesearch.textfiles import read_text

_TABLES = ".csv", ".json", ".h5"
_CLUTTER = re.compile(r"\..*|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini|~\$.*", re.IGNORECASE)
"""What systems and editors leave in folders. Only these go unmentioned."""
_USUAL_NAMES = "entry", "play", "strategy", "main"
_CURES = {
    r".*\.py\.\w+": "its name must end in .py: rename it",
    r".*\.ipynb": "a notebook is not run: save its play function in a .py file",
    r".*\.(zip|7z|rar|tar|gz|tgz)": "an archive is not opened: unpack it into a folder",
    r"_.*": "its name begins with _",
    r".*": "an entry is a .py, .csv, .json or .h5 file",
}


def submissions_in(folder: Path) -> tuple[list[Path], dict[Path, str]]:
    """Return the entries in a folder, and the reason for skipping each other file.

    Each file in the folder itself is an entry, unless it is a helper module. Each folder in it is
    one student's, and gives the file that defines `play`. Nothing is executed.
    """
    skipped: dict[Path, str] = {}
    files = _files_under(folder, skipped)
    code = {path: _Module(path) for path in files if path.suffix.lower() == ".py"}
    own = [path for path in files if path.parent == folder]
    imported = {name for path in own if path in code for name in code[path].imports}
    entries = []
    for path in own:
        if path in code and path.stem in imported and not code[path].plays:
            skipped[path] = "it is a helper module, which an entry imports"
        elif _is_usable(path):
            entries.append(path)
    students: dict[str, list[Path]] = {}
    for path in files:
        if path.parent != folder:
            students.setdefault(path.relative_to(folder).parts[0], []).append(path)
    for name, handed_in in students.items():
        if name in imported and not any(code[p].plays for p in handed_in if p in code):
            skipped.update(dict.fromkeys(handed_in, "it is in a package that an entry imports"))
        else:
            entries += _entries_among(handed_in, code, skipped)
    for path in set(files) - set(entries) - set(skipped):
        skipped[path] = next(why for name, why in _CURES.items() if _matches(name, path))
    return sorted(entries), dict(sorted(skipped.items()))


def _matches(pattern: str, path: Path) -> bool:
    return bool(re.fullmatch(pattern, path.name, re.IGNORECASE | re.DOTALL))


def _is_usable(path: Path) -> bool:
    return path.suffix.lower() in (".py", *_TABLES) and not path.name.startswith("_")


def _files_under(folder: Path, skipped: dict[Path, str]) -> list[Path]:
    def unreadable(error: OSError) -> None:
        skipped[Path(error.filename)] = f"it cannot be read ({error.strerror})"

    found: list[Path] = []
    for place, folders, names in os.walk(folder, onerror=unreadable):
        here = Path(place)
        folders[:], names = (
            [n for n in ns if not _CLUTTER.fullmatch(n)] for ns in (folders, names)
        )
        for link in (here / name for name in folders if (here / name).is_symlink()):
            skipped[link] = "it is a link to a folder: name that folder too"
        if here != folder and "pyvenv.cfg" in names:
            folders[:], names, skipped[here] = [], [], "it is a virtual environment"
        elif here != folder and not folders and not names:
            skipped[here] = "the folder is empty"
        found += [here / name for name in names]
        if len(found) > limits.FOLDER_FILES:
            raise InputError(
                f"The folder {folder} holds over {limits.FOLDER_FILES:,} files, which is the "
                "limit. For so many cutoff vectors, use one table and --file."
            )
    return sorted(found)


def _entries_among(
    files: list[Path], code: dict[Path, _Module], skipped: dict[Path, str]
) -> list[Path]:
    """Return one student's entry; or all that might be it, if nothing tells them apart."""
    usable = list(filter(_is_usable, files))
    scripts = [path for path in usable if path in code]
    imported = {name for path in scripts for name in code[path].imports - {path.stem}}
    leading = [path for path in scripts if path.stem not in imported]
    playing = [path for path in scripts if code[path].plays]
    playing = playing or [path for path in scripts if code[path].chooses]
    chosen = [path for path in playing if path in leading] or playing or leading or usable
    for usual in _USUAL_NAMES:
        chosen = [path for path in chosen if path.stem.lower() == usual] or chosen
    for path in set(usable) - set(chosen):
        helper = "it is a helper module; " * (path in code and path.stem in imported)
        skipped[path] = f"{helper}the entry in its folder is {chosen[0].name}"
    return chosen


class _Module:
    """What a Python file `imports`, and whether it `plays` or `chooses`: has that function."""

    def __init__(self, path: Path) -> None:
        self.imports, self.plays, self.chooses = set[str](), False, False
        try:
            source = read_text(path, limits.GAME_FILE_BYTES) if path.is_file() else ""
        except InputError:
            return
        try:
            tree = ast.parse(source)
        except SyntaxError, ValueError, RecursionError, MemoryError:
            self.plays = "def play" in source
            return
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", "") or "", *(each.name for each in node.names)]
                self.imports.update(part for name in names for part in name.split("."))
        for node in tree.body:
            bound = [node, *getattr(node, "names", ()), *getattr(node, "targets", ())]
            if isinstance(node, ast.AnnAssign) and node.value:
                bound.append(node.target)
            self.plays |= not isinstance(node, ast.ClassDef) and "play" in map(_name_of, bound)
            self.chooses |= _name_of(node) == "choose"


def _name_of(node: object) -> str | None:
    return next(filter(None, (getattr(node, key, None) for key in ("asname", "name", "id"))), None)

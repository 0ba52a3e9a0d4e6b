"""Unpacks the archives of stored runs."""

import shutil


def unpack_archives(archives, directory):
    """Unpack the archive of each format version into `directory / version`. Returns `directory`."""
    for version, path in archives.items():
        shutil.unpack_archive(path, directory / version, filter="data")
    return directory

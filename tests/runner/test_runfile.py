import json
import signal
from dataclasses import replace
from pathlib import Path

import h5py
import numpy as np
import pytest

from dicesearch.errors import InputError
from dicesearch.runner import runfile
from dicesearch.runner.files import claimed
from dicesearch.runner.locks import in_use
from dicesearch.runner.run import Run, Streamed

PATH = Path("run.h5")
STATE = {"big": 2**100, "flows": np.arange(6.0).reshape(2, 3), "list": [np.zeros(0), None, "é"]}
RUN = Run(PATH, "toy", "running", 3, 0.5, 7, {"tol": 1e-9}, {}, {}, STATE, {"x": 0.1}, {})


def reseal():
    with PATH.open("r+b") as file:
        seal = runfile._seal(file)
        file.seek(0)
        file.write(seal)


def test_a_run_reads_back_whole():
    runfile.write(RUN)
    np.testing.assert_equal(vars(runfile.load_run(PATH)), vars(RUN))


def test_plain_h5py_reads_it_while_it_is_claimed():
    with claimed(PATH, replace=False):
        runfile.write(RUN)
        with h5py.File(PATH) as file:
            assert file.attrs["format_version"] == 7
            assert json.loads(file["meta"][()].tobytes())["seed"] == 7
            assert file["state/flows"][1, 2] == 5


def test_a_streamed_matrix_is_chunked_and_read_in_bands():
    matrix = np.arange(600 * 5.0).reshape(600, 5)
    streamed = Streamed(matrix.shape, lambda: iter(np.array_split(matrix, 7)))
    runfile.write(replace(RUN, detail={"matrix": streamed}))
    assert (np.vstack(list(runfile.load_run(PATH).detail["matrix"].bands())) == matrix).all()
    with h5py.File(PATH) as file:
        assert file["detail/matrix"].chunks


def test_every_flipped_bit_and_every_cut_is_detected():
    runfile.write(RUN)
    whole = PATH.read_bytes()
    for at in range(0, len(whole), 13):
        for data in (whole[:at], whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :]):
            PATH.write_bytes(data)
            with pytest.raises(InputError, match=r"damaged|not a dicesearch run"):
                runfile.load_run(PATH)


def test_foreign_and_newer_files_are_named_as_such():
    with h5py.File(PATH, "w") as file:
        file["x"] = 1
    with pytest.raises(InputError, match="not a dicesearch run"):
        runfile.load_run(PATH)
    runfile.write(RUN)
    with h5py.File(PATH, "r+") as file:
        file.attrs["format_version"] = 99
    with pytest.raises(InputError, match="format 99, newer"):
        runfile.load_run(PATH)


@pytest.mark.parametrize("trick", ["huge", "link"])
def test_a_sealed_file_with_a_strange_dataset_is_refused(trick):
    runfile.write(RUN)
    with h5py.File(PATH, "r+") as file:
        del file["state/flows"]
        if trick == "huge":
            file.create_dataset("state/flows", (10**6, 10**6), "f8", chunks=(10, 10))
        else:
            file["state/flows"] = h5py.ExternalLink("other.h5", "x")
    reseal()
    with pytest.raises(InputError, match=r"too large|missing"):
        runfile.load_run(PATH)


def test_a_failed_write_keeps_the_old_file_and_leaves_nothing_behind():
    resource = pytest.importorskip("resource")
    runfile.write(RUN)
    before, limit = PATH.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, limit[1]))
    try:
        with pytest.raises(InputError, match="Cannot write"), claimed(PATH, replace=True):
            runfile.write(replace(RUN, state={"large": np.ones(10**6)}))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limit)
        signal.signal(signal.SIGXFSZ, handler)
    assert PATH.read_bytes() == before
    assert list(Path().iterdir()) == [PATH]


def test_a_claim_shuts_out_a_second_one_until_it_ends():
    with claimed(PATH, replace=False):
        assert in_use(PATH)
        with pytest.raises(InputError, match="in use"), claimed(PATH, replace=True):
            pass
    assert not in_use(PATH)


def test_what_a_dead_writer_left_is_swept_away():
    for suffix in ("lock", "part"):
        Path(f".other.h5.dicesearch-{suffix}").touch()
    with claimed(PATH, replace=False):
        pass
    assert not list(Path().iterdir())

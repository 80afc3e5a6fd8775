"""The cluster: the user's, or one that is started for the run. Models and rows go in, and frames come out."""

import atexit
import io
import os
import shutil
import tempfile
import uuid
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from pdpreport.base.process import finishing_first
from pdpreport.errors import PdpReportError, first_line, quoted
from pdpreport.libraries.common.adapter import require

_BINARY_MODEL = b"\x1c\xed"


def connect(address: str) -> None:
    """Saved models will be loaded into this cluster."""
    with _client() as h2o:
        try:
            h2o.connect(url=address, verbose=False)
        except Exception as error:
            raise PdpReportError(f"The H2O cluster cannot be reached. {first_line(error)}") from None
        atexit.register(_disconnect, h2o.connection())


def load(path: Path, start: bytes) -> Any:
    is_mojo = (
        start.startswith(b"PK") and zipfile.is_zipfile(path) and zipfile.Path(path, "model.ini").exists()
    )
    if not is_mojo and not start.startswith(_BINARY_MODEL):
        return None
    with _client() as h2o:
        if not (h2o.connection() and h2o.connection().connected):
            start_cluster(h2o)
        try:
            model = (h2o.upload_mojo if is_mojo else h2o.upload_model)(str(path.resolve()))
        except Exception as error:
            raise PdpReportError(
                f"H2O {h2o.__version__} cannot load {path.name}. A saved model, unlike a MOJO, needs the "
                f"very version that saved it. {first_line(error)}"
            ) from None
        return model


def as_pandas(frame: Any) -> pd.DataFrame:
    """With the frame's own types. Its `as_data_frame` would guess them again, and lose the level NA."""
    kinds = frame.types
    table = pyarrow.csv.read_csv(
        pa.py_buffer(frame.get_frame_data().encode()),
        parse_options=pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=len(kinds) > 1),
        convert_options=pyarrow.csv.ConvertOptions(
            column_types={name: pa.string() for name in kinds if kinds[name] in ("enum", "string")},
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
        ),
    ).to_pandas()
    times = {name: pd.to_datetime(table[name], unit="ms") for name in kinds if kinds[name] == "time"}
    return pd.DataFrame(table.assign(**times))


def predictions(model: Any, rows: pd.DataFrame) -> pd.DataFrame:
    """Nothing is left in the cluster."""
    with _client() as h2o, ExitStack() as stack:
        frame = _uploaded(h2o, rows)
        stack.callback(h2o.remove, frame)
        _check_levels(frame, rows)
        answer = model.predict(frame)
        stack.callback(h2o.remove, answer)
        return as_pandas(answer)


@contextmanager
def _client() -> Iterator[Any]:
    os.environ["DO_NOT_TRACK"] = "1"  # some versions can report their use
    with redirect_stdout(io.StringIO()):  # it draws a progress bar for every call
        yield require("h2o", "H2O models")


def start_cluster(h2o: Any) -> None:
    """A cluster of one node on the loopback address, which ends with this process."""
    folder = tempfile.mkdtemp(prefix="pdpreport-h2o-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    nodes = Path(folder, "nodes")
    nodes.touch()  # with a list of nodes, it does not look for others by multicast
    try:
        with finishing_first():  # until it has started, nothing could stop the server
            server = h2o.backend.H2OLocalServer.start(
                enable_assertions=False,
                verbose=False,
                bind_to_localhost=True,
                jvm_custom_args=[f"-Dai.h2o.flatfile={nodes}", f"-Djava.io.tmpdir={folder}"],
            )
            atexit.register(_stop, server)
        h2o.connect(server=server, verbose=False)
    except Exception as error:
        raise PdpReportError(
            f"H2O could not be started. It needs Java, or name a cluster with --h2o. {first_line(error)}"
        ) from None
    atexit.register(_disconnect, h2o.connection())


def _stop(server: Any) -> None:
    server.shutdown()
    shutil.rmtree(server._ice_root, ignore_errors=True)


def _disconnect(connection: Any) -> None:
    with _client(), suppress(Exception):  # the cluster may be gone already
        connection.close()


def _uploaded(h2o: Any, rows: pd.DataFrame) -> Any:
    columns = {f"c{at}": _plain(values) for at, (_, values) in enumerate(rows.items())}
    columns["one"] = pa.array(np.ones(len(rows), np.int8))  # so that a row of gaps is no blank line
    with tempfile.TemporaryDirectory(prefix="pdpreport-") as folder:
        path, name = Path(folder, "rows.csv"), f"pdpreport_{uuid.uuid4().hex}"
        pyarrow.csv.write_csv(pa.table(columns), path, pyarrow.csv.WriteOptions(include_header=False))
        kinds = ["enum" if column.type == pa.string() else "numeric" for column in columns.values()]
        return h2o.upload_file(str(path), name, -1, ",", [*rows.columns, name], kinds)


def _plain(values: pd.Series) -> pa.Array:
    if values.dtype.kind == "M":
        values = (values - pd.Timestamp(0, tz=values.dt.tz)) / pd.Timedelta(1, "ms")
    if values.dtype.kind == "O":
        return pa.array(values.astype(object).map(str, na_action="ignore"), pa.string(), from_pandas=True)
    return pa.array(values.astype(float), from_pandas=True)


def _check_levels(frame: Any, rows: pd.DataFrame) -> None:
    """H2O would take a level that its parser has changed for an unknown one."""
    names = [name for name in rows if rows[name].dtype.kind == "O"]
    for name, arrived in zip(names, frame[names].levels() if names else (), strict=True):
        if lost := set(map(str, rows[name].dropna().unique())) - {*arrived, ""}:
            raise PdpReportError(f"H2O's parser changes the levels {quoted(lost, most=3)} of {name!r}.")

"""The `explain` command: every row's contributions and reasons, streamed to one file."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pyarrow as pa

from audit import progress
from audit.config.reader import ConfigFile
from audit.data.ids import find_in_batches, typed_ids
from audit.data.inputs import StreamedInputs, stream_inputs
from audit.data.scores_alone import has_scores_alone
from audit.errors import InputError
from audit.explainers.attribution import why_no_lorax
from audit.explainers.fidelity import NO_STRUCTURE, made_opaque, merge
from audit.record.folders import replacing
from audit.report.tables import spreadsheet_text
from audit.results.absence import Absence
from audit.results.checks import Check
from audit.results.integrity import Agreement, Reconciliation
from audit.runs.cluster import ordered_map
from audit.runs.every_row import Job, Partition, explain_partition, job_for, learned_from_all, partitions
from audit.runs.running import run_time
from audit.sections.reconciliation.checks import judge_integrity
from audit.sections.reconciliation.result import Integrity
from audit.threads import done_behind
from audit.verdict.findings import levels_failure


class _Unfaithful(Exception):
    """The model's trees or terms failed on some rows, so what is written so far is in the wrong units."""

    def __init__(self, fidelity: Agreement) -> None:
        self.fidelity = fidelity


def write_explanations(
    config_file: ConfigFile, out: Path, scheduler: str | None = None, ids: Sequence[str] = ()
) -> list[Check]:
    """The file appears whole or not at all. With `ids`, it holds only those rows, in the data's order."""
    if out.suffix.lower() not in (".csv", ".parquet"):
        raise InputError(
            f"--out {out}: the name must end in .parquet or .csv. With --id, it may also end in .html or .pdf."
        )
    require_new(out)
    with progress.stage("Reading the inputs"):
        inputs, only = inputs_to_explain(config_file), None
        if ids:
            keys = typed_ids(ids, inputs.config.data.id)
            only = find_in_batches(inputs.test, inputs.test_source.rows_used, keys)
        job = job_for(inputs, learned_from_all(inputs), only)
    with progress.stage("Explaining the rows" if ids else "Explaining every row"):
        try:
            integrity = _write(job, inputs, out, scheduler)
        except _Unfaithful as error:
            job = job_for(inputs, made_opaque(inputs.model), only)
            integrity = _write(job, inputs, out, scheduler).model_copy(update={"fidelity": error.fidelity})
    reasons = {"additivity.lorax": why_no_lorax(job.model), "model.fidelity": NO_STRUCTURE}
    absences = [Absence(part=part, cause="not_applicable", reason=why) for part, why in reasons.items()]
    of_prediction = job.methods["shap"].model is not job.model
    return [
        *judge_integrity(integrity, absences, job.model.unsteady, of_prediction),
        *levels_failure(inputs.unseen_levels, inputs.config, run_time().date()),
    ]


def inputs_to_explain(config_file: ConfigFile) -> StreamedInputs:
    require_model(config_file)
    return stream_inputs(config_file)


def require_model(config_file: ConfigFile) -> None:
    if has_scores_alone(config_file):
        raise InputError("Scores alone can't be explained. Set model.path to the model that made them.")


def require_new(out: Path) -> None:
    if out.exists():
        raise InputError(f"--out {out} exists, and nothing is overwritten. Give a new name.")


@contextmanager
def new_file(out: Path) -> Iterator[BinaryIO]:
    """The file appears only if the block ends well."""
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        with replacing(out) as partial, partial.open("wb") as file:
            yield file
    except (PermissionError, NotADirectoryError, FileExistsError) as error:
        raise InputError(f"Can't write to {out}: {error.strerror}. Give another place with --out.") from None


def _write(job: Job, inputs: StreamedInputs, out: Path, scheduler: str | None) -> Integrity:
    total, found = len(set(job.only or ())) or inputs.test_source.rows_used, Integrity()

    def tables(explained: Iterable[Partition]) -> Iterator[pa.Table]:
        nonlocal found
        done = 0
        for table, integrity in explained:
            if integrity.fidelity and integrity.fidelity.disagreeing_rows:
                raise _Unfaithful(integrity.fidelity)
            found = _combined(found, integrity)
            if table is not None:
                done += len(table)
                progress.advance(done, total)
                yield table

    with new_file(out) as file:
        save = _save_csv if out.suffix.lower() == ".csv" else _save_parquet
        save(tables(ordered_map(explain_partition, job, partitions(inputs.test, job), scheduler)), file)
    return found


def _save_parquet(tables: Iterator[pa.Table], file: object) -> None:
    from pyarrow.parquet import ParquetWriter

    first = next(tables)
    with ParquetWriter(file, first.schema, use_dictionary=False) as writer:
        writer.write_table(first)
        done_behind(writer.write_table, tables)


def _save_csv(tables: Iterator[pa.Table], file: object) -> None:
    from pyarrow.csv import CSVWriter

    first = _for_spreadsheets(next(tables))
    with CSVWriter(file, first.schema) as writer:
        writer.write_table(first)
        done_behind(writer.write_table, map(_for_spreadsheets, tables))


def _for_spreadsheets(table: pa.Table) -> pa.Table:
    def safe(column: pa.ChunkedArray) -> pa.Array:
        coded = column.combine_chunks().dictionary_encode()
        return pa.array(map(spreadsheet_text, coded.dictionary.to_pylist()), pa.string()).take(coded.indices)

    columns = [safe(column) if column.type == pa.string() else column for column in table.columns]
    return pa.table(columns, names=list(map(spreadsheet_text, table.column_names)))


def _combined(a: Integrity, b: Integrity) -> Integrity:
    methods = {name: _worst(getattr(a, name), getattr(b, name)) for name in ("lorax", "shap", "reasons")}
    return Integrity(**methods, fidelity=merge([each for each in (a.fidelity, b.fidelity) if each]))


def _worst(a: Reconciliation | None, b: Reconciliation | None) -> Reconciliation | None:
    if a is None or b is None:
        return a or b
    worst = max(a, b, key=lambda found: (not found.holds, abs(found.residual or 0)))
    return worst.model_copy(update={"rows": a.rows + b.rows})

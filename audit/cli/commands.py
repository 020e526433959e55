"""The commands. Each imports what it needs when it runs, so that help and config errors come at once."""

import functools
import json
import os
import shlex
import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from audit.cli import endings
from audit.cli.console import lost_output, say, say_exactly, tell, watching
from audit.cli.endings import DONE
from audit.errors import InputError
from audit.version import __version__

if TYPE_CHECKING:
    from audit.results.checks import Check

app = typer.Typer(
    help="Turns a trained tabular model into an audit report. Start with `model-audit demo`.",
    epilog="Exit status: 0 done; 1 done, and a check failed; 2 bad config or input; 3 anything else.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class DemoName(StrEnum):
    cancer = "cancer"
    housing = "housing"
    credit = "credit"


def _limit_threads(jobs: int | None) -> int | None:
    if jobs:  # read by libraries as they load, and by a model's own n_jobs=-1
        os.environ.update(OMP_NUM_THREADS=str(jobs), LOKY_MAX_CPU_COUNT=str(jobs))
    return jobs


Config = Annotated[Path, Argument(metavar="CONFIG", help="A YAML config.")]
RUN_HELP = "A run's folder, its results.json or its PDF."
Jobs = Annotated[
    int | None,
    Option(min=1, metavar="N", callback=_limit_threads, help="Use at most N threads. Default: every core."),
]
Overrides = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Change a key of the config, such as data.path. The value null unsets it. Repeat for several.",
    ),
]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Spread the work over this Dask cluster.")]


def command(function: Callable[..., int]) -> Callable[..., int]:
    """Registers a command that returns its exit status. Any exception, even SystemExit, gives status 2 or 3."""

    @functools.wraps(function)
    def guarded(**arguments: Any) -> None:
        try:
            with watching():
                status = function(**arguments)
            if lost_output:
                raise OSError(f"standard output couldn't be written: {lost_output.pop().strerror}")
        except BaseException as error:
            status = endings.announce_error(error)
        raise typer.Exit(status)

    app.command()(guarded)
    return function


def _show_version(asked: bool) -> None:
    if asked:
        say(f"model-audit {__version__}")
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


@command
def demo(
    name: Annotated[
        DemoName, Argument(help="cancer needs no network; the others download.")
    ] = DemoName.cancer,
    data: Annotated[Path | None, Option(metavar="FILE", help="Read the data set from this file.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="A new or empty folder for it all.")] = None,
    jobs: Jobs = None,
) -> int:
    """Train an example model and audit it, leaving its model, data and config to copy from."""
    from audit.runs.demos import run_demo

    results, config, folder = run_demo(name.value, data, out, jobs)
    tell(f"The config, with the model and data beside it, is {config}")
    return endings.announce_checks(results.checks, folder)


@command
def init(
    model: Annotated[Path, Argument(metavar="MODEL", help="The model's file, folder or models:/ URI.")],
    data: Annotated[
        Path | None, Argument(metavar="DATA", help="The rows to audit. With --score, they may come alone.")
    ] = None,
    target: Annotated[str | None, Option(metavar="COL", help="The column of true outcomes.")] = None,
    id_columns: Annotated[
        list[str] | None,
        Option("--id", metavar="COL", help="The column that names a row; repeat for several."),
    ] = None,
    exposure: Annotated[
        str | None, Option(metavar="COL", help="The column of exposures, for a model that predicts a rate.")
    ] = None,
    allow_pickle: Annotated[
        bool, Option("--allow-pickle", help="Load a model that runs code, as a pickle does.")
    ] = False,
    key: Annotated[
        str | None, Option(metavar="NAME", help="The model's entry in a saved dictionary.")
    ] = None,
    code: Annotated[
        Path | None, Option(metavar="DIR", help="A folder of modules that the model imports.")
    ] = None,
    output: Annotated[
        str | None, Option(metavar="NAME", help="Which of the model's outputs to audit.")
    ] = None,
    score: Annotated[
        str | None,
        Option(metavar="COL", help="A column of stored scores. Without MODEL, they are audited alone."),
    ] = None,
    out: Annotated[Path, Option(metavar="FILE", help="The config to write.")] = Path("audit.yaml"),
) -> int:
    """Write a commented config for your own model and data."""
    from audit.runs.starter import write_starter

    if data is None and not score:
        raise InputError("Give a model and its data, or else the data alone with --score.")
    for sentence in write_starter(
        model if data else None,
        data or model,
        target,
        id_columns,
        allow_pickle,
        out,
        key=key,
        code=code,
        output=output,
        score=score,
        exposure=exposure,
    ):
        say(sentence)
    say_exactly(f"Wrote {out}. Next: model-audit run {shlex.quote(str(out))}")
    return DONE


@command
def validate(config: Config, overrides: Overrides = None) -> int:
    """Load the inputs and list every problem at once, computing nothing."""
    from audit.config.reader import read_config

    config_file = read_config(config, overrides=overrides or (), keep_going=True)
    from audit.report.formats import require_support
    from audit.runs.child import within
    from audit.runs.running import check_inputs, default_baseline

    baseline = default_baseline(config, config_file)
    within(config_file.config.time_limit, functools.partial(check_inputs, config_file, **baseline))
    require_support(config_file.config.report.formats)
    say(f"{config} is valid: the model and data load, and fit the config and each other.")
    return DONE


@command
def run(
    configs: Annotated[list[Path], Argument(metavar="CONFIG", help="One YAML config, or several.")],
    out: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="The run's folder; with several configs, their parent. Default: under reports/.",
        ),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overrides: Overrides = None,
) -> int:
    """Audit a model and write the report."""
    if len(configs) == 1 and not scheduler:
        from audit.runs.running import run_audit

        results, folder = run_audit(configs[0], out, jobs=jobs, overrides=overrides or ())
        return endings.announce_checks(results.checks, folder)
    from audit.runs.portfolio import run_portfolio

    outcomes = run_portfolio(
        configs, out, jobs=jobs, scheduler=scheduler, watch=watching, overrides=overrides or ()
    )
    return endings.announce_portfolio(outcomes)


@command
def explain(
    config: Config,
    out: Annotated[
        Path, Option(metavar="FILE", help="A .parquet or .csv file. With --id, also .html or .pdf for pages.")
    ],
    ids: Annotated[
        list[str] | None,
        Option(
            "--id", metavar="ID", help="Only this row; repeat for several. A composite ID: 17,2017-08-21."
        ),
    ] = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    overrides: Overrides = None,
) -> int:
    """Write the contributions of every row, or of some, and their reasons if the config asks for them."""
    from audit.config.reader import read_config
    from audit.runs.child import within
    from audit.threads import bounded

    config_file = read_config(config, overrides=overrides or ())
    if scheduler and config_file.config.time_limit:
        raise InputError(
            f"{config_file.where('time_limit')}: explain runs the model in the Dask workers' own threads, which "
            "time_limit can't end. Leave out --scheduler, or add --set time_limit=null to go without a limit."
        )

    def write() -> list["Check"]:
        from audit.runs.explaining import write_explanations

        with bounded(jobs):
            return write_explanations(config_file, out, scheduler, ids or ())

    def write_pages() -> list["Check"]:
        if scheduler:
            raise InputError("Pages are made on this machine. Leave out --scheduler.")
        from audit.runs.row_pages import write_row_pages

        with bounded(jobs):
            return write_row_pages(config_file, config, ids or (), out)

    work = write_pages if ids and out.suffix.lower() in (".html", ".pdf") else write
    return endings.announce_checks(within(config_file.config.time_limit, work), out)


@command
def render(
    run: Annotated[Path, Argument(metavar="RUN", help=RUN_HELP)],
    out: Annotated[Path, Option(metavar="DIR", help="A new or empty folder.")],
    notes: Annotated[
        Path | None, Option(metavar="FILE", help="The reviewer's notes, in place of any that the run has.")
    ] = None,
    templates: Annotated[
        Path | None, Option(metavar="DIR", help="Your templates, in place of any that the run has.")
    ] = None,
    formats: Annotated[
        str | None,
        Option(
            metavar="LIST", help="Such as html,pdf,docx. Default: html, pdf and any other that the run has."
        ),
    ] = None,
) -> int:
    """Draw a stored run's report again, without the model or the data. No number changes."""
    from audit.runs.rendering import render_run

    say_exactly(str(render_run(run, out, notes, templates, formats)))
    return DONE


@command
def verify(
    run: Annotated[Path, Argument(metavar="RUN_OR_PDF", help="A run's folder, or its PDF alone.")],
    replay: Annotated[
        Path | None,
        Option(metavar="CONFIG", help="Also recompute from this config and compare every number."),
    ] = None,
    trust: Annotated[
        list[Path] | None,
        Option(metavar="CERT", help="Require a signature by this certificate, or by one that it issued."),
    ] = None,
    jobs: Jobs = None,
    overrides: Overrides = None,
) -> int:
    """Check a run's hashes and signatures."""
    from audit.record import verifying

    if overrides and not replay:
        raise InputError("--set changes the config of --replay. Give that too, or leave --set out.")
    found = verifying.verify(run, trust or [])
    if replay:
        from audit.runs.replaying import replay_run

        replay_run(run, replay, jobs, found, overrides or ())
    return endings.announce_verification(found)


@command
def diff(
    old: Annotated[Path, Argument(metavar="OLD", help=RUN_HELP)],
    new: Annotated[Path, Argument(metavar="NEW", help="The same, for the later run.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Also write it here as HTML, PDF and JSON.")
    ] = None,
) -> int:
    """Show what changed between two runs."""
    from audit.record.stored import read_results

    before, after = read_results(old), read_results(new)
    from audit.sections.comparison.compare import compare

    comparison = compare(before, after)
    if out:
        from audit.record.writing import write_diff

        write_diff(after, comparison, out)
    endings.announce_comparison(after, comparison)
    if out:
        say_exactly(str(out))
    return DONE


@command
def sign(
    run: Annotated[Path, Argument(metavar="RUN", help="A run's folder.")],
    key: Annotated[
        Path, Option(metavar="FILE", help="A PKCS#12 key. Passphrase: MODEL_AUDIT_PASSPHRASE, or a prompt.")
    ],
) -> int:
    """Add a signed copy of the PDF, or one more signature to it."""
    from audit.record.signed_copy import sign_run
    from audit.record.signing import load_signer

    passphrase = os.environ.get("MODEL_AUDIT_PASSPHRASE")
    if passphrase is None and sys.stdin.isatty():
        from getpass import getpass

        passphrase = getpass(f"Passphrase for {key}: ")
    say_exactly(str(sign_run(run, load_signer(key, passphrase or ""))))
    return DONE


@command
def schema() -> int:
    """Print the config's JSON Schema, for editors."""
    from audit.config.schema import json_schema

    for line in json.dumps(json_schema(), indent=2).splitlines():
        say_exactly(line)
    return DONE

"""Queries on SQLite, and on a real PostgreSQL through two drivers."""

import hashlib
import logging
import random
import shutil
import socket
import sqlite3
import traceback
from contextlib import closing
from datetime import UTC, date, datetime

import pandas as pd
import pytest
from command_line import HTML_ONLY, call, contents, make_project, stored
from postgres_server import DATABASE, PASSWORD, USER, initdb_name, running_postgres

from audit.config.reader import read_config
from audit.config.schema import SqlConfig
from audit.data.sources.sql import query as query_module
from audit.data.sources.sql.query import Query
from audit.data.sources.table import text_of
from audit.errors import InputError

sqlalchemy = pytest.importorskip("sqlalchemy")
from audit.data.sources.sql import fetching  # noqa: E402
from audit.data.sources.sql.statement import single_statement  # noqa: E402

DRIVERS = ["psycopg", "psycopg2"]
LOANS = "create table loans (id integer, note text); insert into loans values (1, '5% :off'), (2, 'a;b')"
QUICK = {"report": HTML_ONLY, "skip": ["dependence", "interactions", "weak_spots"]}


@pytest.fixture(scope="module")
def server(program):
    with running_postgres(program(initdb_name())) as port:
        url = sqlalchemy.URL.create("postgresql+psycopg2", USER, PASSWORD, "127.0.0.1", port, DATABASE)
        execute(url, LOANS)
        yield url


@pytest.fixture
def use(monkeypatch):
    def use(url):
        monkeypatch.setenv(
            "WAREHOUSE", url if isinstance(url, str) else url.render_as_string(hide_password=False)
        )
        return url

    return use


@pytest.fixture
def sqlite(use, tmp_path):
    file = tmp_path / "dunnart 50% #1" / "potoroo.db"
    file.parent.mkdir()
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(LOANS)
    return use(sqlalchemy.URL.create("sqlite", database=str(file)))


@pytest.fixture(params=DRIVERS)
def postgres(request, server, use):
    return use(server.set(drivername=f"postgresql+{request.param}"))


@pytest.fixture(params=["sqlite", *DRIVERS])
def database(request, use):
    if request.param == "sqlite":
        return request.getfixturevalue("sqlite")
    return use(request.getfixturevalue("server").set(drivername=f"postgresql+{request.param}"))


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(fetching, "CELLS_PER_FETCH", 1)
    monkeypatch.setattr(query_module, "BATCH_CELLS", 70)


def execute(url, statement):
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).begin() as connection:
        result = connection.exec_driver_sql(statement, execution_options={"no_parameters": True})
        return result.all() if result.returns_rows else None


def opened(query, ids=("id",)):
    return Query(SqlConfig(url_env="WAREHOUSE", query=query), "the query", ids)


def column(table, name, shown=lambda cells: cells):
    at = table.columns.index(name)
    return [cell for batch in table.batches([at]) for cell in shown(batch.cells[at]).to_pylist()]


def counting(rows, columns):
    numbers = f"select 1 union all select id + 1 from n where id < {rows}"
    return f"with recursive n(id) as ({numbers}) select {columns} from n"


def secrets_of(url):
    return [str(part) for part in (url.username, url.host, url.port) if part] + [
        *("wombat", "numbat", DATABASE, "dunnart", "potoroo")
    ]


def refusal(query, url, caplog, kind=InputError):
    """The message, once nothing that a user or an error tracker could see is found to hold a part of the URL."""
    with caplog.at_level(logging.DEBUG), pytest.raises(kind) as raised:
        opened(query)
    error = raised.value
    assert error.__context__ is None and error.__cause__ is None
    inner = error.__traceback__.tb_next
    shown = traceback.TracebackException(type(error), error, inner, capture_locals=True)
    seen = "".join(shown.format()) + caplog.text
    assert [secret for secret in secrets_of(url) if secret in seen] == []
    return str(error)


@pytest.mark.parametrize(
    ("query", "ids"),
    [
        ("select id from loans where note like '5%' and id % 2 = 1", [1]),
        ("select id from loans where note = '5% :off';", [1]),
        ("-- it's; first\nSELECT id /* :x; %s */ FROM loans WHERE note = 'a;b' ; -- done;\n", [2]),
        ('with kept as (select id, note as "a;b" from loans) select id from kept -- all', [1, 2]),
    ],
)
def test_a_query_works_as_typed(database, query, ids):
    assert column(opened(query), "id") == ids


@pytest.mark.parametrize(
    "query",
    [
        "delete from loans returning id",
        "select 1; delete from loans",
        "select 1; commit; begin read write; delete from loans; commit",
        r"select '\'; commit; delete from loans; commit; --'",
        "with gone as (delete from loans returning id) select id from gone",
        "with one as (select 1) delete from loans returning id",
        "select * into copied from loans",
        "pragma query_only = off",
    ],
)
def test_a_query_cannot_write(database, query):
    with pytest.raises(InputError):
        opened(query)
    assert len(execute(database, "select * from loans")) == 2
    assert sqlalchemy.inspect(
        sqlalchemy.create_engine(database, poolclass=sqlalchemy.NullPool)
    ).get_table_names() == ["loans"]


@pytest.mark.parametrize(
    ("dialect", "one", "two"),
    [
        (
            "postgresql",
            r"select E'\';', $a$ ' $$; $a$, a$b$ /* /* */ ; */",
            "select 1 /* /* */ ' */; commit; --'",
        ),
        ("mysql", r"select 'a\';', `b;` # it's;", "select 1--1; commit"),
        ("mssql", "select [a;b]", "select [it's]; commit; --'"),
    ],
)
def test_statements_are_counted_by_each_dialects_quotes(dialect, one, two):
    assert single_statement(one, dialect) == one
    with pytest.raises(InputError, match="several statements"):
        single_statement(two, dialect)


def test_postgres_reads_through_a_cursor_in_a_read_only_transaction(postgres):
    table = opened(
        "select current_setting('transaction_read_only') as mode, "
        "(select count(*) from pg_cursors where name <> '')::int as cursors"
    )
    assert (column(table, "mode"), column(table, "cursors")) == (["on"], [1])


def test_postgres_types(postgres, use):
    use(postgres.update_query_dict({"options": "-c timezone=Asia/Tokyo"}))
    cases = {
        "0.10::numeric(5, 2)": 0.1,
        "0.1::real": 0.1,
        "'infinity'::numeric": float("inf"),
        "true": True,
        "date '2026-02-01'": date(2026, 2, 1),
        "timestamp '2026-02-01 23:30'": datetime(2026, 2, 1, 23, 30),
        "timestamptz '2026-02-01 23:30-05'": datetime(2026, 2, 2, 4, 30, tzinfo=UTC),
        "'A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11'::uuid": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
        "9007199254740993::bigint": 2**53 + 1,
        "9007199254740993::numeric(20)": 2**53 + 1,
        r"'\x00ff'::bytea": "00ff",
        """'{"b": 1, "a": [2]}'::json""": '{"a": [2], "b": 1}',
    }
    cells = ", ".join(f"case when id = 2 then {sql} end as c{at}" for at, sql in enumerate(cases))
    table = opened(f"select id, id * 1e24 + 1 as long, {cells} from loans")
    assert [column(table, f"c{at}") for at in range(len(cases))] == [
        [None, value] for value in cases.values()
    ]
    assert "Times with a zone were read in UTC." in table.notes
    assert column(table, "long", text_of) == [str(10**24 + 1), str(2 * 10**24 + 1)]


@pytest.mark.parametrize(
    ("values", "text"),
    [
        (["null", "9007199254740993", "7"], [None, "9007199254740993", "7"]),
        (["null", "1", "2.5"], [None, "1", "2.5"]),
        (["9007199254740993", "2.5", "null"], ["9007199254740993", "2.5", None]),
        (["1", "'n/a'", "2.5"], ["1", "n/a", "2.5"]),
        (["null", "null", "null"], [None, None, None]),
    ],
)
def test_a_columns_cells_do_not_depend_on_the_batches(sqlite, request, values, text):
    cells = f"case when id <= 100 then {values[0]} when id <= 200 then {values[1]} else {values[2]} end as x"
    whole = opened(counting(300, f"id, {cells}"))
    request.getfixturevalue("small_batches")
    split = opened(counting(300, f"id, {cells}") + " order by id desc")
    assert column(split, "x", text_of) == [cell for cell in text for _ in range(100)]
    assert (column(split, "x"), split.sha256) == (column(whole, "x"), whole.sha256)


def test_the_hash_is_as_documented_on_every_driver(database, small_batches):
    def digest(*cells):
        return hashlib.sha256(
            b"\xff".join(b"\xfe" if cell is None else cell.encode() for cell in cells)
        ).digest()

    query = counting(250, "id % 100 as a, nullif(id % 3, 0) * 0.5 as b, id > 9 as c, 'é' as d")
    rows = [(str(id % 100), [None, "0.5", "1"][id % 3], str(int(id > 9)), "é") for id in range(1, 251)]
    expected = hashlib.sha256(digest(*"abcd") + b"".join(sorted(digest(*row) for row in rows))).hexdigest()
    one, other = opened(query), opened(f"{query} order by random()")
    assert one.sha256 == other.sha256 == expected
    assert column(one, "a") == column(other, "a")


def test_repeats_blanks_and_the_pairing_of_cells_change_the_hash(sqlite):
    tables = [
        "(1, 'a')",
        "(1, 'a'), (1, 'a')",
        "(1, 'a'), (1, 'a'), (1, 'a')",
        "(1, '')",
        "(1, null)",
        "('1a', '')",
    ]
    tables += ["(1, 'a'), (2, 'b')", "(1, 'b'), (2, 'a')"]
    assert len({opened(f"values {rows}").sha256 for rows in tables}) == len(tables)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"password": "wombat-8"}, "refused the user or the password"),
        ({"username": "quokka2"}, "refused the user or the password"),
        ({"database": f"{DATABASE}2"}, "no such database"),
        ({"query": {"sslmode": "require"}}, "TLS"),
        ({"query": {"wombat": "1"}}, "doesn't know one of its options"),
    ],
)
def test_a_refused_connection_names_its_cause_and_no_part_of_the_url(postgres, use, caplog, change, cause):
    assert cause in refusal("select 1", use(postgres.set(**change)), caplog)


def test_a_server_that_is_down(postgres, use, caplog):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "no server answers" in refusal(
            "select 1", use(postgres.set(port=deaf.getsockname()[1])), caplog
        )


def test_a_failed_query_keeps_the_servers_words_but_not_the_urls(postgres, caplog):
    assert 'column "idd" does not exist' in refusal("select idd from loans", postgres, caplog)
    telling = "concat_ws(' ', current_user, current_database(), inet_server_port(), host(inet_server_addr()))"
    assert '"*** *** *** ***"' in refusal(f"select {telling}::int", postgres, caplog)


def test_a_missing_sqlite_file_is_neither_made_nor_named(sqlite, use, caplog, tmp_path):
    assert "no such table: lons" in refusal("select * from lons", sqlite, caplog)
    missing = tmp_path / "potoroo.db"
    for url in (f"sqlite:///{missing}", f"sqlite:///file:{missing}?mode=rwc&uri=true"):
        use(url)
        assert "the file doesn't exist" in refusal("select 1", sqlite, caplog)
    assert not missing.exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "WAREHOUSE isn't set"),
        ("password=wombat dbname=bilby", "doesn't hold a SQLAlchemy URL"),
        ("postgresql://me:wombat/bilby", "doesn't hold a SQLAlchemy URL"),
        ("wombat://me:numbat@/bilby", "doesn't know the kind of database"),
        ("sqlite+pysqlcipher://:wombat@/potoroo.db", "can't be imported"),
    ],
)
def test_a_url_that_cannot_be_used(sqlite, use, caplog, text, cause):
    use(text)
    assert cause in refusal("select 1", sqlite, caplog)


@pytest.mark.parametrize(
    "typed",
    [
        "{url_env: 'URL', query: select 1}",
        "'URL'",
        "{url: 'URL', query: select 1}",
        "{'URL', query: select 1}",
    ],
)
def test_a_url_typed_into_the_config_is_not_repeated(tmp_path, typed):
    typed = typed.replace("URL", "sqlite://me:wombat@/bilby")
    (tmp_path / "typed.yaml").write_text(f"data:\n  sql: {typed}")
    (tmp_path / "plain.yaml").write_text("seed: 1")
    for arguments in (["typed.yaml"], ["plain.yaml", "--set", f"data.sql={typed}"]):
        ended = call("validate", *arguments, cwd=tmp_path)
        assert ended.status == 2 and "environment variable" in ended.err and "wombat" not in ended.err


def test_a_url_given_as_a_path_is_not_repeated():
    with pytest.raises(InputError, match="use sql") as refused:
        read_config({"data": {"train": "sqlite://me:wombat@/bilby"}})
    assert "wombat" not in str(refused.value)


def test_a_comment_cannot_swallow_the_lines_that_yaml_joins(tmp_path):
    config = (
        "data:\n  sql:\n    url_env: W\n    query: %s\n      select * from loans -- all\n      where id > 1\n"
    )
    (tmp_path / "audit.yaml").write_text(config % ">")
    with pytest.raises(InputError, match=r"line 4: .*'query: \|'"):
        read_config(tmp_path / "audit.yaml")
    (tmp_path / "audit.yaml").write_text(config % "|")
    assert read_config(tmp_path / "audit.yaml").config.data.sql.query.count("\n") == 2
    (tmp_path / "audit.yaml").write_text(config.replace("all\n", "all\n\n") % ">")
    assert "all\nwhere" in read_config(tmp_path / "audit.yaml").config.data.sql.query


@pytest.mark.parametrize(
    "query",
    ["select 1 -- one\nfrom t\n", "select 1 --" + " long" * 40, "select 1 --" + " long" * 40 + " \n\tfrom t"],
)
def test_the_stored_config_gives_the_same_query(tmp_path, query):
    given = read_config({"data": {"sql": {"url_env": "W", "query": query}}})
    (tmp_path / "config.yaml").write_text(given.public_yaml())
    assert read_config(tmp_path / "config.yaml").config.data.sql.query == query


@pytest.mark.parametrize(
    ("query", "masked"),
    [
        ("select sex from t where age > 30", False),
        ("select id, t.sex, [Sex] from t order by sex", False),
        ("select * from t WHERE t.Sex = 1", True),
        ("select id, case when sex = 2 then 1 end as woman from t", True),
        ("select id, decode(sex, 2, 1) as woman from t", True),
        ("select id, sex as s from t where s = 2", True),
    ],
)
def test_a_query_that_picks_rows_by_a_redacted_column_is_not_stored(query, masked):
    source = {"sql": {"url_env": "W", "query": query}}
    config = read_config({"data": source | {"train": source}, "report": {"redact": "sex"}})
    assert (
        config.public_yaml().count(query)
        == str(config.public_settings()).count(query)
        == (0 if masked else 2)
    )


def test_a_connection_lost_midway_leaves_no_run(postgres, small_batches, monkeypatch, tmp_path, caplog):
    def end_its_backend(values, convert=query_module.as_arrow):
        others = "datname = current_database() and pid <> pg_backend_pid()"
        execute(postgres, f"select pg_terminate_backend(pid, 5000) from pg_stat_activity where {others}")
        return convert(values)

    monkeypatch.setattr(query_module, "as_arrow", end_its_backend)
    query = "select generate_series(1, 100000) as id"
    assert "was lost after 100 rows" in refusal(query, postgres, caplog, ConnectionError)
    config = make_project(tmp_path, data={"sql": {"url_env": "WAREHOUSE", "query": query}}, **QUICK)
    ended = call("run", config, "--out", tmp_path / "run")
    assert ended.status == 3 and not (tmp_path / "run").exists()
    assert ended.err.endswith("the database in WAREHOUSE was lost after 100 rows. Run again.\n")


@pytest.fixture
def project(sqlite, tmp_path):
    """The same rows in a file, and in a table in another order. Also a function that fills the table anew."""
    config = make_project(tmp_path, challengers={"bureau": {"score": "bureau"}}, **QUICK)
    parts = [pd.read_csv(tmp_path / f"{split}.csv").assign(split=split) for split in ("train", "test")]
    rows = pd.concat(parts).sort_values("account").assign(bureau=lambda rows: rows.income.rank(pct=True))
    rows.to_parquet(tmp_path / "rows.parquet", index=False)
    shuffles = random.Random(0)

    def fill(rows=rows):
        with closing(sqlite3.connect(sqlite.database)) as connection:
            shuffled = rows.sample(frac=1, random_state=shuffles.randrange(99))
            shuffled.to_sql("book", connection, index=False, if_exists="replace")

    fill()
    return config, rows, fill


def reading(source):
    return [
        *(
            "--set=data.path=null",
            f"--set=data.{source.replace(': ', '=', 1)}",
            "--set=data.where.split=test",
        ),
        f"--set=data.train={{{source}, where: {{split: train}}}}",
    ]


FROM_TABLE = reading(r'sql: {url_env: WAREHOUSE, query: "select * -- all\nfrom book"}')


def test_an_audit_equals_that_of_a_file_queries_once_and_replays(project, sqlite, tmp_path, monkeypatch):
    config, rows, fill = project
    queries, fetch = [], fetching.fetch
    monkeypatch.setattr(fetching, "fetch", lambda sql, take: queries.append(sql) or fetch(sql, take))
    ended = call("run", config, *FROM_TABLE, "--out", "table", cwd=tmp_path)
    assert ended.status == 0 and len(queries) == 1, ended
    call("run", config, *reading("path: rows.parquet"), "--out", "file", cwd=tmp_path)
    table, file = (stored(tmp_path / name) for name in ("table", "file"))
    assert {part for part in file if table[part] != file[part]} == {"data", "provenance"}
    assert (table["data"]["test"]["rows_read"], table["data"]["test"]["rows_used"]) == (150, 150)
    written = b"".join(contents(tmp_path / "table").values()).decode() + ended.out + ended.err
    assert "select * -- all ¶ from book" in written
    assert "potoroo" not in written and "dunnart" not in written

    replay = ["verify", "table", "--replay", shutil.copy(tmp_path / "table" / "config.yaml", tmp_path)]
    fill(pd.concat([rows, rows[:5].assign(split="later")]))
    assert call(*replay, cwd=tmp_path).status == 0
    fill(rows.assign(split=rows.split.mask(rows.account == "A399", "spare")))
    changed = call(*replay, cwd=tmp_path)
    assert changed.status == 1 and "the query for the audited data now gives other rows" in changed.out


def test_explain_equals_that_of_a_file(project, tmp_path, small_batches):
    for name, source in {"table": FROM_TABLE, "file": reading("path: rows.parquet")}.items():
        assert call("explain", project[0], *source, "--out", f"{name}.csv", cwd=tmp_path).status == 0
    assert (tmp_path / "table.csv").read_text() == (tmp_path / "file.csv").read_text()


@pytest.mark.parametrize(
    ("query", "problem"),
    [
        ("select * from book where 1 = 0", "has no rows"),
        ("select *, debt as income from book", "'income' is repeated"),
        (
            "select account, income, debt, late, bureau, iif(account = ''A7'', ''old'', age) as age from book",
            "ID 'A7'",
        ),
        ("select *, 1 as spare, 2 as spare from book", None),
    ],
)
def test_no_rows_repeated_names_and_a_bad_cell(project, query, problem):
    ended = call(
        "validate",
        project[0],
        "--set=data.path=null",
        f"--set=data.sql={{url_env: WAREHOUSE, query: '{query}'}}",
    )
    assert ended.status == (2 if problem else 0) and (problem or "") in ended.err, ended


@pytest.mark.parametrize("url", ["postgresql+psycopg://quokka:wombat@127.0.0.1/bilby", "sqlite:///bilby.db"])
def test_init_given_a_url_shows_how_to_query_and_repeats_none_of_it(url, tmp_path):
    ended = call("init", url, "--score", "score", cwd=tmp_path)
    assert ended.status == 2 and "sql: {url_env:" in ended.err
    assert "wombat" not in ended.err and "bilby" not in ended.err

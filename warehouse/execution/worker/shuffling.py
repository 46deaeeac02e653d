"""A worker's part in a shuffle: write runs, merge them, and build buckets from them."""

import contextlib
import re
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

from glothouse.core import sqltext, tasks
from glothouse.core.errors import explained
from glothouse.core.model import SHARD, SLOTS, WHOLE, Model
from glothouse.core.sqltext import identifier, literal
from glothouse.execution.worker import dealing
from glothouse.execution.worker.session import Session
from glothouse.storage import parquet, runs

if TYPE_CHECKING:
    from duckdb import DuckDBPyRelation

_OWN_COLUMNS = "* exclude (_slot, _lot)"
_INTEGER = re.compile("U?(TINYINT|SMALLINT|INTEGER|BIGINT)")
_WORTH_SIFTING = 1 << 20  # bytes in a bucket
_UPDATE_COST, _FEW_ROWS = 30, 10_000  # a row takes up to so many times as long in an update as in a whole build


def run(task: tasks.Shuffle | tasks.Merge | tasks.BuildBucket | tasks.Gather, session: Session) -> None:
    session.claim(session.context.jobs_on_a_node if isinstance(task, tasks.Gather) else 1)
    match task:
        case tasks.Shuffle():
            _shuffle(task, session)
        case tasks.Merge():
            _merge(task, session)
        case tasks.BuildBucket():
            _build_bucket(task, session)
        case tasks.Gather():
            _gather(task, session)
    session.emit(tasks.Progress(task.weight))


def _shuffle(task: tasks.Shuffle, session: Session) -> None:
    models = session.context.models
    model = models[task.model]
    session.views.bound_ids(models, task.shards if models[task.table].scope == SHARD else [])
    session.views.show_all(models, [task.table], task.shards)
    slot = runs.SLOT.format(identifier(model.key))
    rows = f"select *, {slot} as _slot, {task.lot}::integer as _lot from {identifier(task.table)}"
    with explained(model.origin):
        # Only the slot's high byte is sorted on, which is quicker, and enough to pass over most row groups.
        _write(rows, range(SLOTS), "(_slot >> 8)::utinyint", task, session)


def _merge(task: tasks.Merge, session: Session) -> None:
    with explained(f"Cannot merge the runs in {session.store.files.address(task.folder)}"):
        _write(_as_stored(task.rows, session), task.rows.slots, "_slot", task, session)


def _write(query: str, slots: range, order: str, task: tasks.Shuffle | tasks.Merge, session: Session) -> None:
    started, draft, result = time.perf_counter(), session.draft(), session.connection.sql(query)
    if _is_of_integers(result):
        with result.to_arrow_reader(dealing.LUMP_ROWS) as lumps:
            dealing.write_run(lumps, slots, session.context.room, draft)
    else:
        if parquet.WIDE.search(str(result.types)):
            query = parquet.exact(session.connection, query)
        options = "format parquet, parquet_version v2, compression lz4, dictionary_size_limit 0"
        session.connection.execute(f"copy ({query} order by {order}) to {literal(str(draft))} ({options})")
    session.outbox.place(draft, task.folder, task.partition, round(time.perf_counter() - started, 4))


def _read(rows: tasks.Rows, session: Session) -> str:
    return f"from ({parquet.restored(session.connection, _as_stored(rows, session))})"


def _as_stored(rows: tasks.Rows, session: Session) -> str:
    files = sqltext.read_parquet(literal(list(map(session.store.files.sql_path, rows.keys))))
    of_lots = "" if rows.lots is None else f" and _lot in (select unnest({literal(rows.lots)}))"
    return f"{files} where _slot between {rows.slots[0]} and {rows.slots[-1]}{of_lots}"


def _build_bucket(task: tasks.BuildBucket, session: Session) -> None:
    model = session.context.models[task.model]
    session.views.bound_ids(session.context.models, [])
    session.views.show_all(session.context.models, set(model.refs) - set(task.rows), [])
    with explained(model.origin):
        if task.update and _is_updated(task, task.update, model, session):
            return
        queries = {name: _read(rows, session) for name, rows in task.rows.items()}
        with contextlib.ExitStack() as stack:
            if model.needs_only_repeats and len(queries) == 1 and task.weight >= _WORTH_SIFTING:
                queries = {name: _repeats(query, model.key, session, stack) for name, query in queries.items()}
            _show(queries, session)
            session.build(model, task.partition)


def _repeats(query: str, key: str, session: Session, stack: contextlib.ExitStack) -> str:
    """The same query, or one without most of the rows whose key occurs once."""
    from glothouse.udfs import repeats

    hashed = session.connection.sql(f"select {_OWN_COLUMNS}, hash({identifier(key)}) as _hash {query}")
    if not _is_of_integers(hashed):
        return query
    most = session.context.memory // 5 // (8 * len(hashed.types))
    if len(rows := hashed.limit(most).to_arrow_table(dealing.LUMP_ROWS)) == most:
        return query
    may_repeat = repeats.may_repeat(rows["_hash"].to_numpy())
    session.connection.register("_repeats", rows.drop_columns("_hash").filter(may_repeat))
    stack.callback(session.connection.unregister, "_repeats")
    return "select *, null as _slot, null as _lot from _repeats"


def _is_of_integers(result: "DuckDBPyRelation") -> bool:
    """Other types would not all come back from Arrow as they were."""
    return all(_INTEGER.fullmatch(str(kind)) for kind in result.types)


def _show(queries: Mapping[str, str], session: Session) -> None:
    for name, query in queries.items():
        session.views.define(name, f"select {_OWN_COLUMNS} from ({query})")


def _is_updated(task: tasks.BuildBucket, update: tasks.Update, model: Model, session: Session) -> bool:
    """Take out of the earlier rows what the changed keys gave then, and put in what they give now.

    Stores nothing if those keys have many of the rows, or if the query does not give again what it gave, as with
    `any_value` or a sum of floats.
    """
    connection, started = session.connection, time.perf_counter()
    earlier = sqltext.read_parquet(literal(session.store.files.sql_path(update.earlier)))
    with contextlib.ExitStack() as stack:

        def table(name: str, query: str) -> int:
            [(count,)] = connection.execute(f'create or replace temp table "{name}" as {query}').fetchall()
            stack.callback(connection.execute, f'drop table "{name}"')
            return int(count)

        key = runs.KEY_HASH.format(identifier(model.key))
        removed = {name: one for name, one in update.removed.items() if one.keys}
        changed = [_read(rows, session) for rows in (*update.added.values(), *removed.values()) if rows.keys]
        table("changed_keys", " union ".join(f"select {key} {rows}" for rows in changed) or "select null::ubigint")
        now, before = {}, {}
        for name, rows in task.rows.items():
            most = max(len(connection.sql(_read(rows, session))) // _UPDATE_COST, _FEW_ROWS)
            if table(f"now {name}", f"{_read(rows, session)} where {key} in (from changed_keys) limit {most}") == most:
                return False
            now[name] = f'from "now {name}"'
            before[name] = f"{now[name]} where _lot not in (select unnest({literal(update.added[name].lots)}::int[]))"
            before[name] += f" union all {_read(removed[name], session)}" if name in removed else ""
        for result, tables in ("_before", before), ("_now", now):
            _show(tables, session)
            table(result, f"{earlier} limit 0")
            connection.execute(f"insert into {result} from ({session.query(model)})")
        # Only rows that may be among those are compared, as `except all` numbers all that it reads.
        is_suspect = "hash(_stored) in (select hash(_before) from _before)"
        suspects, others = (f"from ({earlier}) as _stored where {word} ({is_suspect})" for word in ("", "not"))
        if connection.sql(f"from _before except all {suspects} limit 1").fetchall():
            return False
        updated = f"{others} union all ({suspects} except all from _before) union all from _now"
        session.store_query(updated, model, task.partition, started)
    return True


def _gather(task: tasks.Gather, session: Session) -> None:
    model, started = session.context.models[task.table], time.perf_counter()
    session.views.show_all(session.context.models, [task.table], [])
    rows = f"from {identifier(task.table)}"
    order = " order by doc_id" * ("doc_id" in session.connection.sql(rows).columns)
    with explained(model.origin):
        session.store_query(rows + order, model, WHOLE, started)

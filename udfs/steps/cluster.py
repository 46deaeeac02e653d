"""Give each duplicate the document that it duplicates.

The query has a row (arrival, leader, band) for each member but the first, the leader, of a group of candidates. It
must give the same rows when it is run on one bucket of its tables after another.

If the rows do not fit one worker, the graph is contracted until they do. In a round, each node takes the name of its
neighbour of lowest rank, if that is below its own. Ranks are drawn anew each time, so any graph loses a good share of
its nodes. The components' names are handed back through the rounds, and each component then goes to one worker.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glothouse.udfs import minhash
from glothouse.udfs.buffers import Array
from glothouse.udfs.declare import step
from glothouse.udfs.steps import originals
from glothouse.udfs.steps.stages import BATCH, Item, Keep, Post, Stage, Work

_READING, _CONTRACTING, _EXPANDING, _FETCHING, _GATHERING, _SETTLING = range(6)
_EDGE_BYTES, _SHARD_BYTES = 24, 1 << 20  # of room
_FEW = BATCH // 8  # signatures
_GROUPS = "arrival, leader, band"


@step(originals.SCHEMA)
def cluster(*_: Any, **arguments: Any) -> Iterator[Item]:
    """With `signatures` (arrival, signature), an original is kept, and similar by `threshold` within some of `bands`.

    If `is_chained`, it is the first of all that similar pairs connect, and the similarity is to some earlier one, or 0.
    Without signatures, it is a component's first. `files` names raw.files, if arrivals go in the order of the files.
    """
    yield Stage(_begin, ())


def _begin(work: Work) -> Iterator[Item]:
    groups, signatures = f"({work.query})", work.arguments.get("signatures")
    if not (edges := len(work.connection.sql(work.query))):
        return
    fits = edges * _EDGE_BYTES <= work.room
    if fits and not signatures:
        nodes, firsts = originals.connected(work, f"select arrival, leader from {groups}")
        yield _unverified(nodes[nodes > firsts], firsts[nodes > firsts])
    elif fits and work.shards * _SHARD_BYTES <= work.room:
        # With `is true`, DuckDB cannot turn the join round, and hold all signatures.
        is_member = "(arrival in (from members)) is true"
        signed = work.rows(f"select arrival, signature from {signatures} where {is_member}", _FEW)
        yield from originals.verified(work, groups, ((rows["arrival"].to_numpy(), _halves(rows)) for rows in signed))
    else:
        yield Stage(_read_edges, (_READING,), "bucket")
        if signatures:
            yield Stage(_read_kept, (_FETCHING, 0), "corpus")


def _unverified(arrivals: Any, firsts: Any) -> pa.Table:
    return pa.table([arrivals, firsts, pa.nulls(len(arrivals), pa.float32())], schema=originals.SCHEMA)


def _halves(rows: pa.Table) -> Array:
    """A sketch has half of each value of a signature. Unequal ones then agree once in 65,536 times."""
    return minhash.values(rows["signature"].chunk(0)).astype(np.uint16)


def _read_edges(work: Work) -> Iterator[Item]:
    yield from _post_edges(work, f"select arrival as node, leader as other from ({work.query})", 0)
    if work.arguments.get("signatures"):
        yield from work.post(
            Stage(_gather, (_GATHERING,)), "groups", f"select {_GROUPS} from ({work.query})", "arrival"
        )


def _rank(column: str, round_no: int) -> str:
    """At first it is the arrival, which joins a group to its leader at once."""
    return f"hash(hash({column}, {round_no}))" if round_no else column


def _post_edges(work: Work, query: str, round_no: int) -> Iterator[Post]:
    """An edge goes to its end of higher rank."""
    edges = f"""select distinct if(is_higher, node, other) as node, if(is_higher, other, node) as other
        from (select *, {_rank("node", round_no)} > {_rank("other", round_no)} as is_higher from ({query}))
        where node != other"""
    return work.post(Stage(_choose, (_CONTRACTING, round_no, 0)), "edges", edges, "node")


def _choose(work: Work) -> Iterator[Item]:
    _, round_no, _ = work.order
    with work.tables(edges="node, other", roots="node, root"):
        if work.is_alone and work.fits:
            found = pa.table(list(originals.connected(work, "from edges")), ["node", "root"])
            work.connection.from_arrow(found).insert_into("roots")
            yield from _post_roots(work, "from roots", round_no)
            return
        names = f"select node, arg_min(other, {_rank('other', round_no)}) as name from edges group by node"
        halves = f"select distinct other as node, name as other from edges inner join ({names}) using (node)"
        renaming = Stage(_rename, (_CONTRACTING, round_no, 1))
        yield from work.post(renaming, "names", names, "node")
        yield from work.post(renaming, "edges", halves, "node")


def _rename(work: Work) -> Iterator[Item]:
    """Each edge comes with its other end renamed already."""
    _, round_no, _ = work.order
    with work.tables(edges="node, other", names="node, name"):
        work.connection.execute("insert into names select distinct node, node from edges anti join names using (node)")
        yield from work.post(Stage(_expand, (_EXPANDING, -round_no)), "names", "from names", "name")
        yield from _post_edges(work, "select name as node, other from edges join names using (node)", round_no + 1)


def _expand(work: Work) -> Iterator[Item]:
    """A name without an edge in the next round stands for a whole component."""
    with work.tables(names="node, name", roots="node, root"):
        roots = "select names.node, coalesce(root, name) as root from names left join roots on name = roots.node"
        yield from _post_roots(work, roots, -work.order[1])


def _post_roots(work: Work, query: str, round_no: int) -> Iterator[Post]:
    """A root is some node of the component, and not always its first."""
    if round_no:
        return work.post(Stage(_expand, (_EXPANDING, 1 - round_no)), "roots", query, "node")
    if work.arguments.get("signatures"):
        return work.post(Stage(_gather, (_GATHERING,)), "roots", query, "node")
    return work.post(Stage(_name_firsts, (_SETTLING,)), "roots", query, "root")


def _name_firsts(work: Work) -> Iterator[Item]:
    with work.tables(roots="node, root"):
        firsts = "select root, min(node) as first from roots group by root"
        for rows in work.rows(f"select node, first from roots join ({firsts}) using (root) where node > first"):
            yield _unverified(*rows.columns)


def _read_kept(work: Work) -> Iterator[Item]:
    """After an added file, only the files with a member that is new to all groups are read."""
    files = None
    for rows in work.read("kept"):
        files = work.arguments["files"]
        yield Post(Stage(_gather, (_GATHERING,)), "sketches", rows)
    if files:
        members = f"select arrival from ({work.query}) union all select leader from ({work.query})"
        with work.tables(kept="arrival"):
            lacking = work.connection.sql(f"""select distinct checksum
                from (from ({members}) anti join kept using (arrival)) as members
                asof join (from {files} where documents > 0) on members.arrival >= documents_before""").fetchall()
    yield Stage(_read_signatures, (_FETCHING, 1), "shard", tuple(one for (one,) in lacking) if files else None)


def _read_signatures(work: Work) -> Iterator[Item]:
    keyed = f"select hash(arrival::int64) as key, arrival, signature from {work.arguments['signatures']}"
    for rows in work.rows(keyed, _FEW):
        halves = _halves(rows)
        sketches = pa.Array.from_buffers(pa.binary(halves.strides[0]), len(rows), [None, pa.py_buffer(halves)])
        yield Post(Stage(_gather, (_GATHERING,)), "sketches", rows.set_column(2, "sketch", sketches))


def _gather(work: Work) -> Iterator[Item]:
    """Pass what there is about each member on to its component."""
    verifying = Stage(_verify, (_SETTLING,))
    with work.tables(roots="node, root", groups=_GROUPS):
        rooted = "select groups.*, root from groups inner join roots on arrival = node"
        yield from work.post(verifying, "groups", rooted, "root")
        members = work.connection.sql("select node, hash(root) as key from roots").to_arrow_table()
    for rows in work.read("sketches"):
        places = pc.index_in(members["node"], rows["arrival"])
        own = rows.take(places.drop_null())
        yield Post(verifying, "sketches", own.set_column(0, "key", members["key"].filter(places.is_valid())))
        if work.arguments.get("files"):
            yield Keep(own)


def _verify(work: Work) -> Iterator[Item]:
    def signed(batch: pa.RecordBatch) -> tuple[Array, Array]:
        column, width = batch["sketch"], batch["sketch"].type.byte_width // 2
        values = np.frombuffer(column.buffers()[1], np.uint16, len(batch) * width, 2 * width * column.offset)
        return batch["arrival"].to_numpy(), values.reshape(-1, width)

    batches = (batch for rows in work.read("sketches") for batch in rows.to_batches(_FEW) if len(batch))
    with work.tables(groups=_GROUPS):
        yield from originals.verified(work, "groups", map(signed, batches))

"""Gather what a receipt says."""

import bisect
import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from glothouse.core import sqltext
from glothouse.core.manifest import Input, Manifest
from glothouse.core.model import RECORDS
from glothouse.core.sqltext import literal
from glothouse.ingest import remote
from glothouse.planning.inputs import first_doc_id
from glothouse.storage.ledger import Request
from glothouse.takedowns import exports, hiding
from glothouse.takedowns.receipts import InExport, InVersion, Match, Receipt
from glothouse.takedowns.register import Register, record_files


def of_takedown(
    register: Register, manifests: Sequence[Manifest], named: Mapping[str, Request], blank: Receipt
) -> Receipt:
    """Call it after `Register.withhold`, which has the pages that it found in `matches`."""
    receipt = _of_pages(register, manifests, named, blank)
    [(joined, duplicates)] = register.rows("from relatives_of_chosen")
    [(stored,)] = register.rows("select count(distinct doc_id) from matches semi join chosen_pages using (doc_id, key)")
    return dataclasses.replace(
        receipt, exports=list(_exports(register, manifests)), joined=joined, duplicates=duplicates, stored=stored
    )


def of_undo(register: Register, manifests: Sequence[Manifest], named: Mapping[str, Request], blank: Receipt) -> Receipt:
    """Call it while the requests are still in the register."""
    receipt = _of_pages(register, manifests, named, blank)
    [(erased, still_withheld)] = register.rows("from not_restored")
    return dataclasses.replace(receipt, erased=erased, still_withheld=still_withheld)


def _of_pages(
    register: Register, manifests: Sequence[Manifest], named: Mapping[str, Request], blank: Receipt
) -> Receipt:
    register.choose(named)
    ids = dict(register.rows("select key, list_sort(list(distinct doc_id)) from chosen_pages group by key"))
    counts = dict(register.rows("select version, count(distinct doc_id) from chosen_pages group by version"))
    tags = register.store.tags()
    return dataclasses.replace(
        blank,
        matches=[Match(one.target, one.kind, ids.get(key, [])) for key, one in named.items()],
        versions=[
            InVersion(one.version, [name for name in tags if tags[name] == one.version], counts[one.version])
            for one in manifests
            if one.version in counts
        ],
        inputs=_inputs(register, manifests, sorted({one for own in ids.values() for one in own})),
    )


def _inputs(register: Register, manifests: Sequence[Manifest], ids: list[int]) -> list[tuple[str, bool]]:
    """Copies of a file count too. A remote file is taken to be there."""
    found: dict[str, bool] = {}
    for manifest in {one.inputs: one for one in manifests}.values():
        files = register.store.inputs(manifest)
        holding = {one.checksum for one in files if one.documents and _holds_any(one, ids)}
        for one in (one for one in files if one.checksum in holding):
            found[one.path] = remote.is_remote(one.path) or Path(one.path).exists()
    return sorted(found.items())


def _holds_any(one: Input, ids: list[int]) -> bool:
    first = first_doc_id(one)
    return bisect.bisect_left(ids, first) < bisect.bisect_left(ids, first + one.documents)


def _exports(register: Register, manifests: Sequence[Manifest]) -> Iterator[InExport]:
    """Once its version is gone, an export may have documents whose URLs nobody knows any more."""
    versions = {one.version: hiding.lineage(one) for one in manifests}
    for export, ids in exports.earlier(register.store):
        read = sorted(versions.get(export.version, {}).get(f"{export.recipe}.documents", [RECORDS]))
        matching = f"""select doc_id from chosen
            where role = 'page' or (role = 'carrier' and version = {export.version} and source in {literal(read)})"""
        [(documents,)] = register.rows(f"select count(distinct doc_id) {ids} where doc_id in ({matching})")
        unknown = 0
        if not documents and export.version not in versions:
            files = literal(list(map(sqltext.exact_path, record_files(register.store, manifests))))
            [(unknown,)] = register.rows(
                f"select count(*) {ids} anti join ({sqltext.read_parquet(files)}) using (doc_id)"
            )
        if documents or unknown:
            yield InExport(export, documents, unknown)

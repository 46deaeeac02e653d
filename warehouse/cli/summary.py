"""What a build, or `gc`, says when it is done."""

from collections import Counter
from collections.abc import Iterator

from glothouse.core.manifest import Input, Manifest, Tally
from glothouse.execution.result import Result
from glothouse.ingest import kinds
from glothouse.planning.estimate import Estimate
from glothouse.reading.status import settings
from glothouse.reports.names import duration, plural, size
from glothouse.storage.versions import Freed

_MOST_NAMED, _MOST_REASONS = 10, 3


def closing(result: Result, allow_damaged: bool) -> Iterator[str]:
    if read := result.read:
        total = sum(one.size for one in read)
        documents = plural(sum(one.documents for one in read), "document")
        yield f"Read {documents} from {plural(len(read), 'file')} ({size(total)}, {size(total / result.seconds)}/s)."
    if result.refetched:
        yield f"Read {plural(len(result.refetched), 'file')} again, for text that had been discarded."
    skipped = sum((Counter(one.skipped) for one in read), Counter[str]())
    del skipped["warcinfo"], skipped["filedesc"]
    if skipped:
        listed = ", ".join(f"{count:,} {kind}" for kind, count in skipped.most_common(_MOST_NAMED))
        yield f"Skipped {plural(skipped.total(), 'other record')}: {listed}{', …' * (len(skipped) > _MOST_NAMED)}."
    if count := sum(one.captures for one in read):
        yield f"Read {plural(count, 'capture')} of robots.txt or tdmrep.json: see raw.captures."
    empty = [one for one in read if not (one.documents or one.captures or one.problems or one.duplicate_of)]
    yield from _first([f"{one.path} holds no documents." for one in empty])
    yield from _first(
        [f"{one.path} has no column of text, so it is one document." for one in read if one.is_read_whole]
    )
    yield from _first([f"Skipped {path}, which is no data. Name it to read it anyway." for path in result.strays])
    yield from _first(
        [
            f"{one.path} is not UTF-8 in {plural(one.invalid_utf8, 'place')}, "
            + ("now U+FFFD. " if one.charset in (None, "UTF-8") else f"read as {one.charset}. ")
            + "If it has another encoding, name it again with that, as in --encoding cp1252."
            for one in read
            if one.invalid_utf8
        ]
    )
    yield from _first([f"{one.path} is the same as {one.duplicate_of}, and is held once." for one in result.twins])
    yield from _first(
        [
            f"{one.path} has changed, so its {plural(one.documents, 'document')} of version {result.version - 1} "
            f"{'is' if one.documents == 1 else 'are'} replaced. To keep the old with the new, "
            "give a new file another name or another --collection."
            for one in result.replaced
        ]
    )
    if count := sum(one.truncated for one in read):
        yield f"The crawler cut {plural(count, 'page')} short: see raw.documents.truncated."
    if count := sum(one.timeouts for one in read):
        yield (
            f"{plural(count, 'page')} took too long to extract (extraction_timeout). "
            "Name the input again, perhaps with a higher --extract-timeout, to try again."
        )
    yield from _first([f"{path} was missing or corrupt, and is rebuilt." for path in result.repaired])
    yield from _first([_damage(one, allow_damaged) for one in result.damaged])
    yield from _first([f"{one.path} {one.first_problem}. That is still so." for one in result.unfetched])
    yield from _first(
        [
            f"Version {version} is damaged: {path} is missing or corrupt, and cannot be rebuilt. Restore a copy."
            for version, path in result.beyond_repair
        ]
    )
    yield from settings(result.manifest)
    for recipe, tally in result.manifest.tallies.items():
        yield from (f"{recipe}: {note}" for note in tally.notes)
    yield from (_outcome(recipe, tally, result.manifest) for recipe, tally in result.manifest.tallies.items())
    state = f"Published version {result.version}" if result.is_new else f"Version {result.version} is up to date"
    held = plural(result.manifest.documents, "document")
    built = f"{plural(len(result.built), 'table')} built in " if result.built else "done in "
    yield f"{state}: {held} from {plural(result.manifest.files, 'file')}; {built}{result.seconds:.1f} s."


def _outcome(recipe: str, tally: Tally, manifest: Manifest) -> str:
    kept = f"{tally.kept:,}" if tally.kept else "none"
    line = f"{recipe} read {plural(manifest.documents, 'document')} and kept {kept}."
    reasons = Counter(tally.reasons)
    if source := _source(recipe, manifest):
        reasons -= (earlier := Counter(manifest.tallies[source].reasons))
        line += f" {source} had dropped {earlier.total():,}."
    if commonest := reasons.most_common(_MOST_REASONS):
        rest = reasons.total() - sum(count for _, count in commonest)
        listed = [f"{count:,} for {reason}" for reason, count in commonest]
        listed += [f"{rest:,} for other reasons"] * bool(rest)
        line += f" {recipe if source else 'It'} dropped {', '.join(listed)}."
    if tally.kept or not manifest.documents:
        return line
    if not tally.reasons:
        return f"{line} It has no table of verdicts to say why."
    name = (commonest or list(tally.reasons.items()))[0][0]
    sentences = {rule.recipe: rule.description for rule in manifest.rules if rule.name == name and rule.description}
    sentence = sentences.get(recipe) or next(iter(sentences.values()), "")
    return f"{line} The rule {name} asks: {sentence}" if sentence else line


def _source(recipe: str, manifest: Manifest) -> str | None:
    """The recipe whose reasons this one's verdicts pass on, if that has dropped any."""
    verdicts = manifest.models.get(f"{recipe}.verdicts")
    read = (ref.removesuffix(".verdicts") for ref in (verdicts.refs if verdicts else ()))
    reasons = {name: Counter(tally.reasons) for name, tally in manifest.tallies.items()}
    return next((one for one in read if reasons.get(one) and reasons[one] <= reasons[recipe]), None)


def estimated(cost: Estimate) -> Iterator[str]:
    if cost.work_seconds:
        about = "About" if cost.is_complete else "More than"
        work = f" ({duration(cost.work_seconds)} of work)" * (cost.seconds < cost.work_seconds)
        time = f"{about} {duration(cost.seconds)} on {plural(cost.jobs, 'worker')}{work}"
        yield f"{time}, and {size(cost.size)} more storage, going by earlier builds."
    elif not cost.is_complete:
        yield "No estimate: this warehouse has measured nothing like it. Build a few files first, as with --limit 2."
        return
    if cost.guessed_files:
        yield f"The size of {plural(cost.guessed_files, 'file')} is not known yet, and is taken to be the average."
    if files := cost.unmeasured_files:
        yield f"Not counted: {plural(len(files), 'file')} of a kind that was never read here, such as {files[0]}."
    if tables := cost.unmeasured_tables:
        yield f"Not counted: {plural(len(tables), 'model')} that never ran here, such as {tables[0]}."
    if cost.refetch_seconds:
        yield f"If discarded text is needed, reading it again is up to {duration(cost.refetch_seconds)} more work."


def freed(result: Freed, keep: int) -> Iterator[str]:
    for one in result.staying:
        why = "a reader has it open" if one.is_open else f"it is one of the newest {keep} (see --keep)"
        why = f"it has the tag {', '.join(one.tags)} (see `tag --delete`)" if one.tags else why
        more = f" and {plural(len(one.removed) - 1, 'more file')}" if one.removed[1:] else ""
        held = f" It still holds the removed or replaced text of {one.removed[0]}{more}." if one.removed else ""
        yield f"Version {one.version} stays: {why}.{held}"
    yield f"Freed {size(result.size)} and {plural(len(result.versions), 'version')}."


def _damage(one: Input, is_allowed: bool) -> str:
    more = f"; {plural(one.problems - 1, 'more problem')} in raw.problems" if one.problems > 1 else ""
    remedy = "Download it again" if kinds.kind(one.path) in ("archive", "parquet") else "Mend it"
    remedy = "Build again to ask once more" if one.unfetched else remedy
    advice = "" if is_allowed else f" {remedy}, or pass --allow-damaged."
    return f"{one.path} {one.first_problem} ({plural(one.documents, 'document')} read{more}).{advice}"


def _first(lines: list[str]) -> Iterator[str]:
    yield from lines[:_MOST_NAMED]
    if len(lines) > _MOST_NAMED:
        yield f"… and {len(lines) - _MOST_NAMED:,} more like that."

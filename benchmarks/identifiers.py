"""Time one reader or language identifier: `python -m benchmarks.identifiers NAME ARGUMENT...`."""

import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path

Work = Callable[[], object]


def _shards(path: str) -> list[list[str]]:
    shards: list[list[str]] = pickle.loads(Path(path).read_bytes())
    return shards


def fastwarc(*paths: str) -> Work:
    from fastwarc.warc import ArchiveIterator

    def read(path: str) -> int:
        with Path(path).open("rb") as file:
            return sum(len(record.reader.read()) for record in ArchiveIterator(file, parse_http=False))

    return lambda: list(map(read, paths))


def fasttext_cpp(model: str, lines: str) -> Work:
    import fasttext

    native = fasttext.load_model(model).f  # past the Python wrapper, which would only add to its time
    shards = [[line + "\n" for line in shard] for shard in _shards(lines)]
    return lambda: [len(native.multilinePredict(shard, 1, 0.0, "strict")) for shard in shards]


def fasttext_new(model: str, lines: str) -> Work:
    import fasttext_new

    native, shards = fasttext_new.load_model(model).f, _shards(lines)
    return lambda: [len(native.predict_batch(shard, 1, 0.0, 1, "strict")) for shard in shards]


def kernel(model: str, lines: str) -> Work:
    import pyarrow as pa

    from glothouse.udfs.fasttext.classifier import Classifier

    classifier, shards = Classifier(model), [pa.array(shard) for shard in _shards(lines)]
    classifier.predict(pa.array(["loads the compiled code"]))

    def work() -> None:
        for shard in shards:
            classifier.forget()  # the shards are copies, and real ones do not repeat
            for start in range(0, len(shard), 2048):  # as DuckDB calls it
                classifier.predict(shard.slice(start, 2048))

    return work


if __name__ == "__main__":
    work = globals()[sys.argv[1]](*sys.argv[2:])
    started = time.perf_counter()
    work()
    print(time.perf_counter() - started)

"""Run in datatrove's environment: `python -m benchmarks.datatrove_peer NAME ARGUMENT...` prints the seconds taken."""

import sys
import tempfile
import time

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline import dedup
from datatrove.pipeline.readers import JsonlReader
from datatrove.pipeline.writers import JsonlWriter
from datatrove.utils.word_tokenizers import load_word_tokenizer


def reader(path):
    folder, _, name = path.rpartition("/")
    return JsonlReader(folder, glob_pattern=name)


def stage(scratch, *pipeline, tasks=1):
    logs = tempfile.mkdtemp(dir=scratch)
    LocalPipelineExecutor(list(pipeline), tasks=tasks, workers=1, logging_dir=logs).run()


def minhash(scratch, path):
    """The time of the first stage, then that of all four."""
    started = time.perf_counter()
    stage(scratch, reader(path), dedup.MinhashDedupSignature(f"{scratch}/signatures"))
    print(time.perf_counter() - started)
    stage(scratch, dedup.MinhashDedupBuckets(f"{scratch}/signatures", f"{scratch}/buckets"), tasks=14)
    stage(scratch, dedup.MinhashDedupCluster(f"{scratch}/buckets", f"{scratch}/removed"))
    stage(
        scratch,
        reader(path),
        dedup.MinhashDedupFilter(f"{scratch}/removed"),
        JsonlWriter(f"{scratch}/out", compression=None),
    )


if __name__ == "__main__":
    load_word_tokenizer("en").word_tokenize("spaCy is loaded before the clock starts")
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        globals()[sys.argv[1]](folder, *sys.argv[2:])
        print(time.perf_counter() - started)

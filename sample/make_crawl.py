"""Write the sample's pages as a WET file: `python sample/make_crawl.py OUT.warc.wet.gz`."""

import io
import re
import sys
import uuid
from pathlib import Path

from warcio.warcwriter import WARCWriter

PAGES = Path(__file__).parent / "pages"


def write(target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as file:
        writer = WARCWriter(file, gzip=True)
        for path in sorted(PAGES.glob("*.txt")):
            _, *pieces = re.split(r"(?m)^=== (.+)\n", path.read_text(encoding="utf-8"))
            for url, text in zip(pieces[::2], pieces[1::2], strict=True):
                headers = {
                    "WARC-Record-ID": f"<{uuid.uuid5(uuid.NAMESPACE_URL, url).urn}>",
                    "WARC-Date": "2027-01-01T00:00:00Z",
                }
                payload = io.BytesIO(text.encode())
                record = writer.create_warc_record(
                    url, "conversion", payload, warc_content_type="text/plain", warc_headers_dict=headers
                )
                writer.write_record(record)


if __name__ == "__main__":
    write(Path(sys.argv[1]))

"""A buffer over a file's content that stops at each damaged stretch."""

import re
from collections import deque
from typing import BinaryIO

from glothouse.ingest.compression import chunks
from glothouse.ingest.events import Problem


class Stream:
    def __init__(self, file: BinaryIO) -> None:
        self.buffer = bytearray()  # starts at the next unread byte
        self.gap: Problem | None = None  # damage that lies right after the buffer
        self._chunks = chunks(file)
        self._consumed = 0
        self._marks: deque[tuple[int, int, bool]] = deque()  # where each buffered chunk came from

    def more(self) -> bool:
        """Extend the buffer. False at a gap or at the end of the file."""
        chunk = None if self.gap else next(self._chunks, None)
        if isinstance(chunk, Problem):
            self.gap = chunk
        elif chunk:
            self._marks.append((self._consumed + len(self.buffer), chunk.offset, chunk.is_compressed))
            self.buffer += chunk.data
            return True
        return False

    def need(self, size: int) -> bool:
        while len(self.buffer) < size:
            if not self.more():
                return False
        return True

    def search(self, pattern: re.Pattern[bytes], within: int) -> re.Match[bytes] | None:
        """The first match that ends within so many bytes."""
        while not (match := pattern.search(self.buffer, 0, within)):
            if len(self.buffer) >= within or not self.more():
                break
        return match

    def skip_to(self, pattern: re.Pattern[bytes], longest_match: int) -> int:
        """Drop what comes before the pattern, or all up to a gap or the end. Returns how much that was."""
        before = self._consumed
        while not (match := pattern.search(self.buffer)):
            self.drop(max(len(self.buffer) - longest_match, 0))
            if not self.more():
                break
        self.drop(match.start() if match else len(self.buffer))
        return self._consumed - before

    def drop(self, size: int) -> None:
        del self.buffer[:size]
        self._consumed += size

    def offset(self) -> int:
        """Where in the file the next byte, or its compressed member, starts."""
        marks = self._marks
        while len(marks) > 1 and marks[1][0] <= self._consumed:
            marks.popleft()
        position, offset, is_compressed = marks[0]
        return offset if is_compressed else offset + self._consumed - position

    def cross_gap(self) -> Problem | None:
        """Drop the buffer and go on after the gap, if there is one."""
        gap, self.gap = self.gap, None
        self.drop(len(self.buffer))
        return gap

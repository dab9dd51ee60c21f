"""What reading gives: batches of posts and of their own rows, to be cut into even parts."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pyspark import RDD

from renown.spark.parts import Parts, Step


@dataclass(frozen=True)
class Batches:
    """Packed batches of any size, each under a key; `heights` has the keys in order."""

    rdd: "RDD[Any]"
    heights: dict[Any, int]
    opened: Step
    """Returns the rows of a key and its value."""

    def cut(self, size: int) -> Parts:
        """Return the rows in parts of `size`."""
        starts, total, opened = {}, 0, self.opened
        for key, height in self.heights.items():
            starts[key], total = total, total + height

        def pieces(item: tuple[Any, Any]) -> Iterator[tuple[int, int, Any]]:
            rows, start, done = opened(*item), starts[item[0]], 0
            while done < len(rows):
                piece = rows.slice(done, size - (start + done) % size)
                yield (start + done) // size, start + done, piece
                done += len(piece)

        return Parts.gather(self.rdd, pieces, -(-total // size))


@dataclass(frozen=True)
class Source:
    """The same rows twice, and about how many bytes they take when packed."""

    posts: Batches
    own: Batches
    size: int

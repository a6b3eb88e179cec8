"""What the detector tells the segmenter, the monitor and the plots."""

from typing import NamedTuple

from streamseg.core.arrays import Floats, Ints


class Cut(NamedTuple):
    time: float
    """The new segment starts at the first frame at or after this."""
    confidence: float
    closed_action: int
    """The final action of the segment that this cut closes."""


class Analysis(NamedTuple):
    """The latest pass over the sliding window."""

    times: Floats
    """(samples,) seconds."""
    embedding: Floats
    """(samples, dimensions), at least two dimensions, strongest first."""
    clusters: Ints
    """(samples,)"""
    channels: tuple[str, ...]
    """The features that entropy chose, most informative first."""
    evidence: float
    """For the best candidate, as a multiple of what a cut needs: the threshold is 1."""
    undecided_from: float
    """A cut can still be placed at or after this time."""

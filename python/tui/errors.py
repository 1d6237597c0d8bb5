"""Errors and warnings. Each has the identifier under which the manual lists it."""


class Error(Exception):
    """A refused or failed call."""

    identifier = ""


class InterruptedCallError(Error, RuntimeError):
    """Ctrl-C ended a call, and raised no KeyboardInterrupt."""

    identifier = "TUI:interrupted"


class InputTypeError(Error, TypeError):
    """An input has the wrong type."""

    identifier = "TUI:class"


class ShapeError(Error, ValueError):
    """An input has the wrong shape."""

    identifier = "TUI:size"


class InputValueError(Error, ValueError):
    """A value cannot be meant, such as one in the wrong unit."""

    identifier = "TUI:value"


class MissingError(Error, TypeError):
    """A required setting is absent."""

    identifier = "TUI:missingField"


class ClosedError(Error, RuntimeError):
    """The imager has been closed."""

    identifier = "TUI:noSession"


class TooLargeError(Error, MemoryError):
    """The work is past a limit, or more than the memory holds."""

    identifier = "TUI:tooLarge"


class GpuError(Error, RuntimeError):
    """The GPU or its driver failed."""

    identifier = "TUI:gpu"


class FileError(Error, OSError):
    """A file cannot be read or written."""

    identifier = "TUI:file"


class InternalError(Error, RuntimeError):
    """A fault in TUI itself."""

    identifier = "TUI:internal"


class Warning(UserWarning):
    """Something to know about a call that succeeded."""

    identifier = ""


class AliasedWarning(Warning):
    identifier = "TUI:aliased"


class AssumedWarning(Warning):
    identifier = "TUI:assumed"


class BatchFailedWarning(Warning):
    identifier = "TUI:batchFailed"


class BoneSpeedWarning(Warning):
    identifier = "TUI:boneSpeed"


class ClippedWarning(Warning):
    identifier = "TUI:clipped"


class CoarsePixelsWarning(Warning):
    identifier = "TUI:coarsePixels"


class ConfoundedWarning(Warning):
    identifier = "TUI:confounded"


class DeviceResetWarning(Warning):
    identifier = "TUI:deviceReset"


class DoubtfulSurfaceWarning(Warning):
    identifier = "TUI:doubtfulSurface"


class DroppedFrameWarning(Warning):
    identifier = "TUI:droppedFrame"


class FewTracksWarning(Warning):
    identifier = "TUI:fewTracks"


class FramesSkippedWarning(Warning):
    identifier = "TUI:framesSkipped"


class GeometryIgnoredWarning(Warning):
    identifier = "TUI:geometryIgnored"


class LensMismatchWarning(Warning):
    identifier = "TUI:lensMismatch"


class MixedSequenceWarning(Warning):
    identifier = "TUI:mixedSequence"


class MotionWarning(Warning):
    identifier = "TUI:motion"


class NoElementYWarning(Warning):
    identifier = "TUI:noElementY"


class NoFlowWarning(Warning):
    identifier = "TUI:noFlow"


class NoGpuWarning(Warning):
    identifier = "TUI:noGpu"


class NoLensWarning(Warning):
    identifier = "TUI:noLens"


class NoPeakWarning(Warning):
    identifier = "TUI:noPeak"


class OutsideRecordWarning(Warning):
    identifier = "TUI:outsideRecord"


class SamePeakWarning(Warning):
    identifier = "TUI:samePeak"


class SaturatedWarning(Warning):
    identifier = "TUI:saturated"


class SpectrumWarning(Warning):
    identifier = "TUI:spectrum"


class SurfaceNotFoundWarning(Warning):
    identifier = "TUI:surfaceNotFound"


class UncertainFlowWarning(Warning):
    identifier = "TUI:uncertainFlow"


class UnknownFieldWarning(Warning):
    identifier = "TUI:unknownField"


class UnknownTimingWarning(Warning):
    identifier = "TUI:unknownTiming"


class UntrustedWarning(Warning):
    identifier = "TUI:untrusted"


class UnusedFieldWarning(Warning):
    identifier = "TUI:unusedField"


class WrongMediumWarning(Warning):
    identifier = "TUI:wrongMedium"

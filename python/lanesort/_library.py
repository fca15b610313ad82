"""Loads the compiled module and finds the default device, and says what to install if either fails."""

_DRIVERS = (
    "NVIDIA's driver for an NVIDIA GPU, its maker's OpenCL driver for another GPU, or PoCL to run on the CPU "
    "(`apt install pocl-opencl-icd` on Debian and Ubuntu)"
)

try:
    from . import _core
except ImportError as error:
    if "libOpenCL" not in str(error):
        raise
    raise ImportError(
        "this build of lanesort needs the OpenCL loader, libOpenCL.so.1 (`apt install ocl-icd-libopencl1` on "
        f"Debian and Ubuntu). It also needs a driver: {_DRIVERS}"
    ) from error


def devices() -> dict[str, str]:
    """The id and the name of each device."""
    return _core.devices()


def default_device() -> str:
    """The id of the device on which arrays of the host run, unless `device=` names another."""
    if not _core.devices():
        raise NotImplementedError(f"lanesort found no device. Install {_DRIVERS}")
    return _core.default_device()

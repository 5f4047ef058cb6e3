"""The picture functions of scipy.misc, which stretched any array that was not uint8 to 0..255."""

from __future__ import annotations

from typing import Any

import numpy

from .. import extra

extra.require("PIL")

from PIL import Image  # noqa: E402

_FILTERS = {
    "nearest": Image.NEAREST,
    "lanczos": Image.LANCZOS,
    "bilinear": Image.BILINEAR,
    "bicubic": Image.BICUBIC,
    "cubic": Image.BICUBIC,
}
_MODES = {1: ("L",), 3: ("RGB", "YCbCr"), 4: ("RGBA", "CMYK")}  # by channels, the default first


def bytescale(data: Any, cmin: Any = None, cmax: Any = None, high: int = 255, low: int = 0) -> Any:
    if data.dtype == numpy.uint8:
        return data
    darkest = data.min() if cmin is None else cmin
    span = (data.max() if cmax is None else cmax) - darkest
    if span < 0 or not 0 <= low <= high <= 255:
        raise ValueError("bytescale needs cmin <= cmax and 0 <= low <= high <= 255")
    stretched = (data - darkest) * ((high - low) / float(span or 1)) + low
    return (numpy.clip(stretched, low, high) + 0.5).astype(numpy.uint8)


def _channels_last(data: Any, axis: int | None) -> Any:
    if data.ndim == 2:
        return data[:, :, None]
    if data.ndim == 3 and axis is None:
        axis = next((data.shape.index(count) for count in (3, 4) if count in data.shape), None)
    if data.ndim != 3 or axis is None or data.shape[axis] not in (3, 4):
        raise ValueError(f"an array of shape {data.shape} is no picture")
    return numpy.moveaxis(data, axis, 2)


def toimage(
    arr: Any,
    high: int = 255,
    low: int = 0,
    cmin: Any = None,
    cmax: Any = None,
    pal: Any = None,
    mode: str | None = None,
    channel_axis: int | None = None,
) -> Any:
    data = _channels_last(numpy.asarray(arr), channel_axis)
    height, width, channels = data.shape
    if numpy.iscomplexobj(data):
        raise ValueError("a complex array is no picture")
    if mode == "F" and channels == 1:
        return Image.frombytes(mode, (width, height), data.astype(numpy.float32).tobytes())
    has_palette = channels == 1 and (mode == "P" or pal is not None)
    mode = _MODES[channels][0] if mode is None or (mode == "P" and has_palette) else mode
    if mode not in _MODES[channels]:
        raise ValueError(
            f"opkiln has no faithful toimage for mode {mode!r} with {channels} channels. "
            "The nearest thing: PIL.Image.fromarray"
        )
    image = Image.frombytes(mode, (width, height), bytescale(data, cmin, cmax, high, low).tobytes())
    if has_palette:
        colours = numpy.arange(256).repeat(3) if pal is None else numpy.asarray(pal)
        image.putpalette(colours.astype(numpy.uint8).tobytes())
    return image


def fromimage(im: Any, flatten: bool = False, mode: str | None = None) -> Any:
    if mode is None and im.mode == "P":
        mode = "RGBA" if "transparency" in im.info else "RGB"
    if mode not in (None, im.mode):
        im = im.convert(mode)
    if flatten or im.mode == "1":
        im = im.convert("F" if flatten else "L")
    return numpy.array(im)


def imread(name: Any, flatten: bool = False, mode: str | None = None) -> Any:
    with Image.open(name) as image:
        return fromimage(image, flatten, mode)


def imsave(name: Any, arr: Any, format: str | None = None) -> None:
    toimage(arr, channel_axis=2).save(name, format)


def imresize(arr: Any, size: Any, interp: str = "bilinear", mode: str | None = None) -> Any:
    """`size` is (height, width), or a percentage as an integer, or a fraction as a float."""
    image = toimage(arr, mode=mode)
    if numpy.isscalar(size):
        fraction = size / 100 if isinstance(size, (int, numpy.integer)) else size
        size = (int(image.height * fraction), int(image.width * fraction))
    height, width = int(size[0]), int(size[1])
    # Each direction is rounded, so the order matters, and newer Pillows choose it by the shape.
    mode = image.mode
    if mode == "RGBA" and image.size != (width, height):
        image = image.convert("RGBa")  # as Pillow 6 did around both, with any filter
    for step in ((width, image.height), (width, height)):
        image = image.resize(step, _FILTERS[interp])
    return fromimage(image if image.mode == mode else image.convert(mode))


def imrotate(arr: Any, angle: float, interp: str = "bilinear") -> Any:
    return fromimage(toimage(arr).rotate(angle, _FILTERS[interp]))

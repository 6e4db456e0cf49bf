"""Shape arithmetic for a convolution."""

PADDINGS = ("same", "valid")


def output_shape(shape, kernel, padding="valid"):
    assert len(shape) == len(kernel)
    assert all(isinstance(size, int) for size in shape)
    assert padding in PADDINGS, f"unknown padding {padding}"
    if padding == "same":
        return list(shape)
    return [_shrunk(size, width) for size, width in zip(shape, kernel, strict=True)]


def _shrunk(size, width):
    assert isinstance(width, int)
    assert 0 < width <= size
    return size - width + 1

"""The projective transforms of tf.contrib.image, whose op and gradient TensorFlow 2 has kept.

A transform is the first eight entries of a 3x3 matrix whose last is 1. It maps a pixel of the
output to the place in the input that it is read from.
"""

from __future__ import annotations

from typing import Any

import tensorflow.compat.v1 as tf


def _with_rank(value: Any, ranks: tuple[int, ...], what: str, dtype: Any = None) -> Any:
    tensor = tf.convert_to_tensor(value, dtype)
    if tensor.shape.ndims not in ranks:
        raise TypeError(f"{what} must have a known rank among {ranks}, not shape {tensor.shape}")
    return tensor


def _rows(value: Any, rank: int, what: str) -> Any:
    """One item of `rank` or a batch of them, as a batch."""
    tensor = _with_rank(value, (rank, rank + 1), what, tf.float32)
    return tensor[None] if tensor.shape.ndims == rank else tensor


def transform(
    images: Any,
    transforms: Any,
    interpolation: str = "NEAREST",
    output_shape: Any = None,
    name: str | None = None,
) -> Any:
    with tf.name_scope(name, "transform"):
        images = _with_rank(images, (2, 3, 4), "images")
        added = {2: [0, 3], 3: [0], 4: []}[images.shape.ndims]
        for axis in added:
            images = tf.expand_dims(images, axis)
        if output_shape is None:
            size = images.shape[1:3]
            output_shape = size.as_list() if size.is_fully_defined() else tf.shape(images)[1:3]
        result = tf.raw_ops.ImageProjectiveTransformV2(
            images=images,
            transforms=_rows(transforms, 1, "transforms"),
            output_shape=output_shape,
            interpolation=interpolation.upper(),
        )
        return tf.squeeze(result, added) if added else result


def angles_to_projective_transforms(
    angles: Any, image_height: Any, image_width: Any, name: str | None = None
) -> Any:
    with tf.name_scope(name, "angles_to_projective_transforms"):
        angles = _rows(angles, 0, "angles")
        cos, sin, zero = tf.cos(angles), tf.sin(angles), tf.zeros_like(angles)
        # The shift keeps the middle of the image in its place.
        right, bottom = image_width - 1, image_height - 1
        shift_x = (right - (cos * right - sin * bottom)) / 2
        shift_y = (bottom - (sin * right + cos * bottom)) / 2
        return tf.stack([cos, -sin, shift_x, sin, cos, shift_y, zero, zero], axis=1)


def translations_to_projective_transforms(translations: Any, name: str | None = None) -> Any:
    with tf.name_scope(name, "translations_to_projective_transforms"):
        x, y = tf.unstack(_rows(translations, 1, "translations"), num=2, axis=1)
        one, zero = tf.ones_like(x), tf.zeros_like(x)
        return tf.stack([one, zero, -x, zero, one, -y, zero, zero], axis=1)


def rotate(
    images: Any, angles: Any, interpolation: str = "NEAREST", name: str | None = None
) -> Any:
    with tf.name_scope(name, "rotate"):
        images = _with_rank(images, (2, 3, 4), "images")
        size = tf.cast(tf.shape(images), tf.float32)[1 if images.shape.ndims == 4 else 0 :]
        transforms = angles_to_projective_transforms(angles, size[0], size[1])
        return transform(images, transforms, interpolation)


def translate(
    images: Any, translations: Any, interpolation: str = "NEAREST", name: str | None = None
) -> Any:
    with tf.name_scope(name, "translate"):
        return transform(images, translations_to_projective_transforms(translations), interpolation)


def flat_transforms_to_matrices(transforms: Any) -> Any:
    rows = tf.reshape(_with_rank(transforms, (1, 2), "transforms"), [-1, 8])
    return tf.reshape(tf.pad(rows, [[0, 0], [0, 1]], constant_values=1), [-1, 3, 3])


def matrices_to_flat_transforms(transform_matrices: Any) -> Any:
    rows = tf.reshape(_with_rank(transform_matrices, (2, 3), "matrices"), [-1, 9])
    return rows[:, :8] / rows[:, 8:]


def compose_transforms(*transforms: Any) -> Any:
    product, *others = map(flat_transforms_to_matrices, transforms)
    for matrix in others:
        product = tf.matmul(product, matrix)
    return matrices_to_flat_transforms(product)

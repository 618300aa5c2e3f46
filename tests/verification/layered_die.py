"""The exact steady state of a die under layers of the same outline, as a double cosine series."""

import numpy as np


def block_warming(boxes, watts, layers, resistance, terms=300):
    """Each block's mean above the ambient. A box is (left, bottom, right, top), and its power is spread through the
    first layer. A layer is (conductivity, thickness). `resistance` (m² K/W) leads from the last one to the ambient."""
    boxes, orders = np.array(boxes, float), np.arange(terms)
    sides = boxes[:, 2:].max(axis=0)
    means = []  # of each cosine over each block
    for axis, side in enumerate(sides):
        low, high = boxes[:, axis, None] / side, boxes[:, axis + 2, None] / side
        means.append(np.cos(np.pi * orders * (low + high) / 2) * np.sinc(orders * (high - low) / 2))
    weights = np.where(orders, 2, 1)
    flux = np.einsum("b,bm,bn->mn", np.array(watts, float), means[0] * weights, means[1] * weights) / sides.prod()
    wave = np.hypot(np.pi * orders[:, None] / sides[0], np.pi * orders / sides[1])
    wave[0, 0] = 1  # the uniform term is replaced below
    above = resistance
    for k, thickness in layers[:0:-1]:
        slope = np.tanh(wave * thickness)
        above = (above + slope / (k * wave)) / (1 + above * k * wave * slope)
    k, thickness = layers[0]
    slope = np.tanh(wave * thickness)
    response = (1 - slope / (wave * thickness) / (1 + above * k * wave * slope)) / (k * wave**2 * thickness)
    response[0, 0] = resistance + sum(t / each for each, t in layers[1:]) + thickness / (3 * k)
    return np.einsum("mn,bm,bn->b", flux * response, *means)

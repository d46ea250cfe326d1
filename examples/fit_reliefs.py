"""Shades the example's faces so that SFace takes them for different people: python examples/fit_reliefs.py MODELS_DIR

SFace was trained on photographs, and finds all plain drawings alike. Each round measures how every cell of each
person's relief moves their vector, and takes a step away from whoever is too near. It writes synthetic/reliefs.json.
"""

import argparse
import json
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from castlist.models.arrays import Floats, Pixels, unit
from castlist.models.face.neural_faces import NeuralFaces
from castlist.models.inference.network import Network
from synthetic.cast import RELIEFS, STARS, STRANGERS
from synthetic.faces import RELIEF_COLUMNS, RELIEF_ROWS, Look, paste, portrait, shading
from synthetic.film import HEIGHT

ROUNDS = 4
FAR_ENOUGH = 0.2  # cosine between two people
NUDGE, DEEPEST = 10, 22  # of one cell, in the relief's units
DAMPING = 6e-5  # keeps each step short, since the slopes hold only nearby
CELLS = RELIEF_ROWS * RELIEF_COLUMNS


@dataclass(frozen=True)
class Still:
    """A picture as the face models take it."""

    pixels: Pixels
    time_s: float = 0.0
    size: tuple[int, int] = (HEIGHT, HEIGHT)

    def grey(self) -> Pixels:
        return cv2.cvtColor(self.pixels, cv2.COLOR_BGR2GRAY)

    def colour(self, size: tuple[int, int]) -> Pixels:
        return cv2.resize(self.pixels, size)


def vector_and_slopes(models: NeuralFaces, look: Look, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The (D,) vector of one random view, and its (CELLS, D) change for a unit of each cell."""
    drawing, width, wall = portrait(look, rng.uniform(0, 0.6)), rng.uniform(58, 80), rng.uniform(50, 200, 3)

    def view(change: Floats) -> Still:
        picture, shaded = np.full((HEIGHT, HEIGHT, 3), wall, np.float32), drawing.copy()
        shaded[..., :3] *= np.exp(shading(change))[..., None]
        paste(picture, shaded, (HEIGHT / 2, HEIGHT / 2), width)
        return Still(cv2.convertScaleAbs(cv2.GaussianBlur(picture, (0, 0), 0.7)))

    plain = view(np.zeros(CELLS))
    face = max(models.detect(plain), key=lambda face: face.confidence)
    vector = models.describe(plain, face)
    nudges = NUDGE * rng.choice([-1, 1], CELLS)
    nudged = np.array([models.describe(view(change), face) for change in np.diag(nudges)])
    return vector, (nudged - vector) / nudges[:, None]


def fit(models: NeuralFaces, looks: list[Look]) -> list[Look]:
    rng = np.random.default_rng(0)
    looks = [replace(look, relief=(0,) * CELLS) for look in looks]
    vectors = np.array([vector_and_slopes(models, look, rng)[0] for look in looks])
    for _ in range(ROUNDS):
        for index, look in enumerate(looks):
            vector, slopes = vector_and_slopes(models, look, rng)
            others = np.delete(vectors, index, 0)
            others = others[others @ vector > FAR_ENOUGH]
            pulls = others @ slopes.T
            step = np.linalg.solve(pulls.T @ pulls + DAMPING * np.eye(CELLS), pulls.T @ (FAR_ENOUGH - others @ vector))
            relief = np.clip(look.relief + step, -DEEPEST, DEEPEST).round()
            looks[index] = replace(look, relief=tuple(relief.astype(int).tolist()))
            vectors[index] = unit(vector + (relief - look.relief) @ slopes / 2)
        print(f"The nearest two are at {np.triu(vectors @ vectors.T, 1).max():.2f}", flush=True)
    return looks


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Shade the example's faces so that SFace tells them apart.")
    parser.add_argument("models_dir", type=Path)
    folder = parser.parse_args().models_dir
    roles = {"yunet": "face_detector", "sface": "face_embedder"}
    yunet, sface = (Network(str(next(folder.glob(f"face_*_{name}_*.onnx"))), "int8", roles[name]) for name in roles)
    cast = STARS + STRANGERS
    fitted = fit(NeuralFaces(yunet, sface), [person.look for person in cast])
    lines = (f"{json.dumps(person.name)}: {list(look.relief)}" for person, look in zip(cast, fitted, strict=True))
    RELIEFS.write_text("{\n" + ",\n".join(lines) + "\n}\n")

"""Fits the built-in distiller's weights to `distiller_examples.tsv`, by softmax regression."""

import json
from collections import Counter
from pathlib import Path

import numpy as np

from memtui.agents.distilling import wording

HERE = Path(__file__).parent
COMMON, SEEN, DECAY = 8, 4, 3e-4


def fit(inputs, labels):
    weights, wanted = np.zeros((inputs.shape[1], len(wording.KINDS)), np.float32), np.eye(5)[labels]
    speed = np.zeros_like(weights)
    for _ in range(400):
        chances = np.exp(inputs @ weights)
        chances /= chances.sum(axis=1, keepdims=True)
        slope = inputs.T @ (chances - wanted).astype(np.float32) / len(inputs) + DECAY * weights
        speed = 0.95 * speed - slope
        weights += speed
    return weights


def main():
    lines = (HERE / "distiller_examples.tsv").read_text(encoding="utf-8").splitlines()[1:]
    labels, texts = zip(*(line.split("\t", 1) for line in lines), strict=True)
    labels = np.array([wording.KINDS.index(label) for label in labels])
    frequency = Counter(word for text in texts for word in set(wording.words_of(text)))
    common = {word for word, times in frequency.items() if times >= COMMON}
    found = [wording.features(text, common) for text in texts]
    seen = Counter(name for own in found for name in own)
    names = ["BIAS", *sorted(name for name, times in seen.items() if times >= SEEN)]
    inputs = np.array([[name in own for name in names] for own in found], np.float32)
    inputs *= inputs.sum(axis=1, keepdims=True) ** -0.25
    inputs[:, 0] = 1
    rows = zip(names, fit(inputs, labels).tolist(), strict=True)
    listed = ",\n".join(
        f"{json.dumps(name)}:{json.dumps([round(w, 2) for w in row], separators=(',', ':'))}"
        for name, row in rows
    )
    (HERE.parent / "agents/distilling/weights.json").write_text(f"{{\n{listed}\n}}\n")


if __name__ == "__main__":
    main()

"""Makes the example corpus: python examples/make_corpus.py [FOLDER]"""

import argparse
from pathlib import Path

from synthetic.cast import STARS, STRANGERS
from synthetic.corpus import write_corpus
from synthetic.scenes import Scene, interview, monologue, news, slideshow, split_screen, strangers, voice_only


def titled_scenes() -> list[Scene]:
    """Nine videos of each star, who meets each stranger at most once, and seven of strangers alone."""
    scenes = []
    for number, star in enumerate(STARS):
        key, others = "abcdefgh"[number], STRANGERS[number:] + STRANGERS[:number]
        scenes += [
            *(monologue(f"monologue-{key}{take}", star) for take in (1, 2, 3)),
            *(interview(f"interview-{key}{take}", star, others[take - 1]) for take in (1, 2, 3)),
            split_screen(f"debate-{key}", star, others[3]),
            news(f"news-{key}", star, others[4]),
            slideshow(f"slideshow-{key}", star, others[5] if number % 2 else None),
        ]
    pairs = zip(STRANGERS, STRANGERS[1:] + STRANGERS[:1], strict=True)
    return scenes + [strangers(f"weather-{number}", *pair) for number, pair in enumerate(pairs, 1)]


def untitled_scenes() -> list[Scene]:
    return [
        interview("probe-1", STARS[0], STRANGERS[6]),
        split_screen("probe-2", STARS[1], STARS[3]),
        news("probe-3", STARS[2], STRANGERS[0]),
        voice_only("probe-4", STARS[4]),
        strangers("probe-5", STRANGERS[1], STRANGERS[4]),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Make the example corpus.")
    parser.add_argument("folder", nargs="?", type=Path, default=Path(__file__).parent / "corpus")
    write_corpus(parser.parse_args().folder, STARS, titled_scenes(), untitled_scenes())

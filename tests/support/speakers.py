"""Folders of clips in VoxCeleb's layout, spoken by the synthetic cast."""

import numpy as np
from scipy.io import wavfile

from synthetic.voices import speak


def write_speakers(folder, people, videos=3, clips=2, seconds=2.5):
    """Returns the clips' paths below the folder."""
    names = []
    for number, person in enumerate(people):
        for video, clip in np.ndindex(videos, clips):
            names.append(f"{person.name.replace(' ', '_')}/v{video}/{clip}.wav")
            (folder / names[-1]).parent.mkdir(parents=True, exist_ok=True)
            samples = speak(person.voice, seconds, np.random.default_rng([number, video, clip])).samples
            wavfile.write(folder / names[-1], 16_000, (samples.clip(-1, 1) * 32767).astype(np.int16))
    return names

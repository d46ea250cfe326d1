import librosa
import numpy as np

from castlist.models.identification.features import LONG_FRAMES, excerpt


def test_long_frames_match_librosa():
    samples = np.random.default_rng(0).normal(0, 3000, 16_000).cumsum().clip(-3e4, 3e4).astype(np.int16)
    power = librosa.feature.melspectrogram(
        y=samples / 32768,
        sr=16_000,
        n_fft=2048,
        win_length=round(0.093 * 16_000),
        hop_length=round(0.023 * 16_000),
        window="hamming",
        n_mels=40,
        fmin=60,
        fmax=7600,
        htk=True,  # the paper's mel formula
        norm=None,
    )
    expected = librosa.feature.mfcc(S=librosa.power_to_db(power, amin=1e-7, top_db=None), n_mfcc=20).T
    np.testing.assert_allclose(LONG_FRAMES.of_samples(samples), expected, atol=0.02)


def test_an_excerpt_is_its_section_and_a_shorter_clip_is_used_whole():
    seconds = np.arange(5 * 16_000) // 16_000
    assert set(excerpt(seconds, (2, 4))) == {2, 3}
    assert set(excerpt(seconds, (2, 5))) == {2, 3, 4}
    assert len(excerpt(seconds, (2, 6))) == len(excerpt(seconds, None)) == len(seconds)

"""Matches a video's speech against the saved voice models."""

import numpy as np

from castlist.formats.saved_model import read_voice
from castlist.models.arrays import Floats, Ints, group_sums, unit
from castlist.models.gallery.speaking import VoiceOdds
from castlist.models.gallery.voices import VoiceGallery
from castlist.models.recording import Recognised
from castlist.models.scene import Stretches
from castlist.models.timeline import seconds
from castlist.models.voice.backends.calibration import SHIPPED
from castlist.models.voice.space import VoiceSpace
from castlist.steps.speech import LEAST_SPEECH_S
from castlist.steps.voice_enrolment import VoiceFiles

SHORTLIST = 5
NO_MATCH = -5.0  # the log odds of someone who was not shortlisted


def voice_odds(recording: Recognised, voices: VoiceGallery, files: VoiceFiles, own_space: VoiceSpace) -> VoiceOdds:
    """One product shortlists the enrolled, so the cost hardly grows with their number."""
    stretches, n_speakers = recording.scene.stretches, len(recording.scene.speakers)
    shown = [voices.index[person] for person in sorted(recording.shown) if person in voices.index]
    speakers: Floats
    by_stretch: Floats
    if not voices.people or not n_speakers:
        listed, speakers = np.zeros(0, int), np.zeros((n_speakers, 0))
        by_stretch = np.zeros((len(stretches.spans), 0))
    elif voices.space:
        heard_s = np.concatenate([np.bincount(stretches.speakers, stretches.heard_s), stretches.heard_s])
        cosines = voices.cosines(np.concatenate([[one.vector for one in recording.scene.speakers], stretches.vectors]))
        alike = cosines.argmax(1)[cosines.max(1) > voices.space.match]
        listed = np.unique(np.concatenate([alike, *(_shortlist(row, shown) for row in cosines[:n_speakers])]))
        odds = voices.log_odds(listed, cosines[:, listed], heard_s) * (heard_s[:, None] > 0)
        speakers, by_stretch = odds[:n_speakers], odds[n_speakers:]
    else:
        listed, speakers = _by_gmm(recording, voices, files, shown)
        by_stretch = np.zeros((len(stretches.spans), len(listed)))
    people = [voices.people[one] for one in listed.tolist()]
    return VoiceOdds(people, voices.shares[listed], speakers, by_stretch, _belonging(stretches, own_space))


def _by_gmm(recording: Recognised, voices: VoiceGallery, files: VoiceFiles, shown: list[int]) -> tuple[Ints, Floats]:
    """The paper preset hears whole speakers only."""
    backends = files.backends
    assert backends.gmm_ubm is not None
    reader = backends.reader(recording.entry.sound)
    odds, scored = np.zeros((len(recording.scene.speakers), len(voices.people))), set(shown)
    for speaker in range(len(odds)):
        if (heard_s := seconds(spans := recording.scene.alone({speaker}))) >= LEAST_SPEECH_S:
            utterance, listed = reader.utterance(spans), list(range(len(voices.people)))
            if backends.ivector:
                listed = _shortlist(backends.ivector.score(voices.vectors, utterance), shown).tolist()
            means = [read_voice(files.model, voices.people[one], files.job_id)["gmm_ubm"] for one in listed]
            odds[speaker] = NO_MATCH
            odds[speaker, listed] = voices.scale.log_odds(backends.gmm_ubm.score(np.array(means), utterance), heard_s)
            scored.update(listed)
    return np.array(sorted(scored), int), odds[:, sorted(scored)]


def _shortlist(scores: Floats, always: list[int]) -> Ints:
    return np.union1d(np.argsort(-scores)[:SHORTLIST], np.array(always, int))


def _belonging(stretches: Stretches, space: VoiceSpace) -> Floats:
    """For each stretch, the log odds that it has the voice of the rest of its speaker."""
    if not stretches.vectors.size:
        return np.zeros(len(stretches.spans))
    own_s, speakers = stretches.heard_s, stretches.speakers
    own = space.centred(stretches.vectors) * own_s[:, None]
    sums = group_sums(own, speakers)
    rest_s = np.bincount(speakers, own_s)[speakers] - own_s
    judged = (own_s > 0) & (rest_s > 1e-3)
    cosines = (unit(own) * unit(sums[speakers] - own)).sum(1)
    return np.asarray(SHIPPED["neural"].log_odds(cosines, own_s * rest_s / (own_s + rest_s + 1e-9)) * judged)

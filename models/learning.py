"""How voices are learned and tried. This module is light, so that `--help` can show the defaults."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Learning:
    seed: int = 0
    # Algorithm 1's threshold on P(s, f), for which the paper gives no value. A lower one also accepts an anchor's voice
    # for the photo beside them, and either face of a split screen.
    theta_p: float = 0.75
    relevance: float = 8.0  # frames at which a MAP mean is halfway from the UBM's to the data's
    components: int = 1024
    ubm_hours: float = 5.0  # about 1,300 frames a component
    em_passes: int = 10
    impostor_ratio: float = 10.0

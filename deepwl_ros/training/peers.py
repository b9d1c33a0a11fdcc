"""What the benchmark runs beside our detector."""

from deepwl_ros.core.settings import Settings
from deepwl_ros.detection.detector import Detector
from deepwl_ros.detection.model import open_session
from deepwl_ros.tools.benchmarks.detector import BASELINE, Peer
from deepwl_ros.tools.evaluation.canny import Canny
from deepwl_ros.training.lraspp import export_lraspp
from deepwl_ros.training.quantise import quantise

TUNED_CANNY = Canny(6.0, 80)  # as `deepwl experiments` chooses it


def build_peers(settings: Settings, everyone: bool) -> dict[str, Peer]:
    """LR-ASPP is timed on an input that is ready, with no resizing before or tracing after."""
    model, inputs = export_lraspp()
    plain = open_session(model.SerializeToString(), settings)
    peers: dict[str, Peer] = {BASELINE: lambda _: plain.run(None, inputs)}
    if everyone:
        int8 = open_session(quantise(model, [inputs]).SerializeToString(), settings)
        peers |= {
            f"{BASELINE}, int8": lambda _: int8.run(None, inputs),
            "Canny": TUNED_CANNY.edges,
            "exhaustive search": Detector(
                search="exhaustive", threads=settings.threads, provider=settings.provider
            ).detect,
        }
    return peers

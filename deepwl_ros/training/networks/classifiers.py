"""The RGB-only WLdetectNets, by the name that a checkpoint stores."""

from deepwl_ros.training.networks.compact import CompactClassifier
from deepwl_ros.training.networks.table1 import TableOneNet

NETWORKS = {"compact": CompactClassifier, "table1": TableOneNet}

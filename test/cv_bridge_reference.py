"""Run by the system Python: pickled image fields in, cv_bridge's BGR bytes out."""

import pickle
import sys

from cv_bridge import CvBridge
from sensor_msgs.msg import Image

messages = [Image(**fields) for fields in pickle.load(sys.stdin.buffer)]
pickle.dump(
    [CvBridge().imgmsg_to_cv2(each, "bgr8").tobytes() for each in messages], sys.stdout.buffer
)

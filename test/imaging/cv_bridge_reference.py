"""Runs under the system's Python, which has the real cv_bridge: IN.npz OUT.npz"""

import sys

import numpy as np
from cv_bridge import CvBridge

if __name__ == "__main__":
    bridge, given, answers = CvBridge(), np.load(sys.argv[1]), {}
    for key in given.files:
        if key.startswith("encode "):
            encoding = key.split()[1]
            message = bridge.cv2_to_imgmsg(given[key], encoding)
            wanted = "passthrough" if "mono" in encoding or "C1" in encoding else "bgr8"
            answers[f"data {encoding}"] = np.frombuffer(bytes(message.data), np.uint8)
            answers[f"step {encoding}"] = message.step
            answers[f"image {encoding}"] = bridge.imgmsg_to_cv2(message, wanted)
        elif key.startswith("decode "):
            _, encoding, *sizes = key.split()
            message = bridge.cv2_to_imgmsg(np.zeros((1, 1), np.uint8))
            message.encoding, message.data = encoding, given[key].tobytes()
            message.height, message.width, message.step = map(int, sizes)
            answers[f"decoded {encoding}"] = bridge.imgmsg_to_cv2(message)
    np.savez(sys.argv[2], **answers)

# Every boundary between water and not-water that was found in one camera frame.

# The header of that frame.
std_msgs/Header header

# Nothing is known: a black, white or covered view, or a boundary that could not be confirmed.
uint8 STATUS_UNUSABLE=0
# There is at least one polyline. A gap between polylines is unknown, not clear.
uint8 STATUS_LINE_FOUND=1
# Water fills the view.
uint8 STATUS_OPEN_WATER=2
# There is no water in view.
uint8 STATUS_NO_WATER=3
uint8 status

# The size of the frame, in pixels. 0 if no frame came in time, or it could not be decoded.
uint32 width
uint32 height

# Empty unless the status is STATUS_LINE_FOUND.
Polyline[] polylines

# Seconds from the decoded frame to the polylines.
float32 processing_time

# Metres of free water about the boat, measured from the origin of the header's frame.
# No value is ever NaN or infinite. Each falls at once, and rises only when the view is steady.
# All three are 0 while the node is blind. Treat silence as 0 too.

# The stamp of the camera frame, and the frame of the scan.
std_msgs/Header header

# Water seen ahead, in a corridor as wide as the boat. 0 if land reaches the foot of the image.
float32 ahead

# The sideways distance to the nearest bank in view on each side, at most the scan's range_max.
# 0 if nothing is known of that side.
float32 left
float32 right

# One stretch of waterline, in order. It is open: the last point does not join the first.

# Pixels of the frame as received, with pixel centres at whole numbers. z is 0.
geometry_msgs/Point32[] points

# One for each point, from 0 to 1.
float32[] confidences

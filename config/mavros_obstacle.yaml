# Give this to mavros_node beside its own parameters, and launch the waterline node with
# scan_frd:=/mavros/obstacle/send imu:=/mavros/imu/data
/**/obstacle:
  ros__parameters:
    # The scan turns with the boat. MAVROS's default would take its first sector for north.
    mav_frame: BODY_FRD

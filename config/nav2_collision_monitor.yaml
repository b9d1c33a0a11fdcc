# Merge this into your Nav2 parameters, and keep your other sources and polygons in their lists.
# It needs Jazzy or later: on Humble, the collision monitor ignores a silent sensor.
collision_monitor:
  ros__parameters:
    base_frame_id: base_link
    odom_frame_id: odom
    cmd_vel_in_topic: cmd_vel_smoothed
    cmd_vel_out_topic: cmd_vel
    state_topic: collision_monitor_state
    transform_tolerance: 0.2
    observation_sources: [waterline]
    waterline:
      type: scan
      topic: /waterline/scan
      # A blind node publishes no scan. The boat stops when the latest one is this old.
      source_timeout: 0.5
    polygons: [WaterlineStop]
    WaterlineStop:
      type: velocity_polygon
      action_type: stop
      # A buoy may fill only one bin of the scan.
      min_points: 1
      # The first that fits the commanded speed is used.
      velocity_polygons: [forward, otherwise]
      forward:
        # For a boat 1 m wide. It must reach past the nearest water in the image: no range is less.
        points: "[[3.0, 1.0], [3.0, -1.0], [0.0, -1.0], [0.0, 1.0]]"
        linear_min: 0.001
        linear_max: 100.0
        theta_min: -100.0
        theta_max: 100.0
      otherwise:
        # The hull alone, so that the boat can still turn or back away.
        points: "[[0.5, 0.5], [0.5, -0.5], [-0.5, -0.5], [-0.5, 0.5]]"
        linear_min: -100.0
        linear_max: 100.0
        theta_min: -100.0
        theta_max: 100.0

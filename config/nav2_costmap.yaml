# Merge this into your Nav2 parameters, and keep your other layers in `plugins`.
# It is a layer of its own, so it can clear only the marks that it made.
# The ranges are for a level camera 1 m up with a 70 degree view: docs/autopilots.md has others.
local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      robot_base_frame: base_link
      rolling_window: true
      width: 24
      height: 24
      resolution: 0.25
      update_frequency: 10.0
      plugins: [waterline_layer, inflation_layer]
      waterline_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        # Keep the higher cost, so that clear water never erases another sensor's obstacle.
        combination_method: 1
        # Nav2's usual heights would drop a bank as soon as the boat pitches.
        min_obstacle_height: -10.0
        max_obstacle_height: 10.0
        # Marking and clearing are apart: Nav2 turns "clear" into a point at the scan's range_max,
        # which a single source would mark as a wall.
        observation_sources: banks open_water open_water_gaps
        banks:
          topic: /waterline/scan
          data_type: LaserScan
          marking: true
          clearing: false
          inf_is_valid: false
          # Under raytrace_max_range, or a mark would stay after its obstacle has gone.
          obstacle_max_range: 8.0
          min_obstacle_height: -10.0
          max_obstacle_height: 10.0
          # Seconds without a scan after which the costmap is stale.
          expected_update_rate: 0.5
        open_water:
          topic: /waterline/scan
          data_type: LaserScan
          marking: false
          clearing: true
          inf_is_valid: true
          # Nearer water is below the image, so it is never cleared.
          raytrace_min_range: 2.5
          # Nav2 adds part of raytrace_min_range to this: clearing ends between 8.5 and 10 m.
          raytrace_max_range: 8.5
          min_obstacle_height: -10.0
          max_obstacle_height: 10.0
        # Rays that start away from the boat skip some cells. These start one cell on, and fill them.
        open_water_gaps:
          topic: /waterline/scan
          data_type: LaserScan
          marking: false
          clearing: true
          inf_is_valid: true
          raytrace_min_range: 2.75
          raytrace_max_range: 8.5
          min_obstacle_height: -10.0
          max_obstacle_height: 10.0
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 2.0
        # With Nav2's default of 10, the cost would be zero within 0.8 m.
        cost_scaling_factor: 1.5

# Merge this into your Nav2 parameters, and keep your other layers in `plugins`.
# It is a layer of its own, so it can clear only the marks that it made.
local_costmap:
  local_costmap:
    ros__parameters:
      rolling_window: true
      width: 50
      height: 50
      resolution: 0.2
      plugins: [waterline_layer, inflation_layer]
      waterline_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        # Keep the higher cost, so that clear water never erases another sensor's obstacle.
        combination_method: 1
        # Nav2's usual heights would drop a bank as soon as the boat pitches.
        min_obstacle_height: -10.0
        max_obstacle_height: 10.0
        # Two sources on one topic: Nav2 turns "clear" into a point at the scan's range_max,
        # which one source would mark as a wall.
        observation_sources: banks open_water
        banks:
          topic: /waterline/scan
          data_type: LaserScan
          marking: true
          clearing: false
          inf_is_valid: false
          obstacle_max_range: 20.0
          min_obstacle_height: -10.0
          max_obstacle_height: 10.0
          expected_update_rate: 0.5
        open_water:
          topic: /waterline/scan
          data_type: LaserScan
          marking: false
          clearing: true
          inf_is_valid: true
          # For a level camera 1 m up with a 70 degree view; see docs/boat.md for yours.
          # Nearer is under the frame. Farther, a thing 25 cm across can be missed.
          raytrace_min_range: 2.5
          raytrace_max_range: 8.0
          min_obstacle_height: -10.0
          max_obstacle_height: 10.0
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 2.0

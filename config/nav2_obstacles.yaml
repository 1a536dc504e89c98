# Add this layer to a Nav2 costmap. Its ranges suit fusion's default `obstacles.range_m` of 500.
local_costmap:
  local_costmap:
    ros__parameters:
      rolling_window: true
      width: 1000
      height: 1000
      resolution: 4.0                 # twice `obstacles.spacing_m`, so that no cell is skipped
      plugins: [contact_layer, inflation_layer]
      contact_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        # The layer and each source both filter by height, and a source's default passes nothing.
        min_obstacle_height: -1000.0
        max_obstacle_height: 1000.0
        observation_sources: contacts clear_water
        contacts:
          topic: /obstacles
          data_type: PointCloud2
          marking: true
          clearing: false
          min_obstacle_height: -1000.0
          max_obstacle_height: 1000.0
          obstacle_max_range: 510.0   # the default is 2.5
          expected_update_rate: 2.0   # seconds; with no watch nothing comes, and Nav2 stops
        clear_water:                  # wipes where contacts were; marking follows clearing
          topic: /clear_water
          data_type: LaserScan
          marking: false
          clearing: true
          min_obstacle_height: -1000.0
          max_obstacle_height: 1000.0
          raytrace_max_range: 510.0
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 40.0
        cost_scaling_factor: 0.1

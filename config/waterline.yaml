# Every parameter at its default. Copy this file, edit it, and launch with params_file:=YOUR_COPY.
# Lengths are pixels of a 1440x1080 frame, and scale with the real frame's diagonal.
/**:
  ros__parameters:
    # guided slides WLpeepholes along the scout's line; exhaustive is the paper's Algorithm 1.
    search: guided
    # The paper's f: use every f-th frame.
    sample_interval: 1

    # The paper's r, s and h. 0 takes the model's own; s/r must be the model's ratio.
    observing_field: 0
    recognizing_field: 0
    stride: 0

    # Points less sure than this are dropped. 0 takes the model's own.
    min_confidence: 0.0
    # false publishes the scout's line unchecked.
    refine: true
    # false judges each frame alone.
    track: true

    # Files made by `deepwl export`. Empty takes the shipped models.
    scout_model: ""
    detect_model: ""
    # A picture shaped like the frame, white where the boat itself is.
    ignore_mask: ""
    # The same as polygons, in fractions of width and height: "0.3,1 0.5,0.8 0.7,1; ..."
    ignore_polygons: ""

    # CPU threads for the networks.
    threads: 2
    # cpu, cuda or tensorrt. A provider that is missing is an error.
    provider: cpu

    # Seconds of repeated pictures after which the camera counts as frozen. 0 never does.
    freeze_timeout: 0.5
    # true draws the WLpeepholes on the debug image, as yellow boxes.
    show_peepholes: false
    # false leaves the node unconfigured, for a lifecycle manager.
    autostart: true

    # The lens comes from CameraInfo. If the camera sends none, give one of these two:
    # the ost.yaml or calibrationdata.tar.gz that camera_calibration saves,
    calibration_file: ""
    # or the degrees from the frame's left edge to its right.
    field_of_view: 0.0

    # Metres need a mounting: camera_height and the lines below it, or "mounting: tf".
    mounting: parameters
    # Metres above the water. 0 is unknown, which gives no metres.
    camera_height: 0.0
    # Metres ahead and left of base_frame.
    camera_x: 0.0
    camera_y: 0.0
    # Degrees: right side down, nose down, and to the left.
    camera_roll: 0.0
    camera_pitch: 0.0
    camera_yaw: 0.0
    # The boat's frame, and the metres of its origin above the water.
    base_frame: base_link
    base_height: 0.0
    # If TF rolls and pitches base_frame, name a frame like it that stays level.
    level_frame: ""
    # Metres. Clearance ahead is measured in a corridor this wide.
    boat_width: 1.0
    # imu, or level to take roll and pitch as zero.
    attitude: imu
    # Degrees that the attitude stays within, nine times in ten.
    attitude_error: 0.5
    # Seconds by which the frames' stamps are later than their exposure.
    camera_delay: 0.0
    # Metres. The range stops sooner if its error demands it.
    max_range: 50.0

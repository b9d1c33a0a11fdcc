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

    # Files made by `deepwl export`. Empty takes the shipped models.
    scout_model: ""
    detect_model: ""
    # A picture shaped like the frame, white where the boat itself is.
    ignore_mask: ""

    # CPU threads for the networks.
    threads: 2
    # cpu or cuda. A provider that is missing is an error.
    provider: cpu

"""The message types that carry video, beside CompressedImage. ROS does not come with them."""

FFMPEG = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
FOXGLOVE = "foxglove_msgs/msg/CompressedVideo"
FIELDS = {
    FFMPEG: """
        std_msgs/Header header
        int32 width
        int32 height
        string encoding
        uint64 pts
        uint8 flags
        bool is_bigendian
        uint8[] data""",
    FOXGLOVE: """
        builtin_interfaces/Time timestamp
        string frame_id
        uint8[] data
        string format""",
}

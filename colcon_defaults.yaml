# colcon stops at the first package.xml, so it has to be told of the nested package.
build:
  paths: [., deepwl_ros_msgs]
list:
  paths: [., deepwl_ros_msgs]
test:
  paths: [., deepwl_ros_msgs]

from deepwl_ros.process import limit_libraries

limit_libraries()

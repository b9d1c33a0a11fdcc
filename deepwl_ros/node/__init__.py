from deepwl_ros.core.process import limit_libraries

limit_libraries()

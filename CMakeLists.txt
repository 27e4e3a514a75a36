cmake_minimum_required(VERSION 3.25)
project(inkvis VERSION 0.1.0 DESCRIPTION "GPU volume visualizer" LANGUAGES C CXX)

include(cmake/Options.cmake)
if(INKVIS_TESTS)
  enable_testing()
endif()

add_subdirectory(kernels)
if(EXISTS ${PROJECT_SOURCE_DIR}/app/volume/CMakeLists.txt)
  add_subdirectory(app/volume)
  add_subdirectory(tests/volume)
endif()

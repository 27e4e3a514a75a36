cmake_minimum_required(VERSION 3.25)
file(STRINGS VERSION version)
project(inkvis VERSION ${version} DESCRIPTION "GPU volume visualizer" LANGUAGES C CXX)

# As part of another project, only the libraries are built, and neither VTK nor OpenGL is needed.
option(INKVIS_APP "Build the program" ${PROJECT_IS_TOP_LEVEL})
include(cmake/Options.cmake)
include(cmake/Cuda.cmake)

add_subdirectory(kernels)
if(INKVIS_APP)
  add_subdirectory(app)
endif()

if(INKVIS_TESTS)
  enable_testing()
  add_subdirectory(tests/kernels)
endif()
if(INKVIS_APP AND (INKVIS_TESTS OR INKVIS_BENCHMARKS OR INKVIS_FUZZ))
  add_subdirectory(tests/volume)
endif()
if(INKVIS_BENCHMARKS)
  add_subdirectory(tests/bench)
endif()

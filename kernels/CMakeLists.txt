# The compute library. It also configures alone: cmake -S kernels -B build-kernels
cmake_minimum_required(VERSION 3.25)
if(NOT PROJECT_NAME STREQUAL "inkvis")
  file(STRINGS ../VERSION version)
  project(inkvis VERSION ${version} LANGUAGES CXX)
  include(../cmake/Options.cmake)
  include(../cmake/Cuda.cmake)
  set(kernels_alone ON)
endif()

# Headers are included as <inkvis/...> in the source tree just as they are once installed.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/include/inkvis SYMBOLIC)
include(GNUInstallDirs)
set(includes $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

add_library(inkvis_compaction INTERFACE)
target_include_directories(inkvis_compaction INTERFACE ${includes})
target_compile_features(inkvis_compaction INTERFACE cuda_std_17)

add_library(inkvis_core STATIC core/buffer.cpp core/free_memory.cpp core/geometry.cpp core/level.cpp)
inkvis_configure(inkvis_core)
target_include_directories(inkvis_core PUBLIC ${includes})

add_library(inkvis_kernels STATIC
  backend/left_out.cpp compaction/strategy.cpp rays/renderer.cpp surface/bit_plane.cpp surface/request.cpp
  streaming/slab_feed.cpp)
inkvis_configure(inkvis_kernels)
find_package(Threads REQUIRED)
target_link_libraries(inkvis_kernels PUBLIC inkvis_core Threads::Threads)
inkvis_portable_sources(inkvis_kernels
  analysis/brick_index.cu analysis/builtin.cu analysis/filters.cu analysis/neighbours.cu analysis/pieces.cu
  analysis/statistics.cu rays/surfaces.cu rays/volume.cu streaming/slab_extraction.cu surface/dressing.cu
  surface/hidden_cells.cu surface/verify.cu)

if(INKVIS_WITH_CUDA)
  file(GLOB strategies CONFIGURE_DEPENDS compaction/strategies/*.cu)
  target_sources(inkvis_kernels PRIVATE ${strategies}
    backend/cuda_backend.cu compaction/radix_sort.cu core/cuda.cpp rays/flags.cu
    surface/cuda/caps.cu surface/cuda/classify.cu surface/cuda/emit.cu surface/cuda/extractor.cu surface/cuda/select.cu)
  target_link_libraries(inkvis_kernels PUBLIC CUDA::cudart_static)
endif()

find_package(TBB QUIET)
find_package(hwy QUIET)
if(TBB_FOUND AND hwy_FOUND)
  set(INKVIS_WITH_CPU ON)
  target_sources(inkvis_kernels PRIVATE
    backend/cpu_backend.cpp compaction/cpu/strategies.cpp surface/cpu/extractor.cpp surface/cpu/stages.cpp)
  target_link_libraries(inkvis_kernels PRIVATE TBB::tbb hwy::hwy)
  # Each instruction set costs compile time, and these add little over their neighbours.
  set_source_files_properties(surface/cpu/stages.cpp PROPERTIES
    COMPILE_OPTIONS -fno-trapping-math # Lets choices between floats vectorise; results are the same.
    COMPILE_DEFINITIONS
    "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
else()
  set(INKVIS_WITH_CPU OFF)
  inkvis_left_out("TBB or Highway" "the CPU back end is left out")
endif()
if(NOT kernels_alone)
  set(INKVIS_WITH_CPU ${INKVIS_WITH_CPU} PARENT_SCOPE)
endif()
target_compile_definitions(inkvis_kernels PUBLIC
  INKVIS_WITH_CUDA=$<BOOL:${INKVIS_WITH_CUDA}> INKVIS_WITH_CPU=$<BOOL:${INKVIS_WITH_CPU}>)

foreach(name compaction core kernels)
  add_library(inkvis::${name} ALIAS inkvis_${name})
  set_target_properties(inkvis_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  include(../cmake/InstallKernels.cmake)
else() # Whoever wants only the header library need not wait for these.
  set_target_properties(inkvis_core inkvis_kernels PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(kernels_alone AND INKVIS_TESTS)
  enable_testing()
  add_subdirectory(../tests/kernels tests)
endif()
if(kernels_alone AND INKVIS_BENCHMARKS)
  add_subdirectory(../tests/bench bench)
endif()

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

add_library(inkvis_core STATIC core/budget.cpp core/buffer.cpp core/free_memory.cpp core/geometry.cpp core/level.cpp)
inkvis_configure(inkvis_core)
target_include_directories(inkvis_core PUBLIC ${includes})

# All that the product computes with.
add_library(inkvis_compute STATIC
  compaction/strategy.cpp device/device.cpp device/staged_copier.cpp device/timer.cpp labels/cell_patterns.cpp
  labels/cpu_relaxing.cpp labels/cpu_stages.cpp labels/net.cpp
  raster/lens.cpp raster/rasteriser.cpp rays/lister.cpp rays/renderer.cpp rays/surface_scene.cpp
  streaming/slab_feed.cpp surface/bit_plane.cpp surface/extractor.cpp surface/request.cpp)
inkvis_configure(inkvis_compute)
# Lets choices between floats vectorise; results are the same.
target_compile_options(inkvis_compute PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=>-fno-trapping-math")
find_package(Threads REQUIRED)
target_link_libraries(inkvis_compute PUBLIC inkvis_core Threads::Threads)
file(GLOB labels CONFIGURE_DEPENDS labels/*.cu)
inkvis_portable_sources(inkvis_compute ${labels}
  analysis/brick_index.cu analysis/builtin.cu analysis/filters.cu analysis/masks.cu analysis/neighbours.cu
  analysis/pack.cu analysis/statistics.cu analysis/widen.cu film/compositor.cu film/overlay.cu mesh/arrays.cu
  mesh/attributes.cu mesh/crossings.cu mesh/depth_sort.cu mesh/deviation.cu
  mesh/enclosure.cu mesh/hidden_cells.cu mesh/orientation.cu mesh/pieces.cu mesh/restoring.cu mesh/rings.cu
  mesh/simplifying.cu mesh/smoothing.cu mesh/subset.cu mesh/triangle_tree.cu raster/light_baker.cu rays/blender.cu
  rays/brick_planes.cu rays/cut.cu rays/slices.cu rays/surfaces.cu rays/volume.cu streaming/slab_extraction.cu)
if(INKVIS_WITH_CUDA)
  target_sources(inkvis_compute PRIVATE
    compaction/radix_sort.cu core/cuda.cpp core/cuda_guest.cpp device/cuda_device.cu raster/cuda_stages.cu
    rays/cuda_lister.cu rays/texture_copy.cu surface/cuda/caps.cu surface/cuda/chain.cu surface/cuda/classify.cu
    surface/cuda/emit.cu surface/cuda/emit_bars.cu surface/cuda/select.cu surface/cuda/select_bars.cu)
  target_link_libraries(inkvis_compute PUBLIC CUDA::cudart_static)
endif()

# With the lab's, four files can be compiled at once. Each more would add about ten seconds of headers.
file(GLOB rays rays/*.cu)
set_source_files_properties(${rays} PROPERTIES UNITY_GROUP rays)
# Finishing moves to the host when memory is short, and must give the same bytes there. So it fuses no multiply and add.
set_source_files_properties(
  mesh/deviation.cu mesh/enclosure.cu mesh/pieces.cu mesh/restoring.cu mesh/rings.cu mesh/simplifying.cu
  mesh/smoothing.cu mesh/subset.cu mesh/triangle_tree.cu
  PROPERTIES UNITY_GROUP finishing COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:CUDA>:-fmad=false>)
set_source_files_properties(${labels} PROPERTIES UNITY_GROUP labels COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:CUDA>:-fmad=false>)

find_package(TBB QUIET)
find_package(hwy QUIET)
if(TBB_FOUND AND hwy_FOUND)
  set(INKVIS_WITH_CPU ON)
  target_sources(inkvis_compute PRIVATE
    compaction/cpu/list.cpp compaction/cpu/single_pass.cpp device/cpu_device.cpp labels/cpu/batches.cpp
    raster/cpu/stages.cpp raster/cpu/strip_shading.cpp rays/cpu_lister.cpp
    surface/cpu/chain.cpp surface/cpu/emit.cpp surface/cpu/stages.cpp)
  target_link_libraries(inkvis_compute PRIVATE TBB::tbb hwy::hwy)
  # Each instruction set costs compile time, and these add little over their neighbours.
  set_source_files_properties(device/cpu_device.cpp labels/cpu/batches.cpp surface/cpu/emit.cpp surface/cpu/stages.cpp
    PROPERTIES COMPILE_DEFINITIONS "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
  # Its loops over single lanes are gathers, of which the compiler would make slower vectors.
  set_source_files_properties(labels/cpu/batches.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
else()
  set(INKVIS_WITH_CPU OFF)
  inkvis_left_out("TBB or Highway" "the CPU back end is left out")
endif()
if(NOT kernels_alone)
  set(INKVIS_WITH_CPU ${INKVIS_WITH_CPU} PARENT_SCOPE)
endif()
target_compile_definitions(inkvis_compute PUBLIC
  INKVIS_WITH_CUDA=$<BOOL:${INKVIS_WITH_CUDA}> INKVIS_WITH_CPU=$<BOOL:${INKVIS_WITH_CPU}>)
set(libraries core compute)

# The lab's rival strategies, and the released Backend, which offers them all.
if(INKVIS_LAB)
  add_library(inkvis_kernels STATIC backend/backend.cpp lab/cuda/strategies.cpp lab/rivals.cpp)
  inkvis_configure(inkvis_kernels)
  target_link_libraries(inkvis_kernels PUBLIC inkvis_compute)
  inkvis_portable_sources(inkvis_kernels lab/made_array.cu lab/verify.cu)
  if(INKVIS_WITH_CUDA)
    file(GLOB rivals CONFIGURE_DEPENDS lab/cuda/*.cu)
    target_sources(inkvis_kernels PRIVATE ${rivals})
  endif()
  if(INKVIS_WITH_CPU)
    target_sources(inkvis_kernels PRIVATE lab/cpu/arrays.cpp lab/cpu/cells.cpp lab/cpu/rivals.cpp lab/cpu/strategies.cpp)
    target_link_libraries(inkvis_kernels PRIVATE TBB::tbb)
  endif()
  list(APPEND libraries kernels)
endif()

foreach(name compaction ${libraries})
  add_library(inkvis::${name} ALIAS inkvis_${name})
  set_target_properties(inkvis_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
endforeach()

list(TRANSFORM libraries PREPEND inkvis_)
if(PROJECT_IS_TOP_LEVEL)
  include(../cmake/InstallKernels.cmake)
else() # Whoever wants only the header library need not wait for these.
  set_target_properties(${libraries} PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(kernels_alone AND INKVIS_TESTS)
  enable_testing()
  add_subdirectory(../tests/kernels tests)
endif()
if(kernels_alone AND INKVIS_BENCHMARKS)
  add_subdirectory(../tests/bench bench)
endif()

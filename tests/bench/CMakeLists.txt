function(inkvis_add_benchmark name)
  add_executable(${name} ${ARGN})
  inkvis_configure(${name})
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE inkvis::kernels)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

if(INKVIS_WITH_CUDA)
  # Together, they read Thrust's and CUB's headers once.
  add_library(inkvis_bench_kernels STATIC compaction.cu grains.cu resample.cu textbook.cu)
  inkvis_configure(inkvis_bench_kernels)
  target_include_directories(inkvis_bench_kernels PRIVATE ..)
  target_link_libraries(inkvis_bench_kernels PUBLIC inkvis::kernels)

  inkvis_add_benchmark(bench_compaction compaction_main.cpp)
  target_link_libraries(bench_compaction PRIVATE inkvis_bench_kernels)
endif()

if(INKVIS_WITH_CUDA AND TARGET inkvis_flying_edges AND TARGET inkvis_gl)
  inkvis_add_benchmark(inkvis_bench main.cpp cpu.cpp extraction.cpp finishing.cpp labels.cpp layers.cpp meshes.cpp pictures.cpp streaming.cpp)
  target_link_libraries(inkvis_bench PRIVATE inkvis_bench_kernels inkvis_gl inkvis_flying_edges)
  target_compile_options(inkvis_bench PRIVATE -O0) # It only drives the timed code.
endif()

if(TARGET inkvis_volume)
  inkvis_add_benchmark(bench_reading reading.cpp)
  target_link_libraries(bench_reading PRIVATE inkvis_volume)
endif()

if(TARGET inkvis_flying_edges)
  find_package(VTK QUIET COMPONENTS FiltersCore RenderingOpenGL2)
  if(TARGET VTK::RenderingOpenGL2)
    inkvis_add_benchmark(bench_vtk_frames vtk_frames.cpp)
    target_link_libraries(bench_vtk_frames PRIVATE VTK::FiltersCore VTK::RenderingOpenGL2)
  endif()
endif()

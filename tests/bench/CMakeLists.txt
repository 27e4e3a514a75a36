function(inkvis_add_benchmark name)
  add_executable(${name} ${ARGN})
  inkvis_configure(${name})
  target_include_directories(${name} PRIVATE ..)
  target_link_libraries(${name} PRIVATE inkvis::kernels)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endfunction()

if(INKVIS_WITH_CUDA)
  inkvis_add_benchmark(bench_compaction compaction.cu)
endif()

if(INKVIS_WITH_CUDA AND TARGET inkvis_flying_edges AND TARGET inkvis_gl)
  inkvis_add_benchmark(inkvis_bench main.cpp cpu.cpp extraction.cpp finishing.cpp meshes.cpp pictures.cpp resample.cu
                       streaming.cpp textbook.cu)
  target_link_libraries(inkvis_bench PRIVATE inkvis_gl inkvis_flying_edges)
  target_compile_options(inkvis_bench PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>) # It only drives the timed code.
endif()

if(TARGET inkvis_flying_edges)
  find_package(VTK QUIET COMPONENTS FiltersCore RenderingOpenGL2)
  if(TARGET VTK::RenderingOpenGL2)
    inkvis_add_benchmark(bench_vtk_frames vtk_frames.cpp)
    target_link_libraries(bench_vtk_frames PRIVATE VTK::FiltersCore VTK::RenderingOpenGL2)
  endif()
endif()

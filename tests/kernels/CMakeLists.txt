inkvis_add_test(kernel_tests
  SOURCES analysis_test.cpp arrays_test.cpp bars_test.cpp case_table_test.cpp crossings_test.cpp device_test.cpp fan_test.cpp
  film_test.cpp labels_test.cpp light_test.cpp memory_test.cpp raster_test.cpp rays_test.cpp
  simplifying_test.cpp smoothing_test.cpp soft_double_test.cpp streaming_test.cpp surface_test.cpp
  LIBRARIES inkvis::kernels)
if(INKVIS_WITH_CPU)
  find_package(hwy REQUIRED)
  target_sources(kernel_tests PRIVATE instruction_sets_test.cpp node_batches_test.cpp)
  target_link_libraries(kernel_tests PRIVATE hwy::hwy)
endif()
if(INKVIS_WITH_CUDA)
  target_sources(kernel_tests PRIVATE compaction_test.cu marks_test.cu pinning_test.cpp scanner_test.cu strategies_test.cu)
endif()

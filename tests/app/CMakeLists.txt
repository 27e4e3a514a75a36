inkvis_add_test(scene_tests SOURCES engine_test.cpp levels_test.cpp limits_test.cpp scene_test.cpp session_test.cpp
                single_pass_test.cpp text_test.cpp LIBRARIES inkvis_lab)
if(TARGET inkvis_gl)
  inkvis_add_test(render_tests SOURCES annotations_test.cpp frames_test.cpp looks_test.cpp pace_test.cpp
                  painter_choice_test.cpp render_test.cpp LIBRARIES inkvis_gl)
endif()

find_package(VTK QUIET COMPONENTS CommonCore CommonDataModel FiltersCore IOXML)
if(TARGET VTK::FiltersCore)
  add_library(inkvis_flying_edges STATIC flying_edges.cpp)
  inkvis_configure(inkvis_flying_edges)
  target_include_directories(inkvis_flying_edges PUBLIC ..)
  target_link_libraries(inkvis_flying_edges PUBLIC inkvis::core PRIVATE VTK::CommonCore VTK::CommonDataModel VTK::FiltersCore)
  inkvis_add_test(oracle_tests SOURCES oracle_test.cpp LIBRARIES inkvis_mesh inkvis::kernels inkvis_flying_edges VTK::IOXML)
else()
  inkvis_left_out("VTK::FiltersCore" "nothing is compared with Flying Edges")
endif()

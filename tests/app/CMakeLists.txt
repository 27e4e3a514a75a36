inkvis_add_test(scene_tests SOURCES levels_test.cpp limits_test.cpp scene_test.cpp session_test.cpp single_pass_test.cpp
                LIBRARIES inkvis_scene)
if(INKVIS_SANITIZE STREQUAL "thread")
  # ThreadSanitizer takes each reuse of a block in TBB's own allocator for a race. TBB loads that allocator from its
  # own folder, so a lone copy of TBB uses malloc.
  find_package(TBB REQUIRED)
  add_custom_command(TARGET scene_tests POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:TBB::tbb>
                     $<TARGET_FILE_DIR:scene_tests>/$<TARGET_SONAME_FILE_NAME:TBB::tbb>)
  set_target_properties(scene_tests PROPERTIES BUILD_RPATH $ORIGIN)
endif()
if(TARGET inkvis_render)
  inkvis_add_test(render_tests SOURCES annotations_test.cpp render_test.cpp LIBRARIES inkvis_render)
endif()

find_package(VTK QUIET COMPONENTS CommonCore CommonDataModel FiltersCore IOXML)
if(TARGET VTK::FiltersCore)
  add_library(inkvis_flying_edges STATIC flying_edges.cpp)
  inkvis_configure(inkvis_flying_edges)
  target_include_directories(inkvis_flying_edges PUBLIC ..)
  target_link_libraries(inkvis_flying_edges PUBLIC inkvis::core PRIVATE VTK::CommonCore VTK::CommonDataModel VTK::FiltersCore)
  inkvis_add_test(oracle_tests SOURCES oracle_test.cpp LIBRARIES inkvis_mesh inkvis_flying_edges VTK::IOXML)
else()
  inkvis_left_out("VTK::FiltersCore" "nothing is compared with Flying Edges")
endif()

# The real program, driven from outside.
inkvis_find_python(INKVIS_TEST_PYTHON "pytest, numpy, PIL, meshio")
if(NOT INKVIS_TEST_PYTHON)
  inkvis_left_out("A Python with pytest, NumPy, Pillow and meshio" "the program is not tested from outside")
  return()
endif()

# Stand-ins for a driver's failures, which test_faults.py finds in this folder of the build.
if(INKVIS_WITH_CUDA)
  add_library(old_driver SHARED old_driver.cpp)
  set_target_properties(old_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY old_driver)
  add_library(failing_kernel MODULE failing_kernel.cu)
  inkvis_configure(old_driver)
  inkvis_configure(failing_kernel)
endif()

file(GLOB system_tests CONFIGURE_DEPENDS test_*.py)
if(NOT TARGET inkvis_ui)
  list(FILTER system_tests EXCLUDE REGEX "/test_window[^/]*$")
endif()
if(NOT TARGET inkvis_render)
  list(FILTER system_tests INCLUDE REGEX "/test_(advice|extract|setup).py$")
endif()
foreach(file IN LISTS system_tests)
  cmake_path(GET file STEM name)
  add_test(NAME system.${name} COMMAND ${INKVIS_TEST_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${file})
  # A file none of whose tests could run here must not count as passed.
  set_tests_properties(system.${name} PROPERTIES ENVIRONMENT "INKVIS=$<TARGET_FILE:inkvis>" TIMEOUT 900 COST 60
                       SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
endforeach()

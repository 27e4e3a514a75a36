# The Python package, as it is once scripts/wheel has built it and pip has installed it.
find_program(INKVIS_DPKG dpkg-query)
if(NOT TARGET inkvis_render OR NOT INKVIS_DPKG OR NOT CMAKE_CXX_COMPILER MATCHES "^/usr/")
  inkvis_left_out("Debian's or Ubuntu's own compiler" "the Python package is not tested")
  return()
endif()

# With this build's options, a compiler cache has nearly all of the wheel's objects already.
set(environment ${CMAKE_CURRENT_BINARY_DIR}/environment)
add_test(NAME python.install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install ${environment} -Ccmake.define.INKVIS_WERROR=${INKVIS_WERROR})
list(JOIN CMAKE_CUDA_ARCHITECTURES "\\;" architectures)
set_tests_properties(python.install PROPERTIES FIXTURES_SETUP python TIMEOUT 3000 COST 1000
                     ENVIRONMENT "CUDAARCHS=${architectures};INKVIS_CUDA=${INKVIS_WITH_CUDA}")

file(GLOB python_tests CONFIGURE_DEPENDS test_*.py)
foreach(file IN LISTS python_tests)
  cmake_path(GET file STEM name)
  add_test(NAME python.${name} COMMAND ${CMAKE_COMMAND} -E env ${environment}/bin/python -B -m pytest -q -rs -p no:cacheprovider ${file})
  # A file none of whose tests could run here must not count as passed.
  set_tests_properties(python.${name} PROPERTIES FIXTURES_REQUIRED python TIMEOUT 900 SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in")
endforeach()
set_tests_properties(python.test_gpu PROPERTIES RUN_SERIAL ON)

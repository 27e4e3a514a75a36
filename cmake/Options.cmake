# Settings shared by the whole project and by kernels/ configured alone.
include_guard(GLOBAL)
include(${CMAKE_CURRENT_LIST_DIR}/Unity.cmake)

option(INKVIS_WERROR "Treat warnings as errors" OFF)
option(INKVIS_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(INKVIS_BENCHMARKS "Build the benchmarks" OFF)
option(INKVIS_PYTHON "Build the Python package's libraries; pip turns this on" OFF)
option(INKVIS_LAB "Build the strategy lab, `compare`, and inkvis::kernels" ON)
if(NOT INKVIS_LAB AND (INKVIS_TESTS OR INKVIS_BENCHMARKS))
  message(FATAL_ERROR "The tests and benchmarks need the lab. Turn INKVIS_LAB on, or INKVIS_TESTS and INKVIS_BENCHMARKS off.")
endif()
set(INKVIS_SANITIZE "" CACHE STRING "Host sanitizers, such as address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Tells the builder what a missing library costs.
function(inkvis_left_out missing consequence)
  message(NOTICE "inkvis: ${missing} was not found, so ${consequence}")
endfunction()

# Sets RESULT to a Python that has the MODULES ("a, b"). The first on PATH is often a private one without them.
function(inkvis_find_python result modules)
  get_filename_component(python_folder "${Python_EXECUTABLE}" DIRECTORY) # pip's own, which has what the build asks for.
  find_program(${result} python3 HINTS ${python_folder} PATHS /usr/bin VALIDATOR inkvis_has_modules)
endfunction()

function(inkvis_has_modules verdict candidate)
  execute_process(COMMAND ${candidate} -c "import ${modules}" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${verdict} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Gives one of our targets the project's language level, warnings and sanitizers.
function(inkvis_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CUDA_STANDARD 20 CUDA_EXTENSIONS OFF)
  # Without contraction, the CPU back end writes the same bytes whichever instruction set it picks.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers;-ffp-contract=off;-fno-math-errno>"
    "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers,-ffp-contract=off,-fno-math-errno>")
  if(INKVIS_UNITY)
    cmake_language(EVAL CODE "cmake_language(DEFER CALL inkvis_unify ${target})")
  endif()
  if(INKVIS_WERROR)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings;-Xcompiler=-Werror>")
  endif()
  if(INKVIS_SANITIZE)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${INKVIS_SANITIZE};-fno-sanitize-recover=all;-fno-omit-frame-pointer>")
    target_link_options(${target} PRIVATE -fsanitize=${INKVIS_SANITIZE})
  endif()
endfunction()

# inkvis_add_test(NAME SOURCES file... LIBRARIES target...): one GoogleTest program, each case a CTest test.
function(inkvis_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES")
  find_package(GTest REQUIRED)
  include(GoogleTest)
  add_executable(${name} ${ARG_SOURCES})
  inkvis_configure(${name})
  target_compile_options(${name} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Og>") # It builds a sixth sooner than -O1.
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../tests)
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gmock GTest::gtest_main)
  if(INKVIS_SANITIZE STREQUAL "thread")
    # ThreadSanitizer takes each reuse of a block in TBB's own allocator for a race. TBB loads that allocator from its
    # own folder, so a lone copy of TBB uses malloc.
    find_package(TBB REQUIRED)
    target_sources(${name} PRIVATE ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../tests/under_thread_sanitizer.cpp)
    target_link_libraries(${name} PRIVATE TBB::tbb)
    add_custom_command(TARGET ${name} POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:TBB::tbb>
                       $<TARGET_FILE_DIR:${name}>/$<TARGET_SONAME_FILE_NAME:TBB::tbb>)
    set_target_properties(${name} PROPERTIES BUILD_RPATH $ORIGIN)
  endif()
  set(options DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 600)
  # Some tests take nearly all of a GPU's memory, and others measure it.
  set(on_gpu "*/cuda:OnGpu.*")
  gtest_discover_tests(${name} TEST_FILTER "-${on_gpu}" ${options})
  gtest_discover_tests(${name} TEST_FILTER "${on_gpu}" ${options} RUN_SERIAL ON)
endfunction()

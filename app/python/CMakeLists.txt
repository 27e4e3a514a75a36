# The Python package. One shared library holds the engine, so that the module, the command and the window share it.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The libraries and programs of the package lie in one folder, and find each other there.
function(inkvis_package_part target)
  inkvis_configure(${target})
  target_include_directories(${target} PRIVATE $<TARGET_PROPERTY:inkvis_cli,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:inkvis_cli,INTERFACE_COMPILE_DEFINITIONS>)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  # Another library's copy of a function must not be taken for ours.
  target_link_options(${target} PRIVATE LINKER:--as-needed LINKER:-Bsymbolic-functions)
  set_target_properties(${target} PROPERTIES INSTALL_RPATH $ORIGIN INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS ${target} DESTINATION inkvis COMPONENT python EXCLUDE_FROM_ALL)
endfunction()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(inkvis_shared SHARED ${sources})
inkvis_package_part(inkvis_shared)
set_target_properties(inkvis_shared PROPERTIES OUTPUT_NAME inkvis)
target_link_libraries(inkvis_shared PRIVATE inkvis_cli ${CMAKE_DL_LIBS})
foreach(name core compute kernels base volume mesh engine scene session lab render glad gl ui serve cli)
  set_target_properties(inkvis_shared PROPERTIES LINK_LIBRARY_OVERRIDE_inkvis_${name} WHOLE_ARCHIVE)
endforeach()

add_executable(inkvis_command ../main.cpp)
inkvis_package_part(inkvis_command)
set_target_properties(inkvis_command PROPERTIES OUTPUT_NAME inkvis-command)
target_link_libraries(inkvis_command PRIVATE inkvis_shared)

if(INKVIS_WITH_WINDOW)
  target_sources(inkvis_shared PRIVATE window/loader.cpp)
  add_library(inkvis_window MODULE window/entry.cpp $<TARGET_OBJECTS:inkvis_desktop>)
  inkvis_package_part(inkvis_window)
  target_link_libraries(inkvis_window PRIVATE inkvis_shared inkvis_imgui glfw fmt::fmt TBB::tbb
    $<TARGET_NAME_IF_EXISTS:PkgConfig::gio>)
  target_link_options(inkvis_window PRIVATE LINKER:--no-undefined)
endif()

file(GLOB sources CONFIGURE_DEPENDS module/*.cpp)
nanobind_add_module(_core STABLE_ABI NB_SUPPRESS_WARNINGS PROTECT_STACK NOMINSIZE ${sources})
inkvis_package_part(_core)
target_compile_definitions(_core PRIVATE INKVIS_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE inkvis_shared fmt::fmt TBB::tbb)

add_custom_target(inkvis_python)
add_dependencies(inkvis_python _core inkvis_command)
if(INKVIS_WITH_WINDOW)
  add_dependencies(inkvis_python inkvis_window)
endif()

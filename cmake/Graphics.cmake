# Finds what drawing and the window need, and generates the OpenGL loader.
find_package(OpenGL REQUIRED COMPONENTS OpenGL EGL)
find_package(glfw3 3.3 REQUIRED)
find_package(PNG REQUIRED)
find_package(PkgConfig REQUIRED)

# The first Python on PATH is often a private one that lacks the system's packages.
function(inkvis_has_glad result candidate)
  execute_process(COMMAND ${candidate} -c "import glad.generator.c" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(INKVIS_GLAD_PYTHON python3 PATHS /usr/bin VALIDATOR inkvis_has_glad)
if(NOT INKVIS_GLAD_PYTHON)
  message(FATAL_ERROR "No Python with glad 2 was found. Install python3-glad, or run ./run, which does.")
endif()
set(glad_dir ${CMAKE_CURRENT_BINARY_DIR}/glad)
add_custom_command(OUTPUT ${glad_dir}/src/gl.c ${glad_dir}/include/glad/gl.h
  COMMAND ${INKVIS_GLAD_PYTHON} -m glad --quiet --reproducible --api gl:core=4.5 --extensions GL_KHR_debug --out-path ${glad_dir} c
          2>${CMAKE_CURRENT_BINARY_DIR}/glad.log
  COMMENT "Generating the OpenGL loader")
add_library(inkvis_glad STATIC ${glad_dir}/src/gl.c)
target_include_directories(inkvis_glad SYSTEM PUBLIC ${glad_dir}/include)

add_library(inkvis_imgui INTERFACE)
find_package(imgui CONFIG QUIET)
if(TARGET imgui::imgui)
  target_link_libraries(inkvis_imgui INTERFACE imgui::imgui)
else()
  pkg_check_modules(imgui REQUIRED IMPORTED_TARGET imgui)
  target_link_libraries(inkvis_imgui INTERFACE PkgConfig::imgui)
endif()
find_path(INKVIS_IMGUI_BACKENDS imgui_impl_glfw.h PATH_SUFFIXES imgui/backends imgui backends REQUIRED)
target_include_directories(inkvis_imgui SYSTEM INTERFACE ${INKVIS_IMGUI_BACKENDS})
find_path(INKVIS_STB stb_truetype.h PATH_SUFFIXES stb REQUIRED)

foreach(weight Regular SemiBold)
  find_file(INKVIS_FONT_${weight} NAMES Inter-${weight}.otf Inter-${weight}.ttf DejaVuSans.ttf
            PATH_SUFFIXES share/fonts/opentype/inter share/fonts/truetype/inter share/fonts/inter fonts share/fonts/truetype/dejavu
            PATHS ${CMAKE_PREFIX_PATH} ENV CONDA_PREFIX /usr)
endforeach()
if(INKVIS_FONT_Regular AND INKVIS_FONT_SemiBold)
  set(inkvis_fonts regular-font ${INKVIS_FONT_Regular} bold-font ${INKVIS_FONT_SemiBold})
else()
  message(NOTICE "inkvis: the Inter font was not found, so the window uses a plain one and saved pictures have no labels")
endif()

# Finds what `render`, OpenGL and the window need. It sets INKVIS_WITH_RENDER, INKVIS_WITH_OPENGL and INKVIS_WITH_WINDOW,
# each of which needs those before it.
set(INKVIS_WITH_RENDER OFF)
set(INKVIS_WITH_OPENGL OFF)
set(INKVIS_WITH_WINDOW OFF)

find_package(PNG QUIET)
if(NOT TARGET PNG::PNG)
  inkvis_left_out(libpng "there is no window and no `render`")
  return()
endif()
set(INKVIS_WITH_RENDER ON)

# Dear ImGui ships a copy of stb_truetype, which serves where stb itself is not packaged.
find_file(INKVIS_TRUETYPE NAMES imstb_truetype.h stb_truetype.h PATH_SUFFIXES stb imgui)
function(inkvis_find_font result)
  find_file(${result} NAMES ${ARGN} DejaVuSans.ttf PATHS ${CMAKE_PREFIX_PATH} ENV CONDA_PREFIX /usr
            PATH_SUFFIXES share/fonts/opentype/inter share/fonts/truetype/inter share/fonts/inter fonts share/fonts/truetype/dejavu)
endfunction()
inkvis_find_font(INKVIS_FONT_Regular Inter-Regular.otf Inter-Regular.ttf Ubuntu-R.ttf)
inkvis_find_font(INKVIS_FONT_SemiBold Inter-SemiBold.otf Inter-SemiBold.ttf Ubuntu-M.ttf)
if(INKVIS_FONT_Regular AND INKVIS_FONT_SemiBold)
  set(inkvis_fonts regular-font ${INKVIS_FONT_Regular} bold-font ${INKVIS_FONT_SemiBold})
else()
  inkvis_left_out("The Inter font" "the window uses a plain one and saved pictures have no labels")
endif()
if(NOT INKVIS_TRUETYPE)
  inkvis_left_out(stb_truetype "saved pictures have no labels")
endif()

find_package(OpenGL QUIET COMPONENTS OpenGL EGL)
inkvis_find_python(INKVIS_GLAD_PYTHON glad.generator.c)
if(NOT TARGET OpenGL::EGL)
  inkvis_left_out(EGL "there is no window and no `--raster gl`")
  return()
elseif(NOT INKVIS_GLAD_PYTHON)
  inkvis_left_out("A Python with glad 2" "there is no window and no `--raster gl`")
  return()
endif()
set(INKVIS_WITH_OPENGL ON)

# conda's EGL does not look in the folder where conda's Mesa lists itself.
cmake_path(GET OPENGL_egl_LIBRARY PARENT_PATH egl_folder)
cmake_path(SET egl_drivers NORMALIZE ${egl_folder}/../share/glvnd/egl_vendor.d)

set(glad_dir ${CMAKE_CURRENT_BINARY_DIR}/glad)
add_custom_command(OUTPUT ${glad_dir}/src/gl.c ${glad_dir}/include/glad/gl.h
  COMMAND ${INKVIS_GLAD_PYTHON} -m glad --quiet --reproducible --api gl:core=4.5 --extensions GL_KHR_debug --out-path ${glad_dir} c
          2>${CMAKE_CURRENT_BINARY_DIR}/glad.log
  COMMENT "Generating the OpenGL loader")
add_library(inkvis_glad STATIC ${glad_dir}/src/gl.c)
set_target_properties(inkvis_glad PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(inkvis_glad SYSTEM PUBLIC ${glad_dir}/include)

# ImGui's CMake package asks for every back end's SDK, Vulkan's among them, so its library is looked for directly.
find_package(glfw3 3.3 QUIET)
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(imgui QUIET IMPORTED_TARGET imgui)
endif()
find_library(INKVIS_IMGUI_LIBRARY imgui)
find_path(INKVIS_IMGUI_HEADERS imgui.h PATH_SUFFIXES imgui)
find_path(INKVIS_IMGUI_BACKENDS imgui_impl_glfw.h PATH_SUFFIXES imgui/backends imgui backends)
if(NOT TARGET glfw)
  inkvis_left_out("GLFW 3.3" "there is no window")
elseif(NOT INKVIS_IMGUI_LIBRARY OR NOT INKVIS_IMGUI_HEADERS OR NOT INKVIS_IMGUI_BACKENDS)
  inkvis_left_out("Dear ImGui with its GLFW back end" "there is no window")
else()
  set(INKVIS_WITH_WINDOW ON)
  add_library(inkvis_imgui INTERFACE)
  target_include_directories(inkvis_imgui SYSTEM INTERFACE ${INKVIS_IMGUI_HEADERS} ${INKVIS_IMGUI_BACKENDS})
  target_link_libraries(inkvis_imgui INTERFACE $<IF:$<TARGET_EXISTS:PkgConfig::imgui>,PkgConfig::imgui,${INKVIS_IMGUI_LIBRARY}>)
endif()

# Headers are included as <inkvis/...> in the source tree just as they are once installed.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/include/inkvis SYMBOLIC)

add_library(inkvis_core STATIC core/buffer.cpp core/geometry.cpp)
add_library(inkvis::core ALIAS inkvis_core)
inkvis_configure(inkvis_core)
target_include_directories(inkvis_core PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>)

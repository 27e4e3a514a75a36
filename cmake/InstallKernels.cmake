# Installs the libraries and their CMake package. Included from kernels/.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/inkvis)
configure_package_config_file(../cmake/inkvis-config.cmake.in inkvis-config.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(inkvis-config-version.cmake COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
# The `compaction` component needs no build: cmake --install BUILD --component compaction
install(TARGETS inkvis_compaction EXPORT compaction)
install(EXPORT compaction NAMESPACE inkvis:: DESTINATION ${package_dir} COMPONENT compaction)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/inkvis-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/inkvis-config-version.cmake
        DESTINATION ${package_dir} COMPONENT compaction)
install(FILES compaction.cuh DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/inkvis COMPONENT compaction)
install(FILES compaction/compactor.cuh compaction/grid.cuh compaction/select.cuh compaction/tile.cuh compaction/warp.cuh
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/inkvis/compaction COMPONENT compaction)

if(NOT INKVIS_LAB)
  return()
endif()
install(TARGETS ${libraries} EXPORT kernels COMPONENT kernels)
install(EXPORT kernels NAMESPACE inkvis:: DESTINATION ${package_dir} COMPONENT kernels)
# Installed headers are a promise, so only the interface goes; the stages stay free to change.
foreach(header
    analysis/brick_index.hpp analysis/builtin.hpp backend/backend.hpp compaction/strategy.hpp core/budget.hpp
    core/buffer.hpp core/error.hpp core/geometry.hpp core/interval.hpp core/level.hpp core/mesh.hpp core/portable.hpp
    core/vec.hpp core/volume_view.hpp device/device.hpp surface/extractor.hpp surface/request.hpp)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/inkvis/${folder} COMPONENT kernels)
endforeach()
# As released, this header also declares Backend. Within the tree, that would make the folders include each other.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS analysis/statistics.hpp)
file(READ analysis/statistics.hpp statistics)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/installed/statistics.hpp "${statistics}\n#include \"inkvis/backend/backend.hpp\"\n")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/installed/statistics.hpp
        DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/inkvis/analysis COMPONENT kernels)

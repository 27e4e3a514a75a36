add_library(inkvis_volume STATIC
  assemble.cpp collections.cpp formats.cpp load.cpp mosaic.cpp packed.cpp placement.cpp selection.cpp source.cpp
  io/bytes.cpp io/compression.cpp io/encodings.cpp io/parallel.cpp io/paths.cpp io/scanner.cpp io/stored_type.cpp
  io/text.cpp
  formats/cube.cpp formats/metaimage.cpp formats/mrc.cpp formats/nifti.cpp formats/npy.cpp formats/nrrd.cpp
  formats/raw.cpp formats/text_header.cpp formats/vtk_grid.cpp formats/vtk_legacy.cpp)
inkvis_configure(inkvis_volume)
target_include_directories(inkvis_volume PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)

find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)
target_link_libraries(inkvis_volume PUBLIC inkvis::core PRIVATE Threads::Threads ZLIB::ZLIB)

# inkvis_volume_feature(NAME WITHOUT text LIBRARIES target... [SOURCES file...])
# Defines INKVIS_HAS_<NAME> as 1 if all the targets exist, and otherwise as 0, saying what is lost.
function(inkvis_volume_feature name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "WITHOUT" "LIBRARIES;SOURCES")
  set(found 1)
  foreach(library IN LISTS ARG_LIBRARIES)
    if(NOT TARGET ${library})
      set(found 0)
      message(STATUS "inkvis: ${library} was not found, so ${ARG_WITHOUT}")
    endif()
  endforeach()
  target_compile_definitions(inkvis_volume PRIVATE INKVIS_HAS_${name}=${found})
  if(found)
    target_sources(inkvis_volume PRIVATE ${ARG_SOURCES})
    target_link_libraries(inkvis_volume PRIVATE ${ARG_LIBRARIES})
    set_property(TARGET inkvis_volume APPEND PROPERTY INKVIS_FEATURES ${name})
  endif()
endfunction()

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(isal QUIET IMPORTED_TARGET libisal)
endif()
find_package(BZip2 QUIET)
find_package(VTK QUIET COMPONENTS CommonCore IOCore IOXMLParser)

inkvis_volume_feature(ISAL LIBRARIES PkgConfig::isal WITHOUT "gzip data is read by zlib, which is slower")
inkvis_volume_feature(BZIP2 LIBRARIES BZip2::BZip2 WITHOUT "bzip2 data cannot be read")
inkvis_volume_feature(VTK LIBRARIES VTK::CommonCore VTK::IOCore VTK::IOXMLParser
  SOURCES formats/vtk_document.cpp formats/vtk_xml.cpp WITHOUT ".vti, .vtr and .pvd files cannot be read")
target_compile_definitions(inkvis_volume PRIVATE INKVIS_HAS_HDF5=0 INKVIS_HAS_TIFF=0 INKVIS_HAS_PNG=0)

add_library(inkvis_volume STATIC
  advice.cpp array_source.cpp assemble.cpp bit_grid.cpp collections.cpp file_source.cpp foreign.cpp formats.cpp
  image_grid.cpp label_columns.cpp label_values.cpp mosaic.cpp named_labels.cpp packed.cpp placement.cpp row_source.cpp
  slices.cpp subset.cpp
  io/bytes.cpp io/compression.cpp io/encodings.cpp io/numbered.cpp io/parallel.cpp io/paths.cpp io/scanner.cpp
  io/stored_type.cpp io/numbers.cpp
  chunks/chunked_array.cpp chunks/chunked_grid.cpp chunks/codecs.cpp chunks/missing_values.cpp chunks/roles.cpp
  chunks/store.cpp chunks/tile_assembler.cpp chunks/variables.cpp
  resampling/other_grids.cpp zarr/arrays.cpp zarr/chunk_files.cpp zarr/hierarchy.cpp zarr/ome_image.cpp formats/zarr.cpp
  dicom/character_sets.cpp dicom/empty_frames.cpp dicom/file.cpp dicom/frames.cpp dicom/jpeg_frame.cpp
  dicom/keyed_frames.cpp dicom/pixels.cpp dicom/rle.cpp dicom/segments.cpp dicom/stacks.cpp dicom/steps.cpp
  formats/bmp.cpp formats/cube.cpp formats/dicom.cpp formats/file_series.cpp formats/metaimage.cpp formats/mrc.cpp
  formats/nifti.cpp formats/npy.cpp formats/nrrd.cpp formats/raw.cpp formats/slicer_segments.cpp
  molecule.cpp formats/mgh.cpp formats/netcdf.cpp formats/text_header.cpp formats/vtk_grid.cpp formats/vtk_legacy.cpp)
inkvis_configure(inkvis_volume)
if(CMAKE_BUILD_TYPE STREQUAL "Release" AND NOT INKVIS_SANITIZE)
  # Most files only read headers, and build much sooner so. Those that loop over samples keep the full optimisation.
  target_compile_options(inkvis_volume PRIVATE -O1)
  set_source_files_properties(assemble.cpp bit_grid.cpp label_values.cpp mosaic.cpp packed.cpp subset.cpp
    chunks/chunked_grid.cpp chunks/codecs.cpp chunks/missing_values.cpp dicom/segments.cpp dicom/jpeg_2000.cpp
    dicom/jpeg_8_bit.cpp dicom/jpeg_12_bit.cpp dicom/jpeg_lossless.cpp dicom/pixels.cpp dicom/rle.cpp formats/bmp.cpp
    formats/png.cpp formats/vtk_grid.cpp io/encodings.cpp io/numbers.cpp io/scanner.cpp io/stored_type.cpp
    tiff/pages.cpp PROPERTIES COMPILE_OPTIONS -O3)
endif()
# Each includes another build of jpeglib.h.
set_source_files_properties(dicom/jpeg_8_bit.cpp dicom/jpeg_12_bit.cpp dicom/jpeg_lossless.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(inkvis_volume PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(inkvis_volume PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)

find_package(ZLIB REQUIRED)
target_link_libraries(inkvis_volume PUBLIC inkvis_base PRIVATE TBB::tbb ZLIB::ZLIB)

# inkvis_volume_feature(NAME WITHOUT text LIBRARIES target... [SOURCES file...])
# Defines INKVIS_HAS_<NAME> as 1 if all the targets exist, and otherwise as 0, saying what is lost.
function(inkvis_volume_feature name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "WITHOUT" "LIBRARIES;SOURCES")
  set(found 1)
  foreach(library IN LISTS ARG_LIBRARIES)
    if(NOT TARGET ${library})
      set(found 0)
      inkvis_left_out(${library} "${ARG_WITHOUT}")
      break()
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
  pkg_check_modules(charls QUIET IMPORTED_TARGET charls>=2.1)
  pkg_check_modules(openjpeg QUIET IMPORTED_TARGET libopenjp2)
  pkg_check_modules(blosc QUIET IMPORTED_TARGET blosc>=1.16)
  pkg_check_modules(lz4 QUIET IMPORTED_TARGET liblz4)
  pkg_check_modules(lzf QUIET IMPORTED_TARGET liblzf)
  pkg_check_modules(zstd QUIET IMPORTED_TARGET libzstd)
endif()
find_package(BZip2 QUIET)
find_package(CURL 7.85 QUIET)
find_package(HDF5 1.10.7 QUIET COMPONENTS C)
find_package(JPEG QUIET)
find_package(PNG QUIET)
find_package(pugixml QUIET)
find_package(TIFF 4.5 QUIET)
find_package(VTK QUIET COMPONENTS CommonCore IOCore IOXMLParser OPTIONAL_COMPONENTS FiltersCore IOLegacy IOXML)

# GDCM's CMake package insists on all of its tools being installed, and we want only two small libraries.
find_path(INKVIS_GDCM_INCLUDE_DIR gdcmjpeg/12/jpeglib.h PATH_SUFFIXES gdcm-3.0 gdcm-3.1 gdcm-3.2 gdcm)
foreach(bits 12 16)
  find_library(INKVIS_GDCM_JPEG${bits}_LIBRARY gdcmjpeg${bits})
  if(INKVIS_GDCM_JPEG${bits}_LIBRARY AND INKVIS_GDCM_INCLUDE_DIR)
    add_library(GDCM::jpeg${bits} UNKNOWN IMPORTED)
    set_target_properties(GDCM::jpeg${bits} PROPERTIES
      IMPORTED_LOCATION ${INKVIS_GDCM_JPEG${bits}_LIBRARY} INTERFACE_INCLUDE_DIRECTORIES ${INKVIS_GDCM_INCLUDE_DIR})
  endif()
endforeach()

inkvis_volume_feature(ISAL LIBRARIES PkgConfig::isal WITHOUT "gzip data is read by zlib, which is slower")
inkvis_volume_feature(BZIP2 LIBRARIES BZip2::BZip2 WITHOUT "bzip2 data cannot be read")
inkvis_volume_feature(BLOSC LIBRARIES PkgConfig::blosc WITHOUT "chunks in blosc cannot be read")
inkvis_volume_feature(LZ4 LIBRARIES PkgConfig::lz4 WITHOUT "chunks in LZ4 cannot be read")
inkvis_volume_feature(LZF LIBRARIES PkgConfig::lzf WITHOUT "chunks in LZF cannot be read")
inkvis_volume_feature(ZSTD LIBRARIES PkgConfig::zstd WITHOUT "chunks in zstd cannot be read")
inkvis_volume_feature(CURL LIBRARIES CURL::libcurl SOURCES chunks/http_store.cpp WITHOUT "stores cannot be read from URLs")
inkvis_volume_feature(VTK LIBRARIES VTK::CommonCore VTK::IOCore VTK::IOXMLParser
  SOURCES formats/vtk_document.cpp formats/vtk_xml.cpp WITHOUT ".vti, .vtr and .pvd files cannot be read")
inkvis_volume_feature(HDF5 LIBRARIES HDF5::HDF5
  SOURCES formats/hdf5.cpp formats/imaris.cpp formats/vtk_hdf.cpp hdf/chunks.cpp hdf/objects.cpp
  WITHOUT "HDF5, VTKHDF, Imaris and NetCDF-4 files cannot be read")
if(TARGET HDF5::HDF5)
  set(hdf_blocks resampling/hdf_blocks.cpp)
endif()
inkvis_volume_feature(RESAMPLING LIBRARIES VTK::IOXMLParser VTK::FiltersCore VTK::IOLegacy VTK::IOXML
  SOURCES resampling/blocks.cpp resampling/polyhedra.cpp resampling/probing.cpp resampling/xml_grid.cpp ${hdf_blocks}
  WITHOUT "grids that are not regular cannot be resampled")
inkvis_volume_feature(TIFF LIBRARIES TIFF::TIFF pugixml::pugixml
  SOURCES formats/tiff.cpp tiff/hyperstack.cpp tiff/imagej.cpp tiff/ome.cpp tiff/pages.cpp tiff/shaped.cpp
  WITHOUT "TIFF files cannot be read")
inkvis_volume_feature(XML LIBRARIES pugixml::pugixml
  SOURCES formats/caret_labels.cpp WITHOUT "the names of labels in NIfTI files cannot be read")
inkvis_volume_feature(PNG LIBRARIES PNG::PNG SOURCES formats/png.cpp WITHOUT "PNG slices cannot be read")
inkvis_volume_feature(JPEG LIBRARIES JPEG::JPEG
  SOURCES dicom/jpeg_8_bit.cpp WITHOUT "DICOM with 8-bit lossy JPEG cannot be read")
inkvis_volume_feature(GDCM LIBRARIES GDCM::jpeg12 GDCM::jpeg16
  SOURCES dicom/jpeg_12_bit.cpp dicom/jpeg_lossless.cpp WITHOUT "DICOM with lossless or 12-bit JPEG cannot be read")
inkvis_volume_feature(CHARLS LIBRARIES PkgConfig::charls
  SOURCES dicom/jpeg_ls.cpp WITHOUT "DICOM with JPEG-LS cannot be read")
inkvis_volume_feature(OPENJPEG LIBRARIES PkgConfig::openjpeg
  SOURCES dicom/jpeg_2000.cpp WITHOUT "DICOM with JPEG 2000 cannot be read")

// A file in one of VTK's XML formats. VTK parses the markup and decodes LZ4 and LZMA blocks. We find the bytes of
// an array ourselves, so as to read parts of it, on several threads, and to notice when it is cut short.
#pragma once

#include <map>

#include "volume/formats/vtk_grid.hpp"

namespace inkvis::io {

struct XmlElement {
  std::string name;
  std::map<std::string, std::string, std::less<>> attributes;
  std::vector<XmlElement> children;
  /// Of its opening tag in the file.
  uint64_t offset = 0;

  std::string_view get(std::string_view attribute, std::string_view fallback = {}) const;
  std::vector<const XmlElement*> all(std::string_view child) const;
  /// The first child of that name. Reports its absence.
  const XmlElement& needed(std::string_view child) const;
};

VtkExtent extent_in(const XmlElement& element, std::string_view attribute);
/// A process that holds no data writes an extent that ends before it starts.
bool is_empty_piece(const XmlElement& piece);

struct VtkDocument {
  explicit VtkDocument(const Request& request);

  std::string path;
  /// The VTKFile element.
  XmlElement root;
  /// Where the appended data starts, if there is any.
  uint64_t appended = 0;
};

struct VtkValues {
  BytesOpener bytes;
  bool big_endian = false;
  /// How many threads can usefully share the decoding.
  size_t most_readers = SIZE_MAX;
};

/// The `count` values of a DataArray element, in whatever format, encoding and compressor.
VtkValues values_of(const VtkDocument& document, const XmlElement& array, Stored type, uint64_t count);

}  // namespace inkvis::io

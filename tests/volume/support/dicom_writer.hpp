// Builds DICOM files attribute by attribute.
#pragma once

#include <map>

#include "volume/support/phantom.hpp"

namespace inkvis::test {

inline const std::string kImplicit = "1.2.840.10008.1.2", kExplicit = "1.2.840.10008.1.2.1",
                         kDeflated = "1.2.840.10008.1.2.1.99", kBigEndian = "1.2.840.10008.1.2.2";

class DataSet {
 public:
  DataSet& text(uint32_t tag, const std::string& representation, const std::string& value);
  DataSet& decimals(uint32_t tag, const std::vector<double>& values) { return text(tag, "DS", text_of(values, "\\")); }
  /// 16-bit values.
  DataSet& words(uint32_t tag, const std::vector<double>& values, const std::string& representation = "US");
  /// Any other binary values, in little-endian syntaxes only.
  template <class T>
  DataSet& binary(uint32_t tag, const std::string& representation, const std::vector<double>& values) {
    return text(tag, representation, bytes_of<T>(values));
  }
  /// Written with undefined lengths.
  DataSet& sequence(uint32_t tag, const std::vector<DataSet>& items);
  DataSet& pixels(const std::vector<double>& values) { return words(0x7FE00010, values, "OW"); }
  DataSet& erase(uint32_t tag);

  /// With the preamble and file meta information.
  std::string file(const std::string& syntax = kExplicit) const;
  std::string encode(const std::string& syntax) const;

 private:
  struct Element {
    std::string representation;
    std::function<std::string(const std::string& syntax)> value;
  };
  std::map<uint32_t, Element> elements_;
};

/// Slice `z` as a signed 16-bit CT image.
DataSet dicom_slice(const Grid& grid, int z, int series = 1);

/// Has GDCM, as an independent encoder, compress the file in place.
void compress_with_gdcm(const std::string& path, const std::string& syntax);

}  // namespace inkvis::test

// Decompresses streams of any length in constant memory.
#pragma once

#include "volume/io/bytes.hpp"

namespace inkvis::io {

enum class Compression {
  /// Deflate in a gzip or zlib wrapper, whichever is there. Gzip members that follow each other are joined.
  wrapped_deflate,
  bare_deflate,
  bzip2
};

/// The most that deflate expands its input.
inline constexpr uint64_t kDeflateRatio = 1032;

BytesPointer decompressed(BytesPointer packed, Compression compression);

/// The file's contents: decompressed if it starts as gzip or bzip2 files do.
BytesPointer open_contents(const std::string& path);

/// For files without a header, whose first bytes could be anything: decompressed if named .gz or .bz2.
BytesPointer open_headerless(const std::string& path);

}  // namespace inkvis::io

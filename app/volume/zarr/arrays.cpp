#include "volume/zarr/arrays.hpp"

#include <charconv>
#include <numeric>

#include "volume/row_source.hpp"
#include "volume/zarr/chunk_files.hpp"

namespace inkvis::io::zarr {
namespace {

/// From NumPy's code, such as "<u2".
std::optional<Stored> type_coded(const std::string& code) {
  const int64_t size = code.size() > 2 ? to_integer(code.substr(2)).value_or(0) : 0;
  return size > 0 && contains("biuf", code.substr(1, 1)) ? stored_sized(code[1] == 'b' ? 'u' : code[1], size)
                                                         : std::nullopt;
}

/// A plain name stands for an object with only that.
std::string name_in(const Json& extension) {
  return text_in(extension.is_string() ? extension : member(extension, extension.contains("id") ? "id" : "name"));
}

const Json& option_in(const Json& extension, const std::string& key) {
  return member(extension.contains("id") ? extension : member(extension, "configuration"), key);
}

[[noreturn]] void fail_unknown(std::string_view kind, const Json& extension) {
  fail("it needs the {} {}, which inkvis does not know; write it again with zarr-python's defaults", kind,
       quote(name_in(extension)));
}

/// The nearest number of 16 bits.
uint16_t half_bits(double value) {
  uint16_t low = 0, high = 0x7C00;
  if (std::isnan(value)) return 0x7E00;
  while (high - low > 1) {
    const auto middle = static_cast<uint16_t>((low + high) / 2);
    (static_cast<double>(Half{middle}) <= std::abs(value) ? low : high) = middle;
  }
  const double size = std::abs(value);
  const bool rounds_up =
      std::isinf(size) || static_cast<double>(Half{high}) - size < size - static_cast<double>(Half{low});
  return (rounds_up ? high : low) | (std::signbit(value) ? 0x8000 : 0);
}

std::array<std::byte, 8> fill_of(const Json& value, Stored type) {
  uint64_t bits = 0;
  const std::string word = text_in(value);
  if (word.starts_with("0x")) {
    if (std::from_chars(&word[2], std::to_address(word.end()), bits, 16).ptr != std::to_address(word.end()))
      fail_damaged("its fill value is {}", quote(word));
  } else if (value.is_boolean() || value.is_null()) {
    bits = value == true ? 1 : 0;
  } else if (type == Stored::float16) {
    bits = half_bits(number_in(value));
  } else if (type == Stored::float32) {
    bits = std::bit_cast<uint32_t>(static_cast<float>(number_in(value)));
  } else if (type == Stored::float64) {
    bits = std::bit_cast<uint64_t>(number_in(value));
  } else if (value.is_number_integer()) {
    bits = value.get<uint64_t>();
  } else if (const double real = number_in(value); std::abs(real) < 0x1p63) {
    bits = static_cast<int64_t>(real);
  } else {
    fail_damaged("its fill value {} is no integer", real);
  }
  return std::bit_cast<std::array<std::byte, 8>>(bits);
}

/// Takes the codecs in the order that they were applied.
class ArrayOpener {
 public:
  ArrayOpener(const SharedStore& store, const Node& node) : metadata_(node.metadata), files_{store, node.folder} {
    const std::optional<Stored> type = type_of(node);
    if (!type) fail("its values are not real numbers; save array.astype('float32') instead");
    array_.type = *type;
    array_.shape = shape_of(node);
    array_.order.resize(array_.shape.size());
    std::iota(array_.order.begin(), array_.order.end(), 0);
    array_.fill = fill_of(member(metadata_, "fill_value"), *type);
    node.version == 2 ? read_version_2() : read_version_3();
    if (!is_one_of(files_.separator, {".", "/"}))
      fail_damaged("its keys have the separator {}", quote(files_.separator));
  }

  ChunkedArray open() && {
    load_from(std::move(files_), array_);
    return std::move(array_);
  }

 private:
  void read_version_2() {
    array_.chunk = sizes_in(member(metadata_, "chunks"), "chunks");
    array_.big_endian = text_in(member(metadata_, "dtype")).starts_with('>');
    if (member(metadata_, "order") == "F") std::ranges::reverse(array_.order);
    const Json& separator = member(metadata_, "dimension_separator");
    files_.separator = separator.is_null() ? "." : text_in(separator);
    files_.may_be_nested = separator.is_null() && array_.shape.size() > 1;
    for (const Json& filter : member(metadata_, "filters")) add_byte_codec(filter);
    if (const Json& compressor = member(metadata_, "compressor"); !compressor.is_null()) add_byte_codec(compressor);
  }

  void read_version_3() {
    const Json &grid = member(metadata_, "chunk_grid"), &keys = member(metadata_, "chunk_key_encoding");
    if (name_in(grid) != "regular") fail_unknown("chunk grid", grid);
    if (!is_one_of(name_in(keys), {"default", "v2"})) fail_unknown("chunk key encoding", keys);
    for (const Json& transformer : member(metadata_, "storage_transformers")) fail_unknown("transformer", transformer);
    array_.chunk = sizes_in(option_in(grid, "chunk_shape"), "chunk_shape");
    const bool is_default = name_in(keys) == "default";
    const Json& separator = option_in(keys, "separator");
    files_.separator = !separator.is_null() ? text_in(separator) : is_default ? "/" : ".";
    if (is_default) files_.prefix += "c" + files_.separator;
    add_codecs(member(metadata_, "codecs"));
  }

  void add_codecs(const Json& codecs) {
    if (!codecs.is_array() || codecs.empty()) fail_damaged("it lists no codecs");
    for (const Json& codec : codecs) {
      const std::string name = name_in(codec);
      if (name == "transpose") {
        transpose(sizes_in(option_in(codec, "order"), "transpose's order"));
      } else if (name == "bytes") {
        array_.big_endian = option_in(codec, "endian") == "big";
        if (array_.big_endian && !files_.codecs.empty()) fail_unknown("big-endian form of the codec", codecs[0]);
      } else if (name != "sharding_indexed") {
        add_byte_codec(codec);
      } else if (files_.sharding || !files_.codecs.empty() || &codec != &codecs.back()) {
        fail("its shards are nested, or encoded as a whole; write it again with zarr-python's option shards=");
      } else {
        add_sharding(codec);
      }
    }
  }

  void transpose(const Index& order) {
    if (!std::ranges::is_permutation(order, array_.order) || !files_.codecs.empty())
      fail_damaged("its transpose does not put its dimensions in an order");
    const std::vector<size_t> before = array_.order;
    for (size_t i = 0; i < order.size(); ++i) array_.order[i] = before[order[i]];
  }

  void add_sharding(const Json& codec) {
    // It sees the dimensions as any transpose before it has left them.
    const Index inner = sizes_in(option_in(codec, "chunk_shape"), "chunk_shape");
    Sharding sharding{Index(inner.size()), array_.order};
    if (inner.size() != array_.shape.size() || inner.size() != array_.chunk.size())
      fail_damaged("its shards have other dimensions than it has");
    for (size_t i = 0; i < inner.size(); ++i) {
      uint64_t& side = array_.chunk[array_.order[i]];
      if (inner[i] == 0 || side < inner[i] || side % inner[i] != 0) fail_damaged("its shards do not hold whole chunks");
      sharding.counts[array_.order[i]] = std::exchange(side, inner[i]) / inner[i];
    }
    for (const Json& step : option_in(codec, "index_codecs")) {
      if (!is_one_of(name_in(step), {"bytes", "crc32c"})) fail_unknown("index codec", step);
      if (name_in(step) == "crc32c") sharding.index_codecs.push_back({Codec::Kind::crc32c});
      if (option_in(step, "endian") == "big") sharding.is_index_big_endian = true;
    }
    sharding.is_index_first = option_in(codec, "index_location") == "start";
    files_.sharding = std::move(sharding);
    add_codecs(option_in(codec, "codecs"));
  }

  void add_byte_codec(const Json& codec) {
    using enum Codec::Kind;
    static const std::map<std::string, Codec::Kind> kKinds{{"blosc", blosc},   {"zstd", zstd},       {"gzip", deflate},
                                                           {"zlib", deflate},  {"bz2", bzip2},       {"lz4", lz4},
                                                           {"crc32c", crc32c}, {"shuffle", shuffle}, {"delta", delta}};
    std::string name = name_in(codec);
    if (name.starts_with("numcodecs.")) name.erase(0, name.find('.') + 1);
    // It has only cleared some bits.
    if (name == "bitround") return;
    const auto kind = kKinds.find(name);
    if (kind == kKinds.end() || option_in(codec, "location") == "start") fail_unknown("codec", codec);
    std::optional<Stored> type = array_.type;
    if (kind->second == shuffle) {
      const Json& size = option_in(codec, "elementsize");
      type = stored_sized('u', size.is_number_unsigned() ? size.get<size_t>() : 4);
    } else if (kind->second == delta) {
      const Json &own = option_in(codec, "dtype"), &stored = option_in(codec, "astype");
      const bool is_own = type_coded(text_in(own)) == type || text_in(own) == name_of(array_.type);
      if (!is_own || (!stored.is_null() && stored != own) || array_.big_endian) type.reset();
    }
    if (!type || (kind->second == delta && type == Stored::float16)) fail_unknown("form of the codec", codec);
    files_.codecs.push_back({kind->second, *type});
  }

  const Json& metadata_;
  ChunkFiles files_;
  ChunkedArray array_;
};

}  // namespace

Index shape_of(const Node& array) { return sizes_in(member(array.metadata, "shape"), "shape"); }

std::optional<Stored> type_of(const Node& array) {
  if (array.version == 2) return type_coded(text_in(member(array.metadata, "dtype")));
  const std::string name = text_in(member(array.metadata, "data_type"));
  return name == "bool" ? Stored::uint8 : stored_named(name);
}

ChunkedArray open_array(const SharedStore& store, const Node& node) {
  ChunkedArray array;
  with_file_name(node.folder + (node.version == 2 ? ".zarray" : "zarr.json"),
                 [&] { array = ArrayOpener(store, node).open(); });
  return array;
}

}  // namespace inkvis::io::zarr

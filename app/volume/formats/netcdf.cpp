// NetCDF's classic formats: CDF-1, CDF-2 with its 64-bit offsets, and CDF-5. The library would read a file that is cut
// short as zeros, and on one thread. NetCDF-4 is HDF5, and is in hdf5.cpp.
#include <map>
#include <set>

#include "volume/chunks/variables.hpp"
#include "volume/formats.hpp"

namespace inkvis::io {
namespace {

/// From type 1 on. Type 2 is text.
constexpr Stored kNetcdfTypes[] = {Stored::int8,    Stored::uint8,   Stored::int16, Stored::int32,
                                   Stored::float32, Stored::float64, Stored::uint8, Stored::uint16,
                                   Stored::uint32,  Stored::int64,   Stored::uint64};
constexpr uint64_t kTextType = 2, kMostRank = 32;
constexpr uint64_t kLongestNetcdfHeader = uint64_t{64} << 20;

struct NetcdfAttributes {
  std::map<std::string, std::vector<double>> numbers;
  std::map<std::string, std::string> texts;
  std::set<std::string> reals;
};

class NetcdfHeader {
 public:
  explicit NetcdfHeader(const std::string& path) : path_(path), bytes_(open_file(path)) {
    const std::string magic = take(4);
    if (!magic.starts_with("CDF") || !contains("\1\2\5", magic.substr(3)))
      fail("it is not a NetCDF file; check the name, or export it again");
    version_ = static_cast<uint8_t>(magic[3]);
    records_ = count();
    for (uint64_t left = list(); left > 0; --left) {
      std::string dimension = name();
      dimensions_.emplace_back(std::move(dimension), count());
    }
    attributes();
    for (uint64_t left = list(); left > 0; --left) read_variable();
  }

  std::vector<Variable> variables() const {
    // Records hold one step of each variable that has steps. Only where there are several are they padded.
    uint64_t record_bytes = 0;
    const bool is_padded = std::ranges::count(entries_, true, &Entry::has_records) > 1;
    for (const Entry& entry : entries_) {
      if (entry.has_records) record_bytes = sum({record_bytes, is_padded ? padded(entry.bytes) : entry.bytes});
    }
    std::vector<Variable> all;
    for (const Entry& entry : entries_) {
      if (entry.is_text) continue;
      Variable& variable = all.emplace_back(entry.variable);
      variable.open = [array = ChunkedArray{.shape = variable.shape, .type = variable.type, .big_endian = true},
                       path = path_, offset = entry.offset, stride = entry.has_records ? record_bytes : 0] {
        ChunkedArray loading = array;
        load_from_runs(loading, [path] { return open_file(path); }, offset, stride);
        return loading;
      };
    }
    return all;
  }

 private:
  struct Entry {
    Variable variable;
    bool is_text = false, has_records = false;
    /// Of all its values, or of one record's.
    uint64_t bytes = 0;
    uint64_t offset = 0;
  };

  static uint64_t padded(uint64_t size) { return divide_up<uint64_t>(size, 4) * 4; }

  std::string take(uint64_t size) {
    if (sum({position_, size}) > kLongestNetcdfHeader)
      fail_damaged("its header is over {} long", describe_bytes(kLongestNetcdfHeader));
    std::string text = bytes_->read_text(position_, size);
    if (text.size() < size) fail_truncated("it ends within its header");
    position_ += padded(size);
    return text;
  }

  uint64_t number(bool is_wide) {
    return is_wide ? value_at<uint64_t>(take(8).data(), true) : value_at<uint32_t>(take(4).data(), true);
  }
  uint64_t count() { return number(version_ == 5); }
  std::string name() { return take(count()); }
  /// Skips a list's tag, and gives its length.
  uint64_t list() { return number(false), count(); }

  uint64_t type() {
    const uint64_t code = number(false);
    if (code == 0 || code > std::size(kNetcdfTypes)) fail_damaged("its header has the unknown type {}", code);
    return code;
  }

  NetcdfAttributes attributes() {
    NetcdfAttributes all;
    for (uint64_t left = list(); left > 0; --left) {
      const std::string key = name();
      const uint64_t code = type(), size = size_of(kNetcdfTypes[code - 1]);
      std::string stored = take(product({count(), size}));
      if (code == kTextType) {
        all.texts[key] = trimmed(stored);
        continue;
      }
      const auto bytes = std::as_writable_bytes(std::span(stored));
      swap_bytes(bytes, size);
      if (name_of(kNetcdfTypes[code - 1]).starts_with("float")) all.reals.insert(key);
      to_doubles(kNetcdfTypes[code - 1], bytes.data(), 1, all.numbers[key] = std::vector<double>(bytes.size() / size));
    }
    return all;
  }

  void read_variable() {
    Entry& entry = entries_.emplace_back();
    Variable& variable = entry.variable;
    variable.name = name();
    entry.bytes = 1;
    const uint64_t rank = count();
    for (uint64_t i = 0; i < rank; ++i) {
      const uint64_t id = count();
      if (id >= dimensions_.size() || rank > kMostRank) fail_damaged("{} has unknown dimensions", quote(variable.name));
      const auto& [dimension, size] = dimensions_[id];
      const bool is_unlimited = size == 0 && i == 0;
      entry.has_records = entry.has_records || is_unlimited;
      if (!is_unlimited) entry.bytes = product({entry.bytes, size});
      variable.dimensions.push_back(dimension);
      variable.shape.push_back(is_unlimited ? records_ : size);
    }
    const auto own = std::make_shared<const NetcdfAttributes>(attributes());
    variable.numbers = [own](const char* key) {
      return own->numbers.contains(key) ? own->numbers.at(key) : std::vector<double>();
    };
    variable.text = [own](const char* key) { return own->texts.contains(key) ? own->texts.at(key) : ""; };
    variable.holds_reals = [own](const char* key) { return own->reals.contains(key); };
    const uint64_t code = type();
    variable.type = kNetcdfTypes[code - 1];
    entry.is_text = code == kTextType;
    entry.bytes = product({entry.bytes, size_of(variable.type)});
    count();  // Its size, which is wrong from 4 GiB on.
    entry.offset = number(version_ != 1);
  }

  std::string path_;
  BytesPointer bytes_;
  uint64_t position_ = 0;
  int version_ = 0;
  uint64_t records_ = 0;
  std::vector<std::pair<std::string, uint64_t>> dimensions_;
  std::vector<Entry> entries_;
};

}  // namespace

RowSource open_netcdf(const Request& request) {
  return open_variables(request, NetcdfHeader(request.path).variables(), true);
}

}  // namespace inkvis::io
